//! A language's tool on this machine.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Workspace, run};
use crate::record::Check;
use crate::sandbox::{self, Ending, Limits, Sandbox, Toolchain};
use crate::source::Sources;

/// Holds for the instructor each check that may fail only for want of something on this machine.
pub type Hold = Box<dyn Fn(&mut [Check], &Sources) + Send + Sync>;

pub struct Installed {
    /// The compiler, or the interpreter, and the words that always follow it.
    pub command: Vec<String>,
    /// The flags that choose the language which the compiler reads.
    pub dialect: Vec<String>,
    pub version: String,
    /// What a program can import, where that is not always the same.
    pub packages: Vec<String>,
    /// Its builds move files between folders.
    pub moves_files: bool,
    /// Lets a job use it.
    pub enable: Box<dyn Fn(Toolchain) -> Toolchain + Send + Sync>,
    pub hold: Option<Hold>,
}

impl Installed {
    pub fn new(program: &Path, enable: impl Fn(Toolchain) -> Toolchain + Send + Sync + 'static) -> Self {
        Self {
            command: vec![program.display().to_string()],
            dialect: Vec::new(),
            version: String::new(),
            packages: Vec::new(),
            moves_files: false,
            enable: Box::new(enable),
            hold: None,
        }
    }

    /// Asks for its version with `arguments`, which also shows that it works in the sandbox.
    pub fn tried(self, sandbox: &Sandbox, arguments: &[String]) -> Result<Self> {
        let (toolchain, command) = ((self.enable)(Toolchain::runtime()), [&self.command, arguments].concat());
        let (finished, _) = run(sandbox, &toolchain, &Limits::BUILD, &Workspace::new(), &command)?;
        let said = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).trim().to_owned();
        ensure!(finished.ending == Ending::Exited(0), "{} does not work in the sandbox: {said}", command[0]);
        let version = said.lines().next().and_then(|line| line.split(" -- ").next()).unwrap_or("").to_owned();
        Ok(Self { version, ..self })
    }
}

pub fn required(program: &str, package: &str) -> Result<PathBuf> {
    sandbox::locate(program).with_context(|| format!("`{program}` was not found; install {package}"))
}

/// The folder above the `bin` that really holds a program.
pub fn home_of(program: &Path) -> Result<PathBuf> {
    Ok(program.canonicalize()?.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned())
}
