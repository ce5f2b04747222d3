//! Sorts the files of a solution: which declare what is graded, which are given to students, and which are left out.

use std::collections::BTreeSet;

use crate::languages::cpp::syntax::outline::{Body, Function, Outline, Place};
use crate::languages::cpp::syntax::preprocessor;
use crate::source::{Sources, kinds, lexer, paths};

use crate::manifest::{Files, is_within};

const FUNCTIONS_PER_EXTRA: usize = 10;

#[derive(Clone)]
pub struct Project {
    pub sources: Sources,
    /// The provided files that are no code.
    pub data: Files,
    pub provided: BTreeSet<String>,
    /// No header declares a function, so the sources themselves say what is graded.
    pub is_without_headers: bool,
    /// Each file of code that is left out, with the reason.
    pub left_out: Vec<String>,
}

impl Project {
    /// Each of `provided` is a file or a folder.
    pub fn of(files: Files, provided: &[String]) -> Self {
        let is_provided = |path: &str| provided.iter().any(|named| is_within(path, named));
        let mut sources = Sources::new();
        let mut data = Files::new();
        let mut left_out = Vec::new();
        for (path, bytes) in files.into_iter().filter(|(path, _)| kinds::is_source(path) || is_provided(path)) {
            if !paths::is_plain(&path) {
                left_out.push(format!("{path}: its name cannot be given to a compiler"));
            } else if kinds::is_source(&path) {
                sources.insert(path, String::from_utf8_lossy(&bytes).into_owned());
            } else {
                data.insert(path, bytes);
            }
        }
        let outline = Outline::as_written(&sources);
        let is_without_headers = outline.functions.iter().all(|function| !kinds::is_header(&function.place.file));
        let is_wanted = |function: &Function| {
            let is_declared = || outline.namesakes(function).any(|other| kinds::is_header(&other.place.file));
            function.body != Body::None && !function.is_main() && (is_without_headers || is_declared())
        };
        sources.retain(|path, text| {
            let defines_more = outline.functions.iter().any(|it| it.place.file == *path && is_wanted(it));
            let is_kept = defines_more || !lexer::defines_main(text);
            if !is_kept {
                left_out.push(format!("{path}: it has a main function"));
            }
            is_kept
        });
        let provided = sources.keys().chain(data.keys()).filter(|path| is_provided(path)).cloned().collect();
        Self { sources, data, provided, is_without_headers, left_out }
    }

    /// Whether a source file is an extra: it holds a small part of the functions, and no other code names those.
    pub fn can_do_without(&self, unit: &str) -> bool {
        if !kinds::is_unit(unit) || self.provided.contains(unit) {
            return false;
        }
        let outline = Outline::as_written(&self.sources);
        let defined = outline.functions.iter().filter(|it| it.body != Body::None);
        let (own, others): (Vec<_>, Vec<_>) = defined.partition(|it| it.place.file == unit);
        let is_own = |word: &str| own.iter().any(|it| !it.is_static && it.name == word);
        let names_one = |it: &&Function| lexer::words(it.code(&self.sources)).into_iter().any(is_own);
        let is_small = (1..=others.len() / FUNCTIONS_PER_EXTRA).contains(&own.len())
            && own.iter().all(|it| it.class.is_none() && !it.name.starts_with("operator"))
            && outline.variables.iter().all(|it| it.place.file != unit || it.is_static);
        is_small && !others.iter().any(names_one)
    }

    /// The extras that are not `wanted`, and that only other such files need.
    pub fn unwanted(&self, wanted: &BTreeSet<&str>) -> BTreeSet<String> {
        let mut rest = self.clone();
        while let Some(unit) = rest.sources.keys().find(|it| !wanted.contains(it.as_str()) && rest.can_do_without(it)) {
            rest.sources.remove(&unit.clone());
        }
        self.sources.keys().filter(|file| !rest.sources.contains_key(*file)).cloned().collect()
    }

    pub fn text(&self, place: &Place) -> &str {
        &self.sources[&place.file][place.span.clone()]
    }

    /// Whether what a file declares is what students must write.
    pub fn is_interface(&self, file: &str) -> bool {
        kinds::is_header(file) || self.is_without_headers
    }

    pub fn is_in_c(&self) -> bool {
        let mut files = self.sources.keys();
        files.clone().any(|file| kinds::is_c_unit(file)) && !files.any(|file| kinds::is_cpp_unit(file))
    }

    /// The folders that the compiler must be told of to find the solution's own headers.
    pub fn include_folders(&self) -> BTreeSet<&str> {
        let mut folders = BTreeSet::new();
        for (file, text) in &self.sources {
            for include in preprocessor::includes(text) {
                let beside = paths::joined(paths::folder(file), include.target);
                if !include.is_angled && beside.is_some_and(|path| self.sources.contains_key(&path)) {
                    continue;
                }
                let others = self.sources.keys().filter(|other| *other != file);
                let mut before = others.filter_map(|other| other.strip_suffix(include.target));
                folders.extend(before.find_map(|it| if it.is_empty() { Some(".") } else { it.strip_suffix('/') }));
            }
        }
        folders
    }

    /// What an assignment keeps in its `solution` folder.
    pub fn files(&self) -> Files {
        let sources = self.sources.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes()));
        sources.chain(self.data.clone()).collect()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn project(files: &[(&str, &str)], provided: &[&str]) -> Project {
        let files = files.iter().map(|(path, text)| ((*path).to_owned(), text.as_bytes().to_vec())).collect();
        Project::of(files, &provided.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn a_file_with_main_is_kept_only_for_what_else_it_defines() {
        let header = ("a.h", "int f();");
        let main = "int helper() { return 1; } int main() {}";
        assert_eq!(project(&[header, ("main.cpp", main)], &[]).left_out, ["main.cpp: it has a main function"]);
        assert_eq!(project(&[header, ("a.cpp", "int f() { return 1; } int main() {}")], &[]).sources.len(), 2);
        assert!(project(&[("main.cpp", main)], &[]).is_interface("main.cpp"));
    }

    #[test]
    fn a_folder_is_searched_only_where_an_include_needs_it() {
        let files = [
            ("include/shop/a.h", "#include \"b.h\"\n#include <vector>\n"),
            ("include/shop/b.h", ""),
            ("src/a.cpp", "#include \"shop/a.h\"\n"),
        ];
        assert_eq!(project(&files, &[]).include_folders(), ["include"].into());
    }

    #[test]
    fn only_a_small_file_that_no_other_needs_is_an_extra() {
        let many: String = (0..10).map(|number| format!("int f{number}() {{ return used(); }}")).collect();
        let project = project(&[("a.c", &many), ("b.c", "int used() { return 1; }"), ("c.c", "void spare() {}")], &[]);
        assert_eq!(["a.c", "b.c", "c.c"].map(|unit| project.can_do_without(unit)), [false, false, true]);
    }

    #[test]
    fn data_is_kept_only_if_it_is_provided() {
        let project = project(&[("a.h", ""), ("data/words.txt", ""), ("database.txt", "")], &["data"]);
        assert_eq!(project.files().keys().collect::<Vec<_>>(), ["a.h", "data/words.txt"]);
    }
}
