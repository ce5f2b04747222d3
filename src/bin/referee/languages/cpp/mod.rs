//! Grades C and C++ functions and classes: whether they build, what they declare, and how they behave.

mod baseline;
mod binding;
mod budget;
mod build;
mod call_graph;
mod calls;
mod constraints;
mod driver;
mod execute;
mod faults;
mod field_match;
mod grader;
mod interface;
mod library;
mod marks;
mod memory;
pub mod mutants;
mod notation;
mod program;
mod protocol;
mod reference;
mod repair;
mod replay;
pub mod starter;
pub mod style;
mod submission;
mod substitute;
pub mod syntax;
pub mod toolchain;
mod tools;
mod trial;
mod warnings;

pub use grader::{Gaps, Grader};
pub use submission::Correctness;
pub use tools::{BuildMode, BuildOptions};
pub use trial::{Misfit, misfits};
