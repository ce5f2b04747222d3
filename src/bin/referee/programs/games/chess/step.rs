//! What the reference does with each typed line, and which feature that is.

use pieces::chess::{Position, State};
use pieces::console::MemoryStore;

use super::squares::{self, EMPTY, Squares};
use crate::games::{Game, GameName};

/// The kings start on these squares.
const WHITE_KING: usize = 60;
const BLACK_KING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    Moved {
        from: usize,
        to: usize,
    },
    /// Undo, redo or load gave a board.
    Shown,
    Refused,
    /// The piece could go there, but for an attack on its own king.
    Unsafe {
        from: usize,
        to: usize,
    },
    Ambiguous,
    /// A question follows.
    Asked,
    Saved,
    Printed,
}

#[derive(Clone)]
pub struct Step {
    pub typed: String,
    pub printed: String,
    /// Absent once the game has ended.
    pub prompt: Option<String>,
    pub outcome: Response,
    pub feature: &'static str,
    /// The piece that the line is about.
    pub piece: Option<u8>,
    pub before: Squares,
    pub after: Squares,
    pub was_in_check: bool,
    /// After the line.
    pub position: Position,
}

/// What a line did, the feature that this is, and the piece that it is about.
type Meaning = (Response, &'static str, Option<u8>);

/// The reference, and what it needs to tell what a line was.
#[derive(Clone)]
pub struct Guide {
    name: GameName,
    game: Game,
    files: MemoryStore,
    /// The feature of the question that the next line answers.
    question: Option<&'static str>,
}

fn is_castling(piece: u8, from: usize, to: usize) -> bool {
    piece.eq_ignore_ascii_case(&b'k') && from.abs_diff(to) == 2 && [WHITE_KING, BLACK_KING].contains(&from)
}

impl Step {
    pub fn captured(&self) -> Option<u8> {
        let Response::Moved { to, .. } = self.outcome else { return None };
        Some(if self.feature == "en-passant" { b'p' } else { self.before.0[to] }).filter(|&piece| piece != EMPTY)
    }

    pub fn is_move(&self) -> bool {
        matches!(self.outcome, Response::Moved { .. })
    }

    pub fn shows_board(&self) -> bool {
        matches!(self.outcome, Response::Moved { .. } | Response::Shown)
    }

    /// How the game ended here, if it did.
    pub fn ending(&self) -> Option<State> {
        Some(self.position.state()).filter(|state| self.prompt.is_none() && *state != State::Unfinished)
    }

    pub fn gives_check(&self) -> bool {
        self.shows_board() && self.position.is_check() && self.ending().is_none()
    }

    /// The words that a scenario may claim for it.
    pub fn facts(&self) -> Vec<&'static str> {
        let plain = match self.outcome {
            Response::Moved { .. } => "moved",
            Response::Shown => "shown",
            Response::Refused => "refused",
            Response::Unsafe { .. } => "unsafe",
            Response::Ambiguous => "ambiguous",
            Response::Asked => "asked",
            Response::Saved => "saved",
            Response::Printed => "printed",
        };
        let all = [
            (plain, self.ending().is_none()),
            ("refused", matches!(self.outcome, Response::Unsafe { .. })),
            ("captured", self.captured().is_some()),
            ("castled", self.is_move() && self.feature == "castling"),
            ("promoted", self.is_move() && self.feature == "promotion"),
            ("check", self.gives_check()),
            ("checkmate", self.ending() == Some(State::Checkmate)),
            ("stalemate", self.ending() == Some(State::Stalemate)),
            ("dead-position", self.ending() == Some(State::DeadPosition)),
        ];
        all.into_iter().filter(|(_, is_true)| *is_true).map(|(fact, _)| fact).collect()
    }
}

impl Guide {
    pub fn new(name: GameName) -> Self {
        Self { name, game: Game::start(name, 0), files: MemoryStore::default(), question: None }
    }

