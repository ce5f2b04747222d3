//! What is read from a student's code: which members it declares, what each reaches, and which constructs it uses.

pub mod binding;
pub mod call_graph;
pub mod constraints;
pub mod field_match;
pub mod substitute;
