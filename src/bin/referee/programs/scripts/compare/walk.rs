//! Goes through two outputs side by side, token by token.

use super::gaps::{self, Gap};
use super::layout::{self, LineKind};
use super::numbers::{self, Likeness};
use super::small;
use super::tokens::{Kind, Token};
use super::{Mismatch, Offsets, Outputs, Right, Wrong};
use crate::assignment::comparison::Slip;
use crate::programs::output::excerpt;

/// How many words may have lost the spaces between them.
const MOST_JOINED: usize = 4;

/// One output, as it is read for one attempt.
pub struct Reading<'a> {
    pub printed: &'a str,
    /// As long as `printed`, with some of it set aside.
    pub compared: &'a str,
    pub tokens: Vec<Token<'a>>,
}

impl Reading<'_> {
    /// Where the token at `index` starts, or the end.
    fn start(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.printed.len(), |token| token.start)
    }

    fn gap_start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.tokens[before].end())
    }

    fn gap_before(&self, index: usize) -> Gap<'_> {
        let span = self.gap_start(index)..self.start(index);
        Gap { printed: &self.printed[span.clone()], compared: &self.compared[span] }
    }

    /// The words from `index` on that together spell `word`: how many they are, and their text.
    fn spelling(&self, index: usize, word: &Token<'_>) -> Option<(usize, &str)> {
        let mut joined = String::new();
        let words = self.tokens[index..].iter().take(MOST_JOINED).take_while(|token| token.kind == Kind::Word);
        for (token, count) in words.zip(1..) {
            joined += &token.key();
            if joined == word.key() {
                return Some((count, &self.compared[self.start(index)..token.end()]));
            }
        }
        None
    }
}

pub(super) struct Walk<'a> {
    pub outputs: &'a Outputs<'a>,
    pub expected: Reading<'a>,
    pub actual: Reading<'a>,
    /// For each line of the expected output. Empty where the layout is no part of the answer.
    pub shapes: Vec<LineKind>,
}

/// How far the walk has come on each side, in tokens.
#[derive(Clone, Copy, Default)]
struct Position {
    expected: usize,
    actual: usize,
}

fn sorted(marks: &str) -> Vec<char> {
    let mut marks: Vec<_> = marks.chars().collect();
    marks.sort_unstable();
    marks
}

