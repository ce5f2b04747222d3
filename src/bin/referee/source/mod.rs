//! Source text, in whichever language. Nothing here knows an assignment or runs a tool.

pub mod edit;
pub mod kinds;
pub mod mutants;
pub mod paths;

use std::collections::{BTreeMap, BTreeSet};

use mutants::Mutant;

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a file.
pub type Span = std::ops::Range<usize>;

/// What a language can tell from text alone.
pub trait Syntax: Sync {
    fn owns(&self, path: &str) -> bool;
    fn mutants(&self, file: &str, source: &str) -> Vec<Mutant>;
    /// The sources with a new name for each of `names`.
    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources;
}
