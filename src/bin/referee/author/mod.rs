//! Helps an instructor: derives an assignment of scripts, makes a kit, and tests an assignment's tests with mutants.

pub mod both;
mod found;
pub mod kit;
mod script_files;
pub mod scripts;
mod strength;
pub mod verify;
