//! Finds which callables of a student's work are wrong. It knows no language, process or assignment.
//!
//! Once for an assignment, a [`Suite`] is generated and answered by the reference. For each submission, [`judge`] runs
//! the suite, compares the traces, shrinks what fails, blames the callable that holds each fault, and scores it.

mod blame;
mod compare;
mod effects;
mod generate;
mod looks;
mod recording;
mod rounding;
mod runner;
mod score;
mod search;
mod shrink;
mod slips;
mod suite;
#[cfg(test)]
mod tests;
mod verdict;

pub use blame::{count_failing, judge};
pub use compare::Symptom;
pub use recording::{Recorded, Recording};
pub use runner::Failure;
pub use search::search;
pub use shrink::trim_arguments;
pub use suite::{ReferenceStopped, Suite};
pub use verdict::{Charge, Obstacle, Reason, Verdict};
