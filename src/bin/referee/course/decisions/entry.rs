//! One line of the log; see docs/record.md.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::points::Points;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub format: u32,
    pub id: String,
    pub at: Timestamp,
    pub who: String,
    /// Absent if it is about the whole class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// The code of the submission that it was given to, if that was known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<String>,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Decision {
    Mark(Mark),
    /// A person has looked at this row, so it starts from its full points. The empty name is the work as a whole.
    Review {
        row: String,
        #[serde(rename = "done")]
        is_done: bool,
    },
    /// Gives a student a rubric item, or takes it off.
    Apply {
        item: String,
        #[serde(rename = "applied")]
        is_applied: bool,
    },
    Comment(Comment),
    /// The policy has this override. The entry tells when it came, and to which work.
    Override {
        name: String,
    },
    /// What the student was given so far holds for this work too.
    Confirm,
    /// What was given before any work was graded is taken to be for this work.
    FirstGraded,
    Item(Item),
    Fault(Ruling),
    Answer(Answers),
    Undo {
        entry: String,
    },
}

/// A cell of a sheet, or its like on the marking page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// A manual row's name, `adjustment` or `comment`.
    pub column: String,
    pub value: Given,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<SheetLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetLine {
    /// The whole path, or as stored, the place in the folder of results.
    pub path: String,
    pub line: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Given {
    Number(f64),
    Text(String),
    /// It takes back what was given before.
    Withdrawn,
}

/// A comment on a line. One with no text removes the earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    #[serde(rename = "comment")]
    pub id: String,
    pub file: String,
    pub line: usize,
    /// What the line held, by which it is found again in later work.
    pub source: String,
    pub text: String,
}

/// A rubric item. One with no text removes the earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    #[serde(rename = "item")]
    pub id: String,
    /// The manual row that it counts in. With the empty name it adjusts the total.
    pub row: String,
    pub text: String,
    /// Negative for a deduction.
    pub points: f64,
}

/// What is said of a fault, for all who share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    /// The fault's key.
    pub fault: String,
    pub title: String,
    pub comment: String,
    /// What it is to cost, in place of what the grader charged.
    pub cost: Option<Points>,
}

/// Answers to questions. They count by what they wrote in the assignment's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    /// `required` or `free`, by the id of each part.
    pub answers: BTreeMap<String, String>,
    /// The files that changed, by name. One that was not there is empty.
    pub before: BTreeMap<String, String>,
    pub after: BTreeMap<String, String>,
}

impl Mark {
    pub fn number(&self) -> Option<f64> {
        if let Given::Number(number) = self.value { Some(number) } else { None }
    }

    fn is_from(&self, sheet: &str) -> bool {
        self.sheet.as_ref().is_some_and(|own| own.path == sheet)
    }
}

impl Decision {
    /// What it is about, as a kind and a name.
    pub fn target(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::Mark(mark) => Some(("mark", &mark.column)),
            Self::Review { row, .. } => Some(("review", row)),
            Self::Apply { item, .. } => Some(("apply", item)),
            Self::Comment(comment) => Some(("comment", &comment.id)),
            Self::Override { name } => Some(("override", name)),
            Self::Item(item) => Some(("item", &item.id)),
            Self::Fault(ruling) => Some(("fault", &ruling.fault)),
            Self::Confirm | Self::FirstGraded | Self::Answer(_) | Self::Undo { .. } => None,
        }
    }

    /// A sheet replaces only its own entries, since whoever filled it in saw no others. The page shows them all.
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        let is_its_own = match (self, earlier) {
            (Self::Mark(Mark { sheet: Some(sheet), .. }), Self::Mark(earlier)) => earlier.is_from(&sheet.path),
            _ => true,
        };
        is_its_own && self.target().is_some() && self.target() == earlier.target()
    }

    pub(super) fn gives_something(&self) -> bool {
        match self {
            Self::Mark(mark) => mark.value != Given::Withdrawn,
            Self::Review { is_done: is_given, .. } | Self::Apply { is_applied: is_given, .. } => *is_given,
            Self::Comment(Comment { text, .. }) | Self::Item(Item { text, .. }) => !text.is_empty(),
            Self::Fault(ruling) => !ruling.comment.is_empty() || ruling.cost.is_some(),
            Self::Override { .. } | Self::Answer(_) => true,
            Self::Confirm | Self::FirstGraded | Self::Undo { .. } => false,
        }
    }
}

impl Entry {
    /// Its id comes from all else that it holds, so the same entry has the same id in every log.
    pub fn new(at: Timestamp, who: &str, student: Option<&str>, work: Option<String>, decision: Decision) -> Self {
        let student = student.map(str::to_owned);
        let entry = Self { format: FORMAT, id: String::new(), at, who: who.to_owned(), student, work, decision };
        let content = serde_json::to_vec(&entry).unwrap_or_default();
        Self { id: blake3::hash(&content).to_hex()[..16].to_owned(), ..entry }
    }

    pub fn mark(&self) -> Option<&Mark> {
        if let Decision::Mark(mark) = &self.decision { Some(mark) } else { None }
    }

    pub fn sheet(&self) -> Option<&str> {
        Some(&self.mark()?.sheet.as_ref()?.path)
    }

    pub fn rename_sheet(&mut self, rename: impl Fn(&str) -> String) {
        if let Decision::Mark(Mark { sheet: Some(sheet), .. }) = &mut self.decision {
            sheet.path = rename(&sheet.path);
        }
    }

    /// Where it was given, as a message says it.
    pub fn source(&self) -> String {
        match self.mark().and_then(|mark| mark.sheet.as_ref()) {
            Some(sheet) => format!("{}:{}", sheet.path, sheet.line),
            None => format!("{} on the marking page", self.who),
        }
    }
}
