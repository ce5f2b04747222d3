//! Runs the C++ compiler in the sandbox, and remembers what it said.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::cause::{self, Cause};
use super::{Sources, Tool, preprocessor};
use crate::cache::{Cache, Key};
use crate::sandbox::{Ending, Job, Limit, Limits, Sandbox, Toolchain};
use crate::visible;

const OUTPUT: &str = "referee.out";
const PRECOMPILED: &str = "referee_headers.hpp";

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

pub struct Compiler<'a> {
    tool: Tool,
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    limits: Limits,
    /// Where each precompiled header is lent to the sandbox, unless it could not be made.
    lent: Mutex<HashMap<String, Option<PathBuf>>>,
    closures: Mutex<HashMap<String, Option<Arc<BTreeSet<String>>>>>,
}

impl<'a> Compiler<'a> {
    /// The compiler that `$CXX` names, or else g++.
    pub fn find(sandbox: &'a Sandbox, cache: &'a Cache, limits: Limits) -> Result<Self> {
        Ok(Self {
            tool: Tool::find(sandbox, "CXX", "g++")?,
            sandbox,
            cache,
            limits,
            lent: Mutex::default(),
            closures: Mutex::default(),
        })
    }

    pub fn version(&self) -> &str {
        &self.tool.version
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.tool.toolchain
    }

    /// Tells one compiler from another in the cache.
    pub fn identity(&self) -> Key {
        let modified = self.tool.program.metadata().and_then(|about| about.modified()).ok();
        Key::default().with(format!("{:?} {:?} {} {modified:?}", self.tool.program, self.tool.leading, self.version()))
    }

    /// Compiles `unit` with only the files that it includes beside it. `flags` choose `-c` or `-E`.
    pub fn compile(&self, sources: &Sources, unit: &str, flags: &[String]) -> Result<Built> {
        self.compile_within(sources, unit, flags, &self.limits)
    }

    /// The same under other limits, for the grader's own code.
    pub fn compile_within(&self, sources: &Sources, unit: &str, flags: &[String], limits: &Limits) -> Result<Built> {
        self.compile_with(sources, unit, flags, limits, None)
    }

    pub fn is_clang(&self) -> bool {
        self.version().contains("clang")
    }

    /// The names of the files that a standard header includes, itself among them. Nothing if there is no such header.
    pub fn files_behind(&self, header: &str, flags: &[String]) -> Result<Option<Arc<BTreeSet<String>>>> {
        let known = || self.closures.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(closure) = known().get(header) {
            return Ok(closure.clone());
        }
        let sources = Sources::from([(PRECOMPILED.to_owned(), format!("#include <{header}>\n"))]);
        let built =
            self.compile_within(&sources, PRECOMPILED, &[flags, &["-M".to_owned()]].concat(), &Limits::COMPILE)?;
        let names = String::from_utf8_lossy(&built.output)
            .split_whitespace()
            .filter_map(|path| path.rsplit('/').next())
            .map(str::to_owned)
            .collect();
        Ok(known().entry(header.to_owned()).or_insert(built.succeeded.then(|| Arc::new(names))).clone())
    }

    fn precompiled(&self, key: &Key, headers: &[&str], flags: &[String]) -> Result<PathBuf> {
        let text: String = headers.iter().map(|header| format!("#include <{header}>\n")).collect();
        let stored = self.cache.file(key, || {
            let arguments = [flags, &["-xc++-header", PRECOMPILED].map(str::to_owned)].concat();
            let built = self.run_uncached(&[(PRECOMPILED, text.as_bytes())], &arguments, &Limits::COMPILE, None)?;
            ensure!(built.succeeded, "the headers cannot be precompiled");
            Ok(built.output)
        })?;
        self.sandbox.lend(&stored, &format!("{}.gch", key.hex()))
    }

    /// Where the precompiled form of `headers` is, unless it cannot be made.
    pub fn precompile(&self, headers: &[&str], flags: &[String]) -> Option<PathBuf> {
        let key = self.identity().with("precompiled").with_all(headers).with_all(flags);
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        lent.entry(key.hex()).or_insert_with(|| self.precompiled(&key, headers, flags).ok()).clone()
    }

