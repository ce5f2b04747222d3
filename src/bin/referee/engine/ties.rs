//! Finds the calls in which several items could be the answer, such as the longest of two words of one length.
//!
//! A function that picks from a list mostly gives the same when the list is reversed. Where it does not, it has met a tie.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::aspects::in_any_order;
use super::case::{Case, Plan, ask};
use crate::model::{Api, Observation, OperationId, RunOptions, Script, Step, Subject, Tag, Trace, Value};

/// A function picks if so many of its answers are in its list, and ignores the order if so many stay as they are.
const PICKED: f64 = 0.8;
const UNMOVED: f64 = 0.6;

fn reversed(step: &Step, place: usize) -> Step {
    let mut other = step.clone();
    if let Value::List(items) | Value::Tagged(Tag::Tuple | Tag::Dict, items) = &mut other.arguments[place] {
        items.reverse();
        // A board is turned right round.
        for row in items.iter_mut() {
            if let Value::List(cells) = row
                && cells.windows(2).all(|pair| {
                    matches!(pair, [Value::Char(_), Value::Char(_)]) || pair.iter().all(|it| it.length() == 1)
                })
            {
                cells.reverse();
            }
        }
    }
    other
}

/// What a call gives, which is the list itself if it returns nothing.
fn answer(seen: &Observation, place: usize) -> Option<&Value> {
    seen.outcome.value().or_else(|| seen.outputs.iter().find(|(other, _)| *other == place).map(|(_, value)| value))
}

fn is_within(value: &Value, whole: &Value) -> bool {
    whole.is_container() && whole.items().iter().any(|item| item == value || is_within(value, item))
}

/// The operations that pick from a list, or sort it, and sometimes meet a tie.
pub fn learn(
    api: &Api,
    options: &RunOptions,
    reference: &dyn Subject,
    cases: &[Case],
) -> Result<BTreeMap<OperationId, usize>> {
    let mut found = BTreeMap::new();
    for (id, operation) in api.operations.iter_enumerated().filter(|(_, it)| it.stands_alone()) {
        let is_list = |values: &[Value]| values.iter().any(Value::is_container);
        let Some(place) = operation.parameters.iter().position(|it| it.is_made && is_list(it.values())) else {
            continue;
        };
        let own = cases.iter().filter(|case| case.script.len() == 1 && case.script[0].operation == id);
        let calls: Vec<(&Step, &Value)> =
            own.filter_map(|case| Some((&case.script[0], answer(&case.expected[0], place)?))).collect();
        let calls: Vec<_> = calls.into_iter().filter(|(step, _)| reversed(step, place) != **step).collect();
        let is_picked = |(step, value): &&(&Step, &Value)| {
            let list = &step.arguments[place];
            is_within(value, list)
                || value.length() > 0
                    && value.is_container()
                    && (in_any_order(value) == in_any_order(list)
                        || value.items().iter().all(|it| is_within(it, list)) && value.length() == list.length())
        };
        if calls.is_empty() || (calls.iter().filter(is_picked).count() as f64) < PICKED * calls.len() as f64 {
            continue;
        }
        let others: Vec<Script> = calls.iter().map(|(step, _)| vec![reversed(step, place)]).collect();
        let traces = ask(reference, &others, options.clone())?;
        let is_unmoved =
            |(call, trace): &(&(&Step, &Value), Trace)| trace.first().and_then(|it| answer(it, place)) == Some(call.1);
        let unmoved = calls.iter().zip(traces).filter(is_unmoved).count();
        if unmoved < calls.len() && unmoved as f64 >= UNMOVED * calls.len() as f64 {
            found.insert(id, place);
        }
    }
    Ok(found)
}

/// The places of the scripts and of the steps that meet a tie.
pub fn find(
    options: &RunOptions,
    lists: &BTreeMap<OperationId, usize>,
    reference: &dyn Subject,
    plans: &[Plan],
    traces: &[Trace],
) -> Result<BTreeSet<(usize, usize)>> {
    let mut others = Vec::new();
    for (script, (plan, trace)) in plans.iter().zip(traces).enumerate().filter(|_| !lists.is_empty()) {
        for (index, step) in plan.script.iter().take(trace.len()).enumerate() {
            others
                .extend(lists.get(&step.operation).map(|&place| ((script, index), place, vec![reversed(step, place)])));
        }
    }
    let again = ask(reference, others.iter().map(|(.., other)| other), options.clone())?;
    let mut tied = BTreeSet::new();
    for (&((script, index), place, _), trace) in others.iter().zip(again) {
        let answers = answer(&traces[script][index], place).zip(trace.first().and_then(|seen| answer(seen, place)));
        if answers.is_some_and(|(one, other)| one != other) {
            tied.insert((script, index));
        }
    }
    Ok(tied)
}
