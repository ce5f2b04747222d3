//! Builds a submission in the sandbox, and says how to start it.

mod errors;
mod fill;
mod jvm;
mod native;
mod python;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};

use super::memory::Checker;
use super::probes::Probes;
use super::recipe::Recipe;
use super::screen;
use super::toolchains::{JVM_OPTIONS, Language, Toolchains};
use crate::files::extension;
use crate::intake::Project;
use crate::languages::cpp::syntax::kinds;
use crate::languages::cpp::toolchain::cause;
use crate::record::{Finding, Location};
use crate::sandbox::{Ending, Job, Limit, Limits, Sandbox, Scratch, Toolchain};
use crate::visible;
pub use native::{PROGRAM, language_of};

/// How many times the time limit of a native program an interpreter or a JVM gets.
const SLOWER: u64 = 3;

/// A file in the working folder, and whether it may be run.
pub type Files = BTreeMap<String, (Vec<u8>, bool)>;

/// What a C or C++ program is built to show. Other languages have one build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    LeakChecked,
    Filled(Fill),
}

/// What a variable holds until the program sets it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// Memory errors are looked for too.
    Pattern,
}

impl Fill {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Zero => "-ftrivial-auto-var-init=zero",
            Self::Pattern => "-ftrivial-auto-var-init=pattern",
        }
    }
}

/// A program that is ready to start.
#[derive(Clone)]
pub struct Built {
    pub files: Files,
    pub command: Vec<String>,
    pub toolchain: Toolchain,
    pub slowness: u64,
    pub warnings: Vec<Location>,
    pub checker: Option<Checker>,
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

/// The inner error is the student's.
pub type Attempt<T> = Result<Result<T, Finding>>;

pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub toolchains: &'a Toolchains<'a>,
    pub limits: &'a Limits,
    pub probes: &'a Probes,
}

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// No compiler takes this for an option or for a file of options.
pub fn as_argument(name: &str) -> String {
    format!("./{name}")
}

pub fn fill(scratch: &Scratch, files: &Files) -> Result<()> {
    let write = |(name, (bytes, is_program)): (&String, &(Vec<u8>, bool))| {
        if *is_program { scratch.write_program(name, bytes) } else { scratch.write(name, bytes) }
    };
    files.iter().try_for_each(write)
}

