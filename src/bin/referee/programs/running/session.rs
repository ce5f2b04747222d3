//! One run of a program: the lines that were typed, and what it printed for each.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use pieces::battleships::Battleships;
use pieces::console::{Console, MemoryStore};
use regex::Regex;

use super::program::Program;
use super::runtime_error::RuntimeError;
use crate::building::{MemoryReport, words};
use crate::programs::output::lossless;
use crate::sandbox::{Ending, Job, Limit, Limits, Pause, Scratch, Terminal};
use crate::text::pattern;

/// How many times the limit for one answer a program may take to start.
const STARTING: u64 = 5;
/// A pipe reports the end of input to every read, but a terminal only once for each time that it is typed.
const MOST_ENDS_OF_INPUT: usize = 20;

/// How one run differs from another.
#[derive(Clone, Copy, Default)]
pub struct Start<'a> {
    /// For its clock and its random numbers.
    pub seed: u64,
    /// It is started by a shell, which gives it another process id.
    pub is_child: bool,
    pub arguments: &'a [String],
}

enum Peer<'a> {
    Student {
        program: &'a Program<'a>,
        terminal: Box<Terminal>,
        scratch: Scratch,
    },
    /// Its scenarios are checked by playing them as against a student.
    Reference(Box<Battleships>),
}

pub struct Session<'a> {
    backend: Peer<'a>,
    pub typed: Vec<String>,
    /// The opening, then the answer to each typed line, each up to and including the next prompt.
    /// `lossless::encode` gives the bytes back.
    pub printed: Vec<String>,
    /// How it ended, after the last of `printed`.
    pub ending: Option<Ending>,
    /// It shows each prompt only once the line has been typed. They have been moved to where they belong.
    pub prompts_late: bool,
    limits: Limits,
}

impl Program<'_> {
    pub fn launch(&self, start: Start<'_>) -> Result<Session<'_>> {
        let limits = self.limits();
        let budget = self.setup.budget_seconds;
        let scratch = self.folder()?;
        let shell = if start.is_child { words(&["/bin/sh", "-c", "\"$@\"; exit", "sh"]) } else { Vec::new() };
        let command = [shell, self.built.command_with(start.arguments)].concat();
        let terminal = self.sandbox.start(&Job {
            program: Path::new(&command[0]),
            arguments: &command[1..],
            scratch: &scratch,
            toolchain: &self.toolchain(start.seed),
            // Time is limited for each answer.
            limits: &Limits { cpu_seconds: budget, wall_seconds: 30 * budget, ..limits },
        })?;
        let limits = Limits { disk_mb: self.setup.run_limits.disk_mb, ..limits };
        let mut session = Session::new(Peer::Student { program: self, terminal: Box::new(terminal), scratch }, limits);
        session.listen(STARTING)?;
        Ok(session)
    }
}

impl<'a> Session<'a> {
    fn new(backend: Peer<'a>, limits: Limits) -> Self {
        Self { backend, typed: Vec::new(), printed: Vec::new(), ending: None, prompts_late: false, limits }
    }

    pub fn of_reference(game: Battleships) -> Self {
        let printed = vec![game.opening() + game.prompt().unwrap_or_default()];
        Self { printed, ..Self::new(Peer::Reference(Box::new(game)), Limits::ANSWER) }
    }

    fn listen(&mut self, allowance: u64) -> Result<()> {
        let Peer::Student { terminal, program, .. } = &mut self.backend else { return Ok(()) };
        let (printed, pause) =
            terminal.listen(&Limits { cpu_seconds: self.limits.cpu_seconds * allowance, ..self.limits })?;
        self.printed.push(lossless::decode(&printed));
        if let Pause::Ended(ending) = pause {
            self.ending = Some(ending);
            let waited = if ending == Ending::Exceeded(Limit::Wall) { self.limits.wall_seconds } else { 0 };
            program.spend(Duration::from_secs(waited));
        }
        Ok(())
    }

