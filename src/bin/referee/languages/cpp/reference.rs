//! What says which results are right: the library `pieces`, or the instructor's solution behind the same driver.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use pieces::calls::{self, Session, Statement};

use super::budget::Budget;
use super::build::Builder;
use super::driver::Probe;
use super::execute::Execution;
use super::memory::MemoryCheck;
use super::notation::object_name;
use super::syntax::Sources;
use super::toolchain::Compiler;
use crate::assignment::{ClassAssignment, Member};
use crate::exit::bad_input;
use crate::model::script::Objects;
use crate::model::{
    Api, Fault, MemoryError, Observation, Outcome, Reading, Run, RunOptions, Step, Subject, Trace, Value,
};

/// What fills memory that was never set: on the heap, and on the stack.
const POISONS: [u8; 2] = [0xa5, 0xfe];
/// The solution gets this fraction of a call's time, so that what it answers leaves a student's slower code room.
const HASTE: u32 = 5;

pub struct Library<'a> {
    assignment: &'a ClassAssignment,
    api: Api,
}

pub struct Solution<'a> {
    assignment: &'a ClassAssignment,
    compiler: &'a Compiler<'a>,
    memory: Option<MemoryCheck>,
    api: Api,
    binary: Vec<u8>,
    probes: BTreeMap<Probe, usize>,
    /// It keeps state outside its objects, so each script needs a process of its own.
    is_isolated: bool,
}

fn to_library(value: &Value) -> Option<calls::Argument> {
    Some(calls::Argument::Value(match value {
        Value::Object(slot) => return Some(calls::Argument::Object(object_name(*slot))),
        Value::Int(number) => calls::Value::Int((*number).try_into().ok()?),
        Value::Bool(flag) => calls::Value::Bool(*flag),
        Value::Text(bytes) => calls::Value::Text(bytes.clone()),
        _ => return None,
    }))
}

fn from_library(value: calls::Value) -> Option<Value> {
    Some(match value {
        calls::Value::Int(number) => Value::Int(number.into()),
        calls::Value::Bool(flag) => Value::Bool(flag),
        calls::Value::Text(bytes) => Value::Text(bytes),
        _ => return None,
    })
}

impl<'a> Library<'a> {
    pub fn new(assignment: &'a ClassAssignment) -> Self {
        Self { assignment, api: assignment.api() }
    }

    fn call(
        &self,
        session: &mut Session,
        member: &Member,
        object: String,
        arguments: &[Value],
    ) -> Result<calls::Outcome> {
        let refused = |cause: String| {
            bad_input(format!("{}: the reference cannot run {}: {cause}", self.assignment.name, member.id))
        };
        let arguments: Option<Vec<_>> = arguments.iter().map(to_library).collect();
        let arguments = arguments.ok_or_else(|| refused("it has no such values".to_owned()))?;
        let statement = if member.is_constructor {
            Statement::Construct { class: member.name.clone(), object, arguments }
        } else {
            Statement::Call { object, member: member.name.clone(), arguments }
        };
        session.run(&statement).map_err(|cause| refused(cause.to_string()))
    }

    /// Whether a ruling accepts any result from the step, in the state that the one `before` it left.
    fn is_unspecified(&self, member: &Member, step: &Step, before: Option<&Observation>) -> bool {
        member.ungraded_states.iter().any(|conditions| {
            conditions.iter().all(|condition| {
                let reading =
                    before.zip(step.receiver).and_then(|(before, slot)| before.reading(slot, condition.field));
                reading.is_some_and(|reading| reading.value.as_ref() == Some(&condition.value)) == condition.equal
            })
        })
    }

