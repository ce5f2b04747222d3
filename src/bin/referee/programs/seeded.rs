//! Gives a program a clock and random numbers that follow from a seed, so that the same work gets the same mark.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::build::{Builder, Files, words};
use super::toolchains::Language;
use crate::sandbox::Toolchain;

const SOURCE: &str = include_str!("../languages/cpp/runtime/referee_seeded.c");
const LIBRARY: &str = "referee_seeded.so";
/// Compiled Java code would otherwise read the clock without calling the library.
pub const JVM_OPTIONS: [&str; 2] =
    ["-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_nanoTime,_currentTimeMillis"];
pub const UNSEEDED: &str = "This machine has no working C compiler, so the clock and random numbers were not seeded. \
    If the program uses them, its mark may differ between runs.";

/// Builds the library, and puts it where a job can read it.
pub fn library(builder: &Builder<'_>) -> Result<PathBuf> {
    let compiler = &builder.toolchains.get(Language::C)?.command;
    let command = [compiler.clone(), words(&["-shared", "-fPIC", "-O1", "seeded.c", "-o", LIBRARY])].concat();
    let files = Files::from([("seeded.c".to_owned(), (SOURCE.into(), false))]);
    let made = builder.step(&builder.toolchains.of(&[Language::C])?, &files, &command, |name, _| name == LIBRARY)?;
    let (_, made) = made.map_err(|finding| anyhow!(finding.message))?;
    builder.sandbox.lend_bytes(&made.get(LIBRARY).context("the compiler wrote no library")?.0, LIBRARY)
}

pub fn toolchain(toolchain: Toolchain, library: &Path, seed: u64) -> Toolchain {
    toolchain
        .reading([library.to_owned()])
        .setting("LD_PRELOAD", &library.to_string_lossy())
        .setting("REFEREE_SEED", &seed.to_string())
        // A sanitizer that the student's own build links refuses to start after another library.
        .setting("ASAN_OPTIONS", "verify_asan_link_order=0")
}

/// A seed that differs between scenarios, and never between runs.
pub fn of(text: &str) -> u64 {
    let [a, b, c, d, ..] = *blake3::hash(text.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]).into()
}
