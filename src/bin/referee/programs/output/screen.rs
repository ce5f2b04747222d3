//! Output as a person sees it, and as a finding shows it.

use super::{excerpt, lossless};
pub use crate::text::{escapes, without_escapes};
use crate::visible;

const MOST_LINES: usize = 48;
const WIDEST: usize = 120;

/// The lines on the screen, with one character for each column.
pub fn lines(printed: &str) -> Vec<String> {
    let spread = |line: &str| {
        let mut columns = Vec::new();
        for symbol in line.chars() {
            match symbol {
                '\t' => columns.resize((columns.len() / 8 + 1) * 8, ' '),
                // Variation selectors, which choose how a chess piece is drawn.
                '\r' | '\u{fe0e}' | '\u{fe0f}' => {}
                _ if symbol.is_whitespace() => columns.push(' '),
                _ => columns.push(symbol),
            }
        }
        columns.into_iter().collect()
    };
    without_escapes(printed).split('\n').map(spread).collect()
}

/// A text without the blanks before each of its newlines.
pub fn trimmed_lines(text: &str) -> String {
    let trim = |line: &str| line.strip_suffix('\n').map_or(line.to_owned(), |line| format!("{}\n", line.trim_end()));
    text.split_inclusive('\n').map(trim).collect()
}

/// A screen for a finding, with `^` under each marked (line, column).
pub fn marked(lines: &[String], marks: &[(usize, usize)]) -> String {
    let mut shown = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        shown.push(visible::clipped(&visible::harmless(&lossless::printable(line.trim_end())), WIDEST));
        let columns: Vec<_> = marks.iter().filter(|(row, _)| *row == index).map(|(_, column)| *column).collect();
        let carets =
            |last: &usize| (0..=*last).map(|column| if columns.contains(&column) { '^' } else { ' ' }).collect();
        shown.extend(columns.iter().max().map(carets));
    }
    if shown.len() > MOST_LINES {
        shown.splice(MOST_LINES / 2..shown.len() - MOST_LINES / 2, ["…".to_owned()]);
    }
    let text = shown.join("\n");
    Some(text.trim_matches('\n')).filter(|text| !text.is_empty()).unwrap_or("(nothing)").to_owned()
}

pub fn plain(printed: &str) -> String {
    marked(&lines(printed), &[])
}

/// Both texts around the first character that differs.
pub fn first_difference(expected: &str, actual: &str) -> [String; 2] {
    let offset = excerpt::first_difference(expected, actual);
    [expected, actual].map(|text| excerpt::around(text, offset, MOST_LINES / 2))
}
