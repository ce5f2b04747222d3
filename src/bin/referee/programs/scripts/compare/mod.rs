//! Judges the answers in an output apart from their presentation.
//!
//! The values of both outputs must be the same, in the same order. They are first compared as they stand, then without
//! the prompts and banners, and then without the words that only label a value. When in doubt, text is a value.

mod dialogue;
mod gaps;
mod labels;
mod layout;
mod literals;
mod meaning;
mod numbers;
pub mod precision;
mod prompts;
pub mod rounding;
mod share;
mod small;
mod spacing;
#[cfg(test)]
mod tests;
mod tokens;
mod walk;
mod wording;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::assignment::comparison::{Comparison, Slip};
use crate::programs::output::{excerpt, screen};
use labels::Side;
pub use layout::is_laid_out;
pub use literals::Literals;
pub use prompts::without_requests;
use tokens::{Kind, Token};
pub use tokens::{SET_ASIDE, numbers, phrase};
use walk::{Reading, Walk};
pub use wording::Wording;

/// The offsets of a difference in the two outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offsets {
    pub expected: usize,
    pub actual: usize,
}

impl Offsets {
    pub fn of_first_difference(expected: &str, actual: &str) -> Self {
        let shared = excerpt::first_difference(expected, actual);
        Self { expected: shared, actual: shared }
    }
}

#[derive(Debug, Default)]
pub struct Right {
    /// Each with the first place that shows it.
    pub slips: BTreeMap<Slip, Offsets>,
    pub needs_tolerance: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Value,
    Missing,
    Extra,
    Layout,
    /// A right value is called something else.
    Label,
    /// One that this assignment does not excuse.
    Slip(Slip),
}

#[derive(Debug)]
pub struct Wrong {
    pub mistake: Mismatch,
    pub place: Offsets,
    /// The share of the answers that are right.
    pub share: f64,
}

impl Wrong {
    fn new(mistake: Mismatch, place: Offsets) -> Self {
        Self { mistake, place, share: 0.0 }
    }
}

/// Compares one kind of output, such as standard output, of one student with the solution's.
pub struct Comparer<'a> {
    pub comparison: &'a Comparison,
    pub solution: &'a Wording,
    pub student: &'a Wording,
}

fn without_colour(output: &str) -> String {
    let mut text = output.to_owned();
    // A terminal shows nothing for a NUL either, which is often a string's terminator that was printed too.
    let nuls = output.match_indices('\0').map(|(start, _)| start..start + 1);
    tokens::set_aside(&mut text, screen::escapes(output).chain(nuls));
    text
}

/// The punctuation of an input that is text, or that has brackets. Where the output has it too, it may be copied.
fn marks_of(input: &str) -> String {
    let is_text = input.contains(char::is_alphabetic);
    let mut between = input.to_owned();
    tokens::set_aside(&mut between, numbers(input).iter().map(Token::span));
    let marks = between.chars().filter(|&mark| tokens::is_punctuation(mark) && (is_text || "()".contains(mark)));
    marks.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The tokens of a line with each value that the solution did not spell out left blank. Faults that show in lines of
/// the same form are likely to be one.
pub fn form(line: &str, solution: &Wording) -> String {
    let is_spelt_out = |token: &Token<'_>| token.kind == Kind::Word && solution.is_written(&token.key());
    let tokens = tokens::of(line, "");
    let mut parts: Vec<_> =
        tokens.iter().map(|token| if is_spelt_out(token) { token.key() } else { "_".to_owned() }).collect();
    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(part.clone()));
    parts.join(" ")
}

/// Whether two numbers are the same answer, however they are written.
pub fn is_same_number(expected: &str, actual: &str, tolerance: f64) -> bool {
    numbers::compare(expected, actual, tolerance, || true) != numbers::Likeness::Different
}

pub fn numbers_in(text: &str) -> BTreeSet<String> {
    numbers(text).iter().map(numbers::key).collect()
}

/// Two outputs on one input.
struct Outputs<'a> {
    comparison: &'a Comparison,
    solution: &'a Wording,
    printed: [&'a str; 2],
    /// The words of the input, as they are spelt there.
    input_words: BTreeSet<&'a str>,
    marks: String,
    constant: BTreeSet<&'a str>,
    /// The offsets of the expected numbers that stand for zero, once they are needed.
    zeros: OnceCell<BTreeSet<usize>>,
}

impl Outputs<'_> {
    fn shapes(&self, expected: &str) -> Vec<layout::LineKind> {
        if self.comparison.layout { layout::shapes(expected, &self.constant) } else { Vec::new() }
    }

    fn walk(&self, compared: [&str; 2], labels: &BTreeSet<String>) -> Result<Right, Wrong> {
        let [expected, actual] = [0, 1].map(|side| {
            let mut tokens = tokens::of(compared[side], &self.marks);
            tokens.retain(|token| labels.is_empty() || !labels.contains(&token.key()));
            Reading { printed: self.printed[side], compared: compared[side], tokens }
        });
        // Where all of an output is wording, the wording is the answer.
        if expected.tokens.is_empty() && actual.tokens.is_empty() && !self.is_wordless(self.printed[0]) {
            return Err(Wrong::new(Mismatch::Value, Offsets::default()));
        }
        Walk { outputs: self, expected, actual, shapes: self.shapes(compared[0]) }.run()
    }

    /// Whether the solution gave no answer at all: nothing, or only what it prints on other scripts too.
    fn is_wordless(&self, expected: &str) -> bool {
        let solution = self.solution;
        let is_prompt = solution.varies() && solution.always_prints(expected) && !expected.ends_with('\n');
        let only_says_goodbye =
            !solution.prompts.is_empty() && expected.lines().all(|line| self.constant.contains(line));
        expected.trim().is_empty() || only_says_goodbye || is_prompt && expected.trim_end().ends_with([':', '?', '>'])
    }
}

