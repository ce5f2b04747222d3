//! The sandbox on Linux.
//!
//! The grader starts itself again as a supervisor, which has one thread and so may fork freely. That takes one job at a
//! time, and each comes with a socket to the grader. The socket carries the report back, and it closes when the grader
//! dies, however that happens; the supervisor then kills the job.

mod broker;
mod channel;
mod child;
mod descriptors;
mod filter;
mod identity;
mod mounts;
mod supervisor;
mod supervisors;
mod terminal;
mod usage;
mod waiting;

use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};

use super::{Ending, Finished, Limit, Plan};
pub use channel::Channel;
pub use identity::is_root;
pub use supervisors::Supervisors;
pub use terminal::Terminal;

const SUPERVISE: &str = "--internal-supervise";

/// How the job ended and the CPU time that it used, or why it could not be run.
type Report = Result<(Ending, Duration), String>;

/// Turns a system call's -1 into the error that it set.
fn checked<T: Copy + Into<i64>>(what: &str, result: T) -> Result<T> {
    if result.into() == -1 { Err(io::Error::last_os_error()).context(what.to_owned()) } else { Ok(result) }
}

/// Does not return if this process was started as a supervisor.
pub fn supervise_if_asked() {
    if env::args_os().nth(1).is_some_and(|first| first == SUPERVISE) {
        std::process::exit(supervisor::supervise().is_err().into());
    }
}

/// Reads a job's output to its end, and stops the job once there is more than `most` bytes of it.
fn collect(pipe: PipeReader, most: u64, lifeline: &UnixStream) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        lifeline.shutdown(Shutdown::Write)?;
    }
    Ok(bytes)
}

pub fn run(supervisors: &Supervisors, plan: &Plan) -> Result<Finished> {
    let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
    let mut supervisor = supervisors.start(plan, to_stdout, to_stderr)?;
    let lifeline = &supervisor.lifeline;
    let most = plan.limits.output_kb * 1024;
    let (stdout, stderr) = thread::scope(|scope| {
        let stderr = scope.spawn(|| collect(stderr, most, lifeline));
        (collect(stdout, most, lifeline), stderr.join())
    });
    let stdout = stdout?;
    let stderr = stderr.map_err(|_| anyhow!("cannot read a child's output"))??;
    let (ending, cpu) = supervisor.finish()?;
    let ending = if stdout.len().max(stderr.len()) as u64 > most { Ending::Exceeded(Limit::Output) } else { ending };
    Ok(Finished { ending, cpu, stdout, stderr })
}
