//! Reads and edits C++, whether or not it compiles. Nothing here knows about an assignment.

pub mod names;
pub mod near_miss;
pub mod outline;
pub mod parameters;
pub mod preprocessor;
pub mod private_names;
pub mod salvage;
mod signature;
pub mod templates;
pub mod tokens;
pub mod tree;

pub use signature::Signature;
