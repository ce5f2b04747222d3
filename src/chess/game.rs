//! A game of chess, with the moves that led to its position.

use std::fmt;
use std::str::FromStr;

use super::{Move, Position};

const HEADING: &str = "referee-chess-game";
const VERSION: &str = "1";

/// A game from the starting position, with the moves that can be undone and redone.
///
/// It displays as, and parses from, the text of a saved game.
///
/// ```
/// let mut game = pieces::chess::Game::default();
/// for text in ["e4", "e5"] {
///     assert!(game.play(game.position().parse_san(text)?));
/// }
/// assert!(game.undo());
/// assert_eq!(game.to_string(), "referee-chess-game 1\nplayed e2e4\nundone e7e5\nend\n");
/// assert_eq!(game.to_string().parse(), Ok(game));
/// # Ok::<(), pieces::chess::SanError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Game {
    start: Position,
    /// Each move with the position that it leads to, undone ones included.
    history: Vec<(Move, Position)>,
    played: usize,
}

/// Why a text is not a saved game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SavedGameError {
    line: usize,
    cause: String,
}

impl Game {
    /// The position on the board.
    pub fn position(&self) -> &Position {
        self.history[..self.played].last().map_or(&self.start, |(_, position)| position)
    }

    /// Plays a move if it is legal, which drops what could be redone. Says whether it was.
    pub fn play(&mut self, chosen: Move) -> bool {
        let Some(next) = self.position().after(chosen) else { return false };
        self.history.truncate(self.played);
        self.history.push((chosen, next));
        self.played += 1;
        true
    }

    /// Takes the last move back. Says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.played.checked_sub(1).map(|played| self.played = played).is_some()
    }

    /// Plays the last undone move again. Says whether there was one.
    pub fn redo(&mut self) -> bool {
        let possible = self.played < self.history.len();
        self.played += usize::from(possible);
        possible
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{HEADING} {VERSION}")?;
        let (played, undone) = self.history.split_at(self.played);
        for (label, moves) in [("played", played), ("undone", undone)] {
            write!(f, "\n{label}")?;
            moves.iter().try_for_each(|(made, _)| write!(f, " {made}"))?;
        }
        // Without it, a file that was cut short could pass for a shorter game.
        f.write_str("\nend\n")
    }
}

impl FromStr for Game {
    type Err = SavedGameError;

    fn from_str(text: &str) -> Result<Self, SavedGameError> {
        let error = |line, cause| Err(SavedGameError { line, cause });
        let mut lines =
            (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
        let mut game = Self::default();
        let mut played = 0;
        let mut last = 0;
        for label in [HEADING, "played", "undone", "end"] {
            let (number, line) = lines.next().unwrap_or((last + 1, ""));
            let mut words = line.split_whitespace();
            last = number;
            match (words.next() == Some(label), label) {
                (false, HEADING) => return error(number, "this is not a saved game".to_owned()),
                (false, _) => return error(number, format!("expected a line that begins with `{label}`")),
                (true, HEADING) if words.next() != Some(VERSION) => {
                    return error(number, format!("this release reads only version {VERSION} of saved games"));
                }
                _ => {}
            }
            for word in words {
                let holds_moves = matches!(label, "played" | "undone");
                if !(holds_moves && game.position().parse_san(word).is_ok_and(|legal| game.play(legal))) {
                    return error(
                        number,
                        format!("`{}` is not a legal move there", word.chars().take(12).collect::<String>()),
                    );
                }
            }
            played = if label == "played" { game.played } else { played };
        }
        match lines.next() {
            Some((number, _)) => error(number, "nothing may follow `end`".to_owned()),
            None => Ok(Self { played, ..game }),
        }
    }
}
