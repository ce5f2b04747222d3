//! Builds a whole program in the sandbox. This is the seam between the grader of programs and a language.
//!
//! No method of a trait has a default, so that a new language cannot be half there in silence.

mod about;
mod built;
pub mod cause;
mod failure;
mod installed;
pub mod jvm;
mod preloaded;
mod traceback;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};

use crate::intake::Project;
use crate::record::Location;
use crate::sandbox::{Limits, Sandbox, Toolchain};
use crate::source::diagnostics::Diagnostic;
use crate::{text, visible};
pub use about::{About, LIKE_C, Packages, QUOTED, Quoting, Supplier};
pub use built::{Built, MemoryReport, Workspace, as_argument, run, words, workspace, write};
use cause::Culprit;
pub use failure::Failure;
pub use installed::{Installed, home_of, required};
pub use traceback::Traceback;

/// How many times the time limit of a native program an interpreter or a JVM gets.
const SLOWER: u64 = 3;

/// The inner error is the student's.
pub type Compiled<T> = Result<Result<T, Failure>>;

pub trait ProgramLanguage: Sync {
    fn about(&self) -> &'static About;
    fn find(&self, sandbox: &Sandbox) -> Result<Installed>;
    /// Absent unless the project holds a program in it.
    fn recipe(&self, project: &Project) -> Option<Recipe>;
    /// `plain` has the project's files and tools, and `files` are the recipe's.
    fn build(&self, builder: &Builder<'_>, plain: Built, files: &[String], mode: Mode) -> Compiled<Built>;
    /// The errors of its own tools, among the messages of a build that failed.
    fn errors(&self, messages: &str) -> Vec<Diagnostic>;
}

/// Finds what a program gets away with by luck, in a language where memory can be misused.
pub trait MemoryChecks: Sync {
    /// Builds of a `Mode::Zeroed` program in which unset memory holds other values. A checker watches the first.
    /// There are none if it does not build with the checker.
    fn other_builds(&self, builder: &Builder<'_>, zeroed: &Built, files: &[String]) -> Result<Vec<Built>>;
    /// Where the compiler suspects that a variable is read before it has a value.
    fn unset_uses(&self, builder: &Builder<'_>, built: &Built, files: &[String]) -> Vec<Location>;
}

/// What a language makes of a project.
#[derive(Default)]
pub struct Recipe {
    /// The commands of the tools that it uses.
    pub tools: Vec<&'static str>,
    /// Those to compile, or the one to start.
    pub files: Vec<String>,
    /// What was left out, and why.
    pub repairs: Vec<String>,
    /// Remarks for an assignment that asks for them.
    pub style_notes: Vec<String>,
    pub memory: Option<&'static dyn MemoryChecks>,
    /// Its `main` returns nothing, so its exit status is chance.
    pub lacks_status: bool,
}

impl Recipe {
    /// Absent if there are no files.
    pub fn of(tools: &[&'static str], files: Vec<String>) -> Option<Self> {
        (!files.is_empty()).then(|| Self { tools: tools.to_vec(), files, ..Self::default() })
    }
}

/// What a program is built to show, where memory can be misused. Other languages have one build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    LeakChecked,
    /// A variable holds 0 until the program sets it.
    Zeroed,
}

/// Finds each language's tools, once, and only when a submission needs them.
pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub languages: &'static [&'static dyn ProgramLanguage],
    pub limits: Limits,
    /// One for each language.
    found: Vec<OnceLock<Result<Installed>>>,
    seeding: OnceLock<Option<PathBuf>>,
    moving: OnceLock<Result<Option<PathBuf>>>,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, languages: &'static [&'static dyn ProgramLanguage], limits: Limits) -> Self {
        let found = languages.iter().map(|_| OnceLock::new()).collect();
        Self { sandbox, languages, limits, found, seeding: OnceLock::new(), moving: OnceLock::new() }
    }

    /// The tool that a command stands for.
    pub fn installed(&self, command: &str) -> Result<&Installed> {
        let mut all = self.languages.iter().zip(&self.found);
        let (language, found) = all.find(|(it, _)| it.about().commands.contains(&command)).context("no such tool")?;
        let found = found.get_or_init(|| language.find(self.sandbox));
        found.as_ref().map_err(|cause| anyhow!("{} programs cannot be graded here: {cause:#}", language.about().name))
    }

    /// What a job needs in order to use these tools.
    pub fn toolchain(&self, names: &[&str]) -> Result<Toolchain> {
        names.iter().try_fold(Toolchain::runtime(), |toolchain, name| Ok((self.installed(name)?.enable)(toolchain)))
    }

    /// A project as it is before its build, with some tools.
    pub fn plain(&self, project: &Project, tools: &[&str]) -> Result<Built> {
        let mut toolchain = self.toolchain(tools)?;
        match self.moving() {
            Ok(Some(library)) => toolchain = toolchain.preloading(library),
            // Other languages seldom move a file, and need no C compiler.
            Err(cause) if tools.iter().flat_map(|name| self.installed(name)).any(|it| it.moves_files) => {
                return Err(cause);
            }
            _ => {}
        }
        let files = project.files.iter().map(|(name, bytes)| (name.clone(), (bytes.clone(), bytes.starts_with(b"#!"))));
        let (command, warnings, gaps) = Default::default();
        Ok(Built { files: files.collect(), command, toolchain, slowness: SLOWER, warnings, checker: None, gaps })
    }

    /// Runs one command on a build's files, and adds to them the new ones that `keep` wants.
    pub fn extend(&self, mut built: Built, command: &[String], keep: impl Fn(&str, bool) -> bool) -> Compiled<Built> {
        Ok(self.step(&built.toolchain, &built.files, command, keep)?.map(|(_, made)| {
            built.files.extend(made);
            built
        }))
    }

    /// Runs a compiler on some files, and gives the one that it writes as `output`.
    pub fn make(&self, compiler: &str, files: &Workspace, arguments: &[String], output: &str) -> Compiled<Vec<u8>> {
        let command = [&self.installed(compiler)?.command, arguments, &words(&["-o", output])].concat();
        Ok(match self.step(&self.toolchain(&[compiler])?, files, &command, |name, _| name == output)? {
            Ok((_, mut made)) => Ok(made.remove(output).context("the compiler did not write its output")?.0),
            Err(failure) => Err(failure),
        })
    }

    /// Runs one command on `files`, and gives what it said and the new files that `keep` wants.
    pub fn step(
        &self,
        toolchain: &Toolchain,
        files: &Workspace,
        command: &[String],
        keep: impl Fn(&str, bool) -> bool,
    ) -> Compiled<(String, Workspace)> {
        let (finished, scratch) = run(self.sandbox, toolchain, &self.limits, files, command)?;
        // Scala 3 colours its messages even when they do not go to a terminal.
        let messages = text::without_escapes(&String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()));
        // In a UTF-8 locale, GCC puts names in curly quotes.
        let messages = messages.replace(['‘', '’'], "'");
        let blame = || if cause::is_the_machines(&messages) { Culprit::Machine } else { Culprit::Code };
        match cause::of_ending("the build", finished.ending, &self.limits, &messages, blame)? {
            Some(Culprit::Exceeded(limit)) => {
                return Ok(Err(Failure::new(format!("the build went over {}", self.limits.describe(limit)))));
            }
            Some(_) => return self.check_tools(&messages).map(|()| Err(self.failure(&messages, files))),
            None => {}
        }
        let kept = scratch.list().into_iter().filter(|(name, is_program)| keep(name, *is_program));
        let made = kept.map(|(name, is_program)| Ok((name.clone(), (scratch.read(&name)?, is_program))));
        Ok(Ok((messages, made.collect::<Result<_>>()?)))
    }

    /// Fails if a shell says that it lacks a language which this machine really lacks, or if the sandbox is why
    /// a program may not be run.
    pub fn check_tools(&self, said: &str) -> Result<()> {
        let is_refused = ["Permission denied", "Operation not permitted"].iter().any(|words| said.contains(words));
        if is_refused && !self.sandbox.allows_chmod()? {
            bail!("the sandbox cannot let a build make a program on this machine; allow namespaces, or grade as root");
        }
        let lacks = |command: &&str| {
            ["not found", "command not found"].iter().any(|words| said.contains(&format!(" {command}: {words}")))
        };
        let commands = self.languages.iter().flat_map(|language| language.about().commands).copied();
        commands.filter(lacks).try_for_each(|command| self.installed(command).map(drop))
    }

    fn failure(&self, messages: &str, files: &Workspace) -> Failure {
        let in_language =
            |language: &&dyn ProgramLanguage| Failure::of(language.errors(messages), |file| files.contains_key(file));
        let unread = || Failure::new(format!("does not build: {}", visible::clipped(messages.trim(), 600)));
        self.languages.iter().find_map(in_language).unwrap_or_else(unread)
    }
}
