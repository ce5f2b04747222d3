//! The only place that starts a process.

mod limits;

use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};

pub use limits::{Limit, Limits};

/// A folder for one child, removed afterwards.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.path().join(name)).with_context(|| format!("cannot read {name}"))
    }

    pub fn write_program(&self, name: &str, bytes: &[u8]) -> Result<()> {
        use std::os::unix::fs::PermissionsExt;
        Ok(fs::set_permissions(self.write(name, bytes)?, fs::Permissions::from_mode(0o755))?)
    }
}

pub struct Job<'a> {
    pub program: &'a Path,
    pub arguments: &'a [String],
    pub scratch: &'a Scratch,
    pub limits: &'a Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
}

pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Sandbox;

impl Sandbox {
    pub fn level(&self) -> String {
        "none".to_owned()
    }

    pub fn scratch(&self) -> Result<Scratch> {
        tempfile::Builder::new().prefix("referee-").tempdir().map(Scratch).context("cannot make a scratch folder")
    }

    pub fn run(&self, job: &Job<'_>) -> Result<Finished> {
        let mut command = Command::new(job.program);
        command.args(job.arguments).current_dir(job.scratch.path()).process_group(0);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("LC_ALL", "C").env("TMPDIR", ".");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = loop {
            match command.spawn() {
                // Another thread's child held the program open between its fork and its exec.
                Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) => thread::yield_now(),
                started => break started.with_context(|| format!("cannot start {}", job.program.display()))?,
            }
        };
        let most = job.limits.output_kb * 1024;
        let collect = |pipe: Option<Box<dyn Read + Send>>| {
            thread::spawn(move || {
                let mut bytes = Vec::new();
                let _ = pipe.map(|pipe| pipe.take(most + 1).read_to_end(&mut bytes));
                bytes
            })
        };
        let stdout = collect(child.stdout.take().map(|pipe| Box::new(pipe) as _));
        let stderr = collect(child.stderr.take().map(|pipe| Box::new(pipe) as _));
        let deadline = Instant::now() + Duration::from_secs(job.limits.wall_seconds);
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let status = child.try_wait()?;
        #[allow(unsafe_code)]
        // SAFETY: `kill` takes no pointers, and the group is the child's own.
        unsafe {
            libc::kill(-(child.id() as i32), libc::SIGKILL)
        };
        child.wait()?;
        let (stdout, stderr) = (stdout.join().unwrap_or_default(), stderr.join().unwrap_or_default());
        let ending = match status {
            _ if stdout.len().max(stderr.len()) as u64 > most => Ending::Exceeded(Limit::Output),
            None => Ending::Exceeded(Limit::Wall),
            Some(status) => status.code().map_or(Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited),
        };
        Ok(Finished { ending, stdout, stderr })
    }
}
