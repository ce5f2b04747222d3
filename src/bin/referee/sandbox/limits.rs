//! The time, memory and space that a job may use.

use serde::{Deserialize, Serialize};

pub use crate::model::Limit;

/// What one child, with everything that it starts, may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub cpu_seconds: u64,
    pub wall_seconds: u64,
    pub memory_mb: u64,
    pub processes: u64,
    /// For each file, and for the scratch folder as a whole.
    pub disk_mb: u64,
    pub output_kb: u64,
}

impl Limits {
    /// For the compiler and the linker.
    pub const COMPILE: Self =
        Self { cpu_seconds: 10, wall_seconds: 120, memory_mb: 1024, processes: 32, disk_mb: 256, output_kb: 1024 };
    /// For one call of a student's function.
    pub const RUN: Self =
        Self { cpu_seconds: 1, wall_seconds: 3, memory_mb: 256, processes: 16, disk_mb: 16, output_kb: 64 };

    /// For building a whole program, in any language.
    pub const BUILD: Self =
        Self { cpu_seconds: 90, wall_seconds: 600, memory_mb: 2048, processes: 128, disk_mb: 512, output_kb: 1024 };
    /// For a console program. Time and output are for its answer to one line.
    pub const ANSWER: Self =
        Self { cpu_seconds: 1, wall_seconds: 5, memory_mb: 512, processes: 64, disk_mb: 16, output_kb: 64 };
    /// For the whole of one script that is piped to a program.
    pub const SCRIPT: Self = Self { cpu_seconds: 2, wall_seconds: 30, output_kb: 1024, ..Self::ANSWER };

    /// Names a limit and its value, to follow "went over".
    pub fn describe(&self, limit: Limit) -> String {
        match limit {
            Limit::Cpu => format!("the CPU time limit of {} s", self.cpu_seconds),
            Limit::Wall => format!("the wall-clock time limit of {} s", self.wall_seconds),
            Limit::Memory => format!("the memory limit of {} MB", self.memory_mb),
            Limit::Processes => format!("the limit of {} processes", self.processes),
            Limit::Disk => format!("the disk and file size limit of {} MB", self.disk_mb),
            Limit::Output => format!("the output limit of {} KB", self.output_kb),
        }
    }
}
