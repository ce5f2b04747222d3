//! One game of a PGN file.

use std::borrow::Cow;

use crate::chess::{Move, Position, SanChess, SanError};
use crate::console::{AT_END_OF_INPUT, Console};

/// More than the longest game that the rules allow.
const MOST_MOVES: usize = 20_000;
const USUAL_MOVES: usize = 128;
const STANDARD: [&str; 6] = ["", "?", "standard", "chess", "normal", "from position"];

/// Why a game cannot be played. The games after it are not affected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("game {game}: {cause}")]
pub struct Error {
    pub(super) game: usize,
    pub(super) line: usize,
    pub(super) cause: String,
}

impl Error {
    /// The line that holds the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// The main line of one game. Every move in it is legal.
#[derive(Clone, Debug, Default)]
pub struct Game {
    setup: Option<Position>,
    last: Position,
    /// `None` passes the turn.
    moves: Vec<Option<Move>>,
    /// The moves as the file has them, each followed by a space.
    written: String,
}

fn excerpt(text: &str) -> String {
    text.chars().take(30).collect()
}

/// Undoes what only PGN files do to a move: figurines, long dashes, `e2-e4`, `ed6e.p.`, `Nf3+-`.
fn plain(word: &str) -> Cow<'_, str> {
    let word = word.trim_end_matches("e.p.").trim_end_matches(|symbol: char| !symbol.is_ascii_alphanumeric());
    if word.starts_with(['O', '0', 'o']) {
        return word.replace(['–', '—', '‑'], "-").replace('o', "O").into();
    }
    let letter = |symbol| {
        "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("KQRBNP".chars().cycle()).find(|pair| pair.0 == symbol).map_or(symbol, |pair| pair.1)
    };
    word.chars().filter(|symbol| !matches!(symbol, '-' | '–' | ':' | '×')).map(letter).collect()
}

impl Game {
    /// The position after the last move.
    pub fn last_position(&self) -> &Position {
        &self.last
    }

    /// What san-chess prints when this game is typed, with the typed lines too if `echo` is set.
    /// A game with a `FEN` tag begins with a `load`.
    pub fn transcript(&self, echo: bool) -> String {
        let mut console = SanChess::default();
        let mut text = console.opening();
        let asked = |console: &SanChess, typed: &str| {
            let prompt = console.prompt().unwrap_or_default();
            if echo { format!("{prompt}{typed}\n") } else { prompt.to_owned() }
        };
        if let Some(setup) = &self.setup {
            text += &asked(&console, &format!("load {setup}"));
            text += &console.arrive(setup.clone(), "");
        }
        for (made, typed) in self.moves.iter().zip(self.written.split(' ')) {
            text += &asked(&console, typed);
            text += &match made {
                Some(legal) => console.play(*legal),
                None => console.position().after_pass().map(|next| console.arrive(next, "")).unwrap_or_default(),
            };
        }
        text + &console.prompt().map(|prompt| format!("{prompt}{AT_END_OF_INPUT}")).unwrap_or_default()
    }

    pub(super) fn tag(&mut self, name: &str, value: &str) -> Result<(), String> {
        if name.eq_ignore_ascii_case("Variant") && !STANDARD.contains(&value.to_lowercase().as_str()) {
            return Err(format!("the variant {} is not standard chess", excerpt(value)));
        }
        if name.eq_ignore_ascii_case("FEN") && !matches!(value, "" | "?") {
            self.last = value.parse().map_err(|cause| format!("the FEN tag is wrong: {cause}"))?;
            self.setup = Some(self.last.clone());
        }
        Ok(())
    }

    fn record(&mut self, made: Option<Move>, word: &str) {
        if self.moves.is_empty() {
            self.moves.reserve(USUAL_MOVES);
            self.written.reserve(5 * USUAL_MOVES);
        }
        self.moves.push(made);
        self.written.push_str(word);
        self.written.push(' ');
    }

    /// Says whether the word was a move as san-chess reads it. If not, nothing has changed.
    pub(super) fn push_if_legal(&mut self, word: &str) -> bool {
        let (Ok(legal), ..MOST_MOVES) = (self.last.parse_san(word), self.moves.len()) else { return false };
        self.last.play(legal);
        self.record(Some(legal), word);
        true
    }

    pub(super) fn push(&mut self, word: &str) -> Result<(), String> {
        if self.moves.len() == MOST_MOVES {
            return Err(format!("it is longer than the limit of {MOST_MOVES} moves"));
        }
        if matches!(word, "Z0" | "--") {
            let passed = self.last.after_pass().filter(|_| !self.last.legal_moves().is_empty());
            self.last =
                passed.ok_or_else(|| format!("`{word}` cannot pass the turn in check or after the game's end"))?;
            self.record(None, word);
            return Ok(());
        }
        let parsed = match self.last.parse_san(word) {
            Err(SanError::Invalid) => self.last.parse_san(&plain(word)),
            parsed => parsed,
        };
        let legal = parsed.map_err(|cause| format!("`{}` is {cause}", excerpt(word)))?;
        self.last.play(legal);
        self.record(Some(legal), word);
        Ok(())
    }
}
