//! Finds a compiler, and checks that it starts in the sandbox.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use once_cell::sync::OnceCell;

use super::dialect::SIGNED_CHAR;
use crate::sandbox::{Ending, Finished, Job, Limits, Sandbox, Scratch, Toolchain, locate};

pub struct Tool {
    pub program: PathBuf,
    /// The words that followed the program in its variable, and the sign of `char`.
    pub leading: Vec<String>,
    pub version: String,
    pub toolchain: Toolchain,
    /// The flags that make it accept old C, once they have been looked for.
    pub(super) leniency: OnceCell<&'static [&'static str]>,
}

impl Tool {
    /// The compiler that `variable` names, or else `default`.
    pub fn find(sandbox: &Sandbox, variable: &str, default: &str) -> Result<Self> {
        let hint = format!(
            "install {default} (on Debian or Ubuntu, `apt install {default}`), or set {variable} to a compiler"
        );
        let command =
            env::var(variable).ok().filter(|command| !command.trim().is_empty()).unwrap_or(default.to_owned());
        let words: Vec<&str> =
            if Path::new(&command).is_file() { vec![&command] } else { command.split_whitespace().collect() };
        let words = words.strip_prefix(&["ccache"]).filter(|rest| !rest.is_empty()).unwrap_or(&words);
        let program = locate(words[0]).with_context(|| format!("the compiler `{command}` was not found; {hint}"))?;
        let leading = words[1..].iter().chain(&[SIGNED_CHAR]).map(|&word| word.to_owned()).collect();
        let toolchain = Toolchain::system().with_compiler(&program);
        let tool = Self { program, leading, version: String::new(), toolchain, leniency: OnceCell::new() };
        let finished = tool.run(sandbox, &sandbox.scratch()?, &["--version".to_owned()], &Limits::COMPILE, None);
        let finished = finished.with_context(|| format!("the compiler `{command}` does not start; {hint}"))?;
        let version = String::from_utf8_lossy(&finished.stdout).lines().next().unwrap_or("").to_owned();
        if finished.ending != Ending::Exited(0) || version.is_empty() {
            bail!(
                "the compiler `{command}` does not work; {hint}\n{}",
                String::from_utf8_lossy(&finished.stderr).trim()
            );
        }
        Ok(Self { version, ..tool })
    }

    /// It may read its own files, and `lent`.
    pub fn run(
        &self,
        sandbox: &Sandbox,
        scratch: &Scratch,
        arguments: &[String],
        limits: &Limits,
        lent: Option<&Path>,
    ) -> Result<Finished> {
        let arguments = &[&self.leading, arguments].concat();
        let toolchain = &self.toolchain.clone().reading(lent.map(Path::to_owned));
        sandbox.run(&Job { program: &self.program, arguments, scratch, toolchain, limits })
    }
}
