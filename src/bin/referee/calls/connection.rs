//! Runs scripts in a driver that lasts, and that is sent the code with each request, as those of Python and Java are.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{Noise, SECONDS_PER_MUTANT};
use crate::driver::{Answer, Budget, Call, Config, Exception, Host, Reply, Setup};
use crate::manifest::Files;
use crate::model::{CallableId, Fault, OperationId, Outcome, RunOptions, Step, Trace, Value};
use crate::sandbox::{Limits, Sandbox, Sleep, Toolchain};

/// The calls have their own limits. A driver lasts for as long as there is work.
pub const LIFETIME_SECONDS: u64 = 1_000_000;
const HURRY: u32 = 20;

/// What a language makes of its driver's reply to a call.
pub trait Replies: Sync {
    fn callable(&self, operation: OperationId) -> CallableId;
    /// Whether what it prints is part of its answer.
    fn prints(&self, operation: OperationId) -> bool;
    fn reads_input(&self, operation: OperationId) -> bool;
    /// Of a call that came back with `value`.
    fn outcome(&self, step: &Step, value: Value) -> Outcome;
    /// What each argument that the callee could change holds afterwards. The driver sends only those that `changed`.
    fn outputs(&self, step: &Step, changed: Vec<(usize, Value)>) -> Vec<(usize, Value)>;
}

/// Some code, and how its calls are to be taken.
pub trait Code {
    fn setup(&self) -> &Setup;
    /// Whether a step may take as long as one of an example.
    fn is_example(&self, script: &[Step], step: &Step) -> bool;
    fn on_exception(&self, step: &Step, exception: &Exception) -> Outcome;
    /// Where what it prints by mistake is noted. A solution makes no such mistake.
    fn noise(&self) -> Option<&Noise<'_>>;
}

pub struct Connection<'a> {
    replies: &'a dyn Replies,
    pub host: Host<'a>,
    pub budget: Arc<Budget>,
}

/// For a driver whose calls have `limits`. Its language adds what the runtime itself needs to the limits of the job.
pub fn lasting(command: Vec<String>, program: Arc<[u8]>, data: Files, toolchain: Toolchain, limits: Limits) -> Config {
    let data_mb = data.values().map(|bytes| bytes.len() as u64).sum::<u64>() >> 20;
    let call_time = Duration::from_secs(limits.cpu_seconds);
    Config {
        command,
        program,
        data,
        toolchain,
        sleep: Sleep::Real,
        job_limits: Limits {
            cpu_seconds: LIFETIME_SECONDS,
            wall_seconds: LIFETIME_SECONDS,
            disk_mb: limits.disk_mb + data_mb,
            ..limits
        },
        kept_for: None,
        call_limits: limits,
        call_time,
        hurry: HURRY,
        time_after_stall: call_time / HURRY,
    }
}

impl<'a> Connection<'a> {
    pub fn new(replies: &'a dyn Replies, sandbox: &'a Sandbox, config: Config, budget_seconds: u64) -> Self {
        Self { replies, host: Host::new(sandbox, config), budget: Arc::new(Budget::new(budget_seconds)) }
    }

    /// One with the same budget. Nothing that runs there can be kept for a later run here.
    pub fn apart(&self) -> Self {
        Self { host: self.host.another(), budget: Arc::clone(&self.budget), ..*self }
    }

    /// One with a budget of its own that uses the same drivers.
    pub fn for_a_mutant(&self) -> Self {
        Self { host: self.host.sharing_drivers(), budget: Arc::new(Budget::new(SECONDS_PER_MUTANT)), ..*self }
    }

    fn calls<'s>(&self, script: &'s [Step], is_example: impl Fn(&Step) -> bool) -> Vec<Call<'s>> {
        script.iter().map(|step| Call::of(step, self.replies.callable(step.operation), is_example(step))).collect()
    }

    /// It ends at the first step that failed.
    fn trace(&self, code: &dyn Code, script: &[Step], replies: Vec<Reply>) -> Trace {
        let mut trace = Trace::with_capacity(script.len());
        // The code that is graded shares a process with the log, so a call that has no reply fails.
        for (step, mut reply) in script.iter().zip(replies.into_iter().chain([Reply::default()])) {
            let outcome = match &mut reply.answer {
                Answer::Value(Value::Object(_)) if step.result.is_some() => Outcome::Done,
                Answer::Value(value) => self.replies.outcome(step, mem::replace(value, Value::Null)),
                Answer::Threw(exception) => code.on_exception(step, exception),
                Answer::Failed(fault) => Outcome::Failed(fault.clone()),
                _ => Outcome::Failed(Fault::Unanswered),
            };
            let changed = mem::take(&mut reply.outputs);
            if !matches!(outcome, Outcome::Threw(_)) {
                reply.outputs = self.replies.outputs(step, changed);
            }
            if !reply.printed.is_empty() && !self.replies.prints(step.operation) {
                let printed = mem::take(&mut reply.printed);
                // A prompt may be printed on a line of its own.
                if let Some(noise) = code.noise().filter(|_| !self.replies.reads_input(step.operation)) {
                    noise.note(script, trace.len(), &printed);
                }
            }
            let is_last = outcome.has_failed() || step.result.is_some() && outcome != Outcome::Done;
            trace.push(reply.observation(outcome));
            if is_last {
                break;
            }
        }
        trace
    }

    /// A script that was given up, or for which there was no time, has an empty trace.
    pub fn run(&self, code: &dyn Code, scripts: &[&[Step]], options: &RunOptions) -> Result<Vec<Trace>> {
        let cases: Vec<_> = scripts.iter().map(|it| self.calls(it, |step| code.is_example(it, step))).collect();
        let answered = self.host.run_all(code.setup(), &cases, options, &self.budget)?;
        let trace = |(script, replies): (&&[Step], Option<_>)| Some(self.trace(code, script, replies?));
        Ok(scripts.iter().zip(answered).map(|it| trace(it).unwrap_or_default()).collect())
    }

    /// The same for a solution, which is called again however often it has crashed.
    pub fn ask(&self, solution: &dyn Code, scripts: &[&[Step]]) -> Result<Vec<Trace>> {
        self.run(solution, scripts, &RunOptions { is_persistent: true, ..RunOptions::default() })
    }

    /// The same for one script, with as much time for each call as an example has.
    pub fn replay(&self, solution: &dyn Code, script: &[Step]) -> Result<Trace> {
        let calls = self.calls(script, |_| true);
        let replies = self.host.run_first(solution.setup(), &[&calls], &RunOptions::default(), &self.budget)?;
        Ok(self.trace(solution, script, replies.concat()))
    }

    /// All that the driver says of the last call of a script.
    pub fn last_reply(&self, code: &dyn Code, script: &[Step], is_hurried: bool) -> Result<Reply> {
        let options = RunOptions { is_hurried, ..RunOptions::default() };
        let replies = self.host.run_first(code.setup(), &[&self.calls(script, |_| false)], &options, &self.budget)?;
        Ok(replies.into_iter().flatten().nth(script.len() - 1).unwrap_or_default())
    }
}
