//! Finds the headers that a student has added, and their sources, by following the includes of the graded files.

use anyhow::Result;

use super::{read, top_folder};
use crate::intake::{Tree, could_be};
use crate::languages::cpp::syntax::preprocessor;
use crate::source::{Sources, kinds, lexer, paths};

const MOST_FILES: usize = 64;

pub struct OwnFiles<'a> {
    /// The assignment's files, the provided ones among them. No file of a student's own may have such a name.
    pub known: Vec<&'a str>,
    /// Where the compiler looks for a header that is not beside the file that includes it.
    pub include_folders: Vec<&'a str>,
}

impl OwnFiles<'_> {
    /// `unread` has the name of each of `files` that was handed in, and its path in the tree.
    pub(super) fn add(&self, tree: &Tree, mut unread: Vec<(String, String)>, files: &mut Sources) -> Result<()> {
        while let Some((name, path)) = unread.pop() {
            for (own_name, own_path) in self.included(tree, &name, &path, &files[&name]) {
                let is_known = files.contains_key(&own_name) || self.known.iter().any(|it| could_be(&own_name, it));
                if is_known || !paths::is_plain(&own_name) || files.len() >= MOST_FILES {
                    continue;
                }
                // The compiler says what is missing if it cannot be read.
                let Ok(text) = read(tree, &own_path)? else { continue };
                if !lexer::defines_main(&text) {
                    files.insert(own_name.clone(), text);
                    unread.push((own_name, own_path));
                }
            }
        }
        Ok(())
    }

    /// The name and the path of each file that a file includes, and of the source of the same name.
    fn included(&self, tree: &Tree, name: &str, path: &str, text: &str) -> Vec<(String, String)> {
        let top = top_folder(path, name);
        let mut found = Vec::new();
        for include in preprocessor::includes(text).into_iter().filter(|include| kinds::is_source(include.target)) {
            let folders = [paths::folder(name)].into_iter().chain(self.include_folders.iter().copied());
            let mut places = folders.filter_map(|folder| {
                let own_name = paths::joined(folder, include.target)?;
                Some((paths::joined(top, &own_name).filter(|path| tree.files.contains_key(path))?, own_name))
            });
            let Some((own_path, own_name)) = places.next() else { continue };
            let stem = paths::without_extension(paths::file_name(&own_name));
            for other in tree.files.keys().filter(|other| kinds::is_unit(other) && **other != own_path) {
                let is_near = [paths::folder(&own_path), paths::folder(path)].contains(&paths::folder(other));
                if is_near && paths::without_extension(paths::file_name(other)) == stem {
                    found.extend(
                        other.strip_prefix(top).map(|name| (name.trim_start_matches('/').to_owned(), other.clone())),
                    );
                }
            }
            found.push((own_name, own_path));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::intake::Submission;
    use crate::languages::cpp::files::{Selection, select};

    #[test]
    fn only_what_the_graded_files_lead_to_is_added() {
        let files = [
            ("week/src/A.cpp", "#include \"A.hpp\"\n#include \"util.hpp\"\n#include \"../../secret.h\"\n"),
            ("week/include/A.hpp", "#include \"Given.hpp\"\n"),
            ("week/include/Given.hpp", "changed"),
            ("week/include/util.hpp", ""),
            ("week/src/util.cpp", ""),
            ("week/src/stray.cpp", ""),
            ("secret.h", ""),
        ];
        let submission = Submission::in_memory("pat", files.map(|(path, text)| (path.into(), text.into())).into());
        let wanted = vec!["include/A.hpp", "src/A.cpp"];
        let known = [&wanted[..], &["include/Given.hpp"]].concat();
        let own_files = Some(OwnFiles { known, include_folders: vec!["include"] });
        let submitted = select(&submission, &Selection { wanted, optional: [].into(), own_files }).unwrap();
        let names: Vec<_> = submitted.files.keys().collect();
        assert_eq!(names, ["include/A.hpp", "include/util.hpp", "src/A.cpp", "src/util.cpp"]);
        assert_eq!(submitted.repairs, ["looked inside the folder week"]);
    }
}