    pub fn steps(name: GameName, lines: &[String]) -> Vec<Step> {
        let mut guide = Self::new(name);
        lines.iter().map_while(|line| guide.enter(line)).collect()
    }

    /// The reference once it has been given these lines.
    pub fn after(name: GameName, lines: &[String]) -> Self {
        let mut guide = Self::new(name);
        for line in lines {
            guide.enter(line);
        }
        guide
    }

    pub fn opening(&mut self) -> String {
        let console = self.game.console();
        console.opening() + console.prompt().unwrap_or_default()
    }

    pub fn position(&self) -> Position {
        self.game.position().cloned().unwrap_or_default()
    }

    fn is_san(&self) -> bool {
        self.name == GameName::SanChess
    }

    /// A move as this game's players type it, with no capture or check mark.
    pub fn spell(&self, from: usize, to: usize) -> String {
        let position = self.position();
        let source = squares::name(from);
        let target = squares::name(to);
        if !self.is_san() {
            return (source + &target).to_uppercase();
        }
        let letter = char::from(Squares::of(&position).0[from].to_ascii_uppercase()).to_string().replace('P', "");
        let wanted = position.parse_san(&format!("{source}{target}")).ok();
        let spellings = ["", &source[..1], &source[1..], &source].map(|detail| format!("{letter}{detail}{target}"));
        let fitting = spellings.iter().find(|text| position.parse_san(text).ok() == wanted);
        fitting.unwrap_or(&spellings[3]).clone()
    }

