//! What the examples say of a list, a set, a map, a chain or a tree.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use pieces::Random;

use super::{Form, Part};
use crate::model::{Tag, TraitKind, Value};

/// How the items are held.
#[derive(Clone, PartialEq)]
pub enum Layout {
    Sequence,
    /// A set, or a map, whose items are pairs.
    Keyed {
        is_map: bool,
    },
    /// In nodes. For each field of a node, whether it is a link.
    Linked(Vec<bool>),
}

/// The form that a table's type gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grid {
    Rectangle,
    Square,
}

impl Grid {
    pub fn holds(self, rows: &[Value]) -> bool {
        let width = if self == Self::Square { rows.len() } else { rows.first().map_or(0, Value::length) };
        width > 0 && rows.iter().all(|row| row.length() == width)
    }
}

pub struct Collection {
    pub item: Part,
    pub layout: Layout,
    pub tag: Option<Tag>,
    /// The length that its type fixes.
    pub fixed_length: Option<usize>,
    /// The length that all the examples share, where that can hardly be chance.
    pub usual_length: Option<usize>,
    pub is_descending: bool,
    pub is_square: bool,
    pub grid: Option<Grid>,
    pub samples: Vec<Vec<Value>>,
}

fn compare(one: &Value, other: &Value) -> Ordering {
    match (one.number(), other.number()) {
        (Some(one), Some(other)) => one.total_cmp(&other),
        _ if one.is_container() && one.length() > 0 && other.length() > 0 => {
            compare(&one.items()[0], other.items().first().unwrap_or(other))
        }
        _ => one.cmp(other),
    }
}

pub fn has_repeat<'v>(values: impl Iterator<Item = &'v Value>) -> bool {
    let mut seen = BTreeSet::new();
    values.into_iter().any(|value| !seen.insert(value))
}

fn is_square(rows: &[Value]) -> bool {
    rows.iter().all(|row| row.length() == rows.len())
}

impl Layout {
    /// The items from first to last. Those of a tree are read from left to right.
    pub fn items(&self, value: &Value) -> Vec<Value> {
        let Self::Linked(links) = self else { return value.items().to_vec() };
        let fields = || value.items().iter().zip(links);
        let mut below: Vec<Vec<Value>> =
            fields().filter(|(_, is_link)| **is_link).map(|(node, _)| self.items(node)).collect();
        let mut data: Vec<Value> = fields().filter(|(_, is_link)| !**is_link).map(|(field, _)| field.clone()).collect();
        if !below.is_empty() {
            let own = if data.len() == 1 { data.remove(0) } else { Value::List(data) };
            below.insert(usize::from(below.len() > 1), vec![own]);
        }
        below.concat()
    }

    /// `root` chooses which of so many items is at the top of a tree.
    fn nodes(links: &[bool], items: &[Value], root: &mut dyn FnMut(usize) -> usize) -> Value {
        if items.is_empty() {
            return Value::Null;
        }
        let is_tree = links.iter().filter(|is_link| **is_link).count() > 1;
        let at = if is_tree { root(items.len()) } else { 0 };
        let has_one_datum = links.iter().filter(|is_link| !**is_link).count() == 1;
        let mut data = if has_one_datum { std::slice::from_ref(&items[at]) } else { items[at].items() }.iter();
        let mut sides = [&items[..at], &items[at + 1..]].into_iter().skip(usize::from(!is_tree));
        let field = |is_link: &bool| match is_link {
            true => Self::nodes(links, sides.next().unwrap_or_default(), root),
            false => data.next().cloned().unwrap_or(Value::Null),
        };
        Value::List(links.iter().map(field).collect())
    }
}

