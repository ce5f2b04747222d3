//! The parts of an answer that a handout may leave open: its order, what becomes of an argument, and which exception.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::case::Case;
use super::gate::Gate;
use super::symptom::Symptom;
use crate::model::{Api, CallableId, Observation, Outcome, Step, Tag, Tolerance, TraitId, TraitKind, Value};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Aspects(BTreeMap<CallableId, Open>);

/// The open parts of one callable's answers.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Open {
    order: Option<TraitId>,
    side_effect: Option<TraitId>,
    exception: Option<TraitId>,
    /// The places of the arguments that it is there to change.
    outputs: BTreeSet<usize>,
}

/// The value with every list in it sorted. The places of a tuple have meanings, unless it is the whole answer.
pub fn in_any_order(value: &Value) -> Value {
    fn sorted(value: &Value, is_whole: bool) -> Value {
        let mut items: Vec<Value> = value.items().iter().map(|item| sorted(item, false)).collect();
        match value {
            Value::Tagged(Tag::Dict, pairs) => {
                let pair = |it: &Value| Value::List(it.items().iter().map(|part| sorted(part, false)).collect());
                Value::Tagged(Tag::Dict, pairs.iter().map(pair).collect())
            }
            Value::List(_) => {
                items.sort();
                Value::List(items)
            }
            Value::Tagged(Tag::Tuple, _) => {
                if is_whole {
                    items.sort();
                }
                Value::Tagged(Tag::Tuple, items)
            }
            Value::Tagged(Tag::Table, _) => Value::Tagged(Tag::Table, items),
            _ => value.clone(),
        }
    }
    sorted(value, true)
}

fn differ_in_order(expected: &Value, actual: &Value, tolerance: Tolerance) -> bool {
    let has_order = expected.is_container() || expected.has_labelled_rows();
    has_order && in_any_order(expected).is_close(&in_any_order(actual), tolerance)
}

fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<&[u8]> = text.split(|byte| *byte == b'\n').collect();
    lines.sort_unstable();
    lines
}

fn is_changed(step: &Step, (place, after): &(usize, Value)) -> bool {
    let before = &step.arguments[*place];
    let is_unordered = matches!(before, Value::Tagged(Tag::Set | Tag::Dict, _));
    before != after
        && !(is_unordered && before.items().iter().collect::<BTreeSet<_>>() == after.items().iter().collect())
}

/// Whether all that the calls do is to put the items of an argument in another order, or to put lists in order.
fn only_rearranges(calls: &[(&Step, &Observation)]) -> bool {
    let is_rearranged = |step: &Step, value: &Value| {
        let items = |it: &Value| in_any_order(&Value::List(it.items().to_vec()));
        let all: Vec<Value> =
            step.arguments.iter().filter(|it| it.is_container()).flat_map(|it| it.items().to_vec()).collect();
        value.is_container()
            && (items(value) == items(&Value::List(all))
                || step.arguments.iter().any(|it| it.is_container() && items(it) == items(value)))
    };
    calls.iter().all(|(step, seen)| match &seen.outcome {
        Outcome::Returned(value) => is_rearranged(step, value),
        Outcome::Done => seen.printed.is_empty() && seen.outputs.iter().all(|(_, value)| is_rearranged(step, value)),
        _ => true,
    })
}

impl Aspects {
    pub fn learn<'c>(api: &Api, gate: &Gate, cases: impl Iterator<Item = &'c Case> + Clone) -> Self {
        let mut aspects = Self::default();
        for operation in api.operations.iter().filter(|_| !gate.promises.is_everything) {
            let callable = operation.callable;
            let calls = cases.clone().flat_map(Case::calls);
            let calls: Vec<_> = calls.filter(|(step, _)| step.callable(api) == callable).collect();
            let mut results = calls.iter().filter_map(|(_, seen)| seen.outcome.value());
            let only_reports = results.all(|it| matches!(it, Value::Bool(_) | Value::Null));
            let mut outputs = BTreeSet::new();
            for (step, seen) in &calls {
                let parameters = &api.operations[step.operation].parameters;
                let is_the_point = |place: usize| parameters[place].is_output || only_reports && step.result.is_none();
                outputs
                    .extend(seen.outputs.iter().filter(|it| is_the_point(it.0) && is_changed(step, it)).map(|it| it.0));
            }
            let open = |kind| gate.inputs.of_kind(operation, kind).filter(|id| !gate.is_promised(*id));
            let has_order = !api.callables[callable].has_checker && !only_rearranges(&calls);
            let order = open(TraitKind::Order).filter(|_| has_order);
            let (side_effect, exception) = (open(TraitKind::SideEffect), open(TraitKind::Exception));
            aspects.0.insert(callable, Open { order, side_effect, exception, outputs });
        }
        aspects
    }

    pub fn order(&self, callable: CallableId) -> Option<TraitId> {
        self.0.get(&callable)?.order
    }

    /// The open part of the answer in which alone a call differs, if there is one.
    pub fn of(
        &self,
        callable: CallableId,
        answer: &Outcome,
        symptom: &Symptom,
        tolerance: Tolerance,
    ) -> Option<TraitId> {
        let open = self.0.get(&callable)?;
        match symptom {
            Symptom::Outcome { expected: Outcome::Threw(_), actual: Outcome::Threw(_) } => open.exception,
            Symptom::Outcome { expected: Outcome::Returned(expected), actual: Outcome::Returned(actual) } => {
                open.order.filter(|_| differ_in_order(expected, actual, tolerance))
            }
            Symptom::Printed { expected, actual } => {
                open.order.filter(|_| sorted_lines(expected) == sorted_lines(actual))
            }
            Symptom::Output { parameter, .. } if !open.outputs.contains(parameter) => open.side_effect,
            Symptom::Output { expected, actual, .. } => {
                // A function that returns how many items it has kept may leave anything after them.
                let kept =
                    if let Outcome::Returned(Value::Int(count)) = answer { usize::try_from(*count).ok() } else { None };
                let kept = kept.filter(|count| *count < expected.items().len() && expected.length() == actual.length());
                match kept {
                    _ if open.order.is_some() && differ_in_order(expected, actual, tolerance) => open.order,
                    Some(count) if expected.items()[..count] == actual.items()[..count] => open.side_effect,
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
