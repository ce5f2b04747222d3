//! Checks an assignment file and resolves its names.

use std::collections::BTreeMap;

use pieces::calls::Value;
use regex::bytes::Regex;
use toml::Spanned;

use super::model::*;
use super::schema::{self, Allowance, Literal};
use crate::assignment::checked::{Checked, Name, amount, find, limits, mistake};
use crate::sandbox::Limits;

const BUDGET_SECONDS: u64 = 60;

type ValueSets = BTreeMap<String, Vec<Literal>>;

fn identifier(name: &Name) -> Checked<String> {
    let mut symbols = name.get_ref().chars();
    let valid = symbols.next().is_some_and(|first| first.is_ascii_alphabetic() || first == '_')
        && symbols.all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_');
    if valid { Ok(name.to_string()) } else { Err(mistake(name, format!("`{name}` is not a C++ name"))) }
}

fn file_name(name: &Name) -> Checked<String> {
    let plain = name.get_ref().starts_with(char::is_alphanumeric) && !name.get_ref().contains(['/', '\\', '"', ':']);
    if plain { Ok(name.to_string()) } else { Err(mistake(name, format!("`{name}` is not a plain file name"))) }
}

fn core_type(written: &Name) -> String {
    written.get_ref().replace('&', " ").split_whitespace().filter(|word| *word != "const").collect()
}

fn scalar(written: &Name) -> Checked<Scalar> {
    match core_type(written).as_str() {
        "int" => Ok(Scalar::Int),
        "bool" => Ok(Scalar::Bool),
        "std::string" => Ok(Scalar::Text),
        _ => Err(mistake(written, format!("`{written}` cannot be graded here; use int, bool or std::string"))),
    }
}

fn value(literal: &Literal, scalar: Scalar) -> Checked<Value> {
    match (literal.get_ref(), scalar) {
        (toml::Value::Integer(number), Scalar::Int) if i32::try_from(*number).is_ok() => Ok(Value::Int(*number)),
        (toml::Value::Boolean(flag), Scalar::Bool) => Ok(Value::Bool(*flag)),
        (toml::Value::String(text), Scalar::Text) if !text.contains('\0') => Ok(text.as_str().into()),
        (_, Scalar::Int) => Err(mistake(literal, "expected an integer that fits an int")),
        (_, Scalar::Bool) => Err(mistake(literal, "expected true or false")),
        (_, Scalar::Text) => Err(mistake(literal, "expected a string without a NUL")),
    }
}

fn values(owner: &Name, literals: &[Literal], scalar: Scalar) -> Checked<Vec<Value>> {
    if literals.is_empty() {
        return Err(mistake(owner, format!("`{owner}` has no value to try")));
    }
    literals.iter().map(|literal| value(literal, scalar)).collect()
}

fn value_set<'a>(sets: &'a ValueSets, name: &Name) -> Checked<&'a [Literal]> {
    find("list in [values] named", name, sets.keys().map(String::as_str).enumerate()).map(|_| &sets[name.get_ref()][..])
}

fn only(written: &Name) -> Type {
    Type { accepted: vec![written.to_string()] }
}

pub fn assignment(text: &str) -> Checked<ClassAssignment> {
    let mut file: schema::File = toml::from_str(text)?;
    find("built-in reference", &file.reference, ["kings-gambit"].into_iter().enumerate())?;
    let partial_credit = file.behaviour.partial_credit()?;
    for ruling in &file.ruling {
        if let Allowance::AnyResultForValue { values, matching } = &ruling.allow {
            drop_ungraded(&mut file.values, values, matching)?;
        }
    }
    let mut assignment = ClassAssignment {
        name: file.name,
        seed: file.seed,
        flags: file.build.flags,
        build_points: file.build.points,
        interface_points: file.interface.points,
        interface_weights: file.interface.weights,
        partial_credit,
        documentation: file.documentation,
        style: file.style,
        solution: BTreeMap::new(),
        compile_limits: limits(&file.limits.compile, Limits::COMPILE)?,
        run_limits: limits(&file.limits.run, Limits::RUN)?,
        budget_seconds: amount(&file.limits.budget_seconds, BUDGET_SECONDS)?,
        classes: Vec::new(),
        members: Vec::new(),
        fields: Vec::new(),
        constants: Vec::new(),
    };
    file.class.iter().try_for_each(|class| assignment.add_class(class))?;
    for (id, class) in file.class.iter().enumerate() {
        class.member.iter().try_for_each(|member| assignment.add_member(id, member, &class.member, &file.values))?;
        class.field.iter().try_for_each(|field| assignment.add_field(id, field))?;
        class.constant.iter().try_for_each(|constant| assignment.add_constant(id, constant))?;
        if assignment.constructors_of(id).next().is_none() {
            return Err(mistake(&class.name, format!("{0} needs a constructor: a member named `{0}`", class.name)));
        }
    }
    file.ruling.iter().try_for_each(|ruling| assignment.allow(&ruling.allow))?;
    if assignment.classes.is_empty() {
        return Err(mistake(&file.kind, "there is no [[class]] to grade"));
    }
    Ok(assignment)
}

