//! What the staff have given by hand: marks, adjustments and comments.

pub mod sheet;

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::exit::bad_input;
use crate::points::Points;
use crate::record::{AdjustmentKind, Record};

pub const FORMAT: u32 = 1;
pub const ADJUSTMENT: &str = "adjustment";
pub const COMMENT: &str = "comment";

/// One cell of a sheet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// A manual row's name, `adjustment` or `comment`.
    pub column: String,
    pub value: Given,
    /// The whole path of the sheet, or as stored, its place in the folder of results. Only that sheet can change the entry.
    pub sheet: String,
    pub line: u64,
    /// The code of the submission that it was given to, once that is known.
    pub submission: Option<String>,
    /// When it was read, which decides between two shards that read one sheet at different times.
    pub read_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Given {
    Number(f64),
    Text(String),
    /// The sheet takes back what it gave before.
    Withdrawn,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandMarks {
    pub format: u32,
    /// By student.
    pub entries: BTreeMap<String, Vec<Entry>>,
    /// By student, the code of the submission to which each of the policy's overrides was given.
    pub overrides: BTreeMap<String, BTreeMap<String, String>>,
}

/// A short name for one version of a student's work. It begins with a letter, so a spreadsheet leaves it alone.
pub fn code_of(record: &Record) -> Option<String> {
    record.provenance.submission_hash.get(..8).map(|start| format!("s{start}"))
}

impl Entry {
    pub fn number(&self) -> Option<f64> {
        if let Given::Number(number) = self.value { Some(number) } else { None }
    }
}

impl HandMarks {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.overrides.is_empty()
    }

    /// The later of two entries from one sheet stands. Gives the other value that it replaces.
    pub fn add(&mut self, student: &str, new: Entry) -> Option<Given> {
        let entries = self.entries.entry(student.to_owned()).or_default();
        let Some(old) = entries.iter_mut().find(|old| (&old.column, &old.sheet) == (&new.column, &new.sheet)) else {
            entries.push(new);
            return None;
        };
        if new.read_at < old.read_at {
            return None;
        }
        let replaced = Some(old.value.clone()).filter(|value| *value != new.value);
        let submission = new.submission.clone().or(old.submission.clone().filter(|_| old.value == new.value));
        *old = Entry { submission, ..new };
        replaced
    }

    /// The entry that `new` would replace.
    pub fn earlier(&self, student: &str, new: &Entry) -> Option<&Entry> {
        self.of(student).iter().find(|old| (&old.column, &old.sheet) == (&new.column, &new.sheet))
    }

    /// Gives `new`'s sheet what it gave under another path, for which `is_former` holds.
    pub fn follow_move(&mut self, student: &str, new: &Entry, is_former: impl Fn(&str) -> bool) {
        let mut former = self.of(student).to_vec();
        former.retain(|old| old.column == new.column && is_former(&old.sheet));
        for old in former {
            if self.earlier(student, new).is_none() {
                self.add(student, Entry { sheet: new.sheet.clone(), ..old.clone() });
            }
            // An entry that was only removed would come back with the next merge.
            self.add(student, Entry { value: Given::Withdrawn, read_at: new.read_at, ..old });
        }
    }

    pub fn rename_sheets(&mut self, rename: impl Fn(&str) -> String) {
        for entry in self.entries.values_mut().flatten() {
            entry.sheet = rename(&entry.sheet);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (student, entries) in other.entries {
            for entry in entries {
                self.add(&student, entry);
            }
        }
        for (student, codes) in other.overrides {
            self.overrides.entry(student).or_default().extend(codes);
        }
    }

    /// Fails if two sheets give one student different marks for the same thing.
    pub fn check_agreement(&self) -> Result<()> {
        for (student, entries) in &self.entries {
            let numbers: Vec<_> = entries.iter().filter_map(|entry| Some((entry, entry.number()?))).collect();
            for (place, (later, second)) in numbers.iter().enumerate() {
                let differs = |(earlier, first): &&(&Entry, f64)| earlier.column == later.column && first != second;
                if let Some((earlier, first)) = numbers[..place].iter().find(differs) {
                    return Err(bad_input(format!(
                        "{}:{}: this gives `{student}` {second} for {}, and {}:{} gives {first}. They disagree: correct \
                         one of the two, empty the new one, or write `none` in place of the old, and pass that sheet \
                         with --marks too",
                        later.sheet, later.line, later.column, earlier.sheet, earlier.line
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn of(&self, student: &str) -> &[Entry] {
        self.entries.get(student).map_or(&[], Vec::as_slice)
    }
}

fn number_for(entries: &[Entry], column: &str) -> Option<f64> {
    entries.iter().filter(|entry| entry.column == column).find_map(Entry::number)
}

/// Adds the manual rows and the comments.
pub fn add_rows(record: &mut Record, entries: &[Entry]) {
    for row in &mut record.manual {
        let given = number_for(entries, &row.name).and_then(|number| Points::try_from(number).ok());
        row.score = given.map(|score| score.min(row.max_score));
    }
    record.comments.clear();
    for entry in entries {
        if let Given::Text(comment) = &entry.value
            && !record.comments.contains(comment)
        {
            record.comments.push(comment.clone());
        }
    }
    let marked: Vec<_> = record.manual.iter().filter_map(|row| Some((&row.name, row.score?))).collect();
    if !marked.is_empty() {
        let total = marked.iter().map(|(_, score)| *score).chain(record.score).sum();
        let parts: Vec<_> = marked.iter().map(|(name, score)| format!("{score} for {name}")).collect();
        record.adjust(AdjustmentKind::HandMarks, total, &parts.join(", "));
    }
}

pub fn add_adjustment(record: &mut Record, entries: &[Entry]) {
    if let Some(change) = number_for(entries, ADJUSTMENT).filter(|change| *change != 0.0 || !record.held().is_empty()) {
        record.adjust_by_hand(change);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(sheet: &str, value: Given, second: i64) -> Entry {
        let read_at = Timestamp::from_second(second).unwrap();
        Entry { column: "design".into(), value, sheet: sheet.into(), line: 2, submission: None, read_at }
    }

    #[test]
    fn a_sheet_may_correct_itself_but_not_another() {
        let mut marks = HandMarks::default();
        marks.add("al", entry("a.csv", Given::Number(7.0), 1));
        assert_eq!(marks.add("al", entry("a.csv", Given::Number(8.0), 3)), Some(Given::Number(7.0)));
        marks.add("al", entry("a.csv", Given::Number(6.0), 2));
        marks.add("al", entry("b.csv", Given::Number(8.0), 4));
        marks.check_agreement().unwrap();
        marks.add("al", entry("b.csv", Given::Number(9.0), 5));
        assert!(marks.check_agreement().unwrap_err().to_string().contains("a.csv:2 gives 8"));
        marks.add("al", entry("a.csv", Given::Withdrawn, 6));
        marks.check_agreement().unwrap();
        assert_eq!(number_for(marks.of("al"), "design"), Some(9.0));
    }

    #[test]
    fn reading_a_mark_again_does_not_move_it_to_newer_work() {
        let mut marks = HandMarks::default();
        marks.add("al", Entry { submission: Some("s1".into()), ..entry("a.csv", Given::Number(7.0), 1) });
        marks.add("al", entry("a.csv", Given::Number(7.0), 2));
        assert_eq!(marks.of("al")[0].submission.as_deref(), Some("s1"));
        marks.add("al", entry("a.csv", Given::Number(5.0), 3));
        assert_eq!(marks.of("al")[0].submission, None);
    }
}
