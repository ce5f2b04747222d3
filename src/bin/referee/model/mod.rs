//! The vocabulary that the engine and the languages share.

pub mod ids;
