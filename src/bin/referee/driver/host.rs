//! Starts a driver in the sandbox, keeps it running between requests, and starts it again when it has ended.
//!
//! A request is sent after its length. The reply is frames, each a byte for its kind and then a number: a part of the
//! log and its length, or the end and the CPU time in microseconds. Numbers take eight bytes. Any text between frames is
//! what the driver said on its standard error.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::budget::{Budget, lock};
use super::log::{Exception, Log, Reply};
use super::request::{Config, Request, Setup};
use crate::model::{Callables, Fault, RunOptions};
use crate::sandbox::{Channel, Ending, Finished, Job, Limit, Limits, Sandbox, Scratch};
use crate::visible;

const LOG_FRAME: u8 = 1;
const END_FRAME: u8 = 2;
const LONGEST_REPLY: u64 = 128 << 20;
const SETUP_FAILED: i32 = 97;
const LOADER_FAILED: i32 = 127;

pub struct Host<'a> {
    sandbox: &'a Sandbox,
    pub config: Config,
    /// The drivers that are waiting for a request.
    idle: Arc<Mutex<Vec<Process>>>,
    /// These have had their whole time once, and did not return.
    pub(super) looping: Mutex<Callables>,
}

/// A driver that runs in a sandbox.
struct Process {
    channel: Channel,
    started: Instant,
    /// By the requests that it has answered.
    cpu_used: Duration,
    _scratch: Scratch,
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Reads up to the end frame, and gives its CPU time.
fn read_frames(from: &mut impl Read, log: &mut Vec<u8>, said: &mut Vec<u8>) -> io::Result<Duration> {
    loop {
        match read_array(from)? {
            [LOG_FRAME] => {
                let length = u64::from_ne_bytes(read_array(from)?);
                from.take(length).read_to_end(log)?;
            }
            [END_FRAME] => return Ok(Duration::from_micros(u64::from_ne_bytes(read_array(from)?))),
            [other] => said.push(other),
        }
    }
}

impl Process {
    /// Gives the driver back too, unless it has ended.
    fn ask(mut self, request: &[u8]) -> Result<(Finished, Option<Self>)> {
        let asked = Instant::now();
        let length = (request.len() as u64).to_ne_bytes();
        // A driver that cannot start reads nothing, and its reply says why.
        let _ = self.channel.write_all(&length).and_then(|()| self.channel.write_all(request));
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let mut bounded = BufReader::new(&mut self.channel).take(LONGEST_REPLY);
        let answered = read_frames(&mut bounded, &mut stdout, &mut stderr);
        let is_too_long = bounded.limit() == 0;
        let finished = |ending, cpu| Finished { ending, cpu, stdout, stderr };
        Ok(match answered.map_err(|error| error.kind()) {
            Ok(cpu) => {
                self.cpu_used += cpu;
                (finished(Ending::Exited(0), cpu), Some(self))
            }
            _ if is_too_long => (finished(Ending::Exceeded(Limit::Output), asked.elapsed()), None),
            Err(io::ErrorKind::WouldBlock) => (finished(Ending::Exceeded(Limit::Wall), asked.elapsed()), None),
            Err(_) => {
                let (ending, cpu) = self.channel.ending()?;
                (finished(ending, cpu.saturating_sub(self.cpu_used)), None)
            }
        })
    }
}

impl<'a> Host<'a> {
    pub fn new(sandbox: &'a Sandbox, config: Config) -> Self {
        Self { sandbox, config, idle: Arc::default(), looping: Mutex::default() }
    }

    /// One that shares no process and no file with this one.
    pub fn another(&self) -> Self {
        Self { looping: Mutex::new(lock(&self.looping).clone()), ..Self::new(self.sandbox, self.config.clone()) }
    }

    /// One that uses the same drivers for other code, and so does not pay again for what they have loaded.
    pub fn sharing_drivers(&self) -> Self {
        Self { idle: Arc::clone(&self.idle), ..Self::new(self.sandbox, self.config.clone()) }
    }

