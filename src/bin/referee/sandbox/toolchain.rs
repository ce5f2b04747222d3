//! What a child may read: the system's programs, libraries and headers, and its compiler's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const SYSTEM_PREFIXES: [&str; 3] = ["/usr", "/usr/local", "/"];
/// Not whole prefixes, because people keep their own work in places like /usr/src and their home folder.
const PARTS: [&str; 7] = ["bin", "lib", "lib32", "lib64", "libx32", "libexec", "include"];
const OTHERS: [&str; 3] = ["/etc/ld.so.cache", "/etc/alternatives", "/nix/store"];
const FOR_RUNTIMES: [&str; 4] = ["/dev/urandom", "/dev/random", "/dev/zero", "/usr/share/terminfo"];
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The folder that a compiler was installed into, if it looks like one.
fn prefix(compiler: &Path) -> Option<&Path> {
    let prefix = compiler.parent().filter(|folder| folder.ends_with("bin"))?.parent()?;
    ["lib/gcc", "lib64/gcc", "libexec/gcc", "lib/clang"].iter().any(|part| prefix.join(part).is_dir()).then_some(prefix)
}

/// The files that a child may read, and the environment in which it finds them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Toolchain {
    pub(super) readable: Vec<PathBuf>,
    pub(super) environment: BTreeMap<String, String>,
    /// Whole programs in any language need more than a compiler does: the files in /proc, random numbers and
    /// address space.
    pub(super) is_runtime: bool,
}

fn files_of(compiler: &Path) -> Vec<PathBuf> {
    let target = compiler.canonicalize().unwrap_or_default();
    let own: Vec<&Path> = [compiler, &target].into_iter().filter_map(prefix).collect();
    let prefixes = SYSTEM_PREFIXES.iter().map(Path::new).chain(own.iter().copied());
    let mut paths: Vec<PathBuf> =
        prefixes.flat_map(|prefix| PARTS.map(|part| prefix.join(part))).chain(OTHERS.map(PathBuf::from)).collect();
    // A folder such as x86_64-conda-linux-gnu holds the compiler's own C library.
    let entries = own.iter().filter_map(|prefix| fs::read_dir(prefix).ok()).flatten().flatten();
    paths.extend(
        entries.filter(|entry| entry.file_name().to_string_lossy().contains("-linux")).map(|entry| entry.path()),
    );
    paths.extend([compiler, &target].into_iter().filter(|file| file.is_file()).map(Path::to_owned));
    paths
}

impl Toolchain {
    /// The system's programs, libraries and headers.
    pub fn system() -> Self {
        let environment = [("PATH", SYSTEM_PATH), ("LC_ALL", "C"), ("TMPDIR", ".")];
        let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { readable: Vec::new(), environment, is_runtime: false }.reading(files_of(Path::new("/")))
    }

    /// The same, for building and running whole programs.
    pub fn runtime() -> Self {
        let runtime = Self { is_runtime: true, ..Self::system() }.reading(FOR_RUNTIMES.map(PathBuf::from));
        runtime.setting("LC_ALL", "C.UTF-8").setting("TERM", "dumb")
    }

    /// The same with the address space and the files in /proc that a sanitizer needs.
    pub fn for_sanitizer(self) -> Self {
        Self { is_runtime: true, ..self }
    }

    pub fn with_compiler(self, compiler: &Path) -> Self {
        let with_files = self.reading(files_of(compiler));
        match prefix(compiler) {
            Some(prefix) => with_files.searching(&prefix.join("bin")),
            None => with_files,
        }
    }

    /// Adds the programs and libraries that are installed under `prefix`.
    pub fn with_prefix(self, prefix: &Path) -> Self {
        self.reading(PARTS.map(|part| prefix.join(part))).searching(&prefix.join("bin"))
    }

    pub fn reading(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        for path in paths.into_iter().filter(|path| path.exists()) {
            if !self.readable.iter().any(|known| path.starts_with(known)) {
                self.readable.retain(|known| !known.starts_with(&path));
                self.readable.push(path);
            }
        }
        self
    }

    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.environment.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Has a library loaded before each program, after any that is so already.
    pub fn preloading(mut self, library: &Path) -> Self {
        // A sanitizer that the student's own build links refuses to start after another library.
        self.environment.entry("ASAN_OPTIONS".to_owned()).or_insert("verify_asan_link_order=0".to_owned());
        let earlier = self.environment.get("LD_PRELOAD").map(|list| format!("{list}:")).unwrap_or_default();
        self.reading([library.to_owned()]).setting("LD_PRELOAD", &format!("{earlier}{}", library.display()))
    }

    fn searching(self, folder: &Path) -> Self {
        let path = format!("{}:{}", folder.display(), self.environment["PATH"]);
        self.setting("PATH", &path)
    }
}

/// Finds a program as a shell would.
pub fn locate(name: &str) -> Option<PathBuf> {
    // A ccache link would need its own cache and configuration, which the sandbox hides.
    let is_real = |path: &PathBuf| path.is_file() && !path.canonicalize().is_ok_and(|real| real.ends_with("ccache"));
    let found = if name.contains('/') {
        Some(PathBuf::from(name)).filter(|path| path.is_file())?
    } else {
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(is_real)?
    };
    Some(std::path::absolute(&found).ok()?.parent()?.canonicalize().ok()?.join(found.file_name()?))
}

/// Asks one of the user's own programs where it is installed, which a version manager's shim can tell only
/// outside the sandbox. It runs in `/`, so that no file of a submission can choose the version.
pub fn ask(program: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).current_dir("/").stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {}", program.display()))?;
    let [said, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{} does not work: {}", program.display(), complaint.trim());
    Ok(if said.is_empty() { complaint } else { said }.trim().to_owned())
}
