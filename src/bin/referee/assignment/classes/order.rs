//! What a list of values promises by its form: that its lists are sorted, or that its boards hold only some characters.

use std::cmp::Ordering;

use super::types::Types;
use crate::model::{RecordId, Type, Value};

/// The places of the fields of a node that has a key and links to its like.
pub struct Links {
    pub key: usize,
    /// A chain has none.
    pub left: Option<usize>,
    /// In a chain it is the next node.
    pub right: usize,
}

fn is_below(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Real(one), Value::Real(other)) => f64::from(*one) < f64::from(*other),
        _ => one.cmp(other) == Ordering::Less,
    }
}

impl Type {
    pub fn is_key(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Real | Self::Char | Self::Text)
    }

    pub fn is_board(&self) -> bool {
        matches!(self, Self::Array(row, _) if matches!(&**row, Self::Array(cell, _) if **cell == Self::Char))
    }
}

impl Types {
    /// There are none unless the struct is the node of a chain or of a binary tree, with no other data than its key.
    pub fn links(&self, record: RecordId) -> Option<Links> {
        let fields = self.fields_of(record);
        let own = Type::Pointer(Box::new(Type::Record(record)));
        let (links, data): (Vec<usize>, Vec<usize>) = (0..fields.len()).partition(|&place| fields[place] == own);
        let is_left = |place: usize| self.records[record].fields[place].0.to_lowercase().starts_with('l');
        match (&data[..], &links[..]) {
            (&[key], _) if !fields[key].is_key() => None,
            (&[key], &[right]) => Some(Links { key, left: None, right }),
            (&[key], &[left, right]) if is_left(left) => Some(Links { key, left: Some(left), right }),
            _ => None,
        }
    }

    /// The keys of a list, a chain or a tree, from left to right.
    fn keys<'v>(&self, value: &'v Value, r#type: &Type) -> Option<Vec<&'v Value>> {
        match r#type {
            Type::List(item) if item.is_key() => Some(value.items().iter().collect()),
            Type::Pointer(inner) => self.keys(value, inner),
            Type::Record(record) => {
                let Links { key, left, right } = self.links(*record)?;
                let below = |place: Option<usize>| self.keys(value.items().get(place?)?, r#type);
                let own = value.items().get(key).into_iter().collect();
                Some([below(left).unwrap_or_default(), own, below(Some(right)).unwrap_or_default()].concat())
            }
            _ => None,
        }
    }

    /// Whether a value keeps what all of `known` have in common, which the function may take for granted.
    pub fn is_like_all(&self, value: &Value, known: &[Value], r#type: &Type) -> bool {
        if r#type.is_board() {
            let cells = |board: &Value| board.items().iter().flat_map(Value::items).cloned().collect::<Vec<_>>();
            let allowed: Vec<Value> = known.iter().flat_map(cells).collect();
            return cells(value).iter().all(|cell| allowed.contains(cell));
        }
        let ascends = |value| self.keys(value, r#type).is_some_and(|keys| keys.is_sorted_by(|a, b| is_below(a, b)));
        !known.iter().all(ascends) || ascends(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assignment::Record;

    #[test]
    fn a_tree_must_be_a_search_tree_only_where_all_the_known_ones_are() {
        let fields = [("key", "int"), ("left", "Node*"), ("right", "Node*")].map(|(a, b)| (a.to_owned(), b.to_owned()));
        let mut types = Types::default();
        types.records.push(Record { name: "Node".to_owned(), fields: fields.into() });
        let r#type = types.of("Node*").unwrap();
        let node = |key, left, right| Value::List(vec![Value::Int(key), left, right]);
        let leaf = |key| node(key, Value::Null, Value::Null);
        let sound = node(2, leaf(1), leaf(3));
        let unsound = node(2, node(1, Value::Null, leaf(4)), leaf(3));
        assert!(types.is_like_all(&leaf(7), &[Value::Null, sound.clone()], &r#type));
        assert!(!types.is_like_all(&unsound, &[Value::Null, sound.clone()], &r#type));
        assert!(types.is_like_all(&unsound, &[sound, node(1, leaf(1), Value::Null)], &r#type));
    }
}
