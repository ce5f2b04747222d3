//! What finds leaks and memory errors, in whole programs and in calls alike.

use anyhow::Result;

use crate::building::{Workspace, run, words};
use crate::sandbox::{Limits, Sandbox, Scratch, Toolchain};

/// It is linked into the program, to find the blocks that nothing points to.
pub const LEAKS: (&str, &str) = ("referee_leaks.c", include_str!("../runtime/referee_leaks.c"));
/// A checker is trusted only once it has reported the faults of this program.
pub const CANARY: (&str, &str) = ("referee_canary.c", include_str!("../runtime/referee_canary.c"));

const REPORTS: &str = "referee-memory.";
/// An error is logged and the program goes on, so that it costs no other feature.
const OPTIONS: &str = "log_path=referee-memory:halt_on_error=0:detect_leaks=0:detect_stack_use_after_return=0:\
    abort_on_error=1:allocator_may_return_null=1:quarantine_size_mb=16:detect_odr_violation=0:\
    verify_asan_link_order=0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryChecker {
    Sanitizer,
    /// Finds leaks, and writes just past a block.
    Allocator,
}

/// A checker that has caught the canary's faults.
#[derive(Clone)]
pub struct MemoryCheck {
    pub checker: MemoryChecker,
    /// That of `LEAKS`.
    pub object: Vec<u8>,
}

impl MemoryChecker {
    /// For a whole program, which reports an error and goes on. The canary must do so to have its leaks counted.
    pub fn reporting_flags(self) -> &'static [&'static str] {
        match self {
            Self::Sanitizer => &["-g1", "-fsanitize=address", "-fsanitize-recover=address"],
            Self::Allocator => &[],
        }
    }

    pub fn link_flags(self) -> &'static [&'static str] {
        match self {
            // Some kernels now and then put a position-independent program where older sanitizers keep their heap.
            Self::Sanitizer => &["-fsanitize=address", "-no-pie"],
            Self::Allocator => &[],
        }
    }

    /// The flags with which `LEAKS` is compiled.
    pub fn own_flags(self) -> &'static [&'static str] {
        match self {
            Self::Sanitizer => &["-O1", "-DREFEREE_SANITIZED"],
            Self::Allocator => &["-O1"],
        }
    }
}

/// The toolchain in which a whole program writes its reports to files.
pub fn reporting(toolchain: Toolchain) -> Toolchain {
    toolchain.setting("ASAN_OPTIONS", OPTIONS)
}

/// The text of the reports that such a program, which has ended, left in its folder.
pub fn reports(scratch: &Scratch) -> String {
    let reports = scratch.list().into_iter().filter(|(name, _)| name.starts_with(REPORTS));
    reports.flat_map(|(name, _)| scratch.read(&name).unwrap_or_default()).map(char::from).collect()
}

/// Whether the canary, built with a checker as `binary`, is caught at both of its faults.
pub fn catches_the_canary(sandbox: &Sandbox, toolchain: Toolchain, binary: Vec<u8>) -> Result<bool> {
    let files = Workspace::from([("canary".to_owned(), (binary, true))]);
    // Nobody reads these reports, and finding their names and lines takes most of a run.
    let toolchain = toolchain.setting("ASAN_OPTIONS", &format!("{OPTIONS}:symbolize=0"));
    let (_, scratch) = run(sandbox, &toolchain, &Limits::BUILD, &files, &words(&["./canary"]))?;
    let text = reports(&scratch);
    Ok(text.contains("heap-buffer-overflow") && text.contains("leaked ") && !text.contains(" in 0 blocks"))
}
