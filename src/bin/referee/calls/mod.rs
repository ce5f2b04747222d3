//! Grades functions and classes, in whichever language. What a language must supply is in `language.rs`.

mod ask;
pub mod derive;
mod draft;
mod findings;
mod grader;
mod language;
mod settle;

pub use findings::{EACH_SLIP, Findings};
pub use grader::{Assignment, Grader, Judge, Marks, with_grader};
pub use language::*;
