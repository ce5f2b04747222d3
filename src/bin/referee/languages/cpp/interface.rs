//! Holds the student's declarations against the assignment's, one finding for each detail.

use std::collections::BTreeMap;

use super::binding::Binding;
use super::driver::Probe;
use super::repair::Repaired;
use super::syntax::outline::{Function, Place, Variable};
use crate::assignment::{Access, CallableId, Class, ClassAssignment, ClassId, FieldId, Value};
use crate::record::{Check, Finding, Judgement, Kind, Location};

pub const NOT_CONST: &str = "is not const: write `const` after its parameter list";

/// What the compiler found out about the declarations, as the driver reported it.
#[derive(Default)]
pub struct Facts {
    pub values: BTreeMap<Probe, Value>,
    /// Why the driver could not report.
    pub unknown_because: Option<String>,
}

/// One detail of a declaration.
struct Detail {
    name: String,
    weight: u32,
    fault: Option<String>,
    needs_driver: bool,
}

/// One declaration that the assignment asks for.
struct Wanted<'a> {
    class: ClassId,
    id: String,
    subject: String,
    declaration: String,
    found: Option<&'a Place>,
    /// The first is the name.
    details: Vec<Detail>,
}

struct Inspector<'a> {
    assignment: &'a ClassAssignment,
    binding: &'a Binding<'a>,
    solution: &'a Binding<'a>,
    facts: &'a Facts,
}

pub fn checks(binding: &Binding<'_>, solution: &Binding<'_>, facts: &Facts, repaired: &Repaired) -> Vec<Check> {
    let assignment = binding.assignment;
    let inspector = Inspector { assignment, binding, solution, facts };
    let mut all: Vec<Wanted<'_>> = assignment.classes.indices().map(|id| inspector.class(id)).collect();
    all.extend(
        assignment.members.indices().filter(|&id| !assignment.members[id].is_implicit).map(|id| inspector.member(id)),
    );
    all.extend((0..assignment.constants.len()).map(|id| inspector.constant(id)));
    all.extend(assignment.fields.indices().map(|id| inspector.field(id)));
    all.sort_by_key(|wanted| wanted.class);
    let weights: Vec<u32> = all.iter().flat_map(|wanted| &wanted.details).map(|detail| detail.weight).collect();
    let mut points = assignment.interface_points.split(&weights).into_iter();
    let mut checks = Vec::new();
    for wanted in &all {
        let class = binding.class(wanted.class);
        let header = &assignment.classes[wanted.class].header;
        let location =
            wanted.found.or(class.map(|class| &class.place)).map_or(Location::new(header, 1), Place::location);
        let finding = |message: &str| {
            let rule = Some(format!("The assignment asks for `{}`.", wanted.declaration));
            Finding { rule, ..Finding::new(message).at([location.clone()]) }
        };
        let no_class = || undeclared(&assignment.classes[wanted.class]);
        let cause = repaired.unreadable.get(&wanted.class).cloned().or_else(|| class.is_none().then(no_class));
        let missing = format!("{} is not declared", wanted.id);
        for (index, (Detail { name, fault, needs_driver, .. }, max_score)) in
            wanted.details.iter().zip(&mut points).enumerate()
        {
            let id = format!("{}/{name}", wanted.id);
            let hidden = repaired.misdeclared.iter().find(|(start, _)| id.starts_with(start));
            let fault = hidden.map(|(_, finding)| &finding.message).or(fault.as_ref());
            let unknown =
                facts.unknown_because.as_ref().filter(|_| *needs_driver && hidden.is_none() && wanted.found.is_some());
            let judgement = match (cause.as_ref().or(unknown), wanted.found, fault) {
                (Some(cause), ..) => Judgement::Blocked(Finding::new(cause)),
                (None, None, _) if index == 0 => Judgement::Failed(0.0, finding(&missing)),
                (None, None, _) => Judgement::Blocked(Finding::new(&missing)),
                (None, Some(_), Some(fault)) => Judgement::Failed(0.0, finding(fault)),
                (None, Some(_), None) => Judgement::Passed,
            };
            checks.push(Check::new(Kind::Interface, &id, &wanted.subject, max_score, judgement));
        }
    }
    checks
}

fn detail<T>(name: &str, weight: u32, found: Option<T>, fault: impl FnOnce(T) -> Option<String>) -> Detail {
    Detail { name: name.to_owned(), weight, fault: found.and_then(fault), needs_driver: false }
}

