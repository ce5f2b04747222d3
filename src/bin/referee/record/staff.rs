//! What the staff say in a record, beside its marks.

use serde::{Deserialize, Serialize};

use super::{Record, Verdict};

/// A rubric item that the student was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RubricItem {
    /// The manual row that it counts in. It is empty for an item that adjusts the total.
    pub row: String,
    pub text: String,
    pub points: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineComment {
    pub file: String,
    /// Absent if the line was in an earlier submission, and is not in this one.
    pub line: Option<usize>,
    pub source: String,
    pub text: String,
}

impl RubricItem {
    pub fn sentence(&self) -> String {
        let row = if self.row.is_empty() { String::new() } else { format!("{}: ", self.row) };
        let points = if self.points == 0.0 { String::new() } else { format!(" ({:+})", self.points) };
        format!("{row}{}{points}", self.text)
    }
}

impl LineComment {
    pub fn sentence(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}: {}", self.file, self.text),
            None => format!("On `{}` in your earlier {}: {}", self.source, self.file, self.text),
        }
    }
}

impl Record {
    /// The comments on those of its faults that still cost something, or else on those that no longer do.
    pub fn comments_on_faults(&self, are_charged: bool) -> impl Iterator<Item = String> {
        let checks = self.checks.iter().filter(move |check| (check.status != Verdict::Passed) == are_charged);
        let commented = checks.filter(|check| !check.finding.comment.is_empty());
        commented.map(|check| format!("On {}: {}", check.subject, check.finding.comment))
    }

    /// Every comment but those that stand beside a finding.
    pub fn loose_comments(&self) -> Vec<String> {
        let on_lines = self.line_comments.iter().map(LineComment::sentence);
        self.comments.iter().cloned().chain(self.comments_on_faults(false)).chain(on_lines).collect()
    }
}
