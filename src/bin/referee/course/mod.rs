//! What a course adds to the marks: who is enrolled, and its policy. Nothing here reads, writes or prints.

pub mod decisions;
pub mod grade_sheet;
pub mod matching;
mod names;
pub mod number;
pub mod policy;
pub mod roster;
pub mod table;
mod time;
pub mod worksheet;
