//! Charges each fault once, when only public members can be seen.
//!
//! A wrong answer may be the fault of any member that changed the object before it. Suspects are ranked by how well
//! they fit the pattern of wrong and right answers. Where the solution's definitions fit the student's class, putting
//! them in proves who is guilty; otherwise the ranking decides.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use index_vec::IndexVec;

use super::evidence::Failure;
use super::fault::Fault;
use super::program::Program;
use super::protocol::Reply;
use super::trial::{Symptom, Trial};
use super::{Members, explain, shrink};
use crate::assignment::CallableId;
use crate::languages::cpp::SubmissionRun;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::repair::Repaired;
use crate::languages::cpp::syntax::lexer;
use crate::record::{Finding, Judgement};

const LIKELY_SUSPECTS: usize = 3;
/// `{ return this->name; }`
const PLAIN_GETTER_TOKENS: usize = 7;

/// One call, right or wrong.
struct Outcome {
    case: usize,
    step: usize,
    member: CallableId,
    /// Its own member, those that changed an object before it, and what they call.
    involved: Members,
    symptom: Option<Symptom>,
    reply: Reply,
}

struct Run<'a> {
    trial: Trial<'a>,
    outcomes: Vec<Outcome>,
    stopped_by: Option<Fault>,
}

/// The wrong calls that are charged to a member, with the run that showed them.
type Charges<'r, 'a> = BTreeMap<CallableId, (&'r Run<'a>, Vec<&'r Outcome>)>;

/// Each guilty member, with a run in which only it is wrong unless the plain run is one; and a run in which none is.
type Proof<'a> = (Vec<(CallableId, Option<Run<'a>>)>, Run<'a>);

impl<'a> Run<'a> {
    fn of(program: Program<'a>, callees: &IndexVec<CallableId, Members>) -> Result<Self> {
        let (submission, trial) = (program.submission, Trial::new(program));
        let (traces, stopped_by) = trial.run(submission.grader.cases()?, false)?;
        let mut outcomes = Vec::new();
        for (index, (case, trace)) in submission.grader.cases()?.iter().zip(traces).enumerate() {
            let (mut changers, mut has_failed) = (Members::new(), false);
            for (step, observed) in trace.into_iter().enumerate() {
                let member = case.steps[step].member;
                let may_change = submission.assignment.members[member].may_change_state();
                if has_failed && may_change {
                    break;
                }
                let involved: Members = changers.iter().chain(&callees[member]).copied().chain([member]).collect();
                let symptom = trial.symptom(&case.steps[step], &case.expected[step], &observed);
                changers = if may_change { involved.clone() } else { changers };
                has_failed |= symptom.is_some();
                let is_spoilt = has_failed && may_change;
                outcomes.push(Outcome { case: index, step, member, involved, symptom, reply: observed.reply });
                if is_spoilt {
                    break;
                }
            }
        }
        Ok(Self { trial, outcomes, stopped_by })
    }

