//! How much of what a callable can do was seen, when another's fault stood in the way of its cases.
//!
//! A list that never holds an item passes every call of `find`, and shows nothing by that. So the measure is not the
//! number of calls that were right, but the number of different answers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::engine::case::Case;
use crate::engine::runner::Attempt;
use crate::engine::suite::Suite;
use crate::model::{Action, Callables, Observation, OperationId, Outcome, Step, Value};

/// A callable that was seen to give less than this share of its different answers was hardly tried.
const FEWEST_ANSWERS: f64 = 0.1;

type Answer<'a> = (&'a Outcome, &'a [u8], Vec<&'a Value>);

/// The different answers of each operation.
#[derive(Clone, Default)]
struct Answers<'a>(BTreeMap<OperationId, BTreeSet<Answer<'a>>>);

#[derive(Clone, Default)]
pub struct Evidence<'a> {
    possible: Answers<'a>,
    seen: Answers<'a>,
    was_right_once: bool,
}

impl<'a> Answers<'a> {
    fn add(&mut self, step: &Step, seen: &'a Observation) {
        let answer = (&seen.outcome, seen.printed.as_slice(), seen.changed_outputs(step));
        self.0.entry(step.operation).or_default().insert(answer);
    }

    fn vary(&self, counts: impl Fn(OperationId) -> bool) -> bool {
        self.0.iter().any(|(id, answers)| counts(*id) && answers.len() > 1)
    }

    fn count(&self, counts: impl Fn(OperationId) -> bool) -> f64 {
        self.0.iter().filter(|(id, _)| counts(**id)).map(|(_, answers)| answers.len()).sum::<usize>() as f64
    }
}

/// The steps of a case that show what its target did: the call, and the looks that follow a change.
fn telling_steps(suite: &Suite, case: &Case) -> Range<usize> {
    let Some(target) = case.target else { return 0..0 };
    let changes = |step: &Step| suite.effects.changes(step.operation);
    let step = &case.script[target];
    // Nothing can be asked of an object that is gone, so it counts what the object was given.
    if suite.api.operations[step.operation].action == Action::Destroy {
        return 0..target + 1;
    }
    let later = &case.script[target + 1..];
    let looks = later.iter().take_while(|it| changes(step) && !changes(it)).count();
    // Some state shows only in what later changes give, as in a stack with nothing but `pop`.
    target..target + 1 + if looks == 0 && changes(step) { later.len() } else { looks }
}

impl<'a> Evidence<'a> {
    pub fn add_case(&mut self, suite: &Suite, case: &'a Case) {
        for index in telling_steps(suite, case) {
            self.possible.add(&case.script[index], &case.expected[index]);
        }
    }

    pub fn add_attempt(&mut self, suite: &Suite, attempt: &'a Attempt<'_>, guilty: &Callables) {
        let case = attempt.case.as_ref();
        self.was_right_once |= case.target.is_some_and(|target| target < attempt.right_steps());
        for index in telling_steps(suite, case).take_while(|index| *index < attempt.right_steps()) {
            let (step, expected, actual) = (&case.script[index], &case.expected[index], &attempt.trace[index]);
            // A script may go on past a wrong answer of the guilty.
            if !guilty.contains(&step.callable(&suite.api)) || actual.is_same(expected) {
                self.seen.add(step, expected);
            }
        }
    }

    /// Whether it was seen to do what it is there for. No answer is expected of the `unreliable`.
    pub fn is_enough(&self, suite: &Suite, unreliable: &Callables) -> bool {
        let is_innocent = |id: OperationId| !unreliable.contains(&suite.api.operations[id].callable);
        self.was_right_once
            && (self.seen.vary(|_| true) || !self.possible.vary(is_innocent))
            && self.seen.count(is_innocent) >= FEWEST_ANSWERS * self.possible.count(is_innocent)
    }
}
