//! Splits output into the numbers, words and symbols that may be values. Spacing and punctuation lie between them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// Takes the place of each byte of text that is not compared, so that no offset changes.
pub const SET_ASIDE: char = '\u{1}';
const PUNCTUATION: &str = ".,:;!?'\"`()[]=‘’“”…–—¿¡。，：！？";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Word,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn key(&self) -> String {
        self.text.to_lowercase()
    }
}

pub fn is_punctuation(symbol: char) -> bool {
    PUNCTUATION.contains(symbol)
}

pub fn set_aside(text: &mut String, spans: impl IntoIterator<Item = Range<usize>>) {
    for span in spans {
        text.replace_range(span.clone(), &SET_ASIDE.to_string().repeat(span.len()));
    }
}

/// The length of the number that `after` begins with. A sign after a digit is an operator, and a point after a letter
/// ends a sentence.
fn number_length(before: &str, after: &str) -> Option<usize> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[-+]?([0-9]+(\.[0-9]+)*|\.[0-9]+)([eE][-+]?[0-9]+)?"));
    let can_start = match after.chars().next()? {
        '-' | '+' => !before.ends_with(|last: char| last.is_ascii_digit() || last == ')'),
        '.' => !before.ends_with(|last: char| last.is_alphanumeric() || last == '.'),
        first => first.is_ascii_digit(),
    };
    if can_start { Some(NUMBER.find(after)?.len()) } else { None }
}

/// The length of a `-inf` that `after` begins with. The sign of a NaN means nothing.
fn negative_infinity_length(after: &str) -> Option<usize> {
    static INFINITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-(?i)inf(inity)?\b"));
    if after.starts_with('-') { Some(INFINITY.find(after)?.len()) } else { None }
}

/// A dash beside a number may be a minus.
fn is_dash(before: &str, after: &str) -> bool {
    let is_digit = |symbol: char| symbol.is_ascii_digit();
    after.starts_with('-') && !before.trim_end().ends_with(is_digit) && !after[1..].trim_start().starts_with(is_digit)
}

/// The length of what `after` begins with, and its kind if it is a token.
fn measure(before: &str, after: &str, first: char, is_value: impl Fn(char) -> bool) -> (usize, Option<Kind>) {
    let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| after.starts_with(mark));
    if first.is_whitespace() || first == SET_ASIDE {
        (first.len_utf8(), None)
    } else if first.is_alphabetic() {
        (after.find(|symbol: char| !symbol.is_alphabetic()).unwrap_or(after.len()), Some(Kind::Word))
    } else if let Some(length) = number_length(before, after) {
        (length, Some(Kind::Number))
    } else if let Some(length) = negative_infinity_length(after) {
        (length, Some(Kind::Word))
    } else if starts_with_any(&["!=", "<=", ">="]) {
        (2, Some(Kind::Symbol))
    } else if is_value(first) {
        (first.len_utf8(), Some(Kind::Symbol))
    } else if starts_with_any(&["->", "=>"]) {
        (2, None)
    } else if is_punctuation(first) || is_dash(before, after) {
        (first.len_utf8(), None)
    } else {
        (first.len_utf8(), Some(Kind::Symbol))
    }
}

/// The marks in `values` are symbols and not punctuation. So is every mark of a line that has nothing else.
pub fn of<'a>(text: &'a str, values: &str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let is_bare = !line.contains(char::is_alphanumeric);
        let mut at = 0;
        while let Some(first) = line[at..].chars().next() {
            let (before, after) = line.split_at(at);
            let (length, kind) = measure(before, after, first, |mark| is_bare || values.contains(mark));
            if let Some(kind) = kind {
                tokens.push(Token { kind, text: &after[..length], start: line_start + at });
            }
            at += length;
        }
        line_start += line.len();
    }
    tokens
}

/// The words of a text, in lower case.
pub fn words(text: &str) -> Vec<String> {
    of(text, "").iter().filter(|token| token.kind == Kind::Word).map(Token::key).collect()
}

pub fn numbers(text: &str) -> Vec<Token<'_>> {
    of(text, "").into_iter().filter(|token| token.kind == Kind::Number).collect()
}

/// The tokens in lower case, each between two spaces, so that one phrase can be looked for in another.
pub fn phrase(text: &str) -> String {
    let mut phrase = " ".to_owned();
    for token in of(text, "") {
        phrase += &token.key();
        phrase.push(' ');
    }
    phrase
}

/// The tokens of `text` that repeat those of the input, if all of them are there. A prompt comes first, and may hold one
/// of the same words, so they are matched from the end.
pub fn repeated<'a>(text: &'a str, read: &[Token<'_>]) -> Option<Vec<Token<'a>>> {
    let mut printed = of(text, "").into_iter().rev();
    let found = read.iter().rev().map(|wanted| printed.find(|token| token.key() == wanted.key()));
    let mut found: Vec<_> = found.collect::<Option<_>>()?;
    found.reverse();
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_belongs_to_its_number_and_punctuation_to_nothing() {
        for (text, wanted) in [
            ("Sum = -3.5e2, (x: .5).", " sum -3.5e2 x .5 "),
            ("3-5 is-2 a - b", " 3 - 5 is -2 a b "),
            ("1 -> 2 != 3", " 1 2 != 3 "),
            ("End.5", " end 5 "),
            ("a\n(.)\n", " a ( . ) "),
        ] {
            assert_eq!(phrase(text), wanted);
        }
    }
}