    fn wrong(&self) -> Vec<&Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.symptom.is_some()).collect()
    }

    fn failing_cases(&self) -> BTreeSet<usize> {
        self.wrong().iter().map(|outcome| outcome.case).collect()
    }

    /// The likeliest first, by the Ochiai coefficient among the calls of the members that give wrong answers.
    fn ranked(&self, wrong: &[&Outcome]) -> Vec<CallableId> {
        // Calls are found by name alone, so a member that only answers is a suspect once an answer of its own is wrong.
        let may_be_guilty = |id: &CallableId| {
            self.trial.assignment().members[*id].may_change_state() || wrong.iter().any(|outcome| outcome.member == *id)
        };
        let involved: Members = wrong.iter().flat_map(|outcome| &outcome.involved).copied().collect();
        let suspects = involved.into_iter().filter(may_be_guilty);
        let likelihood = |suspect: CallableId| {
            let explained: Vec<_> = wrong.iter().filter(|outcome| outcome.involved.contains(&suspect)).collect();
            let witnesses: Members = explained.iter().map(|outcome| outcome.member).collect();
            let is_alibi = |outcome: &&Outcome| {
                outcome.symptom.is_none() && witnesses.contains(&outcome.member) && outcome.involved.contains(&suspect)
            };
            let (failed, passed) = (explained.len() as f64, self.outcomes.iter().filter(is_alibi).count() as f64);
            // Where nothing tells them apart, the member that gave the wrong answer holds it.
            (failed / (failed + passed).sqrt() * if witnesses.contains(&suspect) { 1.001 } else { 1.0 }, suspect)
        };
        let mut ranked: Vec<_> = suspects.map(likelihood).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, suspect)| suspect).collect()
    }

    /// Whether a member that works out its answer is nearly always the only one wrong, so that the object is sound.
    fn is_wrong_alone(&self, id: CallableId) -> bool {
        let binding = &self.trial.program.binding;
        let code = binding.definition(id).map(|found| found.code(&binding.sources));
        let only_reads = code.is_none_or(|code| lexer::code(code).len() <= PLAIN_GETTER_TOKENS);
        let (own, others): (Vec<_>, Vec<_>) = self.wrong().into_iter().partition(|outcome| outcome.member == id);
        let spoilt: BTreeSet<_> = others.iter().map(|outcome| outcome.case).collect();
        let in_company = own.iter().filter(|outcome| spoilt.contains(&outcome.case)).count();
        !only_reads && !self.trial.assignment().members[id].may_change_state() && in_company * 10 <= own.len()
    }

    /// Charges the likeliest suspect with all that it can explain, until nothing is left. `known` ones go first.
    fn charges_by_rank(&self, known: &Members) -> Charges<'_, 'a> {
        let (mut charges, mut unexplained) = (Charges::new(), self.wrong());
        unexplained.retain(|outcome| outcome.involved.is_disjoint(known));
        let witnesses: Members = unexplained.iter().map(|outcome| outcome.member).collect();
        for witness in witnesses.into_iter().filter(|&witness| self.is_wrong_alone(witness)) {
            charges.insert(
                witness,
                (self, unexplained.extract_if(.., |outcome| outcome.involved.contains(&witness)).collect()),
            );
        }
        while let Some(&suspect) = self.ranked(&unexplained).first() {
            charges.insert(
                suspect,
                (self, unexplained.extract_if(.., |outcome| outcome.involved.contains(&suspect)).collect()),
            );
        }
        charges
    }

    /// Whether a member is seen to give more than one right answer, or the only one that there is.
    fn clears(&self, id: CallableId) -> bool {
        let own = || self.outcomes.iter().filter(|outcome| outcome.member == id);
        let mut right = own().filter(|outcome| outcome.symptom.is_none()).map(|outcome| &outcome.reply);
        right
            .next()
            .is_some_and(|first| right.any(|other| other != first) || own().all(|outcome| outcome.symptom.is_none()))
    }
}

struct Inquiry<'a> {
    submission: &'a SubmissionRun<'a>,
    binding: Binding<'a>,
    callees: IndexVec<CallableId, Members>,
}

