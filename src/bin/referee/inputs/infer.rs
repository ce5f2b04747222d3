//! Works out the shape of a parameter from its examples, where the language declares none.

use std::mem::discriminant;

use crate::model::{Shape, Tag, Value};

fn is_same_kind(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Tagged(one, _), Value::Tagged(other, _)) => one == other,
        (Value::Int(_) | Value::Real(_), Value::Int(_) | Value::Real(_)) => true,
        _ => discriminant(one) == discriminant(other),
    }
}

/// The first item of a list whose items are all of one kind.
fn typical_item(value: &Value) -> Option<&Value> {
    let Value::List(items) = value else { return None };
    items.iter().find(|item| **item != Value::Null).filter(|_| !is_mixed(items))
}

/// Null may stand in for an item of any kind. A list of words beside a list of rows is of another kind.
fn is_mixed(items: &[Value]) -> bool {
    let differ = |one: &Value, other: &Value| {
        let inside = typical_item(one).zip(typical_item(other));
        !is_same_kind(one, other) || inside.is_some_and(|(one, other)| one.is_container() != other.is_container())
    };
    let mut present = items.iter().filter(|item| **item != Value::Null);
    present.next().is_some_and(|first| present.any(|item| differ(first, item)))
}

fn grouped<'v>(samples: &[&'v Value], is_alike: impl Fn(&Value, &Value) -> bool) -> Vec<Vec<&'v Value>> {
    let mut groups: Vec<Vec<&Value>> = Vec::new();
    for &sample in samples {
        match groups.iter_mut().find(|group| is_alike(group[0], sample)) {
            Some(group) => group.push(sample),
            None => groups.push(vec![sample]),
        }
    }
    groups
}

fn either(mut shapes: Vec<Shape>) -> Shape {
    if shapes.len() == 1 { shapes.remove(0) } else { Shape::Either(shapes) }
}

pub fn column<'v>(rows: &[&'v Value], place: usize) -> Vec<&'v Value> {
    rows.iter().filter_map(|row| row.items().get(place)).collect()
}

fn record(samples: &[&Value], tag: Option<Tag>) -> Shape {
    let field = |place| (String::new(), shape_within(&column(samples, place), true));
    Shape::Record { fields: (0..samples[0].items().len()).map(field).collect(), tag }
}

fn dictionary(samples: &[&Value]) -> Shape {
    let keys = |sample: &Value| sample.items().iter().map(|pair| pair.items().first().cloned()).collect::<Vec<_>>();
    let pairs: Vec<&Value> = samples.iter().flat_map(|sample| sample.items()).collect();
    let values: Vec<Value> = samples[0].items().iter().filter_map(|pair| pair.items().last().cloned()).collect();
    let has_same_keys = samples.iter().all(|sample| keys(sample) == keys(samples[0]));
    let differs = samples.iter().any(|sample| *sample != samples[0]);
    if has_same_keys && (differs || is_mixed(&values)) {
        let field = |place| {
            let pairs = column(samples, place);
            let key = pairs[0].items()[0].clone();
            let name = key.characters().unwrap_or_default();
            let value = shape_within(&column(&pairs, 1), true);
            (
                name.clone(),
                Shape::Record { fields: vec![(String::new(), Shape::OneOf(vec![key])), (name, value)], tag: None },
            )
        };
        return Shape::Record { fields: (0..values.len()).map(field).collect(), tag: Some(Tag::Dict) };
    }
    let [key, value] = [0, 1].map(|place| Box::new(shape_within(&column(&pairs, place), true)));
    Shape::Map { key, value, tag: Some(Tag::Dict) }
}

fn sequence(samples: &[&Value], tag: Option<Tag>, is_inside: bool) -> Shape {
    let first = samples[0].items();
    if samples.iter().any(|sample| is_mixed(sample.items())) {
        // Nothing says which items go together, so each keeps its place.
        let is_alike = |one: &Value, other: &Value| {
            one.length() == other.length() && one.items().iter().zip(other.items()).all(|(a, b)| is_same_kind(a, b))
        };
        return either(grouped(samples, is_alike).iter().map(|group| record(group, tag)).collect());
    }
    let has_one_length = !first.is_empty() && samples.iter().all(|sample| sample.length() == first.len());
    let is_short = first.len() <= if samples.len() > 1 { 3 } else { 2 };
    if tag == Some(Tag::Tuple) && has_one_length && (is_inside || is_short && !first[0].is_container()) {
        return record(samples, tag);
    }
    let items: Vec<&Value> = samples.iter().flat_map(|sample| sample.items()).collect();
    Shape::List { item: shape_within(&items, true).into(), tag, length: None }
}

fn of_one_kind(samples: &[&Value], is_inside: bool) -> Shape {
    match samples[0] {
        Value::Bool(_) => Shape::Bool,
        _ if samples.iter().any(|sample| matches!(sample, Value::Real(_))) => Shape::Real,
        Value::Int(_) => Shape::Int { is_signed: true },
        Value::Text(_) => Shape::Text,
        Value::List(_) => sequence(samples, None, is_inside),
        Value::Tagged(Tag::Tuple, _) => sequence(samples, Some(Tag::Tuple), is_inside),
        Value::Tagged(Tag::Dict, _) => dictionary(samples),
        Value::Tagged(Tag::Set, _) => {
            let items: Vec<&Value> = samples.iter().flat_map(|sample| sample.items()).collect();
            Shape::Set { item: shape_within(&items, true).into(), tag: Some(Tag::Set) }
        }
        _ => Shape::OneOf(grouped(samples, |one, other| one == other).iter().map(|group| group[0].clone()).collect()),
    }
}

fn shape_within(samples: &[&Value], is_inside: bool) -> Shape {
    if samples.is_empty() {
        // Every example is empty. If the solution cannot use numbers there, those calls are ruled out.
        return Shape::Int { is_signed: true };
    }
    either(grouped(samples, is_same_kind).iter().map(|group| of_one_kind(group, is_inside)).collect())
}

pub fn shape(samples: &[&Value]) -> Shape {
    shape_within(samples, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_beside_a_table_keep_their_places() {
        let (names, row) = (Value::List(vec![Value::text("a")]), Value::List(vec![Value::Int(1)]));
        let table = Value::List(vec![row.clone(), row]);
        assert!(matches!(shape(&[&Value::List(vec![names, table.clone()])]), Shape::Record { .. }));
        assert!(shape(&[&table]).is_table_of_any_size());
    }
}
