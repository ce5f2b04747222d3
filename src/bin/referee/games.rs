//! The reference games, by the names of their assignments.

use pieces::battleships::Battleships;
use pieces::chess::{ConsoleChess, Position, SanChess};
use pieces::console::Console;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum GameName {
    SanChess,
    ConsoleChess,
    Battleships,
}

/// The feature that every game has, and that needs no scenario.
pub const END_OF_INPUT: &str = "end-of-input";

impl GameName {
    pub fn name(self) -> &'static str {
        match self {
            Self::SanChess => "san-chess",
            Self::ConsoleChess => "console-chess",
            Self::Battleships => "battleships",
        }
    }

    /// What a rubric can give points for. Each may rely on those before it.
    pub fn features(self) -> &'static [&'static str] {
        match self {
            Self::SanChess => &[
                "opening",
                "movement",
                "captures",
                "refusals",
                "check",
                "checkmate",
                "stalemate",
                "promotion",
                "castling",
                "en-passant",
                "fen",
                END_OF_INPUT,
            ],
            Self::ConsoleChess => &[
                "movement",
                "check",
                "checkmate",
                "stalemate",
                "dead-position",
                "promotion",
                "castling",
                "en-passant",
                "undo",
                "save",
                END_OF_INPUT,
            ],
            Self::Battleships => &[
                "menu",
                "manual-placement",
                "random-placement",
                "shots",
                "computer",
                "grids",
                "debug",
                "winner",
                "memory",
                END_OF_INPUT,
            ],
        }
    }
}

/// A game in progress.
#[derive(Clone)]
pub enum Game {
    SanChess(SanChess),
    ConsoleChess(ConsoleChess),
    Battleships(Box<Battleships>),
}

impl Game {
    pub fn start(name: GameName, seed: u64) -> Self {
        match name {
            GameName::SanChess => Self::SanChess(SanChess::default()),
            GameName::ConsoleChess => Self::ConsoleChess(ConsoleChess::default()),
            GameName::Battleships => Self::Battleships(Box::new(Battleships::new(seed))),
        }
    }

    pub fn console(&mut self) -> &mut dyn Console {
        match self {
            Self::SanChess(game) => game,
            Self::ConsoleChess(game) => game,
            Self::Battleships(game) => game.as_mut(),
        }
    }

    pub fn position(&self) -> Option<&Position> {
        match self {
            Self::SanChess(game) => Some(game.position()),
            Self::ConsoleChess(game) => Some(game.position()),
            Self::Battleships(_) => None,
        }
    }
}
