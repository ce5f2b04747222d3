//! Finds the step of a shrunk failure that holds the fault.
//!
//! The last step shows the fault. Was one of its objects wrong already (`state.rs`)? If so, the question moves to the
//! last step that touched that object. The first step whose objects were all right holds the fault.

use anyhow::Result;

use super::Blame;
use super::allowances::getter_call;
use super::detour::Detour;
use super::state::{Conclusion, Inquiry};
use crate::engine::distinct;
use crate::engine::runner::{Failure, Runner};
use crate::engine::symptom::Symptom;
use crate::engine::verdict::Reason;
use crate::model::{Api, CallableId, Callables, Fault, Limit, Script, Slot, Step, Subject, script};

/// Each costs a build.
const MOST_SUBSTITUTIONS: usize = 3;
/// How many failures show whether zeroed memory is a cure, and not luck.
const ZEROED_SAMPLE: usize = 20;

pub struct Accusation {
    pub holder: CallableId,
    pub failure: Failure,
    /// The others that may hold the fault, the likeliest first.
    pub suspects: Vec<CallableId>,
    pub reasons: Vec<Reason>,
}

impl Accusation {
    fn of_last_step(api: &Api, failure: Failure, reason: Reason) -> Self {
        Self { holder: failure.witness(api), failure, suspects: Vec::new(), reasons: vec![reason] }
    }

    pub fn direct(api: &Api, failure: Failure) -> Self {
        Self::of_last_step(api, failure, Reason::DirectEvidence)
    }

    pub fn unexamined(api: &Api, failure: Failure) -> Self {
        let mut accusation = Self::of_last_step(api, failure, Reason::NotExamined);
        if api.fields.is_empty() {
            accusation.suspects = accusation.other_parties(api);
        }
        accusation
    }

    /// Whether the holder's own call went wrong, on objects that were right before it.
    pub fn shows_at_once(&self, api: &Api) -> bool {
        let finds_it_wrong = |reason: &Reason| {
            matches!(
                reason,
                Reason::OthersFail { .. } | Reason::RightAfter { .. } | Reason::LatestCall | Reason::SubstitutionCures
            )
        };
        self.failure.witness(api) == self.holder && !self.reasons.iter().any(finds_it_wrong)
    }

    /// The other callables of the failing script, the latest first.
    fn other_parties(&self, api: &Api) -> Vec<CallableId> {
        let callables = self.failure.script.iter().rev().map(|step| step.callable(api));
        distinct(callables.filter(|callable| *callable != self.holder)).collect()
    }
}

impl Failure {
    /// The script, and after it the getter that shows a wrong field to somebody who cannot read fields.
    pub fn shown(&self, api: &Api) -> Script {
        let mut script = self.script.clone();
        if let Symptom::Field { expected, .. } = &self.symptom {
            script.extend(getter_call(api, &script, expected.slot, expected.field));
        }
        script
    }
}

/// Whether nothing that came before the last step can have caused the symptom.
fn is_direct_evidence(failure: &Failure) -> bool {
    match &failure.symptom {
        Symptom::Field { .. } => true,
        Symptom::Fault(fault) => {
            matches!(
                fault,
                Fault::NoReturn | Fault::Exited | Fault::ClosedOutput | Fault::Unavailable | Fault::Unanswered
            ) || *fault == Fault::Exceeded(Limit::Processes)
        }
        _ => false,
    }
}

