//! Compares the numbers in outputs of one form: what each follows from, and how those that follow from nothing are spread.

use crate::model::Value;
use crate::model::draws::{self, Difference};
use crate::programs::scripts::compare;

/// What holds of fewer outputs may be chance.
const FEWEST_OUTPUTS: usize = 20;
/// Later numbers are only compared all together.
const MOST_PLACES: usize = 200;
/// How far back the operands of a number are looked for.
const REACH: usize = 8;

/// The numbers of one output, as they are printed.
pub type Numbers = Vec<String>;

/// What a number is in every output of the solution. Other numbers are known by their places.
#[derive(Clone, Debug, PartialEq)]
enum Rule {
    Constant(String),
    Repeats(usize),
    Sum(usize, usize),
    Difference(usize, usize),
    Product(usize, usize),
    /// Of all the numbers from this one on.
    Total(usize),
}

fn size(number: &str) -> f64 {
    number.parse().unwrap_or(f64::MAX)
}

pub fn value(number: &str) -> Value {
    Value::Real(size(number).into())
}

impl Rule {
    fn holds(&self, numbers: &Numbers, place: usize, tolerance: f64) -> bool {
        let at = |place: &usize| size(&numbers[*place]);
        let wanted = match self {
            Self::Constant(wanted) => return compare::is_same_number(wanted, &numbers[place], tolerance),
            Self::Repeats(other) => at(other),
            Self::Sum(one, other) => at(one) + at(other),
            Self::Difference(one, other) => at(one) - at(other),
            Self::Product(one, other) => at(one) * at(other),
            Self::Total(first) => numbers[*first..place].iter().map(|it| size(it)).sum(),
        };
        (wanted - at(&place)).abs() <= tolerance
    }

    fn of(outputs: &[Numbers], place: usize, tolerance: f64) -> Option<Self> {
        let near = place.saturating_sub(REACH)..place;
        let pairs = near.clone().rev().flat_map(|one| near.clone().map(move |other| (one, other)));
        let worked_out = pairs.flat_map(|(a, b)| [Self::Sum(b, a), Self::Difference(b, a), Self::Product(b, a)]);
        let plain = [Self::Constant(outputs[0][place].clone())].into_iter().chain((0..place).rev().map(Self::Repeats));
        let mut all = plain.chain(worked_out).chain((0..place).map(Self::Total));
        all.find(|rule| outputs.len() >= FEWEST_OUTPUTS && outputs.iter().all(|it| rule.holds(it, place, tolerance)))
    }

    fn words(&self) -> String {
        match self {
            Self::Constant(number) => format!("is {number}"),
            Self::Repeats(other) => format!("is number {} again", other + 1),
            Self::Sum(one, other) => format!("is the sum of numbers {} and {}", one + 1, other + 1),
            Self::Difference(one, other) => format!("is number {} less number {}", one + 1, other + 1),
            Self::Product(one, other) => format!("is the product of numbers {} and {}", one + 1, other + 1),
            Self::Total(first) => format!("is the total of those before it, from number {}", first + 1),
        }
    }
}

/// What is true of far more of the solution's outputs than of the student's, or of far fewer, with both shares.
/// All of the outputs have the same count of numbers.
pub fn difference(wanted: &[Numbers], given: &[Numbers], tolerance: f64) -> Option<(String, [f64; 2])> {
    let count = wanted.first().filter(|_| !given.is_empty())?.len();
    let rules: Vec<_> = (0..count.min(MOST_PLACES)).map(|place| Rule::of(wanted, place, tolerance)).collect();
    let draw = |numbers: &Numbers| {
        let free = (0..count).filter(|place| rules.get(*place).is_none_or(Option::is_none));
        let each = rules.iter().enumerate().map(|(place, rule)| match rule {
            Some(rule) => Value::Int(rule.holds(numbers, place, tolerance).into()),
            None => value(&numbers[place]),
        });
        let together = Value::List(free.map(|place| value(&numbers[place])).collect());
        [together].into_iter().chain(each).collect()
    };
    let [wanted, given] = [wanted, given].map(|outputs| draws::in_batches(outputs.iter().map(draw)));
    let Difference { place, fact, shares } = draws::difference(&wanted, &given)?;
    let predicate = fact.predicate(|_| String::new());
    Some(match place.part.checked_sub(1).map(|at| (at + 1, &rules[at])) {
        Some((number, Some(rule))) => {
            let kept = if shares[0] > 0.5 { shares[1] } else { 1.0 - shares[1] };
            (format!("number {number} of the output {}", rule.words()), [1.0, kept])
        }
        Some((number, None)) => (format!("number {number} of the output {predicate}"), shares),
        None if place.depth == 0 => (format!("the list of random numbers {predicate}"), shares),
        None => (format!("one of the random numbers {predicate}"), shares),
    })
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    /// Ten sums of two numbers below `end`, each with its `answer`, and then a score.
    fn sums(seed: u64, end: usize, answer: fn(usize, usize) -> usize, score: usize) -> Vec<Numbers> {
        let mut random = Random::new(seed);
        let mut output = || {
            let sums = (0..10).map(|_| (random.below(end), random.below(end))).flat_map(|(a, b)| [a, b, answer(a, b)]);
            sums.chain([score]).map(|number| number.to_string()).collect()
        };
        (0..40).map(|_| output()).collect()
    }

    #[test]
    fn other_seeds_never_differ() {
        let wanted = sums(0, 10, |a, b| a + b, 0);
        for seed in 1..40 {
            assert_eq!(difference(&wanted, &sums(seed, 10, |a, b| a + b, 0), 1e-6), None, "{seed}");
        }
    }

    #[test]
    fn a_wrong_range_rule_or_constant_is_named() {
        let wanted = sums(0, 10, |a, b| a + b, 0);
        for (given, claim) in [
            (sums(1, 9, |a, b| a + b, 0), "one of the random numbers equals 9"),
            (sums(1, 10, |a, b| a + b + 1, 0), "number 3 of the output is the sum of numbers 1 and 2"),
            (sums(1, 10, |a, b| a + b, 1), "number 31 of the output is 0"),
        ] {
            assert_eq!(difference(&wanted, &given, 1e-6).unwrap().0, claim);
        }
    }
}
