//! Finds what is wrong with each aspect of the student's declarations.

use super::{Aspect, Declaration, Facts};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{Access, CallableId, ClassAssignment, ClassId, FieldId, Literal, Member};
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::syntax::outline::{Class, Function, Place, Variable};
use crate::model::Value;
use crate::points::Points;

pub const NOT_CONST: &str = "is not const: write `const` after its parameter list";

/// What is wrong, if anything is.
type Fault = Option<String>;

/// One declaration that the assignment asks for.
pub struct Inspected<'a> {
    pub declaration: Declaration,
    /// As the assignment writes it.
    pub wanted: String,
    pub found: Option<&'a Place>,
    pub aspects: Vec<(Aspect, Fault)>,
}

pub struct Inspector<'a> {
    pub assignment: &'a ClassAssignment,
    pub binding: &'a Binding<'a>,
    pub solution: &'a Binding<'a>,
    pub facts: &'a Facts,
}

fn fault_if(is_wrong: bool, fault: impl Into<String>) -> Fault {
    is_wrong.then(|| fault.into())
}

fn misnamed(written: &str, wanted: &str) -> Fault {
    fault_if(written != wanted, format!("is declared as `{written}`; did you mean `{wanted}`?"))
}

pub fn access_fault(written: Access, wanted: Access) -> Fault {
    fault_if(written != wanted, format!("is {written}, but must be {wanted}"))
}

fn parameter_count_fault(found: &Function, member: &Member, is_prescribed: bool) -> Fault {
    let have = found.parameters.len();
    let want = member.parameters.len();
    if !is_prescribed && have > want && found.parameters[want].default.is_some() {
        return None;
    }
    let plural = if have == 1 { "" } else { "s" };
    fault_if(have != want, format!("takes {have} parameter{plural}, but must take {want}"))
}

fn qualifier_fault(found: &Function, member: &Member, is_prescribed: bool) -> Fault {
    if !is_prescribed && !member.is_static && (found.is_static || found.is_const) {
        return None;
    }
    let fault = if found.is_static && !member.is_static {
        "is static, but must not be"
    } else if member.is_static && !found.is_static {
        "is not static"
    } else if member.is_const && !found.is_const {
        NOT_CONST
    } else if found.is_const && !member.is_const {
        "is const, but must not be"
    } else {
        return None;
    };
    Some(fault.to_owned())
}

fn parameter_name(member: &Member, index: usize) -> String {
    format!("parameter {} ({})", index + 1, member.parameters[index].name)
}

