//! The chess game whose moves are typed as two squares.

use std::mem;

use cozy_chess::Piece;

use super::view::{self, CAPITAL_FILES};
use super::{Game, Move, Position, State, moves};
use crate::console::{Console, Store};

/// The console-chess game: two players type moves as `E2E4`.
///
/// ```
/// use pieces::console::{Console, MemoryStore};
///
/// let (mut game, mut files) = (pieces::chess::ConsoleChess::default(), MemoryStore::default());
/// assert_eq!(game.enter("e2e4", &mut files), "INVALID MOVE\n");
/// game.enter("E2E4", &mut files);
/// assert_eq!(game.enter("u", &mut files), pieces::chess::ConsoleChess::default().opening());
/// ```
#[derive(Clone, Debug, Default)]
pub struct ConsoleChess {
    game: Game,
    awaited: Awaited,
}

/// What the next line is.
#[derive(Clone, Copy, Debug, Default)]
enum Awaited {
    #[default]
    Move,
    Promotion(Move),
    NameToSave,
    NameToLoad,
    Nothing,
}

fn parse_move(line: &str) -> Option<Move> {
    let square =
        |letter: u8, digit| moves::square(letter.to_ascii_lowercase(), digit).filter(|_| letter.is_ascii_uppercase());
    let &[from_file, from_rank, to_file, to_rank] = line.as_bytes() else { return None };
    Some(Move { from: square(from_file, from_rank)?, to: square(to_file, to_rank)?, promotion: None })
}

fn named(line: &str) -> Result<&str, String> {
    if line.is_empty() { Err("give a file name".to_owned()) } else { Ok(line) }
}

impl ConsoleChess {
    /// The position on the board.
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// The view and the notice for a position that has just come about.
    fn arrive(&mut self) -> String {
        let position = self.game.position();
        let state = position.state();
        let notice = match state {
            State::Checkmate => "checkmate\n",
            State::Stalemate => "Draw by Stalemate\n",
            State::DeadPosition => "Draw by dead position\n",
            State::Unfinished if position.is_check() => "CHECK!\n",
            State::Unfinished => "",
        };
        self.awaited = if state == State::Unfinished { Awaited::Move } else { Awaited::Nothing };
        view::view(position, CAPITAL_FILES) + notice
    }

    fn ask(&mut self, awaited: Awaited) -> String {
        self.awaited = awaited;
        String::new()
    }

    fn take_turn(&mut self, line: &str) -> String {
        match (line, parse_move(line)) {
            ("u", _) if self.game.undo() => self.arrive(),
            ("u", _) => "No Previous Movements!\n".to_owned(),
            ("r", _) if self.game.redo() => self.arrive(),
            ("r", _) => "No Following Movements!\n".to_owned(),
            ("s", _) => self.ask(Awaited::NameToSave),
            ("l", _) => self.ask(Awaited::NameToLoad),
            (_, Some(typed)) if self.game.play(typed) => self.arrive(),
            (_, Some(typed)) if self.position().after(Move { promotion: Some(Piece::Queen), ..typed }).is_some() => {
                self.ask(Awaited::Promotion(typed))
            }
            (_, Some(typed)) if self.position().is_possible_but_for_check(typed) => "Illegal Movement\n".to_owned(),
            _ => "INVALID MOVE\n".to_owned(),
        }
    }

    fn promote(&mut self, typed: Move, line: &str) -> String {
        match *line.as_bytes() {
            [letter @ b'a'..=b'z'] if self.game.play(Move { promotion: moves::promotion(letter), ..typed }) => {
                self.arrive()
            }
            _ => self.ask(Awaited::Promotion(typed)) + "enter a valid piece\n",
        }
    }

    fn load(&mut self, line: &str, files: &mut dyn Store) -> Result<String, String> {
        self.game = files.load(named(line)?)?.parse().map_err(|cause| format!("{line}, {cause}"))?;
        Ok(self.arrive())
    }
}

impl Console for ConsoleChess {
    fn opening(&self) -> String {
        view::view(self.position(), CAPITAL_FILES)
    }

    fn prompt(&self) -> Option<&str> {
        match self.awaited {
            Awaited::Move => Some(view::prompt(self.position())),
            // The missing quote is the course's.
            Awaited::Promotion(_) => Some("choose the promotion('q','n','b',r'): "),
            Awaited::NameToSave | Awaited::NameToLoad => Some("file name: "),
            Awaited::Nothing => None,
        }
    }

    fn enter(&mut self, line: &str, files: &mut dyn Store) -> String {
        let line = line.trim();
        match mem::take(&mut self.awaited) {
            Awaited::Move => self.take_turn(line),
            Awaited::Promotion(typed) => self.promote(typed, line),
            Awaited::NameToSave => match named(line).and_then(|name| files.save(name, &self.game.to_string())) {
                Ok(()) => "File is saved successfully!\n".to_owned(),
                Err(reason) => format!("Cannot save: {reason}\n"),
            },
            Awaited::NameToLoad => self.load(line, files).unwrap_or_else(|reason| format!("Cannot load: {reason}\n")),
            Awaited::Nothing => self.ask(Awaited::Nothing),
        }
    }
}
