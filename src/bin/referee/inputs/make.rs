//! Makes and varies values that have only the allowed traits.

use pieces::Random;

use super::part::collection::{Collection, Grid, Layout};
use super::part::{Form, Part};
use super::{Allows, sequence};
use crate::model::{TraitKind, Traits, Value};

const ATTEMPTS: usize = 24;
const ATTEMPTS_AT_A_CONTAINER: usize = 4;
const LENGTHS: [usize; 16] = [0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 9];
/// A longer example is tried as it is, and only a part of it is varied.
const LONGEST_VARIED: usize = 40;

pub struct Maker<'a> {
    pub random: &'a mut Random,
    pub allows: Allows<'a>,
    /// The numbers and texts that the call has so far. Searches find things when these are used again.
    pub used: Vec<Value>,
}

pub fn leaves(value: &Value, found: &mut Vec<Value>) {
    match value {
        Value::Int(_) | Value::Real(_) | Value::Text(_) | Value::Char(_) => found.push(value.clone()),
        _ if value.is_container() => value.items().iter().take(LONGEST_VARIED).for_each(|item| leaves(item, found)),
        _ => {}
    }
}

/// A kind that is no trait of the part is always allowed.
fn kinds_allowed(part: &Part, allows: Allows<'_>) -> impl Fn(TraitKind) -> bool {
    move |kind| part.id(kind).is_none_or(allows)
}

