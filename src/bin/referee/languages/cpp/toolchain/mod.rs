//! Runs the compiler and the linker, and reads what they say. Nothing here knows about an assignment.

pub mod checker;
mod compiler;
pub mod diagnostics;
pub mod dialect;
pub mod error_kind;
pub mod leading;
mod precompiled;
pub mod standard;
pub mod symbols;
pub mod tool;

pub use crate::source::diagnostics::ErrorKind;
pub use compiler::{Built, Compiler, with};

/// A link reads little of each library, so mapping them whole is a sixth of its time.
pub const QUICKER_LINKER: [&str; 2] = ["-fuse-ld=gold", "-Wl,--no-map-whole-files"];
