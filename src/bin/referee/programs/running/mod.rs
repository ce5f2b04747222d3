//! Runs a built program, and says how it ended.

pub mod program;
pub mod runtime_error;
pub mod session;
