//! Runs a built driver in the sandbox, and turns its log into traces.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use index_vec::IndexVec;

use super::budget::Budget;
use super::driver::Probe;
use super::memory::MemoryCheck;
use super::protocol::{Answer, Call, Log, Reply, Request};
use super::server::{Server, Servers};
use super::toolchain::Compiler;
use super::{marks, poison, switches};
use crate::languages::cpp::assignment::{ClassAssignment, Operation, Passing, Returns};
use crate::model::script::Objects;
use crate::model::{
    Api, Fault, FieldId, Limit, MemoryError, ObjectType, Observation, Outcome, Reading, Run, RunOptions, Slot, Step,
    Trace, Value,
};
use crate::sandbox::{Ending, Finished, Job, Limits, Sleep};
use crate::visible;

const PROGRAM: &str = "./driver";
const SETUP_FAILED: i32 = 97;
const LOADER_FAILED: i32 = 127;
/// A hurried call gets this fraction of its time.
const HURRY: u32 = 10;

/// A driver that is ready to run.
#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub assignment: &'a ClassAssignment,
    pub compiler: &'a Compiler<'a>,
    pub binary: &'a [u8],
    pub servers: &'a Servers,
    /// Each probe's number in the driver.
    pub probes: &'a BTreeMap<Probe, usize>,
    pub budget: &'a Budget,
    pub memory: Option<&'a MemoryCheck>,
    /// The CPU time that one call may take.
    pub call_time: Duration,
    /// The numbers of the mutants that are switched on, with spaces between them.
    pub switches: &'a str,
}

/// For each type of object, the fields that the driver can read, each with its probe's number.
type ReadableFields = IndexVec<ObjectType, Vec<(FieldId, usize)>>;