/// A detail that only the driver can tell.
fn probed<T>(name: &str, weight: u32, found: Option<T>, fault: impl FnOnce(T) -> Option<String>) -> Detail {
    Detail { needs_driver: true, ..detail(name, weight, found, fault) }
}

pub fn undeclared(class: &Class) -> String {
    format!("{} does not declare the class {}", class.header, class.name)
}

fn misnamed(written: &str, wanted: &str) -> Option<String> {
    (written != wanted).then(|| format!("is declared as `{written}`; did you mean `{wanted}`?"))
}

pub fn access_fault(written: Access, wanted: Access) -> Option<String> {
    (written != wanted).then(|| format!("is {written}, but must be {wanted}"))
}

impl<'a> Inspector<'a> {
    fn holds(&self, probe: Probe) -> bool {
        self.facts.values.get(&probe) == Some(&Value::Bool(true))
    }

    /// With the namespace that the solution gives it.
    fn path_of(&self, id: ClassId) -> &str {
        self.solution.class(id).map_or(&self.assignment.classes[id].name, |class| &class.path[2..])
    }

    fn misplaced(&self, owner: &Option<String>, wanted: ClassId) -> Option<String> {
        let own = &self.binding.class(wanted)?.name;
        owner
            .as_ref()
            .filter(|owner| *owner != own)
            .map(|owner| format!("is declared in {owner}, but belongs in {own}"))
    }

