//! Values for a parameter whose examples have a well-known form: a time, a date, or a board of noughts and crosses.
//!
//! Edited at random, such a value is nearly always malformed, and two right versions may then give different answers.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::clues::Clues;
use super::values::text_of;
use crate::author::noughts;
use crate::languages::python::literal;
use crate::model::Value;
use crate::text::pattern;

const TIMES: [(u32, u32); 12] =
    [(0, 0), (0, 30), (1, 5), (9, 7), (10, 10), (11, 59), (12, 0), (12, 45), (13, 0), (14, 5), (20, 15), (23, 59)];
const IMPOSSIBLE_TIMES: [(u32, u32); 2] = [(10, 60), (25, 10)];
const DAYS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

fn padded(number: u32, is_padded: bool) -> String {
    if is_padded { format!("{number:02}") } else { number.to_string() }
}

fn all_of<'t>(form: &Regex, texts: &'t [String]) -> Option<Vec<Captures<'t>>> {
    texts.iter().map(|text| form.captures(text)).collect()
}

fn times(texts: &[String], clues: &Clues) -> Option<Vec<String>> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-2]?\d):[0-5]\d(:[0-5]\d)?(?:( ?)([AP]M|[ap]m))?$"));
    let all = all_of(&TIME, texts)?;
    let first = all.first()?;
    let half = first.get(4).map(|half| half.as_str());
    let is_padded =
        all.iter().all(|it| it[1].len() == 2) && (half.is_none() || all.iter().any(|it| it[1].starts_with('0')));
    let spell = |&(hour, minute): &(u32, u32)| {
        let seconds = if first.get(2).is_some() { format!(":{:02}", minute * 7 % 60) } else { String::new() };
        let Some(half) = half else { return format!("{}:{minute:02}{seconds}", padded(hour, is_padded)) };
        let halves = if half.ends_with('M') { ["AM", "PM"] } else { ["am", "pm"] };
        let shown = if hour < 24 { (hour + 11) % 12 + 1 } else { hour };
        format!("{}:{minute:02}{seconds}{}{}", padded(shown, is_padded), &first[3], halves[usize::from(hour >= 12)])
    };
    Some(TIMES.iter().chain(IMPOSSIBLE_TIMES.iter().filter(|_| clues.judges)).map(spell).collect())
}

/// Each as its year, month and day.
fn calendar(with_impossible: bool) -> Vec<(u32, u32, u32)> {
    let mut days = vec![(2023, 1, 1), (2023, 3, 5), (2024, 2, 29), (2024, 3, 1), (2000, 2, 29), (1999, 12, 31)];
    for (month, last) in (1..).zip(DAYS) {
        days.extend([(2023, month, 12 - month % 11), (2023, month, last)]);
        days.extend(with_impossible.then_some((2023, month, last + 1)));
    }
    if with_impossible {
        days.extend([(1900, 2, 29), (2024, 2, 30), (2023, 0, 10), (2023, 13, 13), (2023, 5, 0)]);
    }
    days
}

fn dates(texts: &[String], clues: &Clues) -> Option<Vec<String>> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?<year>\d{4}[-/.])?(?<one>[0-3]?\d)(?<mark>[-/.])(?<two>[0-3]?\d)(?<last>[-/.]\d{4})?$")
    });
    let all = all_of(&DATE, texts)?;
    let first = all.first().filter(|it| it.name("year").is_some() != it.name("last").is_some())?;
    let is_year_first = first.name("year").is_some();
    let is_a_day = |field: &str| all.iter().any(|it| it[field].parse::<u32>().is_ok_and(|number| number > 12));
    let is_month_first = is_year_first || is_a_day("two");
    let is_order_known = is_month_first || is_a_day("one");
    let is_padded = all.iter().all(|it| it["one"].len() == 2 && it["two"].len() == 2);
    let spell = |(year, month, day): (u32, u32, u32)| {
        let [month, day] = [month, day].map(|number| padded(number, is_padded));
        let fields = match (is_year_first, is_month_first) {
            (true, _) => [year.to_string(), month, day],
            (_, true) => [month, day, year.to_string()],
            _ => [day, month, year.to_string()],
        };
        fields.join(&first["mark"])
    };
    Some(calendar(clues.judges).into_iter().filter(|(.., day)| is_order_known || *day <= 12).map(spell).collect())
}