    fn start(&self, budget: &Budget) -> Result<Process> {
        let Config { command, program, data, toolchain, sleep, job_limits, kept_for, .. } = &self.config;
        let scratch = self.sandbox.scratch()?;
        data.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes))?;
        scratch.write_program(&command[command.len() - 1], program)?;
        let limits = &Limits { cpu_seconds: job_limits.cpu_seconds + budget.left().as_secs(), ..*job_limits };
        let (program, arguments) = (Path::new(&command[0]), &command[1..]);
        let job = Job { program, arguments, scratch: &scratch, toolchain, limits };
        let mut channel = self.sandbox.connect(&job, *sleep)?;
        // No limit ends a driver that never gets old, so that one is given up when it has long been silent.
        if kept_for.is_some() {
            channel.wait_for_ever()?;
        }
        Ok(Process { channel, started: Instant::now(), cpu_used: Duration::ZERO, _scratch: scratch })
    }

    /// The reply of a waiting driver, or else of a new one.
    fn ask(&self, request: &[u8], budget: &Budget) -> Result<Finished> {
        let is_young = |it: &Process| self.config.kept_for.is_none_or(|most| it.started.elapsed() < most);
        let waiting = lock(&self.idle).pop();
        let (finished, process) = match waiting.filter(is_young).map(|it| it.ask(request)).transpose()? {
            // It had stopped waiting, or was no longer as new.
            Some((Finished { ending: Ending::Exited(0), .. }, None)) | None => self.start(budget)?.ask(request)?,
            Some(answered) => answered,
        };
        let kept = process.filter(is_young);
        lock(&self.idle).extend(kept);
        budget.spend(finished.cpu);
        Ok(finished)
    }

    /// Sends one request, and charges its time to the budget. `convert` is as for `Log::read`.
    pub fn run<Case>(
        &self,
        setup: &Setup,
        request: &Request,
        options: &RunOptions,
        budget: &Budget,
        convert: &dyn Fn(usize, Vec<Reply>) -> Option<Case>,
    ) -> Result<Log<Case>> {
        let request = request.bytes(&self.config, setup, options, budget.left());
        let mut finished = self.ask(&request, budget)?;
        let mut log = Log::read(&finished.stdout, convert);
        // A kill from outside does not come twice; one from the student's code does.
        let has_signal = log.faults.iter().any(|fault| matches!(fault, Fault::Signal(_)));
        if has_signal || matches!(finished.ending, Ending::Signalled(_)) {
            finished = self.ask(&request, budget)?;
            log = Log::read(&finished.stdout, convert);
        }
        let waits = log.faults.iter().filter(|fault| **fault == Fault::Exceeded(Limit::Wall)).count() as u64;
        budget.spend(Duration::from_secs(waits * self.config.call_limits.wall_seconds));
        let fault = match finished.ending {
            Ending::Exited(0) => return Ok(log),
            Ending::Exceeded(Limit::Cpu | Limit::Wall) => Fault::OutOfTime,
            Ending::Exceeded(limit) => Fault::Exceeded(limit),
            Ending::Signalled(signal) => Fault::Signal(signal),
            Ending::Exited(code @ (SETUP_FAILED | LOADER_FAILED)) => {
                let said = visible::clipped(String::from_utf8_lossy(&finished.stderr).trim(), 300);
                bail!("the test driver did not start (exit {code}): {said}")
            }
            Ending::Exited(_) => Fault::Exited,
        };
        Ok(Log { stopped_by: Some(Exception::of(fault)), has_driver_died: true, ..log })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(kind: u8, number: u64) -> Vec<u8> {
        [&[kind][..], &number.to_ne_bytes()].concat()
    }

    #[test]
    fn the_parts_of_a_log_are_joined_and_kept_apart_from_what_the_driver_says() {
        let parts = [b"warning".to_vec(), frame(LOG_FRAME, 2), vec![END_FRAME, b';'], frame(LOG_FRAME, 1), vec![b'.']];
        let sent = [parts.concat(), frame(END_FRAME, 1500)].concat();
        let (mut log, mut said) = (Vec::new(), Vec::new());
        assert_eq!(read_frames(&mut sent.as_slice(), &mut log, &mut said).unwrap(), Duration::from_micros(1500));
        assert_eq!((&log[..], &said[..]), (&[END_FRAME, b';', b'.'][..], &b"warning"[..]));
    }

    #[test]
    fn a_reply_that_is_cut_short_keeps_the_log_so_far() {
        let sent = [frame(LOG_FRAME, 100), b";.".to_vec()].concat();
        let mut log = Vec::new();
        assert!(read_frames(&mut sent.as_slice(), &mut log, &mut Vec::new()).is_err());
        assert_eq!(log, b";.");
    }
}
