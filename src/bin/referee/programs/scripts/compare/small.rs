//! Tells a small answer, such as the energy of a photon, from a zero that was not worked out exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::numbers::SMALL;
use super::tokens::{self, Kind};

/// What doubles of an ordinary size leave where they should cancel, as in the sine of pi.
const RESIDUE: Range<f64> = 1e-18..1e-12;

/// Each number's offset and size, with the last word before it on its line, which tells one quantity from another.
fn quantities(output: &str) -> Vec<(usize, f64, String)> {
    let mut found = Vec::new();
    let mut line_start = 0;
    for line in output.split_inclusive('\n') {
        let mut word = String::new();
        for token in tokens::of(line, "") {
            match (token.kind, token.text.parse::<f64>()) {
                (Kind::Number, Ok(number)) => found.push((line_start + token.start, number.abs(), word.clone())),
                (Kind::Word, _) => word = token.key(),
                _ => {}
            }
        }
        line_start += line.len();
    }
    found
}

/// The words of the quantities that are small in all of the solution's outputs, and not always zero.
pub fn always_small<'a>(outputs: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let mut largest = BTreeMap::new();
    for (_, size, word) in outputs.flat_map(quantities) {
        largest.entry(word).and_modify(|most: &mut f64| *most = most.max(size)).or_insert(size);
    }
    largest.into_iter().filter(|(_, size)| *size > 0.0 && *size < SMALL).map(|(word, _)| word).collect()
}

/// The offsets of the numbers that stand for zero among numbers of an ordinary size.
pub fn zeros(expected: &str, always_small: &BTreeSet<String>) -> BTreeSet<usize> {
    let is_zero = |size: f64| size == 0.0 || RESIDUE.contains(&size);
    let found =
        quantities(expected).into_iter().filter(|(_, size, word)| is_zero(*size) && !always_small.contains(word));
    found.map(|(offset, ..)| offset).collect()
}
