mod calls;
mod games;
mod scripts;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Isolation;
use super::output::Output;
use crate::assignment::Assignment;
use crate::calls::Backend;
use crate::exit::{self, Exit, bad_input};
use crate::games::{Game, GameName};
use crate::grader::{Settings, with_grader};
use crate::{files, visible};
use scripts::{Notation, Script};

/// Run scripts through the reference and print their transcripts
#[derive(clap::Args)]
#[command(after_help = "Example: referee replay --final games.pgn")]
pub struct Replay {
    /// The assignment, for scripts whose extension does not tell
    #[arg(short, long, value_name = "A")]
    assignment: Option<String>,
    /// Print only what a correct program writes to standard output
    #[arg(long)]
    no_echo: bool,
    /// For chess, print one line a game: the last FEN, a tab, and how the game stands
    #[arg(long = "final")]
    final_only: bool,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write each transcript to DIR/NAME.txt
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    isolation: Isolation,
    /// Scripts, folders of scripts, or - for standard input
    #[arg(required = true, value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
}

/// How much of a game is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Echoed,
    Printed,
    Final,
}

/// The transcript of one of an assignment's own scripts, with each typed line shown.
pub fn transcript(assignment: &Assignment, name: &str, text: String) -> Result<String> {
    let script = Script::named(name, Notation::of(assignment)?);
    let mut out = Vec::new();
    let lines = (1..).zip(text.lines().map(str::to_owned)).map(Ok);
    match script.notation {
        Notation::Typed(name) => {
            games::play_typed(&script, lines, Game::start(name, 0), Shown::Echoed, &mut out).map(drop)?
        }
        _ => with_solution(Some(assignment), Settings::default(), |solution| {
            calls::play(&script, lines, solution, true, &mut out)
        })?,
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}

/// The built solution that answers calls. The library needs none.
type Solution<'a> = Option<&'a dyn Backend>;

fn with_solution<T>(
    assignment: Option<&Assignment>,
    settings: Settings,
    work: impl FnOnce(Solution<'_>) -> Result<T>,
) -> Result<T> {
    let is_derived = |it: &&Assignment| it.calls().is_some_and(|calls| !calls.interface.is_built_in());
    match assignment.filter(is_derived) {
        Some(assignment) if assignment.kit.is_some() => Err(bad_input("a kit for students has no solution to run")),
        Some(assignment) => with_grader(assignment, settings, |grader| work(grader.calls().map(|it| it.backend))),
        None => work(None),
    }
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.assignment.as_deref().map(Assignment::load).transpose()?;
        let scripts = scripts::find(&self.paths, assignment.as_ref().map(Notation::of).transpose()?)?;
        with_solution(assignment.as_ref(), self.isolation.settings(), |solution| self.play_all(&scripts, solution))
    }

    fn play_all(&self, scripts: &[Script], solution: Solution<'_>) -> Result<Exit> {
        let mut stdout = Output::new();
        let mut worst = Exit::Done;
        for script in scripts {
            let played = if let Some(folder) = &self.out {
                self.play_to_file(script, solution, &folder.join(scripts::transcript_name(script, scripts)))
            } else {
                if scripts.len() > 1 {
                    writeln!(stdout, "==> {} <==", visible::harmless(&script.name))?;
                }
                let played = self.play(script, solution, &mut stdout);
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

    fn play_to_file(&self, script: &Script, solution: Solution<'_>, path: &std::path::Path) -> Result<Exit> {
        let mut exit = Exit::Done;
        files::write_with(path, |out| self.play(script, solution, out).map(|played| exit = played))?;
        Ok(exit)
    }

    fn play(&self, script: &Script, solution: Solution<'_>, out: &mut dyn Write) -> Result<Exit> {
        let shown = match (self.final_only, self.no_echo) {
            (true, _) => Shown::Final,
            (_, true) => Shown::Printed,
            _ => Shown::Echoed,
        };
        if self.final_only && matches!(script.notation, Notation::Calls | Notation::Typed(GameName::Battleships)) {
            return Err(bad_input(format!("{}: --final is only for chess", script.name)));
        }
        let mut lines = script.lines()?.peekable();
        let mut notation = script.notation;
        if notation == Notation::Typed(GameName::SanChess) && !script.has_known_extension() {
            let is_pgn =
                |line: &scripts::Line| line.as_ref().map_or(Some(false), |(_, line)| games::looks_like_pgn(line));
            while lines.next_if(|line| is_pgn(line).is_none()).is_some() {}
            if lines.peek().and_then(is_pgn) == Some(true) {
                notation = Notation::Pgn;
            }
        }
        match notation {
            Notation::Calls => calls::play(script, lines, solution, shown == Shown::Echoed, out).map(|()| Exit::Done),
            Notation::Typed(name) => games::play_typed(script, lines, Game::start(name, self.seed), shown, out),
            Notation::Pgn => games::play_pgn(script, lines, shown, out),
        }
    }
}
