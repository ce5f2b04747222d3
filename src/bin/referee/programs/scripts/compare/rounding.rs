//! Tells a last digit that is now and then rounded the other way from a wrong calculation.
//!
//! Two right formulas give results a little apart, and in a long table some fall on either side of a half.

use super::numbers::decimals;
use super::tokens::{self, Kind};

/// A program that cuts decimals off, or is really wrong, misses far more often than this.
const DECIMALS_PER_MISS: usize = 25;
/// Leaves room for the error in subtracting two decimals.
const MARGIN: f64 = 1.001;

/// Each number with a point, with its count of decimal places.
fn printed_decimals(output: &str) -> Vec<(f64, usize)> {
    let numbers = tokens::of(output, "").into_iter().filter(|token| token.kind == Kind::Number);
    numbers.filter_map(|it| Some((it.text.parse().ok()?, decimals(it.text).filter(|places| *places > 0)?))).collect()
}

/// The tolerance that forgives a program's few misses by one last digit, over all the pairs of expected and actual
/// output. There is none if it would forgive anything else.
pub fn tolerance<'a>(outputs: impl Iterator<Item = [&'a str; 2]>) -> Option<f64> {
    let mut pairs = Vec::new();
    for [wanted, given] in outputs.map(|pair| pair.map(printed_decimals)) {
        if wanted.len() == given.len() {
            pairs.extend(wanted.into_iter().zip(given).map(|((wanted, places), (given, _))| (wanted, given, places)));
        }
    }
    // Scripts that begin alike print the same numbers, which are no new evidence.
    pairs.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
    pairs.dedup();
    let mut differences = Vec::new();
    for &(wanted, given, places) in pairs.iter().filter(|(wanted, given, _)| wanted != given) {
        differences.push(((wanted - given).abs(), MARGIN * 0.1_f64.powi(places as i32)));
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
            tolerance([[rest.as_str(), &rest], [expected, actual]].into_iter()).is_some()
        };
        assert!(is_forgiven(24, "55.12", "55.13"));
        assert!(is_forgiven(24, "55.12 55.12", "55.13 55.13"));
        assert!(!is_forgiven(23, "55.12", "55.13"));
        assert!(!is_forgiven(99, "55.12", "55.14"));
        assert!(!is_forgiven(99, "55", "56"));
        assert!(!is_forgiven(99, "55.12 0.1234", "55.13 0.1254"));
    }
}
