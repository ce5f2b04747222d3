//! The assignment's `ChessPiece`.

use std::fmt;

/// The number of rows, and of columns. Coordinates run from 0 to one less than this.
pub const BOARD_LENGTH: u8 = 8;

/// A coloured piece with a row, a column and a direction.
///
/// Where the C++ class holds a coordinate of -1, this one holds `None`. It displays as the line
/// that `display()` prints, without the newline.
///
/// ```
/// use pieces::ChessPiece;
///
/// assert_eq!(ChessPiece::default().to_string(), "BLACK piece is not on the board");
/// let piece = ChessPiece::new("black", 2, 4, true);
/// assert_eq!(piece.to_string(), "BLACK piece at (2,4) is moving UP");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChessPiece {
    color: String,
    row: Option<u8>,
    column: Option<u8>,
    moving_up: bool,
}

fn coordinate(value: i32) -> Option<u8> {
    u8::try_from(value).ok().filter(|&value| value < BOARD_LENGTH)
}

impl Default for ChessPiece {
    fn default() -> Self {
        Self { color: "BLACK".to_owned(), row: None, column: None, moving_up: false }
    }
}

impl ChessPiece {
    /// Makes a piece. A colour that is not all letters gives `BLACK`, and one invalid coordinate
    /// clears both.
    ///
    /// ```
    /// let piece = pieces::ChessPiece::new("r3d", 3, 8, false);
    /// assert_eq!((piece.color(), piece.row(), piece.column()), ("BLACK", None, None));
    /// ```
    pub fn new(color: &str, row: i32, column: i32, moving_up: bool) -> Self {
        let (row, column) = coordinate(row).zip(coordinate(column)).unzip();
        let mut piece = Self { row, column, moving_up, ..Self::default() };
        piece.set_color(color);
        piece
    }

    /// The colour, in capitals.
    pub fn color(&self) -> &str {
        &self.color
    }

    /// Stores `color` in capitals if it holds only ASCII letters, and says whether it did.
    ///
    /// ```
    /// let mut piece = pieces::ChessPiece::default();
    /// assert!(piece.set_color("Red"));
    /// assert!(!piece.set_color("dark blue"));
    /// assert_eq!(piece.color(), "RED");
    /// ```
    pub fn set_color(&mut self, color: &str) -> bool {
        let accepted = color.bytes().all(|byte| byte.is_ascii_alphabetic());
        if accepted {
            self.color = color.to_ascii_uppercase();
        }
        accepted
    }

    /// The row, if the piece has one.
    pub fn row(&self) -> Option<u8> {
        self.row
    }

    /// Stores a valid row and leaves the column alone. An invalid row clears both.
    ///
    /// ```
    /// let mut piece = pieces::ChessPiece::default();
    /// piece.set_row(3);
    /// assert_eq!((piece.row(), piece.column()), (Some(3), None));
    /// ```
    pub fn set_row(&mut self, row: i32) {
        self.row = coordinate(row);
        self.column = self.row.and(self.column);
    }

    /// The column, if the piece has one.
    pub fn column(&self) -> Option<u8> {
        self.column
    }

    /// Stores a valid column and leaves the row alone. An invalid column clears both.
    ///
    /// ```
    /// let mut piece = pieces::ChessPiece::new("white", 2, 4, true);
    /// piece.set_column(8);
    /// assert_eq!((piece.row(), piece.column()), (None, None));
    /// ```
    pub fn set_column(&mut self, column: i32) {
        self.column = coordinate(column);
        self.row = self.column.and(self.row);
    }

    /// The row and the column, if the piece has both and so is on the board.
    pub fn square(&self) -> Option<(u8, u8)> {
        self.row.zip(self.column)
    }

    /// Whether the piece moves towards the last row.
    pub fn is_moving_up(&self) -> bool {
        self.moving_up
    }

    /// Sets the direction.
    pub fn set_moving_up(&mut self, moving_up: bool) {
        self.moving_up = moving_up;
    }
}

impl AsRef<ChessPiece> for ChessPiece {
    fn as_ref(&self) -> &ChessPiece {
        self
    }
}

impl fmt::Display for ChessPiece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let color = &self.color;
        let direction = if self.moving_up { "UP" } else { "DOWN" };
        match self.square() {
            Some((row, column)) => write!(f, "{color} piece at ({row},{column}) is moving {direction}"),
            None => write!(f, "{color} piece is not on the board"),
        }
    }
}
