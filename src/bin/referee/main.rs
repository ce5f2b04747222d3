//! The `referee` command: replays scripts through the references and grades students' work against them.

mod assignment;
mod author;
mod building;
mod cache;
mod calls;
mod commands;
mod course;
mod document;
mod driver;
mod engine;
mod exit;
mod files;
mod games;
mod grader;
mod gradescope;
mod inputs;
mod intake;
mod languages;
mod manifest;
mod model;
mod points;
mod programs;
mod questions;
mod record;
mod report;
mod results;
mod sandbox;
mod serve;
mod similarity;
mod source;
mod spelling;
mod text;
mod visible;

use std::process::ExitCode;

use clap::Parser;

/// Traces and records are many small blocks, for which this is quicker than the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    sandbox::supervise_if_asked();
    commands::Cli::parse().run().unwrap_or_else(|error| exit::report(&error)).into()
}
