//! Reduces a failure to the shortest and plainest script that provokes it.

use std::mem::discriminant;

use anyhow::Result;

use super::evidence::Failure;
use super::script::{Passed, Slot, Step};
use super::trial::{Symptom, Trial};
use crate::assignment::{ClassAssignment, Parameter};

const MOST_ROUNDS: usize = 24;
/// How many failures, and how many plainer values for an argument, are tried at once.
const BREADTH: usize = 16;
const PLAINER_VALUES: usize = 3;
const LONGEST_REFINED: usize = 40;

/// Smaller is plainer.
fn size(assignment: &ClassAssignment, steps: &[Step]) -> (usize, usize) {
    let of_step = |step: &Step| {
        let pairs = assignment.members[step.member].parameters.iter().zip(&step.arguments);
        let rank = |(parameter, passed): (&Parameter, &Passed)| {
            1 + parameter
                .values()
                .iter()
                .take_while(|&value| !matches!(passed, Passed::Value(given) if given == value))
                .count()
        };
        pairs.map(rank).sum::<usize>() + step.class.index()
    };
    (steps.len(), steps.iter().map(of_step).sum())
}

fn uses(step: &Step, slot: Slot) -> bool {
    step.slot == slot || step.arguments.contains(&Passed::Object(slot))
}

/// The script without one object. `heir` takes its place where it was an argument.
fn without_object(steps: &[Step], slot: Slot, heir: Option<Slot>) -> Vec<Step> {
    let renumber = |old: Slot| {
        let kept = if old == slot { heir.unwrap_or(old) } else { old };
        kept - usize::from(kept > slot)
    };
    let kept = steps.iter().filter(|step| if heir.is_some() { step.slot != slot } else { !uses(step, slot) });
    let moved = |step: &Step| {
        let argument = |passed: &Passed| {
            if let Passed::Object(old) = passed { Passed::Object(renumber(*old)) } else { passed.clone() }
        };
        Step { slot: renumber(step.slot), arguments: step.arguments.iter().map(argument).collect(), ..*step }
    };
    kept.map(moved).collect()
}

fn simpler(assignment: &ClassAssignment, steps: &[Step]) -> Vec<Vec<Step>> {
    let mut scripts = Vec::new();
    let Some(last) = steps.last() else { return scripts };
    // A long script loses whole runs of calls at once.
    for size in [64, 16, 4].into_iter().filter(|size| steps.len() > 16.max(*size)) {
        let without = |start: usize| {
            steps
                .iter()
                .enumerate()
                .filter(|(index, step)| {
                    !(start..start + size).contains(index) || assignment.members[step.member].is_constructor
                })
                .map(|(_, step)| step.clone())
                .collect()
        };
        scripts.extend((0..steps.len() - size).step_by(size / 2).map(without));
    }
    if steps.len() > LONGEST_REFINED {
        return scripts;
    }
    for (index, step) in steps.iter().enumerate() {
        let member = &assignment.members[step.member];
        let with = |replacement: &[Step]| [&steps[..index], replacement, &steps[index + 1..]].concat();
        if member.is_constructor {
            scripts.push(without_object(steps, step.slot, None));
            if step.slot != last.slot && assignment.is_a(last.class, step.class) {
                scripts.push(without_object(steps, step.slot, Some(last.slot)));
            }
            let plain =
                assignment.constructors_of(step.class).filter(|&id| assignment.members[id].parameters.is_empty());
            scripts.extend(plain.map(|member| with(&[Step { member, arguments: Vec::new(), ..*step }])));
        } else {
            scripts.push(with(&[]));
        }
        for (position, parameter) in member.parameters.iter().enumerate() {
            for value in parameter.values().iter().take(PLAINER_VALUES).map(|value| Passed::Value(value.clone())) {
                let mut changed = step.clone();
                changed.arguments[position] = value.clone();
                scripts.push(with(&[changed]));
                // Equal arguments often have to stay equal.
                let mut everywhere = steps.to_vec();
                let all = everywhere.iter_mut().filter_map(|other| other.arguments.get_mut(position));
                all.filter(|other| **other == step.arguments[position]).for_each(|other| *other = value.clone());
                scripts.push(everywhere);
            }
        }
    }
    scripts.retain(|script| {
        script.last().is_some_and(|step| step.member == last.member)
            && size(assignment, script) < size(assignment, steps)
    });
    scripts
}

/// The plainest of `scripts` that fails, on its own, at its last step and in the way that `like` does.
fn plainest_failing(trial: &Trial<'_>, mut scripts: Vec<Vec<Step>>, like: Option<&Symptom>) -> Result<Option<Failure>> {
    let assignment = trial.assignment();
    scripts.sort_by_cached_key(|script| size(assignment, script));
    // A script that the reference refuses is no counterexample.
    let cases: Vec<_> = trial.program.submission.cases_for(scripts)?;
    if cases.is_empty() {
        return Ok(None);
    }
    let (traces, _) = trial.run(&cases, true)?;
    Ok(cases.into_iter().zip(traces).find_map(|(case, trace)| {
        let (index, symptom) = trial.divergence(&case, &trace)?;
        let alike = like.is_none_or(|like| discriminant(like) == discriminant(&symptom));
        (alike && index + 1 == case.steps.len() && case.expected[index].graded)
            .then_some(Failure { steps: case.steps, symptom })
    }))
}

/// The best counterexample that `failures` lead to. `None` if there are no failures.
pub fn shrink(trial: &Trial<'_>, failures: &[Failure]) -> Result<Option<Failure>> {
    let assignment = trial.assignment();
    let is_slow = |failure: &Failure| matches!(&failure.symptom, Symptom::Fault(fault) if fault.is_slow());
    let mut ranked: Vec<_> = failures.iter().collect();
    ranked.sort_by_cached_key(|failure| size(assignment, &failure.steps));
    let Some(&first) = ranked.first() else { return Ok(None) };
    if failures.iter().any(is_slow) || trial.program.submission.builder.budget.is_spent() {
        return Ok(Some(first.clone()));
    }
    // A failure that needs what an earlier case left in a static variable does not recur on its own.
    let longest = ranked.iter().skip(BREADTH).rev().take(BREADTH);
    let scripts = ranked.iter().take(BREADTH).chain(longest).map(|failure| failure.steps.clone()).collect();
    let Some(mut best) = plainest_failing(trial, scripts, None)? else { return Ok(Some(first.clone())) };
    for _ in 0..MOST_ROUNDS {
        match plainest_failing(trial, simpler(assignment, &best.steps), Some(&best.symptom))? {
            Some(better) => best = better,
            None => break,
        }
    }
    Ok(Some(best))
}
