//! Compares many results of a random function with those of another, which may draw its numbers in another way.
//!
//! Each draw makes some facts true, such as "it holds a 6". Two functions differ if a fact is true far more often of one.
//! The draws come in batches, and how far the solution's own batches are apart sets the margin for each fact.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Tag, Value};

/// Chance gives this much evidence for one fact less than once in 10^12 comparisons.
const ENOUGH_EVIDENCE: f64 = 28.0;
/// Shares that are nearer than this are roughly the same, unless one of them is never or always.
const ROUGHLY: f64 = 0.08;
/// The margin is this many times the distance between the solution's furthest batches, if that is more.
const SPREADS: f64 = 2.0;
const BATCHES: usize = 4;

/// A number of draws for each of the solution's batches, and then for all those of the other side.
type Counts = [f64; BATCHES + 1];

fn add_to(sum: &mut Counts, counts: Counts) {
    sum.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}

/// As expected, and as found.
fn sides(counts: Counts) -> [f64; 2] {
    [counts[..BATCHES].iter().sum(), counts[BATCHES]]
}

/// Where in a draw something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// 0 is the result, and the others are arguments as they were left.
    pub part: usize,
    /// How many containers it is in.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact<'v> {
    Kind(&'static str),
    Length(usize),
    /// The bits of the nearest `f32`, so that two right formulas give one number.
    Number(u32),
    Is(&'v Value),
    Character(u8),
    Repeats,
    /// The fingerprint of a whole container.
    Whole(u64),
    NumberUpTo(u32),
    NumberFrom(u32),
    LengthUpTo(u32),
}

impl Fact<'_> {
    /// The words that follow its subject.
    pub fn predicate(&self, spell: impl Fn(&Value) -> String) -> String {
        let number = |bits: &u32| f32::from_bits(*bits);
        match self {
            Self::Kind(kind) => format!("is {kind}"),
            Self::Length(length) => format!("has length {length}"),
            Self::Number(bits) => format!("equals {}", number(bits)),
            Self::Is(value) => format!("equals {}", spell(value)),
            Self::Character(byte) => format!("holds {}", spell(&Value::Text(vec![*byte]))),
            Self::Repeats => "holds an item twice".to_owned(),
            Self::Whole(_) => "comes out one particular way".to_owned(),
            Self::NumberUpTo(bits) => format!("is at most {}", number(bits)),
            Self::NumberFrom(bits) => format!("is at least {}", number(bits)),
            Self::LengthUpTo(length) => format!("has a length of at most {length}"),
        }
    }
}

pub struct Difference<'v> {
    pub place: Place,
    pub fact: Fact<'v>,
    /// The share of the draws of which it is true, as expected and as found.
    pub shares: [f64; 2],
}

/// What is true of one draw.
#[derive(Default)]
struct Facts<'v> {
    plain: BTreeSet<(Place, Fact<'v>)>,
    /// The least that each measure is anywhere in the draw.
    least: BTreeMap<(Place, Measure), f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Number,
    NegatedNumber,
    Length,
}

fn kind(value: &Value) -> &'static str {
    match value {
        _ if value.number().is_some_and(|it| it.fract() == 0.0) => "a whole number",
        _ if value.number().is_some() => "a fraction",
        Value::Null => "nothing",
        Value::Text(_) => "a text",
        Value::List(_) => "a list",
        Value::Tagged(Tag::Tuple, _) => "a tuple",
        Value::Tagged(Tag::Set, _) => "a set",
        Value::Tagged(Tag::Dict, _) => "a dict",
        _ => "an object",
    }
}

impl<'v> Facts<'v> {
    fn measure(&mut self, place: Place, measure: Measure, size: f32) {
        let least = self.least.entry((place, measure)).or_insert(size);
        *least = least.min(size);
    }

