//! The grader's side of its supervisors: it starts them, gives them jobs, and keeps those that can take another.

use std::io::{BufReader, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::super::{Ending, Layer, Plan};
use super::{Report, SUPERVISE, descriptors};

/// It ends when `requests` is closed.
struct Process {
    child: Child,
    requests: UnixStream,
}

#[derive(Clone)]
pub struct Supervisors {
    /// It stands in their command lines, which so show whose they are.
    area: PathBuf,
    idle: Arc<Mutex<Vec<Process>>>,
}

/// One that has a job.
pub struct Supervisor {
    /// It is dropped first, since that stops the job.
    pub lifeline: UnixStream,
    pub id: u32,
    process: Option<Process>,
    /// Where it waits afterwards, if it may have another job.
    others: Option<Supervisors>,
}

impl Process {
    fn start(area: &Path) -> Result<Self> {
        let (requests, far_end) = UnixStream::pair()?;
        let mut command = Command::new("/proc/self/exe");
        command.arg0("referee").arg(SUPERVISE).arg(area).env_clear().process_group(0);
        command.stdin(OwnedFd::from(far_end)).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { child: command.spawn().context("cannot start the sandbox's supervisor")?, requests })
    }

    fn give(mut self, plan: &[u8], standard: [BorrowedFd<'_>; 3]) -> Result<Self> {
        standard.into_iter().try_for_each(|file| descriptors::send(&self.requests, file))?;
        self.requests.write_all(plan).context("cannot reach the supervisor")?;
        Ok(self)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.requests.shutdown(Shutdown::Both);
        let _ = self.child.wait();
    }
}

impl Supervisors {
    pub fn new(area: &Path) -> Self {
        Self { area: area.to_owned(), idle: Arc::default() }
    }

    pub(super) fn start(&self, plan: &Plan, stdout: impl AsFd, stderr: impl AsFd) -> Result<Supervisor> {
        let (lifeline, far_end) = UnixStream::pair()?;
        let standard = [far_end.as_fd(), stdout.as_fd(), stderr.as_fd()];
        let text = serde_json::to_string(plan)? + "\n";
        // The jobs of one supervisor have one user. With these layers nothing that a job owns outlives it.
        let is_shared = plan.layers.has(Layer::Namespaces) && plan.layers.has(Layer::Seccomp);
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop_if(|_| is_shared);
        // One that was waiting may have been killed from outside.
        let process = match idle.map(|process| process.give(text.as_bytes(), standard)) {
            Some(Ok(process)) => process,
            _ => Process::start(&self.area)?.give(text.as_bytes(), standard)?,
        };
        Ok(Supervisor {
            lifeline,
            id: process.child.id(),
            process: Some(process),
            others: is_shared.then(|| self.clone()),
        })
    }
}

impl Supervisor {
    /// Waits until nothing of the job is left. Gives how it ended, and the CPU time that it used.
    pub fn finish(&mut self) -> Result<(Ending, Duration)> {
        let mut process = self.process.take().context("the job has ended already")?;
        let mut reports = serde_json::Deserializer::from_reader(BufReader::new(&self.lifeline)).into_iter::<Report>();
        let Some(Ok(report)) = reports.next() else {
            bail!("the sandbox's supervisor was stopped ({})", process.child.wait()?)
        };
        if let Some(others) = self.others.as_ref().filter(|_| report.is_ok()) {
            others.idle.lock().unwrap_or_else(PoisonError::into_inner).push(process);
        }
        report.map_err(|cause| anyhow!(cause))
    }
}
