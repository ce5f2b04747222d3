//! Helps an instructor write an assignment: derives one from a solution, and tests its tests with mutants.

mod comments;
pub mod declarations;
mod declared_types;
pub mod derive;
pub mod draft;
mod formats;
pub mod kit;
mod literals;
mod matrices;
mod noughts;
mod opaque;
mod plan;
pub mod project;
mod promises;
pub mod python;
mod script_files;
pub mod scripts;
mod sorted;
mod survey;
mod value_lists;
pub mod verify;
