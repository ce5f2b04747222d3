//! Whether two printed numbers are the same answer.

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
pub fn plain(number: &str) -> String {
    let digits = number.trim_start_matches(['-', '+']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if digits.contains(['e', 'E']) || fraction.contains('.') {
        return number.to_lowercase();
    }
    let unsigned = format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    if number.starts_with('-') && unsigned != "." { format!("-{unsigned}") } else { unsigned }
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

/// Whether the solution's number has the digits that printing a double in full leaves.
fn is_unrounded(number: &str) -> bool {
    number.bytes().filter(u8::is_ascii_digit).count() >= f64::DIGITS as usize || decimals(number).is_none()
}

pub fn compare(expected: &str, actual: &str, tolerance: f64) -> Likeness {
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
    // The sign of a small answer is part of it, unless all of it is an error of rounding.
    if wanted * given < 0.0 && distance > ROUNDING_ERROR {
        return Likeness::Different;
    }
    let has_same_format = decimals(expected) == decimals(actual);
    if distance <= tolerance + noise {
        let is_noise = !is_whole(expected) && !is_whole(actual) && (is_unrounded(expected) || is_unrounded(actual));
        let is_free = distance > 0.0 && has_same_format || is_noise && distance <= noise.max(ROUNDING_ERROR);
        return if is_free { Likeness::WithinTolerance } else { Likeness::OtherFormat };
    }
    let fewest = decimals(expected).min(decimals(actual)).unwrap_or(0);
    let half_a_digit = 0.5 * 0.1_f64.powi(fewest as i32);
    if !has_same_format && fewest >= FEWEST_DECIMALS && distance <= half_a_digit + noise && given != 0.0 {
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
            ("1.2.3", "1.2.30", Different),
        ] {
            assert_eq!(compare(expected, actual, 1e-6), likeness, "{expected} {actual}");
        }
    }
}
