//! Call scripts as C++ text: written, read and replayed.

pub mod notation;
pub mod parse;
pub mod replay;
