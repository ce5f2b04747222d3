//! C++: its compiler and its syntax. Nothing here knows about an assignment.

mod compiler;
pub mod diagnostics;
pub mod edit;
pub mod lexer;
pub mod outline;
mod parameters;
pub mod preprocessor;
pub mod salvage;

use std::collections::BTreeMap;

pub use compiler::{Built, Compiler};

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a source file.
pub type Span = std::ops::Range<usize>;
