//! One set of chess rules, and the two console games that are thin layers over it.
//!
//! ```
//! use pieces::chess::{Position, State};
//!
//! let mut position = Position::default();
//! for text in ["f3", "e5", "g4", "Qh4"] {
//!     position = position.after(position.parse_san(text)?).expect("a parsed move is legal");
//! }
//! assert_eq!(position.state(), State::Checkmate);
//! # Ok::<(), pieces::chess::SanError>(())
//! ```

mod console_chess;
mod fen;
mod game;
mod moves;
pub mod pgn;
mod position;
mod san;
mod san_chess;
mod view;

pub use console_chess::ConsoleChess;
pub use fen::FenError;
pub use game::{Game, SavedGameError};
pub use moves::Move;
pub use position::{Position, State};
pub use san::SanError;
pub use san_chess::SanChess;
