//! Battleships: one player against the computer.

mod computer;
mod console;
mod fleet;
mod grid;

pub use console::Battleships;
pub use fleet::{SHIPS, Ship};
pub use grid::{SIDE, Square, draw, placements};
