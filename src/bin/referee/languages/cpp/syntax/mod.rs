//! Reads and edits C++, whether or not it compiles. Nothing here knows about an assignment.

pub mod accidents;
pub mod edit;
pub mod lexer;
pub mod names;
pub mod near_miss;
pub mod outline;
pub mod parameters;
pub mod preprocessor;
pub mod private_names;
pub mod salvage;
mod signature;
pub mod templates;
pub mod tree;

use std::collections::BTreeMap;

pub use crate::source::{kinds, paths};
pub use signature::Signature;

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a source file.
pub type Span = std::ops::Range<usize>;