impl Maker<'_> {
    pub fn one_in(&mut self, count: usize) -> bool {
        self.random.below(count) == 0
    }

    fn allows_kind(&self, part: &Part, kind: TraitKind) -> bool {
        kinds_allowed(part, self.allows)(kind)
    }

    pub fn accepts(&self, part: &Part, value: &Value) -> bool {
        let mut traits = Traits::new();
        part.add_traits(value, &mut traits);
        traits.into_iter().all(self.allows)
    }

    /// The first value that `attempt` gives with only allowed traits, or else its last.
    fn first_allowed(&mut self, part: &Part, attempt: impl Fn(&mut Self) -> Value) -> Value {
        // What a container holds has had attempts of its own, and they would multiply.
        let is_container = matches!(part.form, Form::Collection(_) | Form::Record { .. } | Form::Either(_));
        for _ in 1..if is_container { ATTEMPTS_AT_A_CONTAINER } else { ATTEMPTS } {
            let value = attempt(self);
            if self.accepts(part, &value) {
                return value;
            }
        }
        attempt(self)
    }

    pub fn any(&mut self, part: &Part) -> Value {
        self.first_allowed(part, |maker| maker.attempt(part))
    }

    pub fn varied(&mut self, part: &Part, base: &Value) -> Value {
        self.first_allowed(part, |maker| maker.variation(part, base))
    }

    fn attempt(&mut self, part: &Part) -> Value {
        if let Some(known) =
            part.vocabulary.as_ref().filter(|_| !self.allows_kind(part, TraitKind::OtherValue) || !self.one_in(8))
        {
            return known[self.random.below(known.len())].clone();
        }
        if self.one_in(2)
            && let Some(used) = self.random.pick(&self.used).filter(|used| part.holds(used)).cloned()
        {
            return match &part.form {
                Form::Number(number) => number.beside(used.number().unwrap_or_default(), self.random),
                _ => used,
            };
        }
        match &part.form {
            Form::OneOf(values) => values[self.random.below(values.len())].clone(),
            Form::Number(number) => number.any(self.random),
            Form::Text(text) => text.any(&kinds_allowed(part, self.allows), self.random),
            Form::Collection(collection) => {
                match self.random.pick(&collection.samples).filter(|_| self.random.below(4) == 0) {
                    Some(sample) => self.edited(part, collection, sample),
                    None => self.fresh(part, collection, None),
                }
            }
            Form::Record { fields, tag } => Value::holding(*tag, fields.iter().map(|field| self.any(field)).collect()),
            Form::Either(options) => {
                let is_null = |option: &Part| option.holds(&Value::Null) && !matches!(option.form, Form::Collection(_));
                let is_rare = |option: &Part| is_null(option) || option.id(TraitKind::OtherType).is_some();
                let chosen: Vec<&Part> = options.iter().filter(|option| !is_rare(option) || self.one_in(3)).collect();
                let option = self.random.pick(&chosen).copied().unwrap_or(&options[0]);
                self.attempt(option)
            }
        }
    }

    fn variation(&mut self, part: &Part, base: &Value) -> Value {
        match &part.form {
            Form::Number(number) if part.vocabulary.is_none() && self.one_in(2) => {
                number.beside(base.number().unwrap_or_default(), self.random)
            }
            Form::Text(text) if part.vocabulary.is_none() => {
                text.varied(&base.characters().unwrap_or_default(), &kinds_allowed(part, self.allows), self.random)
            }
            Form::Collection(collection) => self.edited(part, collection, &collection.layout.items(base)),
            Form::Record { fields, tag } if part.holds(base) && !fields.is_empty() => {
                let mut items = base.items().to_vec();
                let place = self.random.below(fields.len());
                items[place] = self.varied(&fields[place], &items[place]);
                Value::holding(*tag, items)
            }
            Form::Either(options) => match options.iter().find(|option| option.holds(base)) {
                Some(option) if !self.one_in(8) => self.variation(option, base),
                _ => self.attempt(part),
            },
            _ => self.attempt(part),
        }
    }

    fn length(&mut self, part: &Part, collection: &Collection) -> usize {
        let usual =
            collection.usual_length.filter(|_| !self.allows_kind(part, TraitKind::OtherLength) || self.one_in(2));
        let length = collection.fixed_length.or(usual).unwrap_or_else(|| LENGTHS[self.random.below(LENGTHS.len())]);
        if length == 0 && !self.allows_kind(part, TraitKind::Empty) { 2 } else { length }
    }

    /// A few items to choose from. Making them first lets an edit draw on them with nothing but random numbers.
    fn stock(&mut self, item: &Part, count: usize) -> Vec<Value> {
        (0..count.max(3)).map(|_| self.any(item)).collect()
    }

    pub fn fresh(&mut self, part: &Part, collection: &Collection, length: Option<usize>) -> Value {
        let length = length.unwrap_or_else(|| self.length(part, collection));
        if let Some(row) = collection.row() {
            let mut height = if collection.is_sized() { length } else { length.min(4) };
            let is_square = collection.is_square && (!self.allows_kind(part, TraitKind::NotSquare) || self.one_in(2));
            let width = self.length(&collection.item, row);
            let width = if row.is_sized() { width } else { width.min(5) };
            if is_square && collection.fixed_length.is_none() {
                height = width;
            }
            if let Some(grid) = collection.grid {
                let height = height.max(1);
                return self.grid(collection, height, if grid == Grid::Square { height } else { width.max(1) });
            }
            let is_ragged = part.id(TraitKind::Ragged).is_some_and(self.allows) && self.one_in(2);
            let rows =
                (0..height).map(|_| self.fresh(&collection.item, row, Some(width).filter(|_| !is_ragged))).collect();
            return collection.value(rows, None);
        }
        // Some lists hold only negative numbers, which shows a search for the largest that starts from 0.
        let mut stock = self.stock(&collection.item, 2 * length);
        if self.one_in(6) && stock.iter().any(|item| item.number().is_some_and(|it| it < 0.0)) {
            stock.retain(|item| item.number().is_some_and(|it| it < 0.0));
        }
        let mut next = stock.iter().cycle().cloned();
        let items = sequence::fresh(length, self.random, &mut |_| next.next().unwrap_or(Value::Null));
        self.arranged(part, collection, items, stock)
    }

    pub fn grid(&mut self, table: &Collection, height: usize, width: usize) -> Value {
        let Some(row) = table.row() else { return Value::Null };
        let mut cells = || (0..width).map(|_| self.any(&row.item)).collect();
        table.value((0..height).map(|_| row.value(cells(), None)).collect(), None)
    }

    /// The same rows with one cell varied, so that they keep their length.
    fn edited_grid(&mut self, table: &Collection, row: &Collection, rows: &[Value]) -> Value {
        let mut rows = rows.to_vec();
        let at = self.random.below(rows.len());
        let mut cells = rows[at].items().to_vec();
        let place = self.random.below(cells.len());
        cells[place] = self.varied(&row.item, &cells[place]);
        rows[at] = row.value(cells, None);
        table.value(rows, None)
    }

    fn edited(&mut self, part: &Part, collection: &Collection, items: &[Value]) -> Value {
        if let Some((grid, row)) = collection.grid.zip(collection.row()) {
            return match grid.holds(items) && !self.one_in(4) {
                true => self.edited_grid(collection, row, items),
                false => self.fresh(part, collection, None),
            };
        }
        let is_sized = collection.is_sized();
        let mut items = items[..if is_sized { items.len() } else { items.len().min(LONGEST_VARIED) }].to_vec();
        if items.is_empty() {
            return self.fresh(part, collection, None);
        }
        let stock = self.stock(&collection.item, 3);
        if is_sized || self.one_in(2) {
            for _ in 0..=self.random.below(2) {
                let place = self.random.below(items.len());
                items[place] = self.varied(&collection.item, &items[place]);
            }
        } else {
            items = sequence::edited(&items, self.random, &mut |random| stock[random.below(stock.len())].clone());
        }
        self.arranged(part, collection, items, stock)
    }

    /// A collection that is made from a part of another.
    pub fn part_of(&mut self, part: &Part, collection: &Collection, whole: &[Value]) -> Value {
        let stock = self.stock(&collection.item, 3);
        let items = sequence::part_of(whole, self.random, &mut |random| stock[random.below(stock.len())].clone());
        self.arranged(part, collection, items, stock)
    }

    /// Takes out the repeats and the disorder that are not allowed. `spare` items take the place of repeats.
    pub fn arranged(&mut self, part: &Part, collection: &Collection, items: Vec<Value>, spare: Vec<Value>) -> Value {
        let is_unique =
            matches!(collection.layout, Layout::Keyed { .. }) || !self.allows_kind(part, TraitKind::Repeats);
        let unique_fields: Vec<usize> = match &collection.item.form {
            Form::Record { fields, .. } => {
                (0..fields.len()).filter(|at| !fields[*at].repeated.is_none_or(self.allows)).collect()
            }
            _ => Vec::new(),
        };
        let clash = |one: &Value, other: &Value| {
            is_unique && collection.key(one) == collection.key(other)
                || unique_fields.iter().any(|at| one.items().get(*at) == other.items().get(*at))
        };
        let length = items.len();
        let mut kept: Vec<Value> = Vec::new();
        for item in items.into_iter().chain(spare) {
            if kept.len() < length && !kept.iter().any(|other| clash(other, &item)) {
                kept.push(item);
            }
        }
        while collection.fixed_length.is_some_and(|fixed| kept.len() < fixed) {
            kept.push(self.any(&collection.item));
        }
        kept.truncate(collection.fixed_length.unwrap_or(usize::MAX));
        if !self.allows_kind(part, TraitKind::NotInOrder) || collection.is_of_keys() && self.one_in(6) {
            collection.sort(&mut kept);
        }
        collection.value(kept, Some(self.random))
    }
}
