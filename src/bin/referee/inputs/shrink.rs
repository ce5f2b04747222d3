//! Plainer values of the same shape. Whoever tries them keeps only those with no new trait.

use super::part::collection::{Collection, Layout};
use super::part::{Form, Part};
use super::sequence;
use crate::model::Value;

/// Only this many items of a long list are made plainer one by one.
const MOST_ITEMS: usize = 12;

/// How much there is to read in a value. Shrinking always lowers it.
pub fn weight(value: &Value) -> usize {
    let of_number = |number: f64| {
        let size = if number == 0.0 { 3.5 } else { number.abs() };
        let size = if size < 20.0 { 2.0 * size } else { 40.0 + 2.0 * size.log2().min(60.0) };
        size as usize + if number < 0.0 { 7 } else { 0 } + if number.fract() == 0.0 { 0 } else { 20 }
    };
    match value {
        Value::Int(_) | Value::Real(_) => 1 + of_number(value.number().unwrap_or_default()),
        Value::Bool(flag) => usize::from(*flag),
        Value::Enumerator(place) => *place,
        Value::Char(byte) => usize::from(byte.abs_diff(b'a').min(2)),
        // One letter is easier to think about than none.
        Value::Text(bytes) if bytes.is_empty() => 23,
        Value::Text(bytes) => bytes
            .iter()
            .map(|byte| 20 + usize::from(byte.abs_diff(b'a').min(2) * u8::from(!matches!(byte, b'0' | b'1'))))
            .sum(),
        _ => value.items().iter().map(|item| 60 + weight(item)).sum(),
    }
}

fn with_each_simpler<'p>(items: &[Value], part_at: impl Fn(usize) -> &'p Part) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for (place, item) in items.iter().enumerate().take(MOST_ITEMS) {
        all.extend(simpler(part_at(place), item).into_iter().map(|new| sequence::with(items, place, new)));
    }
    all
}

/// A table without one of its columns, and without the row of that number too.
fn narrower(table: &Collection, row: &Collection, rows: &[Value]) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for place in (0..rows.first().map_or(0, Value::length)).filter(|_| row.fixed_length.is_none()) {
        let narrow: Vec<Value> = rows.iter().map(|it| row.value(sequence::without(it.items(), place), None)).collect();
        all.extend(table.fixed_length.is_none().then(|| sequence::without(&narrow, place)));
        all.push(narrow);
    }
    all
}

fn simpler_collection(collection: &Collection, value: &Value) -> Vec<Value> {
    let items = collection.layout.items(value);
    let mut lists = if collection.fixed_length.is_none() { sequence::shorter(&items) } else { Vec::new() };
    if let Some(row) = collection.row() {
        lists.extend(narrower(collection, row, &items));
    }
    lists.extend(with_each_simpler(&items, |_| &collection.item));
    lists.retain(|items| !collection.repeats_a_key(items) && collection.grid.is_none_or(|grid| grid.holds(items)));
    let mut values: Vec<Value> = lists.into_iter().map(|items| collection.value(items, None)).collect();
    if let Layout::Linked(links) = &collection.layout {
        // A fault in a tree often depends on its form, so these keep all of that but one node.
        for (place, child) in value.items().iter().enumerate().filter(|(place, _)| links[*place]) {
            values.push(child.clone());
            let below = if *child == Value::Null { Vec::new() } else { simpler_collection(collection, child) };
            let with = |new| Value::List(sequence::with(value.items(), place, new));
            values.extend(below.into_iter().take(2 * MOST_ITEMS).map(with));
        }
    }
    values
}

pub fn simpler(part: &Part, value: &Value) -> Vec<Value> {
    let mut values = match &part.form {
        _ if !part.holds(value) => Vec::new(),
        _ if part.vocabulary.is_some() => part.vocabulary.clone().unwrap_or_default(),
        Form::OneOf(values) => values.iter().take(4).cloned().collect(),
        Form::Number(number) => number.simpler(value),
        Form::Text(text) => text.simpler(value),
        Form::Collection(collection) => simpler_collection(collection, value),
        Form::Record { fields, tag } => with_each_simpler(value.items(), |place| &fields[place])
            .into_iter()
            .map(|items| Value::holding(*tag, items))
            .collect(),
        Form::Either(options) => options.iter().flat_map(|option| simpler(option, value)).collect(),
    };
    let own = weight(value);
    values.retain(|other| weight(other) < own);
    values.sort_by_cached_key(|other| (weight(other), other.clone()));
    values.dedup();
    values
}

/// The value with `new` wherever it has `old`. Equal items often have to stay equal.
pub fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    let within = |items: &[Value]| items.iter().map(|item| replaced(item, old, new)).collect();
    match value {
        _ if value == old => new.clone(),
        Value::List(items) => Value::List(within(items)),
        Value::Tagged(tag, items) if value.is_container() => Value::Tagged(*tag, within(items)),
        _ => value.clone(),
    }
}
