//! The assignment's `Rook`.

use std::fmt;

use super::ChessPiece;

/// A piece with a number of castle moves.
///
/// ```
/// use pieces::Rook;
///
/// assert_eq!(Rook::default().castle_moves_left(), 3);
/// assert_eq!(Rook::new("white", 0, 0, true, -2).castle_moves_left(), 0);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rook {
    piece: ChessPiece,
    castle_moves_left: u32,
}

impl Default for Rook {
    fn default() -> Self {
        Self { piece: ChessPiece::default(), castle_moves_left: Self::DEFAULT_CASTLE_MOVES.unsigned_abs() }
    }
}

impl Rook {
    pub(super) const DEFAULT_CASTLE_MOVES: i32 = 3;

    /// Makes a rook, by the rules of [`ChessPiece::new`]. A negative count becomes 0.
    pub fn new(color: &str, row: i32, column: i32, moving_up: bool, castle_moves: i32) -> Self {
        Self {
            piece: ChessPiece::new(color, row, column, moving_up),
            castle_moves_left: u32::try_from(castle_moves).unwrap_or(0),
        }
    }

    /// The colour, square and direction: the C++ base class.
    pub fn piece(&self) -> &ChessPiece {
        &self.piece
    }

    /// The same, to change.
    pub fn piece_mut(&mut self) -> &mut ChessPiece {
        &mut self.piece
    }

    /// How often the rook may still castle.
    pub fn castle_moves_left(&self) -> u32 {
        self.castle_moves_left
    }

    /// Whether the rook has a castle move left, and `other` has its colour and stands on its square
    /// or beside it in the same row.
    ///
    /// ```
    /// use pieces::{ChessPiece, Rook};
    ///
    /// let rook = Rook::new("white", 3, 0, true, 1);
    /// assert!(rook.can_castle(&rook));
    /// let mut other = ChessPiece::new("white", -1, -1, true);
    /// other.set_row(3);
    /// assert!(!rook.can_castle(&other), "(3,-1) is not on the board");
    /// other.set_column(1);
    /// assert!(rook.can_castle(&other));
    /// ```
    pub fn can_castle(&self, other: &impl AsRef<ChessPiece>) -> bool {
        let other = other.as_ref();
        let adjacent = match (self.piece.square(), other.square()) {
            (Some((row, column)), Some((other_row, other_column))) => {
                row == other_row && column.abs_diff(other_column) <= 1
            }
            _ => false,
        };
        adjacent && self.castle_moves_left > 0 && self.piece.color() == other.color()
    }
}

impl AsRef<ChessPiece> for Rook {
    fn as_ref(&self) -> &ChessPiece {
        &self.piece
    }
}

impl fmt::Display for Rook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.piece.fmt(f)
    }
}
