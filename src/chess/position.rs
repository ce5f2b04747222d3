//! A position, and the rules that lead from it to the next.

use std::fmt;
use std::sync::LazyLock;

use cozy_chess::{BitBoard, Board, Color, File, Piece, Rank, Square};

use super::Move;

/// Where the pieces stand, whose turn it is, and the rights and clocks that go with that.
///
/// It parses from and displays as FEN. The default is the start of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub(super) board: Board,
    // cozy-chess stops its own clock at 100, and these games declare no draw there.
    pub(super) halfmove_clock: u32,
    pub(super) move_number: u32,
}

/// Whether a position ends the game. It displays as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The side to move is in check and has no move.
    Checkmate,
    /// The side to move is not in check and has no move.
    Stalemate,
    /// Only the kings are left, with one knight, or with bishops that all stand on one colour.
    DeadPosition,
    /// None of these.
    Unfinished,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::DeadPosition => "dead-position",
            Self::Unfinished => "unfinished",
        })
    }
}

impl Default for Position {
    fn default() -> Self {
        // Setting up a board takes as long as playing twenty moves.
        static START: LazyLock<Board> = LazyLock::new(Board::default);
        Self { board: START.clone(), halfmove_clock: 0, move_number: 1 }
    }
}

impl Position {
    /// Whether it is White's turn.
    pub fn white_to_move(&self) -> bool {
        self.board.side_to_move() == Color::White
    }

    /// The letter that FEN gives the piece on each square, from a8 along the ranks to h1.
    pub fn letters(&self) -> [Option<u8>; 64] {
        let mut letters = [None; Square::NUM];
        for (color, piece) in Color::ALL.into_iter().flat_map(|color| Piece::ALL.map(|piece| (color, piece))) {
            let small = char::from(piece) as u8;
            let letter = if color == Color::White { small.to_ascii_uppercase() } else { small };
            for square in self.board.colored_pieces(color, piece) {
                letters[square.flip_rank() as usize] = Some(letter);
            }
        }
        letters
    }

    /// Whether the side to move is in check.
    pub fn is_check(&self) -> bool {
        !self.board.checkers().is_empty()
    }

    /// The first of [`State`]'s cases that applies.
    ///
    /// ```
    /// use pieces::chess::{Position, State};
    ///
    /// assert_eq!("4k3/8/8/8/8/8/8/4KN2 w - - 0 1".parse::<Position>()?.state(), State::DeadPosition);
    /// # Ok::<(), pieces::chess::FenError>(())
    /// ```
    pub fn state(&self) -> State {
        let board = &self.board;
        if !board.generate_moves(|_| true) {
            return if self.is_check() { State::Checkmate } else { State::Stalemate };
        }
        let others = board.occupied() ^ board.pieces(Piece::King);
        let lone_knight = others.len() == 1 && others == board.pieces(Piece::Knight);
        let one_colour = others.is_subset(BitBoard::DARK_SQUARES) || others.is_subset(BitBoard::LIGHT_SQUARES);
        if lone_knight || (others == board.pieces(Piece::Bishop) && one_colour) {
            State::DeadPosition
        } else {
            State::Unfinished
        }
    }