impl Execution<'_> {
    fn start(&self) -> Result<Server> {
        let each_call = &self.assignment.run_limits;
        let scratch = self.compiler.sandbox.scratch()?;
        self.assignment.data.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes))?;
        scratch.write_program(PROGRAM, self.binary)?;
        // The driver holds each call to the assignment's limits. These are for what gets past it.
        let limits = Limits {
            cpu_seconds: self.budget.left().as_secs() + 10 * each_call.cpu_seconds,
            wall_seconds: 3 * self.assignment.budget_seconds + 10 * each_call.wall_seconds,
            memory_mb: 2 * each_call.memory_mb + 96,
            processes: 4 * each_call.processes + 9,
            disk_mb: each_call.disk_mb + 512,
            ..*each_call
        };
        let toolchain = self.compiler.toolchain().clone().setting(switches::VARIABLE, self.switches);
        let toolchain = &self.memory.into_iter().fold(toolchain, |plain, memory| memory.configured(plain));
        let job = Job { program: Path::new(PROGRAM), arguments: &[], scratch: &scratch, toolchain, limits: &limits };
        Server::new(self.compiler.sandbox.connect(&job, Sleep::Real)?, scratch)
    }

    fn run_once(&self, request: &[u8]) -> Result<Finished> {
        let finished = if self.assignment.data.is_empty() {
            self.servers.ask(request, || self.start())?
        } else {
            // An earlier request may have written to these files.
            self.start()?.ask(request)?.0
        };
        self.budget.spend(finished.cpu);
        Ok(finished)
    }

    /// `convert` is as for `Log::read`.
    pub fn run<Case>(
        &self,
        request: &Request<'_>,
        options: &RunOptions,
        convert: &dyn Fn(usize, Vec<Reply>) -> Option<Case>,
    ) -> Result<Log<Case>> {
        let call_time = if options.is_hurried { self.call_time / HURRY } else { self.call_time };
        let request = request.bytes(self.assignment, call_time, self.budget.left(), options);
        let mut finished = self.run_once(&request)?;
        let mut log = Log::read(&finished.stdout, convert);
        // A kill from outside does not come twice; one from the student's code does.
        let has_signal = log.faults.iter().any(|fault| matches!(fault, Fault::Signal(_)));
        if has_signal || matches!(finished.ending, Ending::Signalled(_)) {
            finished = self.run_once(&request)?;
            log = Log::read(&finished.stdout, convert);
        }
        let waits = log.faults.iter().filter(|fault| **fault == Fault::Exceeded(Limit::Wall)).count() as u64;
        self.budget.spend(Duration::from_secs(waits * self.assignment.run_limits.wall_seconds));
        log.at_start = match finished.ending {
            Ending::Exited(0) => log.at_start,
            Ending::Exceeded(Limit::Cpu | Limit::Wall) => Some(Fault::OutOfTime),
            Ending::Exceeded(limit) => Some(Fault::Exceeded(limit)),
            Ending::Signalled(signal) => Some(Fault::Signal(signal)),
            Ending::Exited(code @ (SETUP_FAILED | LOADER_FAILED)) => {
                let said = visible::clipped(String::from_utf8_lossy(&finished.stderr).trim(), 300);
                bail!("the test driver did not start (exit {code}): {said}")
            }
            Ending::Exited(_) => Some(Fault::Exited),
        };
        Ok(log)
    }

    pub fn run_scripts(&self, api: &Api, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let readable = &self.readable_fields(api);
        let mut request = Request::default();
        for script in scripts {
            request.add_case(&self.calls(api, script, readable, options));
        }
        let trace = |index: usize, replies| Some(self.trace(api, scripts.get(index)?, readable, replies));
        let Log { cases: mut traces, at_start, .. } = self.run(&request, options, &trace)?;
        traces.resize_with(scripts.len(), Trace::new);
        Ok(Run { traces, stopped_by: at_start })
    }

    fn readable_fields(&self, api: &Api) -> ReadableFields {
        let mut readable = ReadableFields::new();
        for (r#type, fields) in api.fields_of.iter_enumerated() {
            let class = self.assignment.object_types[r#type].class;
            let probed =
                fields.iter().filter_map(|&field| Some((field, *self.probes.get(&Probe::Read(class, field))?)));
            readable.push(probed.collect());
        }
        readable
    }

    /// Each step that can be made, followed by the reading of each field.
    fn calls<'s>(
        &self,
        api: &Api,
        script: &'s [Step],
        readable: &ReadableFields,
        options: &RunOptions,
    ) -> Vec<Call<'s>> {
        let mut calls = Vec::with_capacity(script.len() * (1 + api.fields.len()));
        let mut objects = Objects::default();
        for step in script {
            let Some(&probe) = self.probes.get(&Probe::Call(step.operation)) else { break };
            let operation = &api.operations[step.operation];
            calls.push(Call {
                probe,
                member: Some(operation.callable),
                receiver: step.receiver,
                result: step.result.zip(operation.creates()),
                is_zeroed: options.zeroed.contains(&operation.callable),
                arguments: &step.arguments,
            });
            if api.fields.is_empty() {
                continue;
            }
            objects.apply(api, step);
            for (slot, r#type) in objects.all() {
                for &(_, probe) in &readable[r#type] {
                    calls.push(Call { probe, receiver: Some(slot), ..Call::default() });
                }
            }
        }
        calls
    }

    /// `replies` answer the `calls` of the script.
    fn trace(&self, api: &Api, script: &[Step], readable: &ReadableFields, replies: Vec<Reply>) -> Trace {
        let mut replies = replies.into_iter();
        let mut trace = Trace::with_capacity(script.len());
        let mut files = BTreeMap::new();
        let mut objects = Objects::default();
        for step in script {
            let Some(mut reply) = replies.next() else { break };
            let before = mem::replace(&mut files, mem::take(&mut reply.changed_files));
            let mut observation = self.observation(step, reply);
            observation.written = files.clone();
            observation.written.retain(|name, content| before.get(name) != Some(content));
            if !api.fields.is_empty() {
                objects.apply(api, step);
            }
            for (slot, r#type) in objects.all() {
                observation.fields.reserve_exact(readable[r#type].len());
                for (&(field, _), reply) in readable[r#type].iter().zip(&mut replies) {
                    observation.fields.extend(self.reading(slot, field, reply.answer));
                }
            }
            let has_failed = matches!(observation.outcome, Outcome::Failed(_));
            trace.push(observation);
            if has_failed {
                break;
            }
        }
        trace
    }

    /// There is none if it is not worth comparing. A field of quite another type is seen through its getter.
    fn reading(&self, slot: Slot, field: FieldId, answer: Answer) -> Option<Reading> {
        let value = match answer {
            Answer::Value(value) => Some(self.assignment.conformed(value, &self.assignment.fields[field].data)?),
            Answer::Unknown => return None,
            _ => None,
        };
        Some(Reading { slot, field, value })
    }

    /// The part of an argument's value after a call that is compared.
    fn output(&self, step: &Step, place: usize, value: Value, outcome: &Outcome) -> Option<Value> {
        let assignment = self.assignment;
        let argument = assignment.calling(step.operation).arguments.get(place)?;
        if argument.passing == Passing::InStream {
            // Any other function may read to the end, where every stream fails.
            let reads_one_value = assignment.members[assignment.operations[step.operation].member].name == "operator>>";
            return (reads_one_value || argument.may_fail).then_some(value);
        }
        let mut value = assignment.conformed(value, &argument.data())?;
        if let (true, Value::List(items), Outcome::Returned(Value::Int(length))) =
            (argument.is_shortened, &mut value, outcome)
        {
            items.truncate(usize::try_from(*length).unwrap_or(0));
        }
        Some(value)
    }

    fn observation(&self, step: &Step, reply: Reply) -> Observation {
        let assignment = self.assignment;
        let calling = assignment.calling(step.operation);
        let Operation { instance, is_assignment, .. } = assignment.operations[step.operation];
        let outcome = match (reply.answer, &calling.returns) {
            (Answer::Failed(fault), _) => Outcome::Failed(fault),
            (Answer::Threw(name), _) => Outcome::Threw(name),
            _ if is_assignment => Outcome::Done,
            (Answer::Value(value), _) if poison::has_unset_real(&value) => {
                Outcome::Failed(Fault::Memory(MemoryError::Unset))
            }
            (Answer::Value(Value::Null), Returns::NewObject(_)) => Outcome::Returned(Value::Null),
            (Answer::Value(value), Returns::Value(r#type)) => {
                assignment.conformed_in(instance, value, r#type).map_or(Outcome::Unreadable, Outcome::Returned)
            }
            (_, Returns::Value(_)) => Outcome::Unreadable,
            _ => Outcome::Done,
        };
        let mut outputs = Vec::new();
        for (place, value) in reply.outputs {
            outputs.extend(self.output(step, place, value, &outcome).map(|value| (place, value)));
        }
        // How many blocks an object has is the student's own choice.
        let mut leaked = reply.leaked;
        if leaked > 1 && (step.result.is_some() || !step.inputs().is_empty()) {
            leaked = 1;
        }
        let reached = reply.marks.into_iter().map(marks::rounded).collect();
        Observation { outcome, printed: reply.printed, outputs, leaked, reached, ..Observation::default() }
    }
}
