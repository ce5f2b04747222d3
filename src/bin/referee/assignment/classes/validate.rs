//! Checks an assignment file and resolves its names.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::IndexVec;
use regex::bytes::Regex;
use toml::Spanned;

use super::model::*;
use super::schema::{self, Allowance};
use super::types::{Enumeration, Passing, Record, Returns, Types};
use crate::assignment::checked::{Checked, Name, amount, find, fraction, limits, mistake};
use crate::model::{Type, Value};
use crate::points::Points;
use crate::sandbox::Limits;

const BUDGET_SECONDS: u64 = 60;
const TOLERANCE: f64 = 1e-6;
const LONGEST_RUN: u64 = 20;

type ValueSets = BTreeMap<String, Vec<schema::Literal>>;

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

fn member_name(name: &Name) -> Checked<String> {
    let written = name.get_ref();
    let is_symbol = |symbol: &str| !symbol.is_empty() && symbol.chars().all(|part| "=!<>+-*/%&|^[]()~,".contains(part));
    let is_type = |r#type: &str| r#type.chars().all(|part| part.is_ascii_alphanumeric() || " _:<>,*&".contains(part));
    if written.strip_prefix("operator").is_some_and(is_symbol) || written.strip_prefix("operator ").is_some_and(is_type)
    {
        return Ok(written.clone());
    }
    identifier(&Spanned::new(name.span(), written.trim_start_matches('~').to_owned()))?;
    Ok(written.clone())
}

fn data_type(types: &Types, written: &Name) -> Checked<Type> {
    types.of(written.get_ref()).map_err(|cause| mistake(written, cause))
}

