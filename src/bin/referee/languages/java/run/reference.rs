//! The instructor's solution, as the subject that says what is right.

use anyhow::Result;

use super::super::assignment::JavaAssignment;
use super::super::build::{Matcher, Program};
use super::super::scripts::kept;
use super::super::syntax::{Definition, Outline};
use super::session::Session;
use super::trace::is_deliberate;
use crate::calls::Remembered;
use crate::driver::{Exception, Setup};
use crate::model::{CallableId, Callables, Fault, Outcome, Run, RunOptions, Step, Subject, Trace};

pub struct Reference<'a> {
    assignment: &'a JavaAssignment,
    session: Session<'a>,
    outline: Outline,
    setup: Setup,
    /// A traced solution has none, since its runs are not asked for twice.
    remembered: Option<Remembered>,
    /// These change no static field.
    pure: Callables,
}

impl<'a> Reference<'a> {
    pub fn new(assignment: &'a JavaAssignment, session: Session<'a>, program: Program, is_traced: bool) -> Self {
        let (operations, outline) = (session.operations, &program.outline);
        let matcher = Matcher::new(&operations.description, outline);
        let has_globals = |it: &&Definition| outline.fields_used(it).iter().any(|field| field.is_global());
        let is_pure = |it: &Definition| {
            let reach = outline.reach(it, |_| true);
            !reach.iter().any(has_globals) || reach.iter().all(|part| !part.code.has_effects)
        };
        let members = operations.members.iter_enumerated();
        let pure = members.filter(|(_, it)| matcher.definition(it).is_some_and(is_pure)).map(|(id, _)| id).collect();
        let (setup, remembered) = (session.setup(&program), (!is_traced).then(Remembered::default));
        Self { assignment, session, outline: program.outline, setup, remembered, pure }
    }

    fn on_exception(&self, step: &Step, thrown: &Exception) -> Outcome {
        // An example that types too few lines does not say what should happen then.
        let lacks_lines = self.session.operations.member(step.operation).is_typed_to;
        // A call on an object may be an example's in another state than the example's.
        let is_promised = step.receiver.is_none() && !lacks_lines && self.assignment.given.contains(step);
        match thrown.fault.clone() {
            Fault::Uncaught(_) if is_promised || is_deliberate(thrown, &self.outline) => {
                Outcome::Threw(thrown.class().to_owned())
            }
            Fault::Uncaught(_) => Outcome::Failed(Fault::Uncaught(thrown.class().to_owned())),
            Fault::Assertion(_) => Outcome::Failed(Fault::Assertion(String::new())),
            fault => Outcome::Failed(fault),
        }
    }

    /// With `is_generous`, each call has as much time as one of an example.
    pub fn ask(&self, scripts: &[&[Step]], is_generous: bool) -> Result<Vec<Trace>> {
        let Session { operations, host, budget, .. } = &self.session;
        let cases: Vec<_> = scripts
            .iter()
            .map(|script| operations.calls(script, |step| is_generous || self.assignment.is_example(script, step)))
            .collect();
        let answered =
            host.run_all(&self.setup, &cases, &RunOptions { is_persistent: true, ..RunOptions::default() }, budget)?;
        let trace = |(script, replies): (&&[Step], Option<_>)| {
            let mut trace =
                operations.trace(script, replies.unwrap_or_default(), |step, it| self.on_exception(step, it));
            // Where the solution keeps an argument, a student may keep it or copy it.
            trace.iter_mut().for_each(|seen| seen.outputs.retain(|(_, value)| *value != kept()));
            trace
        };
        Ok(scripts.iter().zip(answered).map(trace).collect())
    }
}

impl Subject for Reference<'_> {
    fn is_pure(&self, callable: CallableId) -> bool {
        self.pure.contains(&callable)
    }

    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        // A second run that is to show chance must really be made.
        let traces = match self.remembered.as_ref().filter(|_| options.zeroed.is_empty()) {
            Some(remembered) => remembered.answers(scripts, |new| self.ask(new, false))?,
            None => self.ask(scripts, false)?,
        };
        Ok(Run { traces, stopped_by: None })
    }
}