impl<'a> Blame<'a> {
    /// `alike` are the failures that `failure` was shrunk from.
    pub(super) fn holder_of(
        &self,
        runner: &Runner<'_>,
        detour: &Detour<'a>,
        avoided: &Callables,
        failure: Failure,
        alike: &[&Failure],
    ) -> Result<Accusation> {
        let api = runner.api();
        if failure.script.len() == 1 {
            return Ok(Accusation::of_last_step(api, failure, Reason::NoState));
        }
        if is_direct_evidence(&failure) {
            return Ok(Accusation::direct(api, failure));
        }
        if runner.sees_every_field() {
            return Ok(Accusation::of_last_step(api, failure, Reason::FieldsWereRight));
        }
        if let Some(holder) = constructor_that_leaves_memory_unset(runner, &failure, alike)? {
            return Ok(Accusation { holder, failure, suspects: Vec::new(), reasons: vec![Reason::LeavesMemoryUnset] });
        }
        let mut accusation = work_backwards(runner, avoided, &detour.possible_causes(runner, &failure)?, failure)?;
        self.consult_the_solution(runner, detour, &mut accusation)?;
        pass_over_the_pointless(runner, &mut accusation);
        Ok(accusation)
    }

    /// Where the student's fields match the solution's, its code can clear a callable, or prove it guilty.
    fn consult_the_solution(
        &self,
        runner: &Runner<'_>,
        detour: &Detour<'a>,
        accusation: &mut Accusation,
    ) -> Result<()> {
        let Some(sources) = self.runner.subject.source_facts() else { return Ok(()) };
        let candidates = [vec![accusation.holder], accusation.suspects.clone(), accusation.other_parties(runner.api())];
        // One that is innocent itself may still call one that is not.
        let is_innocent = |id: &CallableId| {
            sources[*id].equals_solution && sources[*id].calls.iter().all(|&callee| sources[callee].equals_solution)
        };
        let (innocent, mut remaining): (Vec<CallableId>, Vec<_>) = distinct(candidates.concat()).partition(is_innocent);
        let Some(&likeliest) = remaining.first() else { return Ok(()) };
        if likeliest != accusation.holder {
            accusation.holder = likeliest;
            accusation.reasons.clear();
            accusation.suspects = remaining[1..].to_vec();
        }
        accusation.reasons.extend(innocent.iter().map(|&id| Reason::EqualsSolution(id)));
        accusation.suspects.retain(|id| !innocent.contains(id));
        if remaining.len() == 1 || self.is_substitution_unsound {
            return Ok(());
        }
        // The solution's reader may put up with an object that others have shown to be wrong, which is no cure.
        let finds_it_wrong = |id: &CallableId| {
            let says_so = |reason: &Reason| matches!(reason, Reason::OthersFail { reader, .. } if reader == id);
            *id != accusation.holder && accusation.reasons.iter().any(says_so)
        };
        remaining.retain(|id| !self.guilty().contains(id) && !finds_it_wrong(id));
        for candidate in remaining.into_iter().take(MOST_SUBSTITUTIONS) {
            let mut replaced = detour.substituted.clone();
            replaced.insert(candidate);
            let plain: &dyn Subject = self.runner.subject;
            let Some(subject) = plain.substituted(&replaced)? else { continue };
            // The fields then follow other conventions than the solution's, and a cure would only change their shape.
            if !self.suits(subject.as_ref(), &replaced)? {
                break;
            }
            if (Runner { subject: subject.as_ref(), ..runner.clone() }).passes(&accusation.failure.script)? {
                if candidate != accusation.holder {
                    if !self.do_callees_suit(accusation.holder, detour)? {
                        break;
                    }
                    accusation.holder = candidate;
                    accusation.reasons.clear();
                }
                accusation.suspects.clear();
                accusation.reasons.push(Reason::SubstitutionCures);
                break;
            }
        }
        Ok(())
    }

    /// Whether the solution's versions of what `caller` calls work on the student's objects. If they do not, the two
    /// build different structures, and the fault may be in a callee that copes with the solution's.
    fn do_callees_suit(&self, caller: CallableId, detour: &Detour<'a>) -> Result<bool> {
        let replaced: Callables = self.callees(caller).union(&detour.substituted).copied().collect();
        if replaced == detour.substituted {
            return Ok(true);
        }
        let Some(subject) = self.runner.subject.substituted(&replaced)? else { return Ok(true) };
        self.suits(subject.as_ref(), &replaced)
    }
}

