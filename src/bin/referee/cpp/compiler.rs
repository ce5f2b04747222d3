//! Runs the C++ compiler in the sandbox, and remembers what it said.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{Sources, preprocessor};
use crate::cache::{Cache, Key};
use crate::sandbox::{Ending, Job, Limit, Limits, Sandbox};

const OUTPUT: &str = "referee.out";

/// What one run of the compiler or the linker gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Built {
    pub succeeded: bool,
    pub exceeded: Option<Limit>,
    pub messages: String,
    #[serde(skip)]
    pub output: Vec<u8>,
}

pub struct Compiler<'a> {
    program: PathBuf,
    /// Words that followed the program in `$CXX`.
    leading: Vec<String>,
    pub version: String,
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    limits: Limits,
}

fn locate(name: &str) -> Option<PathBuf> {
    let found = if name.contains('/') {
        Some(PathBuf::from(name))
    } else {
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    std::path::absolute(found.filter(|path| path.is_file())?).ok()
}

impl<'a> Compiler<'a> {
    /// The compiler that `$CXX` names, or else g++.
    pub fn find(sandbox: &'a Sandbox, cache: &'a Cache, limits: Limits) -> Result<Self> {
        const HINT: &str = "install g++ (on Debian or Ubuntu, `apt install g++`), or set CXX to a C++ compiler";
        let command = env::var("CXX").ok().filter(|command| !command.trim().is_empty()).unwrap_or("g++".to_owned());
        let words: Vec<&str> =
            if Path::new(&command).is_file() { vec![&command] } else { command.split_whitespace().collect() };
        let program = locate(words[0]).with_context(|| format!("the compiler `{command}` was not found; {HINT}"))?;
        let leading: Vec<String> = words[1..].iter().map(|&word| word.to_owned()).collect();
        let arguments = [&leading[..], &["--version".to_owned()]].concat();
        let job =
            Job { program: &program, arguments: &arguments, scratch: &sandbox.scratch()?, limits: &Limits::COMPILE };
        let finished = sandbox.run(&job).with_context(|| format!("the compiler `{command}` does not start; {HINT}"))?;
        let version = String::from_utf8_lossy(&finished.stdout).lines().next().unwrap_or("").to_owned();
        if finished.ending != Ending::Exited(0) || version.is_empty() {
            bail!(
                "the compiler `{command}` does not work; {HINT}\n{}",
                String::from_utf8_lossy(&finished.stderr).trim()
            );
        }
        Ok(Self { program, leading, version, sandbox, cache, limits })
    }

    /// Tells one compiler from another in the cache.
    pub fn identity(&self) -> Key {
        let modified = self.program.metadata().and_then(|about| about.modified()).ok();
        Key::default().with(format!("{:?} {:?} {} {modified:?}", self.program, self.leading, self.version))
    }

    /// Compiles `unit` with only the files that it includes beside it. `flags` choose `-c` or `-E`.
    pub fn compile(&self, sources: &Sources, unit: &str, flags: &[String]) -> Result<Built> {
        self.compile_within(sources, unit, flags, &self.limits)
    }

    /// The same under other limits, for the grader's own code.
    pub fn compile_within(&self, sources: &Sources, unit: &str, flags: &[String], limits: &Limits) -> Result<Built> {
        let reachable = preprocessor::reachable(sources, unit);
        let files = sources.iter().filter(|(name, _)| reachable.contains(name.as_str()));
        let files: Vec<_> = files.map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
        // Quoted source lines could be mistaken for messages.
        let plain =
            if self.version.contains("clang") { "-fno-caret-diagnostics" } else { "-fno-diagnostics-show-caret" };
        self.run(&files, &[flags, &[plain, "-I.", "-xc++", unit].map(str::to_owned)].concat(), limits)
    }

    pub fn link(&self, objects: &[&[u8]], flags: &[String]) -> Result<Built> {
        let names: Vec<String> = (0..objects.len()).map(|index| format!("{index}.o")).collect();
        let files: Vec<_> = names.iter().map(String::as_str).zip(objects.iter().copied()).collect();
        self.run(&files, &[&names, flags].concat(), &self.limits)
    }

    fn run(&self, files: &[(&str, &[u8])], arguments: &[String], limits: &Limits) -> Result<Built> {
        let key = self.identity().with_all(arguments).with(format!("{limits:?} {}", self.sandbox.level()));
        let key = key.with_all(files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        let entry = self.cache.get_or_make(&key, || {
            let built = self.run_uncached(files, arguments, limits)?;
            Ok([serde_json::to_vec(&built)?, vec![b'\n'], built.output].concat())
        })?;
        let mut parts = entry.splitn(2, |&byte| byte == b'\n');
        let built: Built = serde_json::from_slice(parts.next().unwrap_or_default())?;
        Ok(Built { output: parts.next().unwrap_or_default().to_vec(), ..built })
    }

    fn run_uncached(&self, files: &[(&str, &[u8])], arguments: &[String], limits: &Limits) -> Result<Built> {
        let scratch = self.sandbox.scratch()?;
        files.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes).map(drop))?;
        let arguments = [&self.leading, arguments, &["-o", OUTPUT].map(str::to_owned)].concat();
        let finished =
            self.sandbox.run(&Job { program: &self.program, arguments: &arguments, scratch: &scratch, limits })?;
        let messages = String::from_utf8_lossy(&finished.stderr).into_owned();
        let (output, exceeded) = match finished.ending {
            Ending::Exited(0) => (Some(scratch.read(OUTPUT)?), None),
            Ending::Exited(_) => (None, None),
            Ending::Exceeded(limit) => (None, Some(limit)),
            Ending::Signalled(signal) => bail!("the compiler was killed by signal {signal}"),
        };
        Ok(Built { succeeded: output.is_some(), exceeded, messages, output: output.unwrap_or_default() })
    }
}