impl Builder<'_> {
    /// Runs one command on `files`, and gives what it said and the new files that `keep` wants.
    pub fn step(
        &self,
        toolchain: &Toolchain,
        files: &Files,
        command: &[String],
        keep: impl Fn(&str, bool) -> bool,
    ) -> Attempt<(String, Files)> {
        let scratch = self.sandbox.scratch()?;
        fill(&scratch, files)?;
        let program = Path::new(&command[0]);
        let arguments = &command[1..];
        let finished =
            self.sandbox.run(&Job { program, arguments, scratch: &scratch, toolchain, limits: self.limits })?;
        // Scala 3 colours its messages even when they do not go to a terminal.
        let messages = screen::without_escapes(&String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()));
        // In a UTF-8 locale, GCC puts names in curly quotes.
        let messages = messages.replace(['‘', '’'], "'");
        match finished.ending {
            Ending::Exited(0) => {}
            Ending::Exited(_) if cause::is_the_machines(&messages) => {
                bail!("the build failed, and not because of the code: {}", visible::clipped(messages.trim(), 500))
            }
            Ending::Exited(_) => return self.check_tools(&messages).map(|()| Err(errors::finding(&messages, files))),
            Ending::Exceeded(Limit::Wall) => bail!("the build went over {}", self.limits.describe(Limit::Wall)),
            Ending::Exceeded(limit) => {
                return Ok(Err(Finding::new(format!("the build went over {}", self.limits.describe(limit)))));
            }
            Ending::Signalled(signal) => bail!("the build was killed by signal {signal}"),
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
        let mut missed = Language::ALL.into_iter().filter(|language| language.commands().iter().any(lacks));
        missed.try_for_each(|language| self.toolchains.get(language).map(drop))
    }

    /// The languages that a recipe uses. A script gets those that the submission's text names or holds.
    pub fn languages(&self, recipe: &Recipe, project: &Project) -> Vec<Language> {
        match recipe {
            Recipe::Cargo => vec![Language::Rust],
            Recipe::Native(units) if units.iter().all(|unit| kinds::is_c_unit(unit)) => vec![Language::C],
            Recipe::Native(units) if units.iter().any(|unit| kinds::is_c_unit(unit)) => {
                vec![Language::C, Language::Cpp]
            }
            Recipe::Native(_) => vec![Language::Cpp],
            Recipe::Java(_) => vec![Language::Java],
            Recipe::Scala(_) => vec![Language::Java, Language::Scala],
            Recipe::Python(_) => vec![Language::Python],
            Recipe::Commands { .. } | Recipe::Script => {
                let holds = |language: &Language| {
                    project.files.keys().any(|name| match (language, extension(name).as_str()) {
                        (Language::C, _) => kinds::is_c_unit(name),
                        (Language::Cpp, _) => kinds::is_cpp_unit(name),
                        (Language::Rust, "rs") | (Language::Python, "py") | (Language::Scala, "scala") => true,
                        (Language::Java, "java" | "scala" | "jar") => true,
                        _ => false,
                    })
                };
                Language::ALL
                    .into_iter()
                    .filter(holds)
                    .filter(|&language| self.toolchains.get(language).is_ok())
                    .collect()
            }
        }
    }

    pub fn build(&self, recipe: &Recipe, project: &Project, mode: Mode) -> Attempt<Built> {
        let languages = self.languages(recipe, project);
        let mut toolchain = self.toolchains.of(&languages)?;
        match self.moving() {
            Ok(Some(library)) => toolchain = toolchain.preloading(library),
            // Other languages seldom move a file, and need no C compiler.
            Err(cause) if languages.contains(&Language::Rust) => return Err(cause),
            _ => {}
        }
        let is_script = |bytes: &[u8]| bytes.starts_with(b"#!");
        let files = project.files.iter().map(|(name, bytes)| (name.clone(), (bytes.clone(), is_script(bytes))));
        let files = files.collect();
        let command = Vec::new();
        let warnings = Vec::new();
        let plain = Built { files, command, toolchain, slowness: SLOWER, warnings, checker: None };
        let tool = |language| self.toolchains.get(language).map(|installed| installed.command.clone());
        match recipe {
            Recipe::Commands { build, run } => {
                let built = Built { command: words(&["/bin/sh", "-c", run]), ..plain };
                self.extend(built, &words(&["/bin/sh", "-c", build.as_deref().unwrap_or(":")]), |_, _| true)
            }
            Recipe::Script => Ok(Ok(Built { command: words(&["bash", "run.sh"]), ..plain })),
            Recipe::Cargo => self.cargo(plain, tool(Language::Rust)?),
            Recipe::Native(units) => self.native(Built { slowness: 1, ..plain }, units, mode),
            Recipe::Java(sources) => {
                let small = JVM_OPTIONS.iter().chain(&["-Xmx1g"]).map(|option| format!("-J{option}")).collect();
                let command = [tool(Language::Java)?, small, words(&["-encoding", "UTF-8", "-proc:none"])].concat();
                self.jvm(plain, &command, sources, "")
            }
            Recipe::Scala(sources) => {
                let libraries = format!(":{}/lib/*", self.toolchains.get(Language::Scala)?.home.display());
                self.jvm(plain, &tool(Language::Scala)?, sources, &libraries)
            }
            Recipe::Python(program) => self.python(plain, program),
        }
    }

    fn extend(&self, mut built: Built, command: &[String], keep: impl Fn(&str, bool) -> bool) -> Attempt<Built> {
        Ok(self.step(&built.toolchain, &built.files, command, keep)?.map(|(_, made)| {
            built.files.extend(made);
            built
        }))
    }

    fn cargo(&self, plain: Built, cargo: Vec<String>) -> Attempt<Built> {
        let arguments = words(&["build", "--release", "--quiet", "--message-format=short", "-j2"]);
        let is_binary = |name: &str, is_program: bool| {
            is_program && name.strip_prefix("target/release/").is_some_and(|name| !name.contains(['/', '.']))
        };
        Ok(self.extend(plain, &[cargo, arguments].concat(), is_binary)?.and_then(|built| {
            let binary = built.files.iter().find(|(name, (_, is_program))| is_binary(name, *is_program));
            let binary = binary.ok_or_else(|| Finding::new("Cargo.toml describes no program; add src/main.rs"))?.0;
            Ok(Built { command: vec![as_argument(binary)], slowness: 1, ..built })
        }))
    }
}
