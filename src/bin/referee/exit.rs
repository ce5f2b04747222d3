//! Exit codes, and which error gives which.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::visible;

/// The exit codes. Instructors script against them, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Done; for `check`, full marks.
    Done = 0,
    /// `check` lost points, or `verify` found a weakness.
    PointsLost = 1,
    /// Bad usage or input.
    BadInput = 2,
    /// The grader failed. Never a student's score.
    GraderFailed = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Marks an error as the user's to fix. Any other error is the grader's failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

pub fn bad_input(message: impl Display) -> anyhow::Error {
    BadInput(message.to_string()).into()
}

pub fn unreadable(path: &Path, cause: impl Display) -> anyhow::Error {
    bad_input(format!("cannot read {}: {cause}", path.display()))
}

/// Bad input at a line of a file, which a caller may know by another name.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct BadLine {
    pub file: String,
    pub line: usize,
    pub cause: String,
}

pub fn is_bad_input(error: &anyhow::Error) -> bool {
    error.is::<BadInput>() || error.is::<BadLine>()
}

/// A copy of an error that is kept, for each caller that it stops.
pub fn again(error: &anyhow::Error) -> anyhow::Error {
    if is_bad_input(error) { bad_input(error) } else { anyhow::anyhow!("{error:#}") }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// The exit code still tells the result to a reader that stopped early.
pub fn after(printed: io::Result<()>, result: Exit) -> anyhow::Result<Exit> {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(result),
    }
}

/// Writes to standard output, with nothing in it that a terminal would obey.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout().write_all(visible::harmless(text).as_bytes())?;
    io::stdout().flush()
}

/// Writes a line to standard error, with nothing in it that a terminal would obey.
pub fn say(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", visible::harmless(&message.to_string()));
}

/// Prints `error` and picks its exit code. A reader that stopped listening is no error.
pub fn report(error: &anyhow::Error) -> Exit {
    if is_closed_pipe(error) {
        return Exit::Done;
    }
    say(format_args!("error: {error:#}"));
    if is_bad_input(error) { Exit::BadInput } else { Exit::GraderFailed }
}
