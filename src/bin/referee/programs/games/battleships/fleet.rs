//! Squares and fleets, as the opponent tracks them.

pub use pieces::battleships::{SHIPS, SIDE, Ship};
use pieces::battleships::{Square, placements};

pub const SQUARES: usize = SIDE * SIDE;
pub const SHIP_SQUARES: usize = 17;

/// `line` is in lower case.
pub fn names(line: &str, ship: &Ship) -> bool {
    line.contains(&ship.name.to_lowercase())
}

pub fn name(square: usize) -> String {
    format!("{}{}", char::from(b'A' + (square / SIDE) as u8), square % SIDE + 1)
}

pub fn parse(text: &str) -> Option<usize> {
    Square::parse(text).map(Square::index)
}

/// What a shot did. A ship is absent when the program did not name it, or the opponent cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Miss,
    Hit,
    Sunk(Option<usize>),
}

impl Effect {
    pub fn words(self) -> String {
        match self {
            Self::Miss => "miss".to_owned(),
            Self::Hit => "hit".to_owned(),
            Self::Sunk(ship) => format!("hit, {} sunk", ship.map_or("a ship", |ship| SHIPS[ship].name)),
        }
    }

    pub fn is_hit(self) -> bool {
        self != Self::Miss
    }
}

/// The mark of the ship on each square.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fleet(pub Vec<Option<char>>);

impl Fleet {
    pub fn squares(&self) -> Vec<usize> {
        (0..SQUARES).filter(|&square| self.0[square].is_some()).collect()
    }

    fn marked(&self, letter: char) -> Vec<usize> {
        (0..SQUARES).filter(|&square| self.0[square] == Some(letter)).collect()
    }

    /// Whether ships are drawn with their own letters, so that they can be told apart.
    pub fn has_letters(&self) -> bool {
        SHIPS.iter().filter(|ship| self.0.contains(&Some(ship.letter))).count() > 1
    }

    /// What is illegal about it, if anything.
    pub fn fault(&self) -> Option<String> {
        let is_whole =
            |ship: &Ship| placements(ship.length).contains(&self.marked(ship.letter).iter().map(|it| 1 << it).sum());
        if let Some(ship) = SHIPS.iter().find(|ship| self.has_letters() && !is_whole(ship)) {
            return Some(format!("the {} is not {} squares in a line", ship.name, ship.length));
        }
        let count = self.squares().len();
        (count != SHIP_SQUARES).then(|| format!("the ships cover {count} squares, not {SHIP_SQUARES}"))
    }

    /// What a shot does, given the squares that are hit once it has landed.
    pub fn effect(&self, square: usize, is_shot: impl Fn(usize) -> bool) -> Effect {
        match self.0[square] {
            None => Effect::Miss,
            Some(letter) if self.has_letters() && self.marked(letter).into_iter().all(is_shot) => {
                Effect::Sunk(SHIPS.iter().position(|ship| ship.letter == letter))
            }
            Some(_) => Effect::Hit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each ship's first square, and the step to its next.
    fn fleet(placements: [(&str, usize); 5]) -> Fleet {
        let mut fleet = Fleet(vec![None; SQUARES]);
        for (ship, (first, stride)) in SHIPS.iter().zip(placements) {
            for step in 0..ship.length {
                fleet.0[parse(first).unwrap() + step * stride] = Some(ship.letter);
            }
        }
        fleet
    }

    #[test]
    fn a_placement_must_be_readable_and_stay_on_the_grid() {
        assert_eq!([parse("i10"), parse("A11"), parse("K1")], [Some(89), None, None]);
        let wrapped = fleet([("A1", 1), ("B1", SIDE), ("A8", 1), ("J8", 1), ("E10", 1)]);
        assert_eq!(wrapped.fault().unwrap(), "the Patrol Boat is not 2 squares in a line");
    }

    #[test]
    fn a_ship_that_another_crosses_is_named() {
        assert_eq!(fleet([("A1", 1), ("B1", SIDE), ("A8", 1), ("J8", 1), ("E5", SIDE)]).fault(), None);
        let crossed = fleet([("B1", 1), ("A2", SIDE), ("A8", 1), ("J8", 1), ("E5", SIDE)]);
        assert_eq!(crossed.fault().unwrap(), "the Aircraft Carrier is not 5 squares in a line");
    }
}
