//! What a driver is started with, and what it is asked.
//!
//! A request begins with 32-bit words: the header, each case as a count and its calls, and a table with the place of
//! each case. Then come the values of the arguments, and last the setup's. An argument is the offset of its value.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::values::encode;
use crate::model::{CallableId, ObjectType, RunOptions, Slot, Step, Value};
use crate::sandbox::{Limits, Sleep, Toolchain};

const HEADER_WORDS: usize = 16;
const NO_MEMBER: u32 = 4095;

/// How a driver is started, and what each of its calls may use.
#[derive(Clone)]
pub struct Config {
    /// Its last word names the file to which `program` is written.
    pub command: Vec<String>,
    pub program: Arc<[u8]>,
    /// The files that the calls find in their folder.
    pub data: BTreeMap<String, Vec<u8>>,
    pub toolchain: Toolchain,
    pub sleep: Sleep,
    /// For the driver's whole life, and so for what gets past it. The budget is added to its CPU time.
    pub job_limits: Limits,
    /// An older driver is not asked again, since its job's limits would leave too little. With none, it never gets old.
    pub kept_for: Option<Duration>,
    /// The driver holds each call to these, but for the CPU time.
    pub call_limits: Limits,
    pub call_time: Duration,
    /// A hurried call gets this fraction of its time.
    pub hurry: u32,
    /// What a driver that goes on after a call was stopped gives that function from then on.
    pub time_after_stall: Duration,
}

/// What a driver must know of the code before it calls any.
pub struct Setup {
    pub expects_exceptions: bool,
    pub watches_files: bool,
    /// The code itself, for a driver that is not built with it.
    pub code: Option<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Call<'a> {
    /// The driver's number for what it is to do.
    pub probe: usize,
    /// There is none when none of the student's functions is called.
    pub member: Option<CallableId>,
    pub receiver: Option<Slot>,
    pub result: Option<(Slot, ObjectType)>,
    pub is_zeroed: bool,
    /// It may run for as long as one of the instructor's examples.
    pub is_example: bool,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    /// For a driver that numbers its operations as the engine does, and needs no types of objects.
    pub fn of(step: &'a Step, member: CallableId, is_example: bool) -> Self {
        Self {
            probe: step.operation.index(),
            member: Some(member),
            receiver: step.receiver,
            result: step.result.map(|slot| (slot, ObjectType::new(0))),
            is_zeroed: false,
            is_example,
            arguments: &step.arguments,
        }
    }

    /// The words that come before its arguments.
    fn words(&self) -> [u32; 3] {
        let member = self.member.map_or(NO_MEMBER, |member| (member.index() as u32).min(NO_MEMBER - 1));
        let receiver = self.receiver.map_or(0, |slot| slot.index() as u32);
        let (result, r#type) = self.result.map_or((0, 0), |(slot, it)| (slot.index() as u32, it.index() as u32));
        let flags = u32::from(self.result.is_some()) | u32::from(self.is_zeroed) << 1 | u32::from(self.is_example) << 2;
        let count = self.arguments.len() as u32;
        [self.probe as u32 | member << 20, receiver | result << 16, r#type | count << 16 | flags << 24]
    }
}

/// The cases of one run. Each is encoded as it is added, since a suite has far too many calls to keep them all.
#[derive(Default)]
pub struct Request {
    /// The word at which each case starts.
    starts: Vec<u32>,
    calls: Vec<u32>,
    values: Vec<u8>,
}

impl<'a, Case: AsRef<[Call<'a>]>> FromIterator<Case> for Request {
    fn from_iter<Cases: IntoIterator<Item = Case>>(cases: Cases) -> Self {
        let Self { mut starts, mut calls, mut values } = Self::default();
        let mut offsets: HashMap<&Value, u32> = HashMap::new();
        for case in cases {
            starts.push((HEADER_WORDS + calls.len()) as u32);
            calls.push(case.as_ref().len() as u32);
            for call in case.as_ref() {
                calls.extend(call.words());
                for value in call.arguments {
                    calls.push(*offsets.entry(value).or_insert_with(|| {
                        let offset = values.len() as u32;
                        encode(value, &mut values);
                        offset
                    }));
                }
            }
        }
        Self { starts, calls, values }
    }
}

impl Request {
    pub(super) fn bytes(&self, config: &Config, setup: &Setup, options: &RunOptions, budget: Duration) -> Vec<u8> {
        let limits = &config.call_limits;
        let call_time = if options.is_hurried { config.call_time / config.hurry } else { config.call_time };
        let table = HEADER_WORDS + self.calls.len();
        let header: [u64; HEADER_WORDS] = [
            call_time.as_millis() as u64,
            call_time.min(config.time_after_stall).as_millis() as u64,
            limits.wall_seconds * 1000,
            limits.memory_mb,
            limits.output_kb,
            limits.disk_mb,
            limits.processes,
            budget.as_millis() as u64,
            options.is_isolated.into(),
            options.is_persistent.into(),
            setup.expects_exceptions.into(),
            setup.watches_files.into(),
            self.starts.len() as u64,
            table as u64,
            (table + self.starts.len()) as u64,
            self.values.len() as u64,
        ];
        let header = header.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let words = [&header[..], &self.calls, &self.starts].concat();
        let mut bytes = words.into_iter().map(u32::to_ne_bytes).collect::<Vec<_>>().into_flattened();
        bytes.extend(&self.values);
        setup.code.iter().for_each(|code| encode(code, &mut bytes));
        bytes
    }
}
