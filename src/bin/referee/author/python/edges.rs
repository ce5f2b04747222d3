//! The values that are always tried beside the examples, because faults gather there.

use super::clues::Clues;
use super::forms;
use super::values::{Place, are_records, are_square, is_same_kind, text_of, with_items};
use crate::languages::python::literal;
use crate::model::{Tag, Value};

/// A constant up to this is tried doubled too, where a rule about it may wrongly apply twice.
const LARGEST_DOUBLED: i128 = 12;
/// A constant in this range may be a length that a text must have.
const LENGTHS: std::ops::RangeInclusive<i128> = 3..=32;
/// A function that writes must not have the example's name built in, and one that reads may meet a missing file.
const OTHER_FILE: &str = "other.txt";

/// At most `count` of them come from the solution's constants.
pub fn of(samples: &[&Value], clues: &Clues, count: usize) -> Vec<Value> {
    if samples.iter().all(|sample| clues.is_file_name(sample)) {
        return vec![literal::text(OTHER_FILE)];
    }
    let mut values = forms::values(samples, clues).unwrap_or_default();
    if !values.is_empty() && !clues.checks_form {
        return values;
    }
    values.extend(samples.iter().flat_map(|sample| of_its_kind(sample, samples)));
    values.extend(next_to_constants(samples, clues).into_iter().take(count));
    if samples.iter().any(|it| matches!(it, Value::Text(_))) {
        values.extend(texts(clues).iter().take(count).map(|text| literal::text(text)));
    }
    values
}

fn of_its_kind(sample: &Value, samples: &[&Value]) -> Vec<Value> {
    let alike: Vec<&Value> = samples.iter().copied().filter(|it| is_same_kind(it, sample)).collect();
    match sample {
        Value::Int(_) => [0, 1, 2].map(Value::Int).into(),
        Value::Real(_) => [0.0, 1.0].map(|it| Value::Real(it.into())).into(),
        Value::Text(_) => ["", &text_of(sample).chars().take(1).collect::<String>()].map(literal::text).into(),
        Value::Tagged(Tag::Code, _) => Vec::new(),
        Value::List(_) if are_square(&alike) => Vec::new(),
        Value::List(items) | Value::Tagged(_, items) if !are_records(&alike, Place::Argument) => {
            let short = [0, 1].map(|length| with_items(sample, items.iter().take(length).cloned().collect()));
            short.into_iter().chain(tied(sample)).collect()
        }
        _ => Vec::new(),
    }
}

/// A dict with its first value for every key, in both orders of the keys.
fn tied(sample: &Value) -> Vec<Value> {
    let Value::Tagged(Tag::Dict, pairs) = sample else { return Vec::new() };
    let Some(value) = pairs.first().and_then(|pair| pair.items().last()) else { return Vec::new() };
    let keys = pairs.iter().filter_map(|pair| pair.items().first());
    let pairs: Vec<Value> = keys.map(|key| Value::List(vec![key.clone(), value.clone()])).collect();
    let reversed = pairs.iter().rev().cloned().collect();
    vec![Value::Tagged(Tag::Dict, pairs), Value::Tagged(Tag::Dict, reversed)]
}

fn next_to_constants(samples: &[&Value], clues: &Clues) -> Vec<Value> {
    let has = |wanted: fn(&Value) -> bool| samples.iter().any(|it| wanted(it));
    let is_signed = clues.handles_negatives || has(|it| matches!(it, Value::Int(..0)));
    let mut values = Vec::new();
    for constant in &clues.numbers {
        match *constant {
            Value::Int(number) if has(|it| matches!(it, Value::Int(_))) => {
                let doubled = if number.abs() <= LARGEST_DOUBLED { 2 * number } else { number };
                let near = [number, number - 1, number + 1, doubled];
                values.extend(near.into_iter().filter(|it| is_signed || *it >= 0).map(Value::Int));
            }
            Value::Int(number) if has(|it| matches!(it, Value::Real(_))) => {
                values.push(Value::Real((number as f64).into()))
            }
            Value::Real(_) if has(|it| matches!(it, Value::Real(_))) => values.push(constant.clone()),
            _ => {}
        }
    }
    if samples.iter().any(|it| matches!(it, Value::Text(_)) && clues.texts.contains(&text_of(it))) {
        values.extend(clues.texts.iter().map(|text| literal::text(text)));
    }
    values
}

/// Texts with each kind of character that the solution asks about and without it, at each length that it asks about.
fn texts(clues: &Clues) -> Vec<String> {
    let mut texts = Vec::new();
    let own: String = clues.characters.iter().collect();
    let mixed = format!("{}b{own}", if clues.handles_case { "B" } else { "" });
    if !own.is_empty() {
        texts.extend([own.clone(), mixed.clone()]);
        texts.extend(own.chars().map(|character| format!("b{character}")));
    }
    for constant in clues.numbers.iter().filter(|_| clues.handles_lengths) {
        let Value::Int(length) = *constant else { continue };
        if !LENGTHS.contains(&length) {
            continue;
        }
        let of_length = |length: i128| mixed.chars().cycle().take(length as usize).collect::<String>();
        texts.extend([length - 1, length, length + 1].map(of_length));
        let long = of_length(length + 1);
        texts.extend([long.to_uppercase(), long.to_lowercase()]);
        texts.extend([char::is_ascii_digit, char::is_ascii_punctuation].map(|kind| long.replace(|it| kind(&it), "b")));
    }
    let words = clues.texts.iter().filter(|text| clues.handles_case && text.chars().all(char::is_alphabetic));
    texts.extend(words.flat_map(|word| [word.to_uppercase(), word.to_lowercase()]));
    texts
}

#[cfg(test)]
mod tests {
    use super::super::clues;
    use super::*;

    fn spelt(sample: &str, code: &str) -> Vec<String> {
        of(&[&literal::parse(sample).unwrap()], &clues::of(code), 80).iter().map(literal::spell).collect()
    }

    #[test]
    fn a_text_is_tried_at_a_length_that_matters_with_and_without_each_kind_of_character() {
        let texts = spelt("'a'", "def f(p):\n    return len(p) >= 5 and p.lower() != p and p[2].isdigit()\n");
        for wanted in ["Bb70", "Bb70B", "BB70BB", "bb70bb", "BbbbBb"] {
            assert!(texts.contains(&format!("{wanted:?}")), "{wanted} in {texts:?}");
        }
        assert!(spelt("'a'", "def f(c):\n    return c.lower() in 'aeiou'\n").contains(&r#""AEIOU""#.to_owned()));
        assert_eq!(spelt("'ab'", "def f(p):\n    return p[::-1]\n"), [r#""""#, r#""a""#]);
    }

    #[test]
    fn a_dict_is_tried_with_a_tie_in_both_orders() {
        let dicts = spelt("{'a': 1, 'b': 2}", "");
        assert_eq!(dicts[2..], [r#"{"a": 1, "b": 1}"#, r#"{"b": 1, "a": 1}"#]);
    }

    #[test]
    fn the_name_of_a_file_is_not_cut_up() {
        assert_eq!(spelt("'in.txt'", "def f(p):\n    return open(p).read()\n"), [r#""other.txt""#]);
    }
}
