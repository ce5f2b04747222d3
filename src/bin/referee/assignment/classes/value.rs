//! The values that can be passed to a member and compared, and their types.

use std::fmt;

use super::model::ClassId;

/// A floating-point number, by its bits, so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Real(pub u64);

impl From<f64> for Real {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

/// It displays as the C++ that stands for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Int(i128),
    Bool(bool),
    Char(u8),
    Real(Real),
    /// Need not be UTF-8.
    Text(Vec<u8>),
    /// Its place in the assignment's list, and its qualified name.
    Enumerator(usize, String),
    List(Vec<Value>),
    /// An object, as each of its observers shows it.
    Object(Vec<(String, Value)>),
    /// Not a value, but the outcome of a call: the type of the exception.
    Thrown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Long,
    Unsigned,
    Bool,
    Char,
    Real,
    Text,
    /// With its place in the assignment's list.
    Enum(usize),
    Object(ClassId),
}

/// A scalar, or a `std::vector` of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub is_list: bool,
}

impl Value {
    /// Equal, with real numbers within `tolerance`: relative, or absolute below 1.
    pub fn is_close(&self, other: &Self, tolerance: f64) -> bool {
        match (self, other) {
            (Self::Real(a), Self::Real(b)) => {
                let (a, b) = (f64::from_bits(a.0), f64::from_bits(b.0));
                a == b || a.is_nan() && b.is_nan() || a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0)
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_close(b, tolerance))
            }
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.1.is_close(&b.1, tolerance))
            }
            _ => self == other,
        }
    }

    /// The same value for the library's reference, if it has such values.
    pub fn to_library(&self) -> Option<pieces::calls::Value> {
        Some(match self {
            Self::Int(number) => pieces::calls::Value::Int((*number).try_into().ok()?),
            Self::Bool(flag) => pieces::calls::Value::Bool(*flag),
            Self::Text(bytes) => pieces::calls::Value::Text(bytes.clone()),
            _ => return None,
        })
    }

    pub fn from_library(value: pieces::calls::Value) -> Option<Self> {
        Some(match value {
            pieces::calls::Value::Int(number) => Self::Int(number.into()),
            pieces::calls::Value::Bool(flag) => Self::Bool(flag),
            pieces::calls::Value::Text(bytes) => Self::Text(bytes),
            _ => return None,
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: Vec<String>| format!("{{{}}}", items.join(", "));
        match self {
            Self::Int(number) => number.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Char(byte) => write!(f, "'{}'", byte.escape_ascii()),
            Self::Real(bits) => write!(f, "{:?}", f64::from_bits(bits.0)),
            Self::Text(bytes) => pieces::calls::Value::Text(bytes.clone()).fmt(f),
            Self::Enumerator(_, name) => name.fmt(f),
            Self::List(items) => list(items.iter().map(Self::to_string).collect()).fmt(f),
            Self::Object(seen) => {
                list(seen.iter().map(|(observer, value)| format!("{observer}(): {value}")).collect()).fmt(f)
            }
            Self::Thrown(name) => write!(f, "an exception of type {name}"),
        }
    }
}
