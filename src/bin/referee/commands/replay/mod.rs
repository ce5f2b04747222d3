mod calls;
mod scripts;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::exit::{self, Exit};
use crate::files::Draft;
use crate::visible;
use scripts::{Notation, Script};

/// Run scripts through the reference and print their transcripts
#[derive(clap::Args)]
#[command(after_help = "Example: echo 'Rook r; ' | referee replay -a kings-gambit -")]
pub struct Replay {
    /// The assignment, for scripts whose extension does not tell
    #[arg(short, long, value_name = "A")]
    assignment: Option<String>,
    /// Print only what a correct program writes to standard output
    #[arg(long)]
    no_echo: bool,
    /// Write each transcript to DIR/NAME.txt
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Scripts, folders of scripts, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let chosen = self.assignment.as_deref().map(Notation::of_assignment).transpose()?;
        let scripts = scripts::find(&self.paths, chosen)?;
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut worst = Exit::Done;
        for (index, script) in scripts.iter().enumerate() {
            let played = if let Some(folder) = &self.out {
                self.play_to_file(script, &folder.join(scripts::transcript_name(script, &scripts)))
            } else {
                if scripts.len() > 1 {
                    writeln!(
                        stdout,
                        "{}==> {} <==",
                        if index > 0 { "\n" } else { "" },
                        visible::harmless(&script.name)
                    )?;
                }
                let played = self.play(script, &mut stdout);
                stdout.flush()?;
                played
            };
            // One bad script does not keep the others from playing.
            worst = worst.max(match played {
                Err(error) if exit::is_bad_input(&error) => exit::report(&error),
                other => other?,
            });
        }
        Ok(worst)
    }

    fn play_to_file(&self, script: &Script, path: &std::path::Path) -> Result<Exit> {
        let context = || format!("cannot write {}", path.display());
        path.parent().map_or(Ok(()), fs::create_dir_all).with_context(context)?;
        let mut draft = Draft::new(path).with_context(context)?;
        let mut out = BufWriter::new(draft.file());
        let exit = self.play(script, &mut out)?;
        out.flush().with_context(context)?;
        drop(out);
        draft.finish().with_context(context)?;
        Ok(exit)
    }

    fn play(&self, script: &Script, out: &mut dyn Write) -> Result<Exit> {
        match script.notation {
            Notation::Calls => calls::play(script, !self.no_echo, out).map(|()| Exit::Done),
        }
    }
}
