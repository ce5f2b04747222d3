//! What a course adds to the marks: who is enrolled, its policy, and the folder of results.

pub mod book;
mod changes;
pub mod manifest;
pub mod matching;
mod names;
pub mod policy;
pub mod roster;
pub mod table;
mod time;
pub mod unfinished;
pub mod worksheet;
