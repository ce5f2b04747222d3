//! One program, run on all the cases, and the evidence from that.

use std::collections::BTreeSet;

use anyhow::Result;

use super::evidence::{self, Evidence, Failure};
use super::fault::Fault;
use super::program::Program;
use super::script::{Case, Step};
use super::trial::{Observer, Symptom, Trial};
use crate::assignment::{FieldId, MemberId};

const CONFIRMATIONS: usize = 40;

pub struct Hearing<'a> {
    pub trial: Trial<'a>,
    /// For each member.
    pub evidence: Vec<Evidence>,
    /// What stopped the program as a whole, if anything did.
    pub stopped_by: Option<Fault>,
}

impl<'a> Hearing<'a> {
    pub fn of(program: Program<'a>) -> Result<Self> {
        let mut hearing = Self { trial: Trial::new(program), evidence: Vec::new(), stopped_by: None };
        hearing.run()?;
        let mut changed = false;
        for field in 0..hearing.trial.observers.len() {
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
        let cases = &self.trial.program.bench.cases;
        let (traces, stopped_by) = self.trial.run(cases, false)?;
        self.trial.learn_spellings(cases, &traces);
        (self.evidence, self.stopped_by) =
            (evidence::gather(&self.trial, cases, &traces, stopped_by.is_none()), stopped_by);
        Ok(())
    }

    pub fn failing(&self) -> BTreeSet<MemberId> {
        (0..self.evidence.len()).filter(|&id| !self.evidence[id].failures.is_empty()).collect()
    }

    fn failures_about(&self, member: MemberId, field: FieldId) -> impl Iterator<Item = &Failure> {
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
    fn getter_is_right_anyway(&mut self, field: FieldId, accused: &[MemberId]) -> Result<bool> {
        let assignment = self.trial.assignment();
        let mut cases = Vec::new();
        for failure in accused.iter().flat_map(|&id| self.failures_about(id, field).take(CONFIRMATIONS)) {
            if let Symptom::State { expected, .. } = &failure.symptom {
                let getter = Step::getter(assignment, expected.slot, expected.class, field);
                cases.push(Case::new(assignment, [&failure.steps[..], &[getter]].concat(), None)?);
            }
        }
        let unwatched = vec![Observer::Nobody; assignment.fields.len()];
        let observers = std::mem::replace(&mut self.trial.observers, unwatched);
        let (traces, _) = self.trial.run(&cases, false)?;
        self.trial.observers = observers;
        let is_right = |(case, trace): (&Case, &Vec<_>)| {
            trace.len() == case.steps.len() && self.trial.divergence(case, trace).is_none()
        };
        Ok(self.evidence[assignment.fields[field].getter].failures.is_empty()
            && cases.iter().zip(&traces).all(is_right))
    }
}
