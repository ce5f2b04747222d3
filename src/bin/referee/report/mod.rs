//! Renderings of the record.

pub mod gradebook;
pub mod text;
