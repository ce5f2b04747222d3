//! Learns from the reference which operations change anything, and which arguments give an object.
//!
//! A declaration cannot tell: a getter need not be `const`, and some languages have no such word.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Suite;
use crate::engine::case::{Case, Plan};
use crate::engine::effects::Effects;
use crate::engine::generate::{self, Walker};
use crate::model::{Action, Callables, Observation, Operation, OperationId, Outcome, Script, Subject, Value};

const ROUNDS: usize = 2;
const TRIALS_PER_OPERATION: usize = 48;
/// Most operations that change anything show it within this many trials, and need no more.
const FIRST_TRIALS: usize = 4;
const TRIALS_OF_GROWTH: usize = 6;
const TRIALS_OF_FILLING: usize = 8;
/// Beyond this, a right answer may depend on how wide a type the student computes in.
const HUGE: u128 = 1 << 24;

pub fn learn(suite: &Suite, reference: &dyn Subject, examples: &[Script], avoided: &Callables) -> Result<Effects> {
    let mut effects = Effects::unknown(&suite.api);
    effects.accepted = accepted_arguments(suite, reference, examples)?;
    // Prescribed states are set up directly, and never by a long run.
    if suite.api.fields.is_empty() {
        effects.multiplying = multiplying(suite, reference, Walker::new(&suite.api, &effects, examples, avoided))?;
    }
    let mut changing: BTreeSet<_> = suite.api.operations_where(|it| it.action != Action::Call).into_iter().collect();
    changing.extend(suite.api.operations.indices().filter(|id| reference.is_mutator(*id)));
    // The second round fills its objects with what the first has found, so it sees what changes only a full one.
    for _ in 0..ROUNDS {
        let is_pure = |it: &Operation| it.stands_alone() && reference.is_pure(it.callable);
        let mut doubtful = suite.api.operations_where(|it| !is_pure(it) && !reference.is_observer(it.callable));
        doubtful.retain(|id| !changing.contains(id));
        let walker = Walker::new(&suite.api, &effects, examples, avoided);
        changing.extend(seen_to_change(suite, reference, walker, doubtful)?);
        effects.changing.clone_from(&changing);
    }
    if suite.api.fields.is_empty() && suite.api.operations.iter().any(Operation::takes_objects) {
        let mut walker = Walker::new(&suite.api, &effects, examples, avoided);
        let methods = changing.into_iter().filter(|id| suite.api.operations[*id].action == Action::Call);
        let trials = methods.flat_map(|id| [id; TRIALS_OF_FILLING]).filter_map(|id| walker.trial_of_filling(id));
        effects.filling = changing_in(suite, reference, trials.collect())?.into_iter().collect();
    }
    Ok(effects)
}

/// Those of `operations` without which the later calls of some script go otherwise.
fn seen_to_change(
    suite: &Suite,
    reference: &dyn Subject,
    mut walker: Walker<'_>,
    operations: Vec<OperationId>,
) -> Result<Vec<OperationId>> {
    let mut first = Vec::new();
    let mut others = BTreeMap::new();
    for operation in operations {
        let mut trials = (0..suite.api.share(operation, TRIALS_PER_OPERATION).max(FIRST_TRIALS))
            .filter_map(|_| walker.trial_of_effect(operation));
        first.extend(trials.by_ref().take(FIRST_TRIALS));
        others.insert(operation, trials.collect::<Vec<_>>());
    }
    let mut changing = changing_in(suite, reference, first)?;
    others.retain(|operation, _| !changing.contains(operation));
    changing.extend(changing_in(suite, reference, others.into_values().flatten().collect())?);
    Ok(changing)
}

/// The operations of those trials that go otherwise without their target.
fn changing_in(suite: &Suite, reference: &dyn Subject, trials: Vec<Plan>) -> Result<Vec<OperationId>> {
    let with: Vec<Case> =
        suite.answer_plainly(reference, trials)?.into_iter().filter(|case| case.target.is_some()).collect();
    let without = with.iter().map(|case| {
        let mut script = case.script.clone();
        script.remove(case.target.unwrap_or_default());
        Plan::of(script)
    });
    let without = suite.answer_plainly(reference, without.collect())?;
    let mut changing = Vec::new();
    for (with, without) in with.iter().zip(&without) {
        let Some(target) = with.target else { continue };
        if with.expected.get(target + 1..) != without.expected.get(target..) {
            changing.push(with.script[target].operation);
        }
    }
    Ok(changing)
}

fn multiplying(suite: &Suite, reference: &dyn Subject, mut walker: Walker<'_>) -> Result<BTreeSet<OperationId>> {
    let mut operations = Vec::new();
    let mut plans = Vec::new();
    for operation in
        suite.api.operations_where(|it| it.action == Action::Call && it.receiver.is_some() && !it.takes_objects())
    {
        for script in
            (0..suite.api.share(operation, TRIALS_OF_GROWTH)).filter_map(|_| walker.trial_of_growth(operation))
        {
            operations.push(operation);
            plans.push(Plan::of(script));
        }
    }
    let is_huge = |seen: &Observation| matches!(seen.outcome, Outcome::Returned(Value::Int(number)) if number.unsigned_abs() >= HUGE);
    let cases = operations.into_iter().zip(suite.answer_plainly(reference, plans)?);
    Ok(cases.filter(|(_, case)| case.expected.iter().any(is_huge)).map(|(operation, _)| operation).collect())
}

/// A constructor that validates may refuse nearly everything, and then no member would ever get an object.
fn accepted_arguments(
    suite: &Suite,
    reference: &dyn Subject,
    examples: &[Script],
) -> Result<BTreeMap<OperationId, Vec<Vec<Value>>>> {
    let mut plans = Vec::new();
    for (operation, _) in suite.api.makers() {
        plans.extend(generate::single_calls(&suite.api, suite.gate.as_ref(), operation, examples));
    }
    let mut accepted: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for case in suite.answer_plainly(reference, plans)? {
        if let ([step], [observation]) = (&case.script[..], &case.expected[..])
            && !observation.outcome.gives_no_object()
        {
            accepted.entry(step.operation).or_default().push(step.arguments.clone());
        }
    }
    Ok(accepted)
}
