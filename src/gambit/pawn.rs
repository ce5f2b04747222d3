//! The assignment's `Pawn`.

use std::fmt;

use super::{BOARD_LENGTH, ChessPiece};

/// A piece that may double jump and be promoted.
///
/// ```
/// let mut pawn = pieces::Pawn::default();
/// pawn.toggle_double_jump();
/// assert!(pawn.can_double_jump());
/// assert_eq!(pawn.piece().color(), "BLACK");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pawn {
    piece: ChessPiece,
    double_jump: bool,
}

impl Pawn {
    /// Makes a pawn, by the rules of [`ChessPiece::new`].
    pub fn new(color: &str, row: i32, column: i32, moving_up: bool, double_jump: bool) -> Self {
        Self { piece: ChessPiece::new(color, row, column, moving_up), double_jump }
    }

    /// The colour, square and direction: the C++ base class.
    pub fn piece(&self) -> &ChessPiece {
        &self.piece
    }

    /// The same, to change.
    pub fn piece_mut(&mut self) -> &mut ChessPiece {
        &mut self.piece
    }

    /// Whether the pawn may move two squares.
    pub fn can_double_jump(&self) -> bool {
        self.double_jump
    }

    /// Flips [`Pawn::can_double_jump`].
    pub fn toggle_double_jump(&mut self) {
        self.double_jump = !self.double_jump;
    }

    /// Whether the pawn is on the last row in its direction. The column plays no part.
    ///
    /// ```
    /// use pieces::Pawn;
    ///
    /// assert!(Pawn::new("black", 0, 2, false, false).can_promote());
    /// assert!(!Pawn::new("black", 0, 2, true, false).can_promote());
    /// assert!(!Pawn::default().can_promote());
    /// ```
    pub fn can_promote(&self) -> bool {
        let last_row = if self.piece.is_moving_up() { BOARD_LENGTH - 1 } else { 0 };
        self.piece.row() == Some(last_row)
    }
}

impl AsRef<ChessPiece> for Pawn {
    fn as_ref(&self) -> &ChessPiece {
        &self.piece
    }
}

impl fmt::Display for Pawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.piece.fmt(f)
    }
}
