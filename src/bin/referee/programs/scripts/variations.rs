//! Makes small inputs that are like the instructor's scripts.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pieces::Random;
use regex::Regex;

use crate::assignment::scripts::Script;
use crate::text::pattern;

const LARGEST_INPUT: usize = 2000;
const MOST_CONSTANTS: usize = 16;
const TRIES_FOR_EACH: usize = 20;

static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\b\d+(\.\d+)?\b|\p{L}+"));

/// What may stand in place of a value.
struct Pool {
    numbers: Vec<String>,
    words: Vec<String>,
}

fn neighbours(number: i64) -> [String; 3] {
    [number, number.saturating_sub(1), number.saturating_add(1)].map(|number| number.to_string())
}

fn is_word(value: &str) -> bool {
    value.starts_with(char::is_alphabetic)
}

impl Pool {
    /// The values of the scripts, and the numbers at and beside those in the solution, where its boundaries are.
    fn new(texts: &[String], source: &str) -> Self {
        let values = texts.iter().flat_map(|text| VALUE.find_iter(text)).map(|value| value.as_str().to_owned());
        let (words, mut numbers): (BTreeSet<_>, BTreeSet<_>) = values.partition(|value| is_word(value));
        let constants: BTreeSet<i64> =
            VALUE.find_iter(source).filter_map(|value| value.as_str().parse().ok()).collect();
        let near: Vec<_> = constants.into_iter().take(MOST_CONSTANTS).chain([0, 1]).flat_map(neighbours).collect();
        numbers = numbers.into_iter().take(near.len()).chain(near).collect();
        Self { numbers: numbers.into_iter().collect(), words: words.into_iter().collect() }
    }

    fn other(&self, value: &str, beside: &[&str], random: &mut Random) -> String {
        let pick = |among: &[String], random: &mut Random| among[random.below(among.len())].clone();
        let alike: Vec<_> = beside.iter().filter(|it| is_word(it) == is_word(value)).map(|&it| it.to_owned()).collect();
        match (random.below(5), value.parse::<i64>()) {
            (0, _) => pick(&alike, random),
            (1, Ok(number)) => pick(&neighbours(number), random),
            (1, _) if is_word(value) => pick(&[value.to_uppercase(), value.to_lowercase()], random),
            (2, _) if is_word(value) => value.chars().take(1 + random.below(2)).collect(),
            _ => pick(if is_word(value) { &self.words } else { &self.numbers }, random),
        }
    }

    fn varied(&self, text: &str, random: &mut Random) -> String {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        if lines.len() > 1 && random.below(8) == 0 {
            lines.remove(random.below(lines.len()));
            return lines.concat();
        }
        let values: Vec<_> = VALUE.find_iter(text).map(|value| value.as_str()).collect();
        let chosen = random.below(values.len().max(1));
        let mut index = 0;
        let changes_many = random.below(3) == 0;
        let replace = |found: &regex::Captures<'_>| {
            let is_changed = index == chosen || changes_many && random.below(2) == 0;
            index += 1;
            if is_changed { self.other(&found[0], &values, random) } else { found[0].to_owned() }
        };
        VALUE.replace_all(text, replace).into_owned()
    }
}

/// At most `most` new scripts, the smallest first. `source` is the text of the solution.
pub fn of(scripts: &[Script], source: &str, most: usize, seed: u64) -> Vec<Script> {
    let is_usable = |script: &&Script| script.size() <= LARGEST_INPUT && str::from_utf8(&script.input).is_ok();
    let usable: Vec<_> = scripts.iter().filter(is_usable).collect();
    let input = |script: &Script| String::from_utf8_lossy(&script.input).into_owned();
    let texts: Vec<_> =
        usable.iter().map(|script| format!("{} {}", input(script), script.arguments.join(" "))).collect();
    let pool = Pool::new(&texts, source);
    let mut random = Random::new(seed);
    let mut seen: BTreeSet<_> = scripts.iter().map(|script| (script.input.clone(), script.arguments.clone())).collect();
    let mut found = Vec::new();
    for &original in usable.iter().cycle().take(most * TRIES_FOR_EACH) {
        let mut script = original.clone();
        match script.arguments.get_mut(random.below(2 * original.arguments.len() + 1)) {
            Some(argument) => *argument = pool.varied(argument, &mut random),
            None => script.input = pool.varied(&input(original), &mut random).into_bytes(),
        }
        if found.len() < most && seen.insert((script.input.clone(), script.arguments.clone())) {
            found.push(script);
        }
    }
    // A negative number is the likeliest to be outside what the task allows.
    found.sort_by_key(|script| (script.input.contains(&b'-'), script.size()));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solutions_boundaries_are_tried_and_the_form_of_the_input_is_kept() {
        let script = Script { input: b"Ann 42\n".into(), ..Script::default() };
        let inputs: Vec<_> = of(&[script], "if mark >= 70:", 100, 1).into_iter().map(|script| script.input).collect();
        for wanted in ["Ann 70\n", "Ann 69\n", "Ann 0\n", "ANN 42\n"] {
            assert!(inputs.contains(&wanted.into()), "{wanted}");
        }
        let form = pattern(r"^\pL+ -?\d+\n$");
        assert!(inputs.iter().all(|input| form.is_match(str::from_utf8(input).unwrap()) && input != b"Ann 42\n"));
    }
}