    /// Gives the value's fingerprint.
    fn add(&mut self, place: Place, value: &'v Value) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.plain.insert((place, Fact::Kind(kind(value))));
        if let Some(number) = value.number().map(|it| it as f32 + 0.0) {
            self.plain.insert((place, Fact::Number(number.to_bits())));
            self.measure(place, Measure::Number, number);
            self.measure(place, Measure::NegatedNumber, -number);
            number.to_bits().hash(&mut hasher);
            return hasher.finish();
        }
        self.plain.insert((place, Fact::Length(value.length())));
        self.measure(place, Measure::Length, value.length() as f32);
        if value.items().is_empty() {
            self.plain.insert((place, Fact::Is(value)));
            if let Value::Text(text) = value {
                self.plain.extend(text.iter().filter(|it| it.is_ascii()).map(|it| (place, Fact::Character(*it))));
            }
            value.hash(&mut hasher);
            return hasher.finish();
        }
        let inside = Place { depth: place.depth + 1, ..place };
        let items: Vec<u64> = value.items().iter().map(|item| self.add(inside, item)).collect();
        if BTreeSet::from_iter(&items).len() < items.len() {
            self.plain.insert((place, Fact::Repeats));
        }
        items.hash(&mut hasher);
        self.plain.extend((place.depth == 0).then(|| (place, Fact::Whole(hasher.finish()))));
        hasher.finish()
    }
}

/// How many draws each fact is true of.
#[derive(Default)]
struct Tally<'v> {
    totals: Counts,
    counts: BTreeMap<(Place, Fact<'v>), Counts>,
    measures: BTreeMap<(Place, Measure), Vec<(f32, Counts)>>,
}

impl<'v> Tally<'v> {
    fn add(&mut self, is_expected: bool, draws: &'v [Value], parts: &[usize]) {
        for (batches, values) in draws.iter().filter_map(|draw| draw.items().split_first()) {
            let mut counts = Counts::default();
            for (batch, count) in batches.items().iter().enumerate().take(BATCHES) {
                counts[if is_expected { batch } else { BATCHES }] += count.number().unwrap_or(0.0);
            }
            let mut facts = Facts::default();
            for &part in parts {
                facts.add(Place { part, depth: 0 }, values.get(part).unwrap_or(&Value::Null));
            }
            add_to(&mut self.totals, counts);
            for fact in facts.plain {
                add_to(self.counts.entry(fact).or_default(), counts);
            }
            for (measure, least) in facts.least {
                self.measures.entry(measure).or_default().push((least, counts));
            }
        }
    }

    /// Turns each size that was measured into the fact that a draw reaches it.
    fn add_thresholds(&mut self) {
        for ((place, measure), mut sizes) in std::mem::take(&mut self.measures) {
            sizes.sort_by(|one, other| one.0.total_cmp(&other.0));
            let mut so_far = Counts::default();
            for (size, counts) in sizes {
                add_to(&mut so_far, counts);
                let fact = match measure {
                    Measure::Number => Fact::NumberUpTo(size.to_bits()),
                    Measure::NegatedNumber => Fact::NumberFrom((-size).to_bits()),
                    Measure::Length => Fact::LengthUpTo(size as u32),
                };
                self.counts.insert((place, fact), so_far);
            }
        }
    }

    /// Whether the shares of a fact are further apart than the solution is from itself.
    fn is_marked(&self, counts: Counts, [expected, actual]: [f64; 2]) -> bool {
        let batches = (0..BATCHES).map(|batch| counts[batch] / self.totals[batch].max(1.0));
        let (least, most) = (batches.clone().fold(1.0, f64::min), batches.fold(0.0, f64::max));
        let is_lost = actual == 0.0 && least > 0.0 || actual == 1.0 && most < 1.0;
        let is_new = most == 0.0 || least == 1.0;
        is_lost || is_new || (expected - actual).abs() > ROUGHLY.max(SPREADS * (most - least))
    }

    /// The logarithm of how much better two chances explain the counts than one does.
    fn evidence(&self, counts: [f64; 2]) -> f64 {
        let totals = sides(self.totals);
        let pooled = (counts[0] + counts[1]) / (totals[0] + totals[1]);
        let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        let side =
            |(count, total): (f64, f64)| term(count, total * pooled) + term(total - count, total * (1.0 - pooled));
        counts.into_iter().zip(totals).map(side).sum()
    }
}

