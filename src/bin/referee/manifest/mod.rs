//! An assignment's folder, and what the files of every kind of assignment share.

pub mod calls;
pub mod checked;
pub mod constraint;
mod folder;
pub mod kit;
pub mod tables;

use std::collections::BTreeMap;

use checked::{Checked, Name, mistake};
pub use folder::Folder;

pub const MANIFEST: &str = "assignment.toml";
/// The scripts that the instructor gave.
pub const EXAMPLES: &str = "examples.calls";
/// The scripts that `init` kept for what they find.
pub const FOUND: &str = "found.jsonl";
/// The same in format 1, which has them as text.
const FOUND_CALLS: &str = "found.calls";
/// The calls that do not count.
pub const FREE: &str = "free.calls";
pub const SOLUTION: &str = "solution";
pub const STARTER: &str = "starter";
/// Beside functions: the table of the whole program, and the folder of its files that the functions do not need.
pub const PROGRAM: &str = "program";
/// The folder of the instructor's checker.
pub const CHECKER: &str = "checker";

/// The contents of files, by their paths.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Whether `path` is the file that was named, or lies in the folder that was.
pub fn is_within(path: &str, named: &str) -> bool {
    path == named || path.starts_with(&format!("{named}/"))
}

/// The files in a folder, by their paths within it.
pub fn files_in(files: &Files, folder: &str) -> Files {
    let inside = |(path, bytes): (&String, &Vec<u8>)| {
        Some((path.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), bytes.clone()))
    };
    files.iter().filter_map(inside).collect()
}

/// The folder of a solution, by its place from 0.
pub fn solution_folder(place: usize) -> String {
    if place == 0 { SOLUTION.to_owned() } else { format!("{SOLUTION}-{}", place + 1) }
}
/// The files that `provided` names, by themselves or by their folders.
pub fn provided_files(named: &[Name], solution: &Files) -> Checked<Vec<String>> {
    let mut provided = Vec::new();
    for name in named {
        let inside: Vec<_> =
            solution.keys().filter(|path| std::path::Path::new(path).starts_with(name.get_ref())).collect();
        if inside.is_empty() {
            return Err(mistake(name, format!("solution/ has no `{name}`")));
        }
        provided.extend(inside.into_iter().cloned());
    }
    Ok(provided)
}
