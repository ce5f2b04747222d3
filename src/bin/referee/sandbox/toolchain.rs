//! What a child may read: the system's programs, libraries and headers, and its compiler's.

use std::fs;
use std::path::{Path, PathBuf};

const SYSTEM_PREFIXES: [&str; 3] = ["/usr", "/usr/local", "/"];
/// Not whole prefixes, because people keep their own work in places like /usr/src and their home folder.
const PARTS: [&str; 7] = ["bin", "lib", "lib32", "lib64", "libx32", "libexec", "include"];
const OTHERS: [&str; 3] = ["/etc/ld.so.cache", "/etc/alternatives", "/nix/store"];
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The folder that a compiler was installed into, if it looks like one.
fn prefix(compiler: &Path) -> Option<&Path> {
    let prefix = compiler.parent().filter(|folder| folder.ends_with("bin"))?.parent()?;
    ["lib/gcc", "lib64/gcc", "libexec/gcc", "lib/clang"].iter().any(|part| prefix.join(part).is_dir()).then_some(prefix)
}

pub fn readable(compiler: &Path) -> Vec<PathBuf> {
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
    let mut distinct: Vec<PathBuf> = Vec::new();
    for path in paths.into_iter().filter(|path| path.exists()) {
        if !distinct.iter().any(|known| path.starts_with(known)) {
            distinct.push(path);
        }
    }
    distinct
}

pub fn search_path(compiler: &Path) -> String {
    prefix(compiler).map_or(SYSTEM_PATH.to_owned(), |prefix| format!("{}:{SYSTEM_PATH}", prefix.join("bin").display()))
}
