//! Grades Python functions and classes.

mod assignment;
mod build;
mod constants;
mod constraints;
mod examples;
mod execute;
mod files;
mod grader;
mod hints;
mod interface;
mod interpreter;
pub mod lacks;
mod language;
mod literal;
mod mutants;
mod mutated;
mod notation;
mod notebook;
mod operators;
mod outline;
mod reference;
mod replay;
mod salvage;
mod session;
mod starter;
mod student;
mod style;
mod submission;
mod survey;
pub mod syntax;
mod trial;

pub use interpreter::Interpreter;
pub use language::Python;
