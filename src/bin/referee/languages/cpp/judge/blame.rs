//! Charges each fault once, to the member that holds it.
//!
//! A member is judged only in a run where everything that it needs is sound: what it calls, and what
//! sets up its cases. Where that is not so, the unsound members are replaced by the solution's in a
//! separate build. Callees are judged before their callers.

use std::collections::BTreeMap;

use anyhow::Result;
use index_vec::IndexVec;

use super::evidence::{Evidence, Failure};
use super::fault::Fault;
use super::hearing::Hearing;
use super::program::Program;
use super::script::Case;
use super::trial::Symptom;
use super::{Members, explain, shrink};
use crate::assignment::{CallableId, Value};
use crate::languages::cpp::SubmissionRun;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::repair::Repaired;
use crate::languages::cpp::syntax::Sources;
use crate::record::{Finding, Judgement};

const MOST_HEARINGS: usize = 12;

struct Inquiry<'a> {
    submission: &'a SubmissionRun<'a>,
    /// The student's code, in which no stand-in has a part.
    binding: Binding<'a>,
    plain: Hearing<'a>,
    callees: IndexVec<CallableId, Members>,
    /// For each member, those that were seen to spoil its cases.
    hinderers: IndexVec<CallableId, Members>,
    /// Members that have failed, in any run, and have not been cleared.
    unsound: Members,
    judgements: BTreeMap<CallableId, Judgement>,
}