impl Comparer<'_> {
    /// `input` is all that the program was given to read.
    pub fn compare(&self, input: &str, expected: &str, actual: &str) -> Result<Right, Wrong> {
        if expected == actual {
            return Ok(Right::default());
        }
        let pair = Outputs {
            comparison: self.comparison,
            solution: self.solution,
            printed: [expected, actual],
            input_words: tokens::of(input, "").iter().map(|token| token.text).collect(),
            marks: marks_of(input),
            constant: self.solution.constant_lines(),
            zeros: OnceCell::new(),
        };
        let mut right = self.read(&pair, input).or_else(|wrong| self.as_shown(input, expected, actual).ok_or(wrong))?;
        self.check_slips(input, pair.printed, &right)?;
        // Full marks are for the same bytes, so a difference that has no name is still a slip.
        if right.slips.is_empty() && !right.needs_tolerance {
            let place = Offsets::of_first_difference(expected, actual);
            if !self.comparison.slips.contains(&Slip::Spacing) {
                return Err(Wrong::new(Mismatch::Slip(Slip::Spacing), place));
            }
            right.slips.insert(Slip::Spacing, place);
        }
        Ok(right)
    }

    /// Fails if what looks like presentation is the answer.
    fn check_slips(&self, input: &str, printed: [&str; 2], right: &Right) -> Result<(), Wrong> {
        let texts = printed.map(without_colour);
        let texts = texts.each_ref().map(String::as_str);
        if self.solution.passes_input_through
            && let Some(place) = spacing::undone(input, texts, self.solution)
        {
            return Err(Wrong::new(Mismatch::Layout, place));
        }
        if right.slips.contains_key(&Slip::Prompts)
            && let Some(place) = meaning::mislabelled(texts, [self.solution, self.student])
        {
            return Err(Wrong::new(Mismatch::Label, place));
        }
        Ok(())
    }

    /// A NUL or a colour code inside a word does not part it, since a terminal shows the word whole.
    fn as_shown(&self, input: &str, expected: &str, actual: &str) -> Option<Right> {
        let shown = [expected, &actual.replace('\0', "")].map(screen::without_escapes);
        if shown == [expected, actual] || expected.contains('\0') || !self.comparison.slips.contains(&Slip::Colour) {
            return None;
        }
        let right = self.compare(input, &shown[0], &shown[1]).ok()?;
        let place = Offsets::of_first_difference(expected, actual);
        let slips = right.slips.keys().chain([&Slip::Colour]).map(|slip| (*slip, place));
        Some(Right { slips: slips.collect(), needs_tolerance: right.needs_tolerance })
    }

    fn without_prompts(&self, [expected, actual]: [&str; 2]) -> [String; 2] {
        let bare_expected = prompts::of_solution(expected, actual, self.solution);
        let bare_actual = prompts::of_student(actual, &bare_expected, self.student, self.solution);
        [bare_expected, bare_actual]
    }

    fn read(&self, pair: &Outputs<'_>, input: &str) -> Result<Right, Wrong> {
        let [expected, actual] = pair.printed.map(without_colour);
        let as_printed = match pair.walk([&expected, &actual], &BTreeSet::new()) {
            Ok(right) => return Ok(right),
            Err(wrong) => wrong,
        };
        let [bare_expected, bare_actual] = self.without_prompts([&expected, &actual]);
        let [said, answered] = dialogue::without_wording([&expected, &actual], [self.solution, self.student]);
        let [said, answered] = self.without_prompts([&said, &answered]);
        let mut furthest = as_printed;
        let mut share = 0.0_f64;
        for texts in [[bare_expected.as_str(), &bare_actual], [&expected, &actual], [&said, &answered]] {
            let [wanted, given] = texts.map(|text| tokens::of(text, &pair.marks));
            let labels = labels::differing(
                &Side { text: texts[0], tokens: &wanted, wording: self.solution },
                &Side { text: texts[1], tokens: &given, wording: self.student },
                input,
            );
            for left_out in [&BTreeSet::new(), &labels] {
                match pair.walk(texts, left_out) {
                    Ok(right) => return Ok(right),
                    Err(wrong) if wrong.is_after(&furthest, &expected) => furthest = wrong,
                    Err(_) => {}
                }
            }
            share = share.max(share::right(texts, &labels, &pair.constant, &pair.shapes(texts[0])));
        }
        Err(Wrong { share, ..furthest })
    }
}

impl Wrong {
    /// Of two readings, the one that gets further has passed more wording, and stops nearer to the real mistake.
    fn is_after(&self, other: &Self, expected: &str) -> bool {
        let (before, after) = expected.split_at(other.place.expected);
        // A wrong word in the middle of a sentence is the mistake itself, and no prompt.
        let is_in_sentence = before.ends_with(' ') && after.starts_with(char::is_alphabetic);
        if self.place.expected == other.place.expected && is_in_sentence {
            return false;
        }
        let is_real = |wrong: &Self| matches!(wrong.mistake, Mismatch::Slip(_) | Mismatch::Layout);
        (is_real(self), self.place.expected + self.place.actual)
            > (is_real(other), other.place.expected + other.place.actual)
    }
}
