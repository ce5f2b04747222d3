//! C++: its compiler and its syntax. Nothing here knows about an assignment.

pub mod accidents;
pub mod cause;
mod compiler;
pub mod diagnostics;
pub mod edit;
pub mod kinds;
pub mod leading;
pub mod lexer;
pub mod near_miss;
pub mod outline;
mod parameters;
mod precompiled;
pub mod preprocessor;
pub mod salvage;
mod signature;
pub mod standard;
pub mod syntax;
mod tool;

use std::collections::BTreeMap;

pub use compiler::{Built, Compiler, with};
pub use signature::Signature;
pub use tool::Tool;

/// Source text by file name.
pub type Sources = BTreeMap<String, String>;
/// A range of bytes in a source file.
pub type Span = std::ops::Range<usize>;
