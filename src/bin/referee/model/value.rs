//! The values that are passed to a callable and compared.

use serde::{Deserialize, Serialize};

use super::Slot;

/// A floating-point number, by its bits, so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Real(pub u64);

impl From<f64> for Real {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

impl From<Real> for f64 {
    fn from(real: Real) -> Self {
        Self::from_bits(real.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tag {
    Tuple,
    Set,
    /// Its items are lists of a key and a value.
    Dict,
    /// Any other expression, as its text.
    Code,
    /// The name of its class, and then what can be seen of it.
    Instance,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    /// A pointer to nothing, or an optional value that is absent. One that is present is the value itself.
    Null,
    Int(i128),
    Bool(bool),
    Char(u8),
    Real(Real),
    /// It need not be UTF-8.
    Text(Vec<u8>),
    /// Its place in the assignment's list of the enum's values.
    Enumerator(usize),
    /// A sequence, a tuple or the fields of a record. A set or a map is sorted first, so that its order does not count.
    List(Vec<Value>),
    /// Items that the language tells from a list of the same, as Python does a tuple.
    Tagged(Tag, Vec<Value>),
    /// One of the script's objects.
    Object(Slot),
}

impl Value {
    /// Whether the two are equal, with real numbers within `tolerance`: relative, or absolute below 1.
    pub fn is_close(&self, other: &Self, tolerance: f64) -> bool {
        match (self, other) {
            (Self::Real(expected), Self::Real(actual)) => are_close((*expected).into(), (*actual).into(), tolerance),
            (Self::List(expected), Self::List(actual)) => {
                expected.len() == actual.len() && expected.iter().zip(actual).all(|(a, b)| a.is_close(b, tolerance))
            }
            (Self::Tagged(tag, expected), Self::Tagged(other_tag, actual)) => {
                tag == other_tag
                    && expected.len() == actual.len()
                    && expected.iter().zip(actual).all(|(a, b)| a.is_close(b, tolerance))
            }
            // Only a language without declared types gives two kinds of number for one result.
            (Self::Real(expected), Self::Int(actual)) => are_close((*expected).into(), *actual as f64, tolerance),
            (Self::Int(expected), Self::Real(actual)) => {
                f64::from(*actual).fract() == 0.0 && f64::from(*actual) as i128 == *expected
            }
            (Self::Int(number), Self::Bool(flag)) | (Self::Bool(flag), Self::Int(number)) => {
                *number == i128::from(*flag)
            }
            _ => self == other,
        }
    }

    /// There are none unless it is a container.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) | Self::Tagged(_, items) => items,
            _ => &[],
        }
    }

    /// Of a text, in bytes, or of a container.
    pub fn length(&self) -> usize {
        if let Self::Text(bytes) = self { bytes.len() } else { self.items().len() }
    }

    /// Whether a number, or the length of a text or a container, is less than `least`.
    pub fn is_below(&self, least: i64) -> bool {
        match self {
            Self::Int(number) => *number < least.into(),
            Self::Real(real) => f64::from(*real) < least as f64,
            Self::Text(_) | Self::List(_) | Self::Tagged(..) => (self.length() as i64) < least,
            _ => false,
        }
    }

    /// Each value that has one item or one character fewer.
    pub fn without_each_item(&self) -> Vec<Self> {
        fn without<T: Clone>(items: &[T], at: usize) -> Vec<T> {
            [&items[..at], &items[at + 1..]].concat()
        }
        let shorter = |at| match self {
            Self::Text(bytes) => Some(without(bytes, at)).filter(|rest| str::from_utf8(rest).is_ok()).map(Self::Text),
            Self::List(items) => Some(Self::List(without(items, at))),
            Self::Tagged(tag, items) if *tag != Tag::Code => Some(Self::Tagged(*tag, without(items, at))),
            _ => None,
        };
        (0..self.length()).filter_map(shorter).collect()
    }

    /// Roughly how much there is to read in it.
    pub fn size(&self) -> usize {
        match self {
            Self::Int(number) => number.unsigned_abs().checked_ilog2().map_or(1, |bits| bits as usize + 2),
            Self::Text(bytes) => 1 + bytes.len(),
            Self::List(items) | Self::Tagged(_, items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// The objects in it, at any depth.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Object(slot) => vec![*slot],
            Self::List(items) => items.iter().flat_map(Self::slots).collect(),
            _ => Vec::new(),
        }
    }
}

fn are_close(expected: f64, actual: f64, tolerance: f64) -> bool {
    // Once a number overflows, one right formula gives infinity where another gives NaN.
    if expected.is_nan() || actual.is_nan() {
        return !expected.is_finite() && !actual.is_finite();
    }
    expected == actual || expected.is_finite() && (expected - actual).abs() <= tolerance * expected.abs().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::Value;

    #[test]
    fn reals_have_a_tolerance_at_any_depth_and_nothing_else_has() {
        let list = |number: f64| Value::List(vec![Value::Real(number.into())]);
        assert!(list(1000.0).is_close(&list(1000.0005), 1e-6));
        assert!(!list(1.0).is_close(&list(1.0005), 1e-6));
        assert!(list(f64::NAN).is_close(&list(-f64::NAN), 0.0));
        assert!(!list(f64::INFINITY).is_close(&list(1.0), 1.0));
        assert!(!list(f64::INFINITY).is_close(&list(f64::NEG_INFINITY), 1.0));
        assert!(list(f64::INFINITY).is_close(&list(f64::NAN), 0.0));
        assert!(!list(1.0).is_close(&list(f64::NAN), 1.0));
        assert!(!Value::Int(1_000_000).is_close(&Value::Int(1_000_001), 1e-3));
    }
}
