//! The arguments of one operation as a whole, since they belong together.

use super::make::{Maker, leaves};
use super::part::collection::Layout;
use super::part::{Form, Learner, Part, Place};
use super::{sequence, shrink};
use crate::model::{Domain, Parameter, Shape, TraitId, TraitKind, Traits, Value};

const ATTEMPTS: usize = 12;
const POSITIONS: [&str; 17] = [
    "i", "j", "idx", "index", "pos", "position", "place", "at", "start", "begin", "end", "stop", "from", "to", "row",
    "col", "column",
];
const COUNTS: [&str; 5] = ["k", "n", "count", "size", "length"];
/// The names of the two ends of a range.
const ENDS: [(&str, &str); 9] = [
    ("lo", "hi"),
    ("low", "high"),
    ("lower", "upper"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("start", "end"),
    ("start", "stop"),
    ("begin", "end"),
    ("first", "last"),
];

/// A trait of two arguments, by their places.
struct Relation {
    id: TraitId,
    kind: TraitKind,
    places: (usize, usize),
}

pub struct Call {
    /// There is none for an object, or where the assignment lists the values.
    pub parts: Vec<Option<Part>>,
    relations: Vec<Relation>,
    /// The places of two arrays that one parameter gives the length of.
    twins: Vec<(usize, usize)>,
    pub examples: Vec<Vec<Value>>,
    /// The place of the argument that a method puts into its object.
    pub put: Option<usize>,
    /// The places of the arguments that say where.
    pub positions: Vec<usize>,
}

/// The words of a name such as `startIndex` or `row_2`.
fn words(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|it| [it.is_uppercase().then_some('_'), Some(it.to_ascii_lowercase())])
        .flatten()
        .collect();
    spaced.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn is_named(parameter: &Parameter, names: &[&str]) -> bool {
    words(&parameter.name).iter().any(|word| names.contains(&word.as_str()))
}

fn is_whole_number(part: &Part) -> bool {
    matches!(&part.form, Form::Number(number) if !number.is_real)
}

/// Those that there are, each with its place.
fn known(parts: &[Option<Part>]) -> Vec<(usize, &Part)> {
    parts.iter().enumerate().filter_map(|(at, part)| Some((at, part.as_ref()?))).collect()
}

fn is_sequence(part: &Part) -> bool {
    match &part.form {
        Form::Collection(collection) => !matches!(collection.layout, Layout::Keyed { .. }),
        Form::Text(text) => !text.is_char && text.length != Some(1) && part.vocabulary.is_none(),
        Form::Either(options) => options.iter().any(is_sequence),
        _ => false,
    }
}

fn length(part: &Part, value: &Value) -> usize {
    if let Form::Collection(collection) = &part.form { collection.layout.items(value).len() } else { value.length() }
}

impl Call {
    /// `samples` gives the values that the examples have for a parameter.
    pub fn new(
        learner: &mut Learner<'_>,
        parameters: &[Parameter],
        samples: &[Vec<&Value>],
        examples: Vec<Vec<Value>>,
    ) -> Self {
        let mut parts = Vec::new();
        let mut positions = Vec::new();
        for (place, (parameter, samples)) in parameters.iter().zip(samples).enumerate() {
            let Domain::Shaped(shape) = &parameter.domain else {
                parts.push(None);
                continue;
            };
            let mut part = learner.part(&parameter.name, shape, samples, Place::Argument);
            if is_whole_number(&part) && is_named(parameter, &POSITIONS) {
                positions.push(place);
                // The first position is the most ordinary of all.
                part.traits.retain(|(kind, _)| *kind != TraitKind::Zero);
            }
            parts.push(Some(part));
        }
        let is_put = |at: &usize| {
            let is_length = matches!(parameters[*at].domain, Domain::Shaped(Shape::Length { .. }));
            parts[*at].is_some() && !positions.contains(at) && !is_length
        };
        let twins = parameters
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at.min(it.as_long_as?), at.max(it.as_long_as?))))
            .collect();
        let mut call =
            Self { put: (0..parts.len()).find(is_put), positions, parts, relations: Vec::new(), twins, examples };
        call.relate(learner, parameters);
        call
    }

    fn relate(&mut self, learner: &mut Learner<'_>, parameters: &[Parameter]) {
        let known = known(&self.parts);
        let sequence = known.iter().find(|(_, part)| is_sequence(part)).map(|(at, _)| *at);
        for &(one, part) in &known {
            let mut add = |kind, other: usize, words: &str| {
                let text = words.replace("{0}", &parameters[one].name).replace("{1}", &parameters[other].name);
                self.relations.push(Relation { id: learner.id(kind, text), kind, places: (one, other) });
            };
            if let Some(list) = sequence.filter(|_| is_whole_number(part)) {
                let is_index = self.positions.contains(&one);
                if is_index {
                    add(TraitKind::AtTheEnd, list, "{0} is the length of {1}");
                }
                if is_index || is_named(&parameters[one], &COUNTS) {
                    add(TraitKind::BeyondTheEnd, list, "{0} is beyond {1}");
                }
            }
            for &(other, second) in known.iter().filter(|(other, _)| *other > one) {
                let are_texts = matches!((&part.form, &second.form), (Form::Text(_), Form::Text(_)));
                let are_lists = matches!((&part.form, &second.form), (Form::Collection(_), Form::Collection(_)));
                // Two texts are taken to be of one length only where the examples are.
                if is_sequence(part) && is_sequence(second) && (are_lists || are_texts && !self.examples.is_empty()) {
                    add(TraitKind::Longer, other, "{0} is longer than {1}");
                    add(TraitKind::Shorter, other, "{0} is shorter than {1}");
                }
                let are_ends = |(low, high): &(&str, &str)| {
                    is_named(&parameters[one], &[low]) && is_named(&parameters[other], &[high])
                };
                if matches!((&part.form, &second.form), (Form::Number(_), Form::Number(_))) && ENDS.iter().any(are_ends)
                {
                    add(TraitKind::Reversed, other, "{0} is above {1}");
                }
            }
        }
    }

    fn length_at(&self, place: usize, arguments: &[Value]) -> usize {
        self.parts[place].as_ref().map_or(0, |part| length(part, &arguments[place]))
    }

    fn holds(&self, relation: &Relation, arguments: &[Value]) -> bool {
        let (one, other) = relation.places;
        let number = arguments[one].number().unwrap_or(-1.0);
        match relation.kind {
            TraitKind::AtTheEnd => number == self.length_at(other, arguments) as f64,
            TraitKind::BeyondTheEnd => number > self.length_at(other, arguments) as f64,
            TraitKind::Reversed => arguments[other].number().is_some_and(|high| number > high),
            TraitKind::Longer => self.length_at(one, arguments) > self.length_at(other, arguments),
            _ => self.length_at(one, arguments) < self.length_at(other, arguments),
        }
    }

    pub fn traits(&self, arguments: &[Value]) -> Traits {
        let mut traits: Traits = self.relations.iter().filter(|it| self.holds(it, arguments)).map(|it| it.id).collect();
        for (part, argument) in self.parts.iter().zip(arguments) {
            part.iter().for_each(|part| part.add_traits(argument, &mut traits));
        }
        traits
    }

    /// A value for one place that goes with the arguments so far, which are null where there is none yet.
    fn argument(&self, place: usize, part: &Part, arguments: &mut [Value], maker: &mut Maker<'_>) -> Value {
        let Some(relation) = self.relations.iter().find(|it| match it.kind {
            TraitKind::Longer | TraitKind::Shorter => it.places.1 == place,
            kind => it.places.0 == place && kind != TraitKind::Reversed,
        }) else {
            return self.part_of_a_text(part, arguments, maker).unwrap_or_else(|| maker.any(part));
        };
        let (first, last) = relation.places;
        let may_differ = self.relations.iter().any(|it| it.places == relation.places && (maker.allows)(it.id));
        match (&part.form, &self.parts[first]) {
            (Form::Number(_), _) if !maker.one_in(4) => {
                Value::Int(maker.random.below(self.length_at(last, arguments) + 2) as i128)
            }
            (Form::Collection(own), _) if own.grid.is_some() => match arguments[first].items() {
                rows @ [row, ..] if self.twins.contains(&relation.places) => maker.grid(own, rows.len(), row.length()),
                _ => maker.any(part),
            },
            (Form::Collection(own), _) if !may_differ || self.twins.contains(&relation.places) || maker.one_in(4) => {
                maker.fresh(part, own, Some(self.length_at(first, arguments)))
            }
            (Form::Collection(own), Some(whole @ Part { form: Form::Collection(other), .. }))
                if part.holds(&arguments[first]) && !maker.one_in(3) =>
            {
                let value = maker.part_of(part, own, &other.layout.items(&arguments[first]));
                if maker.one_in(3) && other.fixed_length.is_none() {
                    let items = sequence::after_a_false_start(&own.layout.items(&value), maker.random);
                    arguments[first] = maker.arranged(whole, other, items, Vec::new());
                }
                value
            }
            _ => self.part_of_a_text(part, arguments, maker).unwrap_or_else(|| maker.any(part)),
        }
    }

    /// Sometimes a text, a character or a byte that is made from a part of an earlier text.
    fn part_of_a_text(&self, part: &Part, arguments: &mut [Value], maker: &mut Maker<'_>) -> Option<Value> {
        if matches!(&part.form, Form::Number(number) if number.is_byte) {
            let bytes = arguments.iter().find_map(|it| if let Value::Text(bytes) = it { Some(bytes) } else { None })?;
            return maker.random.pick(bytes).map(|byte| Value::Int((*byte).into())).filter(|_| maker.one_in(2));
        }
        let Form::Text(text) = &part.form else { return None };
        let whole = arguments
            .iter_mut()
            .find(|it| matches!(it, Value::Text(bytes) if bytes.len() > 1))
            .filter(|_| maker.one_in(2))?;
        let characters: Vec<char> = whole.characters()?.chars().collect();
        let mut taken =
            sequence::part_of(&characters, maker.random, &mut |random| characters[random.below(characters.len())]);
        taken.truncate(if text.is_char { 1 } else { text.length.unwrap_or(usize::MAX) });
        if taken.len() > 1 && maker.one_in(4) {
            *whole = Value::text(&String::from_iter(sequence::after_a_false_start(&taken, maker.random)));
        }
        Some(text.value(&String::from_iter(taken))).filter(|_| characters.iter().all(char::is_ascii))
    }

    fn attempt(&self, parameters: &[Parameter], maker: &mut Maker<'_>) -> Vec<Value> {
        let mut arguments = vec![Value::Null; parameters.len()];
        let mut places: Vec<usize> = (0..parameters.len()).collect();
        // Collections come first, so that what is looked for can be taken from them.
        places.sort_by_key(|at| {
            !self.parts[*at].as_ref().is_some_and(|part| is_sequence(part) || matches!(part.form, Form::Collection(_)))
        });
        for place in places {
            arguments[place] = match &self.parts[place] {
                Some(part) => self.argument(place, part, &mut arguments, maker),
                None => maker.random.pick(parameters[place].values()).cloned().unwrap_or(Value::Null),
            };
            leaves(&arguments[place], &mut maker.used);
        }
        arguments
    }

    fn variation(&self, base: &[Value], maker: &mut Maker<'_>) -> Vec<Value> {
        let mut arguments = base.to_vec();
        base.iter().for_each(|argument| leaves(argument, &mut maker.used));
        let places = known(&self.parts);
        for _ in 0..=maker.random.below(4) / 2 {
            if let Some(&(place, part)) = maker.random.pick(&places) {
                arguments[place] = maker.varied(part, &arguments[place]);
            }
        }
        arguments
    }

    /// Arguments with only allowed traits, near `base` if there is one. Objects are left as null.
    pub fn make(&self, parameters: &[Parameter], base: Option<&[Value]>, maker: &mut Maker<'_>) -> Option<Vec<Value>> {
        let used = maker.used.len();
        for _ in 0..ATTEMPTS {
            maker.used.truncate(used);
            let example = maker.random.pick(&self.examples).filter(|_| maker.random.below(3) == 0);
            let arguments = match base.or(example.map(Vec::as_slice)) {
                Some(base) => self.variation(base, maker),
                None => self.attempt(parameters, maker),
            };
            if self.have_one_length(&arguments) && self.traits(&arguments).into_iter().all(maker.allows) {
                return Some(arguments);
            }
        }
        None
    }

    /// Whether the arrays that share a length have it. Grids share their width too.
    pub fn have_one_length(&self, arguments: &[Value]) -> bool {
        let size = |place: usize| {
            let is_grid =
                matches!(&self.parts[place], Some(Part { form: Form::Collection(it), .. }) if it.grid.is_some());
            (arguments[place].length(), arguments[place].items().first().filter(|_| is_grid).map(Value::length))
        };
        self.twins.iter().all(|(one, other)| size(*one) == size(*other))
    }

    /// Whether each argument is of its parameter's type.
    pub fn takes(&self, arguments: &[Value]) -> bool {
        self.parts.len() == arguments.len() && known(&self.parts).iter().all(|(at, part)| part.holds(&arguments[*at]))
    }

    /// Whether a set or a map holds a key twice.
    fn repeats_a_key(&self, arguments: &[Value]) -> bool {
        let repeats = |part: &Part, items| matches!(&part.form, Form::Collection(it) if it.repeats_a_key(items));
        known(&self.parts).iter().any(|(at, part)| repeats(part, arguments[*at].items()))
    }

    pub fn simpler(&self, arguments: &[Value]) -> Vec<Vec<Value>> {
        let with = |place: usize, new: Value| sequence::with(arguments, place, new);
        let mut all = Vec::new();
        for (place, part) in known(&self.parts) {
            all.extend(shrink::simpler(part, &arguments[place]).into_iter().map(|new| with(place, new)));
        }
        for (place, objects) in arguments.iter().enumerate().filter(|(_, it)| !it.slots().is_empty()) {
            let items = objects.items();
            all.extend((0..items.len()).map(|at| with(place, Value::List(sequence::without(items, at)))));
        }
        // Two lists of one length lose an item together, and so do a list and a position in it.
        for Relation { places: (one, other), .. } in &self.relations {
            let shorter = |place: usize, at: usize| match &arguments[place] {
                Value::Int(number) => Some(Value::Int(number - 1)).filter(|_| *number > 0),
                Value::List(items) if at < items.len() => Some(Value::List(sequence::without(items, at))),
                Value::Text(text) if at < text.len() && text.is_ascii() => {
                    Some(Value::Text(sequence::without(text, at)))
                }
                _ => None,
            };
            for at in 0..arguments[*other].length().min(ATTEMPTS) {
                if let Some((first, second)) = shorter(*one, at).zip(shorter(*other, at)) {
                    let mut both = with(*one, first);
                    both[*other] = second;
                    all.push(both);
                }
            }
        }
        let mut present = Vec::new();
        arguments.iter().for_each(|argument| leaves(argument, &mut present));
        for old in present.iter().filter(|old| present.iter().filter(|other| other == old).count() > 1).take(ATTEMPTS) {
            let plain = [Value::Int(1), Value::Int(2), Value::Int(3), Value::text("a"), Value::text("b")];
            for new in plain.iter().filter(|new| std::mem::discriminant(*new) == std::mem::discriminant(old)) {
                all.push(arguments.iter().map(|argument| shrink::replaced(argument, old, new)).collect());
            }
        }
        all.retain(|other| self.takes(other) && !self.repeats_a_key(other) && self.have_one_length(other));
        all
    }
}
