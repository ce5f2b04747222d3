//! Finds which callables of a student's work are wrong. It knows no language, process or assignment.
//!
//! Once for an assignment, a [`Suite`] is generated and answered by the reference. For each submission, [`judge`] runs
//! the suite, compares the traces, shrinks what fails, blames the callable that holds each fault, and scores it.

mod aspects;
mod blame;
mod branches;
mod case;
mod compare;
mod effects;
mod gate;
mod generate;
mod looks;
mod mutants;
mod recording;
mod rounding;
mod runner;
mod score;
mod search;
mod shrink;
mod slips;
mod solutions;
mod suite;
mod symptom;
#[cfg(test)]
mod tests;
mod ties;
mod verdict;

pub use blame::{count_failing, judge, judge_mutant};
pub use case::ReferenceStopped;
pub use gate::{Gate, Promises};
pub use mutants::{Catch, Coverage, Lines, Samples, Shortcut};
pub use recording::Recorded;
pub use runner::Failure;
pub use search::{samples, search};
pub use solutions::{Checker, Solutions};
pub use suite::{LeftOut, Suite};
pub use symptom::Symptom;
pub use verdict::{Charge, Difference, Judged, Obstacle, Reason, Verdict};

/// The first of each of some items, in their order.
fn distinct<T: Clone + Ord>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(move |item| seen.insert(item.clone()))
}
