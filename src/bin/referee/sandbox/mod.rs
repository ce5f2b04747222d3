//! The only place that starts a process. docs/sandbox.md says what it stops.

mod layers;
mod limits;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux;
mod scratch;
mod toolchain;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use layers::{Layer, Layers};
pub use limits::{Limit, Limits};
#[cfg(target_os = "linux")]
use linux as system;
pub use scratch::{Area, Scratch};
pub use system::{Channel, Terminal, supervise_if_asked};
pub use toolchain::{Toolchain, ask, locate};
#[cfg(not(target_os = "linux"))]
use unsupported as system;

pub struct Job<'a> {
    pub program: &'a Path,
    pub arguments: &'a [String],
    /// Its working folder, and the only one that it may write to.
    pub scratch: &'a Scratch,
    pub toolchain: &'a Toolchain,
    pub limits: &'a Limits,
}

/// All that the supervisor of one job is told.
#[derive(Serialize, Deserialize)]
struct Plan {
    layers: Layers,
    /// Empty to try the layers and start nothing.
    command: Vec<String>,
    /// Holds the working folder.
    scratch: PathBuf,
    toolchain: Toolchain,
    input: Input,
    sleep: Sleep,
    limits: Limits,
}

/// Where a job's standard input comes from.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Input {
    Nothing,
    /// The one that it prints to.
    Terminal,
    /// The one that it prints to, whose other end the grader holds.
    Socket,
    /// The supervisor fills it from a file beside the working folder.
    Pipe,
}

/// What becomes of a job's sleeps.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sleep {
    Real,
    /// A pause for effect ends at once, as if it had been made.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
}

/// What a signal says of the program that it ended.
pub enum Crash {
    BadMemory,
    Aborted,
    DividedByZero,
}

impl Crash {
    /// By Linux's numbers, since that is where jobs run.
    pub fn of(signal: i32) -> Option<Self> {
        const SIGILL: i32 = 4;
        const SIGTRAP: i32 = 5;
        const SIGABRT: i32 = 6;
        const SIGBUS: i32 = 7;
        const SIGFPE: i32 = 8;
        const SIGSEGV: i32 = 11;
        match signal {
            SIGSEGV | SIGBUS | SIGILL | SIGTRAP => Some(Self::BadMemory),
            SIGABRT => Some(Self::Aborted),
            SIGFPE => Some(Self::DividedByZero),
            _ => None,
        }
    }
}

/// Why a job on a terminal has stopped printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Waiting,
    Ended(Ending),
}

pub struct Finished {
    pub ending: Ending,
    /// Of the job and everything that it started.
    pub cpu: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Sandbox {
    pub layers: Layers,
    /// The layers that cannot be used here, each with the reason.
    pub missing: Vec<(Layer, String)>,
    /// It is dropped first, since it may hold jobs that work in the area.
    kept: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    supervisors: system::Supervisors,
    area: scratch::Area,
}

impl Sandbox {
    /// Limits alone, with no isolation.
    pub fn disabled() -> Result<Self> {
        let area = scratch::Area::new()?;
        let supervisors = system::Supervisors::new(area.path());
        Ok(Self { layers: Layers::default(), missing: Vec::new(), kept: Mutex::default(), supervisors, area })
    }

    /// With every layer that works on this machine, which may be none.
    pub fn probe() -> Result<Self> {
        let mut sandbox = Self::disabled()?;
        let (wanted, switched_off) = Layers::wanted()?;
        for layer in switched_off.iter() {
            sandbox.missing.push((layer, "switched off by REFEREE_SANDBOX_WITHOUT".to_owned()));
        }
        if sandbox.try_layers(&wanted).is_ok() {
            sandbox.layers = wanted;
            return Ok(sandbox);
        }
        // A failure with no layer at all is not a missing layer, and must not lower the level.
        sandbox.try_layers(&Layers::default())?;
        for layer in wanted.iter() {
            let more = sandbox.layers.with(layer);
            match sandbox.try_layers(&more) {
                Ok(()) => sandbox.layers = more,
                Err(cause) => sandbox.missing.push((layer, format!("{cause:#}"))),
            }
        }
        Ok(sandbox)
    }

