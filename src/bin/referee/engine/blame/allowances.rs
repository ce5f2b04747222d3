//! Finds out which of the assignment's allowances a submission makes use of, before anyone is blamed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::engine::case::{Case, Plan, size};
use crate::engine::compare::respelled;
use crate::engine::rounding;
use crate::engine::runner::{Attempt, CaseResult, Failure, RunResults, Runner};
use crate::engine::slips::{self, Slip};
use crate::engine::symptom::Symptom;
use crate::model::script::Objects;
use crate::model::{Api, CallableId, Callables, Fault, FieldId, Observation, Script, Slot, Step, Value};

/// How many outputs of a callable decide its spelling, and how many bytes of each.
const SAMPLES: usize = 200;
const LONGEST_SAMPLE: usize = 200;
/// How many wrong values of a field are held against its getter, for each callable that leaves one.
const CONFIRMATIONS: usize = 40;
/// A last digit that differs in more than one of this many cases is a wrong way of rounding, and no chance.
const CASES_PER_ROUNDING: usize = 25;
/// How many failures of a method are tried at every position, and how long their scripts may be.
const SWEEPS: usize = 8;
const LONGEST_SWEPT: usize = 12;

/// The kinds of slip in what each callable prints, with the plainest script that shows one.
pub type Slips = BTreeMap<CallableId, (BTreeSet<Slip>, Failure)>;

/// Runs the suite and sets the runner's allowances. Gives the results as they are under those.
pub fn run_suite<'a>(runner: &mut Runner<'a>, slips: &mut Slips) -> Result<RunResults<'a>> {
    let api = runner.api();
    let mut results = runner.run(runner.suite.cases.iter().map(Cow::Borrowed).collect())?;
    for callable in api.callables.indices().filter(|&id| !api.callables[id].respellings.is_empty()) {
        if let Some(spelling) = chosen_spelling(api, callable, &results.attempts) {
            runner.comparison.spellings.insert(callable, spelling);
        }
    }
    runner.comparison.rounding = rounding_by_chance(api, &results.attempts);
    runner.comparison.unordered = in_another_order(runner, &results.attempts)?;
    if !runner.comparison.spellings.is_empty()
        || !runner.comparison.rounding.is_empty()
        || !runner.comparison.unordered.is_empty()
    {
        for attempt in &mut results.attempts {
            attempt.result = runner.result(&attempt.case, &attempt.trace);
        }
    }
    // An assignment that prescribes its fields prescribes every byte that is printed too.
    while api.fields.is_empty() && forgive_slips(runner, &results.attempts, slips) {
        for attempt in results.attempts.iter_mut().filter(|attempt| attempt.has_failed()) {
            attempt.result = runner.result(&attempt.case, &attempt.trace);
        }
    }
    if results.stopped_by.is_none() && !runner.subject.is_out_of_time() {
        fail_unanswered(&mut results.attempts);
    }
    for field in api.fields.indices() {
        if is_unreadable(field, &results.attempts) || is_stored_in_another_form(runner, field, &results.attempts)? {
            runner.comparison.unwatched.insert(field);
        }
    }
    if runner.comparison.unwatched.is_empty() || results.stopped_by.is_some() {
        return Ok(results);
    }
    runner.run_plans(runner.suite.cases.iter().map(|case| with_getters(runner, case)))
}

