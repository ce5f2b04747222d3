//! Reduces a failure to the shortest and plainest script that provokes it.

use std::collections::HashSet;
use std::mem::discriminant;

use anyhow::Result;

use super::case::size;
use super::runner::{Failure, Runner};
use super::suite::Suite;
use crate::model::{Api, OperationId, Parameter, Script, Step, Value, script};

const MOST_ROUNDS: usize = 24;
/// How many of the shortest failures, and of the longest, are tried on their own at the start.
const BREADTH: usize = 16;
/// The simpler scripts are tried in batches, the simplest first, since the first that fails ends the round.
const BATCH: usize = 48;
const PLAINER_VALUES: usize = 4;
/// A script that is longer than this only loses runs of steps.
const LONGEST_REFINED: usize = 40;

/// Says which of some failures are still about the fault that is being examined.
pub type Filter<'f> = &'f dyn Fn(Vec<Failure>) -> Result<Vec<Failure>>;

/// The plainest failure that one of `failures` leads to. There is none if they do not recur on their own.
pub fn shrink(runner: &Runner<'_>, failures: &[&Failure], filter: Filter<'_>) -> Result<Option<Failure>> {
    let api = runner.api();
    let mut ranked = failures.to_vec();
    ranked.sort_by_cached_key(|failure| size(api, &failure.script));
    let shortest = ranked.iter().take(BREADTH);
    let longest = ranked.iter().skip(BREADTH).rev().take(BREADTH);
    let mut scripts: Vec<Script> = Vec::new();
    for failure in shortest.chain(longest) {
        scripts.push(runner.suite.without_looks(&failure.script));
        scripts.push(failure.script.clone());
    }
    let Some(mut best) = plainest_failing(runner, scripts, None, filter)? else { return Ok(None) };
    for _ in 0..MOST_ROUNDS {
        if runner.subject.is_out_of_time() {
            break;
        }
        match plainest_failing(runner, simpler(runner.suite, &best.script), Some(&best), filter)? {
            Some(better) => best = better,
            None => break,
        }
    }
    Ok(Some(best))
}

/// The plainest of `scripts` that fails at its last step, in the way that `like` does.
fn plainest_failing(
    runner: &Runner<'_>,
    scripts: Vec<Script>,
    like: Option<&Failure>,
    filter: Filter<'_>,
) -> Result<Option<Failure>> {
    let mut scripts: Vec<Script> = scripts.iter().map(|script| script::renumbered(script)).collect();
    scripts.sort_by_cached_key(|script| (size(runner.api(), script), script.clone()));
    scripts.dedup();
    for batch in scripts.chunks(BATCH) {
        let mut failures = Vec::new();
        for (attempt, script) in runner.examine(batch.to_vec())?.iter().zip(batch) {
            let Some(failure) = attempt.failure().filter(|failure| runner.admits(failure)) else { continue };
            if failure.script.len() == script.len() && like.is_none_or(|like| like.symptom.is_like(&failure.symptom)) {
                failures.push(failure);
            }
        }
        if let Some(first) = filter(failures)?.into_iter().next() {
            return Ok(Some(first));
        }
    }
    Ok(None)
}

/// Scripts that are one edit plainer, and end in the same callable.
fn simpler(suite: &Suite, script: &[Step]) -> Vec<Script> {
    let api = &suite.api;
    let mut scripts = without_runs(api, script);
    if script.len() <= LONGEST_REFINED {
        for index in 0..script.len() {
            scripts.extend(without_step(api, script, index));
            scripts.extend(with_plainer_object(api, script, index));
            scripts.extend(with_plainer_type(api, script, index));
            scripts.extend(with_plainer_values(api, script, index));
            for arguments in suite.gate.iter().flat_map(|gate| gate.inputs.simpler(&script[index])) {
                let mut changed = script.to_vec();
                changed[index].arguments = arguments;
                scripts.push(changed);
            }
        }
    }
    let witness = script.last().map(|step| step.callable(api));
    let old_size = size(api, script);
    scripts.retain(|other| other.last().map(|step| step.callable(api)) == witness && size(api, other) < old_size);
    scripts
}

fn without_runs(api: &Api, script: &[Step]) -> Vec<Script> {
    let mut scripts = Vec::new();
    for length in [64, 16, 4, 2].into_iter().filter(|&length| length < script.len()) {
        for start in (0..script.len() - length).step_by(length / 2) {
            let run = start..start + length;
            scripts.push(script::filtered(api, script, |index, step| !run.contains(&index) || step.result.is_some()));
        }
    }
    scripts
}

