//! The little that the class's reports need of a record, so that a large class need not stay in memory.

use serde::Serialize;

use super::items;
use crate::points::Points;
use crate::record::{Kind, Record, Section};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowStatus {
    #[default]
    Graded,
    Late,
    Missing,
    GraderError,
}

impl RowStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Late => "late",
            Self::Missing => "missing",
            Self::GraderError => "grader-error",
        }
    }
}

/// What students share when they have the same thing wrong.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SharedFault {
    pub title: String,
    pub message: String,
    pub example: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Row {
    pub id: String,
    pub name: String,
    pub status: RowStatus,
    pub score: Option<Points>,
    pub max_score: Points,
    pub sections: Vec<Section>,
    /// Each with what it costs.
    pub faults: Vec<(SharedFault, Points)>,
    /// What a student may be told in one line.
    pub comment: String,
    /// How the mark differs from the last run's.
    pub change: Option<String>,
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let fault = |item: &items::Item<'_>| {
            let (check, finding) = (item.first(), &item.first().finding);
            // A place in a file differs from student to student, and so do the counts in a review.
            let place =
                finding.locations.first().map_or(String::new(), |place| format!("{}:{}: ", place.file, place.line));
            let message = match check.kind {
                Kind::Documentation | Kind::Style => "",
                Kind::Scenario => finding.rule.as_deref().unwrap_or(&finding.message),
                _ => finding.message.strip_prefix(&place).unwrap_or(&finding.message),
            };
            let example = finding.counterexample.clone().filter(|_| check.kind == Kind::Behaviour);
            (SharedFault { title: item.title(), message: message.to_owned(), example }, item.lost())
        };
        let status = match record.score {
            None => RowStatus::GraderError,
            Some(_) if record.is_late => RowStatus::Late,
            Some(_) => RowStatus::Graded,
        };
        let shown = record.for_student();
        let lost = items::of(&shown).into_iter().map(|item| format!("{} (-{})", item.title(), item.lost()));
        Self {
            id: record.submission.clone(),
            name: record.student.name.clone(),
            status,
            score: record.score,
            max_score: record.max_score,
            sections: record.sections.clone(),
            faults: items::of(record).iter().map(fault).collect(),
            comment: lost
                .chain(shown.adjustments.iter().map(|change| change.reason.clone()))
                .collect::<Vec<_>>()
                .join("; "),
            change: None,
        }
    }
}