    /// Compiles `unit` to an object, as if it began by including `headers`, unless they cannot be precompiled.
    pub fn compile_after(
        &self,
        headers: &[&str],
        sources: &Sources,
        unit: &str,
        flags: &[String],
    ) -> Result<Option<Built>> {
        // Collecting garbage is a fifth of g++'s time on a unit this small.
        let quicker: &[&str] =
            if self.is_clang() { &["-c"] } else { &["-c", "-pipe", "--param=ggc-min-heapsize=400000"] };
        let all: Vec<_> = flags.iter().cloned().chain(quicker.iter().map(|&flag| flag.to_owned())).collect();
        self.precompile(headers, flags)
            .map(|path| self.compile_with(sources, unit, &all, &self.limits, Some(&path)))
            .transpose()
    }

    fn compile_with(
        &self,
        sources: &Sources,
        unit: &str,
        flags: &[String],
        limits: &Limits,
        precompiled: Option<&Path>,
    ) -> Result<Built> {
        let reachable = preprocessor::reachable(sources, unit);
        let files = sources.iter().filter(|(name, _)| reachable.contains(name.as_str()));
        let files: Vec<_> = files.map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
        // Quoted source lines could be mistaken for messages.
        let plain = if self.is_clang() { "-fno-caret-diagnostics" } else { "-fno-diagnostics-show-caret" };
        self.run(&files, &[flags, &[plain, "-I.", "-xc++", unit].map(str::to_owned)].concat(), limits, precompiled)
    }

    /// Whether an empty program builds with these flags.
    pub fn accepts(&self, flags: &[&str]) -> Result<bool> {
        let answer = self.cache.get_or_make(&self.identity().with("accepts").with_all(flags), || {
            let scratch = self.sandbox.scratch()?;
            scratch.write("empty.cpp", "int main() {}")?;
            let arguments: Vec<_> =
                flags.iter().chain(&["-Werror", "empty.cpp"]).map(|&word| word.to_owned()).collect();
            let finished = self.tool.run(self.sandbox, &scratch, &arguments, &Limits::COMPILE)?;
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
        let files: Vec<_> = names.iter().map(String::as_str).zip(objects.iter().copied()).collect();
        self.run(&files, &[&names, flags].concat(), &self.limits, None)
    }

    fn run(
        &self,
        files: &[(&str, &[u8])],
        arguments: &[String],
        limits: &Limits,
        precompiled: Option<&Path>,
    ) -> Result<Built> {
        let key = self.identity().with_all(arguments).with(format!("{limits:?} {}", self.sandbox.level()));
        // Its name is a key already, and its folder differs from run to run.
        let key = key.with(precompiled.and_then(Path::file_name).unwrap_or_default().as_encoded_bytes());
        let key = key.with_all(files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        let entry = self.cache.get_or_make(&key, || {
            let built = self.run_uncached(files, arguments, limits, precompiled)?;
            Ok([serde_json::to_vec(&built)?, vec![b'\n'], built.output].concat())
        })?;
        let mut parts = entry.splitn(2, |&byte| byte == b'\n');
        let built: Built = serde_json::from_slice(parts.next().unwrap_or_default())?;
        Ok(Built { output: parts.next().unwrap_or_default().to_vec(), ..built })
    }

    fn run_uncached(
        &self,
        files: &[(&str, &[u8])],
        arguments: &[String],
        limits: &Limits,
        precompiled: Option<&Path>,
    ) -> Result<Built> {
        let scratch = self.sandbox.scratch()?;
        files.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes))?;
        let first = match precompiled {
            Some(path) if self.is_clang() => {
                ["-Xclang", "-fno-validate-pch", "-include-pch", &path.to_string_lossy()].map(str::to_owned).into()
            }
            Some(path) => vec!["-include".to_owned(), path.with_extension("").display().to_string()],
            None => Vec::new(),
        };
        let arguments = [&self.tool.leading, &first[..], arguments, &["-o", OUTPUT].map(str::to_owned)].concat();
        let toolchain = &self.tool.toolchain.clone().reading(precompiled.map(Path::to_owned));
        let finished = self.sandbox.run(&Job {
            program: &self.tool.program,
            arguments: &arguments,
            scratch: &scratch,
            toolchain,
            limits,
        })?;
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
