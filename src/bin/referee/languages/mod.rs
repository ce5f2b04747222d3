//! What the grader knows of each programming language.

pub mod cpp;
pub mod scala;
