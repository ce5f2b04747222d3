//! The `python3` on the path, with its packages.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::exit;
use crate::sandbox::{self, Toolchain};

/// Older ones place a missing bracket at the end of the file, so it would cost most of the points.
const OLDEST: (u32, u32) = (3, 10);

/// Only folders of installed packages are taken from the search path. Others may hold the instructor's own work.
const QUERY: &str = "
import json, os, sys
folders = [path for path in sys.path if path.endswith(('site-packages', 'dist-packages')) and os.path.isdir(path)]
installed = [name.split('.')[0] for path in folders for name in os.listdir(path)]
print(json.dumps({
    'program': os.path.realpath(sys.executable),
    'release': sys.version_info[:3],
    'packages': folders,
    'modules': [*getattr(sys, 'stdlib_module_names', ()), *installed],
}))";

/// The name and the source of each module of the driver. Each comes after those that it imports.
const DRIVER: [[&str; 2]; 6] = [
    ["wire", include_str!("runtime/wire.py")],
    ["program", include_str!("runtime/program.py")],
    ["state", include_str!("runtime/state.py")],
    ["ways", include_str!("runtime/ways.py")],
    ["worker", include_str!("runtime/worker.py")],
    ["driver", include_str!("runtime/driver.py")],
];

#[derive(Deserialize)]
pub struct Interpreter {
    /// In a virtual environment, it is the interpreter from which that was made.
    pub program: PathBuf,
    pub release: (u32, u32, u32),
    packages: Vec<PathBuf>,
    /// What can be imported.
    pub modules: BTreeSet<String>,
    #[serde(skip)]
    compiled_driver: OnceLock<Result<Vec<u8>>>,
}

impl Interpreter {
    pub fn find() -> Result<Self> {
        let found = sandbox::locate("python3").context("`python3` was not found; install Python 3")?;
        let said = sandbox::ask(&found, &["-E", "-c", QUERY])?;
        let interpreter: Self = serde_json::from_str(&said).context("`python3` does not say where it is installed")?;
        let (major, minor, _) = interpreter.release;
        ensure!(
            (major, minor) >= OLDEST,
            "{} is {}, and grading needs {}.{} or later; put a newer `python3` first on the PATH",
            found.display(),
            interpreter.version(),
            OLDEST.0,
            OLDEST.1
        );
        Ok(interpreter)
    }

    pub fn version(&self) -> String {
        let (major, minor, patch) = self.release;
        format!("Python {major}.{minor}.{patch}")
    }

    /// The folder above its `bin`.
    pub fn home(&self) -> &Path {
        self.program.ancestors().nth(2).unwrap_or(Path::new("/"))
    }

    /// Lets a child run it, and import its packages.
    pub fn added_to(&self, toolchain: Toolchain) -> Toolchain {
        let search_path = env::join_paths(&self.packages).unwrap_or_default();
        let with_files = toolchain.with_prefix(self.home()).reading(self.packages.clone());
        with_files.setting("PYTHONPATH", &search_path.to_string_lossy()).setting("OPENBLAS_NUM_THREADS", "1")
    }

    /// Compiling the driver anew would take a tenth of each submission's time.
    pub(super) fn driver(&self) -> Result<&[u8]> {
        let compile = || {
            let arguments = [&["-I", "-S", "-c", include_str!("runtime/bundle.py")], DRIVER.as_flattened()].concat();
            let listed = sandbox::ask(&self.program, &arguments)?;
            Ok(serde_json::from_str(&listed)?)
        };
        self.compiled_driver.get_or_init(compile).as_deref().map_err(exit::again)
    }
}
