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
mod lacks;
mod language;
mod literal;
mod mutants;
mod mutated;
mod notation;
mod notebook;
mod operators;
mod outline;
mod programs;
mod reference;
mod replay;
mod salvage;
mod session;
mod starter;
mod student;
mod style;
mod submission;
mod survey;
mod syntax;
mod trial;
mod typos;

use interpreter::Interpreter;
pub use language::Python;
