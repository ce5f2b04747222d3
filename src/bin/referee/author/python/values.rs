//! Makes values in the shape of the examples.

use pieces::Random;

use super::clues::Clues;
use super::{edges, forms};
use crate::languages::python::literal;
use crate::model::{Tag, Value};

const LONGEST_LIST: usize = 7;
const LONGEST_TEXT: usize = 8;
/// Numbers up to this are tried even where the examples are smaller.
const SMALL: i128 = 12;

pub struct Maker<'a> {
    clues: &'a Clues,
    random: Random,
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Argument,
    /// In a list that is an argument.
    Item,
    Deeper,
}

pub fn is_same_kind(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Tagged(one, _), Value::Tagged(other, _)) => one == other,
        _ => std::mem::discriminant(one) == std::mem::discriminant(other),
    }
}

pub fn with_items(like: &Value, mut items: Vec<Value>) -> Value {
    let Value::Tagged(tag, _) = like else { return Value::List(items) };
    if *tag == Tag::Set || *tag == Tag::Dict {
        let mut keys = Vec::new();
        items.retain(|item| {
            let key = if *tag == Tag::Dict { item.items().first().cloned() } else { Some(item.clone()) };
            let is_new = !keys.contains(&key);
            keys.push(key);
            is_new
        });
    }
    Value::Tagged(*tag, items)
}

pub fn text_of(value: &Value) -> String {
    if let Value::Text(bytes) = value { String::from_utf8_lossy(bytes).into_owned() } else { String::new() }
}

/// Whether each place of these containers has a meaning of its own, as in a `(name, age)` pair.
pub fn are_records(samples: &[&Value], place: Place) -> bool {
    let first = samples[0].items();
    let is_mixed = |items: &[Value]| {
        items.iter().any(|it| {
            !is_same_kind(it, &items[0])
                && !matches!((it, &items[0]), (Value::Int(_) | Value::Real(_), Value::Int(_) | Value::Real(_)))
        })
    };
    if first.is_empty() || samples.iter().any(|it| it.items().len() != first.len()) {
        return false;
    }
    match samples[0] {
        Value::Tagged(Tag::Dict, _) => {
            let keys = |it: &Value| it.items().iter().map(|pair| pair.items().first().cloned()).collect::<Vec<_>>();
            let values: Vec<Value> = first.iter().filter_map(|pair| pair.items().last().cloned()).collect();
            samples.iter().all(|it| keys(it) == keys(samples[0])) && (samples.len() > 1 || is_mixed(&values))
        }
        Value::Tagged(Tag::Set, _) => false,
        Value::Tagged(Tag::Tuple, _) => first.len() <= 4 || place != Place::Argument || is_mixed(first),
        _ => place != Place::Argument && samples.len() > 1,
    }
}

/// Whether the samples are boards or square matrices. One of two by two may be so by chance.
pub fn are_square(samples: &[&Value]) -> bool {
    let is_square = |it: &&Value| {
        let Value::List(rows) = it else { return false };
        rows.len() > 1 && rows.iter().all(|row| matches!(row, Value::List(cells) if cells.len() == rows.len()))
    };
    samples.iter().all(is_square) && (samples.len() > 1 || samples[0].items().len() > 2)
}

impl<'a> Maker<'a> {
    pub fn new(clues: &'a Clues, seed: u64) -> Self {
        Self { clues, random: Random::new(seed) }
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.below(count) == 0
    }

