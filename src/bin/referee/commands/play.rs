use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;
use pieces::console::{AT_END_OF_INPUT, Console, Store};
use rustyline::error::ReadlineError;

use super::output::Output;
use crate::exit::{Exit, bad_input};
use crate::games::{Game, GameName};
use crate::{files, text};

/// Play a reference game, on a terminal or a pipe
#[derive(clap::Args)]
#[command(after_help = "Example: referee play battleships --seed 7")]
pub struct Play {
    /// The game
    #[arg(value_name = "A")]
    game: GameName,
    /// Fixes every random choice [default: a new one on a terminal, 0 on a pipe]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Play {
    pub fn run(self) -> Result<Exit> {
        let is_interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
        let seed = self.seed.unwrap_or_else(|| if is_interactive { RandomState::new().hash_one(0) } else { 0 });
        let mut game = Game::start(self.game, seed);
        if is_interactive { on_a_terminal(game.console()) } else { on_a_pipe(game.console()) }.map(|()| Exit::Done)
    }
}

/// Plays until the game ends. `ask` shows a prompt and reads a line, or ends the output at the end of input.
fn converse(console: &mut dyn Console, mut ask: impl FnMut(&str, &mut Output) -> Result<Option<String>>) -> Result<()> {
    let mut out = Output::new();
    out.write_all(console.opening().as_bytes())?;
    while let Some(prompt) = console.prompt() {
        let Some(line) = ask(prompt, &mut out)? else { break };
        out.write_all(console.enter(&line, &mut Disk).as_bytes())?;
    }
    Ok(out.flush()?)
}

fn on_a_terminal(console: &mut dyn Console) -> Result<()> {
    let mut editor =
        rustyline::DefaultEditor::with_config(rustyline::Config::builder().auto_add_history(true).build())?;
    // A paste arrives as one text with newlines in it.
    let mut pasted: Vec<String> = Vec::new();
    converse(console, |prompt, out| {
        if let Some(line) = pasted.pop() {
            writeln!(out, "{prompt}{line}")?;
            return Ok(Some(line));
        }
        out.flush()?;
        match editor.readline(prompt) {
            Ok(typed) => pasted = typed.lines().rev().map(str::to_owned).collect(),
            // The editor has printed the newline.
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                pasted = vec!["\u{fffd}".to_owned()]
            }
            Err(error) => return Err(error.into()),
        }
        Ok(Some(pasted.pop().unwrap_or_default()))
    })
}

fn on_a_pipe(console: &mut dyn Console) -> Result<()> {
    // Opening the input waits for its first bytes, so the first prompt has to be out by then.
    let mut lines = std::iter::once_with(|| text::Lines::new(io::stdin()))
        .flat_map(|opened| {
            let (lines, error) = opened.map_or_else(|error| (None, Some(Err(error))), |lines| (Some(lines), None));
            lines.into_iter().flatten().chain(error)
        })
        .zip(1..);
    converse(console, |prompt, out| {
        out.write_all(prompt.as_bytes())?;
        out.flush()?;
        match lines.next() {
            Some((line, number)) => line.map(Some).map_err(|error| bad_input(format!("<stdin>:{number}: {error}"))),
            None => Ok(out.write_all(AT_END_OF_INPUT.as_bytes()).map(|()| None)?),
        }
    })
}

/// The player's own files.
struct Disk;

const LARGEST_SAVE: u64 = 1 << 20;

/// Refuses a device or a pipe, which could hang a load or be replaced by a save.
fn require_regular(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

fn reason(name: &str, error: &io::Error) -> String {
    format!("{name}: {}", error.to_string().split(" (os error").next().unwrap_or_default())
}

impl Store for Disk {
    fn save(&mut self, name: &str, contents: &str) -> Result<(), String> {
        let saved = match fs::canonicalize(name) {
            Ok(existing) => require_regular(&existing).and_then(|()| files::replace(&existing, contents.as_bytes())),
            Err(_) => files::replace(name.as_ref(), contents.as_bytes()),
        };
        saved.map_err(|error| reason(name, &error))
    }

    fn load(&mut self, name: &str) -> Result<String, String> {
        let read = || -> io::Result<String> {
            require_regular(name.as_ref())?;
            Ok(text::decode(&files::read_at_most(name.as_ref(), LARGEST_SAVE)?))
        };
        read().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => format!("there is no file {name}"),
            _ => reason(name, &error),
        })
    }
}