fn drop_ungraded(sets: &mut ValueSets, name: &Name, matching: &Name) -> Checked<()> {
    let pattern = Regex::new(matching.get_ref()).map_err(|error| mistake(matching, error.to_string()))?;
    let is_graded = |literal: &&Literal| {
        let written = literal.get_ref().as_str().map_or_else(|| literal.get_ref().to_string(), str::to_owned);
        !pattern.is_match(written.as_bytes())
    };
    let graded = value_set(sets, name)?.iter().filter(is_graded).cloned().collect();
    sets.insert(name.to_string(), graded);
    Ok(())
}

impl ClassAssignment {
    fn class_names(&self) -> impl Iterator<Item = (ClassId, &str)> {
        self.classes.iter().map(|class| class.name.as_str()).enumerate()
    }

    fn add_class(&mut self, class: &schema::Class) -> Checked<()> {
        let taken = |name: &&Name| {
            self.files().contains(&name.get_ref().as_str())
                || self.class_names().any(|(_, other)| other == name.get_ref())
        };
        if let Some(name) = [&class.name, &class.header, &class.source].into_iter().find(taken) {
            return Err(mistake(name, format!("`{name}` is already used by an earlier class")));
        }
        let base = class.base.as_ref().map(|base| find("earlier class", base, self.class_names())).transpose()?;
        let (header, source) = (file_name(&class.header)?, file_name(&class.source)?);
        self.classes.push(Class { name: identifier(&class.name)?, base, header, source });
        Ok(())
    }

