//! Helps an instructor: derives an assignment of scripts, makes a kit, and tests an assignment's tests with mutants.

pub mod kit;
mod script_files;
pub mod scripts;
pub mod verify;