fn without_step(api: &Api, script: &[Step], removed: usize) -> Vec<Script> {
    let shorter = script::filtered(api, script, |index, _| index != removed);
    // With one item fewer in a container, the positions after it are one lower.
    let mut scripts = vec![shorter.clone()];
    for from in [removed.min(shorter.len()), shorter.len().saturating_sub(1)] {
        let mut shifted = shorter.clone();
        for step in &mut shifted[from..] {
            let values = api.operations[step.operation].parameters.first().map_or(&[][..], |first| first.values());
            let is_made = api.operations[step.operation].parameters.first().is_some_and(|first| first.is_made);
            if let Some(Value::Int(position @ 1..)) = step.arguments.first_mut()
                && (is_made || values.contains(&Value::Int(*position - 1)))
            {
                *position -= 1;
            }
        }
        scripts.push(shifted);
    }
    scripts
}

/// Scripts in which the object that step `index` creates is made more plainly, or is another of the script's.
fn with_plainer_object(api: &Api, script: &[Step], index: usize) -> Vec<Script> {
    let Some(slot) = script[index].result else { return Vec::new() };
    let made = api.operations[script[index].operation].creates();
    let mut scripts = Vec::new();
    for (maker, _) in api.makers().filter(|(_, r#type)| Some(*r#type) == made) {
        let mut changed = script.to_vec();
        changed[index] = Step::create(maker, slot, api.operations[maker].plainest_arguments());
        scripts.push(changed);
    }
    for other in script.iter().filter_map(|step| step.result).filter(|&other| other != slot) {
        let mut merged: Script = script.iter().map(|step| step.replacing(slot, other)).collect();
        merged.remove(index);
        scripts.push(script::filtered(api, &merged, |_, _| true));
    }
    scripts
}

/// Scripts in which the object that step `index` creates is of an earlier type, such as its base.
fn with_plainer_type(api: &Api, script: &[Step], index: usize) -> Vec<Script> {
    let made = api.operations[script[index].operation].creates();
    let plainer = api.makers().filter(|(_, r#type)| Some(*r#type) < made);
    let scripts = plainer.filter_map(|(maker, _)| made_by(api, script, index, maker));
    scripts.filter(|changed| script::remaining(api, changed, |_, _| true).len() == script.len()).collect()
}

/// The script with `maker` at step `index`, unless the new object does not take the calls that the old one did.
fn made_by(api: &Api, script: &[Step], index: usize, maker: OperationId) -> Option<Script> {
    let slot = script[index].result?;
    let r#type = api.operations[maker].creates()?;
    let mut changed = script.to_vec();
    changed[index] = Step::create(maker, slot, api.operations[maker].plainest_arguments());
    // A list of numbers does not take the texts that a list of texts was given.
    let kinds = |it: &Parameter| it.values().iter().map(discriminant).collect::<HashSet<_>>();
    for step in changed.iter_mut().filter(|step| step.receiver == Some(slot)) {
        let method = api.method(r#type, step.callable(api))?;
        let old = &api.operations[step.operation];
        let new = &api.operations[method];
        let takes_the_same =
            old.parameters.iter().zip(&new.parameters).all(|(old, new)| {
                old.values() == new.values() || old.is_made && new.is_made && kinds(old) == kinds(new)
            });
        if !takes_the_same || old.parameters.len() != new.parameters.len() || old.action != new.action {
            return None;
        }
        step.operation = method;
    }
    Some(changed)
}

fn with_plainer_values(api: &Api, script: &[Step], index: usize) -> Vec<Script> {
    let step = &script[index];
    let mut scripts = Vec::new();
    for (place, parameter) in api.operations[step.operation].parameters.iter().enumerate() {
        let old = &step.arguments[place];
        for new in parameter.values().iter().take_while(|&value| value != old).take(PLAINER_VALUES) {
            let mut changed = script.to_vec();
            changed[index].arguments[place] = new.clone();
            scripts.push(changed);
            // Equal arguments often have to stay equal.
            scripts.push(with_every(api, script, old, new));
        }
    }
    scripts
}

fn with_every(api: &Api, script: &[Step], old: &Value, new: &Value) -> Script {
    let are_alike = discriminant(old) == discriminant(new) && !new.is_container();
    let mut changed = script.to_vec();
    for step in &mut changed {
        for (parameter, argument) in api.operations[step.operation].parameters.iter().zip(&mut step.arguments) {
            if argument == old && (parameter.is_made && are_alike || parameter.values().contains(new)) {
                *argument = new.clone();
            }
        }
    }
    changed
}
