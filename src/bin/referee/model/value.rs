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
    /// An exact number that no `Int` can hold: its spelling, its ratio in lowest terms, and the nearest `Real`.
    Number,
    /// An array, a series or a frame: its kind, a tuple of the labels of its columns, and a list of its rows.
    Table,
    /// Many results of one random call, as [`super::draws`] reads them.
    Draws,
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

/// How far a real number may be from the right one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// As a share of the right number.
    pub relative: f64,
    /// A smaller number is allowed as much as one of this size, since it may be what is left of a subtraction.
    pub smallest_size: f64,
}

impl Tolerance {
    pub fn relative(relative: f64) -> Self {
        Self { relative, smallest_size: 0.0 }
    }

    fn allows(self, expected: f64, actual: f64) -> bool {
        let allowed = self.relative * expected.abs().max(self.smallest_size);
        expected == actual
            || expected.is_nan() && actual.is_nan()
            || expected.is_finite() && (expected - actual).abs() <= allowed
    }
}

impl Value {
    /// Whether the two are equal, with real numbers within `tolerance`.
    pub fn is_close(&self, other: &Self, tolerance: Tolerance) -> bool {
        let are_all_close = |expected: &[Self], actual: &[Self]| {
            expected.len() == actual.len() && expected.iter().zip(actual).all(|(a, b)| a.is_close(b, tolerance))
        };
        match (self, other) {
            (Self::List(expected), Self::List(actual)) => are_all_close(expected, actual),
            (Self::Tagged(Tag::Number, _), Self::Tagged(Tag::Number, _)) => self.ratio() == other.ratio(),
            (Self::Tagged(Tag::Draws, expected), Self::Tagged(Tag::Draws, actual)) => {
                super::draws::difference(expected, actual).is_none()
            }
            (Self::Tagged(tag, expected), Self::Tagged(other_tag, actual)) => {
                tag == other_tag && are_all_close(expected, actual)
            }
            // Only a language without declared types gives two kinds of number for one result.
            (Self::Real(expected), _) => other.number().is_some_and(|it| tolerance.allows((*expected).into(), it)),
            (Self::Int(_) | Self::Bool(_) | Self::Tagged(Tag::Number, _), _) => {
                self == other || other.ratio().is_some() && self.ratio() == other.ratio()
            }
            _ => self == other,
        }
    }

    /// The nearest real number, if it is a number of any kind.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Bool(flag) => Some(u8::from(*flag).into()),
            Self::Real(real) => Some((*real).into()),
            Self::Tagged(Tag::Number, parts) => parts.get(2)?.number(),
            _ => None,
        }
    }

    /// A number's exact value, as `numerator/denominator` in lowest terms.
    fn ratio(&self) -> Option<Vec<u8>> {
        match self {
            Self::Int(number) => Some(format!("{number}/1").into()),
            Self::Tagged(Tag::Number, parts) => match parts.get(1)? {
                Self::Text(ratio) => Some(ratio.clone()),
                _ => None,
            },
            _ => {
                let number = self.number()? + 0.0;
                let mut denominators = (0..64).map(|power| 2_f64.powi(power));
                let denominator = denominators.find(|denominator| (number * denominator).fract() == 0.0)?;
                Some(format!("{:.0}/{denominator:.0}", number * denominator).into())
            }
        }
    }

    /// The real numbers in it, at any depth.
    pub fn reals(&self) -> Vec<f64> {
        match self {
            Self::Real(real) => vec![(*real).into()],
            Self::Tagged(Tag::Number, _) => Vec::new(),
            _ => self.items().iter().flat_map(Self::reals).collect(),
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

    pub fn text(text: &str) -> Self {
        Self::Text(text.as_bytes().to_vec())
    }

    pub fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::List(texts.into_iter().map(|text| Self::text(text.as_ref())).collect())
    }

    /// A container, with the tag that its language gives it.
    pub fn holding(tag: Option<Tag>, items: Vec<Self>) -> Self {
        match tag {
            Some(tag) => Self::Tagged(tag, items),
            None => Self::List(items),
        }
    }

    /// The characters of a text or a character.
    pub fn characters(&self) -> Option<String> {
        match self {
            Self::Text(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            Self::Char(byte) => Some(char::from(*byte).to_string()),
            _ => None,
        }
    }

    /// Whether it holds items of data, and is no expression, number or object.
    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(_) | Self::Tagged(Tag::Tuple | Tag::Set | Tag::Dict, _))
    }

    /// Whether it is a series or a frame of several rows, which say the same in any order.
    pub fn has_labelled_rows(&self) -> bool {
        let Self::Tagged(Tag::Table, parts) = self else { return false };
        matches!(parts.last().map(Self::items), Some([Self::Tagged(Tag::Tuple, _), _, ..]))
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

#[cfg(test)]
mod tests {
    use super::{Tolerance, Value};

    #[test]
    fn reals_have_a_tolerance_at_any_depth_and_nothing_else_has() {
        let list = |number: f64| Value::List(vec![Value::Real(number.into())]);
        let are_close = |one, other| list(one).is_close(&list(other), Tolerance::relative(1e-6));
        assert!(are_close(1000.0, 1000.0005) && are_close(f64::NAN, -f64::NAN));
        for (one, other) in
            [(1.0, 1.0005), (1e-20, 0.0), (f64::INFINITY, 1.0), (f64::INFINITY, f64::NAN), (f64::NAN, f64::INFINITY)]
        {
            assert!(!are_close(one, other), "{one} and {other}");
        }
        assert!(list(1e-17).is_close(&list(0.0), Tolerance { relative: 1e-6, smallest_size: 1.0 }));
        assert!(!Value::Int(1_000_000).is_close(&Value::Int(1_000_001), Tolerance::relative(1e-3)));
        assert!(Value::Int(0).is_close(&Value::Real((-0.0).into()), Tolerance::relative(0.0)));
    }
}
