//! The types of the values that are passed and compared.

use super::ids::{ClassId, EnumId, RecordId};
use super::{Real, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int(Width),
    Bool,
    Char,
    Real,
    Text,
    Enum(EnumId),
    /// Public data, field by field.
    Record(RecordId),
    List(Box<Type>),
    /// A list whose length is fixed.
    Array(Box<Type>, usize),
    /// A list whose order does not count.
    Set(Box<Type>),
    /// A set of pairs.
    Map(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Optional(Box<Type>),
    /// It is compared by what it points to, and may be null.
    Pointer(Box<Type>),
    Object(ClassId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Int,
    Long,
    Unsigned,
    /// It is unsigned, and the values that are made for it go up to 255.
    Byte,
}

impl Width {
    pub fn holds(self, number: i128) -> bool {
        self.wrapped(number) == number
    }

    fn wrapped(self, number: i128) -> i128 {
        match self {
            Self::Int => (number as i32).into(),
            Self::Long => (number as i64).into(),
            Self::Unsigned | Self::Byte => (number as u64).into(),
        }
    }
}

/// Gives the types of the parts of a record, or of what the observers of a class show.
pub type Parts<'a> = &'a dyn Fn(&Type) -> Vec<Type>;

impl Type {
    /// The type of each of `count` items of a value of this type, unless it cannot have that many.
    pub fn item_types(&self, count: usize, parts: Parts<'_>) -> Option<Vec<Self>> {
        let types = match self {
            Self::List(item) | Self::Set(item) | Self::Array(item, _) => vec![(**item).clone(); count],
            Self::Map(key, value) => vec![Self::Tuple(vec![(**key).clone(), (**value).clone()]); count],
            Self::Tuple(types) => types.clone(),
            Self::Record(_) | Self::Object(_) => parts(self),
            _ => return None,
        };
        Some(types).filter(|types| types.len() == count)
    }

    /// The value as this type would hold it, so that a student's `int` for a `bool` or a list for a set is compared
    /// fairly. There is none if it is of another kind altogether.
    pub fn conformed(&self, value: Value, parts: Parts<'_>) -> Option<Value> {
        let number = match value {
            Value::Int(number) => Some(number),
            Value::Bool(flag) => Some(flag.into()),
            Value::Char(byte) => Some(byte.into()),
            _ => None,
        };
        Some(match (self, value) {
            (Self::Optional(_) | Self::Pointer(_) | Self::Text, Value::Null) => Value::Null,
            (Self::Optional(inner) | Self::Pointer(inner), value) => inner.conformed(value, parts)?,
            (Self::Int(width), Value::Real(real)) => Value::Int(width.wrapped(f64::from(real) as i128)),
            (Self::Int(width), _) => Value::Int(width.wrapped(number?)),
            (Self::Bool, _) => Value::Bool(number? != 0),
            (Self::Char, _) => Value::Char(number? as u8),
            (Self::Real, value @ Value::Real(_)) => value,
            (Self::Real, _) => Value::Real(Real::from(number? as f64)),
            (Self::Text, value @ Value::Text(_)) | (Self::Enum(_), value @ Value::Enumerator(_)) => value,
            (Self::Object(_), value @ Value::Object(_)) => value,
            (_, Value::List(items)) => {
                let types = self.item_types(items.len(), parts)?;
                let mut conformed = Vec::with_capacity(items.len());
                for (r#type, item) in types.iter().zip(items) {
                    // An observer that throws or is missing shows nothing.
                    let is_unshown = matches!(self, Self::Object(_)) && item == Value::Null;
                    conformed.push(if is_unshown { item } else { r#type.conformed(item, parts)? });
                }
                if matches!(self, Self::Set(_) | Self::Map(..)) {
                    conformed.sort();
                }
                Value::List(conformed)
            }
            _ => return None,
        })
    }

    /// The classes whose objects a value of this type holds or points to.
    pub fn classes(&self) -> Vec<ClassId> {
        match self {
            Self::Object(class) => vec![*class],
            Self::List(inner) | Self::Array(inner, _) | Self::Set(inner) => inner.classes(),
            Self::Optional(inner) | Self::Pointer(inner) => inner.classes(),
            Self::Map(key, value) => [key.classes(), value.classes()].concat(),
            Self::Tuple(types) => types.iter().flat_map(Self::classes).collect(),
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conformed(r#type: &Type, value: Value) -> Option<Value> {
        r#type.conformed(value, &|_| Vec::new())
    }

    #[test]
    fn order_counts_in_a_list_and_not_in_a_set() {
        let int = Box::new(Type::Int(Width::Int));
        let numbers = |list: [i128; 2]| Value::List(list.map(Value::Int).into());
        assert_eq!(conformed(&Type::Set(int.clone()), numbers([2, 1])), Some(numbers([1, 2])));
        assert_eq!(conformed(&Type::List(int), numbers([2, 1])), Some(numbers([2, 1])));
    }

    #[test]
    fn a_near_type_is_converted_and_another_kind_is_not() {
        assert_eq!(conformed(&Type::Int(Width::Int), Value::Int(u64::MAX.into())), Some(Value::Int(-1)));
        assert_eq!(conformed(&Type::Bool, Value::Int(2)), Some(Value::Bool(true)));
        assert_eq!(conformed(&Type::Text, Value::Int(2)), None);
    }
}
