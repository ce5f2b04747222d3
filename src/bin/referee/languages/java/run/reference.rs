//! The instructor's solution, as the subject that says what is right.

use anyhow::Result;

use super::super::assignment::JavaAssignment;
use super::super::build::Program;
use super::super::matcher::Matcher;
use super::super::scripts::kept;
use super::super::syntax::{Definition, Outline};
use super::session::Session;
use super::trace::is_deliberate;
use crate::calls::{Code, Noise, Remembered};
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

    fn ask(&self, scripts: &[&[Step]]) -> Result<Vec<Trace>> {
        Ok(self.session.connection.ask(self, scripts)?.into_iter().map(without_kept).collect())
    }

    /// With as much time for each call as an example has.
    pub fn replay(&self, script: &[Step]) -> Result<Trace> {
        self.session.connection.replay(self, script).map(without_kept)
    }
}

/// Where the solution keeps an argument, a student may keep it or copy it.
fn without_kept(mut trace: Trace) -> Trace {
    trace.iter_mut().for_each(|seen| seen.outputs.retain(|(_, value)| *value != kept()));
    trace
}

impl Code for Reference<'_> {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn is_example(&self, script: &[Step], step: &Step) -> bool {
        self.assignment.is_example(script, step)
    }

    fn on_exception(&self, step: &Step, thrown: &Exception) -> Outcome {
        // An example that types too few lines does not say what should happen then.
        let lacks_lines = self.session.operations.member(step.operation).is_typed_to;
        // A call on an object may be an example's in another state than the example's.
        let is_promised = step.receiver.is_none() && !lacks_lines && self.assignment.given.contains(step);
        // A failed `assert` is always a precondition.
        let may_be_meant = matches!(thrown.fault, Fault::Uncaught(_));
        thrown.solutions_outcome(may_be_meant && (is_promised || is_deliberate(thrown, &self.outline)))
    }

    fn noise(&self) -> Option<&Noise<'_>> {
        None
    }
}

impl Subject for Reference<'_> {
    fn is_pure(&self, callable: CallableId) -> bool {
        self.pure.contains(&callable)
    }

    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        // A second run that is to show chance must really be made.
        let traces = match self.remembered.as_ref().filter(|_| options.zeroed.is_empty()) {
            Some(remembered) => remembered.answers(scripts, |new| self.ask(new))?,
            None => self.ask(scripts)?,
        };
        Ok(Run { traces, stopped_by: None })
    }
}