    fn try_layers(&self, layers: &Layers) -> Result<()> {
        let scratch = self.scratch()?;
        let job = Job {
            program: Path::new(""),
            arguments: &[],
            scratch: &scratch,
            toolchain: &Toolchain::system(),
            limits: &Limits::COMPILE,
        };
        match system::run(&self.supervisors, &Plan { layers: layers.clone(), command: Vec::new(), ..self.plan(&job) })?
            .ending
        {
            Ending::Exited(0) => Ok(()),
            ending => bail!("the trial ended with {ending:?}"),
        }
    }

    /// Whether this process is root, which alone can run jobs as other users.
    pub fn can_change_user() -> bool {
        system::is_root()
    }

    /// Whether a build can make a program. Where the kernel cannot keep `chmod` to a job's own files, it is refused.
    pub fn allows_chmod(&self) -> Result<bool> {
        self.allows(": > file && chmod +x file")
    }

    /// Whether a file can move to another folder. Before Linux 5.19 Landlock refuses that, and a link likewise.
    pub fn allows_moves(&self) -> Result<bool> {
        self.allows(": > file && mkdir folder && ln file folder/file")
    }

    fn allows(&self, shell_command: &str) -> Result<bool> {
        let finished = self.run(&Job {
            program: Path::new("/bin/sh"),
            arguments: &["-c".to_owned(), shell_command.to_owned()],
            scratch: &self.scratch()?,
            toolchain: &Toolchain::runtime(),
            limits: &Limits::COMPILE,
        })?;
        Ok(finished.ending == Ending::Exited(0))
    }

    /// The one value of this type that lasts as long as the sandbox does, such as a compiler that stays running.
    pub fn kept<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut all = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone().downcast().unwrap_or_default()
    }

    /// What the record says about isolation.
    pub fn level(&self) -> String {
        self.layers.to_string()
    }

    pub fn scratch(&self) -> Result<Scratch> {
        self.area.scratch()
    }

    /// Puts a file where any job's user can reach it, for as long as this sandbox lasts.
    pub fn lend(&self, file: &Path, name: &str) -> Result<PathBuf> {
        self.area.lend(file, name)
    }

    /// The same for a file that is only in memory.
    pub fn lend_bytes(&self, bytes: &[u8], name: &str) -> Result<PathBuf> {
        let scratch = self.scratch()?;
        scratch.write(name, bytes)?;
        self.lend(&scratch.holder().join(scratch::WORK).join(name), name)
    }

    fn plan(&self, job: &Job<'_>) -> Plan {
        Plan {
            layers: self.layers.clone(),
            command: [&[job.program.to_string_lossy().into_owned()], job.arguments].concat(),
            scratch: job.scratch.holder().to_owned(),
            toolchain: job.toolchain.clone(),
            input: Input::Nothing,
            sleep: Sleep::Real,
            limits: *job.limits,
        }
    }

    /// Runs a job to its end. Nothing that it started is left when this returns.
    pub fn run(&self, job: &Job<'_>) -> Result<Finished> {
        system::run(&self.supervisors, &self.plan(job))
    }

    /// The same, with `input` sent down a pipe to its standard input.
    pub fn run_piped(&self, job: &Job<'_>, input: &[u8]) -> Result<Finished> {
        std::fs::write(job.scratch.holder().join(scratch::INPUT), input)?;
        system::run(&self.supervisors, &Plan { input: Input::Pipe, sleep: Sleep::Skipped, ..self.plan(job) })
    }

    /// Starts a job that answers requests. Nothing of it is left once the channel is dropped.
    pub fn connect(&self, job: &Job<'_>, sleep: Sleep) -> Result<Channel> {
        Channel::start(&self.supervisors, &Plan { input: Input::Socket, sleep, ..self.plan(job) })
    }

    /// Starts a job on a terminal of its own. Nothing of it is left once the terminal is dropped.
    pub fn start(&self, job: &Job<'_>) -> Result<Terminal> {
        Terminal::start(&self.supervisors, &Plan { input: Input::Terminal, sleep: Sleep::Skipped, ..self.plan(job) })
    }
}
