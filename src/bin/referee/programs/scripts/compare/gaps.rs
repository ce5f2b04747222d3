//! Names the slips in the text between two values that are right.

use super::tokens::SET_ASIDE;
use crate::assignment::comparison::Slip;
use crate::programs::output::screen;

/// One side's text between two tokens.
pub struct Gap<'a> {
    pub printed: &'a str,
    /// The same, with its prompts and colours set aside.
    pub compared: &'a str,
}

fn only(text: &str, wanted: impl Fn(char) -> bool) -> String {
    text.chars().filter(|&symbol| wanted(symbol)).collect()
}

pub fn marks(text: &str) -> String {
    only(text, |symbol| !symbol.is_alphanumeric() && !symbol.is_whitespace() && symbol != SET_ASIDE)
}

fn without_last_newline(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}

/// A prompt or a mark brings spacing of its own, which is no second slip.
pub fn slips(expected: &Gap<'_>, actual: &Gap<'_>, is_last: bool) -> Vec<Slip> {
    let mut slips = Vec::new();
    let [wanted, given] = [expected, actual].map(|gap| screen::without_escapes(gap.printed).replace('\0', ""));
    if expected.printed.len() - wanted.len() != actual.printed.len() - given.len() {
        slips.push(Slip::Colour);
    }
    let [wanted_letters, given_letters] = [&wanted, &given].map(|text| only(text, char::is_alphanumeric));
    let marks_differ = marks(&wanted) != marks(&given);
    let is_cursor = marks_differ && marks(expected.compared) == marks(actual.compared);
    if wanted_letters.to_lowercase() != given_letters.to_lowercase() || is_cursor {
        slips.push(Slip::Prompts);
        return slips;
    }
    if wanted_letters != given_letters {
        slips.push(Slip::Case);
    }
    let mut wanted = wanted.as_str();
    let mut given = given.as_str();
    if is_last && wanted.ends_with('\n') != given.ends_with('\n') {
        slips.push(Slip::LastNewline);
        (wanted, given) = (without_last_newline(wanted), without_last_newline(given));
    }
    if marks_differ {
        slips.push(Slip::Punctuation);
    } else if wanted.to_lowercase() != given.to_lowercase() {
        slips.push(Slip::Spacing);
    }
    slips
}
