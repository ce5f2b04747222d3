//! Texts that differ only in how a decimal was rounded.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::decimal::Decimal;
use crate::model::{Tolerance, Value};

/// How far apart the numbers behind such texts may be.
const NOISE: f64 = 1e-12;

static DECIMAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]{1,25}\.[0-9]{1,12}").expect("it is valid"));

pub fn has_decimal(text: &[u8]) -> bool {
    DECIMAL.is_match(text)
}

pub fn has_decimal_within(value: &Value) -> bool {
    if let Value::Text(text) = value { has_decimal(text) } else { value.items().iter().any(has_decimal_within) }
}

/// Whether two texts are the same but for decimals that are one unit of their last place apart.
pub fn is_all_that_differs(expected: &[u8], actual: &[u8]) -> bool {
    let decimals =
        |text| DECIMAL.find_iter(text).filter_map(|found| Decimal::parse(str::from_utf8(found.as_bytes()).ok()?));
    let are_neighbours = |(one, other): (Decimal, Decimal)| one.places == other.places && one.may_round_to(other);
    DECIMAL.split(expected).eq(DECIMAL.split(actual)) && decimals(expected).zip(decimals(actual)).all(are_neighbours)
}

/// The same for the texts in two values, such as an object that is seen through its own text.
pub fn is_all_that_differs_within(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Text(expected), Value::Text(actual)) => is_all_that_differs(expected, actual),
        (Value::Tagged(tag, _), Value::Tagged(other, _)) if tag != other => false,
        (Value::List(wanted), Value::List(given)) | (Value::Tagged(_, wanted), Value::Tagged(_, given)) => {
            wanted.len() == given.len() && wanted.iter().zip(given).all(|(a, b)| is_all_that_differs_within(a, b))
        }
        _ => expected.is_close(actual, Tolerance::relative(NOISE)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_inside_a_value_may_be_rounded_but_nothing_beside_it() {
        let pair = |text: &str, count| Value::List(vec![Value::Text(text.into()), Value::Int(count)]);
        assert!(is_all_that_differs_within(&pair("$1.25", 1), &pair("$1.26", 1)));
        assert!(!is_all_that_differs_within(&pair("$1.25", 1), &pair("$1.26", 2)));
    }

    #[test]
    fn only_one_unit_of_the_last_place_is_rounding() {
        for (expected, actual, is_rounding) in [
            ("a: $236.93", "a: $236.92", true),
            ("9.99 and 1.5", "10.00 and 1.5", true),
            ("236.93", "236.91", false),
            ("236.90", "236.9", false),
            ("236", "237", false),
            ("0.01", "-0.01", false),
            ("a: 1.5", "b: 1.5", false),
        ] {
            assert_eq!(is_all_that_differs(expected.as_bytes(), actual.as_bytes()), is_rounding, "{actual}");
        }
    }
}
