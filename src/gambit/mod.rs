//! The three classes of the kings-gambit assignment, and scripts that call them.

pub mod calls;
mod pawn;
mod piece;
mod rook;

pub use pawn::Pawn;
pub use piece::{BOARD_LENGTH, ChessPiece};
pub use rook::Rook;
