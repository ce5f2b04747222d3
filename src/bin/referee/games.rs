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

/// A game in progress.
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