/// The methods that give an object's items by their positions, and give the right ones in another order.
fn in_another_order(runner: &Runner<'_>, attempts: &[Attempt<'_>]) -> Result<Callables> {
    let suite = runner.suite;
    let mut samples: BTreeMap<CallableId, Vec<Script>> = BTreeMap::new();
    for failure in attempts.iter().filter_map(Attempt::failure).filter(|it| it.symptom.is_another_value()) {
        let step = failure.last_step();
        let callable = step.callable(&suite.api);
        // An object holds at most one item for each step, so any other number is no position in it.
        let positions = 0..failure.script.len() as i128;
        let is_by_position = step.receiver.is_some()
            && matches!(step.arguments.first(), Some(Value::Int(position)) if positions.contains(position));
        if is_by_position
            && !suite.effects.changes(step.operation)
            && suite.aspects.order(callable).is_some()
            && failure.script.len() <= LONGEST_SWEPT
        {
            samples.entry(callable).or_default().push(failure.script);
        }
    }
    let mut found = Callables::new();
    'callables: for (callable, scripts) in samples {
        for script in scripts.iter().take(SWEEPS) {
            let at = |position: usize| {
                let mut other = script.clone();
                other[script.len() - 1].arguments[0] = Value::Int(position as i128);
                other
            };
            let sweep = runner.examine((0..=script.len()).map(at).collect())?;
            let answers = |of: &dyn Fn(&Attempt<'_>) -> Option<Observation>| {
                let answered = sweep.iter().filter(|it| it.case.script.len() == script.len());
                let mut all: Vec<_> = answered.map(|it| of(it).map(|seen| (seen.outcome, seen.outputs))).collect();
                all.sort();
                all
            };
            if answers(&|it| it.case.expected.last().cloned()) != answers(&|it| it.trace.get(script.len() - 1).cloned())
            {
                continue 'callables;
            }
        }
        found.insert(callable);
    }
    Ok(found)
}

/// Notes the callables whose texts differ only by slips, wherever they nearly agree. Says whether any was new.
fn forgive_slips(runner: &mut Runner<'_>, attempts: &[Attempt<'_>], found: &mut Slips) -> bool {
    let api = runner.api();
    let mut failures: Vec<Failure> = attempts.iter().filter_map(Attempt::failure).collect();
    failures.sort_by_cached_key(|failure| size(api, &failure.script));
    let mut new = Slips::new();
    let mut echoing = Callables::new();
    for failure in &failures {
        let operation = &api.operations[failure.last_step().operation];
        let Some((expected, actual)) = failure.symptom.printed(Some(operation)) else { continue };
        let slips = slips::in_script(&failure.script, expected, actual);
        if !slips.is_empty() {
            new.entry(operation.callable).or_insert_with(|| (BTreeSet::new(), failure.clone())).0.extend(slips);
        } else if !slips::between(expected, actual).is_empty() {
            echoing.insert(operation.callable);
        }
    }
    new.retain(|callable, _| !echoing.contains(callable));
    let is_any_new = !new.is_empty();
    runner.comparison.slipping.extend(new.keys());
    found.extend(new);
    is_any_new
}

/// A subject gives up on calls only after a failure. Without one, a call that is answered in some scripts and not in
/// others has had its reply taken away by the code that is graded.
fn fail_unanswered(attempts: &mut [Attempt<'_>]) {
    if attempts.iter().any(|attempt| attempt.has_failed() || attempt.trace.iter().any(|it| it.outcome.has_failed())) {
        return;
    }
    let is_cut = |attempt: &Attempt<'_>| {
        attempt.trace.len() < attempt.case.script.len() && attempt.right_steps() == attempt.trace.len()
    };
    if !attempts.iter().any(is_cut) {
        return;
    }
    let made = attempts.iter().flat_map(|attempt| attempt.case.script.iter().take(attempt.trace.len()));
    let answered: BTreeSet<_> = made.map(|step| step.operation).collect();
    for attempt in attempts.iter_mut().filter(|attempt| is_cut(attempt)) {
        let step = attempt.trace.len();
        if answered.contains(&attempt.case.script[step].operation) {
            attempt.result = CaseResult::Failed { step, symptom: Symptom::Fault(Fault::Unanswered), aspect: None };
        }
    }
}

/// The callables whose texts have a decimal rounded the other way, but seldom.
fn rounding_by_chance(api: &Api, attempts: &[Attempt<'_>]) -> Callables {
    let mut misses: BTreeMap<CallableId, usize> = BTreeMap::new();
    for attempt in attempts {
        if let CaseResult::Failed { step, symptom, .. } = &attempt.result
            && symptom.is_rounding()
        {
            *misses.entry(attempt.case.script[*step].callable(api)).or_default() += 1;
        }
    }
    let shows_decimal = |attempt: &Attempt<'_>, callable: CallableId| {
        let mut calls = attempt.case.script.iter().zip(&attempt.trace).filter(|(it, _)| it.callable(api) == callable);
        calls.any(|(_, seen)| {
            seen.outcome.value().is_some_and(rounding::has_decimal_within) || rounding::has_decimal(&seen.printed)
        })
    };
    misses
        .retain(|&id, count| *count * CASES_PER_ROUNDING <= attempts.iter().filter(|it| shows_decimal(it, id)).count());
    misses.into_keys().collect()
}

