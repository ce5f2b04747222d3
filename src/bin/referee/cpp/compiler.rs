//! Runs the C++ compiler in the sandbox, and remembers what it said.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::cause::{self, Cause};
use super::{Sources, Tool, preprocessor};
use crate::cache::{self, Cache, Key};
use crate::sandbox::{Ending, Limit, Limits, Sandbox, Toolchain};
use crate::visible;

const OUTPUT: &str = "referee.out";
const HEADERS: &str = "referee_headers.hpp";

const QUICKER_CLANG: [&str; 1] = ["-fpch-instantiate-templates"];
/// Collecting garbage is a fifth of g++'s time on a small unit, and polishing the machine code a tenth. These passes
/// come after those that warn, and after those that decide what a program needs from the linker.
const QUICKER_GCC: [&str; 28] = [
    "-pipe",
    "--param=ggc-min-heapsize=400000",
    "--param=ira-max-conflict-table-size=0",
    "--param=max-combine-insns=2",
    "-fira-algorithm=priority",
    "-fira-region=one",
    "-fno-caller-saves",
    "-fno-combine-stack-adjustments",
    "-fno-compare-elim",
    "-fno-cprop-registers",
    "-fno-crossjumping",
    "-fno-cse-follow-jumps",
    "-fno-dse",
    "-fno-forward-propagate",
    "-fno-gcse",
    "-fno-if-conversion",
    "-fno-if-conversion2",
    "-fno-ipa-ra",
    "-fno-lra-remat",
    "-fno-move-loop-invariants",
    "-fno-peephole2",
    "-fno-ree",
    "-fno-reorder-blocks",
    "-fno-reorder-blocks-and-partition",
    "-fno-rerun-cse-after-loop",
    "-fno-schedule-insns2",
    "-fno-shrink-wrap",
    "-fno-split-wide-types",
];

type Words = BTreeSet<String>;

/// What one run of the compiler or the linker gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Built {
    pub succeeded: bool,
    pub exceeded: Option<Limit>,
    pub messages: String,
    pub cpu: Duration,
    #[serde(skip)]
    pub output: Vec<u8>,
}

impl Built {
    /// Whether it succeeded, and the compiler said nothing.
    pub fn is_silent(&self) -> bool {
        self.succeeded && self.messages.is_empty()
    }
}

/// Headers that were compiled ahead, with the flags that any unit after them must have.
pub struct Precompiled {
    /// Its file name is its key in the cache.
    path: PathBuf,
    flags: Vec<String>,
}

/// One run of the compiler or the linker.
struct Invocation<'a> {
    files: Vec<(&'a str, &'a [u8])>,
    arguments: Vec<String>,
    limits: &'a Limits,
    after: Option<&'a Precompiled>,
}

pub struct Compiler<'a> {
    tool: Tool,
    identity: Key,
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    limits: Limits,
    surveys: Mutex<HashMap<String, Arc<Words>>>,
}

pub fn including(headers: &[&str]) -> String {
    headers.iter().map(|header| format!("#include <{header}>\n")).collect()
}

/// `flags`, and then `more`.
pub fn with(flags: &[String], more: &[&str]) -> Vec<String> {
    flags.iter().cloned().chain(more.iter().map(|&flag| flag.to_owned())).collect()
}

impl<'a> Compiler<'a> {
    /// The compiler that `$CXX` names, or else g++.
    pub fn find(sandbox: &'a Sandbox, cache: &'a Cache, limits: Limits) -> Result<Self> {
        let tool = Tool::find(sandbox, "CXX", "g++")?;
        let modified = tool.program.metadata().and_then(|about| about.modified()).ok();
        let identity =
            Key::default().with(format!("{:?} {:?} {} {modified:?}", tool.program, tool.leading, tool.version));
        Ok(Self { tool, identity, sandbox, cache, limits, surveys: Mutex::default() })
    }

    pub fn version(&self) -> &str {
        &self.tool.version
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.tool.toolchain
    }

    /// Tells one compiler from another in the cache.
    pub fn identity(&self) -> Key {
        self.identity.clone()
    }