    fn class(&self, id: ClassId) -> Wanted<'a> {
        let (class, weights) = (&self.assignment.classes[id], self.assignment.interface_weights);
        let found = self.binding.class(id);
        let mut details =
            vec![detail("name", weights.name, found, |found| misnamed(&found.path[2..], self.path_of(id)))];
        let mut declaration = format!("class {}", class.name);
        if let Some(base) = class.base.map(|base| &self.assignment.classes[base].name) {
            declaration += &format!(" : public {base}");
            details.push(probed("base", weights.base, found, |found| match found.bases.contains(base) {
                _ if self.holds(Probe::PublicBase(id)) => None,
                true => Some(format!("inherits from {base}, but not publicly")),
                false => Some(format!("does not inherit from {base}")),
            }));
        }
        let (name, found) = (class.name.clone(), found.map(|found| &found.place));
        Wanted { class: id, id: name.clone(), subject: name, declaration, found, details }
    }

    fn parameter_details(&self, id: CallableId, found: Option<&Function>) -> Vec<Detail> {
        let (wanted, weights) = (&self.assignment.members[id].parameters, self.assignment.interface_weights);
        let mut details = vec![detail("parameters", weights.parameter, found, |found| {
            let (have, want) = (found.parameters.len(), wanted.len());
            (have != want)
                .then(|| format!("takes {have} parameter{}, but must take {want}", if have == 1 { "" } else { "s" }))
        })];
        for (index, parameter) in wanted.iter().enumerate() {
            let which = format!("parameter {} ({})", index + 1, parameter.name);
            details.push(probed(&format!("parameter-{}", index + 1), weights.parameter, found, |found| {
                let Some(written) = found.parameters.get(index) else { return Some(format!("{which} is missing")) };
                let fault = format!("{which} has type `{}`, but must have `{}`", written.r#type, parameter.r#type);
                (!self.holds(Probe::ParameterType(id, index))).then_some(fault)
            }));
            let Some(default) = &parameter.default else { continue };
            details.push(probed(&format!("default-{}", index + 1), weights.default, found, |found| {
                let written = found.parameters.get(index).and_then(|written| written.default.as_ref());
                match (self.facts.values.get(&Probe::DefaultValue(id, index)), written) {
                    (Some(value), _) if value == default => None,
                    (Some(value), _) => {
                        Some(format!("the default argument of {which} is {value}, but must be {default}"))
                    }
                    (None, Some(text)) => {
                        Some(format!("the default argument of {which} is `{text}`, but must be {default}"))
                    }
                    (None, None) => Some(format!("{which} has no default argument; it must default to {default}")),
                }
            }));
        }
        details
    }

    fn member(&self, id: CallableId) -> Wanted<'a> {
        let (member, weights) = (&self.assignment.members[id], self.assignment.interface_weights);
        let found = self.binding.member(id);
        let mut details = vec![
            detail("name", weights.name, found.filter(|_| !member.is_constructor), |found| {
                misnamed(&found.name, &member.name).or_else(|| self.misplaced(&found.class, member.class))
            }),
            detail("access", weights.access, found, |found| access_fault(found.access?, Access::Public)),
        ];
        details.extend(self.parameter_details(id, found));
        if !member.is_constructor {
            details.push(probed("return", weights.r#return, found, |found| {
                let fault = format!("has return type `{}`, but must have `{}`", found.returns, member.return_type);
                (!self.holds(Probe::ReturnType(id))).then_some(fault)
            }));
            details.push(detail("const", weights.r#const, found, |found| match (found.is_const, member.is_const) {
                _ if found.is_static && !member.is_static => Some("is static, but must not be".to_owned()),
                _ if member.is_static && !found.is_static => Some("is not static".to_owned()),
                (false, true) => Some(NOT_CONST.to_owned()),
                (true, false) => Some("is const, but must not be".to_owned()),
                _ => None,
            }));
        }
        if member.is_virtual {
            details.push(detail("virtual", weights.r#const, found, |found| {
                // An override is virtual whether it says so or not.
                let lineage = self.binding.lineage(member.class);
                let mut inherited = lineage.iter().flat_map(|class| self.binding.declared_in(class));
                let is_virtual = inherited.any(|other| other.is_virtual && found.overrides(other));
                (!is_virtual).then(|| "is not virtual".to_owned())
            }));
        }
        let (subject, declaration, found) =
            (member.subject.clone(), member.signature(), found.map(|found| &found.place));
        Wanted { class: member.class, id: member.id.clone(), subject, declaration, found, details }
    }

    fn variable(
        &self,
        class: ClassId,
        name: &str,
        access: Access,
        found: Option<&'a Variable>,
        declaration: String,
    ) -> Wanted<'a> {
        let weights = self.assignment.interface_weights;
        let details = vec![
            detail("name", weights.name, found, |found| {
                misnamed(&found.name, name).or_else(|| self.misplaced(&found.class, class))
            }),
            detail("access", weights.access, found, |found| access_fault(found.access, access)),
        ];
        let subject = self.assignment.subject(class, name);
        let declaration = format!("{access}: {declaration}");
        Wanted { class, id: subject.clone(), subject, declaration, found: found.map(|found| &found.place), details }
    }

    fn field(&self, id: FieldId) -> Wanted<'a> {
        let (field, found) = (&self.assignment.fields[id], self.binding.field(id));
        let mut wanted = self.variable(field.class, &field.name, field.access, found, field.declaration());
        wanted.details.push(probed("type", self.assignment.interface_weights.r#type, found, |found| {
            match found.is_static {
                true => Some("is static, so all objects share it".to_owned()),
                false if self.holds(Probe::FieldType(id)) => None,
                false => Some(format!("has type `{}`, but must have `{}`", found.r#type, field.r#type)),
            }
        }));
        wanted
    }

    fn constant(&self, id: usize) -> Wanted<'a> {
        let (constant, weights) = (&self.assignment.constants[id], self.assignment.interface_weights);
        let found = self.binding.constant(id);
        let mut wanted = self.variable(constant.class, &constant.name, constant.access, found, constant.declaration());
        wanted.details.extend([
            probed("type", weights.r#type, found, |found| {
                let fault = format!("has type `{}`, but must have `const {}`", found.r#type, constant.r#type);
                (!self.holds(Probe::ConstantType(id))).then_some(fault)
            }),
            detail("static", weights.r#static, found, |found| {
                let fault = (!found.is_static).then_some("is not static");
                fault.map(str::to_owned)
            }),
            detail("const", weights.r#const, found, |found| match found.is_const {
                false => Some("is not const".to_owned()),
                true => (found.is_constexpr && !constant.may_be_constexpr)
                    .then(|| "is constexpr, but must be const".to_owned()),
            }),
            probed("value", weights.value, found, |_| match self.facts.values.get(&Probe::ConstantValue(id)) {
                Some(value) if *value == constant.value => None,
                Some(value) => Some(format!("is {value}, but must be {}", constant.value)),
                None => Some(format!("is not given the value {} where it is declared", constant.value)),
            }),
        ]);
        wanted
    }
}