fn value(types: &Types, literal: &schema::Literal, r#type: &Type) -> Checked<Value> {
    types.value(literal.get_ref(), r#type).map_err(|cause| mistake(literal, cause))
}

fn literal(types: &Types, written: &schema::Literal, r#type: Type) -> Checked<Literal> {
    let value = value(types, written, &r#type)?;
    Ok(Literal { spelt: types.spell_data(&value, &r#type), value, r#type })
}

fn values(types: &Types, owner: &Name, literals: &[schema::Literal], r#type: &Type) -> Checked<Vec<Value>> {
    if literals.is_empty() {
        return Err(mistake(owner, format!("`{owner}` has no value to try")));
    }
    literals.iter().map(|literal| value(types, literal, r#type)).collect()
}

fn types(file: &schema::File) -> Checked<Types> {
    let mut types = Types { aliases: file.aliases.clone(), ..Types::default() };
    types.classes = file.class.iter().map(|class| class.name.to_string()).collect();
    for written in &file.r#enum {
        let schema::Enumeration { name, values } = written.get_ref();
        if values.is_empty() {
            return Err(mistake(written, "an enum needs at least one of `values`"));
        }
        types.enums.push(Enumeration { name: name.clone(), values: values.clone() });
    }
    for written in &file.r#struct {
        let fields = written.fields.iter().map(|field| Ok((identifier(&field.name)?, field.r#type.to_string())));
        types.records.push(Record { name: written.name.to_string(), fields: fields.collect::<Checked<_>>()? });
    }
    for field in file.r#struct.iter().flat_map(|written| &written.fields) {
        if !data_type(&types, &field.r#type)?.classes().is_empty() {
            return Err(mistake(&field.r#type, "a struct cannot hold an object of a graded class"));
        }
    }
    Ok(types)
}

fn argument(
    parameter: &schema::Parameter,
    all: &[schema::Parameter],
    sets: &ValueSets,
    types: &Types,
) -> Checked<Argument> {
    let is_array = all.iter().any(|other| other.length_of.as_ref() == Some(&parameter.name));
    let passing =
        types.passing(parameter.r#type.get_ref(), is_array).map_err(|cause| mistake(&parameter.r#type, cause))?;
    let names = all.iter().map(|other| other.name.get_ref().as_str()).enumerate();
    let length_of = parameter.length_of.as_ref().map(|array| find("parameter", array, names)).transpose()?;
    let mut argument = Argument { passing, values: Arc::new([Value::Null]), length_of };
    if length_of.is_none() && !matches!(argument.passing, Passing::Object(..) | Passing::OutStream) {
        let Some(set) = &parameter.values else {
            return Err(mistake(&parameter.name, "this parameter needs `values`, a list in [values]"));
        };
        argument.values = values(types, set, value_set(sets, set)?, &argument.data())?.into();
    }
    Ok(argument)
}

fn calling(member: &schema::Member, sets: &ValueSets, types: &Types) -> Checked<Option<Calling>> {
    if let Some(driven) = member.driven.as_ref().filter(|driven| !driven.get_ref()) {
        if member.points > Points::ZERO {
            return Err(mistake(driven, "a member that is not driven can have no points"));
        }
        return Ok(None);
    }
    let arguments = member.parameters.iter().map(|parameter| argument(parameter, &member.parameters, sets, types));
    let returns = match &member.returns {
        Some(written) => types.returns(written.get_ref()).map_err(|cause| mistake(written, cause))?,
        None => Returns::Nothing,
    };
    Ok(Some(Calling { arguments: arguments.collect::<Checked<_>>()?, returns }))
}

fn parameter(parameter: &schema::Parameter, types: &Types) -> Checked<Parameter> {
    let mut default = None;
    if let Some(written) = &parameter.default {
        default = Some(literal(types, written, data_type(types, &parameter.r#type)?)?);
    }
    Ok(Parameter { name: identifier(&parameter.name)?, r#type: only(&parameter.r#type), default })
}

fn value_set<'a>(sets: &'a ValueSets, name: &Name) -> Checked<&'a [schema::Literal]> {
    find("list in [values] named", name, sets.keys().map(String::as_str).enumerate()).map(|_| &sets[name.get_ref()][..])
}

fn only(written: &Name) -> Spelling {
    Spelling { accepted: vec![written.to_string()] }
}

pub fn assignment(text: &str) -> Checked<ClassAssignment> {
    let mut file: schema::File = toml::from_str(text)?;
    let reference = [Reference::Library, Reference::Solution]
        [find("reference", &file.reference, ["kings-gambit", "solution"].into_iter().enumerate())?];
    let partial_credit = fraction("partial_credit", &file.behaviour.partial_credit)?;
    let types = &types(&file)?;
    for ruling in &file.ruling {
        if let Allowance::AnyResultForValue { values, matching } = &ruling.allow {
            drop_ungraded(&mut file.values, values, matching)?;
        }
    }
    let mut assignment = ClassAssignment {
        name: file.name,
        seed: file.seed,
        reference,
        other_files: file.build.other_files.iter().map(file_name).collect::<Checked<_>>()?,
        types: types.clone(),
        tolerance: file.behaviour.tolerance.map_or(Ok(TOLERANCE), |written| fraction("tolerance", &written))?,
        longest_run: amount(&file.behaviour.longest_run, LONGEST_RUN)?.min(2000) as usize,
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
        classes: IndexVec::new(),
        members: IndexVec::new(),
        fields: IndexVec::new(),
        constants: Vec::new(),
        operations: IndexVec::new(),
    };
    file.class.iter().try_for_each(|class| assignment.add_class(class))?;
    for (id, class) in file.class.iter().enumerate() {
        let id = ClassId::new(id);
        class
            .member
            .iter()
            .try_for_each(|member| assignment.add_member(id, member, &class.member, &file.values, types))?;
        class.field.iter().try_for_each(|field| assignment.add_field(id, field, types))?;
        class.constant.iter().try_for_each(|constant| assignment.add_constant(id, constant, types))?;
        if reference == Reference::Library && assignment.constructors_of(id).next().is_none() {
            return Err(mistake(&class.name, format!("{0} needs a constructor: a member named `{0}`", class.name)));
        }
    }
    file.ruling.iter().try_for_each(|ruling| assignment.allow(&ruling.allow, types))?;
    if assignment.classes.is_empty() {
        return Err(mistake(&file.kind, "there is no [[class]] to grade"));
    }
    assignment.operations = assignment.list_operations();
    Ok(assignment)
}

fn drop_ungraded(sets: &mut ValueSets, name: &Name, matching: &Name) -> Checked<()> {
    let pattern = Regex::new(matching.get_ref()).map_err(|error| mistake(matching, error.to_string()))?;
    let is_graded = |literal: &&schema::Literal| {
        let written = literal.get_ref().as_str().map_or_else(|| literal.get_ref().to_string(), str::to_owned);
        !pattern.is_match(written.as_bytes())
    };
    let graded = value_set(sets, name)?.iter().filter(is_graded).cloned().collect();
    sets.insert(name.to_string(), graded);
    Ok(())
}

impl ClassAssignment {
    fn class_names(&self) -> impl Iterator<Item = (ClassId, &str)> {
        self.classes.iter_enumerated().map(|(id, class)| (id, class.name.as_str()))
    }

    fn add_class(&mut self, class: &schema::Class) -> Checked<()> {
        let is_header = |name: &Name| self.classes.iter().any(|other| other.header == *name.get_ref());
        let clashes = [
            self.class_names().any(|(_, other)| other == class.name.get_ref()).then_some(&class.name),
            self.classes.iter().any(|other| other.source == *class.header.get_ref()).then_some(&class.header),
            class.source.as_ref().filter(|source| is_header(source) || **source == class.header),
        ];
        if let Some(name) = clashes.into_iter().flatten().next() {
            return Err(mistake(name, format!("`{name}` is already used")));
        }
        let base = class.base.as_ref().map(|base| find("earlier class", base, self.class_names())).transpose()?;
        let header = file_name(&class.header)?;
        let beside_header = format!("{}.cpp", header.rsplit_once('.').map_or(header.as_str(), |(stem, _)| stem));
        let source = class.source.as_ref().map_or(Ok(beside_header), file_name)?;
        self.classes.push(Class {
            name: identifier(&class.name)?,
            base,
            header,
            source,
            is_source_optional: class.source.is_none(),
        });
        Ok(())
    }

    fn add_member(
        &mut self,
        class: ClassId,
        member: &schema::Member,
        siblings: &[schema::Member],
        sets: &ValueSets,
        types: &Types,
    ) -> Checked<()> {
        let name = member_name(&member.name)?;
        let parameters: Vec<_> = member.parameters.iter().map(|it| parameter(it, types)).collect::<Checked<_>>()?;
        let calling = calling(member, sets, types)?;
        let is_constructor = name == self.classes[class].name;
        let mut arguments = calling.iter().flat_map(|calling| &calling.arguments);
        let takes_objects = arguments.any(|argument| matches!(argument.passing, Passing::Object(..)));
        if is_constructor && takes_objects && self.reference == Reference::Library {
            return Err(mistake(&member.name, "the built-in reference has no constructor that takes an object"));
        }
        let subject = self.subject(class, &name);
        let counts = || siblings.iter().filter(|other| other.name == member.name).map(|other| other.parameters.len());
        let list = |part: fn(&Parameter) -> String| {
            format!("{subject}({})", parameters.iter().map(part).collect::<Vec<_>>().join(","))
        };
        let id = match () {
            () if counts().filter(|&count| count == parameters.len()).count() > 1 => {
                list(|parameter| parameter.r#type.to_string())
            }
            () if counts().any(|count| count > parameters.len()) => list(|parameter| parameter.name.clone()),
            () => subject.clone(),
        };
        if self.members.iter().any(|other| other.id == id) {
            return Err(mistake(&member.name, format!("{subject} is listed twice with the same parameters")));
        }
        let returns = member.returns.as_ref().filter(|returns| returns.get_ref() != "void");
        self.members.push(Member {
            class,
            name,
            subject,
            id,
            is_constructor,
            parameters,
            return_type: returns.map_or(Spelling { accepted: vec!["void".to_owned()] }, only),
            calling,
            is_const: member.r#const,
            is_static: member.r#static,
            is_virtual: member.r#virtual,
            is_implicit: member.implicit,
            points: member.points,
            rule: member.rule.clone(),
            respellings: Vec::new(),
            ungraded_states: Vec::new(),
        });
        Ok(())
    }

    fn add_field(&mut self, class: ClassId, field: &schema::Field, types: &Types) -> Checked<()> {
        if self.reference == Reference::Solution {
            return Err(mistake(&field.name, "with a solution as the reference, fields are the student's own choice"));
        }
        let data = data_type(types, &field.r#type)?;
        let methods = |fits: &dyn Fn(&Member) -> bool| {
            let fitting: Vec<_> = self.methods_of(class).filter(|&id| fits(&self.members[id])).collect();
            fitting.into_iter().map(|id| (id, self.members[id].name.as_str()))
        };
        let stored = Passing::Value(data.clone());
        let getters =
            methods(&|member| member.parameters.is_empty() && *member.returns() == Returns::Value(data.clone()));
        let setters = methods(&|member| matches!(member.arguments(), [only] if only.passing == stored));
        let constructors = self.constructors_of(class).map(|id| &self.members[id]);
        let parameters = constructors.flat_map(|member| member.parameters.iter().zip(member.arguments()));
        let parameters = parameters.filter(|(_, it)| it.passing == stored).map(|(it, _)| (0, it.name.as_str()));
        find("constructor parameter of this type named", &field.parameter, parameters)?;
        self.fields.push(Field {
            class,
            name: identifier(&field.name)?,
            r#type: only(&field.r#type),
            access: field.access.unwrap_or(Access::Private),
            getter: find("getter of this type named", &field.getter, getters)?,
            setter: field.setter.as_ref().map(|name| find("setter of this type named", name, setters)).transpose()?,
            parameter: field.parameter.to_string(),
            states: values(types, &field.name, &field.states, &data)?,
            data: data.clone(),
        });
        Ok(())
    }

    fn add_constant(&mut self, class: ClassId, constant: &schema::Constant, types: &Types) -> Checked<()> {
        self.constants.push(Constant {
            class,
            name: identifier(&constant.name)?,
            r#type: only(&constant.r#type),
            access: constant.access,
            value: literal(types, &constant.value, data_type(types, &constant.r#type)?)?,
            may_be_constexpr: false,
        });
        Ok(())
    }

    fn member_named(&mut self, name: &Name) -> Checked<&mut Member> {
        let id = find("member", name, self.members.iter_enumerated().map(|(id, member)| (id, member.id.as_str())))?;
        Ok(&mut self.members[id])
    }

    fn condition(
        &self,
        class: ClassId,
        (name, literal): (&String, &schema::Literal),
        equal: bool,
        types: &Types,
    ) -> Checked<Condition> {
        let fields = self.fields_of(class).map(|id| (id, self.fields[id].name.as_str()));
        let field = find("field", &Spanned::new(literal.span(), name.clone()), fields)?;
        Ok(Condition { field, value: value(types, literal, &self.fields[field].data)?, equal })
    }

    fn allow(&mut self, allowance: &Allowance, types: &Types) -> Checked<()> {
        match allowance {
            Allowance::AnyResultForValue { .. } => {}
            Allowance::Output { member, replace, with } => {
                self.member_named(member)?.respellings.push((replace.clone(), with.clone()));
            }
            Allowance::AnyResultInState { member, is, is_not } => {
                let class = self.member_named(member)?.class;
                let all = is.iter().map(|pair| (pair, true)).chain(is_not.iter().map(|pair| (pair, false)));
                let state =
                    all.map(|(pair, equal)| self.condition(class, pair, equal, types)).collect::<Checked<_>>()?;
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
