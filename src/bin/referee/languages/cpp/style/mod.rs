//! Documentation and style, from the source text alone, so that files that do not compile are marked too.

mod comment;
mod documentation;
mod names;
mod preamble;
mod rules;

use super::syntax::outline::Outline;
use crate::languages::cpp::assignment::ClassAssignment;
use crate::record::{Check, Location};
use crate::source::{Sources, accidents, lexer};

/// The graded files that hold more than comments.
struct Review<'a> {
    assignment: &'a ClassAssignment,
    sources: Sources,
    outline: Outline,
}

impl Review<'_> {
    /// The graded files, without the optional ones that were left out.
    fn files(&self) -> impl Iterator<Item = &str> {
        let counts = |file: &&str| self.sources.contains_key(*file) || !self.assignment.is_optional(file);
        self.assignment.wanted_files().into_iter().filter(counts)
    }

    /// Each file that is missing or empty.
    fn absent(&self) -> impl Iterator<Item = &str> {
        self.files().filter(|file| !self.sources.contains_key(*file))
    }
}

/// The checks, and any remark that costs nothing. `warnings` are the compiler's.
pub fn review(assignment: &ClassAssignment, files: &Sources, warnings: Vec<Location>) -> (Vec<Check>, Vec<String>) {
    let is_supplied = |file: &str, text: &str| assignment.optional_sources().any(|it| it.0 == file && it.1 == text);
    let filled = files.iter().filter(|(file, text)| {
        !is_supplied(file, text) && lexer::tokens(text).iter().any(|token| token.kind != lexer::Kind::Comment)
    });
    let sources = filled
        .map(|(file, text)| (file.clone(), lexer::without_disabled_code(&accidents::undo(text).source)))
        .collect();
    let work = Review { assignment, outline: Outline::of(&sources), sources };
    let (mut checks, notes) =
        assignment.documentation.as_ref().map(|rubric| work.documentation(rubric)).unwrap_or_default();
    checks.extend(assignment.style.iter().flat_map(|rubric| work.style(rubric, warnings.clone())));
    (checks, notes)
}
