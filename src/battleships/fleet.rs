//! One side's ships, and the shots fired at them.

use std::fmt;

use super::grid::{self, Square, Squares};
use crate::Random;

/// One of the five kinds of ship.
#[derive(Debug)]
pub struct Ship {
    /// As prompts and announcements have it.
    pub name: &'static str,
    /// In squares.
    pub length: usize,
    /// Its mark on a grid.
    pub letter: char,
}

/// In the order in which they are placed.
pub const SHIPS: [Ship; 5] = [
    Ship { name: "Aircraft Carrier", length: 5, letter: 'A' },
    Ship { name: "Battleship", length: 4, letter: 'B' },
    Ship { name: "Destroyer", length: 3, letter: 'D' },
    Ship { name: "Submarine", length: 3, letter: 'S' },
    Ship { name: "Patrol Boat", length: 2, letter: 'P' },
];

/// What is announced after a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Miss,
    Hit,
    /// With the ship's place in [`SHIPS`].
    Sunk(usize),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Miss => f.write_str("miss"),
            Self::Hit => f.write_str("hit"),
            Self::Sunk(ship) => write!(f, "hit, {} sunk", SHIPS[*ship].name),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Fleet {
    /// The ships that have been placed so far.
    ships: Vec<Squares>,
    shots: Squares,
}

impl Fleet {
    /// Starts again after any overlap, so that every legal fleet is equally likely.
    pub fn random(random: &mut Random) -> Self {
        let choices = SHIPS.map(|ship| grid::placements(ship.length));
        loop {
            let mut fleet = Self::default();
            if choices.iter().all(|choices| random.pick(choices).is_some_and(|&squares| fleet.place(squares))) {
                return fleet;
            }
        }
    }

    pub fn next_ship(&self) -> Option<&'static Ship> {
        SHIPS.get(self.ships.len())
    }

    fn occupied(&self) -> Squares {
        self.ships.iter().sum()
    }

    /// Places the next ship unless it overlaps another, and says whether it did.
    pub fn place(&mut self, squares: Squares) -> bool {
        let is_free = self.occupied() & squares == 0;
        if is_free {
            self.ships.push(squares);
        }
        is_free
    }

    fn ship_on(&self, square: Square) -> Option<usize> {
        self.ships.iter().position(|&ship| square.is_in(ship))
    }

    pub fn was_shot(&self, square: Square) -> bool {
        square.is_in(self.shots)
    }

    pub fn receive(&mut self, square: Square) -> Outcome {
        self.shots |= square.bit();
        match self.ship_on(square) {
            None => Outcome::Miss,
            Some(ship) if self.ships[ship] & !self.shots == 0 => Outcome::Sunk(ship),
            Some(_) => Outcome::Hit,
        }
    }

    pub fn is_sunk(&self) -> bool {
        self.occupied() & !self.shots == 0
    }

    pub fn shots(&self) -> u32 {
        self.shots.count_ones()
    }

    pub fn hits(&self) -> u32 {
        (self.shots & self.occupied()).count_ones()
    }

    pub fn mark(&self, square: Square, show_ships: bool) -> char {
        match (self.ship_on(square), self.was_shot(square)) {
            (Some(_), true) => 'X',
            (None, true) => 'o',
            (Some(ship), false) if show_ships => SHIPS[ship].letter,
            _ => '.',
        }
    }
}
