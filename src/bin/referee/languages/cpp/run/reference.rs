//! The instructor's solution as the reference, behind the same driver as a student's work.

use anyhow::Result;

use super::execute::Binary;
use super::{bounds, poison};
use crate::driver::Budget;
use crate::exit::bad_input;
use crate::languages::cpp::assignment::{ClassAssignment, Operation, Passing, Reading};
use crate::languages::cpp::build::Builder;
use crate::languages::cpp::build::tools::BuildTools;
use crate::model::{
    Api, CallableId, Fault, MemoryError, Observation, OperationId, Outcome, Run, RunOptions, Step, Subject, Value,
    refuse,
};
use crate::source::Sources;

pub struct Solution<'a> {
    assignment: &'a ClassAssignment,
    api: Api,
    binary: Binary<'a>,
    /// It keeps state outside its objects, so each script needs a process of its own.
    is_isolated: bool,
}

impl<'a> Solution<'a> {
    /// Whatever keeps the solution from being driven is a fault in the assignment.
    pub fn build(assignment: &'a ClassAssignment, tools: &BuildTools<'a>, sources: &Sources) -> Result<Self> {
        let builder = Builder::new(assignment, &tools.for_reference());
        let failed = |cause: String| bad_input(format!("the solution {cause}"));
        let objects = builder
            .compile(&bounds::with_bounds(assignment, sources))?
            .map_err(|problem| failed(format!("does not build: {problem}")))?;
        let linked = builder.link(objects)?;
        let is_sound = linked.errors.undefined.is_empty() && linked.errors.duplicated.is_empty();
        let Some(executable) = linked.executable.ok().filter(|_| is_sound) else {
            return Err(failed(format!("does not link: {}", linked.errors.first())));
        };
        if let Some((id, cause)) = assignment.members.indices().find_map(|id| Some((id, executable.obstacle(id)?))) {
            let member = &assignment.members[id].id;
            return Err(failed(format!("does not fit assignment.toml: {member}: {}", cause.message)));
        }
        let is_isolated = executable.binding.has_shared_state();
        Ok(Self { assignment, api: assignment.api(), binary: executable.binary.as_solution(&[]), is_isolated })
    }

    /// Why the solution's answer to a call cannot be demanded, if it cannot.
    fn refusal(&self, step: &Step, seen: &Observation) -> Option<Fault> {
        let calling = self.assignment.calling(step.operation);
        let has_bad_input = |(place, value): &(usize, Value)| {
            let argument = &calling.arguments[*place];
            argument.passing == Passing::InStream && !argument.may_fail && *value == Value::Bool(true)
        };
        if seen.outputs.iter().any(has_bad_input) {
            return Some(Fault::RuledOut);
        }
        let allocates = self.assignment.members[step.callable(&self.api)].reading == Some(Reading::Allocation);
        let has_unset = |value| poison::has_unset_integer(value) || allocates && poison::has_unset_byte(value);
        let is_unset = matches!(&seen.outcome, Outcome::Returned(value) if has_unset(value))
            || seen.outputs.iter().any(|(_, value)| poison::lacks_terminator(value));
        is_unset.then_some(Fault::Memory(MemoryError::Unset))
    }
}

impl Subject for Solution<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let mut run = self.binary.run(&self.api, scripts, options, &Budget::new(self.assignment.budget_seconds))?;
        for (script, trace) in scripts.iter().zip(&mut run.traces) {
            let mut calls = script.iter().zip(trace.iter()).enumerate();
            if let Some((index, cause)) = calls.find_map(|(at, (step, seen))| Some((at, self.refusal(step, seen)?))) {
                refuse(trace, index, cause);
            }
        }
        Ok(run)
    }

    fn is_observer(&self, callable: CallableId) -> bool {
        self.assignment.writes_table(&self.assignment.members[callable]) == Some(false)
    }

    /// Most trials of a table are ruled out, so they might not show this.
    fn is_mutator(&self, operation: OperationId) -> bool {
        let Operation { member, is_assignment, .. } = self.assignment.operations[operation];
        let member = &self.assignment.members[member];
        self.assignment.writes_table(member) == Some(true)
            && (is_assignment
                || member.is_void() && !member.arguments().iter().any(|it| it.passing == Passing::OutStream))
    }

    fn has_shared_state(&self) -> bool {
        self.is_isolated
    }
}
