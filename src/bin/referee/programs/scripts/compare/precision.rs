//! Changes a solution so that it prints more decimals, which shows how near each number was to being rounded otherwise.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::literals;
use super::rounding::printed_decimals;
use crate::text::pattern;

const MORE_DECIMALS: u32 = 4;
/// A number within this share of its last digit is far from the half at which that digit would change.
const CLEAR_OF_HALF: f64 = 0.25;
/// The share of a number that a program which calculates with floats may be off.
const FLOAT_ERROR: f64 = 1e-6;

static ROUND_TO_PLACES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\bround\((?:[^()]|\([^()]*\))*, *)(\d)( *\))"));

fn widened(text: &str, places: &Regex) -> String {
    let wider =
        |found: &Captures<'_>| format!("{}{}{}", &found[1], found[2].parse().unwrap_or(0) + MORE_DECIMALS, &found[3]);
    places.replace_all(text, wider).into_owned()
}

/// A file of the solution with more decimals in its formats. There is none if it also rounds in a way of its own.
pub fn with_more_decimals(file: &str, source: &str) -> Option<String> {
    static IN_FORMAT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\.)([1-9])([lL]?[fF]|%?\})"));
    static IN_STREAM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(precision *\( *)([1-9])( *\))"));
    static BY_HAND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(l*round[fl]?|rint|quantize|setScale) *\(|\+ *0?\.5\b"));
    if BY_HAND.is_match(&ROUND_TO_PLACES.replace_all(source, "")) {
        return None;
    }
    let mut changed = source.to_owned();
    for (span, _) in literals::literals(file, source).into_iter().rev() {
        changed.replace_range(span.clone(), &widened(&source[span], &IN_FORMAT));
    }
    Some(widened(&widened(&changed, &IN_STREAM), &ROUND_TO_PLACES))
}

/// Whether a number may be printed in full, and still have no more decimals than before.
pub fn rounds_values(source: &str) -> bool {
    ROUND_TO_PLACES.is_match(source)
}

/// The decimals of an output that no right program rounds otherwise, going by the `precise` output.
pub fn firm(output: &str, precise: &str, rounds_values: bool) -> BTreeSet<String> {
    let [printed, precise] = [output, precise].map(printed_decimals);
    if printed.len() != precise.len() {
        return BTreeSet::new();
    }
    let (mut firm, mut unsure) = (BTreeSet::new(), BTreeSet::new());
    for ((text, number), (_, full)) in printed.into_iter().zip(precise) {
        let is_known = rounds_values || full.places > number.places;
        let error = (full.value() - number.value()).abs() + FLOAT_ERROR * number.value().abs();
        let is_firm = is_known && error < CLEAR_OF_HALF * number.last_digit();
        if is_firm { &mut firm } else { &mut unsure }.insert(text.to_owned());
    }
    &firm - &unsure
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_get_more_decimals_and_numbers_stay() {
        for (file, source, wanted) in [
            ("a.c", r#"printf("%6.2lf %.0f", x * 0.1f, y);"#, Some(r#"printf("%6.6lf %.0f", x * 0.1f, y);"#)),
            ("a.cpp", "cout << setprecision(2) << x;", Some("cout << setprecision(6) << x;")),
            ("a.py", "print(f'{x:.1f}', round(f(x, 3), 2))", Some("print(f'{x:.5f}', round(f(x, 3), 6))")),
            ("A.java", r#"printf("%.1f", Math.round(x * 10) / 10.0);"#, None),
        ] {
            assert_eq!(with_more_decimals(file, source).as_deref(), wanted);
        }
    }

    #[test]
    fn a_number_is_firm_only_where_it_is_seen_to_be_far_from_a_half() {
        let found = firm("4.9 55.12 7.5 2.1 2.1", "4.90000 55.125000 7.5 2.10000 2.14999", false);
        assert_eq!(Vec::from_iter(found), ["4.9"]);
        assert!(firm("4.9 5.1", "4.90000", false).is_empty());
    }
}