/// The constructor whose memory decides the failure, if most failures like it go away when that memory holds zeros.
fn constructor_that_leaves_memory_unset(
    runner: &Runner<'_>,
    failure: &Failure,
    alike: &[&Failure],
) -> Result<Option<CallableId>> {
    let api = runner.api();
    let creators = script::filtered(api, &failure.script, |_, step| step.result.is_some());
    for constructor in script::callables(api, &creators) {
        let mut zeroed = runner.clone();
        if !zeroed.zeroed.insert(constructor) || !zeroed.passes(&failure.script)? {
            continue;
        }
        let sample: Vec<Script> = alike.iter().take(ZEROED_SAMPLE).map(|other| other.script.clone()).collect();
        let attempts = zeroed.examine(sample)?;
        if 2 * attempts.iter().filter(|attempt| attempt.has_passed()).count() > attempts.len() {
            return Ok(Some(constructor));
        }
    }
    Ok(None)
}

fn work_backwards(
    runner: &Runner<'_>,
    avoided: &Callables,
    guarded: &Callables,
    failure: Failure,
) -> Result<Accusation> {
    let api = runner.api();
    let script = &failure.script;
    let mut index = script.len() - 1;
    let mut suspects = Vec::new();
    let mut reasons = Vec::new();
    'steps: loop {
        let mut right_objects = Vec::new();
        for slot in script[index].inputs() {
            let Some(earlier) = last_change(runner, script, index, slot)? else { continue };
            match (Inquiry { runner, avoided, guarded, script, index, slot }).answer()? {
                Conclusion::Right { suspect, reasons } => right_objects.push((suspect, reasons)),
                Conclusion::Wrong { is_certain, reason } => {
                    if !is_certain {
                        suspects.push(script[index].callable(api));
                    }
                    reasons.push(reason);
                    index = earlier;
                    continue 'steps;
                }
            }
        }
        for (suspect, more) in right_objects {
            suspects.extend(suspect);
            for reason in more {
                if !reasons.contains(&reason) {
                    reasons.push(reason);
                }
            }
        }
        break;
    }
    // The script is minimal, so a call on no common object acts through a static variable.
    if script[index].inputs().is_empty() && script[index].result.is_none() {
        suspects.extend(script.iter().rev().map(|step| step.callable(api)));
        reasons.push(Reason::LatestCall);
    }
    let holder = script[index].callable(api);
    let suspects = distinct(suspects).filter(|suspect| *suspect != holder).collect();
    Ok(Accusation { holder, failure, suspects, reasons })
}

/// The last step before `index` that may have changed an object. An observer is one only if the failure needs it.
fn last_change(runner: &Runner<'_>, script: &[Step], index: usize, slot: Slot) -> Result<Option<usize>> {
    for (earlier, step) in script[..index].iter().enumerate().rev().filter(|(_, step)| step.touches(slot)) {
        let without = script::filtered(runner.api(), script, |other, _| other != earlier);
        if runner.suite.effects.changes(step.operation) || runner.passes(&without)? {
            return Ok(Some(earlier));
        }
    }
    Ok(None)
}

/// A fault must cost something, so a holder that carries no points gives way to the latest party that does.
/// An observer of the student's own that fails by itself is no sign of another's fault.
fn pass_over_the_pointless(runner: &Runner<'_>, accusation: &mut Accusation) {
    let api = runner.api();
    if runner.is_own_extra(accusation.holder) && !runner.suite.changes_anything(accusation.holder) {
        return;
    }
    let has_points = |id: &CallableId| api.callables[*id].points > 0.0;
    if !has_points(&accusation.holder)
        && let Some(other) = accusation.other_parties(api).into_iter().find(has_points)
    {
        accusation.suspects.retain(|&suspect| suspect != other);
        accusation.suspects.insert(0, accusation.holder);
        accusation.holder = other;
    }
}
