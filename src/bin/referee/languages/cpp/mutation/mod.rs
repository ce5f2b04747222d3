//! The mutants of a solution, and which calls reach each.

pub mod coverage;
pub mod mutants;
pub mod mutated;
pub mod switches;