/// Makes draws of the parts of each of many runs, which take turns at the batches.
pub fn in_batches(runs: impl Iterator<Item = Vec<Value>>) -> Vec<Value> {
    let draw = |(number, parts): (usize, Vec<Value>)| {
        let counts = (0..BATCHES).map(|batch| Value::Int((batch == number % BATCHES).into()));
        Value::List([vec![Value::List(counts.collect())], parts].concat())
    };
    runs.enumerate().map(draw).collect()
}

/// The plainest fact that tells two lists of draws apart. A draw is how often it came in each batch, and then its parts.
pub fn difference<'v>(expected: &'v [Value], actual: &'v [Value]) -> Option<Difference<'v>> {
    if expected == actual {
        return None;
    }
    // A result that nobody asked for does no harm beside the arguments that were to be changed.
    let count = expected.first().map_or(0, |draw| draw.length().saturating_sub(1));
    let has_no_result = count > 1 && expected.iter().all(|draw| draw.items().get(1) == Some(&Value::Null));
    let parts: Vec<usize> = (usize::from(has_no_result)..count).collect();
    let mut tally = Tally::default();
    tally.add(true, expected, &parts);
    tally.add(false, actual, &parts);
    tally.add_thresholds();
    let differences = tally.counts.iter().filter_map(|((place, fact), counts)| {
        let (both, totals) = (sides(*counts), sides(tally.totals));
        let shares = [0, 1].map(|side| both[side] / totals[side].max(1.0));
        let differs = totals[1] <= 0.0 || tally.is_marked(*counts, shares) && tally.evidence(both) > ENOUGH_EVIDENCE;
        differs.then(|| Difference { place: *place, fact: fact.clone(), shares })
    });
    differences.min_by_key(|it| (!it.shares.contains(&0.0), it.fact.clone()))
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    fn in_batches(mut result: impl FnMut(i32) -> Value) -> Vec<Value> {
        let counts =
            |number: i32| Value::List((0..4).map(|batch| Value::Int((number / 100 == batch).into())).collect());
        (0..400).map(|number| Value::List(vec![counts(number), result(number)])).collect()
    }

    /// Each is a list of three of the faces.
    fn rolls(seed: u64, faces: &[i128]) -> Vec<Value> {
        let mut random = Random::new(seed);
        in_batches(|_| Value::List((0..3).map(|_| Value::Int(*random.pick(faces).unwrap())).collect()))
    }

    #[test]
    fn the_same_dice_never_differ_and_other_dice_always_do() {
        let expected = rolls(0, &[1, 2, 3, 4, 5, 6]);
        for seed in 1..100 {
            assert!(difference(&expected, &rolls(seed, &[6, 5, 4, 3, 2, 1])).is_none(), "{seed}");
            for faces in [&[1, 2, 3, 4, 5][..], &[0, 1, 2, 3, 4, 5, 6], &[1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6]] {
                assert!(difference(&expected, &rolls(seed, faces)).is_some(), "{seed} {faces:?}");
            }
        }
        let actual = rolls(1, &[1, 2, 3, 4, 5]);
        let found = difference(&expected, &actual).unwrap();
        assert_eq!((found.fact, found.shares[1]), (Fact::Number(6_f32.to_bits()), 0.0));
    }

    #[test]
    fn numbers_that_never_recur_are_compared_by_their_spread() {
        let spread =
            |step: f64, start: f64| in_batches(|n| Value::Real((start + step * f64::from(n * 67 % 400)).into()));
        assert!(difference(&spread(0.01, 0.001), &spread(0.01, 0.004)).is_none());
        assert!(difference(&spread(0.01, 0.001), &spread(0.02, 0.004)).is_some());
        assert!(difference(&spread(0.01, 0.001), &[]).is_some());
    }

    #[test]
    fn draws_that_depend_on_each_other_get_the_margin_that_the_solution_needs() {
        // The weather stays as it is for fifty days on average, so two right runs have very different shares.
        let weather = |seed: u64| {
            let (mut random, mut is_wet) = (Random::new(seed), false);
            in_batches(|_| {
                is_wet ^= random.below(50) == 0;
                Value::Bool(is_wet)
            })
        };
        let expected = weather(0);
        assert!((1..100).all(|seed| difference(&expected, &weather(seed)).is_none()));
        assert!(difference(&expected, &in_batches(|_| Value::Int(2))).is_some());
    }
}
