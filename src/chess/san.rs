//! Reads and writes moves in standard algebraic notation.

use cozy_chess::{BitBoard, Board, File, Piece, Rank, Square};

use super::{Move, Position, State, moves};

/// Why a text does not name one legal move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SanError {
    /// It is not a move at all.
    #[error("not a move")]
    Invalid,
    /// No piece can legally make it.
    #[error("an illegal move")]
    Illegal,
    /// Several pieces can. Their squares are in alphabetical order.
    #[error("an ambiguous move ({})", .0.join(", "))]
    Ambiguous(Vec<String>),
}

/// The bytes that may stand in a move and say nothing about it.
const IS_MARK: [bool; 256] = moves::byte_set(b"x+#!?");

/// What a text says about a move.
struct Pattern {
    /// Absent when a whole source square makes the letter needless.
    piece: Option<Piece>,
    sources: BitBoard,
    target: Square,
    promotion: Option<Piece>,
}

impl Pattern {
    /// Reads what follows the piece letter.
    fn parse(piece: Option<Piece>, text: &[u8]) -> Option<Self> {
        let (text, promotion) = match text {
            [.., b'1'..=b'8'] => (text, None),
            [rest @ .., b'=', letter] | [rest @ .., letter] => (rest, Some(moves::promotion(*letter)?)),
            [] => return None,
        };
        let (source, &[file, rank]) = text.split_last_chunk()?;
        let sources = match *source {
            [] => BitBoard::FULL,
            [one] => moves::file(one).map(File::bitboard).or(moves::rank(one).map(Rank::bitboard))?,
            [file, rank] => moves::square(file, rank)?.bitboard(),
            _ => return None,
        };
        let piece = piece.or((source.len() < 2).then_some(Piece::Pawn));
        Some(Self { piece, sources, target: moves::square(file, rank)?, promotion })
    }

    /// The pieces of the right kind that could reach the target on an empty board, and a few more.
    fn candidates(&self, board: &Board) -> BitBoard {
        let target = self.target;
        let own = self.sources & board.colors(board.side_to_move());
        let Some(piece) = self.piece else { return own };
        let straight = cozy_chess::get_rook_rays(target);
        let diagonal = cozy_chess::get_bishop_rays(target);
        let pawns = target.file().bitboard() | cozy_chess::get_pawn_attacks(target, !board.side_to_move());
        // In the order of `Piece`. A table has no branch for a processor to guess wrongly.
        let reach =
            [pawns, cozy_chess::get_knight_moves(target), diagonal, straight, straight | diagonal, BitBoard::FULL];
        own & board.pieces(piece) & reach[piece as usize]
    }

    fn resolve(&self, position: &Position) -> Result<Move, SanError> {
        let mut found = None;
        let mut movers = BitBoard::EMPTY;
        let is_last_rank = self.target.rank() == Rank::Eighth.relative_to(position.board.side_to_move());
        for from in self.candidates(&position.board) {
            let promotes = is_last_rank & position.board.pieces(Piece::Pawn).has(from);
            let wanted = Move { from, to: self.target, promotion: self.promotion.or(promotes.then_some(Piece::Queen)) };
            if position.allows(wanted) {
                found = Some(wanted);
                movers |= from.bitboard();
            }
        }
        if movers.len() > 1 {
            let mut squares: Vec<String> = movers.iter().map(|square| square.to_string()).collect();
            squares.sort();
            return Err(SanError::Ambiguous(squares));
        }
        found.ok_or(SanError::Illegal)
    }
}

impl Position {
    /// Reads a move in algebraic notation, with or without its capture and check marks.
    ///
    /// ```
    /// use pieces::chess::{Position, SanError};
    ///
    /// let start = Position::default();
    /// assert_eq!(start.parse_san("Nf3"), start.parse_san("g1f3"));
    /// assert_eq!(start.parse_san("Nf4"), Err(SanError::Illegal));
    /// assert_eq!(start.parse_san("Nf9"), Err(SanError::Invalid));
    /// ```
    pub fn parse_san(&self, text: &str) -> Result<Move, SanError> {
        let mut buffer = [0; 9];
        let mut length = 0;
        for byte in text.bytes() {
            *buffer.get_mut(length).ok_or(SanError::Invalid)? = byte;
            length += usize::from(!IS_MARK[usize::from(byte)]);
        }
        let resolve = |pattern: Option<Pattern>| pattern.ok_or(SanError::Invalid)?.resolve(self);
        match &buffer[..length] {
            b"O-O" | b"0-0" => self.castling(File::G).resolve(self),
            b"O-O-O" | b"0-0-0" => self.castling(File::C).resolve(self),
            whole @ [b'b', rest @ ..] => {
                match (resolve(Pattern::parse(None, whole)), Pattern::parse(Some(Piece::Bishop), rest)) {
                    (Err(_), Some(bishop)) => bishop.resolve(self),
                    (on_the_b_file, _) => on_the_b_file,
                }
            }
            [letter, rest @ ..] if moves::piece(*letter).is_some() => {
                resolve(Pattern::parse(moves::piece(*letter), rest))
            }
            whole => resolve(Pattern::parse(None, whole)),
        }
    }

    fn castling(&self, file: File) -> Pattern {
        let home = Rank::First.relative_to(self.board.side_to_move());
        let sources = Square::new(File::E, home).bitboard();
        Pattern { piece: Some(Piece::King), sources, target: Square::new(file, home), promotion: None }
    }

    /// Writes a move in standard algebraic notation, unless it is illegal here.
    ///
    /// ```
    /// let position: pieces::chess::Position = "4rkr1/4p1p1/8/8/8/8/8/4K2R w K - 0 1".parse()?;
    /// assert_eq!(position.san(position.parse_san("e1g1")?).as_deref(), Some("O-O#"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn san(&self, chosen: Move) -> Option<String> {
        let next = self.after(chosen)?;
        let piece = self.board.piece_on(chosen.from)?;
        let mark = match next.state() {
            State::Checkmate => "#",
            _ if next.is_check() => "+",
            _ => "",
        };
        if let Some(rook) = self.castling_rook(chosen) {
            return Some(format!("{}{mark}", if rook.file() == File::H { "O-O" } else { "O-O-O" }));
        }
        let capital = |piece: Piece| piece.to_string().to_uppercase();
        let from = chosen.from;
        let takes = self.captured_by(chosen).is_some();
        let mut rivals = BitBoard::EMPTY;
        self.each_move(self.board.pieces(piece) - from.bitboard(), chosen.to.bitboard(), |rival| {
            rivals |= rival.from.bitboard()
        });
        let mover = match piece {
            Piece::Pawn if takes => from.file().to_string(),
            Piece::Pawn => String::new(),
            _ if rivals.is_empty() => capital(piece),
            _ if rivals.is_disjoint(from.file().bitboard()) => format!("{}{}", capital(piece), from.file()),
            _ if rivals.is_disjoint(from.rank().bitboard()) => format!("{}{}", capital(piece), from.rank()),
            _ => format!("{}{from}", capital(piece)),
        };
        let promotion = chosen.promotion.map(|piece| format!("={}", capital(piece))).unwrap_or_default();
        Some(format!("{mover}{}{}{promotion}{mark}", if takes { "x" } else { "" }, chosen.to))
    }
}