/// The respelling that fits a callable's output best, since one spelling must be used throughout.
fn chosen_spelling(api: &Api, callable: CallableId, attempts: &[Attempt<'_>]) -> Option<usize> {
    let mut samples = Vec::new();
    for attempt in attempts.iter().filter(|attempt| attempt.case.callable(api) == Some(callable)).take(SAMPLES) {
        let target = attempt.case.target?;
        if let Some(actual) = attempt.trace.get(target) {
            samples.push((&attempt.case.expected[target].printed, &actual.printed));
        }
    }
    if samples.iter().all(|(expected, actual)| expected == actual) {
        return None;
    }
    let respellings = &api.callables[callable].respellings;
    let distance = |spelling: &Option<usize>| -> usize {
        let mut total = 0;
        for (expected, actual) in &samples {
            let wanted = respelled(expected, spelling.map(|index| &respellings[index])).into_owned();
            total += strsim::generic_levenshtein(&wanted, &actual[..actual.len().min(LONGEST_SAMPLE)].to_vec());
        }
        total
    };
    [None].into_iter().chain((0..respellings.len()).map(Some)).min_by_key(distance).flatten()
}

/// Whether the reference shows the field on objects on which the student's work does not.
fn is_unreadable(field: FieldId, attempts: &[Attempt<'_>]) -> bool {
    let has_field = |seen: &Observation| seen.fields.iter().any(|reading| reading.field == field);
    let mut steps = attempts.iter().flat_map(|attempt| attempt.case.expected.iter().zip(&attempt.trace));
    let first = steps.find(|(expected, actual)| has_field(expected) && !actual.fields.is_empty());
    first.is_none_or(|(_, actual)| !has_field(actual))
}

/// Whether the field holds other values than the reference's, and no public call can tell.
fn is_stored_in_another_form(runner: &Runner<'_>, field: FieldId, attempts: &[Attempt<'_>]) -> Result<bool> {
    let api = runner.api();
    let mut counts = vec![0; api.callables.len()];
    let mut scripts = Vec::new();
    for attempt in attempts {
        let CaseResult::Failed { step, symptom, .. } = &attempt.result else { continue };
        let callable = attempt.case.script[*step].callable(api);
        match symptom {
            Symptom::Field { expected, .. } if expected.field == field && counts[callable.index()] < CONFIRMATIONS => {
                counts[callable.index()] += 1;
                let mut script = attempt.case.script[..=*step].to_vec();
                script.extend(getter_call(api, &script, expected.slot, field));
                scripts.push(script);
            }
            Symptom::Outcome { .. } if callable == api.fields[field].getter => return Ok(false),
            _ => {}
        }
    }
    if scripts.is_empty() {
        return Ok(false);
    }
    let mut from_outside = runner.clone();
    from_outside.comparison.unwatched = api.fields.indices().collect();
    Ok(from_outside.run_plans(scripts.into_iter().map(Plan::of))?.attempts.iter().all(Attempt::has_passed))
}

pub fn getter_call(api: &Api, script: &[Step], slot: Slot, field: FieldId) -> Option<Step> {
    let r#type = Objects::after(api, script).usable(slot).filter(|&r#type| api.fields_of[r#type].contains(&field))?;
    Some(Step::call(api.method(r#type, api.fields[field].getter)?, slot, Vec::new()))
}

/// The case with the getters of the unwatched fields called on its object after each change.
fn with_getters(runner: &Runner<'_>, case: &Case) -> Plan {
    let mut plan = Plan::of(Script::new());
    for (index, step) in case.script.iter().enumerate() {
        if case.target == Some(index) {
            plan.target = Some(plan.script.len());
        }
        plan.script.push(step.clone());
        let is_judged = case.target.is_none_or(|target| target == index);
        let Some(slot) = step.own_object() else { continue };
        if is_judged && runner.suite.effects.changes(step.operation) {
            for &field in &runner.comparison.unwatched {
                plan.script.extend(getter_call(runner.api(), &plan.script, slot, field));
            }
        }
    }
    plan
}
