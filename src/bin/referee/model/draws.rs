//! Compares many results of a random function with those of another, which may draw its numbers in another way.
//!
//! Each draw makes some facts true, such as "it holds a 6". Two functions differ if a fact is true far more often of one.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Tag, Value};

/// Chance gives this much evidence for one fact less than once in 10^12 comparisons.
const ENOUGH_EVIDENCE: f64 = 28.0;
/// Shares that are nearer than this are roughly the same, unless one of them is never or always.
const ROUGHLY: f64 = 0.08;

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

/// How many draws each fact is true of, on the expected side and on the other.
#[derive(Default)]
struct Tally<'v> {
    totals: [f64; 2],
    counts: BTreeMap<(Place, Fact<'v>), [f64; 2]>,
    measures: BTreeMap<(Place, Measure), Vec<Measured>>,
}

struct Measured {
    size: f32,
    side: usize,
    count: f64,
}

impl<'v> Tally<'v> {
    fn add(&mut self, side: usize, draws: &'v [Value], parts: &[usize]) {
        for (count, values) in draws.iter().filter_map(|draw| draw.items().split_first()) {
            let count = count.number().unwrap_or(0.0);
            let mut facts = Facts::default();
            for &part in parts {
                facts.add(Place { part, depth: 0 }, values.get(part).unwrap_or(&Value::Null));
            }
            self.totals[side] += count;
            for fact in facts.plain {
                self.counts.entry(fact).or_default()[side] += count;
            }
            for (measure, least) in facts.least {
                self.measures.entry(measure).or_default().push(Measured { size: least, side, count });
            }
        }
    }

    /// Turns each size that was measured into the fact that a draw reaches it.
    fn add_thresholds(&mut self) {
        for ((place, measure), mut sizes) in std::mem::take(&mut self.measures) {
            sizes.sort_by(|one, other| one.size.total_cmp(&other.size));
            let mut so_far = [0.0; 2];
            for Measured { size, side, count } in sizes {
                so_far[side] += count;
                let fact = match measure {
                    Measure::Number => Fact::NumberUpTo(size.to_bits()),
                    Measure::NegatedNumber => Fact::NumberFrom((-size).to_bits()),
                    Measure::Length => Fact::LengthUpTo(size as u32),
                };
                self.counts.insert((place, fact), so_far);
            }
        }
    }

    /// The logarithm of how much better two chances explain the counts than one does.
    fn evidence(&self, counts: [f64; 2]) -> f64 {
        let pooled = (counts[0] + counts[1]) / (self.totals[0] + self.totals[1]);
        let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        let side =
            |(count, total): (f64, f64)| term(count, total * pooled) + term(total - count, total * (1.0 - pooled));
        counts.into_iter().zip(self.totals).map(side).sum()
    }
}

/// The plainest fact that tells two lists of draws apart. A draw is how often it came, and then its parts.
pub fn difference<'v>(expected: &'v [Value], actual: &'v [Value]) -> Option<Difference<'v>> {
    if expected == actual {
        return None;
    }
    // A result that nobody asked for does no harm beside the arguments that were to be changed.
    let count = expected.first().map_or(0, |draw| draw.length().saturating_sub(1));
    let has_no_result = count > 1 && expected.iter().all(|draw| draw.items().get(1) == Some(&Value::Null));
    let parts: Vec<usize> = (usize::from(has_no_result)..count).collect();
    let mut tally = Tally::default();
    tally.add(0, expected, &parts);
    tally.add(1, actual, &parts);
    tally.add_thresholds();
    let differences = tally.counts.iter().filter_map(|((place, fact), counts)| {
        let shares = [0, 1].map(|side| counts[side] / tally.totals[side].max(1.0));
        let is_marked = (shares[0] - shares[1]).abs() > ROUGHLY || shares.iter().any(|it| *it == 0.0 || *it == 1.0);
        let is_sure = || tally.totals[1] <= 0.0 || tally.evidence(*counts) > ENOUGH_EVIDENCE;
        (is_marked && is_sure()).then(|| Difference { place: *place, fact: fact.clone(), shares })
    });
    differences.min_by_key(|it| (!it.shares.contains(&0.0), it.fact.clone()))
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    /// Each is a list of three of the faces.
    fn rolls(seed: u64, faces: &[i128]) -> Vec<Value> {
        let mut random = Random::new(seed);
        let mut roll = || Value::List((0..3).map(|_| Value::Int(*random.pick(faces).unwrap())).collect());
        (0..400).map(|_| Value::List(vec![Value::Int(1), roll()])).collect()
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
        let spread = |step: f64, start: f64| -> Vec<Value> {
            let draw = |n: i32| Value::List(vec![Value::Int(1), Value::Real((start + step * f64::from(n)).into())]);
            (0..400).map(draw).collect()
        };
        assert!(difference(&spread(0.01, 0.001), &spread(0.01, 0.004)).is_none());
        assert!(difference(&spread(0.01, 0.001), &spread(0.02, 0.004)).is_some());
        assert!(difference(&spread(0.01, 0.001), &[]).is_some());
    }
}
