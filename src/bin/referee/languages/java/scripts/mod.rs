//! Reads and writes scripts of Java calls.

mod notation;
mod reader;
mod spell;
mod statements;
mod values;

pub use notation::{Spelling, kept};
pub use statements::{TYPED, read};