    pub fn is_clang(&self) -> bool {
        self.version().contains("clang")
    }

    /// Compiles `unit` with only the files that it includes beside it. `flags` choose `-c` or `-E`.
    pub fn compile(&self, sources: &Sources, unit: &str, flags: &[String]) -> Result<Built> {
        self.run(&self.invocation(sources, unit, flags))
    }

    /// The same for the grader's own code, which the assignment's limits do not bind.
    pub fn compile_own(&self, sources: &Sources, unit: &str, flags: &[String]) -> Result<Built> {
        self.run(&Invocation { limits: &Limits::COMPILE, ..self.invocation(sources, unit, flags) })
    }

    /// Compiles `unit` to an object, as if it began by including the precompiled headers.
    pub fn compile_after(&self, headers: &Precompiled, sources: &Sources, unit: &str, more: &[&str]) -> Result<Built> {
        let flags = with(&headers.flags, &[&["-c"], more].concat());
        self.run(&Invocation { after: Some(headers), ..self.invocation(sources, unit, &flags) })
    }

    fn invocation<'s>(&'s self, sources: &'s Sources, unit: &str, flags: &[String]) -> Invocation<'s> {
        let reachable = preprocessor::reachable(sources, unit);
        let files = sources.iter().filter(|(name, _)| reachable.contains(name.as_str()));
        // Quoted source lines could be mistaken for messages.
        let plain = if self.is_clang() { "-fno-caret-diagnostics" } else { "-fno-diagnostics-show-caret" };
        Invocation {
            files: files.map(|(name, text)| (name.as_str(), text.as_bytes())).collect(),
            arguments: with(flags, &[plain, "-I.", "-xc++", unit]),
            limits: &self.limits,
            after: None,
        }
    }