    /// Every legal move.
    ///
    /// ```
    /// assert_eq!(pieces::chess::Position::default().legal_moves().len(), 20);
    /// ```
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.each_move(BitBoard::FULL, BitBoard::FULL, |found| moves.push(found));
        moves
    }

    /// Visits the legal moves from one of `sources` to one of `targets`.
    pub(super) fn each_move(&self, sources: BitBoard, targets: BitBoard, mut visit: impl FnMut(Move)) {
        let own = self.board.colors(self.board.side_to_move());
        self.board.generate_moves_for(sources, |mut moves| {
            moves.to &= targets | own;
            for cozy_chess::Move { from, to, promotion } in moves {
                // cozy-chess castles by moving the king onto its rook.
                let castled = Square::new(if to.file() > from.file() { File::G } else { File::C }, to.rank());
                let to = if own.has(to) { castled } else { to };
                if targets.has(to) {
                    visit(Move { from, to, promotion });
                }
            }
            false
        });
    }

    /// The rook's square, if the move has the shape of castling.
    pub(super) fn castling_rook(&self, Move { from, to, .. }: Move) -> Option<Square> {
        let rook = match (from, to) {
            (Square::E1, Square::G1) => Square::H1,
            (Square::E1, Square::C1) => Square::A1,
            (Square::E8, Square::G8) => Square::H8,
            (Square::E8, Square::C8) => Square::A8,
            _ => return None,
        };
        let side = self.board.side_to_move();
        (from == self.board.king(side) && from.rank() == Rank::First.relative_to(side)).then_some(rook)
    }

    pub(super) fn allows(&self, wanted: Move) -> bool {
        let to = self.castling_rook(wanted).unwrap_or(wanted.to);
        !self.board.colors(self.board.side_to_move()).has(wanted.to)
            && self.board.is_legal(cozy_chess::Move { from: wanted.from, to, promotion: wanted.promotion })
    }

    /// The position after a move, unless the move is illegal here.
    pub fn after(&self, chosen: Move) -> Option<Self> {
        self.allows(chosen).then(|| {
            let mut next = self.clone();
            next.play(chosen);
            next
        })
    }

    /// Plays a move that is known to be legal.
    pub(super) fn play(&mut self, legal: Move) {
        let resets_clock = self.board.pieces(Piece::Pawn).has(legal.from) || self.board.occupied().has(legal.to);
        let to = self.castling_rook(legal).unwrap_or(legal.to);
        self.board.play_unchecked(cozy_chess::Move { from: legal.from, to, promotion: legal.promotion });
        self.tick(resets_clock);
    }

    /// The position with the turn passed, unless the side to move is in check.
    pub(super) fn after_pass(&self) -> Option<Self> {
        let mut next = Self { board: self.board.null_move()?, ..*self };
        next.tick(false);
        Some(next)
    }

    fn tick(&mut self, resets_clock: bool) {
        self.halfmove_clock = if resets_clock { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.move_number = self.move_number.saturating_add(self.white_to_move().into());
        // Keeps equal positions equal, however they were reached.
        self.board.set_halfmove_clock(0);
        self.board.set_fullmove_number(1);
    }

    pub(super) fn en_passant_square(&self) -> Option<Square> {
        self.board.en_passant().map(|file| Square::new(file, Rank::Sixth.relative_to(self.board.side_to_move())))
    }

    /// The piece that a legal move takes.
    pub(super) fn captured_by(&self, legal: Move) -> Option<Piece> {
        let pawn_takes = self.board.pieces(Piece::Pawn).has(legal.from) && legal.from.file() != legal.to.file();
        self.board.piece_on(legal.to).or(pawn_takes.then_some(Piece::Pawn))
    }

    /// Whether the side to move could make this move if attacks on its king did not count.
    pub(super) fn is_possible_but_for_check(&self, wanted: Move) -> bool {
        let board = &self.board;
        let Move { from, to, .. } = wanted;
        let side = board.side_to_move();
        let occupied = board.occupied();
        let Some(piece) = board.piece_on(from).filter(|_| board.colors(side).has(from)) else { return false };
        if let Some(rook) = self.castling_rook(wanted) {
            let rights = board.castle_rights(side);
            return [rights.short, rights.long].contains(&Some(rook.file()))
                && cozy_chess::get_between_rays(from, rook).is_disjoint(occupied);
        }
        let straight = cozy_chess::get_rook_moves(from, occupied);
        let diagonal = cozy_chess::get_bishop_moves(from, occupied);
        let reach = match piece {
            Piece::Pawn => {
                let victims = board.colors(!side) | self.en_passant_square().map_or(BitBoard::EMPTY, Square::bitboard);
                cozy_chess::get_pawn_quiets(from, side, occupied) | (cozy_chess::get_pawn_attacks(from, side) & victims)
            }
            Piece::Knight => cozy_chess::get_knight_moves(from),
            Piece::Bishop => diagonal,
            Piece::Rook => straight,
            Piece::Queen => straight | diagonal,
            Piece::King => cozy_chess::get_king_moves(from),
        };
        (reach - board.colors(side)).has(to)
    }
}
