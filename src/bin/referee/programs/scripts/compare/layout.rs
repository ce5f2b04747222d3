//! Tells the lines in which the place of a value is part of the answer.

use std::collections::BTreeSet;

use super::tokens::{self, Kind, SET_ASIDE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Text,
    /// Numbers alone, in an output that has several such lines. The rows count, but not the spaces in them.
    Row,
    /// A line of a picture, or of a table with aligned columns.
    Drawn,
}

fn is_drawn(line: &str) -> bool {
    let line = line.trim_end();
    let tokens = tokens::of(line, "");
    let is_aligned = line.starts_with([' ', '\t']) || line.contains("  ") || line.contains('\t');
    let has_text = tokens.iter().any(|token| token.kind == Kind::Word && token.text.chars().count() > 1);
    let is_grid = !has_text && !line.contains(|symbol: char| symbol.is_ascii_digit()) && line.contains('.');
    is_aligned || is_grid || !tokens.is_empty() && tokens.iter().all(|token| token.kind == Kind::Symbol)
}

/// How many numbers a line has, if it has nothing else.
fn numbers_in(line: &str) -> usize {
    let tokens = tokens::of(line, "");
    if tokens.iter().all(|token| token.kind == Kind::Number) { tokens.len() } else { 0 }
}

/// The shape of each line. The `constant` ones, which every output has, are a menu or a heading.
pub fn shapes(output: &str, constant: &BTreeSet<&str>) -> Vec<LineKind> {
    let output = output.replace(SET_ASIDE, "");
    let lines: Vec<_> = output.split('\n').collect();
    let is_drawn_answer =
        |line: &str| is_drawn(line) && !(constant.contains(line) && line.contains(char::is_alphabetic));
    let is_picture = lines.iter().any(|line| is_drawn(line) && !constant.contains(line));
    let is_table = lines.iter().filter(|line| numbers_in(line) > 1).count() > 1;
    let shape = |line: &&str| match numbers_in(line) {
        _ if is_picture && is_drawn_answer(line) => LineKind::Drawn,
        0 => LineKind::Text,
        _ if is_picture => LineKind::Drawn,
        _ if is_table => LineKind::Row,
        _ => LineKind::Text,
    };
    lines.iter().map(shape).collect()
}

/// Whether an output has a picture or a table of several lines.
pub fn is_laid_out(output: &str, constant: &BTreeSet<&str>) -> bool {
    let drawn = output.lines().filter(|line| is_drawn(line) && !constant.contains(line)).count();
    drawn > 1 || output.lines().filter(|line| numbers_in(line) > 1).count() > 1
}

/// The part of a gap that is on the line of the next token.
pub fn line_start(gap: &str) -> &str {
    gap.rsplit('\n').next().unwrap_or_default()
}

/// Whether two gaps put the tokens around them in other places. An output's first gap has no shape before it, and its
/// last none after it. Spaces at the end of a line and empty lines move nothing.
pub fn moves(expected: &str, actual: &str, before: Option<LineKind>, after: Option<LineKind>) -> bool {
    let [expected, actual] = [expected, actual].map(|gap| gap.replace(SET_ASIDE, ""));
    let is_inside = [before, after].iter().all(|shape| matches!(shape, Some(LineKind::Row | LineKind::Drawn)));
    if is_inside && expected.contains('\n') != actual.contains('\n') {
        return true;
    }
    let line_end = |gap: &str| gap.split('\n').next().unwrap_or_default().trim_end().to_owned();
    before == Some(LineKind::Drawn) && line_end(&expected) != line_end(&actual)
        || after == Some(LineKind::Drawn) && line_start(&expected) != line_start(&actual)
}
