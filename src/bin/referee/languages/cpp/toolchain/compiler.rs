//! Runs the C++ compiler in the sandbox, and remembers what it said.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::dialect::{self, Leniency};
use super::leading::{HeaderSet, leading_headers};
use super::precompiled::PrecompiledHeaders;
use super::{diagnostics, standard, tool};
use crate::building::cause::{self, Culprit};
use crate::building::{self, Installed, Workspace, words, workspace};
use crate::cache::{Cache, Key};
use crate::languages::cpp::syntax::preprocessor;
use crate::sandbox::{Ending, Limit, Limits, Sandbox, Toolchain};
use crate::source::{Sources, kinds};
use crate::{cache, visible};

const OUTPUT: &str = "referee.out";
const HEADERS: &str = "referee_headers.hpp";

/// Collecting garbage is a fifth of g++'s time on a small unit. Neither flag changes what is compiled.
const QUICKER_GCC: [&str; 2] = ["-pipe", "--param=ggc-min-heapsize=400000"];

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

/// One run of the compiler or the linker.
struct Invocation<'a> {
    files: Workspace,
    arguments: Vec<String>,
    limits: &'a Limits,
}

pub struct Compiler<'a> {
    tool: Installed,
    toolchain: Toolchain,
    leniency: Leniency,
    identity: Key,
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    limits: Limits,
    precompiled: PrecompiledHeaders,
    /// For each list of flags.
    standard_words: Mutex<HashMap<Vec<String>, Arc<BTreeSet<String>>>>,
}

/// `flags`, and then `more`.
pub fn with(flags: &[String], more: &[&str]) -> Vec<String> {
    flags.iter().cloned().chain(more.iter().map(|&flag| flag.to_owned())).collect()
}

/// Whether a compile failed on the student's own lines alone, with no standard header on the way to them.
fn has_only_own_errors(built: &Built, sources: &Sources) -> bool {
    built.exceeded.is_none() && diagnostics::fails_only_in(&built.messages, |file| sources.contains_key(file))
}

impl<'a> Compiler<'a> {
    /// The compiler that `$CXX` names, or else g++.
    pub fn find(sandbox: &'a Sandbox, cache: &'a Cache, limits: Limits) -> Result<Self> {
        let tool = tool::find(sandbox, "CXX", "g++")?;
        let modified = Path::new(&tool.command[0]).metadata().and_then(|about| about.modified()).ok();
        let identity = Key::default().with_all(&tool.command).with(format!("{} {modified:?}", tool.version));
        Ok(Self {
            toolchain: (tool.enable)(Toolchain::system()),
            leniency: Leniency::new(),
            tool,
            identity,
            sandbox,
            cache,
            limits,
            precompiled: PrecompiledHeaders::default(),
            standard_words: Mutex::default(),
        })
    }

    pub fn version(&self) -> &str {
        &self.tool.version
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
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

    /// The same after a precompiled header, made with `flags`, of standard headers that the unit begins with.
    /// An error that may have to do with that header comes from a plain compile.
    pub fn compile_fast(&self, sources: &Sources, unit: &str, flags: &[String], more: &[&str]) -> Result<Built> {
        let plain = self.invocation(sources, unit, &with(flags, more));
        // Which header is at hand changes only the time, so it is no part of the key.
        self.remember(&self.key(&plain).with("fast"), || {
            let leading = self.leading_headers(sources, unit, flags)?;
            let header = self.precompiled.choose(self, &leading, flags);
            // Whatever goes wrong here goes wrong in the plain compile too, which can say why.
            match header.map(|header| self.run_uncached(&plain, Some(&header))) {
                Some(Ok(built)) if built.succeeded || has_only_own_errors(&built, sources) => Ok(built),
                _ => self.run_uncached(&plain, None),
            }
        })
    }

    fn invocation(&self, sources: &Sources, unit: &str, flags: &[String]) -> Invocation<'_> {
        let reachable = preprocessor::reachable(sources, unit);
        let files = sources.iter().filter(|(name, _)| reachable.contains(name.as_str()));
        // Quoted source lines could be mistaken for messages.
        let plain = if self.is_clang() { "-fno-caret-diagnostics" } else { "-fno-diagnostics-show-caret" };
        Invocation {
            files: workspace(files.map(|(name, text)| (name.as_str(), text))),
            arguments: with(flags, &[plain, if kinds::is_c_unit(unit) { "-xc" } else { "-xc++" }, unit]),
            limits: &self.limits,
        }
    }

