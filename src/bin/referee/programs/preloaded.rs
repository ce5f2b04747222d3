//! The grader's own libraries, which are loaded before a program.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::build::{Builder, Files, words};
use super::toolchains::Language;

/// A library's file, and its source.
pub type Library = (&'static str, &'static str);

pub const SEEDED: Library = ("referee_seeded.so", include_str!("../languages/cpp/runtime/referee_seeded.c"));
pub const MOVES: Library = ("referee_moves.so", include_str!("../languages/cpp/runtime/referee_moves.c"));

/// Builds a library, and puts it where a job can read it.
pub fn build(builder: &Builder<'_>, (file, source): Library) -> Result<PathBuf> {
    let compiler = &builder.toolchains.get(Language::C)?.command;
    let command = [compiler.clone(), words(&["-shared", "-fPIC", "-O1", "library.c", "-o", file])].concat();
    let files = Files::from([("library.c".to_owned(), (source.into(), false))]);
    let made = builder.step(&builder.toolchains.of(&[Language::C])?, &files, &command, |name, _| name == file)?;
    let (_, made) = made.map_err(|finding| anyhow!(finding.message))?;
    builder.sandbox.lend_bytes(&made.get(file).context("the compiler wrote no library")?.0, file)
}
