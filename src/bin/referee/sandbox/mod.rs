//! The only place that starts a process. docs/sandbox.md says what it stops.

mod layers;
mod limits;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux;
mod scratch;
mod toolchain;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use layers::{Layer, Layers};
pub use limits::{Limit, Limits};
#[cfg(target_os = "linux")]
use linux as system;
pub use scratch::Scratch;
pub use system::supervise_if_asked;

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn supervise_if_asked() {}

    pub fn run(_: &super::Plan) -> anyhow::Result<super::Finished> {
        anyhow::bail!("grading needs Linux; on Windows use WSL 2, and on macOS a Linux virtual machine")
    }
}

pub struct Job<'a> {
    pub program: &'a Path,
    pub arguments: &'a [String],
    /// Its working folder, and the only one that it may write to.
    pub scratch: &'a Scratch,
    /// The compiler whose files it may read.
    pub toolchain: &'a Path,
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
    readable: Vec<PathBuf>,
    search_path: String,
    limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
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
    area: scratch::Area,
}

impl Sandbox {
    /// Limits alone, with no isolation.
    pub fn disabled() -> Result<Self> {
        Ok(Self { layers: Layers::default(), missing: Vec::new(), area: scratch::Area::new()? })
    }

    /// With every layer that works on this machine, which may be none.
    pub fn probe() -> Result<Self> {
        let mut sandbox = Self::disabled()?;
        let (wanted, switched_off) = Layers::wanted()?;
        sandbox
            .missing
            .extend(switched_off.iter().map(|layer| (layer, "switched off by REFEREE_SANDBOX_WITHOUT".to_owned())));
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
            toolchain: Path::new("/"),
            limits: &Limits::COMPILE,
        };
        match system::run(&Plan { layers: layers.clone(), command: Vec::new(), ..self.plan(&job) })?.ending {
            Ending::Exited(0) => Ok(()),
            ending => bail!("the trial ended with {ending:?}"),
        }
    }

    /// What the record says about isolation.
    pub fn level(&self) -> String {
        self.layers.to_string()
    }

    pub fn scratch(&self) -> Result<Scratch> {
        self.area.scratch()
    }

    fn plan(&self, job: &Job<'_>) -> Plan {
        Plan {
            layers: self.layers.clone(),
            command: [&[job.program.to_string_lossy().into_owned()], job.arguments].concat(),
            scratch: job.scratch.holder().to_owned(),
            readable: toolchain::readable(job.toolchain),
            search_path: toolchain::search_path(job.toolchain),
            limits: *job.limits,
        }
    }

    /// Runs a job to its end. Nothing that it started is left when this returns.
    pub fn run(&self, job: &Job<'_>) -> Result<Finished> {
        system::run(&self.plan(job))
    }
}