    /// The moves that a line may mean, by the squares and the piece that it names.
    fn meant(&self, line: &str, board: &Squares, is_white: bool) -> Vec<(usize, usize)> {
        let king = if is_white { WHITE_KING } else { BLACK_KING };
        let text = line.as_bytes();
        match (line, text.split_last_chunk::<2>()) {
            ("O-O" | "0-0", _) if self.is_san() => vec![(king, king + 2)],
            ("O-O-O" | "0-0-0", _) if self.is_san() => vec![(king, king - 2)],
            (_, Some((source, target))) if self.is_san() => {
                let letter = source.first().filter(|letter| letter.is_ascii_uppercase()).unwrap_or(&b'P');
                let movers = board.held_by(is_white).filter(|&from| board.0[from].eq_ignore_ascii_case(letter));
                movers.filter_map(|from| Some((from, squares::parse(target)?))).collect()
            }
            (_, Some((source, target))) => squares::parse(source).zip(squares::parse(target)).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn moved(&self, line: &str, before: &Squares, after: &Squares, is_white: bool) -> Meaning {
        let changed = |squares: &Squares| {
            let held = squares.held_by(is_white).filter(|&square| before.0[square] != after.0[square]);
            held.max_by_key(|&square| squares.has_king(square)).unwrap_or(0)
        };
        let from = changed(before);
        let to = changed(after);
        let piece = before.0[from];
        let takes = before.0[to] != EMPTY;
        let has_rival = self
            .meant(line, before, is_white)
            .into_iter()
            .any(|(other, _)| other != from && before.can_reach(other, to));
        let feature = if is_castling(piece, from, to) {
            "castling"
        } else if after.0[to] != piece {
            "promotion"
        } else if !before.can_reach(from, to) {
            "en-passant"
        } else if self.is_san() && has_rival {
            "refusals"
        } else if self.is_san() && takes {
            "captures"
        } else {
            "movement"
        };
        (Response::Moved { from, to }, feature, Some(piece))
    }

    fn refused(&self, line: &str, printed: &str, board: &Squares, is_white: bool) -> Meaning {
        let meant = self.meant(line, board, is_white);
        let piece = meant.first().map(|&(from, _)| board.0[from]).filter(|&piece| piece != EMPTY);
        let exposes = |&&(from, to): &&(usize, usize)| {
            board.can_reach(from, to) && !board.moved(from, to).checkers(is_white).is_empty()
        };
        let castling = meant.iter().find(|&&(from, to)| is_castling(board.0[from], from, to));
        let is_for_check = printed.starts_with("Illegal");
        match (castling, meant.iter().find(exposes).filter(|_| is_for_check)) {
            _ if printed.starts_with("Ambiguous") => (Response::Ambiguous, "refusals", piece),
            _ if printed.starts_with("Invalid") => (Response::Refused, "refusals", None),
            (Some(&(from, to)), _) if self.is_unsafe_castling(from, to, board) => {
                (Response::Unsafe { from, to }, "castling", piece)
            }
            (Some(_), _) => (Response::Refused, "castling", piece),
            (_, Some(&(from, to))) => (Response::Unsafe { from, to }, "check", piece),
            _ => match meant.iter().find(|&&(from, to)| self.is_en_passant(from, to, board)) {
                Some(&(from, to)) => (Response::Unsafe { from, to }, "en-passant", piece),
                None => (Response::Refused, "movement", piece),
            },
        }
    }

    /// Whether the right is kept and the way is clear, so that only an attack forbids it.
    fn is_unsafe_castling(&self, from: usize, to: usize, board: &Squares) -> bool {
        let (right, between) = if to > from { (b'k', from + 1..from + 3) } else { (b'q', from - 3..from) };
        let right = char::from(if from == WHITE_KING { right.to_ascii_uppercase() } else { right });
        let is_kept = self.position().to_string().split(' ').nth(2).is_some_and(|rights| rights.contains(right));
        is_kept && board.0[between].iter().all(|&piece| piece == EMPTY)
    }

    /// Whether a pawn would take one that stands beside it, just past its own half of the board.
    fn is_en_passant(&self, from: usize, to: usize, board: &Squares) -> bool {
        let pawn = board.0[from];
        let victim = board.0[from / 8 * 8 + to % 8];
        let has_shape = matches!((pawn, victim, from / 8, to / 8), (b'P', b'p', 3, 2) | (b'p', b'P', 4, 5));
        has_shape && (from % 8).abs_diff(to % 8) == 1
    }

    /// Gives nothing once the game has ended.
    pub fn enter(&mut self, line: &str) -> Option<Step> {
        self.game.console().prompt()?;
        let was = self.position();
        let question = self.question.take();
        let printed = self.game.console().enter(line, &mut self.files);
        let prompt = self.game.console().prompt().map(str::to_owned);
        let position = self.position();
        let before = Squares::of(&was);
        let after = Squares::of(&position);
        let is_white = was.white_to_move();
        let command = match (self.is_san(), line.split_whitespace().next().unwrap_or("")) {
            (false, "u" | "r") => Some("undo"),
            (false, "s" | "l") => Some("save"),
            (true, "fen" | "save" | "load" | "board" | "help" | "quit") => Some("fen"),
            (true, "") => Some("refusals"),
            _ => None,
        };
        let has_board = printed.contains("+---+");
        let (outcome, feature, piece) = match question.or(command) {
            feature if prompt.as_ref().is_some_and(|prompt| prompt.ends_with(": ")) => {
                self.question = feature.or(Some("promotion"));
                (Response::Asked, self.question?, None)
            }
            None | Some("promotion") if has_board => self.moved(line.trim(), &before, &after, is_white),
            None => self.refused(line.trim(), &printed, &before, is_white),
            Some(feature) if has_board => (Response::Shown, feature, None),
            Some(feature) if printed.to_lowercase().contains("saved") => (Response::Saved, feature, None),
            Some(feature) if printed.starts_with("No ") || printed.starts_with("Cannot") => {
                (Response::Refused, feature, None)
            }
            Some(feature) => (Response::Printed, feature, None),
        };
        let was_in_check = was.is_check();
        Some(Step {
            typed: line.to_owned(),
            printed,
            prompt,
            outcome,
            feature,
            piece,
            before,
            after,
            was_in_check,
            position,
        })
    }
}
