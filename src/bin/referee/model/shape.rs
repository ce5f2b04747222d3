//! Whether a value that was made up, or cut down, is of the kind that a parameter is known to take.

use std::collections::BTreeSet;

use super::Value;

/// Fewer lists than this may lack a repeat by chance.
const ENOUGH_TO_TELL: usize = 5;

/// The length of every row, if there are rows and all have the same.
fn width(value: &Value) -> Option<usize> {
    let first = value.items().first()?.length();
    (first > 0 && value.items().iter().all(|row| row.length() == first)).then_some(first)
}

fn is_square(value: &Value) -> bool {
    width(value) == Some(value.items().len())
}

/// Such as a date, a time or the name of a file.
fn is_formatted(value: &Value) -> bool {
    let Value::Text(bytes) = value else { return false };
    let numbers = bytes.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let has_extension = matches!(bytes[..], [.., b'.', a, b, c] if [a, b, c].iter().all(u8::is_ascii_lowercase));
    numbers > 1 || has_extension
}

/// Whether the rows all begin differently.
fn has_unique_keys(table: &Value) -> bool {
    table.items().iter().map(|row| row.items().first()).collect::<BTreeSet<_>>().len() == table.items().len()
}

fn cells(table: &Value) -> impl Iterator<Item = &Value> {
    table.items().iter().flat_map(Value::items)
}

/// Whether any other value is likely to be malformed, or to be a board that no game reaches.
fn is_closed(known: &[Value]) -> bool {
    let is_small_board = |it: &Value| it.items().len() == 3 && cells(it).count() == 9;
    4 * known.iter().filter(|it| is_formatted(it)).count() >= 3 * known.len()
        || known.iter().all(is_small_board) && known.iter().flat_map(cells).collect::<BTreeSet<_>>().len() == 3
}

pub fn fits(value: &Value, known: &[Value]) -> bool {
    if known.is_empty() || known.contains(value) {
        return true;
    }
    if is_closed(known) {
        return false;
    }
    let tables: Vec<&Value> = known.iter().filter(|it| it.items().len() > 1).collect();
    if tables.is_empty() || tables.iter().any(|table| width(table).is_none()) {
        return true;
    }
    if tables.len() >= ENOUGH_TO_TELL && tables.iter().all(|table| has_unique_keys(table)) && !has_unique_keys(value) {
        return false;
    }
    // A grid of a few symbols has no others.
    let symbols: BTreeSet<&Value> = known.iter().flat_map(cells).collect();
    let has_known_cells = symbols.len() > 4 || cells(value).all(|cell| symbols.contains(cell));
    has_known_cells && width(value).is_some() && (is_square(value) || !tables.into_iter().all(is_square))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(lengths: &[usize]) -> Value {
        Value::List(lengths.iter().map(|&length| Value::List(vec![Value::Int(1); length])).collect())
    }

    #[test]
    fn only_a_shape_that_all_known_values_have_is_kept() {
        let tried = [rows(&[1, 2]), rows(&[3, 3]), rows(&[1]), rows(&[0])];
        let kept = |known: &[Value]| tried.each_ref().map(|value| fits(value, known));
        assert_eq!(kept(&[rows(&[]), rows(&[2, 2]), rows(&[3, 3, 3])]), [false, false, true, false]);
        assert_eq!(kept(&[rows(&[2, 2]), rows(&[1, 1])]), [false, true, true, false]);
        assert_eq!(kept(&[rows(&[2, 2]), rows(&[2, 1])]), [true; 4]);
        assert!(!fits(&Value::List(vec![Value::List(vec![Value::Int(5)])]), &[rows(&[2, 2])]));
    }

    #[test]
    fn keys_stay_unique_where_they_always_are() {
        let records = |keys: [i128; 2]| Value::List(keys.map(|key| Value::List(vec![Value::Int(key)])).into());
        let known: Vec<Value> = (0..6).map(|key| records([key, key + 1])).collect();
        assert!(fits(&records([3, 1]), &known) && !fits(&records([3, 3]), &known));
    }

    #[test]
    fn a_time_or_the_name_of_a_file_is_never_cut_down() {
        let text = |text: &str| Value::Text(text.into());
        assert!(!fits(&text("1:"), &[text("12:30"), text("1:05")]));
        assert!(!fits(&text("t"), &[text("out.txt")]));
        assert!(fits(&text("1:"), &[text("12:30"), text("a")]));
    }
}
