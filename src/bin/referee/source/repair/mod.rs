//! Repairs the typos that stop a build, so that they cost the build points and the rest can be marked.
//!
//! A language suggests a few edits for the first error, and the compiler tries each. A repair stands only if the code
//! then builds, and no other edit that is as likely makes it build. The languages with braces share their suggestions.

pub mod braces;
pub mod names;
pub mod punctuation;
mod search;

use std::collections::BTreeSet;

use super::diagnostics::Diagnostic;
use super::{Sources, Span, accidents, edit};
use crate::text::line_of;
pub use search::{Repaired, Search};

/// An error, in the file that has it.
#[derive(Clone, Copy)]
pub struct Error<'a> {
    pub sources: &'a Sources,
    pub file: &'a str,
    pub source: &'a str,
    pub line: usize,
    pub diagnostic: &'a Diagnostic,
    /// Every word of the standard library, where they are known. They save tries that cannot help.
    pub library: Option<&'a BTreeSet<String>>,
}

/// One way to repair a file. Its lines keep their numbers.
#[derive(Clone, Debug, Default)]
pub struct Repair {
    pub file: String,
    pub line: usize,
    /// What was wrong, in words for the student. The search adds the `headers`.
    pub cause: String,
    pub edits: Vec<(Span, String)>,
    /// Directives to put above the file.
    pub directives: Vec<String>,
    /// The standard headers that the error's line may need. The search keeps those that it does need.
    pub headers: Vec<String>,
}

impl Error<'_> {
    /// Whether the tool's own message has a phrase.
    pub fn says(&self, phrase: &str) -> bool {
        self.diagnostic.message.contains(phrase)
    }

    pub fn editing(&self, edits: Vec<(Span, String)>, cause: impl Into<String>) -> Repair {
        Repair { file: self.file.to_owned(), line: self.line, cause: cause.into(), edits, ..Repair::default() }
    }

    pub fn replacing(&self, span: Span, new: &str, cause: impl Into<String>) -> Repair {
        Repair { line: line_of(self.source, span.start), ..self.editing(vec![(span, new.to_owned())], cause) }
    }

    pub fn rewriting(&self, source: String, cause: impl Into<String>) -> Repair {
        self.editing(vec![(0..self.source.len(), source)], cause)
    }

    pub fn accidents(&self) -> Vec<Repair> {
        let undone = accidents::undo(self.source);
        let repair = |(accident, line): (accidents::Accident, _)| Repair {
            line,
            ..self.rewriting(undone.source.clone(), accident.describe())
        };
        undone.accidents.first().copied().map(repair).into_iter().collect()
    }
}

impl Repair {
    pub fn applied_to(&self, source: &str) -> String {
        let mut source = source.to_owned();
        edit::replace_all(&mut source, self.edits.clone());
        source
    }
}
