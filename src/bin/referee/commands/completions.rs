use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;

use super::Cli;
use crate::exit::Exit;

/// Print a script that completes referee's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example: referee completions bash > ~/.local/share/bash-completion/completions/referee")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        // Through a buffer, because the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "referee", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Exit::Done)
    }
}