impl<'a> SubmissionRun<'a> {
    /// A variant of a submission, unless it does not build.
    pub fn build_variant(&'a self, sources: Option<&Sources>) -> Result<Option<Program<'a>>> {
        let Some(sources) = sources else { return Ok(None) };
        Ok(self.builder.try_build(sources)?.map(|executable| Program::new(self, executable)))
    }

    pub fn hear(&'a self, sources: Option<&Sources>) -> Result<Option<Hearing<'a>>> {
        self.build_variant(sources)?.map(Hearing::of).transpose()
    }

    /// The judgement on each member's behaviour.
    pub fn judge(
        &'a self,
        repaired: &Repaired,
        program: Program<'a>,
        facts: &BTreeMap<Probe, Value>,
    ) -> Result<Vec<Judgement>> {
        let (binding, plain) = self.baseline(repaired.sources.clone(), program, facts)?;
        let count = self.assignment.members.len();
        let blocked = explain::blocked(repaired, &plain.trial.program).into_iter();
        let judgements: BTreeMap<_, _> = blocked.map(|(id, cause)| (id, Judgement::Blocked(cause))).collect();
        let mut inquiry = Inquiry {
            submission: self,
            callees: self.assignment.members.indices().map(|id| binding.callees(id)).collect(),
            hinderers: vec![Members::new(); count].into(),
            unsound: judgements.keys().copied().collect(),
            binding,
            plain,
            judgements,
        };
        inquiry.hold()?;
        let original = Binding::new(self.assignment, repaired.sources.clone());
        let finish = |(id, judgement): (CallableId, Judgement)| {
            let member = &self.assignment.members[id];
            let is_mute =
                member.returns.is_some() && original.member(id).is_some_and(|declared| declared.returns == "void");
            let finding =
                Finding { rule: Some(member.rule.clone()), ..Finding::new("returns nothing, because it is void") };
            match judgement {
                Judgement::Passed if is_mute => {
                    explain::locate(&original, id, Judgement::Failed(self.assignment.partial_credit / 2.0, finding))
                }
                other => explain::locate(&original, id, other),
            }
        };
        Ok(inquiry.judgements.into_iter().map(finish).collect())
    }
}

impl<'a> Inquiry<'a> {
    fn open(&self) -> impl Iterator<Item = CallableId> + Clone {
        self.callees.indices().filter(|id| !self.judgements.contains_key(id))
    }

    /// The unsound members that keep this one from a fair hearing.
    fn obstacles(&self, id: CallableId) -> Members {
        let setup = self.hinderers[id].iter().flat_map(|other| self.callees[*other].iter().chain([other]));
        self.callees[id]
            .iter()
            .chain(setup)
            .filter(|&other| *other != id && self.unsound.contains(other))
            .copied()
            .collect()
    }

    fn open_callees(&self, id: CallableId) -> usize {
        self.callees[id].iter().filter(|other| !self.judgements.contains_key(other)).count()
    }

    /// Members that can be heard together, callees first. The first is there even if it is in a cycle.
    fn next_targets(&self) -> Vec<CallableId> {
        let mut open: Vec<_> = self.open().collect();
        open.sort_by_key(|&id| self.open_callees(id));
        let mut targets: Vec<CallableId> = Vec::new();
        for id in open {
            let clashes =
                |&other: &CallableId| self.obstacles(id).contains(&other) || self.obstacles(other).contains(&id);
            if targets.is_empty() || (self.open_callees(id) == 0 && !targets.iter().any(clashes)) {
                targets.push(id);
            }
        }
        targets
    }

    fn hold(&mut self) -> Result<()> {
        self.weigh(None, &Members::new(), None)?;
        for round in 0.. {
            let targets = self.next_targets();
            let Some(&first) = targets.first() else { break };
            let replaced: Members = targets.iter().flat_map(|&id| self.obstacles(id)).collect();
            if replaced.is_empty() {
                self.weigh(None, &replaced, Some(first))?;
                continue;
            }
            let may_build = round < MOST_HEARINGS && self.plain.stopped_by.is_none();
            let sources =
                self.binding.with_stand_ins(&self.submission.grader.solution, &replaced).filter(|_| may_build);
            match self.submission.hear(sources.as_ref())? {
                Some(hearing) => self.weigh(Some(&hearing), &replaced, Some(first))?,
                None => targets.into_iter().try_for_each(|id| self.close_without_stand_ins(id))?,
            }
        }
        Ok(())
    }

    /// Closes every member that had a fair hearing. Without a `hearing`, the plain one is meant.
    fn weigh(&mut self, hearing: Option<&Hearing<'a>>, replaced: &Members, first: Option<CallableId>) -> Result<()> {
        let heard: Vec<_> = self.open().filter(|id| !replaced.contains(id)).collect();
        for &id in &heard {
            let evidence = &hearing.unwrap_or(&self.plain).evidence[id];
            self.hinderers[id].extend(&evidence.hindered_by);
            self.unsound.extend((!evidence.failures.is_empty()).then_some(id));
        }
        // Those that pass go first, since that clears the way for their callers.
        for passing in [true, false] {
            for &id in &heard {
                let evidence = &hearing.unwrap_or(&self.plain).evidence[id];
                let is_fair = match passing {
                    true => evidence.hindered_by.is_empty() || self.obstacles(id).is_subset(replaced),
                    false => {
                        self.obstacles(id).is_subset(replaced) && (first == Some(id) || self.open_callees(id) == 0)
                    }
                };
                if is_fair && evidence.failures.is_empty() == passing {
                    let judgement = self.verdict(hearing, id, &evidence.failures)?;
                    self.close(id, judgement);
                }
            }
        }
        Ok(())
    }

    fn close(&mut self, id: CallableId, judgement: Judgement) {
        if matches!(judgement, Judgement::Passed) {
            self.unsound.remove(&id);
        }
        self.judgements.insert(id, judgement);
    }

    /// When no stand-in fits the student's class, the cases that reached a missing function do not count.
    fn close_without_stand_ins(&mut self, id: CallableId) -> Result<()> {
        let evidence = &self.plain.evidence[id];
        let own: Vec<_> = evidence.failures.iter().filter(|failure| !is_unavailable(failure)).cloned().collect();
        let judgement = self.verdict(
            None,
            id,
            if own.is_empty() && evidence.accuracy() == 0.0 { &evidence.failures } else { &own },
        )?;
        self.close(id, judgement);
        Ok(())
    }

    fn why_untried(&self, hearing: &Hearing<'_>, evidence: &Evidence) -> Finding {
        let assignment = self.submission.assignment;
        let hinderers: Vec<_> =
            evidence.hindered_by.iter().map(|&other| assignment.members[other].id.as_str()).collect();
        Finding::new(match &hearing.stopped_by {
            Some(fault) => explain::stopped(assignment, fault),
            None if self.submission.builder.budget.is_spent() => format!(
                "the submission {}",
                Fault::OutOfTime(assignment.budget_seconds).describe(&assignment.run_limits)
            ),
            None if hinderers.is_empty() => {
                "it cannot be called with the arguments that the assignment gives it".to_owned()
            }
            None => format!("no object can be set up for it, because {} does not work", hinderers.join(" or ")),
        })
    }

    fn verdict(&self, stand_in_run: Option<&Hearing<'a>>, id: CallableId, failures: &[Failure]) -> Result<Judgement> {
        let (assignment, hearing) = (self.submission.assignment, stand_in_run.unwrap_or(&self.plain));
        let (evidence, alone) = (&hearing.evidence[id], &self.plain.evidence[id]);
        if self.binding.has_extra_state() && alone.was_tried() && alone.failures.is_empty() {
            return Ok(Judgement::Passed);
        }
        let Some(failure) = shrink::shrink(&hearing.trial, failures)? else {
            let was_tried = evidence.was_tried() && hearing.stopped_by.is_none();
            return Ok(if was_tried {
                Judgement::Passed
            } else {
                Judgement::Blocked(self.why_untried(hearing, evidence))
            });
        };
        if failures.iter().all(is_unavailable) && evidence.accuracy() == 0.0 {
            return Ok(Judgement::Blocked(Finding::new(Fault::Unavailable.describe(&assignment.run_limits))));
        }
        let may_quote = stand_in_run.is_none() || self.recurs_without_stand_ins(&failure)?;
        let share = if evidence.is_constant() { 0.0 } else { evidence.accuracy() * assignment.partial_credit };
        Ok(Judgement::Failed(share, explain::finding(assignment, &failure, may_quote)))
    }

    fn recurs_without_stand_ins(&self, failure: &Failure) -> Result<bool> {
        if matches!(&failure.symptom, Symptom::Fault(fault) if fault.is_slow()) {
            return Ok(false);
        }
        let case = Case::new(self.submission.assignment, failure.steps.clone(), None)?;
        let (traces, _) = self.plain.trial.run(std::slice::from_ref(&case), true)?;
        Ok(self.plain.trial.divergence(&case, &traces[0]).is_some_and(|(_, symptom)| symptom == failure.symptom))
    }
}

fn is_unavailable(failure: &Failure) -> bool {
    failure.symptom == Symptom::Fault(Fault::Unavailable)
}
