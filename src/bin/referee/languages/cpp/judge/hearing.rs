//! One program, run on all the cases, and the evidence from that.

use std::collections::BTreeSet;

use anyhow::Result;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::evidence::{self, Evidence, Failure};
use super::fault::Fault;
use super::program::Program;
use super::protocol::{self, Answer, Reply};
use super::script::{Case, Expectation, Step};
use super::trial::{Observed, Observer, Symptom, Trace, Trial};
use crate::assignment::{CallableId, FieldId};
use crate::sandbox::Ending;

const CONFIRMATIONS: usize = 40;

/// A run in which nothing was wrong. The same log for the same request means the same, and need not be read again.
#[derive(Serialize, Deserialize)]
struct Flawless {
    were_tried: Vec<bool>,
    spellings: Vec<Option<usize>>,
}

/// A call that is not made, or that answers nothing, is judged by the student's declarations too.
fn is_whole(case: &Case, trace: &Trace) -> bool {
    let is_answered = |(expected, seen): (&Expectation, &Observed)| {
        expected.returned.is_none() || matches!(seen.reply, Reply::Done { answer: Answer::Value(_), .. })
    };
    trace.len() == case.steps.len() && case.expected.iter().zip(trace).all(is_answered)
}

pub struct Hearing<'a> {
    pub trial: Trial<'a>,
    /// For each member.
    pub evidence: IndexVec<CallableId, Evidence>,
    /// What stopped the program as a whole, if anything did.
    pub stopped_by: Option<Fault>,
}

impl<'a> Hearing<'a> {
    pub fn of(program: Program<'a>) -> Result<Self> {
        let mut hearing = Self { trial: Trial::new(program), evidence: IndexVec::new(), stopped_by: None };
        hearing.run()?;
        let mut changed = false;
        for field in hearing.trial.observers.indices() {
            let better = hearing.better_observer(field)?;
            changed |= better.is_some();
            hearing.trial.observers[field] = better.unwrap_or(hearing.trial.observers[field]);
        }
        if changed {
            hearing.run()?;
        }
        Ok(hearing)
    }

    fn run(&mut self) -> Result<()> {
        let (program, submission) = (&self.trial.program, self.trial.program.submission);
        let key = submission
            .grader
            .identity
            .clone()
            .with(format!("request {:?} {:?}", program.operations, self.trial.observers));
        let request =
            submission.grader.cache.get_or_make(&key, || Ok(self.trial.request(submission.grader.cases()?)))?;
        let request = protocol::with_budget(request, submission.builder.budget.left());
        let finished = program.run_once(&request)?;
        let key = (finished.ending == Ending::Exited(0)).then(|| key.with(&finished.stdout));
        if let Some(known) = key.as_ref().and_then(|key| submission.grader.cache.get(key)) {
            let known: Flawless = serde_json::from_slice(&known)?;
            self.evidence = known.were_tried.into_iter().map(Evidence::flawless).collect();
            (self.trial.spellings, self.stopped_by) = (known.spellings.into(), None);
            return Ok(());
        }
        let (cases, log) = (submission.grader.cases()?, program.read(&request, finished)?);
        self.trial.learn_spellings(cases, &log);
        let mut are_whole = true;
        let traced = cases.iter().enumerate().map(|(index, case)| (case, self.trial.trace(cases, index, &log)));
        let traced = traced.inspect(|(case, trace)| are_whole &= is_whole(case, trace));
        self.evidence = evidence::gather(&self.trial, traced, log.at_start.is_none());
        self.stopped_by = log.at_start;
        let is_clean = self.stopped_by.is_none()
            && self.evidence.iter().all(|evidence| evidence.failures.is_empty() && evidence.hindered_by.is_empty());
        if let Some(key) = key.filter(|_| is_clean && are_whole) {
            let (were_tried, spellings) =
                (self.evidence.iter().map(Evidence::was_tried).collect(), self.trial.spellings.raw.clone());
            submission
                .grader
                .cache
                .get_or_make(&key, || Ok(serde_json::to_vec(&Flawless { were_tried, spellings })?))?;
        }
        Ok(())
    }

    pub fn failing(&self) -> BTreeSet<CallableId> {
        self.evidence.indices().filter(|&id| !self.evidence[id].failures.is_empty()).collect()
    }

    fn failures_about(&self, member: CallableId, field: FieldId) -> impl Iterator<Item = &Failure> {
        let is_about = move |failure: &&Failure| matches!(&failure.symptom, Symptom::State { expected, .. } if expected.field == field);
        self.evidence[member].failures.iter().filter(is_about)
    }

    /// Another way to watch a field, if the present one has turned out to mislead.
    fn better_observer(&mut self, field: FieldId) -> Result<Option<Observer>> {
        let accused: Vec<_> =
            self.failing().into_iter().filter(|&id| self.failures_about(id, field).next().is_some()).collect();
        let binding = &self.trial.program.binding;
        Ok(match self.trial.observers[field] {
            Observer::Field if !accused.is_empty() => {
                self.getter_is_right_anyway(field, &accused)?.then_some(Observer::Getter)
            }
            // Several members that do not call each other are less likely to be wrong than their one witness.
            Observer::Getter => {
                let independent =
                    accused.iter().filter(|&&id| binding.callees(id).iter().all(|other| !accused.contains(other)));
                (independent.count() > 1).then_some(Observer::Nobody)
            }
            _ => None,
        })
    }

    /// Whether the student merely stores the field in another form, which no public call can tell.
    fn getter_is_right_anyway(&mut self, field: FieldId, accused: &[CallableId]) -> Result<bool> {
        let assignment = self.trial.assignment();
        let mut cases = Vec::new();
        for failure in accused.iter().flat_map(|&id| self.failures_about(id, field).take(CONFIRMATIONS)) {
            if let Symptom::State { expected, .. } = &failure.symptom {
                let getter = Step::getter(assignment, expected.slot, expected.class, field);
                cases.push(Case::new(assignment, [&failure.steps[..], &[getter]].concat(), None)?);
            }
        }
        let unwatched = vec![Observer::Nobody; assignment.fields.len()];
        let observers = std::mem::replace(&mut self.trial.observers, unwatched.into());
        let (traces, _) = self.trial.run(&cases, false)?;
        self.trial.observers = observers;
        let is_right = |(case, trace): (&Case, &Vec<_>)| {
            trace.len() == case.steps.len() && self.trial.divergence(case, trace).is_none()
        };
        Ok(self.evidence[assignment.fields[field].getter].failures.is_empty()
            && cases.iter().zip(&traces).all(is_right))
    }
}
