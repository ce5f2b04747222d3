//! Reads PGN a line at a time, holding one game in memory.
//!
//! ```
//! use pieces::chess::{State, pgn::Reader};
//!
//! let mut reader = Reader::default();
//! let games = reader.read_line("1.f3 e5 2.g4 {a blunder} (2.e4) 2... Qh4# 0-1  1.e5");
//! assert_eq!(games[0].as_ref().unwrap().last_position().state(), State::Checkmate);
//! let error = reader.finish().unwrap().unwrap_err();
//! assert_eq!((error.line(), error.to_string().as_str()), (1, "game 2: `e5` is an illegal move"));
//! ```

mod game;
mod reader;

pub use game::{Error, Game};
pub use reader::Reader;
