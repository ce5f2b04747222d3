//! Helps an instructor write an assignment: derives one from a solution, and tests its tests with mutants.

pub mod draft;
mod literals;
pub mod survey;
pub mod verify;
