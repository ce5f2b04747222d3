//! Tells a last digit that is now and then rounded the other way from a wrong calculation.
//!
//! Two right formulas give results a little apart, and in a long table some fall on either side of a half.

use std::collections::BTreeSet;

use super::numbers::decimals;
use super::tokens::{self, Kind, Token};

/// A program that cuts decimals off, or is really wrong, misses far more often than this.
const DECIMALS_PER_MISS: usize = 25;
/// Leaves room for the error in subtracting two decimals.
const MARGIN: f64 = 1.001;

/// A printed number that has a point.
#[derive(Clone, Copy)]
pub struct Decimal<'a> {
    pub text: &'a str,
    pub value: f64,
    pub places: usize,
}

impl Decimal<'_> {
    pub fn last_digit(&self) -> f64 {
        0.1_f64.powi(self.places as i32)
    }
}

pub fn printed_decimals<'a>(output: &'a str) -> Vec<Decimal<'a>> {
    let decimal = |Token { text, .. }: Token<'a>| {
        Some(Decimal { text, value: text.parse().ok()?, places: decimals(text).filter(|places| *places > 0)? })
    };
    tokens::of(output, "").into_iter().filter(|token| token.kind == Kind::Number).filter_map(decimal).collect()
}

/// Whether there are so many decimals that a miss could be forgiven.
pub fn may_forgive<'a>(expected: impl Iterator<Item = &'a str>) -> bool {
    expected.flat_map(printed_decimals).nth(DECIMALS_PER_MISS - 1).is_some()
}

/// The tolerance that forgives a program's few misses by one last digit, over all the pairs of expected and actual
/// output. There is none if it would forgive anything else, such as a miss of one of that output's `firm` numbers.
pub fn tolerance<'a>(outputs: impl Iterator<Item = ([&'a str; 2], &'a BTreeSet<String>)>) -> Option<f64> {
    let mut pairs = Vec::new();
    for (texts, firm) in outputs {
        let [wanted, given] = texts.map(printed_decimals);
        if wanted.len() == given.len() {
            pairs.extend(wanted.into_iter().zip(given).map(|(it, given)| (it, given.value, firm.contains(it.text))));
        }
    }
    // Scripts that begin alike print the same numbers, which are no new evidence.
    pairs.sort_by(|one, other| one.0.value.total_cmp(&other.0.value).then(one.1.total_cmp(&other.1)));
    pairs.dedup_by_key(|(wanted, given, is_firm)| (wanted.value, *given, *is_firm));
    let mut differences = Vec::new();
    for (wanted, given, is_firm) in pairs.iter().filter(|(wanted, given, _)| wanted.value != *given) {
        // A difference below one digit comes of printing more decimals.
        let allowed = if *is_firm { 0.5 } else { MARGIN } * wanted.last_digit();
        differences.push(((wanted.value - given).abs(), allowed));
    }
    let is_one_digit = |(distance, digit): &(f64, f64)| distance <= digit;
    let tolerance = differences.iter().copied().filter(is_one_digit).map(|(_, digit)| digit).reduce(f64::max)?;
    differences.retain(|(distance, _)| *distance <= tolerance);
    (differences.iter().all(is_one_digit) && differences.len() * DECIMALS_PER_MISS <= pairs.len()).then_some(tolerance)
}

#[cfg(test)]
mod tests {
    use super::tolerance;

    #[test]
    fn a_last_digit_is_forgiven_only_if_it_is_seldom_off() {
        let is_forgiven = |right: usize, expected, actual| {
            let rest: String = (100..100 + right).map(|whole| format!("{whole}.25 ")).collect();
            let firm = ["4.9".to_owned()].into();
            tolerance([[rest.as_str(), &rest], [expected, actual]].into_iter().map(|pair| (pair, &firm))).is_some()
        };
        assert!(is_forgiven(24, "55.12", "55.13"));
        assert!(is_forgiven(24, "55.12 55.12", "55.13 55.13"));
        assert!(!is_forgiven(23, "55.12", "55.13"));
        assert!(!is_forgiven(99, "55.12", "55.14"));
        assert!(is_forgiven(99, "4.8", "4.9"));
        assert!(!is_forgiven(99, "4.9", "5.0"));
        assert!(!is_forgiven(99, "4.8 4.9", "4.9 5.0"));
        assert!(!is_forgiven(99, "55", "56"));
        assert!(!is_forgiven(99, "55.12 0.1234", "55.13 0.1254"));
    }
}
