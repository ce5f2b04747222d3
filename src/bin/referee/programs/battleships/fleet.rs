//! Squares and fleets, as the opponent's books hold them.

pub const SIDE: usize = 10;
pub const SQUARES: usize = SIDE * SIDE;
pub const SHIP_SQUARES: usize = 17;
/// Name, length and letter, in the order of placing.
pub const SHIPS: [(&str, usize, char); 5] = [
    ("Aircraft Carrier", 5, 'A'),
    ("Battleship", 4, 'B'),
    ("Destroyer", 3, 'D'),
    ("Submarine", 3, 'S'),
    ("Patrol Boat", 2, 'P'),
];

pub fn name(square: usize) -> String {
    format!("{}{}", char::from(b'A' + (square / SIDE) as u8), square % SIDE + 1)
}

pub fn parse(text: &str) -> Option<usize> {
    let (row, column) = text.split_at_checked(1)?;
    let (row, column) = ("ABCDEFGHIJ".find(&row.to_uppercase())?, column.parse::<usize>().ok()?.checked_sub(1)?);
    Some(row * SIDE + column).filter(|&square| column < SIDE && name(square).eq_ignore_ascii_case(text))
}

/// What a shot did. A ship is absent when the program did not name it, or the books cannot.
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
            Self::Sunk(ship) => format!("hit, {} sunk", ship.map_or("a ship", |ship| SHIPS[ship].0)),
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
        SHIPS.iter().filter(|(.., letter)| self.0.contains(&Some(*letter))).count() > 1
    }

    /// The squares that a typed placement means, or why it means none.
    pub fn placement(line: &str, length: usize) -> Option<Option<Vec<usize>>> {
        let [square, direction] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let first = parse(square)?;
        let (along, stride) = match direction {
            "h" | "H" => (first % SIDE, 1),
            "v" | "V" => (first / SIDE, SIDE),
            _ => return None,
        };
        Some((along + length <= SIDE).then(|| (0..length).map(|step| first + step * stride).collect()))
    }

    /// What is illegal about it, if anything.
    pub fn fault(&self) -> Option<String> {
        let count = self.squares().len();
        let misshapen = SHIPS.iter().filter(|_| self.has_letters()).find(|(_, length, letter)| {
            let squares = self.marked(*letter);
            let lies = |way: &&str| {
                squares.first().and_then(|&first| Self::placement(&format!("{} {way}", name(first)), *length)?).as_ref()
                    == Some(&squares)
            };
            !["H", "V"].iter().any(lies)
        });
        let misshapen = misshapen.map(|(ship, length, _)| format!("the {ship} is not {length} squares in a line"));
        misshapen.or((count != SHIP_SQUARES).then(|| format!("the ships cover {count} squares, not {SHIP_SQUARES}")))
    }

    /// What a shot does, given the squares that are hit once it has landed.
    pub fn effect(&self, square: usize, is_shot: impl Fn(usize) -> bool) -> Effect {
        match self.0[square] {
            None => Effect::Miss,
            Some(letter) if self.has_letters() && self.marked(letter).into_iter().all(is_shot) => {
                Effect::Sunk(SHIPS.iter().position(|ship| ship.2 == letter))
            }
            Some(_) => Effect::Hit,
        }
    }
}
