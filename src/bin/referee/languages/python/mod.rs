//! Grades Python functions and classes.

mod build;
mod constraints;
pub mod examples;
mod execute;
pub mod files;
mod grader;
mod hints;
pub mod interface;
mod interpreter;
pub mod lacks;
pub mod literal;
mod marshal;
pub mod mutants;
mod notation;
mod notebook;
pub mod operators;
pub mod outline;
mod reference;
mod salvage;
mod session;
mod student;
mod style;
mod submission;
pub mod syntax;
mod trial;
mod wire;

pub use build::Compile;
pub use execute::{Sources, uses_files};
pub use grader::Grader;
pub use interpreter::Interpreter;
pub use session::Host;
