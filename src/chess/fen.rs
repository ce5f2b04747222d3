//! Reads and writes positions as FEN.

use std::fmt;
use std::str::FromStr;

use cozy_chess::{BitBoard, BoardBuilder, BoardBuilderError, Color, File, Piece, Rank, Square};

use super::{Position, moves};

/// Why a text is not the FEN of a position of standard chess.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FenError(&'static str);

fn place_pieces(builder: &mut BoardBuilder, placement: &str) -> Result<(), FenError> {
    if placement.split('/').count() != 8 {
        return Err(FenError("a FEN has eight ranks, separated by /"));
    }
    for (text, rank) in placement.split('/').zip(Rank::ALL.into_iter().rev()) {
        let mut width = 0;
        for symbol in text.bytes() {
            if let b'1'..=b'8' = symbol {
                width += usize::from(symbol - b'0');
                continue;
            }
            let piece =
                moves::piece(symbol).ok_or(FenError("a rank holds only piece letters and the digits 1 to 8"))?;
            if let Some(file) = File::try_index(width) {
                let color = if symbol.is_ascii_uppercase() { Color::White } else { Color::Black };
                *builder.square_mut(Square::new(file, rank)) = Some((piece, color));
            }
            width += 1;
        }
        if width != 8 {
            return Err(FenError("each rank must have eight squares"));
        }
    }
    let kings = |color| builder.board.iter().filter(|&&found| found == Some((Piece::King, color))).count();
    if Color::ALL.map(kings) == [1, 1] { Ok(()) } else { Err(FenError("each side must have exactly one king")) }
}

fn grant_castling(builder: &mut BoardBuilder, rights: &str) -> Result<(), FenError> {
    for letter in rights.chars().filter(|_| rights != "-") {
        let (color, file) = match letter {
            'K' => (Color::White, File::H),
            'Q' => (Color::White, File::A),
            'k' => (Color::Black, File::H),
            'q' => (Color::Black, File::A),
            _ => return Err(FenError("castling rights are - or some of KQkq")),
        };
        let stands =
            |file, piece| builder.square(Square::new(file, Rank::First.relative_to(color))) == Some((piece, color));
        if !stands(File::E, Piece::King) || !stands(file, Piece::Rook) {
            return Err(FenError("a castling right needs its king and its rook on their starting squares"));
        }
        let granted = builder.castle_rights_mut(color);
        *if file == File::H { &mut granted.short } else { &mut granted.long } = Some(file);
    }
    Ok(())
}

/// The two clocks may be left out.
///
/// ```
/// let error = "4k3/8/8/8/8/8/8/8 w - -".parse::<pieces::chess::Position>().unwrap_err();
/// assert_eq!(error.to_string(), "each side must have exactly one king");
/// ```
impl FromStr for Position {
    type Err = FenError;

    fn from_str(text: &str) -> Result<Self, FenError> {
        let fields: Vec<&str> = text.split_whitespace().take(7).collect();
        let [placement, side, castling, en_passant, ref clocks @ ..] = fields[..] else {
            return Err(FenError("a FEN gives the pieces, the side to move, castling rights and an en passant square"));
        };
        let mut builder = BoardBuilder::empty();
        place_pieces(&mut builder, placement)?;
        builder.side_to_move = side.parse().map_err(|_| FenError("the side to move is w or b"))?;
        grant_castling(&mut builder, castling)?;
        if en_passant != "-" {
            builder.en_passant =
                Some(en_passant.parse().map_err(|_| FenError("the en passant field is - or a square"))?);
        }
        let clock = |index: usize, default| clocks.get(index).map_or(Some(default), |text| text.parse().ok());
        let (Some(halfmove_clock), Some(move_number), 0..=2) = (clock(0, 0), clock(1, 1), clocks.len()) else {
            return Err(FenError("a FEN ends with two counts, which are whole numbers"));
        };
        let board = builder.build().map_err(|error| match error {
            BoardBuilderError::InvalidEnPassant => FenError("no pawn can just have passed the en passant square"),
            _ => FenError("the position cannot arise in a game"),
        })?;
        if cozy_chess::get_king_moves(board.king(Color::White)).has(board.king(Color::Black))
            || board.checkers().len() > 2
        {
            return Err(FenError("the position cannot arise in a game"));
        }
        Ok(Self { board, halfmove_clock, move_number: move_number.max(1) })
    }
}

impl Position {
    /// The first three fields of the FEN.
    fn arrangement(&self) -> String {
        let board = &self.board;
        let mut text = String::with_capacity(80);
        for (index, rank) in self.letters().chunks(File::NUM).enumerate() {
            for run in rank.chunk_by(|left, right| left.is_none() && right.is_none()) {
                text.push(run[0].unwrap_or(b'0' + run.len() as u8).into());
            }
            text.push(if index + 1 < Rank::NUM { '/' } else { ' ' });
        }
        text.extend([board.side_to_move().into(), ' ']);
        for (color, short, long) in [(Color::White, 'K', 'Q'), (Color::Black, 'k', 'q')] {
            let rights = board.castle_rights(color);
            text.extend(rights.short.map(|_| short));
            text.extend(rights.long.map(|_| long));
        }
        if text.ends_with(' ') {
            text.push('-');
        }
        text
    }
}

/// An en passant square is written only when the capture is legal.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut capture = None;
        let target = self.en_passant_square().map_or(BitBoard::EMPTY, Square::bitboard);
        self.each_move(self.board.pieces(Piece::Pawn), target, |found| capture = Some(found.to));
        let en_passant = capture.map_or("-".to_owned(), |square| square.to_string());
        write!(f, "{} {en_passant} {} {}", self.arrangement(), self.halfmove_clock, self.move_number)
    }
}
