//! The sandbox on Linux.
//!
//! For each job the grader starts itself again as a supervisor, which has one thread and so may fork
//! freely. The supervisor's standard input is a socket to the grader. It carries the report back, and
//! it closes when the grader dies, however that happens; the supervisor then kills the job.

mod broker;
mod channel;
mod child;
mod filter;
mod identity;
mod mounts;
mod supervisor;
mod terminal;
mod usage;
mod waiting;

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};

use super::{Ending, Finished, Limit, Plan};
pub use channel::Channel;
pub use identity::is_root;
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
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == SUPERVISE) {
        let plan = arguments.next().and_then(|plan| serde_json::from_slice(plan.as_encoded_bytes()).ok());
        std::process::exit(plan.map_or(2, |plan| supervisor::supervise(&plan)));
    }
}

struct Supervisor {
    process: Child,
    lifeline: UnixStream,
}

impl Supervisor {
    fn start(plan: &Plan, stdout: Stdio, stderr: Stdio) -> Result<Self> {
        let (lifeline, far_end) = UnixStream::pair()?;
        let process = Command::new("/proc/self/exe")
            .arg0("referee")
            .args([SUPERVISE, &serde_json::to_string(plan)?])
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(far_end))
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .context("cannot start the sandbox's supervisor")?;
        Ok(Self { process, lifeline })
    }

    fn finish(&mut self) -> Result<(Ending, Duration)> {
        let status = self.process.wait()?;
        let mut reports =
            serde_json::Deserializer::from_reader(io::BufReader::new(&self.lifeline)).into_iter::<Report>();
        let report = reports.next().and_then(Result::ok);
        report
            .ok_or_else(|| anyhow!("the sandbox's supervisor was stopped ({status})"))?
            .map_err(|cause| anyhow!(cause))
    }
}

/// Reads a job's output to its end, and stops the job once there is more than `most` bytes of it.
fn collect(pipe: Option<impl Read>, most: u64, lifeline: &UnixStream) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(most + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > most {
        lifeline.shutdown(Shutdown::Write)?;
    }
    Ok(bytes)
}

pub fn run(plan: &Plan) -> Result<Finished> {
    let mut supervisor = Supervisor::start(plan, Stdio::piped(), Stdio::piped())?;
    let Supervisor { process, lifeline } = &mut supervisor;
    let most = plan.limits.output_kb * 1024;
    let (stdout, stderr) = thread::scope(|scope| {
        let stderr = scope.spawn(|| collect(process.stderr.as_mut(), most, lifeline));
        (collect(process.stdout.as_mut(), most, lifeline), stderr.join())
    });
    let stdout = stdout?;
    let stderr = stderr.map_err(|_| anyhow!("cannot read a child's output"))??;
    let (ending, cpu) = supervisor.finish()?;
    let ending = if stdout.len().max(stderr.len()) as u64 > most { Ending::Exceeded(Limit::Output) } else { ending };
    Ok(Finished { ending, cpu, stdout, stderr })
}
