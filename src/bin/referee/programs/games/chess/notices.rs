//! Reads notices by keyword, and knows the parts of the reference's output.

use std::sync::LazyLock;

use pieces::chess::State;
use regex::Regex;

use super::squares::{KINDS, kind_name, side_name};
use crate::text::pattern;

/// What a program said beside its board, in lower case.
pub struct Said(pub String);

macro_rules! keyword {
    ($name:ident, $pattern:literal) => {
        pub fn $name(&self) -> bool {
            static KEYWORD: LazyLock<Regex> = LazyLock::new(|| pattern($pattern));
            KEYWORD.is_match(&self.0)
        }
    };
}

impl Said {
    keyword!(check, r"\bcheck(ed)?\b");
    keyword!(mate, r"check[ -]?mate|\bmated?\b|\bwins?\b|\bwon\b|\bwinner\b");
    keyword!(stalemate, r"stale[ -]?mate");
    keyword!(dead, r"\bdead\b|insufficient");
    keyword!(draw, r"\bdrawn?\b|\btie\b");
    keyword!(refusal, r"invalid|illegal|ambig|\bnot?\b|n't\b|cannot|wrong|error|again|unknown");
    keyword!(ambiguity, r"ambig|\bwhich\b|more than|multiple|several|specif|\btwo\b");
    keyword!(capture, r"captur|\btook\b|\btake[sn]\b|kill|\beats?\b|\beaten\b|\bate\b");
    keyword!(saved, r"\bsaved?\b|success");

    /// The ending that is announced. A bare "draw" is taken for the expected kind of draw.
    pub fn ending(&self, expected: Option<State>) -> Option<State> {
        if self.stalemate() {
            Some(State::Stalemate)
        } else if self.dead() {
            Some(State::DeadPosition)
        } else if self.draw() {
            expected.filter(|state| *state != State::Checkmate).or(Some(State::Stalemate))
        } else {
            self.mate().then_some(State::Checkmate)
        }
    }

    pub fn names_as_winner(&self, is_white: bool) -> bool {
        let side = side_name(is_white);
        ["wins", "won", "has won", "is the winner"].iter().any(|verb| self.0.contains(&format!("{side} {verb}")))
    }

    /// Whether it names a piece that was not the one taken.
    pub fn misnames(&self, taken: u8, is_white: bool) -> bool {
        let kind = kind_name(taken);
        let names_another = !self.0.contains(kind) && KINDS.iter().any(|(_, other)| self.0.contains(other));
        names_another || self.0.contains(&format!("captured {} {kind}", side_name(!is_white)))
    }
}

pub fn part_of(line: &str) -> &'static str {
    const BY_START: [(&str, &str); 20] = [
        ("-- New", "banner"),
        ("white> ", "prompt"),
        ("black> ", "prompt"),
        ("choose the", "promotion-prompt"),
        ("enter a", "promotion-refusal"),
        ("file name", "file-prompt"),
        ("File is", "save-notice"),
        ("Saved", "save-notice"),
        ("Captured", "capture-notice"),
        ("Checkmate", "checkmate-notice"),
        ("checkmate", "checkmate-notice"),
        ("Check", "check-notice"),
        ("CHECK", "check-notice"),
        ("Draw by dead", "dead-position-notice"),
        ("Illegal", "illegal-move-refusal"),
        ("Invalid", "invalid-move-refusal"),
        ("INVALID", "invalid-move-refusal"),
        ("Ambiguous", "ambiguous-move-refusal"),
        ("No Previous", "undo-refusal"),
        ("No Following", "redo-refusal"),
    ];
    match BY_START.iter().find(|(start, _)| line.starts_with(start)) {
        Some((_, part)) => part,
        None if line.contains("Stalemate") => "stalemate-notice",
        None if line.contains('/') => "fen",
        None => "board",
    }
}
