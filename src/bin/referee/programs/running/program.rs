//! A built program, and what each run of it is given.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;

use crate::assignment::console::Setup;
use crate::building::{self, Built, MemoryReport};
use crate::sandbox::{Limits, Sandbox, Scratch, Toolchain};

pub struct Program<'a> {
    pub setup: &'a Setup,
    pub sandbox: &'a Sandbox,
    pub built: Built,
    seeding: Option<PathBuf>,
    spent_ms: AtomicU64,
}

impl<'a> Program<'a> {
    pub fn new(setup: &'a Setup, sandbox: &'a Sandbox, built: Built, seeding: Option<PathBuf>) -> Self {
        Self { setup, sandbox, built, seeding, spent_ms: AtomicU64::new(0) }
    }

    /// Another build of the same program, with a time budget of its own.
    pub fn with(&self, built: Built) -> Self {
        Self::new(self.setup, self.sandbox, built, self.seeding.clone())
    }

    pub fn is_seeded(&self) -> bool {
        self.seeding.is_some()
    }

    /// A fresh working folder with its files.
    pub fn folder(&self) -> Result<Scratch> {
        let scratch = self.sandbox.scratch()?;
        building::write(&scratch, &self.built.files)?;
        Ok(scratch)
    }

    pub fn toolchain(&self, seed: u64) -> Toolchain {
        let toolchain = self.built.toolchain.clone();
        let Some(library) = &self.seeding else { return toolchain };
        toolchain.preloading(library).setting("REFEREE_SEED", &seed.to_string())
    }

    /// What the memory checker, if there is one, saw of a run that has ended in this folder.
    pub fn memory_report(&self, folder: &Scratch) -> Option<MemoryReport> {
        self.built.checker.map(|read| read(folder, &self.built.files))
    }

    /// The assignment's limits, with room for its language's speed and for its own files.
    pub fn limits(&self) -> Limits {
        let sizes = self.built.files.values().map(|(bytes, _)| bytes.len() as u64 + (32 << 10));
        let each = self.setup.run_limits;
        Limits {
            cpu_seconds: each.cpu_seconds * self.built.slowness,
            disk_mb: each.disk_mb + sizes.sum::<u64>().div_ceil(1 << 20),
            ..each
        }
    }

    pub fn spend(&self, time: Duration) {
        self.spent_ms.fetch_add(time.as_millis() as u64, Ordering::Relaxed);
    }

    /// Whether the submission's time is used up.
    pub fn is_spent(&self) -> bool {
        self.spent_ms.load(Ordering::Relaxed) > self.setup.budget_seconds * 1000
    }
}
