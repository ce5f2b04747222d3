//! Helps an instructor write an assignment: derives one from a solution, and tests its tests with mutants.

pub mod draft;
mod literals;
pub mod mutants;
pub mod survey;
