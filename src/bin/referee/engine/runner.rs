//! Runs cases on a student's work, and finds the first step of each that differs from the reference.

use std::borrow::Cow;

use anyhow::Result;

use super::case::{Case, Plan};
use super::compare::Comparison;
use super::suite::Suite;
use super::symptom::Symptom;
use crate::model::{
    Api, CallableId, Callables, Fault, Outcome, RunOptions, Script, SourceFacts, Step, Subject, Trace, TraitId, Traits,
};

/// A script whose last step is the first to go wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    pub script: Script,
    pub symptom: Symptom,
    /// Those of all its calls, and the open part of the answer that differs.
    pub traits: Traits,
}

#[derive(Clone, Debug)]
pub enum CaseResult {
    Passed,
    Failed {
        step: usize,
        symptom: Symptom,
        /// The open part of the answer in which alone it differs.
        aspect: Option<TraitId>,
    },
    /// The steps before this one were right, and nothing is known of the rest.
    Cut {
        step: usize,
    },
}

/// A case, and how the student's work did on it.
#[derive(Clone)]
pub struct Attempt<'s> {
    pub case: Cow<'s, Case>,
    pub trace: Trace,
    pub result: CaseResult,
}

pub struct RunResults<'s> {
    pub attempts: Vec<Attempt<'s>>,
    pub stopped_by: Option<Fault>,
}

#[derive(Clone)]
pub struct Runner<'a> {
    pub suite: &'a Suite,
    pub reference: &'a dyn Subject,
    pub subject: &'a dyn Subject,
    pub comparison: Comparison,
    /// The constructors whose unset fields are charged already, and are filled with zeros from then on.
    pub zeroed: Callables,
    /// An endless loop is being examined.
    pub is_hurried: bool,
    /// The open traits that a failure may have.
    pub allowed: Traits,
}

impl Failure {
    pub fn last_step(&self) -> &Step {
        &self.script[self.script.len() - 1]
    }

    /// The callable that shows it.
    pub fn witness(&self, api: &Api) -> CallableId {
        self.last_step().callable(api)
    }
}

impl Attempt<'_> {
    pub fn has_passed(&self) -> bool {
        matches!(self.result, CaseResult::Passed)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.result, CaseResult::Failed { .. })
    }

    /// How many of its steps were right.
    pub fn right_steps(&self) -> usize {
        match self.result {
            CaseResult::Passed => self.case.script.len(),
            CaseResult::Failed { step, .. } | CaseResult::Cut { step } => step,
        }
    }

    /// The same attempt, with its failure put down to a callable that is charged already.
    pub fn explained(&self) -> Self {
        Self { result: CaseResult::Cut { step: self.right_steps() }, ..self.clone() }
    }

    pub fn failure(&self) -> Option<Failure> {
        let CaseResult::Failed { step, symptom, aspect } = &self.result else { return None };
        let traits = self.case.expected[..=*step].iter().flat_map(|seen| &seen.traits).chain(aspect).copied().collect();
        Some(Failure { script: self.case.script[..=*step].to_vec(), symptom: symptom.clone(), traits })
    }
}

impl<'a> Runner<'a> {
    pub fn new(suite: &'a Suite, reference: &'a dyn Subject, subject: &'a dyn Subject) -> Self {
        Self {
            suite,
            reference,
            subject,
            comparison: Comparison {
                sizes: suite.sizes().clone(),
                aspects: suite.aspects.clone(),
                ..Comparison::default()
            },
            zeroed: Callables::new(),
            is_hurried: false,
            allowed: Traits::new(),
        }
    }

