//! The squares of the ten by ten grid, and sets of them.

use std::fmt;

/// The number of rows, and of columns.
pub const SIDE: usize = 10;

/// One bit for each square.
pub type Squares = u128;

/// One square of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square(usize);

impl Square {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..SIDE * SIDE).map(Self)
    }

    pub(super) fn each_of(mut squares: Squares) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let first = (squares != 0).then(|| Self(squares.trailing_zeros() as usize))?;
            squares ^= first.bit();
            Some(first)
        })
    }

    /// Reads `B7`, in either case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::all().find(|square| square.to_string().eq_ignore_ascii_case(text))
    }

    /// Its number, from 0 at `A1` along the rows.
    pub fn index(self) -> usize {
        self.0
    }

    pub(super) fn is_dark(self) -> bool {
        (self.0 / SIDE + self.0 % SIDE).is_multiple_of(2)
    }

    pub(super) fn bit(self) -> Squares {
        1 << self.0
    }

    pub(super) fn is_in(self, squares: Squares) -> bool {
        squares & self.bit() != 0
    }

    /// The squares of a ship that starts here, unless it would leave the grid.
    pub(super) fn run(self, length: usize, direction: Direction) -> Option<Squares> {
        let (position, stride) = match direction {
            Direction::Right => (self.0 % SIDE, 1),
            Direction::Down => (self.0 / SIDE, SIDE),
        };
        (position + length <= SIDE).then(|| (0..length).map(|step| self.bit() << (step * stride)).sum())
    }
}

fn row_letter(row: usize) -> char {
    char::from(b'A' + row as u8)
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", row_letter(self.0 / SIDE), self.0 % SIDE + 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Right,
    Down,
}

/// Every way to lay a ship of this length on an empty grid, with a bit for the index of each square.
pub fn placements(length: usize) -> Vec<Squares> {
    Square::all()
        .flat_map(|square| [Direction::Right, Direction::Down].map(|way| square.run(length, way)))
        .flatten()
        .collect()
}

/// Both grids side by side, with an empty line before and after.
pub fn draw(left: impl Fn(Square) -> char, right: impl Fn(Square) -> char) -> String {
    const COLUMNS: &str = "  1 2 3 4 5 6 7 8 9 10";
    let row = |row: usize, mark: &dyn Fn(Square) -> char| -> String {
        let cells = (0..SIDE).flat_map(|column| [' ', mark(Square(row * SIDE + column))]);
        [row_letter(row)].into_iter().chain(cells).collect()
    };
    let pair = |left: &str, right: &str| format!("{left:26}{right}\n");
    let rows: String = (0..SIDE).map(|index| pair(&row(index, &left), &row(index, &right))).collect();
    format!("\n{}{}{rows}\n", pair("  Your fleet", "  Your shots"), pair(COLUMNS, COLUMNS))
}
