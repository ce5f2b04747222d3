//! Holds one observation against the reference's.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::aspects::Aspects;
use super::slips;
use super::symptom::Symptom;
use crate::model::{Api, CallableId, Callables, FieldId, Observation, Outcome, Tolerance, TraitId, Traits, Value};

/// The allowances that one submission gets.
#[derive(Clone, Default)]
pub struct Comparison {
    /// The accepted respelling that the student chose for a callable's output, by its place.
    pub spellings: BTreeMap<CallableId, usize>,
    /// The student stores these in another form, so only their getters count.
    pub unwatched: BTreeSet<FieldId>,
    /// These are charged already. A script goes on past whatever they return, print or leak.
    pub excused: Callables,
    /// The last digit of a decimal in their texts may be rounded the other way.
    pub rounding: Callables,
    /// What they print is only presented otherwise, which is charged apart.
    pub slipping: Callables,
    /// The usual size of the real numbers that a callable gives, where that is below 1.
    pub sizes: BTreeMap<CallableId, f64>,
    pub aspects: Arc<Aspects>,
    /// The open parts of answers that are compared all the same.
    pub strict: Traits,
    /// They give an object's items by position, in another order than the solution's.
    pub unordered: Callables,
}

pub fn respelled<'a>(printed: &'a [u8], respelling: Option<&(String, String)>) -> Cow<'a, [u8]> {
    let Some((from, to)) = respelling.filter(|(from, _)| !from.is_empty()) else { return Cow::Borrowed(printed) };
    let mut result = Vec::new();
    let mut rest = printed;
    while let Some((&first, after_first)) = rest.split_first() {
        if let Some(after_match) = rest.strip_prefix(from.as_bytes()) {
            result.extend(to.as_bytes());
            rest = after_match;
        } else {
            result.push(first);
            rest = after_first;
        }
    }
    Cow::Owned(result)
}

impl Comparison {
    fn tolerance(&self, api: &Api, callable: CallableId) -> Tolerance {
        Tolerance { relative: api.tolerance, smallest_size: self.sizes.get(&callable).copied().unwrap_or(1.0) }
    }

    /// The open part of the answer in which alone a call differs, if there is one.
    pub fn aspect(
        &self,
        api: &Api,
        callable: CallableId,
        expected: &Observation,
        symptom: &Symptom,
    ) -> Option<TraitId> {
        if self.unordered.contains(&callable) && symptom.is_another_value() {
            return self.aspects.order(callable);
        }
        self.aspects.of(callable, &expected.outcome, symptom, self.tolerance(api, callable))
    }

    pub fn symptom(
        &self,
        api: &Api,
        callable: CallableId,
        expected: &Observation,
        actual: &Observation,
    ) -> Option<Symptom> {
        if let Outcome::Failed(fault) = &actual.outcome {
            return Some(Symptom::Fault(fault.clone()));
        }
        if expected.outcome == Outcome::Unspecified || self.excused.contains(&callable) {
            return self.wrong_field(expected, actual);
        }
        let counts = |symptom: &Symptom| {
            let is_slip = || symptom.printed(None).is_some_and(|(expected, actual)| slips::are_all(expected, actual));
            let is_forgiven = self.rounding.contains(&callable) && symptom.is_rounding()
                || self.slipping.contains(&callable) && is_slip();
            !is_forgiven && self.aspect(api, callable, expected, symptom).is_none_or(|id| self.strict.contains(&id))
        };
        let tolerance = self.tolerance(api, callable);
        let is_subclass = matches!(&expected.outcome, Outcome::Threw(class) if actual.bases.contains(class));
        wrong_outcome(&expected.outcome, &actual.outcome, tolerance)
            .filter(|symptom| !is_subclass && counts(symptom))
            .or_else(|| self.wrong_text(api, callable, expected, actual).filter(counts))
            .or_else(|| wrong_outputs(expected, actual, tolerance).find(counts))
            .or_else(|| wrong_file(expected, actual))
            .or_else(|| self.wrong_field(expected, actual))
            .or_else(|| (actual.leaked > expected.leaked).then_some(Symptom::Leak))
            .or_else(|| (actual.has_twin_rows && !expected.has_twin_rows).then_some(Symptom::TwinRows))
    }

    fn wrong_text(
        &self,
        api: &Api,
        callable: CallableId,
        expected: &Observation,
        actual: &Observation,
    ) -> Option<Symptom> {
        if expected.printed.is_empty() && actual.printed.is_empty() {
            return None;
        }
        let respelling = self.spellings.get(&callable).map(|&index| &api.callables[callable].respellings[index]);
        let wanted = respelled(&expected.printed, respelling);
        if *wanted == actual.printed {
            return None;
        }
        Some(Symptom::Printed { expected: wanted.into_owned(), actual: actual.printed.clone() })
    }

    fn wrong_field(&self, expected: &Observation, actual: &Observation) -> Option<Symptom> {
        for found in actual.fields.iter().filter(|found| !self.unwatched.contains(&found.field)) {
            let Some(wanted) = expected.reading(found.slot, found.field) else { continue };
            if wanted.value != found.value {
                return Some(Symptom::Field { expected: wanted.clone(), actual: found.value.clone() });
            }
        }
        None
    }
}

fn wrong_outcome(expected: &Outcome, actual: &Outcome, tolerance: Tolerance) -> Option<Symptom> {
    let is_right = match (expected, actual) {
        (Outcome::Returned(wanted), Outcome::Returned(found)) => wanted.is_close(found, tolerance),
        (Outcome::Returned(_), Outcome::Unreadable) => true,
        // There is no object where the reference made one.
        (Outcome::Done, Outcome::Returned(Value::Null)) => false,
        // A result that nobody asked for is a slip in the declaration.
        (Outcome::Done, Outcome::Returned(_) | Outcome::Unreadable) => true,
        _ => expected == actual,
    };
    if is_right {
        return None;
    }
    Some(Symptom::Outcome { expected: expected.clone(), actual: actual.clone() })
}

fn wrong_outputs(expected: &Observation, actual: &Observation, tolerance: Tolerance) -> impl Iterator<Item = Symptom> {
    expected.outputs.iter().filter_map(move |(parameter, wanted)| {
        let (_, found) = actual.outputs.iter().find(|(other, _)| other == parameter)?;
        let symptom = || Symptom::Output { parameter: *parameter, expected: wanted.clone(), actual: found.clone() };
        (!wanted.is_close(found, tolerance)).then(symptom)
    })
}

fn wrong_file(expected: &Observation, actual: &Observation) -> Option<Symptom> {
    let (name, wanted) = expected.written.iter().find(|(name, wanted)| actual.written.get(*name) != Some(wanted))?;
    Some(Symptom::File { name: name.clone(), expected: wanted.clone(), actual: actual.written.get(name).cloned() })
}

#[cfg(test)]
mod tests {
    use super::respelled;

    #[test]
    fn a_respelling_keeps_bytes_that_are_not_text() {
        let rule = (",".to_owned(), ", ".to_owned());
        assert_eq!(*respelled(b"\xff(2,4),", Some(&rule)), *b"\xff(2, 4), ");
    }
}
