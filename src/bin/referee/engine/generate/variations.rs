//! Varies a value and keeps its shape.
//!
//! The shape is whatever the known values of the same parameter have in common: a list whose length never differs is a
//! tuple, a number stays within their range, and a text is made of their characters.

use pieces::Random;

use crate::model::Value;

const LONGEST_TEXT: usize = 80;
const LONGEST_LIST: usize = 16;

/// A value near `value`. It is one of the `known`, which are all of one type.
pub fn varied(value: &Value, known: &[&Value], random: &mut Random) -> Value {
    let other = random.pick(known).copied().unwrap_or(value);
    match value {
        Value::Int(number) => Value::Int(varied_number(*number, known, random)),
        Value::Text(bytes) => Value::Text(varied_text(bytes, known, random)),
        Value::List(items) => Value::List(varied_list(items, known, random)),
        Value::Real(real) if random.below(2) == 0 => {
            let steps = [-1.0, -0.5, -0.125, 0.125, 0.5, 1.0];
            Value::Real((f64::from(*real) + steps[random.below(steps.len())]).into())
        }
        _ => other.clone(),
    }
}

fn varied_number(number: i128, known: &[&Value], random: &mut Random) -> i128 {
    let numbers: Vec<i128> =
        known.iter().filter_map(|it| if let Value::Int(n) = it { Some(*n) } else { None }).collect();
    let other = random.pick(&numbers).copied().unwrap_or(number);
    let small = random.below(32) as i128;
    let choices =
        [number + 1, number - 1, number * 2, number / 2, number * 10 + small % 10, number + other, other, small];
    let least = numbers.iter().fold(number, |a, b| a.min(*b));
    let most = numbers.iter().fold(number, |a, b| a.max(*b));
    choices[random.below(choices.len())].clamp(least, most)
}

fn varied_text(bytes: &[u8], known: &[&Value], random: &mut Random) -> Vec<u8> {
    let texts: Vec<&Vec<u8>> =
        known.iter().filter_map(|it| if let Value::Text(t) = it { Some(t) } else { None }).collect();
    let other = random.pick(&texts).map_or(bytes, |text| text);
    let source = if random.below(2) == 0 { bytes } else { other };
    let letter = random.pick(source).copied().unwrap_or(b'a');
    let neighbour = [letter, letter, letter.wrapping_add(1), letter.wrapping_sub(1), letter.to_ascii_uppercase()];
    let letter = Some(neighbour[random.below(neighbour.len())]).filter(u8::is_ascii_graphic).unwrap_or(letter);
    let mut text = edited(bytes, letter, other, random);
    text.truncate(LONGEST_TEXT.max(bytes.len()));
    // Half a character is no input that a handout would promise anything for.
    if str::from_utf8(&text).is_ok() { text } else { bytes.to_vec() }
}

fn varied_list(items: &[Value], known: &[&Value], random: &mut Random) -> Vec<Value> {
    let lists: Vec<&Vec<Value>> =
        known.iter().filter_map(|it| if let Value::List(l) = it { Some(l) } else { None }).collect();
    let is_tuple = lists.iter().all(|list| list.len() == items.len());
    let place = random.below(items.len().max(1));
    let known_items: Vec<&Value> = if is_tuple {
        lists.iter().filter_map(|list| list.get(place)).collect()
    } else {
        lists.iter().copied().flatten().collect()
    };
    let mut changed = items.to_vec();
    if let Some(item) = changed.get_mut(place).filter(|_| is_tuple || random.below(2) == 0) {
        *item = varied(item, &known_items, random);
    } else if let Some(&item) = random.pick(&known_items) {
        changed = edited(items, item.clone(), random.pick(&lists).map_or(items, |list| list), random);
        changed.truncate(LONGEST_LIST.max(items.len()));
    }
    changed
}

/// A sequence after one edit, which may bring in `item` or all of `other`.
fn edited<T: Clone>(items: &[T], item: T, other: &[T], random: &mut Random) -> Vec<T> {
    let mut changed = items.to_vec();
    let place = random.below(items.len() + 1);
    let is_inside = place < items.len();
    match random.below(8) {
        0 | 1 if is_inside => changed[place] = item,
        2 if is_inside => _ = changed.remove(place),
        3 if is_inside => changed.swap(place, random.below(items.len())),
        4 if is_inside => changed.truncate(place),
        5 if is_inside => changed.extend_from_slice(&items[place..]),
        6 => _ = changed.splice(place..place, other.iter().cloned()),
        _ => changed.insert(place, item),
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_pairs_stays_one_and_its_numbers_stay_in_their_range() {
        let pair = |name: &str, age: i128| Value::List(vec![Value::Text(name.into()), Value::Int(age)]);
        let known = [Value::List(vec![pair("ab", 0), pair("é", 40)]), Value::List(Vec::new())];
        let mut random = Random::new(1);
        let mut value = known[0].clone();
        let mut lengths = std::collections::BTreeSet::new();
        for _ in 0..500 {
            value = varied(&value, &[&known[0], &known[1], &value], &mut random);
            let Value::List(pairs) = &value else { panic!("{value:?}") };
            lengths.insert(pairs.len());
            for item in pairs {
                let Value::List(parts) = item else { panic!("{item:?}") };
                assert!(matches!(&parts[..], [Value::Text(name), Value::Int(0..=40)] if str::from_utf8(name).is_ok()));
            }
        }
        assert!(lengths.len() > 5);
    }
}
