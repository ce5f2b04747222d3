//! One run of a program: the lines that were typed, and what it printed for each.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use pieces::console::MemoryStore;
use regex::Regex;

use super::build::{self, Built};
use super::{lossless, memory};
use crate::assignment::console::Setup;
use crate::games::{Game, GameName};
use crate::sandbox::{Crash, Ending, Job, Limit, Limits, Pause, Sandbox, Scratch, Terminal};
use crate::text::pattern;

/// How many times the limit for one answer a program may take to start.
const STARTING: u64 = 5;

/// A student's program, or the reference.
pub trait Launcher: Sync {
    /// A `rerun` differs from the first run in its process id too.
    fn launch(&self, rerun: bool) -> Result<Session<'_>>;

    /// Whether the submission's time is used up.
    fn is_spent(&self) -> bool {
        false
    }
}

enum Backend<'a> {
    Student { program: &'a Program<'a>, terminal: Box<Terminal>, scratch: Scratch },
    Reference(Box<Game>, MemoryStore),
}

pub struct Session<'a> {
    backend: Backend<'a>,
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

pub struct Program<'a> {
    pub setup: &'a Setup,
    pub sandbox: &'a Sandbox,
    pub built: Built,
    pub spent_ms: AtomicU64,
}

impl Launcher for Program<'_> {
    fn launch(&self, rerun: bool) -> Result<Session<'_>> {
        let (each, budget) = (self.setup.run_limits, self.setup.budget_seconds);
        let limits = Limits { cpu_seconds: each.cpu_seconds * self.built.slowness, ..each };
        let scratch = self.sandbox.scratch()?;
        build::fill(&scratch, &self.built.files)?;
        let as_child = if rerun { build::words(&["/bin/sh", "-c", "\"$@\"; exit", "sh"]) } else { Vec::new() };
        let command = [as_child, self.built.command.clone()].concat();
        let terminal = self.sandbox.start(&Job {
            program: Path::new(&command[0]),
            arguments: &command[1..],
            scratch: &scratch,
            toolchain: &self.built.toolchain,
            // Time is limited for each answer. The folder also holds the program itself.
            limits: &Limits {
                cpu_seconds: budget,
                wall_seconds: 30 * budget,
                disk_mb: each.disk_mb + self.size_mb(),
                ..each
            },
        })?;
        let mut session =
            Session::new(Backend::Student { program: self, terminal: Box::new(terminal), scratch }, limits);
        session.listen(STARTING)?;
        Ok(session)
    }

    fn is_spent(&self) -> bool {
        self.spent_ms.load(Ordering::Relaxed) > self.setup.budget_seconds * 1000
    }
}

impl Program<'_> {
    fn size_mb(&self) -> u64 {
        self.built.files.values().map(|(bytes, _)| bytes.len() as u64 + (32 << 10)).sum::<u64>().div_ceil(1 << 20)
    }
}

pub struct Reference {
    game: GameName,
    next_seed: AtomicU64,
}

impl Reference {
    pub fn new(game: GameName, seed: u64) -> Self {
        Self { game, next_seed: seed.into() }
    }
}

impl Launcher for Reference {
    fn launch(&self, _: bool) -> Result<Session<'_>> {
        let mut game = Game::start(self.game, self.next_seed.fetch_add(1, Ordering::Relaxed));
        let opening = game.console().opening() + game.console().prompt().unwrap_or_default();
        let mut session = Session::new(Backend::Reference(Box::new(game), MemoryStore::default()), Limits::ANSWER);
        session.printed.push(opening);
        Ok(session)
    }
}

impl<'a> Session<'a> {
    fn new(backend: Backend<'a>, limits: Limits) -> Self {
        Self { backend, typed: Vec::new(), printed: Vec::new(), ending: None, prompts_late: false, limits }
    }

    fn listen(&mut self, allowance: u64) -> Result<()> {
        let Backend::Student { terminal, program, .. } = &mut self.backend else { return Ok(()) };
        let (printed, pause) =
            terminal.listen(&Limits { cpu_seconds: self.limits.cpu_seconds * allowance, ..self.limits })?;
        self.printed.push(lossless::decode(&printed));
        if let Pause::Ended(ending) = pause {
            self.ending = Some(ending);
            let waited = if ending == Ending::Exceeded(Limit::Wall) { self.limits.wall_seconds } else { 0 };
            program.spent_ms.fetch_add(waited * 1000, Ordering::Relaxed);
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
            Backend::Student { terminal, .. } => terminal.type_line(line)?,
            Backend::Reference(game, files) => {
                let answer = game.console().enter(line, files);
                self.printed.push(answer + game.console().prompt().unwrap_or_default());
                self.ending = game.console().prompt().is_none().then_some(Ending::Exited(0));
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
        match &mut self.backend {
            Backend::Student { terminal, .. } => terminal.end_input().and_then(|()| self.listen(1)),
            Backend::Reference(..) => {
                self.ending = Some(Ending::Exited(0));
                Ok(())
            }
        }
    }

    /// Ends the program, and gives what the memory checker saw, if there is one.
    pub fn stop(&mut self) -> Result<Option<memory::Report>> {
        let Backend::Student { program, terminal, scratch } = &mut self.backend else { return Ok(None) };
        program.spent_ms.fetch_add(terminal.stop()?.as_millis() as u64, Ordering::Relaxed);
        Ok(program.built.checker.map(|_| memory::read(scratch, &program.built.files)))
    }

    /// What went wrong, to follow "your program", if it neither waits nor ended by itself.
    pub fn mishap(&self) -> Option<String> {
        static UNCAUGHT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"Traceback \(most recent call last\)|Exception in thread|panicked at|SyntaxError|IndentationError|TabError",
            )
        });
        Some(match self.ending? {
            Ending::Exited(0) => return None,
            Ending::Exited(_) if UNCAUGHT.is_match(self.last()) => "crashed with an uncaught error".to_owned(),
            // A shell reports a signal in this way.
            Ending::Exited(code @ 129..=159) => crash(code - 128),
            Ending::Exited(_) => return None,
            Ending::Signalled(signal) => crash(signal),
            Ending::Exceeded(limit) => {
                let cause = match limit {
                    Limit::Cpu => "never answered, probably because of an endless loop",
                    Limit::Wall => "neither answered nor read another line",
                    Limit::Output => "printed without end",
                    Limit::Memory | Limit::Processes | Limit::Disk => "was stopped",
                };
                format!("{cause}: it went over {}", self.limits.describe(limit))
            }
        })
    }

    pub fn has_crashed(&self) -> bool {
        self.mishap().is_some() && !matches!(self.ending, Some(Ending::Exceeded(_)))
    }

    /// Whether provoking its ending again would take long.
    pub fn is_slow(&self) -> bool {
        matches!(self.ending, Some(Ending::Exceeded(limit)) if limit != Limit::Output)
    }
}

fn crash(signal: i32) -> String {
    match Crash::of(signal) {
        Some(Crash::BadMemory) => "crashed with a segmentation fault".to_owned(),
        Some(Crash::Aborted) => "crashed: it aborted".to_owned(),
        Some(Crash::DividedByZero) => "crashed: it divided by zero".to_owned(),
        None => format!("crashed: it was ended by signal {signal}"),
    }
}

fn lacks_prompt(printed: &str) -> bool {
    printed.is_empty() || printed.ends_with('\n')
}

/// Typed lines as a script for `referee replay`.
pub fn script(lines: &[String]) -> String {
    lines.iter().map(|line| if line.trim().is_empty() { "\\\n".to_owned() } else { format!("{line}\n") }).collect()
}
