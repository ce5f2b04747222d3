//! How much of a wrong output is right.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffOp};

use super::layout::LineKind;
use super::numbers;
use super::tokens::{self, Kind, SET_ASIDE};

/// A line of at least this many numbers, or words without a number, is a list whose items count one by one.
const SHORTEST_LIST: usize = 4;
const SHORTEST_TEXT: usize = 20;
/// Aligning takes time with the square of this. Longer outputs are compared place by place.
const MOST_ALIGNED: usize = 4000;

/// What counts as one answer: a whole line, or an item of a list. `is_wording` tells the lines that hold none.
fn answers(output: &str, labels: &BTreeSet<String>, is_wording: impl Fn(&str) -> bool, is_drawn: bool) -> Vec<String> {
    let mut answers = Vec::new();
    for line in output.lines() {
        let mut tokens = tokens::of(line, "");
        tokens.retain(|token| !labels.contains(&token.key()));
        let keys: Vec<_> = tokens.iter().map(numbers::key).collect();
        let numbers = tokens.iter().filter(|token| token.kind == Kind::Number).count();
        if keys.is_empty() || is_wording(line) {
            continue;
        }
        if is_drawn {
            answers.push(line.trim_end().replace(SET_ASIDE, ""));
        } else if numbers == keys.len() && numbers >= SHORTEST_LIST || keys.len() >= SHORTEST_TEXT {
            answers.extend(keys);
        } else {
            answers.push(keys.join(" "));
        }
    }
    answers
}

/// The share of the answers that both outputs have in the same order. An extra answer counts as a wrong one.
pub fn right(outputs: [&str; 2], labels: &BTreeSet<String>, constant: &BTreeSet<&str>, shapes: &[LineKind]) -> f64 {
    let constant: BTreeSet<_> = constant.iter().map(|line| tokens::phrase(line)).collect();
    let is_wording = |line: &str| constant.contains(&tokens::phrase(line));
    let is_drawn = shapes.contains(&LineKind::Drawn);
    let [expected, actual] = outputs.map(|output| answers(output, labels, is_wording, is_drawn));
    let most = expected.len().max(actual.len());
    let shared: usize = if most > MOST_ALIGNED {
        expected.iter().zip(&actual).filter(|(one, other)| one == other).count()
    } else {
        let steps = similar::capture_diff_slices(Algorithm::Myers, &expected, &actual);
        steps.iter().map(|step| if let DiffOp::Equal { len, .. } = step { *len } else { 0 }).sum()
    };
    // Something is wrong even where every answer is there, such as its case or its row.
    shared.min(most.saturating_sub(1)) as f64 / most.max(1) as f64
}
