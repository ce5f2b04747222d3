use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::assignment::Assignment;
use crate::exit::{self, Exit};
use crate::results::live::Class;
use crate::results::manifest::Manifest;
use crate::serve::{Regrader, Server};

/// Answer questions, read code and mark it in a browser, alone or with assistants
#[derive(clap::Args)]
#[command(after_help = "It listens on this machine only, and prints a link that holds a secret.\n\
                        Example: referee serve --out grades")]
pub struct Serve {
    /// The assignment, in which answers are written [default: the one that `grade` was given]
    #[arg(short, long, value_name = "A")]
    assignment: Option<String>,
    /// The folder that `grade` wrote
    #[arg(short, long, value_name = "DIR", default_value = "grades")]
    out: PathBuf,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8470)]
    port: u16,
    /// When grading again after an answer, run code with your own rights, under limits but with no isolation
    #[arg(long)]
    no_sandbox: bool,
}

impl Serve {
    pub fn run(self) -> Result<Exit> {
        if let Some(assignment) = &self.assignment {
            Manifest::replaced_in(&self.out, &Assignment::load(assignment)?.name)?;
        }
        let server = Server::bind(self.port)?;
        let class = Class::open(&self.out)?;
        writeln!(io::stdout(), "{}", server.link())?;
        exit::say("Open this link to mark. Whoever has it can read and change every mark. Ctrl-C stops the server.");
        server.run(class, Regrader { assignment: self.assignment, no_sandbox: self.no_sandbox })?;
        Ok(Exit::Done)
    }
}
