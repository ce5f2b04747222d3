//! A student's classes, linked with the driver and ready to run.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::explain;
use super::fault::Fault;
use super::protocol::{self, Answer, Call, Log, Manner, Reply};
use crate::assignment::ClassId;
use crate::languages::cpp::SubmissionRun;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::build::Executable;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::interface::Facts;
use crate::sandbox::{Ending, Finished, Job, Limit, Limits};
use crate::visible;

const PROGRAM: &str = "./driver";
const SETUP_FAILED: i32 = 97;
const LOADER_FAILED: i32 = 127;

pub struct Program<'a> {
    pub submission: &'a SubmissionRun<'a>,
    pub binding: Binding<'a>,
    pub binary: Vec<u8>,
    /// Each probe's number in the driver.
    pub operations: BTreeMap<Probe, usize>,
    /// Probes that did not compile, each with the compiler's reason.
    pub left_out: BTreeMap<Probe, String>,
}

impl<'a> Program<'a> {
    pub fn new(submission: &'a SubmissionRun<'a>, executable: Executable<'a>) -> Self {
        let Executable { binding, binary, operations, left_out } = executable;
        Self { submission, binding, binary, operations, left_out }
    }

    pub fn run_once(&self, request: &[u8]) -> Result<Finished> {
        let (submission, each_call) = (self.submission, &self.submission.assignment.run_limits);
        let scratch = submission.grader.sandbox.scratch()?;
        scratch.write_program(PROGRAM, &self.binary)?;
        scratch.write("request", request)?;
        // The driver holds each call to the assignment's limits. These are for what gets past it.
        let limits = Limits {
            cpu_seconds: submission.builder.budget.left().as_secs() + 10 * each_call.cpu_seconds,
            wall_seconds: 3 * submission.assignment.budget_seconds + 10 * each_call.wall_seconds,
            memory_mb: 2 * each_call.memory_mb + 64,
            processes: 4 * each_call.processes + 8,
            disk_mb: each_call.disk_mb + 512,
            output_kb: 128 * 1024,
        };
        let job = Job {
            program: Path::new(PROGRAM),
            arguments: &[],
            scratch: &scratch,
            toolchain: submission.grader.tools.compiler.toolchain(),
            limits: &limits,
        };
        submission.grader.sandbox.run(&job).inspect(|finished| submission.builder.budget.spend(finished.cpu))
    }

    pub fn run(&self, cases: &[Vec<Call<'_>>], isolated: bool) -> Result<Log<'a>> {
        // What one case leaves in a static variable must not count against the next, when the solution's does not.
        let must_isolate = self.submission.grader.oracle.as_ref().is_some_and(|oracle| oracle.is_isolated);
        self.run_with(cases, Manner { is_isolated: isolated || must_isolate, is_forgiving: false })
    }

    pub fn run_with(&self, cases: &[Vec<Call<'_>>], manner: Manner) -> Result<Log<'a>> {
        let (assignment, budget) = (self.submission.assignment, &self.submission.builder.budget);
        let request = protocol::request(assignment, cases, budget.left(), manner);
        self.read(&request, self.run_once(&request)?)
    }

    /// The log of a run of `request`.
    pub fn read(&self, request: &[u8], mut finished: Finished) -> Result<Log<'a>> {
        let (assignment, budget) = (self.submission.assignment, &self.submission.builder.budget);
        let mut log = Log::new(assignment, mem::take(&mut finished.stdout));
        // A kill from outside does not come twice; one from the student's code does.
        if matches!(finished.ending, Ending::Signalled(_))
            || log.faults.iter().chain(&log.at_start).any(|fault| matches!(fault, Fault::Signal(_)))
        {
            finished = self.run_once(request)?;
            log = Log::new(assignment, mem::take(&mut finished.stdout));
        }
        let waits = log.faults.iter().filter(|fault| **fault == Fault::Exceeded(Limit::Wall)).count();
        budget.spend(Duration::from_secs(waits as u64 * assignment.run_limits.wall_seconds));
        let out_of_time = Some(Fault::OutOfTime(assignment.budget_seconds));
        log.at_start = match (finished.ending, log.at_start.take()) {
            (Ending::Exceeded(Limit::Cpu | Limit::Wall), _) | (Ending::Exited(0), Some(Fault::OutOfTime(_))) => {
                out_of_time
            }
            (Ending::Exited(0), at_start) => at_start,
            (Ending::Exceeded(limit), _) => Some(Fault::Exceeded(limit)),
            (Ending::Signalled(signal), _) => Some(Fault::Signal(signal)),
            (Ending::Exited(code @ (SETUP_FAILED | LOADER_FAILED)), _) => {
                bail!(
                    "the test driver did not start (exit {code}): {}",
                    visible::clipped(String::from_utf8_lossy(&finished.stderr).trim(), 300)
                )
            }
            (Ending::Exited(_), _) => Some(Fault::Exited),
        };
        Ok(log)
    }

    /// What stops the program before `main`, in words.
    pub fn failure_to_start(&self) -> Result<Option<String>> {
        let fault = self.run(&[Vec::new()], false)?.at_start.filter(|fault| !matches!(fault, Fault::OutOfTime(_)));
        Ok(fault.map(|fault| fault.describe(&self.submission.assignment.run_limits)))
    }

    /// What the compiler found out about the declarations.
    pub fn facts(&self) -> Result<Facts> {
        let is_fact =
            |(probe, _): &(&Probe, &usize)| !matches!(probe, Probe::Call(..) | Probe::Read(..) | Probe::Destroy(_));
        let (probes, operations): (Vec<Probe>, Vec<usize>) = self.operations.iter().filter(is_fact).unzip();
        let ask = |operation| vec![Call { operation, member: None, slot: 0, class: ClassId::new(0), arguments: &[] }];
        let log = self.run(&operations.into_iter().map(ask).collect::<Vec<_>>(), false)?;
        let fact = |(index, probe)| match log.replies(index).next()? {
            Reply::Done { answer: Answer::Value(value), .. } => Some((probe, value)),
            _ => None,
        };
        let values = probes.into_iter().enumerate().filter_map(fact).collect();
        Ok(Facts {
            values,
            unknown_because: log.at_start.map(|fault| explain::stopped(self.submission.assignment, &fault)),
        })
    }
}
