//! A parameter, or something within one, with all that is known of it and the traits that it can have.

pub mod collection;

use std::collections::BTreeSet;

use index_vec::IndexVec;

use collection::{Collection, Grid, Layout, has_repeat};

use super::infer::{self, column};
use super::number::Number;
use super::text::{Text, class_of};
use crate::model::{CallableId, Constants, Shape, Tag, Trait, TraitId, TraitKind, Traits, Value};

/// So many cells with so few different values are a board, and hold nothing else.
const CELLS_OF_A_BOARD: usize = 8;
const MOST_SYMBOLS: usize = 3;

pub struct Part {
    pub form: Form,
    /// The values that it is known to be one of, as a cell of a board is.
    pub vocabulary: Option<Vec<Value>>,
    pub traits: Vec<(TraitKind, TraitId)>,
    /// Two items of the list around it have the same value here.
    pub repeated: Option<TraitId>,
}

pub enum Form {
    OneOf(Vec<Value>),
    Number(Number),
    Text(Text),
    Collection(Box<Collection>),
    Record { fields: Vec<Part>, tag: Option<Tag> },
    Either(Vec<Part>),
}

/// Makes the parts of one callable, and gives each of their traits a number.
pub struct Learner<'a> {
    pub callable: CallableId,
    pub constants: &'a Constants,
    pub table: &'a mut IndexVec<TraitId, Trait>,
}

fn predicate(kind: TraitKind, form: &Form) -> String {
    let words = match (kind, form) {
        (TraitKind::OutOfRange, Form::Number(number)) if number.least > 0.0 => {
            return format!("is not from {} to {}", number.least, number.most);
        }
        (TraitKind::OutOfRange, Form::Number(_)) => "is large",
        (TraitKind::OutOfRange, _) => "holds a large number",
        (TraitKind::Zero, Form::Text(_)) => "holds a zero",
        (TraitKind::Zero, _) => "is zero",
        (TraitKind::Negative | TraitKind::NegativeLength, _) => "is negative",
        (TraitKind::Null, _) => "is null",
        (TraitKind::Empty, _) => "is empty",
        (TraitKind::Repeats, _) => "repeats an item",
        (TraitKind::NotInOrder, _) => "is not in order",
        (TraitKind::DigitsNotInOrder, _) => "has digits that are not in order",
        (TraitKind::SmallLetter, _) => "has a small letter",
        (TraitKind::Capital, _) => "has a capital",
        (TraitKind::Digit, _) => "has a digit",
        (TraitKind::Space, _) => "has a space",
        (TraitKind::Punctuation, _) => "has punctuation",
        (TraitKind::LooseSpace, _) => "has spaces in a row or at an end",
        (TraitKind::OtherLength, _) => "has another length",
        (TraitKind::OtherPattern, _) => "has another pattern",
        (TraitKind::OtherType, _) => "is of another type",
        (TraitKind::Signed, _) => "has a plus before a number",
        (TraitKind::Ragged, _) => "is ragged",
        (TraitKind::NotSquare, _) => "is not square",
        _ => "is an unknown value",
    };
    words.to_owned()
}

/// Where a part stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Argument,
    Field,
    Item,
    Cell,
}

