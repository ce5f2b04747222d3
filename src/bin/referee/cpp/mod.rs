//! C++: its compiler and its syntax. Nothing here knows about an assignment.

pub mod cause;
mod compiler;
pub mod diagnostics;
pub mod edit;
pub mod kinds;
pub mod lexer;
pub mod near_miss;
pub mod outline;
mod parameters;
pub mod preprocessor;
pub mod salvage;
mod signature;
pub mod syntax;
mod tool;
pub mod unity;

use std::collections::BTreeMap;

pub use compiler::{Built, Compiler, Precompiled, including, with};
pub use signature::Signature;
pub use tool::Tool;

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a source file.
pub type Span = std::ops::Range<usize>;
