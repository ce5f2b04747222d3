//! Tells a last digit that is now and then rounded the other way from a wrong calculation.

use std::collections::BTreeSet;

use super::tokens;
use crate::model::decimal::Decimal;

/// A program that cuts decimals off, or is really wrong, misses far more often than this.
const DECIMALS_PER_MISS: usize = 25;
/// Leaves room for the error in subtracting two decimals.
const MARGIN: f64 = 1.001;

pub fn printed_decimals(output: &str) -> Vec<(&str, Decimal)> {
    tokens::of(output, "").into_iter().filter_map(|token| Some((token.text, Decimal::parse(token.text)?))).collect()
}

/// Whether there are so many decimals that a miss could be forgiven.
pub fn may_forgive<'a>(expected: impl Iterator<Item = &'a str>) -> bool {
    expected.flat_map(printed_decimals).nth(DECIMALS_PER_MISS - 1).is_some()
}

/// The tolerance that forgives a program's few misses by one last digit, over all the pairs of expected and actual
/// output. There is none if it would forgive anything else, such as a miss of one of that output's `firm` numbers.
pub fn tolerance<'a>(outputs: impl Iterator<Item = ([&'a str; 2], &'a BTreeSet<String>)>) -> Option<f64> {
    // Scripts that begin alike print the same numbers, which are no new evidence.
    let mut pairs = BTreeSet::new();
    for (texts, firm) in outputs {
        let [wanted, given] = texts.map(printed_decimals);
        if wanted.len() == given.len() {
            pairs.extend(wanted.into_iter().zip(given).map(|(it, given)| (it.1, given.1, firm.contains(it.0))));
        }
    }
    let mut misses = Vec::new();
    for &(wanted, given, is_firm) in &pairs {
        let distance = (wanted.value() - given.value()).abs();
        // A difference below half a digit comes of printing more decimals.
        let allowed = if is_firm { 0.5 } else { MARGIN } * wanted.last_digit();
        let is_forgiven = if is_firm { distance <= allowed } else { wanted.may_round_to(given) };
        misses.extend((distance > 0.0).then_some((distance, is_forgiven.then_some(allowed))));
    }
    let tolerance = misses.iter().filter_map(|(_, allowed)| *allowed).reduce(f64::max)?;
    misses.retain(|(distance, _)| *distance <= tolerance);
    let are_few = misses.len() * DECIMALS_PER_MISS <= pairs.len();
    (are_few && misses.iter().all(|(_, allowed)| allowed.is_some())).then_some(tolerance)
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