impl Learner<'_> {
    /// Parts that have one name share their traits.
    pub fn id(&mut self, kind: TraitKind, text: String) -> TraitId {
        let new = Trait { callable: self.callable, kind, text };
        self.table.position(|known| *known == new).unwrap_or_else(|| self.table.push(new))
    }

    fn record(&mut self, name: &str, fields: &[(String, Shape)], samples: &[&Value]) -> Vec<Part> {
        let field = |(place, (own, shape)): (usize, &(String, Shape))| {
            let is_named_already = !own.is_empty() && name.starts_with(&format!("the {own} of"));
            let name = match own.is_empty() {
                _ if is_named_already => name.to_owned(),
                true => format!("field {} of {name}", place + 1),
                false => format!("the {own} of {name}"),
            };
            self.part(&name, shape, &column(samples, place), Place::Field)
        };
        fields.iter().enumerate().map(field).collect()
    }

    fn collection(
        &mut self,
        name: &str,
        item_shape: &Shape,
        layout: Layout,
        shape: &Shape,
        samples: &[&Value],
        place: Place,
    ) -> Form {
        let lists: Vec<Vec<Value>> = samples.iter().map(|sample| layout.items(sample)).collect();
        let items: Vec<&Value> = lists.iter().flatten().collect();
        let whole = name.strip_prefix("a row of ").or(name.strip_prefix("an item of ")).unwrap_or(name);
        let inner_place = if place == Place::Item { Place::Cell } else { Place::Item };
        let mut item = match (item_shape, &layout) {
            (Shape::Record { fields, .. }, Layout::Keyed { is_map: true }) => {
                let names = [format!("a key of {whole}"), format!("a value of {whole}")];
                let part = |at: usize| self.part(&names[at], &fields[at].1, &column(&items, at), Place::Field);
                Part::plain(Form::Record { fields: (0..2).map(part).collect(), tag: None })
            }
            (Shape::List { .. }, _) => self.part(&format!("a row of {whole}"), item_shape, &items, Place::Item),
            _ => self.part(&format!("an item of {whole}"), item_shape, &items, inner_place),
        };
        if let Form::Record { fields, .. } = &mut item.form {
            let names = match (shape, item_shape) {
                (Shape::List { .. } | Shape::Set { .. }, Shape::Record { fields, .. }) => &fields[..],
                _ => &[],
            };
            let is_map = layout == Layout::Keyed { is_map: true };
            for (at, field) in
                fields.iter_mut().enumerate().skip(usize::from(is_map)).filter(|(_, it)| it.has_many_values())
            {
                let what = match names.get(at).map(|(own, _)| own).filter(|own| !own.is_empty()) {
                    _ if is_map => "a value".to_owned(),
                    Some(own) => format!("the {own} of an item"),
                    None => format!("field {} of an item", at + 1),
                };
                field.repeated = Some(self.id(TraitKind::Repeats, format!("{name} repeats {what}")));
            }
        }
        let (tag, length) = match shape {
            Shape::List { tag, length, .. } => (*tag, *length),
            Shape::Set { tag, .. } | Shape::Map { tag, .. } => (*tag, None),
            _ => (None, None),
        };
        let mut collection = Collection::new(item, layout, tag, length, lists, place == Place::Item);
        if let Shape::Grid { is_square, .. } = shape {
            // Its type promises every size, whichever the examples have.
            (collection.is_square, collection.usual_length) = (false, None);
            if let Form::Collection(row) = &mut collection.item.form {
                row.usual_length = None;
            }
            collection.grid = Some(if *is_square { Grid::Square } else { Grid::Rectangle });
        }
        Form::Collection(collection.into())
    }

    fn form(&mut self, name: &str, shape: &Shape, samples: &[&Value], place: Place) -> Form {
        let constants = self.constants;
        match shape {
            Shape::Unknown => self.form(name, &infer::shape(samples), samples, place),
            Shape::Bool => Form::OneOf(vec![Value::Bool(false), Value::Bool(true)]),
            Shape::Int { is_signed } => Form::Number(Number::new(name, false, *is_signed, samples, constants)),
            Shape::Byte => Form::Number(Number::byte(samples, constants)),
            Shape::Real => Form::Number(Number::new(name, true, true, samples, constants)),
            Shape::Input(values) | Shape::Document(values) if samples.is_empty() => Form::OneOf(values.clone()),
            Shape::Document(_) => Form::OneOf(BTreeSet::from_iter(samples).into_iter().copied().cloned().collect()),
            Shape::Char | Shape::Text | Shape::Input(_) => {
                Form::Text(Text::new(*shape == Shape::Char, samples, constants))
            }
            Shape::Length { is_signed } => {
                Form::OneOf([Value::Null].into_iter().chain(is_signed.then_some(Value::Int(-1))).collect())
            }
            Shape::OtherType(values) => Form::OneOf(values.clone()),
            Shape::OneOf(values) => {
                let others =
                    samples.iter().copied().filter(|sample| !values.contains(sample) && values != &[Value::Null]);
                Form::OneOf(values.iter().chain(others.collect::<BTreeSet<_>>()).cloned().collect())
            }
            Shape::List { item, .. } => self.collection(name, item, Layout::Sequence, shape, samples, place),
            Shape::Grid { cell, .. } => {
                self.collection(name, &Shape::list_of((**cell).clone()), Layout::Sequence, shape, samples, place)
            }
            Shape::Set { item, .. } => {
                self.collection(name, item, Layout::Keyed { is_map: false }, shape, samples, place)
            }
            Shape::Map { key, value, .. } => {
                let pair =
                    Shape::Record { fields: [key, value].map(|it| (String::new(), (**it).clone())).into(), tag: None };
                self.collection(name, &pair, Layout::Keyed { is_map: true }, shape, samples, place)
            }
            Shape::Linked(fields) => {
                let mut data: Vec<_> =
                    fields.iter().filter_map(|(name, shape)| Some((name.clone(), shape.clone()?))).collect();
                let item = if data.len() == 1 { data.remove(0).1 } else { Shape::Record { fields: data, tag: None } };
                let layout = Layout::Linked(fields.iter().map(|(_, shape)| shape.is_none()).collect());
                self.collection(name, &item, layout, shape, samples, place)
            }
            Shape::Record { fields, tag } => Form::Record { fields: self.record(name, fields, samples), tag: *tag },
            Shape::Either(shapes) => {
                let option = |shape| {
                    let mut scratch = IndexVec::new();
                    let blank = Learner { table: &mut scratch, ..*self }.part(name, shape, &[], place);
                    let own: Vec<&Value> = samples.iter().copied().filter(|sample| blank.holds(sample)).collect();
                    self.part(name, shape, &own, place)
                };
                Form::Either(shapes.iter().map(option).collect())
            }
        }
    }

    /// The few values that a part has, where the examples or the solution show that there are no others.
    fn vocabulary(&self, form: &Form, samples: &[&Value], place: Place) -> Option<Vec<Value>> {
        let mut known: BTreeSet<Value> = samples.iter().copied().cloned().collect();
        let is_board = matches!(place, Place::Item | Place::Cell)
            && samples.len() >= CELLS_OF_A_BOARD
            && known.len() <= MOST_SYMBOLS;
        let Form::Text(text) = form else {
            return (is_board && matches!(form, Form::Number(_))).then(|| known.into_iter().collect());
        };
        let constants = &self.constants.texts;
        let words: Vec<String> = known.iter().filter_map(Value::characters).collect();
        let looks = |word: &str| {
            (word.len() == 1, word.chars().filter(|_| word.len() > 1).map(class_of).collect::<BTreeSet<_>>())
        };
        let is_alike = |constant: &&String| {
            words.iter().any(|word| looks(word) == looks(constant)) || words.is_empty() && constant.len() == 1
        };
        let named: Vec<Value> = constants.iter().filter(is_alike).map(|word| text.value(word)).collect();
        let are_all_named = words.iter().all(|word| constants.contains(word)) && named.len() > 1;
        // A few letters that the examples use again and again in one field are codes, as "M" and "F" are.
        let are_codes = place == Place::Field
            && known.len() > 1
            && samples.len() > 2 * known.len()
            && words.iter().all(|it| it.len() == 1 && it.starts_with(char::is_alphabetic));
        let is_closed =
            is_board || are_codes || are_all_named && (!words.is_empty() || text.is_char && place == Place::Cell);
        known.extend(named);
        is_closed.then(|| known.into_iter().collect())
    }

    fn kinds(form: &Form, shape: &Shape, place: Place) -> Vec<TraitKind> {
        use TraitKind::*;
        let wanted = |kinds: &[(TraitKind, bool)]| {
            kinds.iter().filter(|(_, is_wanted)| *is_wanted).map(|(kind, _)| *kind).collect()
        };
        match form {
            Form::OneOf(_) if matches!(shape, Shape::Length { .. }) => vec![NegativeLength],
            Form::OneOf(_) if matches!(shape, Shape::Input(_) | Shape::Document(_)) => vec![Empty, SmallLetter],
            Form::OneOf(_) if matches!(shape, Shape::OtherType(_)) => vec![OtherType],
            Form::Either(options) => wanted(&[(
                Null,
                options.iter().any(|it| matches!(&it.form, Form::OneOf(values) if values[..] == [Value::Null])),
            )]),
            Form::Number(_) if *shape == Shape::Byte && place != Place::Argument => Vec::new(),
            Form::Number(it) => wanted(&[
                (Zero, true),
                (Negative, it.is_signed),
                (OutOfRange, true),
                (DigitsNotInOrder, it.has_ordered_digits),
            ]),
            Form::Text(text) => text.kinds(),
            Form::Collection(it) => {
                let has_order =
                    it.is_of_keys() && place == Place::Argument && !matches!(it.layout, Layout::Keyed { .. });
                let varies = it.fixed_length.is_none();
                let rows_vary = it.row().is_some_and(|row| row.fixed_length.is_none());
                wanted(&[
                    (Empty, varies && it.grid.is_none()),
                    (Repeats, has_order),
                    (NotInOrder, has_order),
                    (OtherLength, varies && it.usual_length.is_some()),
                    (Ragged, rows_vary && it.grid.is_none()),
                    (NotSquare, it.is_square && varies),
                ])
            }
            Form::Record { .. } | Form::OneOf(_) => Vec::new(),
        }
    }

    pub fn part(&mut self, name: &str, shape: &Shape, samples: &[&Value], place: Place) -> Part {
        let form = self.form(name, shape, samples, place);
        let vocabulary = self.vocabulary(&form, samples, place);
        let kinds = if vocabulary.is_some() { vec![TraitKind::OtherValue] } else { Self::kinds(&form, shape, place) };
        let traits =
            kinds.into_iter().map(|kind| (kind, self.id(kind, format!("{name} {}", predicate(kind, &form))))).collect();
        Part { form, vocabulary, traits, repeated: None }
    }
}

