//! Whether two printed numbers are the same answer.

use super::tokens::{Kind, Token};

/// Below this size the tolerance shrinks with the number, or all small numbers would be equal.
pub const SMALL: f64 = 1e-3;
/// The share of a large number that is lost in the last digits of a double.
const ROUNDING_ERROR: f64 = 1e-12;
/// A number that is rounded to fewer decimals than this has lost part of the answer.
const FEWEST_DECIMALS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    WithinTolerance,
    OtherFormat,
    Different,
}

/// The one spelling of a number that is written without an exponent. It is exact however many digits there are.
fn plain(number: &str) -> String {
    let digits = number.trim_start_matches(['-', '+']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if digits.contains(['e', 'E']) || fraction.contains('.') {
        return number.to_lowercase();
    }
    let unsigned = format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    if number.starts_with('-') && unsigned != "." { format!("-{unsigned}") } else { unsigned }
}

/// It is the same for equal numbers, and for a word in either case.
pub fn key(token: &Token<'_>) -> String {
    if token.kind == Kind::Number { plain(token.text) } else { token.key() }
}

fn is_whole(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

/// Absent for a number with an exponent.
pub fn decimals(number: &str) -> Option<usize> {
    if number.contains(['e', 'E']) {
        return None;
    }
    Some(number.split_once('.').map_or(0, |(_, fraction)| fraction.len()))
}

/// The power of ten of a number's last digit, and how many digits follow its point.
fn precision(number: &str) -> (i32, usize) {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let places = decimals(digits).unwrap_or(0);
    (exponent.parse::<i32>().unwrap_or(0).saturating_sub(places as i32), places)
}

/// Whether the solution's number has the digits that printing a double in full leaves.
fn is_unrounded(number: &str) -> bool {
    number.bytes().filter(u8::is_ascii_digit).count() >= f64::DIGITS as usize || decimals(number).is_none()
}

/// `is_zero` tells whether the expected number stands for zero. It is asked only of a small one.
pub fn compare(expected: &str, actual: &str, tolerance: f64, is_zero: impl Fn() -> bool) -> Likeness {
    if expected == actual {
        return Likeness::Same;
    }
    if plain(expected) == plain(actual) {
        return Likeness::OtherFormat;
    }
    let (Ok(wanted), Ok(given)) = (expected.parse::<f64>(), actual.parse::<f64>()) else { return Likeness::Different };
    if is_whole(expected) && is_whole(actual) || !wanted.is_finite() {
        return Likeness::Different;
    }
    let distance = (wanted - given).abs();
    let noise = ROUNDING_ERROR * wanted.abs();
    // A double cannot hold every digit of a whole number that is this large.
    if is_whole(expected) && noise >= 1.0 {
        return Likeness::Different;
    }
    let scale = if wanted.abs() >= SMALL || is_zero() { 1.0 } else { wanted.abs() / SMALL };
    let least_noise = ROUNDING_ERROR * scale;
    // The sign of a small answer is part of it, unless all of it is an error of rounding.
    if wanted.signum() != given.signum() && wanted != 0.0 && given != 0.0 && distance > least_noise {
        return Likeness::Different;
    }
    let has_same_format = decimals(expected) == decimals(actual) && precision(expected).1 == precision(actual).1;
    if distance <= tolerance * scale + noise {
        let is_noise = !is_whole(expected) && !is_whole(actual) && (is_unrounded(expected) || is_unrounded(actual));
        let is_free = distance > 0.0 && has_same_format || is_noise && distance <= noise.max(least_noise);
        return if is_free { Likeness::WithinTolerance } else { Likeness::OtherFormat };
    }
    let (last_digit, places) = precision(expected).max(precision(actual));
    let is_rounded = distance <= 0.5 * 10_f64.powi(last_digit) + noise && given != 0.0;
    if !has_same_format && places >= FEWEST_DECIMALS && is_rounded {
        return Likeness::OtherFormat;
    }
    Likeness::Different
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Different, OtherFormat, WithinTolerance};
    use super::compare;

    #[test]
    fn only_an_equal_or_a_rounded_number_is_excused() {
        for (expected, actual, likeness) in [
            ("7", "7.0", OtherFormat),
            ("7", "+007", OtherFormat),
            ("0.000", "-0.000", OtherFormat),
            ("1000", "1e3", OtherFormat),
            ("0.33", "0.333333", OtherFormat),
            ("0.6667", "0.67", OtherFormat),
            ("0.20000000000000004", "0.2", WithinTolerance),
            ("0.2", "0.19999999999999998", WithinTolerance),
            ("33.333333", "33.333332", WithinTolerance),
            ("3.33", "3", Different),
            ("2.5", "2.54", Different),
            ("0.6667", "0.66", Different),
            ("12345.67", "12345.68", Different),
            ("0.0000001", "-0.0000001", Different),
            ("123456789012345678901", "123456789012345678902", Different),
            ("2432902008176640001", "2432902008176640000.0", Different),
            ("6.674e-10", "6.674e-12", Different),
            ("3.3e-19", "0.0", Different),
            ("3.3e-19", "-3.3e-19", Different),
            ("0.00000067", "0.00000007", Different),
            ("0.000003", "0.000002", Different),
            ("1.234e-10", "1.23e-10", OtherFormat),
            ("1.234e-10", "0.0000000001234", WithinTolerance),
            ("6.674e-10", "6.674000000000001e-10", WithinTolerance),
            ("1.234567e-10", "1.234568e-10", WithinTolerance),
            ("1.2.3", "1.2.30", Different),
        ] {
            assert_eq!(compare(expected, actual, 1e-6, || false), likeness, "{expected} {actual}");
        }
    }
}
