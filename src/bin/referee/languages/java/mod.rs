//! Java: methods, classes and whole programs. docs/java.md says what is graded.

mod assignment;
mod build;
mod constraints;
mod description;
mod grader;
mod hints;
mod language;
mod matcher;
mod operations;
mod programs;
mod run;
mod scripts;
mod split;
mod starter;
mod style;
mod submission;
mod survey;
mod syntax;
mod tokens;
mod toolchain;
mod typos;

use std::collections::BTreeSet;

use crate::files::extension;
use crate::source::mutants::Mutant;
use crate::source::repair::{Error, Repair};
use crate::source::{Sources, Syntax, edit};

pub struct Java;

fn is_source(file: &str) -> bool {
    extension(file) == "java"
}

impl Syntax for Java {
    fn owns(&self, path: &str) -> bool {
        is_source(path)
    }

    fn code(&self, path: &str, bytes: &[u8]) -> Option<String> {
        self.owns(path).then(|| crate::text::decode(bytes))
    }

    fn tokens<'a>(&self, source: &'a str) -> Vec<crate::source::tokens::Token<'a>> {
        tokens::of(source)
    }

    fn mutants(&self, file: &str, source: &str) -> Vec<Mutant> {
        syntax::mutants::of(file, source)
    }

    fn repairs(&self, error: &Error<'_>) -> Vec<Vec<Repair>> {
        typos::repairs(error)
    }

    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources {
        let renamed = |source| edit::rename(source, |word| names.contains(word).then(|| format!("{word}_own")));
        sources.iter().map(|(file, source)| (file.clone(), renamed(source))).collect()
    }
}
