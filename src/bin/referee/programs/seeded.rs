//! Gives a program a clock and random numbers that follow from a seed, so that the same work gets the same mark.

use std::path::Path;

use crate::sandbox::Toolchain;

/// Compiled Java code would otherwise read the clock without calling the library.
pub const JVM_OPTIONS: [&str; 2] =
    ["-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_nanoTime,_currentTimeMillis"];
pub const UNSEEDED: &str = "This machine has no working C compiler, so the clock and random numbers were not seeded. \
    If the program uses them, its mark may differ between runs.";

pub fn toolchain(toolchain: Toolchain, library: &Path, seed: u64) -> Toolchain {
    toolchain.preloading(library).setting("REFEREE_SEED", &seed.to_string())
}

/// A seed that differs between scenarios, and never between runs.
pub fn of(text: &str) -> u64 {
    let [a, b, c, d, ..] = *blake3::hash(text.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]).into()
}
