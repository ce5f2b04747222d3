//! A callable that calls a guilty one pays only for what is its own.
//!
//! With the solution's definition in the callee's place that needs no care. Without it, a caller's failure is its own
//! only if the callee is right on every state that the failing script passes through or should end in.

use anyhow::Result;

use super::Blame;
use super::detour::Detour;
use super::holder::Accusation;
use super::routes::StateGraph;
use super::state::probe;
use crate::engine::case::Plan;
use crate::engine::runner::{Failure, Runner};
use crate::engine::shrink;
use crate::engine::verdict::Reason;
use crate::model::script::Objects;
use crate::model::{Action, CallableId, Callables, Observation, Outcome, Script, Step, Value, script};

impl<'a> Blame<'a> {
    /// Says whether one was charged.
    pub(super) fn find_fault_in_a_caller(&mut self, detour: &Detour<'a>) -> Result<bool> {
        let guilty = self.guilty();
        for &caller in detour.avoided.difference(&guilty) {
            if let Some(accusation) = self.own_fault_of(caller, detour)? {
                self.add_fault(accusation, detour)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The charged callers of `callee`, where that is wrong on the very object that their failing call took up.
    pub(super) fn callers_that_fail_through(&self, callee: CallableId, detour: &Detour<'a>) -> Result<Callables> {
        let runner = detour.runner(&self.runner);
        let (api, suite) = (runner.api(), runner.suite);
        let others: Callables = api.callables.indices().filter(|id| *id != callee).collect();
        let mut callers = Callables::new();
        for (&caller, found) in self.faults.iter().filter(|(caller, _)| self.callees(**caller).contains(&callee)) {
            let script = &found.accusation.failure.script;
            let Some(index) = script.iter().rposition(|step| step.callable(api) == caller) else { continue };
            let prefix = &script[..index];
            let Some(object) = script[index].receiver.and_then(|slot| Objects::after(api, prefix).get(slot)) else {
                continue;
            };
            let mut calls = suite.changes(object, script, &others);
            // A caller can hand on only what the script has given it, or has put into an object.
            let is_given = |value: &Value| script.iter().any(|step| step.arguments.contains(value));
            calls.retain(|call| call.arguments.iter().all(is_given));
            if !probe(&runner, prefix, &calls, &suite.looks(object, script, &self.guilty()))?.failed.is_empty() {
                callers.insert(caller);
            }
        }
        Ok(callers)
    }

    fn own_fault_of(&self, caller: CallableId, detour: &Detour<'a>) -> Result<Option<Accusation>> {
        let api = self.runner.api();
        let callees: Callables = self.callees(caller).intersection(&self.guilty()).copied().collect();
        // Only a method that takes values can be tried on a state, to see whether it is right there.
        let can_be_tried = |callee: &CallableId| {
            let mut operations = api.operations.iter().filter(|operation| operation.callable == *callee);
            operations.all(|it| it.receiver.is_some() && it.action == Action::Call && !it.takes_objects())
        };
        if !callees.is_disjoint(&self.lost) || !callees.iter().all(can_be_tried) || self.runner.subject.is_out_of_time()
        {
            return Ok(None);
        }
        let mut avoided = detour.avoided.clone();
        avoided.remove(&caller);
        let mut failures = self.failures_without(&avoided);
        failures.retain(|failure| !failure.symptom.is_costly() && !failure.symptom.is_endless_loop());
        failures.retain(|failure| failure.script.iter().any(|step| step.callable(api) == caller));
        let runner = detour.runner(&self.runner);
        let failures = detour.not_explained(&runner, failures)?;
        let failures: Vec<&Failure> = failures.iter().collect();
        let shrunk = shrink::shrink(&runner, &failures, &|failures| detour.not_explained(&runner, failures))?;
        let Some(failure) = shrunk else { return Ok(None) };
        // A caller that hands a list on item by item passes through states that no script shows.
        let changes = |callee: &CallableId| runner.suite.changes_anything(*callee);
        let takes_a_list = |step: &Step| {
            step.callable(api) == caller && step.arguments.iter().any(|it| it.length() > 1 && it.is_container())
        };
        if callees.iter().any(changes) && failure.script.iter().any(takes_a_list)
            || !are_right_throughout(&runner, &callees, &detour.avoided, &failure.script)?
            || fails_through_callees(&runner, caller, &callees, &failure.script)?
        {
            return Ok(None);
        }
        let mut accusation = self.holder_of(&runner, detour, &detour.avoided, failure, &failures)?;
        accusation.reasons.push(Reason::CalleesAreRightHere);
        Ok(Some(accusation).filter(|accusation| accusation.holder == caller))
    }
}

fn throws(seen: &Observation) -> bool {
    matches!(seen.outcome, Outcome::Threw(_))
}

/// Those of `calls` that the reference accepts after `setup`. A callee that lacks a check of its arguments does no harm
/// to a caller that passes good ones.
fn without_exceptions(runner: &Runner<'_>, setup: &[Step], calls: Script) -> Result<Script> {
    let plans = calls.iter().map(|call| Plan::of([setup, std::slice::from_ref(call)].concat()));
    let answered = calls.iter().zip(runner.answer(plans)?);
    let accepted = answered.filter(|(_, case)| !case.expected.get(setup.len()).is_some_and(throws));
    Ok(accepted.map(|(call, _)| call.clone()).collect())
}

/// Whether `callees` are right on the state of each object after each step, reached by routes without the `avoided`.
fn are_right_throughout(
    runner: &Runner<'_>,
    callees: &Callables,
    avoided: &Callables,
    script: &[Step],
) -> Result<bool> {
    let api = runner.api();
    let suite = runner.suite;
    let has_exception = runner.answer([Plan::of(script.to_vec())])?.iter().flat_map(|it| &it.expected).any(throws);
    let mut was_tried = false;
    for (index, step) in script.iter().enumerate().filter(|(_, step)| suite.effects.changes(step.operation)) {
        let prefix = &script[..=index];
        let Some(object) = step.own_object().and_then(|slot| Objects::after(api, prefix).get(slot)) else { continue };
        let mut setup = prefix.to_vec();
        if prefix.iter().any(|step| avoided.contains(&step.callable(api))) {
            let graph = StateGraph::explore(runner, object, prefix, script, avoided)?;
            let is_clean = |route: &Vec<Step>| route.iter().all(|step| !avoided.contains(&step.callable(api)));
            let Some(route) = graph.routes(api, avoided).into_iter().find(is_clean) else { return Ok(false) };
            setup = route;
        }
        let mut calls = suite.calls_to(callees, object, script);
        if !has_exception {
            calls = without_exceptions(runner, &setup, calls)?;
        }
        let probes = probe(runner, &setup, &calls, &suite.looks(object, script, avoided))?;
        if !probes.failed.is_empty() {
            return Ok(false);
        }
        // What a callee spoils may show only in the way that the failing script goes on after the caller.
        if script.get(index + 1).is_some_and(|next| avoided.contains(&next.callable(api))) {
            let mut rest = script[index + 2..].to_vec();
            rest.retain(|step| step.inputs() == [object.slot] && step.result.is_none());
            if !probe(runner, &setup, &calls, &rest)?.failed.is_empty() {
                return Ok(false);
            }
        }
        was_tried |= probes.passed == *callees;
    }
    Ok(was_tried)
}

/// Whether the rest of the script fails too on an object that `callees` alone have brought to the state in which the
/// caller left its own. What they spoil may be hidden from every observer.
fn fails_through_callees(
    runner: &Runner<'_>,
    caller: CallableId,
    callees: &Callables,
    script: &[Step],
) -> Result<bool> {
    let api = runner.api();
    let Some(index) = script.iter().rposition(|step| step.callable(api) == caller) else { return Ok(false) };
    let (prefix, rest) = script.split_at(index + 1);
    let object = script[index].own_object().and_then(|slot| Objects::after(api, prefix).get(slot));
    let Some(object) = object.filter(|_| !rest.is_empty()) else { return Ok(false) };
    let graph = StateGraph::explore(runner, object, prefix, script, &Callables::new())?;
    let Some(route) = graph.route_through(callees) else { return Ok(false) };
    let fresh = script::free_slot(script);
    let mut other = prefix.to_vec();
    other.extend(route.iter().chain(rest).map(|step| step.replacing(object.slot, fresh)));
    let start = prefix.len() + route.len();
    Ok(runner.examine(vec![other])?.iter().any(|attempt| attempt.has_failed() && attempt.right_steps() >= start))
}
