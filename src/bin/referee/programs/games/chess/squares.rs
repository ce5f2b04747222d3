//! Where the pieces stand, and how they move when the king's safety is left aside.

use pieces::chess::Position;

pub const EMPTY: u8 = b'.';

/// FEN letters, from a8 to h1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Squares(pub [u8; 64]);

pub fn name(square: usize) -> String {
    format!("{}{}", char::from(b'a' + (square % 8) as u8), 8 - square / 8)
}

/// Reads `e4` or `E4`.
pub fn parse(text: &[u8]) -> Option<usize> {
    let &[file @ (b'a'..=b'h' | b'A'..=b'H'), rank @ b'1'..=b'8'] = text else { return None };
    Some(usize::from(b'8' - rank) * 8 + usize::from(file.to_ascii_lowercase() - b'a'))
}

pub const KINDS: [(u8, &str); 6] =
    [(b'p', "pawn"), (b'n', "knight"), (b'b', "bishop"), (b'r', "rook"), (b'q', "queen"), (b'k', "king")];

pub fn kind_name(piece: u8) -> &'static str {
    KINDS.iter().find(|(letter, _)| *letter == piece.to_ascii_lowercase()).map_or("nothing", |(_, name)| name)
}

pub fn side_name(is_white: bool) -> &'static str {
    if is_white { "white" } else { "black" }
}

pub fn describe(piece: u8) -> String {
    if piece == EMPTY {
        "nothing".to_owned()
    } else {
        format!("a {} {}", side_name(piece.is_ascii_uppercase()), kind_name(piece))
    }
}

impl Squares {
    pub fn of(position: &Position) -> Self {
        Self(position.letters().map(|letter| letter.unwrap_or(EMPTY)))
    }

    pub fn start() -> Self {
        Self::of(&Position::default())
    }

    pub fn has_king(&self, square: usize) -> bool {
        self.0[square].eq_ignore_ascii_case(&b'k')
    }

    pub fn held_by(&self, is_white: bool) -> impl Iterator<Item = usize> {
        (0..64).filter(move |&square| self.0[square] != EMPTY && self.0[square].is_ascii_uppercase() == is_white)
    }

    /// Leaves out castling and en passant.
    pub fn can_reach(&self, from: usize, to: usize) -> bool {
        let piece = self.0[from];
        let target = self.0[to];
        let down = (to / 8) as isize - (from / 8) as isize;
        let right = (to % 8) as isize - (from % 8) as isize;
        let length = down.abs().max(right.abs());
        let is_white = piece.is_ascii_uppercase();
        if target != EMPTY && target.is_ascii_uppercase() == is_white {
            return false;
        }
        let stride = down.signum() * 8 + right.signum();
        let is_clear = || (1..length).all(|step| self.0[from.wrapping_add_signed(step * stride)] == EMPTY);
        let straight = down == 0 || right == 0;
        let diagonal = down.abs() == right.abs();
        let (forward, is_at_home) = if is_white { (-down, from / 8 == 6) } else { (down, from / 8 == 1) };
        match piece.to_ascii_lowercase() {
            b'p' if target != EMPTY => forward == 1 && diagonal,
            b'p' => right == 0 && (forward == 1 || forward == 2 && is_at_home && is_clear()),
            b'n' => (down * right).abs() == 2,
            b'b' => diagonal && is_clear(),
            b'r' => straight && is_clear(),
            b'q' => (straight || diagonal) && is_clear(),
            b'k' => length == 1,
            _ => false,
        }
    }

    /// Every move of one side for which `can_reach` holds.
    pub fn reaches(&self, is_white: bool) -> impl Iterator<Item = (usize, usize)> {
        self.held_by(is_white)
            .flat_map(|from| (0..64).map(move |to| (from, to)))
            .filter(|&(from, to)| self.can_reach(from, to))
    }

    pub fn moved(mut self, from: usize, to: usize) -> Self {
        self.0[to] = std::mem::replace(&mut self.0[from], EMPTY);
        self
    }

    /// The squares from which one side's king is attacked.
    pub fn checkers(&self, is_white: bool) -> Vec<usize> {
        let king = self.held_by(is_white).find(|&square| self.has_king(square));
        self.held_by(!is_white).filter(|&from| king.is_some_and(|king| self.can_reach(from, king))).collect()
    }
}