impl Part {
    fn plain(form: Form) -> Self {
        Self { form, vocabulary: None, traits: Vec::new(), repeated: None }
    }

    fn has_many_values(&self) -> bool {
        match &self.form {
            Form::Record { fields, .. } => fields.iter().any(Self::has_many_values),
            form => self.vocabulary.is_none() && matches!(form, Form::Number(_) | Form::Text(_)),
        }
    }

    /// What a table holds at the bottom. Any other part is its own.
    pub fn cells(&self) -> &Self {
        if let Form::Collection(collection) = &self.form { collection.item.cells() } else { self }
    }

    pub fn id(&self, kind: TraitKind) -> Option<TraitId> {
        self.traits.iter().find(|(other, _)| *other == kind).map(|(_, id)| *id)
    }

    /// Whether a value is of its type.
    pub fn holds(&self, value: &Value) -> bool {
        match &self.form {
            Form::OneOf(values) => values.contains(value),
            Form::Number(number) => number.holds(value),
            Form::Text(text) => text.holds(value),
            Form::Collection(it) => it.holds(value) && it.layout.items(value).iter().all(|item| it.item.holds(item)),
            Form::Record { fields, tag } => {
                let has_tag = if let Value::Tagged(own, _) = value { Some(*own) == *tag } else { tag.is_none() };
                let items = value.items();
                has_tag
                    && items.len() == fields.len()
                    && fields.iter().zip(items).all(|(field, item)| field.holds(item))
            }
            Form::Either(options) => options.iter().any(|option| option.holds(value)),
        }
    }

