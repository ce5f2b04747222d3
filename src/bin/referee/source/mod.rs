//! Source text, in whichever language. Nothing here knows an assignment or runs a tool.

pub mod accidents;
pub mod diagnostics;
pub mod edit;
pub mod graph;
pub mod kinds;
pub mod lexer;
pub mod mutants;
pub mod paths;
pub mod repair;
pub mod tokens;
pub mod tree;

use std::collections::{BTreeMap, BTreeSet};

use mutants::Mutant;
use repair::{Error, Repair};

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a file.
pub type Span = std::ops::Range<usize>;

/// What a language can tell from text alone.
pub trait Syntax: Sync {
    fn owns(&self, path: &str) -> bool;
    /// The code in a file that it owns, or in a notebook of its language.
    fn code(&self, path: &str, bytes: &[u8]) -> Option<String>;
    /// What submissions are compared by. Comments and imports are left out.
    fn tokens<'a>(&self, source: &'a str) -> Vec<tokens::Token<'a>>;
    fn mutants(&self, file: &str, source: &str) -> Vec<Mutant>;
    /// Groups of repairs for an error in one of its files, the likeliest first. Those of one group are as likely.
    fn repairs(&self, error: &Error<'_>) -> Vec<Vec<Repair>>;
    /// The sources with a new name for each of `names`.
    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources;
}