impl Collection {
    pub fn new(
        item: Part,
        layout: Layout,
        tag: Option<Tag>,
        fixed_length: Option<usize>,
        samples: Vec<Vec<Value>>,
        is_row: bool,
    ) -> Self {
        let lengths: BTreeSet<usize> = samples.iter().map(Vec::len).collect();
        let is_table = matches!(item.form, Form::Collection(_));
        let is_board = item.cells().vocabulary.is_some();
        let different = samples.iter().collect::<BTreeSet<_>>().len();
        let is_no_chance = is_row || is_board && (is_table || different > 1) || different > 3;
        let ascends = |items: &Vec<Value>| items.is_sorted_by(|a, b| compare(a, b).is_le());
        let descends = |items: &Vec<Value>| items.is_sorted_by(|a, b| compare(a, b).is_ge());
        Self {
            usual_length: lengths
                .first()
                .copied()
                .filter(|length| lengths.len() == 1 && *length > 0 && is_no_chance && layout == Layout::Sequence),
            is_descending: samples.iter().all(descends)
                && samples.iter().filter(|it| !ascends(it)).map(Vec::len).sum::<usize>() > 3,
            is_square: is_table
                && samples.iter().all(|rows| is_square(rows))
                && samples.iter().map(Vec::len).sum::<usize>() > 2,
            grid: None,
            item,
            layout,
            tag,
            fixed_length,
            samples,
        }
    }

    /// What is known of its rows, if it is a table.
    pub fn row(&self) -> Option<&Self> {
        let Form::Collection(row) = &self.item.form else { return None };
        (self.layout == Layout::Sequence && row.layout == Layout::Sequence).then_some(row)
    }

    /// Whether its type or its examples give it one length.
    pub fn is_sized(&self) -> bool {
        self.fixed_length.or(self.usual_length).is_some()
    }

    pub fn holds(&self, value: &Value) -> bool {
        match value {
            _ if self.grid.is_some_and(|grid| !grid.holds(value.items())) => false,
            Value::Null => matches!(self.layout, Layout::Linked(_)),
            Value::Tagged(tag, _) => self.tag == Some(*tag),
            other => self.tag.is_none() && other.is_container(),
        }
    }

    pub fn value(&self, items: Vec<Value>, random: Option<&mut Random>) -> Value {
        match (&self.layout, random) {
            (Layout::Linked(links), Some(random)) => Layout::nodes(links, &items, &mut |count| random.below(count)),
            (Layout::Linked(links), None) => Layout::nodes(links, &items, &mut |count| count / 2),
            _ => Value::holding(self.tag, items),
        }
    }

    /// What must differ between two items of a set or a map.
    pub fn key<'v>(&self, item: &'v Value) -> &'v Value {
        if self.layout == (Layout::Keyed { is_map: true }) { item.items().first().unwrap_or(item) } else { item }
    }

    /// Whether it is a set or a map, and cannot hold all of these items at once.
    pub fn repeats_a_key(&self, items: &[Value]) -> bool {
        matches!(self.layout, Layout::Keyed { .. }) && has_repeat(items.iter().map(|item| self.key(item)))
    }

    pub fn sort(&self, items: &mut [Value]) {
        items.sort_by(|a, b| if self.is_descending { compare(b, a) } else { compare(a, b) });
    }

    /// Whether it means anything for its items to repeat or to be in order.
    pub fn is_of_keys(&self) -> bool {
        let is_key = |part: &Part| matches!(part.form, Form::Number(_) | Form::Text(_)) && part.vocabulary.is_none();
        is_key(&self.item)
            || matches!(&self.item.form, Form::Record { fields, .. } if fields.first().is_some_and(is_key))
    }

    pub fn traits(&self, items: &[Value], found: &mut dyn FnMut(TraitKind)) {
        if items.is_empty() {
            return found(TraitKind::Empty);
        }
        if has_repeat(items.iter()) {
            found(TraitKind::Repeats);
        }
        if !items.is_sorted_by(|a, b| if self.is_descending { compare(a, b).is_ge() } else { compare(a, b).is_le() }) {
            found(TraitKind::NotInOrder);
        }
        if self.usual_length.is_some_and(|length| length != items.len()) {
            found(TraitKind::OtherLength);
        }
        if self.row().is_some() && items.iter().any(|row| row.length() != items[0].length()) {
            found(TraitKind::Ragged);
        } else if self.is_square && !is_square(items) {
            found(TraitKind::NotSquare);
        }
    }
}