    pub fn trace(&self, script: &[Step]) -> Result<Trace> {
        let members = &self.assignment.members;
        let mut session = Session::default();
        let mut objects = Objects::default();
        let mut trace = Trace::new();
        for step in script {
            let member = &members[step.callable(&self.api)];
            let object = step.result.or(step.receiver).map(object_name).unwrap_or_default();
            let done = self.call(&mut session, member, object, &step.arguments)?;
            let mut observation = Observation { printed: done.printed.into_bytes(), ..Observation::default() };
            if self.is_unspecified(member, step, trace.last()) {
                observation.outcome = Outcome::Unspecified;
            } else if let Some(value) = done.returned.and_then(from_library) {
                observation.outcome = Outcome::Returned(value);
            }
            objects.apply(&self.api, step);
            for (slot, r#type) in objects.all() {
                for &field in &self.api.fields_of[r#type] {
                    let got =
                        self.call(&mut session, &members[self.api.fields[field].getter], object_name(slot), &[])?;
                    observation.fields.push(Reading { slot, field, value: got.returned.and_then(from_library) });
                }
            }
            trace.push(observation);
        }
        Ok(trace)
    }
}

impl Subject for Library<'_> {
    fn run(&self, scripts: &[&[Step]], _: &RunOptions) -> Result<Run> {
        Ok(Run { traces: scripts.iter().map(|script| self.trace(script)).collect::<Result<_>>()?, stopped_by: None })
    }

    fn is_repeatable(&self) -> bool {
        true
    }
}

fn is_poison(value: &Value) -> bool {
    match value {
        Value::Int(number) => POISONS.iter().any(|&byte| (*number as u32).to_ne_bytes() == [byte; 4]),
        Value::Real(real) => POISONS.iter().any(|&byte| real.0.to_ne_bytes() == [byte; 8]),
        Value::List(items) => items.iter().any(is_poison),
        _ => false,
    }
}

impl<'a> Solution<'a> {
    /// Whatever keeps the solution from being driven is a fault in the assignment.
    pub fn build(
        assignment: &'a ClassAssignment,
        compiler: &'a Compiler<'a>,
        builder: &Builder<'_>,
        sources: &Sources,
    ) -> Result<Self> {
        let failed = |cause: String| bad_input(format!("{}: the solution {cause}", assignment.name));
        let objects = builder.compile(sources)?.map_err(|problem| failed(format!("does not build: {problem}")))?;
        let linked = builder.link(objects)?;
        let is_sound = linked.errors.undefined.is_empty() && linked.errors.duplicated.is_empty();
        let Some(executable) = linked.executable.ok().filter(|_| is_sound) else {
            return Err(failed(format!("does not link: {}", linked.errors.first())));
        };
        if let Some(cause) = assignment.members.indices().find_map(|id| Some((id, executable.obstacle(id)?))) {
            let member = &assignment.members[cause.0].id;
            let reason = cause.1.message;
            return Err(failed(format!("does not fit assignment.toml: {member}: {reason}")));
        }
        let is_isolated = executable.binding.has_shared_state();
        let api = assignment.api();
        let memory = builder.tools.memory.clone();
        Ok(Self {
            assignment,
            compiler,
            memory,
            api,
            binary: executable.binary,
            probes: executable.operations,
            is_isolated,
        })
    }
}

impl Subject for Solution<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let budget = &Budget::new(self.assignment.budget_seconds);
        let Self { assignment, compiler, binary, probes, .. } = self;
        let memory = self.memory.as_ref();
        let call_time = Duration::from_secs(assignment.run_limits.cpu_seconds) / HASTE;
        let mut run = Execution { assignment, compiler, binary, probes, budget, memory, call_time }
            .run_scripts(&self.api, scripts, options)?;
        for trace in &mut run.traces {
            let is_unset = |seen: &Observation| matches!(&seen.outcome, Outcome::Returned(value) if is_poison(value));
            if let Some(index) = trace.iter().position(is_unset) {
                trace.truncate(index);
                trace.push(Observation::of(Outcome::Failed(Fault::Memory(MemoryError::Unset))));
            }
        }
        Ok(run)
    }

    fn has_shared_state(&self) -> bool {
        self.is_isolated
    }
}
