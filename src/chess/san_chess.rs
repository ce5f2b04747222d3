//! The chess game whose moves are typed in algebraic notation.

use cozy_chess::Piece;

use super::view::{self, SMALL_FILES};
use super::{Move, Position, SanError, State};
use crate::console::{Console, Store};

const HELP: &str = "\
Type a move in algebraic notation, such as e4, Nf3, Nbd2, ed5, e8Q or O-O.
board      show the board
fen        print the position as FEN
save FILE  write the position to FILE
load FILE  go to the position in FILE
load FEN   go to the position that FEN gives
help       show this summary
quit       end the program
";

/// The san-chess game: two players type moves in algebraic notation.
///
/// ```
/// use pieces::console::{Console, MemoryStore};
///
/// let (mut game, mut files) = (pieces::chess::SanChess::default(), MemoryStore::default());
/// let printed = ["e4", "d5", "d5"].map(|line| game.enter(line, &mut files));
/// assert!(printed[2].ends_with("\nCaptured black pawn\n"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct SanChess {
    position: Position,
    ended: bool,
}

fn name(piece: Piece) -> &'static str {
    match piece {
        Piece::Pawn => "pawn",
        Piece::Knight => "knight",
        Piece::Bishop => "bishop",
        Piece::Rook => "rook",
        Piece::Queen => "queen",
        Piece::King => "king",
    }
}

fn load(argument: &str, files: &mut dyn Store) -> Result<Position, String> {
    if argument.is_empty() {
        return Err("give a file name or a FEN".to_owned());
    }
    argument.parse().or_else(|as_fen: super::FenError| match files.load(argument) {
        Ok(contents) => contents.parse().map_err(|cause| format!("{argument}: {cause}")),
        Err(_) if argument.matches('/').count() >= 4 && !argument.starts_with(['/', '.']) => Err(as_fen.to_string()),
        Err(as_file) => Err(as_file),
    })
}

impl SanChess {
    /// The position on the board.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Goes to `position`, and returns its view, then `capture`, then any check or ending.
    pub(super) fn arrive(&mut self, position: Position, capture: &str) -> String {
        let state = position.state();
        let notice = match state {
            State::Checkmate if position.white_to_move() => "Checkmate! Black wins.\n",
            State::Checkmate => "Checkmate! White wins.\n",
            State::Stalemate => "Stalemate! Draw.\n",
            _ if position.is_check() => "Check!\n",
            _ => "",
        };
        *self = Self { position, ended: matches!(state, State::Checkmate | State::Stalemate) };
        view::view(&self.position, SMALL_FILES) + capture + notice
    }

    pub(super) fn play(&mut self, legal: Move) -> String {
        let mut position = self.position.clone();
        let victim = if position.white_to_move() { "black" } else { "white" };
        let capture = position.captured_by(legal).map(|piece| format!("Captured {victim} {}\n", name(piece)));
        position.play(legal);
        self.arrive(position, &capture.unwrap_or_default())
    }
}

impl Console for SanChess {
    fn opening(&self) -> String {
        format!("-- New game started --\n{}", view::view(&self.position, SMALL_FILES))
    }

    fn prompt(&self) -> Option<&str> {
        (!self.ended).then(|| view::prompt(&self.position))
    }

    fn enter(&mut self, line: &str, files: &mut dyn Store) -> String {
        let line = if self.ended { "" } else { line.trim() };
        let (command, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (command, argument.trim_start()) {
            ("", _) => String::new(),
            ("board", "") => view::view(&self.position, SMALL_FILES),
            ("fen", "") => format!("{}\n", self.position),
            ("help", "") => HELP.to_owned(),
            ("quit", "") => {
                self.ended = true;
                String::new()
            }
            ("save", "") => "Cannot save: give a file name\n".to_owned(),
            ("save", file) => match files.save(file, &format!("{}\n", self.position)) {
                Ok(()) => format!("Saved {file}\n"),
                Err(reason) => format!("Cannot save: {reason}\n"),
            },
            ("load", argument) => match load(argument, files) {
                Ok(position) => self.arrive(position, ""),
                Err(reason) => format!("Cannot load: {reason}\n"),
            },
            _ => match self.position.parse_san(line) {
                Ok(legal) => self.play(legal),
                Err(SanError::Invalid) => format!("Invalid move: {line}\n"),
                Err(SanError::Illegal) => format!("Illegal move: {line}\n"),
                Err(SanError::Ambiguous(squares)) => format!("Ambiguous move: {line} ({})\n", squares.join(", ")),
            },
        }
    }
}
