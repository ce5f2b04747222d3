//! Checks the members and functions of an assignment file, and works out how each is called.

use toml::Spanned;

use super::model::{Argument, Calling, ClassAssignment, ClassId, Meaning, Member, Parameter, Reference, Role, Storage};
use super::schema;
use super::types::{Handle, Passing, Returns, Types};
use super::written::{ValueSets, identifier, literal, only, template, value_set, values};
use crate::languages::cpp::syntax::parameters::height_and_width;
use crate::manifest::checked::{Checked, Name, find, made_up, mistake};
use crate::model::{Domain, Shape, Type, Value, Width};
use crate::points::Points;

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

/// One member in one instance, whose template parameters are among the aliases of `types`.
struct Context<'a> {
    member: &'a schema::Member,
    instance: usize,
    sets: &'a ValueSets,
    types: Types,
    opaque: &'a [ClassId],
    /// Every parameter has its values listed, as in format 1.
    is_listed: bool,
}

impl Context<'_> {
    fn role(&self) -> Option<Role> {
        self.member.role.as_ref().map(|role| *role.get_ref())
    }

    fn values(&self, set: &Name, r#type: &Type) -> Checked<Vec<Value>> {
        values(&self.types, set, value_set(self.sets, set)?, r#type)
    }

    fn input(&self, set: &Name) -> Checked<Domain> {
        let texts = self.values(set, &Type::Text)?;
        Ok(match &self.member.role {
            _ if self.is_listed => Domain::Values(texts.into()),
            // Nothing tells which changes to a file of a struct leave it valid.
            Some(_) => Domain::Shaped(Shape::Document(texts)),
            None => Domain::Shaped(Shape::Input(texts)),
        })
    }

    /// The values of a list, without those that are below an `at_least`.
    fn listed(&self, parameter: &schema::Parameter, set: &Name, r#type: &Type) -> Checked<Domain> {
        let bounds =
            |it: &&schema::Parameter| it.name == parameter.name || it.length_of.as_ref() == Some(&parameter.name);
        let least = self.member.parameters.iter().filter(bounds).filter_map(|it| it.at_least).max();
        let values = crate::manifest::calls::at_least(self.values(set, r#type)?, least);
        if values.is_empty() {
            return Err(mistake(set, format!("`at_least` rules out every value of `{set}`")));
        }
        Ok(Domain::Values(values.into()))
    }

    fn domain(&self, parameter: &schema::Parameter, argument: &Argument) -> Checked<Domain> {
        let data = argument.data();
        let set = parameter.values_by_instance.get(self.instance).or(parameter.values.as_ref());
        Ok(match (&argument.passing, set) {
            _ if argument.width_of.is_some() => argument.domain.clone(),
            _ if argument.length_of.is_some() && !self.is_listed => {
                let is_of_a_grid =
                    argument.length_of.is_some_and(|at| self.width(&self.member.parameters[at]).is_some());
                let is_unsigned = matches!(data, Type::Int(Width::Unsigned | Width::Byte));
                Domain::Shaped(Shape::Length { is_signed: !is_unsigned && !is_of_a_grid })
            }
            _ if argument.length_of.is_some() => argument.domain.clone(),
            (Passing::Objects(..), _) if self.is_listed => {
                return Err(mistake(&parameter.r#type, "only an assignment of format 2 can pass a list of objects"));
            }
            (Passing::Object(..) | Passing::Objects(..) | Passing::OutStream, _) => argument.domain.clone(),
            (Passing::Callback(all), _) => {
                Domain::Shaped(Shape::OneOf((0..all.len()).map(Value::Enumerator).collect()))
            }
            (Passing::InStream, Some(set)) => self.input(set)?,
            (_, Some(set)) => self.listed(parameter, set, &data)?,
            (_, None) if self.is_listed => {
                return Err(mistake(&parameter.name, "this parameter needs `values`, a list in [values]"));
            }
            (_, None) => Domain::Shaped(self.shape(parameter, &data)),
        })
    }

    /// The parameter that gives the width of a grid.
    fn width(&self, grid: &schema::Parameter) -> Option<&schema::Parameter> {
        let (_, width) = height_and_width(grid.r#type.get_ref())?;
        self.member.parameters.iter().find(|it| it.name.get_ref() == width)
    }

    fn shape(&self, parameter: &schema::Parameter, data: &Type) -> Shape {
        if let (Some(width), Type::List(row)) = (self.width(parameter), data)
            && let Type::List(cell) = &**row
        {
            return Shape::Grid { cell: self.types.shape(cell).into(), is_square: width.length_of.is_some() };
        }
        self.types.shape(data)
    }

    fn argument(&self, parameter: &schema::Parameter) -> Checked<Argument> {
        let all = &self.member.parameters;
        let is_path = parameter.meaning == Some(Meaning::Path);
        let is_array = is_path
            || parameter.as_long_as.is_some()
            || all.iter().any(|other| other.length_of.as_ref() == Some(&parameter.name));
        let written = &parameter.r#type;
        let passing =
            self.types.passing_of_parameter(written.get_ref(), parameter.name.get_ref(), parameter.meaning, is_array);
        let (storage, passing) = match passing {
            _ if self.width(parameter).is_some() => (Storage::Grid, self.types.passing_of_grid(written.get_ref())),
            passing if is_array && self.types.is_void_pointer(written.get_ref()) => (Storage::Block, passing),
            passing if is_path => (Storage::Array, passing),
            passing if parameter.meaning == Some(Meaning::Descriptor) => (Storage::File, passing),
            passing => (Storage::AsDeclared, passing),
        };
        let passing = match passing.map_err(|cause| mistake(written, cause))? {
            Passing::Object(class, Handle::Pointer) if parameter.taken_over => Passing::Object(class, Handle::Owner),
            Passing::Object(class, Handle::Rvalue) if parameter.left_empty => Passing::Object(class, Handle::Emptied),
            passing => passing,
        };
        let place =
            |array: &Name| find("parameter", array, all.iter().map(|other| other.name.get_ref().as_str()).enumerate());
        let argument = Argument {
            passing,
            domain: Domain::Values([Value::Null].into()),
            length_of: parameter.length_of.as_ref().map(place).transpose()?,
            width_of: all.iter().position(|grid| self.width(grid).is_some_and(|it| it.name == parameter.name)),
            storage,
            as_long_as: parameter.as_long_as.as_ref().map(place).transpose()?,
            has_free_ties: parameter.free_ties,
            is_shortened: parameter.shortened,
            may_fail: parameter.may_fail,
            is_never_null: parameter.never_null,
        };
        Ok(Argument { domain: self.domain(parameter, &argument)?, ..argument })
    }

    fn returns(&self) -> Checked<Returns> {
        let Some(written) = &self.member.returns else { return Ok(Returns::Nothing) };
        let returns =
            self.types.returns(written.get_ref(), self.member.reading).map_err(|cause| mistake(written, cause))?;
        if self.role() == Some(Role::Creates)
            && let Returns::Value(Type::Pointer(pointee)) = &returns
            && let Type::Object(class) = **pointee
        {
            return Ok(Returns::NewObject(class));
        }
        Ok(returns)
    }

    fn assigned(&self, returns: &Returns) -> Checked<Option<Domain>> {
        match (returns, self.member.assigned.get(self.instance).or(self.member.assigned.last())) {
            (Returns::Value(r#type), None) if self.member.assignable => {
                Ok(Some(Domain::Shaped(self.types.shape(r#type))))
            }
            (_, None) => Ok(None),
            (Returns::Value(r#type), Some(set)) if self.member.input.is_none() => {
                Ok(Some(Domain::Values(self.values(set, r#type)?.into())))
            }
            (_, Some(set)) => {
                Err(mistake(set, "only a member that returns data and reads no input can be `assigned` to"))
            }
        }
    }

    fn check_role(&self, calling: &Calling) -> Checked<()> {
        let Some(role) = &self.member.role else { return Ok(()) };
        let takes_pointer =
            calling.arguments.iter().any(|it| matches!(it.passing, Passing::Receiver(_, Handle::Pointer)));
        let (fits, wanted) = match role.get_ref() {
            Role::Creates => (
                matches!(calling.returns, Returns::NewObject(class) if self.opaque.contains(&class)),
                "return a pointer to",
            ),
            Role::Initialises | Role::Destroys => (takes_pointer, "take a pointer to"),
        };
        if fits { Ok(()) } else { Err(mistake(role, format!("such a function must {wanted} an `opaque` struct"))) }
    }

    fn calling(&self) -> Checked<Calling> {
        let mut arguments: Vec<_> =
            self.member.parameters.iter().map(|it| self.argument(it)).collect::<Checked<_>>()?;
        let initialises = self.role() == Some(Role::Initialises);
        for (argument, parameter) in arguments.iter_mut().zip(&self.member.parameters) {
            if let Passing::Object(class, handle) = argument.passing
                && !(initialises && self.types.is_const(parameter.r#type.get_ref()))
                && self.opaque.contains(&class)
            {
                argument.passing = Passing::Receiver(class, handle);
                break;
            }
        }
        let returns = self.returns()?;
        let input = self.member.input.as_ref().map(|set| self.input(set)).transpose()?;
        let calling = Calling { arguments, assigned: self.assigned(&returns)?, returns, input };
        self.check_role(&calling)?;
        Ok(calling)
    }
}

fn parameter(parameter: &schema::Parameter, types: &Types) -> Checked<Parameter> {
    let default = parameter.default.as_ref().map(|written| literal(types, written, &parameter.r#type)).transpose()?;
    Ok(Parameter { name: identifier(&parameter.name)?, r#type: only(&parameter.r#type), default })
}

/// The subject, made unique among its overloads. The one with the most parameters keeps it as it is.
fn unique_id(subject: &str, member: &schema::Member, siblings: &[schema::Member]) -> String {
    let overloads = siblings.iter().filter(|other| other.name == member.name);
    let counts: Vec<usize> = overloads.map(|other| other.parameters.len()).collect();
    let own = member.parameters.len();
    let parts: Vec<String> = if counts.iter().filter(|&&count| count == own).count() > 1 {
        member.parameters.iter().map(|parameter| parameter.r#type.to_string()).collect()
    } else if counts.iter().any(|&count| count > own) {
        member.parameters.iter().map(|parameter| parameter.name.to_string()).collect()
    } else {
        return subject.to_owned();
    };
    format!("{subject}({})", parts.join(","))
}

impl ClassAssignment {
    pub(super) fn add_members(&mut self, class: ClassId, all: &[schema::Member], sets: &ValueSets) -> Checked<()> {
        for written in all {
            let mut member = self.member(class, written, all)?;
            member.callings = self.callings(&member, written, sets)?;
            let takes_objects = member.arguments().iter().any(|it| matches!(it.passing, Passing::Object(..)));
            if member.is_constructor && takes_objects && self.reference == Reference::Library {
                return Err(mistake(&written.name, "the built-in reference has no constructor that takes an object"));
            }
            if self.members.iter().any(|other| other.id == member.id) {
                return Err(mistake(
                    &written.name,
                    format!("{} is listed twice with the same parameters", member.subject),
                ));
            }
            self.members.push(member);
        }
        Ok(())
    }

    fn callings(&self, member: &Member, written: &schema::Member, sets: &ValueSets) -> Checked<Vec<Calling>> {
        if let Some(driven) = written.driven.as_ref().filter(|driven| !driven.get_ref()) {
            if written.points > Points::ZERO {
                return Err(mistake(driven, "a member that is not driven can have no points"));
            }
            return Ok(Vec::new());
        }
        let template = member.template.as_ref().or(self.classes[member.class].template());
        let opaque: Vec<_> =
            self.classes.indices().filter(|&id| member.is_free && self.classes[id].is_opaque()).collect();
        let is_listed = self.prescribes_declarations;
        let calling = |(instance, types)| {
            Context { member: written, instance, sets, types, opaque: &opaque, is_listed }.calling()
        };
        self.types.by_instance(template).into_iter().enumerate().map(calling).collect()
    }

    fn member(&self, class: ClassId, written: &schema::Member, siblings: &[schema::Member]) -> Checked<Member> {
        let name = member_name(&written.name)?;
        let subject = self.subject(class, &name);
        let is_free = !self.classes[class].has_objects();
        if let Some(parameters) = written.template.as_ref().filter(|_| !is_free) {
            return Err(mistake(parameters, "only a class or a free function can be a template"));
        }
        Ok(Member {
            class,
            is_constructor: name == self.classes[class].name,
            name,
            id: unique_id(&subject, written, siblings),
            subject,
            declaration: written.declaration.clone(),
            entry: None,
            constants: Default::default(),
            parameters: written.parameters.iter().map(|it| parameter(it, &self.types)).collect::<Checked<_>>()?,
            return_type: only(written.returns.as_ref().unwrap_or(&made_up("void"))),
            callings: Vec::new(),
            template: template(written.template.as_ref(), &written.instances)?,
            is_free,
            is_const: written.r#const,
            is_static: written.r#static,
            is_virtual: written.r#virtual,
            is_implicit: written.implicit,
            role: written.role.as_ref().map(|role| *role.get_ref()),
            reading: written.reading,
            points: written.points,
            rule: written.rule.clone(),
            respellings: Vec::new(),
            ungraded_states: Vec::new(),
        })
    }
}