impl<'a> Inquiry<'a> {
    /// A run with the solution's definitions of some members, if they fit: it builds, and breaks no case that worked.
    fn with_stand_ins(&self, plain: &Run<'a>, members: &Members) -> Result<Option<Run<'a>>> {
        let sources = self.binding.with_stand_ins(&self.submission.grader.solution, members);
        let Some(program) = self.submission.build_variant(sources.as_ref())? else { return Ok(None) };
        let (run, failing) = (Run::of(program, &self.callees)?, plain.failing_cases());
        let reached: BTreeSet<_> = plain.outcomes.iter().map(|outcome| (outcome.case, outcome.step)).collect();
        let is_new =
            |outcome: &&Outcome| !failing.contains(&outcome.case) && reached.contains(&(outcome.case, outcome.step));
        let fits = run.stopped_by.is_none() && run.wrong().into_iter().filter(is_new).count() * 20 <= failing.len();
        Ok(fits.then_some(run))
    }

    /// Nothing if no stand-in fits.
    fn prove(&self, plain: &Run<'a>, lost: &Members) -> Result<Option<Proof<'a>>> {
        let cures = |members: &Members| {
            Ok::<_, anyhow::Error>(
                self.with_stand_ins(plain, members)?.map(|run| Some(run).filter(|run| run.wrong().is_empty())),
            )
        };
        let ranked = plain.ranked(&plain.wrong());
        let attempts = ranked
            .iter()
            .take(if lost.is_empty() { LIKELY_SUSPECTS } else { 0 })
            .map(|&suspect| Members::from([suspect]));
        for members in attempts.chain((!lost.is_empty()).then(|| lost.clone())) {
            match cures(&members)? {
                Some(Some(cured)) => {
                    return Ok(Some((members.difference(lost).map(|&id| (id, None)).collect(), cured)));
                }
                Some(None) => {}
                None if members == *lost => return Ok(None),
                None => {}
            }
        }
        let has_code = |id: &CallableId| {
            self.submission.grader.solution.definition(*id).is_some()
                && self.binding.with_stand_ins(&self.submission.grader.solution, &Members::from([*id])).is_some()
        };
        let everyone: Members = self.callees.indices().filter(has_code).collect();
        let Some(Some(cured)) = cures(&everyone)? else { return Ok(None) };
        let mut guilty = Vec::new();
        for &suspect in everyone.difference(lost) {
            let sources = self.binding.with_stand_ins(
                &self.submission.grader.solution,
                &everyone.iter().copied().filter(|&other| other != suspect).collect(),
            );
            let Some(program) = self.submission.build_variant(sources.as_ref())? else { return Ok(None) };
            let run = Run::of(program, &self.callees)?;
            guilty.extend((!run.wrong().is_empty()).then_some((suspect, Some(run))));
        }
        Ok(Some((guilty, cured)))
    }

    fn conviction(&self, id: CallableId, run: &Run<'a>, wrong: &[&Outcome], may_quote: bool) -> Result<Judgement> {
        let (assignment, cases) = (self.submission.assignment, self.submission.grader.cases()?);
        let failure = |outcome: &&Outcome| {
            Some(Failure {
                steps: cases[outcome.case].steps[..=outcome.step].to_vec(),
                symptom: outcome.symptom.clone()?,
            })
        };
        let Some(shortest) = shrink::shrink(&run.trial, &wrong.iter().filter_map(failure).collect::<Vec<_>>())? else {
            return Ok(Judgement::Passed);
        };
        let mut finding = explain::finding(assignment, &shortest, may_quote);
        if let Some(witness) = shortest
            .steps
            .last()
            .map(|step| &assignment.members[step.member])
            .filter(|witness| witness.id != assignment.members[id].id)
        {
            finding.message = format!("goes wrong in a way that shows later: {} {}", witness.id, finding.message);
        }
        finding.rule = Some(assignment.members[id].rule.clone()).filter(|rule| !rule.is_empty());
        let own_cases: BTreeSet<_> =
            run.outcomes.iter().map(|outcome| outcome.case).filter(|&case| cases[case].subject == Some(id)).collect();
        let failed: BTreeSet<_> =
            wrong.iter().map(|outcome| outcome.case).filter(|case| own_cases.contains(case)).collect();
        let is_stub = !assignment.members[id].may_change_state() && !run.clears(id);
        let share = if is_stub { 0.0 } else { 1.0 - failed.len() as f64 / own_cases.len().max(1) as f64 };
        Ok(Judgement::Failed(share * assignment.partial_credit, finding))
    }
}

impl<'a> SubmissionRun<'a> {
    /// The judgement on each member's behaviour.
    pub fn judge_from_outside(&'a self, repaired: &Repaired, program: Program<'a>) -> Result<Vec<Judgement>> {
        let (assignment, binding) = (self.assignment, Binding::new(self.assignment, repaired.sources.clone()));
        let ids = assignment.members.indices();
        let blocked = explain::blocked(repaired, &program);
        let lost: Members = blocked.keys().copied().collect();
        let inquiry =
            Inquiry { submission: self, callees: ids.clone().map(|id| binding.callees(id)).collect(), binding };
        let plain = Run::of(program, &inquiry.callees)?;
        let is_sound = plain.wrong().is_empty() && lost.is_empty();
        let proof = if is_sound || plain.stopped_by.is_some() { None } else { inquiry.prove(&plain, &lost)? };
        let (charges, clean): (Charges<'_, 'a>, _) = match &proof {
            Some((guilty, cured)) => {
                let runs = guilty.iter().map(|(id, own)| (*id, own.as_ref().unwrap_or(&plain)));
                (runs.map(|(id, run)| (id, (run, run.wrong()))).collect(), cured)
            }
            None => (plain.charges_by_rank(&lost), &plain),
        };
        let culprits: Vec<_> =
            lost.iter().chain(charges.keys()).map(|&id| assignment.members[id].id.as_str()).collect();
        let judge = |id: CallableId| {
            let is_tried = self.grader.cases()?.iter().flat_map(|case| &case.steps).any(|step| step.member == id);
            Ok(match (blocked.get(&id), charges.get(&id), &plain.stopped_by) {
                (Some(cause), ..) => Judgement::Blocked(cause.clone()),
                (_, _, Some(fault)) => Judgement::Blocked(Finding::new(explain::stopped(assignment, fault))),
                (_, Some((run, wrong)), _) => explain::locate(
                    &inquiry.binding,
                    id,
                    inquiry.conviction(id, run, wrong, std::ptr::eq(*run, &plain))?,
                ),
                _ if clean.clears(id) || !is_tried => Judgement::Passed,
                _ if culprits.is_empty() => {
                    Judgement::Blocked(Finding::new(Fault::Unanswered.describe(&assignment.run_limits)))
                }
                _ => Judgement::Blocked(Finding::new(format!(
                    "it cannot be tried properly until {} works",
                    culprits.join(" and ")
                ))),
            })
        };
        ids.map(judge).collect()
    }
}