    pub fn api(&self) -> &'a Api {
        &self.suite.api
    }

    /// What the student's source says of a callable.
    pub fn source(&self, callable: CallableId) -> Option<&'a SourceFacts> {
        self.subject.source_facts().map(|sources| &sources[callable])
    }

    /// Whether all that an object holds is compared after every call.
    pub fn sees_every_field(&self) -> bool {
        self.subject.has_only_prescribed_fields() && self.comparison.unwatched.is_empty()
    }

    /// Whether a callable carries no points, and is not known to be as it was handed out.
    pub fn is_own_extra(&self, id: CallableId) -> bool {
        self.api().callables[id].points == 0.0 && self.source(id).is_some_and(|it| !it.equals_solution)
    }

    /// Whether a student may be shown a failure.
    pub fn admits(&self, failure: &Failure) -> bool {
        failure.traits.iter().all(|id| !self.suite.open.contains(id) || self.allowed.contains(id))
    }

    /// Puts the solution's answer in the place of each other one that the instructor's checker takes.
    fn check(&self, cases: &[Cow<'_, Case>], traces: &mut [Trace]) -> Result<()> {
        let mut places = Vec::new();
        for (place, (case, trace)) in cases.iter().zip(traces.iter()).enumerate() {
            for (index, ((step, expected), actual)) in case.calls().zip(trace).enumerate() {
                let came_back =
                    [expected, actual].iter().all(|it| matches!(it.outcome, Outcome::Done | Outcome::Returned(_)));
                let has_checker = self.api().callables[step.callable(self.api())].has_checker;
                if has_checker
                    && came_back
                    && (actual.outcome != expected.outcome || actual.outputs != expected.outputs)
                {
                    places.push((place, index));
                }
            }
        }
        let answers: Vec<_> =
            places.iter().map(|&(place, index)| (&cases[place].script[index], &traces[place][index])).collect();
        let accepted = if answers.is_empty() { Vec::new() } else { self.reference.accepts(&answers)? };
        for ((place, index), _) in places.into_iter().zip(accepted).filter(|(_, is_accepted)| *is_accepted) {
            let expected = &cases[place].expected[index];
            traces[place][index].outcome = expected.outcome.clone();
            traces[place][index].outputs.clone_from(&expected.outputs);
        }
        Ok(())
    }

    pub fn result(&self, case: &Case, trace: &Trace) -> CaseResult {
        for (step, (expected, actual)) in case.expected.iter().zip(trace).enumerate() {
            let callable = case.script[step].callable(self.api());
            match self.comparison.symptom(self.api(), callable, expected, actual) {
                Some(_) if expected.outcome == Outcome::Unspecified => return CaseResult::Cut { step },
                Some(symptom) => {
                    let aspect = self.comparison.aspect(self.api(), callable, expected, &symptom);
                    return CaseResult::Failed { step, symptom, aspect };
                }
                None => {}
            }
        }
        if trace.len() < case.script.len() { CaseResult::Cut { step: trace.len() } } else { CaseResult::Passed }
    }

    fn run_with<'s>(&self, cases: Vec<Cow<'s, Case>>, options: RunOptions) -> Result<RunResults<'s>> {
        if cases.is_empty() {
            return Ok(RunResults { attempts: Vec::new(), stopped_by: None });
        }
        let scripts: Vec<&[Step]> = cases.iter().map(|case| case.script.as_slice()).collect();
        let options = RunOptions { zeroed: self.zeroed.clone(), is_hurried: self.is_hurried, ..options };
        let mut run = self.subject.run(&scripts, &options)?;
        self.check(&cases, &mut run.traces)?;
        let mut attempts = Vec::with_capacity(cases.len());
        for (case, trace) in cases.into_iter().zip(run.traces) {
            attempts.push(Attempt { result: self.result(&case, &trace), case, trace });
        }
        Ok(RunResults { attempts, stopped_by: run.stopped_by })
    }

    /// Runs many cases as quickly as can be. A callable that keeps crashing is not called again.
    pub fn run<'s>(&self, cases: Vec<Cow<'s, Case>>) -> Result<RunResults<'s>> {
        self.run_with(cases, self.suite.options())
    }

    /// The same for plans, which the reference answers first.
    pub fn run_plans(&self, plans: impl IntoIterator<Item = Plan>) -> Result<RunResults<'static>> {
        self.run(self.answer(plans)?.into_iter().map(Cow::Owned).collect())
    }

    pub fn answer(&self, plans: impl IntoIterator<Item = Plan>) -> Result<Vec<Case>> {
        self.suite.answer(self.reference, plans)
    }

    /// Runs each case on its own, so that its result can be relied on.
    pub fn examine_cases(&self, cases: Vec<Case>) -> Result<Vec<Attempt<'static>>> {
        let options = RunOptions { is_isolated: true, is_persistent: true, ..RunOptions::default() };
        Ok(self.run_with(cases.into_iter().map(Cow::Owned).collect(), options)?.attempts)
    }

    /// The same for scripts, with an attempt for each. One that the reference cannot finish counts as cut.
    pub fn examine(&self, scripts: Vec<Script>) -> Result<Vec<Attempt<'static>>> {
        let lengths: Vec<usize> = scripts.iter().map(Vec::len).collect();
        let mut attempts = self.examine_cases(self.answer(scripts.into_iter().map(Plan::of))?)?;
        for (attempt, length) in attempts.iter_mut().zip(lengths) {
            if attempt.has_passed() && attempt.case.script.len() < length {
                attempt.result = CaseResult::Cut { step: attempt.case.script.len() };
            }
        }
        Ok(attempts)
    }

    pub fn passes(&self, script: &[Step]) -> Result<bool> {
        Ok(self.examine(vec![script.to_vec()])?.iter().all(Attempt::has_passed))
    }
}
