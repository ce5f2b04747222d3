//! What is made for an instructor from a solution.

pub mod handout;
pub mod starter;
pub mod trial;
