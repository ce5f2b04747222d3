//! How much of a faulty callable is right.

use std::collections::BTreeMap;

use super::runner::Attempt;
use super::suite::Suite;
use crate::model::{Observation, Outcome, Reading, TraitId, TraitKind, Traits, Value};

/// The kind of outcome that a call has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ending {
    Answers(bool),
    Throws,
    Other,
}

impl Ending {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Returned(Value::Bool(answer)) => Self::Answers(*answer),
            Outcome::Threw(_) => Self::Throws,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
struct Tally {
    right: u32,
    made: u32,
}

/// One case that got as far as the call that it is there to try.
struct Call<'a> {
    before: Option<&'a Observation>,
    expected: &'a Observation,
    actual: &'a Observation,
    is_right: bool,
}

impl<'a> Call<'a> {
    fn of(attempt: &'a Attempt<'_>) -> Option<Self> {
        let target = attempt.case.target?;
        if attempt.right_steps() < target || attempt.right_steps() == target && !attempt.has_failed() {
            return None;
        }
        Some(Self {
            before: target.checked_sub(1).map(|previous| &attempt.case.expected[previous]),
            expected: &attempt.case.expected[target],
            actual: attempt.trace.get(target)?,
            is_right: !attempt.has_failed(),
        })
    }

    /// The values of the fields that `after` has changed.
    fn changes(&self, after: &'a Observation) -> Vec<&'a Reading> {
        let is_changed = |new: &&Reading| {
            self.before.and_then(|before| before.reading(new.slot, new.field)).is_none_or(|old| old != *new)
        };
        after.fields.iter().filter(is_changed).collect()
    }

    /// The outcome that it should have. Where that says little, each number of changed fields is a kind of its own.
    fn kind(&self) -> (Ending, usize) {
        let ending = Ending::of(&self.expected.outcome);
        (ending, if ending == Ending::Other { self.changes(self.expected).len() } else { 0 })
    }
}

/// The share of the attempts that were right. Each kind of outcome weighs the same, however rare it is.
pub fn accuracy(attempts: &[&Attempt<'_>]) -> f64 {
    let mut tallies: BTreeMap<_, Tally> = BTreeMap::new();
    for call in attempts.iter().filter_map(|attempt| Call::of(attempt)) {
        let tally = tallies.entry(call.kind()).or_default();
        tally.right += u32::from(call.is_right);
        tally.made += 1;
    }
    let shares = tallies.values().map(|tally| f64::from(tally.right) / f64::from(tally.made));
    shares.sum::<f64>() / tallies.len().max(1) as f64
}

/// The one trait that all the failing attempts have, where that is an edge: most of the attempts are without it.
pub fn only_with(suite: &Suite, attempts: &[&Attempt<'_>]) -> Option<TraitId> {
    const MOST_WITH_IT: f64 = 0.4;
    let traits = |attempt: &Attempt<'_>| -> Traits {
        let steps = attempt.case.expected.iter().take(attempt.right_steps() + 1);
        steps.flat_map(|seen| &seen.traits).copied().collect()
    };
    let failing = attempts.iter().filter(|it| it.has_failed()).map(|it| traits(it));
    let common = failing.reduce(|common, own| common.intersection(&own).copied().collect())?;
    let count = |id: &TraitId| attempts.iter().filter(|it| traits(it).contains(id)).count();
    let edges = common.into_iter().filter(|id| suite.traits[*id].kind != TraitKind::NotInOrder);
    edges.min_by_key(count).filter(|id| count(id) as f64 <= MOST_WITH_IT * attempts.len() as f64)
}

/// Whether the calls did the same whatever they were given, as far as each can be seen when it comes back.
pub fn is_constant(attempts: &[&Attempt<'_>]) -> bool {
    let calls: Vec<Call<'_>> = attempts.iter().filter_map(|attempt| Call::of(attempt)).collect();
    let Some(first) = calls.first() else { return true };
    let mut stored = BTreeMap::new();
    for call in &calls {
        if call.actual.answer() != first.actual.answer() || call.actual.written != first.actual.written {
            return false;
        }
        for change in call.changes(call.actual) {
            if *stored.entry(change.field).or_insert(&change.value) != &change.value {
                return false;
            }
        }
    }
    true
}
