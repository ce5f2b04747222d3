//! Reference implementations of the assignments that `referee` grades.
//!
//! The library is pure: it prints nothing and touches no file, clock or process.
//!
//! ```
//! use pieces::{Pawn, Rook};
//!
//! let pawn = Pawn::new("white", 7, 4, true, false);
//! assert_eq!(pawn.to_string(), "WHITE piece at (7,4) is moving UP");
//! assert!(pawn.can_promote());
//! assert!(Rook::new("White", 7, 5, true, 3).can_castle(&pawn));
//! ```

pub mod battleships;
pub mod chess;
pub mod console;
mod gambit;
mod random;

pub use gambit::{BOARD_LENGTH, ChessPiece, Pawn, Rook, calls};
pub use random::Random;