impl<'a> Inspector<'a> {
    /// Class by class.
    pub fn inspect_all(&self) -> Vec<Inspected<'a>> {
        let assignment = self.assignment;
        let mut all: Vec<_> = assignment
            .classes
            .indices()
            .filter(|&id| assignment.classes[id].has_objects())
            .map(|id| self.class(id))
            .collect();
        for (id, member) in assignment.members.iter_enumerated() {
            if !member.is_implicit && !assignment.classes[member.class].is_test() {
                all.push(self.member(id));
            }
        }
        all.extend((0..assignment.constants.len()).map(|id| self.constant(id)));
        all.extend(assignment.fields.indices().map(|id| self.field(id)));
        all.extend((0..assignment.aliases.len()).map(|id| self.alias(id)));
        // A provided header earns nothing, unless there is no other for the points to go to.
        let is_students =
            |it: &Inspected<'_>| !assignment.is_provided(&assignment.classes[it.declaration.class(assignment)].header);
        if all.iter().any(is_students) || assignment.interface_points == Points::ZERO {
            all.retain(is_students);
        }
        all.sort_by_key(|inspected| inspected.declaration.class(assignment));
        all
    }

    fn holds(&self, probe: Probe) -> bool {
        self.facts.values.get(&probe) == Some(&Value::Bool(true))
    }

    /// The value that the driver found where the assignment has `wanted`, as C++.
    fn reported(&self, probe: Probe, wanted: &Literal) -> Option<String> {
        let value = self.assignment.conformed(self.facts.values.get(&probe)?.clone(), &wanted.r#type)?;
        Some(self.assignment.types.spell_data(&value, &wanted.r#type))
    }

    fn misplaced(&self, owner: Option<&str>, wanted: ClassId) -> Fault {
        let owner = owner?;
        let own = &self.binding.class(wanted)?.name;
        fault_if(owner != own, format!("is declared in {owner}, but belongs in {own}"))
    }

    fn class(&self, id: ClassId) -> Inspected<'a> {
        let class = &self.assignment.classes[id];
        let found = self.binding.class(id);
        // The namespace that the solution gives it is part of its name.
        let name = self.solution.class(id).map_or(class.name.as_str(), Class::qualified_name);
        let fault = found.and_then(|found| {
            let lacks_template = class.template().is_some() && found.template.is_none();
            misnamed(found.qualified_name(), name).or(fault_if(lacks_template, "is not a template"))
        });
        let mut aspects = vec![(Aspect::Name, fault)];
        let mut wanted = format!("class {}", class.name);
        if let Some(base) = class.base {
            let base = &self.assignment.classes[base].name;
            wanted += &format!(" : public {base}");
            aspects.push((Aspect::Base, found.and_then(|found| self.base_fault(id, found, base))));
        }
        Inspected { declaration: Declaration::Class(id), wanted, found: found.map(|found| &found.place), aspects }
    }

    fn base_fault(&self, id: ClassId, found: &Class, base: &String) -> Fault {
        if self.holds(Probe::PublicBase(id)) {
            None
        } else if found.bases.contains(base) {
            Some(format!("inherits from {base}, but not publicly"))
        } else {
            Some(format!("does not inherit from {base}"))
        }
    }

    fn member(&self, id: CallableId) -> Inspected<'a> {
        let member = &self.assignment.members[id];
        let found = self.binding.member(id);
        let is_prescribed = self.assignment.prescribes_declarations;
        let mut aspects = vec![(Aspect::Name, found.and_then(|found| self.member_name_fault(found, member)))];
        if !member.is_free {
            aspects.push((Aspect::Access, found.and_then(|found| access_fault(found.access?, Access::Public))));
        }
        aspects.push((
            Aspect::ParameterCount,
            found.and_then(|found| parameter_count_fault(found, member, is_prescribed)),
        ));
        for (index, parameter) in member.parameters.iter().enumerate() {
            aspects
                .push((Aspect::ParameterType(index), found.and_then(|found| self.parameter_fault(id, index, found))));
            if let Some(default) = &parameter.default {
                let fault = found.and_then(|found| self.default_fault(id, index, found, default));
                aspects.push((Aspect::Default(index), fault));
            }
        }
        if member.has_return_type() {
            aspects.push((Aspect::Return, found.and_then(|found| self.return_fault(id, found))));
        }
        if !member.is_constructor && !member.is_destructor() && !member.is_free {
            aspects.push((Aspect::Const, found.and_then(|found| qualifier_fault(found, member, is_prescribed))));
        }
        if member.is_virtual {
            aspects.push((Aspect::Virtual, found.and_then(|found| self.virtual_fault(found, member))));
        }
        // No call would make the linker look for it.
        if !member.is_driven() {
            let is_missing = self.solution.definition(id).is_some() && self.binding.definition(id).is_none();
            aspects.push((Aspect::Defined, fault_if(is_missing, "is declared but never defined")));
        }
        let found = found.map(|found| &found.place);
        let wanted = format!("{}{}", if member.is_virtual { "virtual " } else { "" }, member.signature());
        Inspected { declaration: Declaration::Member(id), wanted, found, aspects }
    }

    fn member_name_fault(&self, found: &Function, member: &Member) -> Fault {
        // A constructor's name is its class's, which has a check of its own.
        if member.is_constructor || member.is_destructor() {
            return None;
        }
        if member.is_free {
            let lacks_template = member.template.is_some() && found.template.is_none() && found.name == member.name;
            let is_operator = found.name.starts_with("operator");
            return misnamed(&found.qualified_name(), &member.subject)
                .or(fault_if(lacks_template && !is_operator, "is not a template"));
        }
        misnamed(&found.name.replace("std::", ""), &member.name.replace("std::", ""))
            .or_else(|| self.misplaced(found.class.as_deref(), member.class))
    }

    fn parameter_fault(&self, id: CallableId, index: usize, found: &Function) -> Fault {
        let member = &self.assignment.members[id];
        let which = parameter_name(member, index);
        let Some(written) = found.parameters.get(index) else { return Some(format!("{which} is missing")) };
        let fault =
            format!("{which} has type `{}`, but must have `{}`", written.r#type, member.parameters[index].r#type);
        fault_if(!self.holds(Probe::ParameterType(id, index)), fault)
    }

    fn default_fault(&self, id: CallableId, index: usize, found: &Function, default: &Literal) -> Fault {
        let which = parameter_name(&self.assignment.members[id], index);
        if let Some(value) = self.reported(Probe::DefaultValue(id, index), default) {
            return fault_if(
                value != default.spelt,
                format!("the default argument of {which} is {value}, but must be {default}"),
            );
        }
        Some(match found.parameters.get(index).and_then(|written| written.default.as_ref()) {
            Some(text) => format!("the default argument of {which} is `{text}`, but must be {default}"),
            None => format!("{which} has no default argument; it must default to {default}"),
        })
    }

    fn return_fault(&self, id: CallableId, found: &Function) -> Fault {
        let wanted = &self.assignment.members[id].return_type;
        let fault = format!("has return type `{}`, but must have `{wanted}`", found.returns);
        fault_if(!self.holds(Probe::ReturnType(id)), fault)
    }

    /// An override is virtual whether it says so or not.
    fn virtual_fault(&self, found: &Function, member: &Member) -> Fault {
        let lineage = self.binding.lineage(member.class);
        let mut inherited = lineage.iter().flat_map(|class| self.binding.declared_in(class));
        let is_virtual = inherited.any(|other| other.is_virtual && found.overrides(other));
        fault_if(!is_virtual, "is not virtual")
    }

    fn alias(&self, id: usize) -> Inspected<'a> {
        let alias = &self.assignment.aliases[id];
        let found = self.binding.alias(id);
        let fault = found.filter(|_| !self.holds(Probe::AliasType(id)));
        let fault =
            fault.map(|found| format!("is an alias of `{}`, but must be one of `{}`", found.meaning, alias.meaning));
        Inspected {
            declaration: Declaration::Alias(id),
            wanted: format!("using {} = {}", alias.name, alias.meaning),
            found: found.map(|found| &found.place),
            aspects: vec![(Aspect::Type, fault)],
        }
    }

    fn variable_name_fault(&self, found: &Variable, name: &str, class: ClassId) -> Fault {
        misnamed(&found.name, name).or_else(|| self.misplaced(found.class.as_deref(), class))
    }

    fn field(&self, id: FieldId) -> Inspected<'a> {
        let field = &self.assignment.fields[id];
        let found = self.binding.field(id);
        let aspects = vec![
            (Aspect::Name, found.and_then(|found| self.variable_name_fault(found, &field.name, field.class))),
            (Aspect::Access, found.and_then(|found| access_fault(found.access, field.access))),
            (Aspect::Type, found.and_then(|found| self.field_type_fault(id, found))),
        ];
        let wanted = format!("{}: {}", field.access, field.declaration());
        Inspected { declaration: Declaration::Field(id), wanted, found: found.map(|found| &found.place), aspects }
    }

    fn field_type_fault(&self, id: FieldId, found: &Variable) -> Fault {
        if found.is_static {
            return Some("is static, so all objects share it".to_owned());
        }
        let fault = format!("has type `{}`, but must have `{}`", found.r#type, self.assignment.fields[id].r#type);
        fault_if(!self.holds(Probe::FieldType(id)), fault)
    }

    fn constant(&self, id: usize) -> Inspected<'a> {
        let constant = &self.assignment.constants[id];
        let found = self.binding.constant(id);
        let aspects = vec![
            (Aspect::Name, found.and_then(|found| self.variable_name_fault(found, &constant.name, constant.class))),
            (Aspect::Access, found.and_then(|found| access_fault(found.access, constant.access))),
            (Aspect::Type, found.and_then(|found| self.constant_type_fault(id, found))),
            (Aspect::Static, found.and_then(|found| fault_if(!found.is_static, "is not static"))),
            (Aspect::Const, found.and_then(|found| self.constness_fault(id, found))),
            (Aspect::Value, self.value_fault(id)),
        ];
        let wanted = format!("{}: {}", constant.access, constant.declaration());
        Inspected { declaration: Declaration::Constant(id), wanted, found: found.map(|found| &found.place), aspects }
    }

    fn constant_type_fault(&self, id: usize, found: &Variable) -> Fault {
        let wanted = &self.assignment.constants[id].r#type;
        let fault = format!("has type `{}`, but must have `const {wanted}`", found.r#type);
        fault_if(!self.holds(Probe::ConstantType(id)), fault)
    }

    fn constness_fault(&self, id: usize, found: &Variable) -> Fault {
        if !found.is_const {
            return Some("is not const".to_owned());
        }
        fault_if(
            found.is_constexpr && !self.assignment.constants[id].may_be_constexpr,
            "is constexpr, but must be const",
        )
    }

    fn value_fault(&self, id: usize) -> Fault {
        let wanted = &self.assignment.constants[id].value;
        match self.reported(Probe::ConstantValue(id), wanted) {
            Some(value) => fault_if(value != wanted.spelt, format!("is {value}, but must be {wanted}")),
            None => Some(format!("is not given the value {wanted} where it is declared")),
        }
    }
}
