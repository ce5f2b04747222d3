//! Reads and changes Python.

pub mod mutants;
pub mod syntax;