    fn parameter(&self, parameter: &schema::Parameter, sets: &ValueSets) -> Checked<Parameter> {
        let class = self.class_names().find(|(_, name)| *name == core_type(&parameter.r#type));
        let (domain, default) = match (class, &parameter.values) {
            (Some((class, _)), _) => (Domain::Objects(class), None),
            (None, Some(set)) => {
                let scalar = scalar(&parameter.r#type)?;
                let default = parameter.default.as_ref().map(|default| value(default, scalar)).transpose()?;
                (Domain::Values(scalar, values(set, value_set(sets, set)?, scalar)?), default)
            }
            (None, None) => return Err(mistake(&parameter.name, "this parameter needs `values`, a list in [values]")),
        };
        Ok(Parameter { name: identifier(&parameter.name)?, r#type: only(&parameter.r#type), domain, default })
    }

    fn add_member(
        &mut self,
        class: ClassId,
        member: &schema::Member,
        siblings: &[schema::Member],
        sets: &ValueSets,
    ) -> Checked<()> {
        let name = identifier(&member.name)?;
        let parameters = member.parameters.iter().map(|parameter| self.parameter(parameter, sets));
        let parameters: Vec<_> = parameters.collect::<Checked<_>>()?;
        let is_constructor = name == self.classes[class].name;
        if is_constructor && parameters.iter().any(|parameter| matches!(parameter.domain, Domain::Objects(_))) {
            return Err(mistake(&member.name, "a constructor that takes an object cannot be graded"));
        }
        let subject = self.subject(class, &name);
        let has_longer =
            siblings.iter().any(|other| other.name == member.name && other.parameters.len() > parameters.len());
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let id = if has_longer { format!("{subject}({})", names.join(",")) } else { subject.clone() };
        if self.members.iter().any(|other| other.id == id) {
            return Err(mistake(&member.name, format!("{subject} is listed twice with as many parameters")));
        }
        let returns = member.returns.as_ref().filter(|returns| returns.get_ref() != "void");
        self.members.push(Member {
            class,
            name,
            subject,
            id,
            is_constructor,
            parameters,
            return_type: returns.map_or(Type { accepted: vec!["void".to_owned()] }, only),
            returns: returns.map(scalar).transpose()?,
            is_const: member.r#const,
            points: member.points,
            rule: member.rule.clone(),
            respellings: Vec::new(),
            ungraded_states: Vec::new(),
        });
        Ok(())
    }

    fn add_field(&mut self, class: ClassId, field: &schema::Field) -> Checked<()> {
        let scalar = scalar(&field.r#type)?;
        let methods = |fits: &dyn Fn(&Member) -> bool| {
            let fitting: Vec<_> = self.methods_of(class).filter(|&id| fits(&self.members[id])).collect();
            fitting.into_iter().map(|id| (id, self.members[id].name.as_str()))
        };
        let takes = |parameter: &Parameter| matches!(parameter.domain, Domain::Values(kind, _) if kind == scalar);
        let getters = methods(&|member| member.parameters.is_empty() && member.returns == Some(scalar));
        let setters = methods(&|member| matches!(&member.parameters[..], [only] if takes(only)));
        let parameters = self.constructors_of(class).flat_map(|id| &self.members[id].parameters);
        let parameters = parameters.filter(|parameter| takes(parameter)).map(|parameter| (0, parameter.name.as_str()));
        find("constructor parameter of this type named", &field.parameter, parameters)?;
        self.fields.push(Field {
            class,
            name: identifier(&field.name)?,
            r#type: only(&field.r#type),
            scalar,
            access: field.access.unwrap_or(Access::Private),
            getter: find("getter of this type named", &field.getter, getters)?,
            setter: field.setter.as_ref().map(|name| find("setter of this type named", name, setters)).transpose()?,
            parameter: field.parameter.to_string(),
            states: values(&field.name, &field.states, scalar)?,
        });
        Ok(())
    }

    fn add_constant(&mut self, class: ClassId, constant: &schema::Constant) -> Checked<()> {
        let scalar = scalar(&constant.r#type)?;
        self.constants.push(Constant {
            class,
            name: identifier(&constant.name)?,
            r#type: only(&constant.r#type),
            scalar,
            access: constant.access,
            value: value(&constant.value, scalar)?,
            may_be_constexpr: false,
        });
        Ok(())
    }

    fn member_named(&mut self, name: &Name) -> Checked<&mut Member> {
        let id = find("member", name, self.members.iter().map(|member| member.id.as_str()).enumerate())?;
        Ok(&mut self.members[id])
    }

    fn condition(&self, class: ClassId, (name, literal): (&String, &Literal), equal: bool) -> Checked<Condition> {
        let fields = self.fields_of(class).map(|id| (id, self.fields[id].name.as_str()));
        let field = find("field", &Spanned::new(literal.span(), name.clone()), fields)?;
        Ok(Condition { field, value: value(literal, self.fields[field].scalar)?, equal })
    }

    fn allow(&mut self, allowance: &Allowance) -> Checked<()> {
        match allowance {
            Allowance::AnyResultForValue { .. } => {}
            Allowance::Output { member, replace, with } => {
                self.member_named(member)?.respellings.push((replace.clone(), with.clone()));
            }
            Allowance::AnyResultInState { member, is, is_not } => {
                let class = self.member_named(member)?.class;
                let all = is.iter().map(|pair| (pair, true)).chain(is_not.iter().map(|pair| (pair, false)));
                let state = all.map(|(pair, equal)| self.condition(class, pair, equal)).collect::<Checked<_>>()?;
                self.member_named(member)?.ungraded_states.push(state);
            }
            Allowance::ReturnType { member, r#type } => {
                self.member_named(member)?.return_type.accepted.push(r#type.clone());
            }
            Allowance::ParameterType { member, parameter, r#type } => {
                let parameters = &mut self.member_named(member)?.parameters;
                let index = find("parameter", parameter, parameters.iter().map(|p| p.name.as_str()).enumerate())?;
                parameters[index].r#type.accepted.push(r#type.clone());
            }
            Allowance::Constexpr { constant } => {
                let subject = |constant: &Constant| self.subject(constant.class, &constant.name);
                let subjects: Vec<_> = self.constants.iter().map(subject).collect();
                let id = find("constant", constant, subjects.iter().map(String::as_str).enumerate())?;
                self.constants[id].may_be_constexpr = true;
            }
        }
        Ok(())
    }
}