    /// The words that `split` finds in what the preprocessor, told `how`, makes of some standard headers.
    fn survey(&self, headers: &[&str], flags: &[String], how: &[&str], split: fn(&str) -> Words) -> Result<Arc<Words>> {
        let (text, flags) = (including(headers), with(flags, how));
        let (key, known) = (format!("{text}{flags:?}"), || self.surveys.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(words) = known().get(&key) {
            return Ok(words.clone());
        }
        let built = self.compile_own(&Sources::from([(HEADERS.to_owned(), text)]), HEADERS, &flags)?;
        ensure!(built.succeeded, "{headers:?} are not all standard headers");
        let words = Arc::new(split(&String::from_utf8_lossy(&built.output)));
        Ok(known().entry(key).or_insert(words).clone())
    }

    /// The names of the files that a standard header includes, itself among them.
    pub fn files_behind(&self, header: &str, flags: &[String]) -> Result<Arc<Words>> {
        self.survey(&[header], flags, &["-M"], |listing| {
            listing.split_whitespace().filter_map(|path| path.rsplit('/').next()).map(str::to_owned).collect()
        })
    }

    /// Every word of some standard headers and their macros, except the reserved ones.
    pub fn words_in(&self, headers: &[&str], flags: &[String]) -> Result<Arc<Words>> {
        self.survey(headers, flags, &["-E", "-P", "-dD"], |code| {
            let words = code.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
            let distinct: BTreeSet<_> = words.filter(|word| !word.is_empty() && !word.starts_with("__")).collect();
            distinct.into_iter().map(str::to_owned).collect()
        })
    }

    /// Compiles `text` ahead, and lends the result to the sandbox.
    pub fn precompile(&self, text: &str, flags: &[String]) -> Result<Precompiled> {
        let flags = with(flags, if self.is_clang() { &QUICKER_CLANG } else { &QUICKER_GCC });
        let key = self.identity().with("precompiled").with(text).with_all(&flags);
        let stored = self.cache.file(&key, || {
            let built = self.run_uncached(&Invocation {
                files: vec![(HEADERS, text.as_bytes())],
                arguments: with(&flags, &["-xc++-header", HEADERS]),
                limits: &Limits::COMPILE,
                after: None,
            })?;
            ensure!(built.succeeded, "the headers cannot be precompiled");
            Ok(built.output)
        })?;
        Ok(Precompiled { path: self.sandbox.lend(&stored, &format!("{}.gch", key.hex()))?, flags })
    }

    /// Whether an empty program builds with these flags.
    pub fn accepts(&self, flags: &[&str]) -> Result<bool> {
        let answer = self.cache.get_or_make(&self.identity().with("accepts").with_all(flags), || {
            let scratch = self.sandbox.scratch()?;
            scratch.write("empty.cpp", "int main() {}")?;
            let arguments = with(&[], &[flags, &["-Werror", "empty.cpp"]].concat());
            let finished = self.tool.run(self.sandbox, &scratch, &arguments, &Limits::COMPILE, None)?;
            let (accepted, messages) =
                (finished.ending == Ending::Exited(0), String::from_utf8_lossy(&finished.stderr));
            // Any other failure must not be remembered as an answer.
            ensure!(
                accepted || cause::is_unknown_flag(&messages),
                "the compiler cannot build an empty program: {}",
                messages.trim()
            );
            Ok(vec![accepted.into()])
        })?;
        Ok(answer == [1])
    }

    pub fn link(&self, objects: &[&[u8]], flags: &[String]) -> Result<Built> {
        let names: Vec<String> = (0..objects.len()).map(|index| format!("{index}.o")).collect();
        let files = names.iter().map(String::as_str).zip(objects.iter().copied()).collect();
        self.run(&Invocation { files, arguments: [&names, flags].concat(), limits: &self.limits, after: None })
    }

    fn run(&self, invocation: &Invocation<'_>) -> Result<Built> {
        let Invocation { files, arguments, limits, after } = invocation;
        let key = self.identity().with_all(arguments).with(format!("{limits:?} {}", self.sandbox.level()));
        let key = key.with(after.and_then(|headers| headers.path.file_name()).unwrap_or_default().as_encoded_bytes());
        let key = key.with_all(files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        let make = || self.run_uncached(invocation).and_then(|built| cache::pack(&built, &built.output));
        let (built, output) = cache::unpack(self.cache.get_or_make(&key, make)?)?;
        Ok(Built { output, ..built })
    }

    fn run_uncached(&self, Invocation { files, arguments, limits, after }: &Invocation<'_>) -> Result<Built> {
        let scratch = self.sandbox.scratch()?;
        files.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes))?;
        let headers = after.map(|headers| headers.path.as_path());
        let first = match headers {
            Some(path) if self.is_clang() => {
                with(&[], &["-Xclang", "-fno-validate-pch", "-include-pch", &path.to_string_lossy()])
            }
            Some(path) => with(&[], &["-include", &path.with_extension("").to_string_lossy()]),
            None => Vec::new(),
        };
        let arguments = [first, with(arguments, &["-o", OUTPUT])].concat();
        let finished = self.tool.run(self.sandbox, &scratch, &arguments, limits, headers)?;
        let messages = String::from_utf8_lossy(&finished.stderr).into_owned();
        let is_link = files.iter().all(|(name, _)| name.ends_with(".o"));
        let (output, exceeded) = match finished.ending {
            Ending::Exited(0) => (Some(scratch.read(OUTPUT)?), None),
            Ending::Exited(code) => match cause::of_failure(&messages, is_link) {
                Cause::Code => (None, None),
                Cause::Exceeded(limit) => (None, Some(limit)),
                Cause::Machine => bail!(
                    "the compiler failed, and not because of the code (exit {code}): {}",
                    visible::clipped(messages.trim(), 500)
                ),
            },
            // Code cannot make a compiler wait.
            Ending::Exceeded(Limit::Wall) => {
                bail!("the compiler went over {}; the machine is too busy", limits.describe(Limit::Wall))
            }
            Ending::Exceeded(limit) => (None, Some(limit)),
            Ending::Signalled(signal) => bail!("the compiler was killed by signal {signal}"),
        };
        Ok(Built {
            succeeded: output.is_some(),
            exceeded,
            messages,
            cpu: finished.cpu,
            output: output.unwrap_or_default(),
        })
    }
}
