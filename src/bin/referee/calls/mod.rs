//! Grades functions and classes, in whichever language. What a language must supply is in `language.rs`.

mod ask;
pub mod derive;
mod draft;
mod findings;
mod grader;
mod language;
mod mutants;
mod replay;
mod settle;
mod summary;
mod trials;

pub use findings::{EACH_SLIP, Findings};
pub use grader::{Assignment, Grader, Judge, Marks, with_grader};
pub use language::*;
pub use mutants::Mutants;
pub use replay::{Replayed, Transcript};
pub use trials::pace;

/// Is told of long work as it goes, from any thread.
pub trait Progress: Sync {
    /// The next stage has `count` steps.
    fn begin(&self, stage: &'static str, count: usize);
    fn advance(&self);
}