impl Walk<'_> {
    /// The first byte that differs, from these two offsets on.
    fn place(&self, expected: usize, actual: usize) -> Offsets {
        let shared = excerpt::first_difference(&self.expected.printed[expected..], &self.actual.printed[actual..]);
        Offsets { expected: expected + shared, actual: actual + shared }
    }

    fn at_tokens(&self, at: Position) -> Offsets {
        self.place(self.expected.start(at.expected), self.actual.start(at.actual))
    }

    fn at_gaps(&self, at: Position) -> Offsets {
        self.place(self.expected.gap_start(at.expected), self.actual.gap_start(at.actual))
    }

    fn note(&self, right: &mut Right, slip: Slip, place: impl Fn() -> Offsets) -> Result<(), Wrong> {
        if !self.outputs.comparison.slips.contains(&slip) {
            return Err(Wrong::new(Mismatch::Slip(slip), place()));
        }
        right.slips.entry(slip).or_insert_with(place);
        Ok(())
    }

    /// The case of a word is part of the answer if the solution worked it out.
    fn is_case_free(&self, word: &Token<'_>) -> bool {
        let Outputs { comparison, solution, input_words, .. } = self.outputs;
        comparison.is_output_only || solution.is_written(&word.key()) || input_words.contains(word.text)
    }

    fn is_zero(&self, number: &Token<'_>) -> bool {
        let Outputs { zeros, solution, .. } = self.outputs;
        zeros.get_or_init(|| small::zeros(self.expected.printed, solution.always_small())).contains(&number.start)
    }

    /// Whether a word has a capital on one side because only the other has wording before it, as in `Sum` and `The sum`.
    fn starts_only_one_sentence(&self, at: Position) -> bool {
        let sides = [(&self.expected, at.expected), (&self.actual, at.actual)];
        let follows_word =
            sides.map(|(side, at)| side.gap_before(at).printed.trim_end_matches(' ').ends_with(char::is_alphabetic));
        let [wanted, given] = sides.map(|(side, at)| side.tokens[at].text.chars().skip(1));
        follows_word[0] != follows_word[1] && wanted.eq(given)
    }

    /// Compares the tokens at a position, and gives the next one.
    fn step(&self, at: Position, right: &mut Right) -> Result<Position, Wrong> {
        let Outputs { comparison, solution, .. } = self.outputs;
        let place = || self.at_tokens(at);
        let wanted = &self.expected.tokens[at.expected];
        let given = &self.actual.tokens[at.actual];
        let mut next = Position { expected: at.expected + 1, actual: at.actual + 1 };
        if wanted.kind == Kind::Number && given.kind == Kind::Number {
            match numbers::compare(wanted.text, given.text, comparison.tolerance, || self.is_zero(wanted)) {
                Likeness::Same => {}
                Likeness::WithinTolerance if !comparison.is_output_only => right.needs_tolerance = true,
                Likeness::OtherFormat => self.note(right, Slip::NumberFormat, place)?,
                Likeness::WithinTolerance | Likeness::Different => return Err(Wrong::new(Mismatch::Value, place())),
            }
        } else if wanted.text == given.text {
            return Ok(next);
        } else if wanted.key() == given.key() && self.is_case_free(wanted) {
            if !self.starts_only_one_sentence(at) {
                self.note(right, Slip::Case, place)?;
            }
        } else if let Some((count, words)) = self.expected.spelling(at.expected, given)
            && solution.has_phrase(words)
        {
            self.note(right, Slip::Spacing, place)?;
            next.expected = at.expected + count;
        } else if let Some((count, _)) = self.actual.spelling(at.actual, wanted)
            && solution.is_written(&wanted.key())
        {
            self.note(right, Slip::Spacing, place)?;
            next.actual = at.actual + count;
        } else {
            return Err(Wrong::new(Mismatch::Value, place()));
        }
        Ok(next)
    }

    /// The shape of the line of each expected token.
    fn token_shapes(&self) -> Vec<LineKind> {
        let mut line = 0;
        let mut counted = 0;
        let mut shapes = Vec::new();
        for token in &self.expected.tokens {
            line += self.expected.printed[counted..token.start].matches('\n').count();
            counted = token.start;
            shapes.push(self.shapes.get(line).copied().unwrap_or(LineKind::Text));
        }
        shapes
    }

    /// Punctuation that is all there but in other places, as in `(a+b)*c` for `a+(b*c)`, says something else.
    fn moves_marks(&self, gaps: &[Position]) -> bool {
        let mut wanted = String::new();
        let mut given = String::new();
        for at in gaps {
            wanted += &gaps::marks(self.expected.gap_before(at.expected).compared);
            given += &gaps::marks(self.actual.gap_before(at.actual).compared);
        }
        wanted.contains(['(', '[']) && sorted(&wanted) == sorted(&given)
    }

    pub fn run(&self) -> Result<Right, Wrong> {
        let mut right = Right::default();
        let mut at = Position::default();
        let mut gaps = vec![at];
        loop {
            match (at.expected < self.expected.tokens.len(), at.actual < self.actual.tokens.len()) {
                (true, true) => at = self.step(at, &mut right)?,
                (true, false) => {
                    let expected = self.expected.start(at.expected);
                    let actual = self.actual.printed.len();
                    return Err(Wrong::new(Mismatch::Missing, Offsets { expected, actual }));
                }
                (false, true) => {
                    let expected = self.expected.printed.len();
                    let actual = self.actual.start(at.actual);
                    return Err(Wrong::new(Mismatch::Extra, Offsets { expected, actual }));
                }
                (false, false) => break,
            }
            gaps.push(at);
        }
        self.compare_gaps(&gaps, &mut right)?;
        match right.slips.get(&Slip::Punctuation) {
            Some(&place) if self.moves_marks(&gaps) => Err(Wrong::new(Mismatch::Layout, place)),
            _ => Ok(right),
        }
    }

    fn compare_gaps(&self, gaps: &[Position], right: &mut Right) -> Result<(), Wrong> {
        let shapes = self.token_shapes();
        for &at in gaps {
            let wanted = self.expected.gap_before(at.expected);
            let given = self.actual.gap_before(at.actual);
            if wanted.printed == given.printed {
                continue;
            }
            let before = at.expected.checked_sub(1).map(|index| shapes[index]);
            let after = shapes.get(at.expected).copied();
            if layout::moves(wanted.compared, given.compared, before, after) {
                return Err(Wrong::new(Mismatch::Layout, self.at_gaps(at)));
            }
            for slip in gaps::slips(&wanted, &given, after.is_none()) {
                let ends = Offsets { expected: self.expected.printed.len(), actual: self.actual.printed.len() };
                let last_newline = Offsets {
                    expected: ends.expected - usize::from(wanted.printed.ends_with('\n')),
                    actual: ends.actual - usize::from(given.printed.ends_with('\n')),
                };
                self.note(right, slip, || if slip == Slip::LastNewline { last_newline } else { self.at_gaps(at) })?;
            }
        }
        Ok(())
    }
}