    /// Types a line and waits for the answer. Says whether the program was still there to take it.
    pub fn enter(&mut self, line: &str) -> Result<bool> {
        if self.ending.is_some() {
            return Ok(false);
        }
        self.typed.push(line.to_owned());
        match &mut self.backend {
            Peer::Student { terminal, .. } => terminal.type_line(line)?,
            Peer::Reference(game) => {
                let answer = game.enter(line, &mut MemoryStore::default());
                self.printed.push(answer + game.prompt().unwrap_or_default());
                self.ending = game.prompt().is_none().then_some(Ending::Exited(0));
            }
        }
        self.listen(1)?;
        self.move_late_prompt();
        Ok(true)
    }

    fn move_late_prompt(&mut self) {
        static FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S[^\n>]{0,30}> "));
        static ANY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\n]{1,60}?[>:] "));
        let Some((answer, earlier)) = self.printed.split_last_mut() else { return };
        let is_first_answer = earlier[1..].iter().all(String::is_empty);
        self.prompts_late |= is_first_answer && lacks_prompt(&earlier[0]) && FIRST.is_match(answer);
        // After an answer with no newline in it, more than one prompt is still to come.
        let owed = earlier.iter().rev().take_while(|before| self.prompts_late && lacks_prompt(before)).count();
        for before in earlier.iter_mut().rev().take(owed).rev() {
            before.extend(answer.drain(..ANY.find(answer).map_or(0, |prompt| prompt.end())));
        }
    }

    /// Whether the prompt that ends one of `printed` was still unflushed when the run ended.
    pub fn owes_prompt(&self, index: usize) -> bool {
        self.prompts_late && self.printed[index..].iter().all(|printed| lacks_prompt(printed))
    }

    pub fn last(&self) -> &str {
        self.printed.last().map_or("", String::as_str)
    }

    pub fn end_input(&mut self) -> Result<()> {
        let Peer::Student { terminal, .. } = &mut self.backend else { return Ok(()) };
        terminal.end_input()?;
        self.listen(1)
    }

    /// Ends the program, and gives what the memory checker saw, if there is one.
    pub fn stop(&mut self) -> Result<Option<MemoryReport>> {
        let Peer::Student { program, terminal, scratch } = &mut self.backend else { return Ok(None) };
        program.spend(terminal.stop()?);
        Ok(program.memory_report(scratch))
    }

    /// What went wrong, if it neither waits nor ended by itself.
    pub fn runtime_error(&self) -> Option<RuntimeError> {
        let Peer::Student { program, .. } = &self.backend else { return None };
        RuntimeError::of(self.ending?, self.last(), &program.built.files, &self.limits)
    }

    /// Types the lines and then the end of input. All that follows the end of input becomes the last of `printed`.
    /// Gives what went wrong, if anything did.
    pub fn type_to_the_end(&mut self, lines: &[String]) -> Result<Option<RuntimeError>> {
        lines.iter().try_for_each(|line| self.enter(line).map(drop))?;
        let before_the_end = self.printed.len();
        for _ in 0..MOST_ENDS_OF_INPUT {
            if self.ending.is_none() {
                self.end_input()?;
            }
        }
        if self.printed.len() > before_the_end {
            let after_the_end = self.printed.split_off(before_the_end).concat();
            self.printed.push(after_the_end);
        }
        Ok(if self.ending.is_some() { self.runtime_error() } else { Some(RuntimeError::ReadsOn) })
    }

    /// The working folder of a student's program.
    pub fn folder(&self) -> Option<&Scratch> {
        if let Peer::Student { scratch, .. } = &self.backend { Some(scratch) } else { None }
    }

    pub fn has_crashed(&self) -> bool {
        self.runtime_error().is_some() && !matches!(self.ending, Some(Ending::Exceeded(_)))
    }

    /// Whether provoking its ending again would take long.
    pub fn is_slow(&self) -> bool {
        matches!(self.ending, Some(Ending::Exceeded(limit)) if limit != Limit::Output)
    }
}

fn lacks_prompt(printed: &str) -> bool {
    printed.is_empty() || printed.ends_with('\n')
}

/// Typed lines as a script for `referee replay`.
pub fn script(lines: &[String]) -> String {
    lines.iter().map(|line| if line.trim().is_empty() { "\\\n".to_owned() } else { format!("{line}\n") }).collect()
}
