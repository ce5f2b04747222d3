//! A move from one square to another.

use std::fmt;

use cozy_chess::{File, Piece, Rank, Square};

/// A move from square to square. Castling is the king's move of two squares.
///
/// It displays as its two squares and any promotion, as in `e7e8q`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(super) from: Square,
    pub(super) to: Square,
    pub(super) promotion: Option<Piece>,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.from, self.to)?;
        self.promotion.map_or(Ok(()), |piece| piece.fmt(f))
    }
}

pub(super) fn file(letter: u8) -> Option<File> {
    File::try_index(letter.checked_sub(b'a')?.into())
}

pub(super) fn rank(digit: u8) -> Option<Rank> {
    Rank::try_index(digit.checked_sub(b'1')?.into())
}

pub(super) fn square(letter: u8, digit: u8) -> Option<Square> {
    Some(Square::new(file(letter)?, rank(digit)?))
}

/// A table that tells in one step whether a byte is among `members`.
pub(super) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [first, rest @ ..] = members {
        (set[*first as usize], members) = (true, rest);
    }
    set
}

/// The piece that a letter of either case stands for.
pub(super) fn piece(letter: u8) -> Option<Piece> {
    char::from(letter.to_ascii_lowercase()).try_into().ok()
}

pub(super) fn promotion(letter: u8) -> Option<Piece> {
    piece(letter).filter(|piece| !matches!(piece, Piece::King | Piece::Pawn))
}
