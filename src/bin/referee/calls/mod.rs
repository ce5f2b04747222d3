//! Grades functions and classes, in whichever language. What a language must supply is in `language.rs`.

mod ask;
mod assignment;
mod binder;
pub mod derive;
mod findings;
mod grader;
mod judge;
mod language;
mod mutants;
mod replay;
mod settle;

pub use assignment::Assignment;
pub use binder::{Binder, paragraphs};
pub use findings::{EACH_SLIP, Findings};
pub use grader::{Grader, with_grader};
pub use judge::{Judge, Lost};
pub use language::*;
pub use mutants::Mutants;
pub use replay::{Replayed, Transcript};

/// Is told of long work as it goes, from any thread.
pub trait Progress: Sync {
    /// The next stage has `count` steps.
    fn begin(&self, stage: &'static str, count: usize);
    fn advance(&self);
}

/// The last name in a subject such as `Stack.push` or `Stack::push`.
fn own_name(subject: &str) -> &str {
    subject.rsplit(['.', ':']).next().unwrap_or(subject)
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
}
