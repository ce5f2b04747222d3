//! Squares and fleets, as the opponent tracks them.

pub const SIDE: usize = 10;
pub const SQUARES: usize = SIDE * SIDE;
pub const SHIP_SQUARES: usize = 17;

pub struct Ship {
    pub name: &'static str,
    pub length: usize,
    pub letter: char,
}

/// In the order of placing.
pub const SHIPS: [Ship; 5] = [
    Ship { name: "Aircraft Carrier", length: 5, letter: 'A' },
    Ship { name: "Battleship", length: 4, letter: 'B' },
    Ship { name: "Destroyer", length: 3, letter: 'D' },
    Ship { name: "Submarine", length: 3, letter: 'S' },
    Ship { name: "Patrol Boat", length: 2, letter: 'P' },
];

/// What a typed placement means.
pub enum Placement {
    Unreadable,
    OffTheGrid,
    On(Vec<usize>),
}

impl Ship {
    /// `line` is in lower case.
    pub fn is_named_in(&self, line: &str) -> bool {
        line.contains(&self.name.to_lowercase())
    }

    /// Its squares from `first` on, unless it would leave the grid.
    fn squares_from(&self, first: usize, is_across: bool) -> Option<Vec<usize>> {
        let (along, stride) = if is_across { (first % SIDE, 1) } else { (first / SIDE, SIDE) };
        (along + self.length <= SIDE).then(|| (0..self.length).map(|step| first + step * stride).collect())
    }

    fn fills(&self, squares: &[usize]) -> bool {
        let Some(&first) = squares.first() else { return false };
        [true, false].into_iter().any(|is_across| self.squares_from(first, is_across).as_deref() == Some(squares))
    }

    pub fn placement(&self, line: &str) -> Placement {
        let [square, direction] = line.split_whitespace().collect::<Vec<_>>()[..] else { return Placement::Unreadable };
        let squares = match (parse(square), direction) {
            (Some(first), "h" | "H") => self.squares_from(first, true),
            (Some(first), "v" | "V") => self.squares_from(first, false),
            _ => return Placement::Unreadable,
        };
        squares.map_or(Placement::OffTheGrid, Placement::On)
    }
}

pub fn name(square: usize) -> String {
    format!("{}{}", char::from(b'A' + (square / SIDE) as u8), square % SIDE + 1)
}

pub fn parse(text: &str) -> Option<usize> {
    let (row, column) = text.split_at_checked(1)?;
    let row = "ABCDEFGHIJ".find(&row.to_uppercase())?;
    let column = column.parse::<usize>().ok()?.checked_sub(1)?;
    Some(row * SIDE + column).filter(|&square| column < SIDE && name(square).eq_ignore_ascii_case(text))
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
    pub fn empty() -> Self {
        Self(vec![None; SQUARES])
    }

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
        if self.has_letters()
            && let Some(ship) = SHIPS.iter().find(|ship| !ship.fills(&self.marked(ship.letter)))
        {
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

    fn fleet(placements: [&str; 5]) -> Fleet {
        let mut fleet = Fleet::empty();
        for (ship, line) in SHIPS.iter().zip(placements) {
            let Placement::On(squares) = ship.placement(line) else { panic!("{line} should fit") };
            for square in squares {
                fleet.0[square] = Some(ship.letter);
            }
        }
        fleet
    }

    #[test]
    fn a_placement_must_be_readable_and_stay_on_the_grid() {
        assert!(matches!(SHIPS[4].placement("i10 v"), Placement::On(squares) if squares == [89, 99]));
        assert!(matches!(SHIPS[4].placement("A10 H"), Placement::OffTheGrid));
        assert!(matches!(SHIPS[4].placement("A11 H"), Placement::Unreadable));
        assert!(matches!(SHIPS[4].placement("A1 D"), Placement::Unreadable));
    }

    #[test]
    fn a_ship_that_another_crosses_is_named() {
        assert_eq!(fleet(["A1 H", "B1 V", "A8 H", "J8 H", "E5 V"]).fault(), None);
        let crossed = fleet(["B1 H", "A2 V", "A8 H", "J8 H", "E5 V"]);
        assert_eq!(crossed.fault().unwrap(), "the Aircraft Carrier is not 5 squares in a line");
    }
}