    fn any<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        self.random.pick(items).cloned()
    }

    fn integer(&mut self, base: i128, samples: &[&Value], place: Place) -> i128 {
        let whole = |value: &Value| if let Value::Int(number) = value { Some(*number) } else { None };
        let known: Vec<i128> = samples.iter().filter_map(|it| whole(it)).collect();
        let constants: Vec<i128> = self.clues.numbers.iter().filter_map(whole).collect();
        let least = known.iter().fold(0, |a, b| a.min(*b));
        let most = known.iter().fold(0, |a, b| a.max(*b));
        let is_signed = least < 0 || self.clues.handles_negatives || place == Place::Item;
        if place != Place::Argument && most <= 1 && least == 0 && known.len() > 3 {
            return self.random.below(2) as i128;
        }
        let step = self.random.below(3) as i128 - 1;
        let number = match (self.random.below(8), self.any(&constants)) {
            (0 | 1, Some(constant)) => constant + step,
            (0..=2, _) => base.saturating_add(step),
            (3 | 4, _) => least + self.random.below((most - least).clamp(1, 1 << 40) as usize) as i128,
            (5, _) if is_signed => -1 - self.random.below(5) as i128,
            _ if place == Place::Deeper => self.random.below(most.clamp(1, SMALL) as usize + 1) as i128,
            _ => self.random.below(SMALL as usize + 1) as i128,
        };
        if is_signed { number } else { number.max(0) }
    }

    fn real(&mut self, base: f64, samples: &[&Value], place: Place) -> f64 {
        let is_negative = |it: &&Value| matches!(it, Value::Real(real) if f64::from(*real) < 0.0);
        let is_signed = samples.iter().any(is_negative) || self.clues.handles_negatives || place == Place::Item;
        let step = [-0.5, -0.125, 0.0, 0.125, 0.5][self.random.below(5)];
        let number = match (self.random.below(6), self.any(&self.clues.numbers)) {
            (0 | 1, Some(Value::Int(constant))) => constant as f64 + step,
            (0 | 1, Some(Value::Real(constant))) => f64::from(constant) + step,
            (0..=2, _) => base * [0.5, 0.25, 2.0, 1.5][self.random.below(4)],
            (3, _) if is_signed => -base.abs() + step,
            _ => self.random.below(40) as f64 / 4.0,
        };
        if is_signed { number } else { number.abs() }
    }

    /// A text is made of lines, of words or of characters, as its samples are.
    fn text(&mut self, base: &str, samples: &[&Value], place: Place) -> String {
        let all: Vec<String> = samples.iter().map(|it| text_of(it)).collect();
        let is_inner = place != Place::Argument;
        let is_even = all.len() > 1 && all.iter().all(|it| it.chars().count() == base.chars().count());
        match self.random.below(8) {
            0 if !is_inner || all.iter().any(|it| self.clues.texts.contains(it)) => {
                if let Some(constant) = self.any(&self.clues.texts) {
                    return constant;
                }
            }
            1 if self.clues.handles_case => {
                return if self.one_in(2) { base.to_uppercase() } else { base.to_lowercase() };
            }
            2..=5 if is_inner => return base.to_owned(),
            _ => {}
        }
        let separator =
            ["\n", " ", ","].into_iter().find(|it| base.contains(it) && !is_even && !self.one_in(4)).unwrap_or("");
        let split =
            |text: &str| text.split(separator).filter(|it| !it.is_empty()).map(str::to_owned).collect::<Vec<_>>();
        let mut known: Vec<String> = all.iter().flat_map(|text| split(text)).collect();
        if separator.is_empty() && !is_even && self.one_in(3) {
            known.extend(self.clues.texts.iter().filter(|it| it.len() <= 32).flat_map(|text| split(text)));
        }
        if separator.is_empty() && !is_inner {
            known.extend(self.clues.characters.iter().map(char::to_string));
        }
        let mut pieces = split(base);
        if is_even && is_inner || self.one_in(4) {
            let at = self.random.below(pieces.len().max(1));
            if let Some((old, new)) = pieces.get_mut(at).zip(self.any(&known)) {
                *old = new;
            }
        } else {
            pieces = self.sequence(&pieces, LONGEST_TEXT, &mut |maker| maker.any(&known));
        }
        if pieces.is_empty() && is_inner { base.to_owned() } else { pieces.join(separator) }
    }

    /// Another length, order or choice of items, or one with repeats.
    fn sequence<T: Clone + Ord>(
        &mut self,
        base: &[T],
        longest: usize,
        new: &mut dyn FnMut(&mut Self) -> Option<T>,
    ) -> Vec<T> {
        let mut items = base.to_vec();
        let at = self.random.below(items.len().max(1));
        match self.random.below(12) {
            0 => self.random.shuffle(&mut items),
            1 => items.reverse(),
            2 if !items.is_empty() => _ = items.remove(at),
            3 if !items.is_empty() => items.insert(self.random.below(items.len() + 1), items[at].clone()),
            4 => drop(items.splice(at..at, new(self))),
            5 => items.truncate(at + 1),
            kind => {
                let length = 1 + self.random.below(longest);
                items = (0..length).filter_map(|_| new(self)).collect();
                match kind {
                    6 | 7 => items.sort(),
                    8 if length > 1 => {
                        items = (0..length).filter_map(|_| self.any(&items[..items.len().min(2)])).collect()
                    }
                    _ => {}
                }
            }
        }
        items
    }

    fn record(&mut self, base: &Value, samples: &[&Value]) -> Value {
        let mut items = base.items().to_vec();
        let cells: Vec<&Value> = samples.iter().flat_map(|it| it.items()).collect();
        let are_bits = cells.iter().all(|cell| matches!(cell, Value::Int(0 | 1)));
        for (at, item) in items.iter_mut().enumerate() {
            let column = if are_bits { cells.clone() } else { samples.iter().map(|it| &it.items()[at]).collect() };
            *item = if matches!(base, Value::Tagged(Tag::Dict, _)) {
                let values: Vec<&Value> = column.iter().filter_map(|pair| pair.items().last()).collect();
                Value::List(vec![item.items()[0].clone(), self.like(&values, Place::Deeper)])
            } else {
                self.like(&column, Place::Deeper)
            };
        }
        with_items(base, items)
    }

    fn container(&mut self, base: &Value, samples: &[&Value], place: Place) -> Value {
        if are_records(samples, place) {
            return self.record(base, samples);
        }
        let rows = base.items();
        let is_table = rows.len() > 1
            && rows.iter().all(|row| {
                matches!(row, Value::List(_) | Value::Text(_))
                    && row.items().len() + text_of(row).len() == rows[0].items().len() + text_of(&rows[0]).len()
            });
        let is_dict = matches!(base, Value::Tagged(Tag::Dict, _));
        // The rows of a table come from that table alone, so that they keep one width.
        let known: Vec<&Value> = if is_table && !is_dict {
            rows.iter().collect()
        } else {
            samples.iter().flat_map(|it| it.items()).collect()
        };
        let inner = if place == Place::Argument && !is_dict { Place::Item } else { Place::Deeper };
        let mut new = |maker: &mut Self| {
            let first = *known.first()?;
            Some(if is_dict { maker.record(first, &known) } else { maker.like(&known, inner) })
        };
        if are_square(samples) {
            return with_items(base, rows.iter().filter_map(|_| new(self)).collect());
        }
        let longest = if place == Place::Argument { LONGEST_LIST } else { LONGEST_LIST / 2 };
        with_items(base, self.sequence(rows, longest, &mut new))
    }

    fn near(&mut self, base: &Value, samples: &[&Value], place: Place) -> Value {
        let alike: Vec<&Value> = samples.iter().copied().filter(|it| is_same_kind(it, base)).collect();
        if let Some(well_formed) = forms::values(&alike, self.clues).and_then(|all| self.any(&all))
            && (!self.clues.checks_form || self.one_in(2))
        {
            return well_formed;
        }
        match base {
            _ if self.clues.is_file_name(base) => base.clone(),
            Value::Bool(_) => Value::Bool(self.one_in(2)),
            Value::Int(number) => Value::Int(self.integer(*number, &alike, place)),
            Value::Real(real) => Value::Real(self.real((*real).into(), &alike, place).into()),
            Value::Text(_) => literal::text(&self.text(&text_of(base), &alike, place)),
            Value::Tagged(Tag::Code, _) => base.clone(),
            Value::List(_) | Value::Tagged(..) => self.container(base, &alike, place),
            _ => base.clone(),
        }
    }

    fn like(&mut self, samples: &[&Value], place: Place) -> Value {
        self.any(samples).map_or(Value::Null, |base| self.near(base, samples, place))
    }

    /// An argument that is close to one of the samples.
    pub fn variation(&mut self, base: &Value, samples: &[&Value]) -> Value {
        self.near(base, samples, Place::Argument)
    }

    /// The samples, the edge cases and then others, until there are `count`. The plainest come first.
    pub fn values(&mut self, samples: &[&Value], count: usize) -> Vec<Value> {
        let mut wanted: Vec<Value> = samples.iter().copied().cloned().collect();
        wanted.extend(edges::of(samples, self.clues, count));
        let mut values: Vec<Value> = Vec::new();
        let needed = wanted.len();
        wanted.extend((0..20 * count).map(|_| self.like(samples, Place::Argument)));
        for (place, value) in wanted.into_iter().enumerate() {
            if (place < needed || values.len() < count) && !values.contains(&value) {
                values.push(value);
            }
        }
        values.sort_by_key(|value| (value.size(), literal::spell(value).len()));
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(samples: &[&str], clues: &Clues, seed: u64) -> Vec<Value> {
        let samples: Vec<Value> = samples.iter().map(|it| literal::parse(it).unwrap()).collect();
        Maker::new(clues, seed).values(&samples.iter().collect::<Vec<_>>(), 60)
    }

    #[test]
    fn a_list_of_pairs_stays_one_with_other_lengths_and_with_ties() {
        for seed in 0..20 {
            let lists = values(&["[('ann', 20), ('bo', 31)]"], &Clues::default(), seed);
            for pair in lists.iter().flat_map(Value::items) {
                assert!(
                    matches!(pair, Value::Tagged(Tag::Tuple, parts) if matches!(parts[..], [Value::Text(_), Value::Int(0..)])),
                    "{pair:?}"
                );
            }
            let has_tie = |list: &Value| list.items().windows(2).any(|two| two[0].items()[1] == two[1].items()[1]);
            assert!(
                lists[0].items().is_empty() && lists.iter().any(|it| it.items().len() > 4) && lists.iter().any(has_tie)
            );
        }
    }

    #[test]
    fn a_table_keeps_one_width_and_a_record_its_keys() {
        for table in values(&["[[1, 2], [3, 4], [5, 6]]", "[[1, 2, 3], [4, 5, 6]]"], &Clues::default(), 1) {
            assert!(table.items().windows(2).all(|rows| rows[0].items().len() == rows[1].items().len()), "{table:?}");
        }
        for record in values(&["{'name': 'ann', 'age': 20}"], &Clues::default(), 1) {
            assert_eq!(
                record.items().iter().map(|pair| text_of(&pair.items()[0])).collect::<Vec<_>>(),
                ["name", "age"]
            );
        }
    }

    #[test]
    fn a_grid_of_zeros_and_ones_stays_one() {
        for grid in values(&["[[0, 1, 0], [1, 1, 0], [0, 0, 1]]"], &Clues::default(), 1) {
            assert!(grid.items().iter().flat_map(Value::items).all(|it| matches!(it, Value::Int(0 | 1))), "{grid:?}");
        }
    }

    #[test]
    fn numbers_lie_next_to_the_constants_and_are_negative_only_with_a_reason() {
        let numbers = values(&["70"], &Clues { numbers: vec![Value::Int(90)], ..Clues::default() }, 1);
        assert!([0, 89, 90, 91].map(Value::Int).iter().all(|it| numbers.contains(it)));
        assert!(numbers.iter().all(|it| matches!(it, Value::Int(0..=91))));
    }
}
