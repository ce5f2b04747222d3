//! Runs a built driver, and turns its log into traces.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use anyhow::Result;
use index_vec::IndexVec;

use super::poison;
use crate::driver::{Answer, Budget, Call, Config, Host, Reply, Setup};
use crate::languages::cpp::assignment::{self, ClassAssignment, Operation, Passing, Reference, Returns};
use crate::languages::cpp::build::tools::BuildTools;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::mutation::{coverage, switches};
use crate::languages::cpp::toolchain::diagnostics;
use crate::model::script::Objects;
use crate::model::{
    Api, Fault, FieldId, MemoryError, ObjectType, Observation, Outcome, Reading, Run, RunOptions, Slot, Step, Trace,
    Value,
};
use crate::sandbox::{Limits, Sleep};

const HURRY: u32 = 10;
/// The solution gets a fifth of a call's time, so that what it answers leaves a student's slower code room.
const SOLUTIONS_SHARE: u32 = 5;
const KEPT_FOR: Duration = Duration::from_secs(2);

/// A driver that is ready to run. It forks a new worker after each that ends, so one request is enough for any run.
pub struct Binary<'a> {
    assignment: &'a ClassAssignment,
    host: Host<'a>,
    /// Each probe's number in the driver.
    pub probes: BTreeMap<Probe, usize>,
}

/// For each type of object, the fields that the driver can read, each with its probe's number.
type ReadableFields = IndexVec<ObjectType, Vec<(FieldId, usize)>>;

impl<'a> Binary<'a> {
    pub fn new(assignment: &'a ClassAssignment, tools: &BuildTools<'a>, program: Vec<u8>, probes: Vec<Probe>) -> Self {
        let call_limits = assignment.run_limits;
        let call_time = Duration::from_secs(call_limits.cpu_seconds);
        let toolchain = tools.compiler.toolchain().clone().setting(switches::VARIABLE, "");
        let config = Config {
            command: vec!["./driver".to_owned()],
            program: program.into(),
            data: assignment.data.clone(),
            toolchain: tools.memory.iter().fold(toolchain, |plain, memory| memory.configured(plain)),
            sleep: Sleep::Real,
            job_limits: Limits {
                cpu_seconds: 10 * call_limits.cpu_seconds,
                wall_seconds: 3 * assignment.budget_seconds + 10 * call_limits.wall_seconds,
                memory_mb: 2 * call_limits.memory_mb + 96,
                processes: 4 * call_limits.processes + 9,
                disk_mb: call_limits.disk_mb + 512,
                ..call_limits
            },
            // An earlier request may have written to the data.
            kept_for: Some(if assignment.data.is_empty() { KEPT_FOR } else { Duration::ZERO }),
            call_limits,
            call_time,
            hurry: HURRY,
            time_after_stall: call_time / SOLUTIONS_SHARE,
        };
        Self {
            assignment,
            host: Host::new(tools.compiler.sandbox, config),
            probes: probes.into_iter().zip(0..).collect(),
        }
    }

    /// The same program with the solution's time for each call, and with some of its mutants switched on.
    pub fn as_solution(&self, mutants: &[usize]) -> Self {
        let mut host = self.host.another();
        let numbers: Vec<String> = mutants.iter().map(usize::to_string).collect();
        host.config.toolchain = host.config.toolchain.setting(switches::VARIABLE, &numbers.join(" "));
        host.config.call_time = host.config.time_after_stall;
        Self { host, probes: self.probes.clone(), ..*self }
    }

    fn setup(&self) -> Setup {
        let expects_exceptions = self.assignment.reference == Reference::Solution;
        Setup { expects_exceptions, watches_files: self.assignment.checks_files, code: None }
    }

    /// What the probes tell of the declarations, and what stopped the program if anything did.
    pub fn facts(&self, budget: &Budget) -> Result<(BTreeMap<Probe, Value>, Option<Fault>)> {
        let probes = || self.probes.iter().filter(|(probe, _)| probe.is_fact());
        let request = probes().map(|(_, &probe)| [Call { probe, ..Call::default() }]).collect();
        let answer = |_, replies: Vec<Reply>| Some(replies.into_iter().next().unwrap_or_default().answer);
        let log = self.host.run(&self.setup(), &request, &RunOptions::default(), budget, &answer)?;
        let value = |((&probe, _), answer)| if let Answer::Value(value) = answer { Some((probe, value)) } else { None };
        Ok((probes().zip(log.cases).filter_map(value).collect(), log.stopped_by.map(|it| it.fault)))
    }

    pub fn run(&self, api: &Api, scripts: &[&[Step]], options: &RunOptions, budget: &Budget) -> Result<Run> {
        let readable = &self.readable_fields(api);
        let request = scripts.iter().map(|script| self.calls(api, script, readable, options)).collect();
        let trace = |index: usize, replies| Some(self.trace(api, scripts.get(index)?, readable, replies));
        let mut log = self.host.run(&self.setup(), &request, options, budget, &trace)?;
        log.cases.resize_with(scripts.len(), Trace::new);
        Ok(Run { traces: log.cases, stopped_by: log.stopped_by.map(|it| it.fault) })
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
                is_example: false,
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
        let mut objects = Objects::default();
        for step in script {
            let Some(reply) = replies.next() else { break };
            let mut observation = self.observation(step, reply);
            if !api.fields.is_empty() {
                objects.apply(api, step);
            }
            for (slot, r#type) in objects.all() {
                observation.fields.reserve_exact(readable[r#type].len());
                for (&(field, _), reply) in readable[r#type].iter().zip(&mut replies) {
                    observation.fields.extend(self.reading(slot, field, reply.answer));
                }
            }
            let has_failed = observation.outcome.has_failed();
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

    fn observation(&self, step: &Step, mut reply: Reply) -> Observation {
        let assignment = self.assignment;
        let calling = assignment.calling(step.operation);
        let Operation { member, instance, is_assignment, .. } = assignment.operations[step.operation];
        let outcome = match (mem::take(&mut reply.answer), &calling.returns) {
            (Answer::Failed(fault), _) => Outcome::Failed(fault),
            (Answer::Threw(exception), _) => Outcome::Threw(diagnostics::readable(exception.class())),
            _ if is_assignment => Outcome::Done,
            (Answer::Value(value), _) if poison::has_unset_real(&value) => {
                Outcome::Failed(Fault::Memory(MemoryError::Unset))
            }
            (Answer::Value(Value::Int(number)), _)
                if assignment.members[member].reading == Some(assignment::Reading::Sign) =>
            {
                Outcome::Returned(Value::Int(number.signum()))
            }
            (Answer::Value(Value::Null), Returns::NewObject(_)) => Outcome::Returned(Value::Null),
            (Answer::Value(value), Returns::Value(r#type)) => {
                assignment.conformed_in(instance, value, r#type).map_or(Outcome::Unreadable, Outcome::Returned)
            }
            (_, Returns::Value(_)) => Outcome::Unreadable,
            _ => Outcome::Done,
        };
        let compared = |(place, value)| Some((place, self.output(step, place, value, &outcome)?));
        reply.outputs = reply.outputs.into_iter().filter_map(compared).collect();
        // How many blocks an object has is the student's own choice.
        if reply.leaked > 1 && (step.result.is_some() || !step.inputs().is_empty()) {
            reply.leaked = 1;
        }
        reply.coverage = reply.coverage.into_iter().map(coverage::rounded).collect();
        reply.observation(outcome)
    }
}
