//! The shapes of C++'s types, from which arguments are made.

use super::types::Types;
use crate::model::{RecordId, Shape, Type, Value, Width};

/// Structs that point to each other are followed this far.
const DEEPEST: usize = 6;
const BACK_LINKS: [&str; 3] = ["prev", "back", "parent"];

impl Types {
    /// Whether a struct points to its own kind, as the node of a chain or a tree does.
    pub fn is_node(&self, record: RecordId) -> bool {
        self.fields_of(record).contains(&Type::Pointer(Type::Record(record).into()))
    }

    fn named_fields(&self, record: RecordId) -> impl Iterator<Item = (&str, Type)> {
        self.records[record].fields.iter().map(|field| field.name.get_ref().as_str()).zip(self.fields_of(record))
    }

    /// The field by which a node points back to the one before it, and those by which it points on.
    pub fn back_link(&self, record: RecordId) -> Option<(&str, Vec<&str>)> {
        let own = Type::Pointer(Type::Record(record).into());
        let links = self.named_fields(record).filter(|(_, it)| *it == own).map(|(name, _)| name);
        let (back, forward): (Vec<&str>, Vec<&str>) =
            links.partition(|name| BACK_LINKS.iter().any(|word| name.to_lowercase().contains(word)));
        Some((*back.first()?, forward)).filter(|(_, forward)| !forward.is_empty())
    }

    pub fn shape(&self, r#type: &Type) -> Shape {
        self.shape_within(r#type, DEEPEST)
    }

    fn shape_within(&self, r#type: &Type, depth: usize) -> Shape {
        let of = |inner: &Type| self.shape_within(inner, depth);
        let fields = |record: RecordId| self.named_fields(record).map(|(name, inner)| (name.to_owned(), inner));
        match r#type {
            Type::Int(Width::Byte) => Shape::Byte,
            Type::Int(width) => Shape::Int { is_signed: *width != Width::Unsigned },
            Type::Bool => Shape::Bool,
            Type::Char => Shape::Char,
            Type::Real => Shape::Real,
            Type::Text => Shape::Text,
            Type::Enum(id) => Shape::OneOf((0..self.enums[*id].values.len()).map(Value::Enumerator).collect()),
            Type::Record(record) => {
                let field = |(name, inner): (String, Type)| (name, self.shape_within(&inner, depth.saturating_sub(1)));
                Shape::Record { fields: fields(*record).map(field).collect(), tag: None }
            }
            Type::List(item) => Shape::list_of(of(item)),
            Type::Array(item, length) => Shape::List { item: of(item).into(), tag: None, length: Some(*length) },
            Type::Set(item) => Shape::Set { item: of(item).into(), tag: None },
            Type::Map(key, value) => Shape::Map { key: of(key).into(), value: of(value).into(), tag: None },
            Type::Tuple(parts) => {
                Shape::Record { fields: parts.iter().map(|it| (String::new(), of(it))).collect(), tag: None }
            }
            Type::Optional(inner) => of(inner).or_null(),
            Type::Pointer(inner) => match **inner {
                Type::Record(_) if depth == 0 => Shape::OneOf(vec![Value::Null]),
                Type::Record(record) if self.is_node(record) => {
                    let back = self.back_link(record).map(|(back, _)| back);
                    // The driver sets a link back, once the node that it points to has its place.
                    let field = |(name, inner): (String, Type)| match back == Some(&name) {
                        true => (name, Some(Shape::OneOf(vec![Value::Null]))),
                        false => (name, (inner != *r#type).then(|| self.shape_within(&inner, depth - 1))),
                    };
                    Shape::Linked(fields(record).map(field).collect())
                }
                Type::Record(_) => of(inner).or_null(),
                _ => of(inner),
            },
            Type::Object(_) => Shape::OneOf(vec![Value::Null]),
        }
    }
}