fn boards(samples: &[&Value], clues: &Clues) -> Option<Vec<Value>> {
    let is_flat = samples[0].items().len() == 9;
    let mut marks = Vec::new();
    for sample in samples {
        let rows = if is_flat { std::slice::from_ref(*sample) } else { sample.items() };
        let cells: Vec<&Value> = rows.iter().flat_map(Value::items).collect();
        if cells.len() != 9 || !matches!((sample, rows.len()), (Value::List(_), 1 | 3)) {
            return None;
        }
        marks.extend(cells.into_iter().cloned());
    }
    let players = [["X", "O"], ["x", "o"]].map(|pair| pair.map(literal::text));
    let [first, second] = players.into_iter().find(|pair| marks.contains(&pair[0]))?;
    marks.retain(|mark| *mark != first && *mark != second);
    marks.dedup();
    let named = clues.texts.iter().find(|text| [" ", ".", "-", "_"].contains(&text.as_str()));
    let blank = match &marks[..] {
        [] => literal::text(named.map_or(" ", String::as_str)),
        [blank] => blank.clone(),
        _ => return None,
    };
    let marks = [blank, first, second];
    let row = |cells: &[usize]| Value::List(cells.iter().map(|&cell| marks[cell].clone()).collect());
    let board =
        |cells: noughts::Board| if is_flat { row(&cells) } else { Value::List(cells.chunks(3).map(row).collect()) };
    Some(noughts::boards().into_iter().map(board).collect())
}

/// There are none unless all the samples have one of the forms.
pub fn values(samples: &[&Value], clues: &Clues) -> Option<Vec<Value>> {
    if !matches!(samples.first()?, Value::Text(_)) {
        return boards(samples, clues);
    }
    let texts: Vec<String> = samples.iter().map(|sample| text_of(sample)).collect();
    Some(times(&texts, clues).or_else(|| dates(&texts, clues))?.iter().map(|text| literal::text(text)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn like(sample: &str, judges: bool) -> Vec<String> {
        let found = values(&[&literal::text(sample)], &Clues { judges, ..Clues::default() });
        found.iter().flatten().map(text_of).collect()
    }

    #[test]
    fn a_time_or_a_date_keeps_its_form_and_is_impossible_only_for_a_function_that_judges() {
        for (sample, judges, wanted, unwanted) in [
            ("2:05 PM", false, "12:30 AM", "10:60 AM"),
            ("14:05", false, "09:07", "25:10"),
            ("03/14/2023", false, "02/29/2024", "11/31/2023"),
            ("03/14/2023", true, "11/31/2023", "31/11/2023"),
            ("14.3.2023", false, "29.2.2024", "29.2.2023"),
            ("2023-03-04", true, "1900-02-29", "2023-3-5"),
            ("03/04/2023", false, "05/03/2023", "31/12/1999"),
        ] {
            let texts = like(sample, judges);
            assert!(texts.contains(&wanted.to_owned()) && !texts.contains(&unwanted.to_owned()), "{texts:?}");
        }
        assert!(like("3-4", true).is_empty());
    }

    #[test]
    fn a_board_keeps_its_blank() {
        let sample = literal::parse("[['X', '.', '.'], ['.', 'O', '.'], ['.', '.', '.']]").unwrap();
        let boards = values(&[&sample], &Clues::default()).unwrap();
        assert_eq!(literal::spell(&boards[0].items()[2]), r#"[".", ".", "."]"#);
        let numbers = literal::parse("[[1, 2, 3], [4, 5, 6], [7, 8, 9]]").unwrap();
        assert_eq!(values(&[&numbers], &Clues::default()), None);
    }
}
