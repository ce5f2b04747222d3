//! Turns `hand-marks.json`, in which earlier releases kept marks by hand, into entries of the log.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Decision, Entry, Given, Mark, SheetLine};

pub const FORMAT: u32 = 1;
/// The file does not say who gave a mark.
const WHO: &str = "unknown";

#[derive(Deserialize)]
struct Cell {
    column: String,
    value: Given,
    sheet: String,
    line: u64,
    submission: Option<String>,
    read_at: Timestamp,
}

#[derive(Deserialize)]
pub struct HandMarks {
    /// By student.
    entries: BTreeMap<String, Vec<Cell>>,
    /// By student, the code of the submission to which each of the policy's overrides was given.
    overrides: BTreeMap<String, BTreeMap<String, String>>,
}

impl HandMarks {
    /// An override has no time of its own, so it gets the one at which the file was `saved`.
    pub fn into_entries(self, saved: Timestamp) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (student, cells) in self.entries {
            for Cell { column, value, sheet, line, submission, read_at } in cells {
                let mark = Mark { column, value, sheet: Some(SheetLine { path: sheet, line }) };
                entries.push(Entry::new(read_at, WHO, Some(&student), submission, Decision::Mark(mark)));
            }
        }
        for (student, codes) in self.overrides {
            for (name, code) in codes {
                entries.push(Entry::new(saved, WHO, Some(&student), Some(code), Decision::Override { name }));
            }
        }
        entries
    }
}