    /// Every word in the standard headers and their macros.
    pub fn standard_words(&self, flags: &[String]) -> Result<Arc<BTreeSet<String>>> {
        let mut known = self.standard_words.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(words) = known.get(flags) {
            return Ok(Arc::clone(words));
        }
        let stored = self.cache.get_or_make(&self.identity().with("standard words").with_all(flags), || {
            let sources = Sources::from([(HEADERS.to_owned(), standard::including(standard::HEADERS))]);
            let invocation = self.invocation(&sources, HEADERS, &with(flags, &["-E", "-P", "-dD"]));
            let built = self.run_uncached(&Invocation { limits: &Limits::COMPILE, ..invocation }, None)?;
            ensure!(
                built.succeeded,
                "the compiler cannot read its own headers: {}",
                visible::clipped(&built.messages, 500)
            );
            let code = String::from_utf8_lossy(&built.output);
            let words: BTreeSet<_> =
                code.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_').collect();
            Ok(serde_json::to_vec(&words)?)
        })?;
        let words = Arc::new(serde_json::from_slice(&stored)?);
        known.insert(flags.to_vec(), Arc::clone(&words));
        Ok(words)
    }

    /// The standard headers that `file` includes before anything else can change their meaning.
    pub fn leading_headers(&self, sources: &Sources, file: &str, flags: &[String]) -> Result<HeaderSet> {
        let words = self.standard_words(flags)?;
        Ok(leading_headers(sources, file, &|word| words.contains(word)))
    }

    /// Compiles `text` as a precompiled header.
    pub(super) fn precompile(&self, text: &str, flags: &[String]) -> Result<Vec<u8>> {
        let mut arguments = with(flags, &["-xc++-header", HEADERS]);
        if self.is_clang() {
            arguments.push("-fpch-instantiate-templates".to_owned());
        }
        let invocation = Invocation { files: workspace([(HEADERS, text)]), arguments, limits: &Limits::COMPILE };
        let built = self.run_uncached(&invocation, None)?;
        ensure!(built.succeeded && built.messages.is_empty(), "the headers cannot be precompiled");
        Ok(built.output)
    }

    /// Whether an empty program builds with these flags.
    pub fn accepts(&self, flags: &[&str]) -> Result<bool> {
        let answer = self.cache.get_or_make(&self.identity().with("accepts").with_all(flags), || {
            let files = workspace([("empty.cpp", "int main() {}")]);
            let command = with(&self.tool.command, &[flags, &["-Werror", "empty.cpp"]].concat());
            let (finished, _) = building::run(self.sandbox, &self.toolchain, &Limits::COMPILE, &files, &command)?;
            let accepted = finished.ending == Ending::Exited(0);
            let messages = String::from_utf8_lossy(&finished.stderr);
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
        let files = workspace(names.iter().map(String::as_str).zip(objects));
        self.run(&Invocation { files, arguments: [&names, flags].concat(), limits: &self.limits })
    }

    fn key(&self, Invocation { files, arguments, limits }: &Invocation<'_>) -> Key {
        let key = self.identity().with_all(arguments).with(format!("{limits:?} {}", self.sandbox.level()));
        key.with_all(files.iter().flat_map(|(name, (bytes, _))| [name.as_bytes(), bytes]))
    }

    fn remember(&self, key: &Key, build: impl FnOnce() -> Result<Built>) -> Result<Built> {
        let make = || build().and_then(|built| cache::pack(&built, &built.output));
        let (built, output) = cache::unpack(self.cache.get_or_make(key, make)?)?;
        Ok(Built { output, ..built })
    }

    fn run(&self, invocation: &Invocation<'_>) -> Result<Built> {
        self.remember(&self.key(invocation), || self.run_uncached(invocation, None))
    }

    fn run_uncached(&self, invocation: &Invocation<'_>, precompiled: Option<&Path>) -> Result<Built> {
        let Invocation { files, arguments, limits } = invocation;
        let first = match precompiled {
            Some(path) if self.is_clang() => {
                words(&["-Xclang", "-fno-validate-pch", "-include-pch", &path.to_string_lossy()])
            }
            Some(path) => with(&words(&["-include", &path.with_extension("").to_string_lossy()]), &QUICKER_GCC),
            None => Vec::new(),
        };
        let is_c = arguments.iter().any(|flag| flag == "-xc");
        let dialect = if is_c {
            dialect::of_c(&self.tool, self.sandbox, arguments, &self.leniency)?
        } else {
            dialect::of_cpp(&self.tool)
        };
        let command = [self.tool.command.clone(), first, dialect, with(arguments, &["-o", OUTPUT])].concat();
        let toolchain = self.toolchain.clone().reading(precompiled.map(Path::to_owned));
        let (finished, scratch) = building::run(self.sandbox, &toolchain, limits, files, &command)?;
        let messages = String::from_utf8_lossy(&finished.stderr).into_owned();
        let is_link = files.keys().all(|name| name.ends_with(".o"));
        let blame = || cause::of_failure(&messages, is_link);
        let culprit = cause::of_ending("the compiler", finished.ending, limits, &messages, blame)?;
        let exceeded = if let Some(Culprit::Exceeded(limit)) = culprit { Some(limit) } else { None };
        let output = if culprit.is_none() { scratch.read(OUTPUT)? } else { Vec::new() };
        Ok(Built { succeeded: culprit.is_none(), exceeded, messages, cpu: finished.cpu, output })
    }
}
