//! What a program prints: as bytes, as a screen, and as a finding shows it.

pub mod excerpt;
pub mod lossless;
pub mod screen;
