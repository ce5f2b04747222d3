//! Grades C and C++ functions and classes: whether they build, what they declare, and how they behave.

mod analysis;
pub mod assignment;
mod author;
mod build;
mod driver;
mod files;
mod grader;
mod interface;
mod language;
mod mutation;
pub mod programs;
mod repair;
mod run;
mod scripts;
mod style;
mod submission;
mod survey;
mod syntax;
mod toolchain;
mod typos;

pub use language::{C, CPP};
