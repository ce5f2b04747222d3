//! Runs built code behind the driver, as the engine's subject or as its reference.

pub mod baseline;
mod bounds;
pub mod execute;
pub mod faults;
pub mod library;
pub mod poison;
pub mod program;
pub mod reference;