    /// Adds the traits of a value, and of all that it holds.
    pub fn add_traits(&self, value: &Value, traits: &mut Traits) {
        let mut found = |kind| traits.extend(self.id(kind));
        if self.vocabulary.as_ref().is_some_and(|known| !known.contains(value)) {
            found(TraitKind::OtherValue);
        }
        match &self.form {
            Form::OneOf(_) if self.id(TraitKind::OtherType).is_some() => found(TraitKind::OtherType),
            Form::OneOf(_) => match value {
                Value::Int(..0) => found(TraitKind::NegativeLength),
                Value::Text(text) if text.trim_ascii().is_empty() => found(TraitKind::Empty),
                Value::Text(text) if text.iter().any(u8::is_ascii_alphabetic) => found(TraitKind::SmallLetter),
                _ => {}
            },
            Form::Number(number) => number.traits(value, &mut found),
            Form::Text(text) => text.traits(value, &mut found),
            Form::Collection(collection) => {
                let items = collection.layout.items(value);
                collection.traits(&items, &mut found);
                items.iter().for_each(|item| collection.item.add_traits(item, traits));
                if let Form::Record { fields, .. } = &collection.item.form {
                    let repeats = |place: usize| has_repeat(items.iter().filter_map(|item| item.items().get(place)));
                    for (place, field) in fields.iter().enumerate() {
                        traits.extend(field.repeated.filter(|_| repeats(place)));
                    }
                }
            }
            Form::Record { fields, .. } => {
                fields.iter().zip(value.items()).for_each(|(field, item)| field.add_traits(item, traits))
            }
            Form::Either(_) if *value == Value::Null => found(TraitKind::Null),
            Form::Either(options) => {
                options.iter().find(|it| it.holds(value)).into_iter().for_each(|it| it.add_traits(value, traits))
            }
        }
    }
}
