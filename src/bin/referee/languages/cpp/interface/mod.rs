//! Holds the student's declarations against the assignment's, with one check for each aspect of each.

mod aspect;
mod inspect;

use std::collections::BTreeMap;

use super::analysis::binding::Binding;
use super::assignment::Class;
use super::driver::Probe;
use crate::model::Value;
use crate::record::{Check, Finding, Judgement, Kind, Location};
pub use aspect::{Aspect, Aspects, Declaration, Misdeclared};
use inspect::{Inspected, Inspector};
pub use inspect::{NOT_CONST, access_fault};

/// What the compiler found out about the declarations, as the driver reported it.
#[derive(Default)]
pub struct Facts {
    pub values: BTreeMap<Probe, Value>,
    /// Why the driver could not report.
    pub unknown_because: Option<String>,
}

/// What repairs have done to the declarations, which must still be charged as they were written.
#[derive(Default)]
pub struct Replaced {
    /// Classes whose header is the solution's, each with the reason.
    pub unreadable: BTreeMap<crate::model::ClassId, String>,
    pub misdeclared: Vec<Misdeclared>,
}

pub fn checks(binding: &Binding<'_>, solution: &Binding<'_>, facts: &Facts, replaced: &Replaced) -> Vec<Check> {
    let assignment = binding.assignment;
    let inspector = Inspector { assignment, binding, solution, facts };
    let all = inspector.inspect_all();
    let mut weights = Vec::new();
    for inspected in &all {
        weights.extend(inspected.aspects.iter().map(|(aspect, _)| aspect.weight(assignment.interface_weights)));
    }
    let mut points = assignment.interface_points.split(&weights).into_iter();
    let mut checks = Vec::new();
    for inspected in &all {
        let id = inspected.declaration.id(assignment);
        let subject = inspected.declaration.subject(assignment);
        for ((aspect, fault), max_score) in inspected.aspects.iter().zip(&mut points) {
            let judgement = inspector.judge(inspected, *aspect, fault.as_deref(), replaced);
            checks.push(Check::new(Kind::Interface, &format!("{id}/{aspect}"), &subject, max_score, judgement));
        }
    }
    checks
}

pub fn undeclared(class: &Class) -> String {
    format!("{} does not declare the class {}", class.header, class.name)
}

impl Inspector<'_> {
    fn judge(&self, inspected: &Inspected<'_>, aspect: Aspect, fault: Option<&str>, replaced: &Replaced) -> Judgement {
        let class_id = inspected.declaration.class(self.assignment);
        if let Some(reason) = replaced.unreadable.get(&class_id) {
            return Judgement::Blocked(Finding::new(reason));
        }
        let wanted = &self.assignment.classes[class_id];
        let home = match self.binding.class(class_id) {
            Some(class) => class.place.location(),
            None if wanted.has_objects() => return Judgement::Blocked(Finding::new(undeclared(wanted))),
            None => Location::new(&wanted.header, 1),
        };
        let Some(place) = inspected.found else {
            let missing = format!("{} is not declared", inspected.declaration.id(self.assignment));
            return match aspect {
                Aspect::Name => failure(inspected, &missing, home),
                _ => Judgement::Blocked(Finding::new(missing)),
            };
        };
        if let Some(hidden) = replaced.misdeclared.iter().find(|hidden| hidden.covers(inspected.declaration, aspect)) {
            return failure(inspected, &hidden.finding.message, place.location());
        }
        match (&self.facts.unknown_because, fault) {
            (Some(reason), _) if aspect.needs_driver() => Judgement::Blocked(Finding::new(reason)),
            (_, Some(fault)) => failure(inspected, fault, place.location()),
            (_, None) => Judgement::Passed,
        }
    }
}

fn failure(inspected: &Inspected<'_>, message: &str, location: Location) -> Judgement {
    let rule = Some(format!("The assignment asks for `{}`.", inspected.wanted));
    Judgement::Failed(0.0, Finding { rule, ..Finding::new(message).at([location]) })
}
