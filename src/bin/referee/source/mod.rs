//! Documentation and style, from the source text alone, so that files that do not compile are marked too.

mod comment;
mod documentation;
mod names;
mod preamble;
pub mod scala;
mod style;

use crate::assignment::ClassAssignment;
use crate::cpp::lexer::{self, Token};
use crate::cpp::outline::{Function, Outline};
use crate::cpp::{Sources, preprocessor};
use crate::record::{Check, Location};

/// The graded files that hold more than comments.
struct Work<'a> {
    assignment: &'a ClassAssignment,
    sources: Sources,
    outline: Outline,
}

impl Work<'_> {
    fn is_header(&self, file: &str) -> bool {
        self.assignment.classes.iter().any(|class| class.header == file)
    }

    /// Each file that is missing or empty.
    fn absent(&self) -> impl Iterator<Item = &str> {
        self.assignment.files().into_iter().filter(|file| !self.sources.contains_key(*file))
    }

    /// Comments and code, from the end of the signature on.
    fn tokens_in(&self, function: &Function) -> Vec<Token<'_>> {
        lexer::tokens(self.sources[&function.place.file].get(function.head_end..function.place.span.end).unwrap_or(""))
    }
}

fn at(file: &str, line: usize, detail: impl Into<String>) -> Location {
    Location { detail: detail.into(), ..Location::new(file, line) }
}

/// The checks, and any remark that costs nothing. `warnings` are the compiler's.
pub fn review(assignment: &ClassAssignment, files: &Sources, warnings: Vec<Location>) -> (Vec<Check>, Vec<String>) {
    let filled =
        files.iter().filter(|(_, text)| lexer::tokens(text).iter().any(|token| token.kind != lexer::Kind::Comment));
    let sources = filled.map(|(file, text)| (file.clone(), preprocessor::without_disabled_code(text))).collect();
    let work = Work { assignment, outline: Outline::of(&sources), sources };
    let (mut checks, notes) =
        assignment.documentation.as_ref().map(|rubric| work.documentation(rubric)).unwrap_or_default();
    checks.extend(assignment.style.iter().flat_map(|rubric| work.style(rubric, warnings.clone())));
    (checks, notes)
}
