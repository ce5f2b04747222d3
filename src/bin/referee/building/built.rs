//! The files of a build, and what it makes of them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::record::{Finding, Location};
use crate::sandbox::{Finished, Job, Limits, Sandbox, Scratch, Toolchain};

/// A file in the working folder, and whether it may be run.
pub type Workspace = BTreeMap<String, (Vec<u8>, bool)>;

/// What the memory checker saw in one run.
#[derive(Clone, Debug, Default)]
pub struct MemoryReport {
    pub error: Option<Finding>,
    /// The error is that the stack was used up.
    pub is_out_of_stack: bool,
    /// Absent if the program did not exit in a way that lets leaks be counted.
    pub leak: Option<Option<Finding>>,
}

/// A program that is ready to start.
#[derive(Clone)]
pub struct Built {
    pub files: Workspace,
    pub command: Vec<String>,
    pub toolchain: Toolchain,
    pub slowness: u64,
    pub warnings: Vec<Location>,
    /// Reads the report that a run has left in its folder, if a memory checker is built in.
    pub checker: Option<fn(&Scratch, &Workspace) -> MemoryReport>,
    /// What the checker cannot see on this machine.
    pub gaps: Vec<String>,
}

impl Built {
    pub fn is_started_by_a_shell(&self) -> bool {
        ["/bin/sh", "bash"].contains(&self.command[0].as_str())
    }

    pub fn command_with(&self, arguments: &[String]) -> Vec<String> {
        match &self.command[..] {
            [shell, flag, line] if shell == "/bin/sh" && !arguments.is_empty() => {
                // The assignment's own command may say where the arguments go.
                let line = if line.contains("$@") { line.clone() } else { format!("{} \"$@\"", line.trim_end()) };
                [&words(&[shell, flag, &line, "sh"]), arguments].concat()
            }
            command => [command, arguments].concat(),
        }
    }
}

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// No compiler takes this for an option or for a file of options.
pub fn as_argument(name: &str) -> String {
    format!("./{name}")
}

pub fn write(scratch: &Scratch, files: &Workspace) -> Result<()> {
    let write = |(name, (bytes, is_program)): (&String, &(Vec<u8>, bool))| {
        if *is_program { scratch.write_program(name, bytes) } else { scratch.write(name, bytes) }
    };
    files.iter().try_for_each(write)
}

/// Files that are not programs.
pub fn workspace<'a>(files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>) -> Workspace {
    files.into_iter().map(|(name, bytes)| (name.to_owned(), (bytes.as_ref().to_vec(), false))).collect()
}

/// Runs a command in a new folder that holds `files`, and gives that folder as the command left it.
pub fn run(
    sandbox: &Sandbox,
    toolchain: &Toolchain,
    limits: &Limits,
    files: &Workspace,
    command: &[String],
) -> Result<(Finished, Scratch)> {
    let scratch = sandbox.scratch()?;
    write(&scratch, files)?;
    let job = Job { program: Path::new(&command[0]), arguments: &command[1..], scratch: &scratch, toolchain, limits };
    Ok((sandbox.run(&job)?, scratch))
}
