//! The little that the class's reports need of a record, so that a large class need not stay in memory.

use super::concerns::{self, Answer, Concern, Dissent};
use super::faults::{self, Fault};
use super::items;
use crate::course::decisions;
use crate::points::Points;
use crate::questions::Standing;
use crate::record::{ManualRow, Record, RubricItem, Section};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RowStatus {
    #[default]
    Graded,
    Late,
    /// Some of the mark waits for the staff.
    Pending,
    Missing,
    GraderError,
}

impl RowStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Late => "late",
            Self::Pending => "pending",
            Self::Missing => "missing",
            Self::GraderError => "grader-error",
        }
    }
}

#[derive(Default)]
pub struct Row {
    pub id: String,
    pub name: String,
    pub status: RowStatus,
    /// Absent until the whole mark is known.
    pub score: Option<Points>,
    pub max_score: Points,
    pub sections: Vec<Section>,
    pub manual: Vec<ManualRow>,
    pub faults: Vec<Fault>,
    /// What a student may be told in one line.
    pub comment: String,
    /// How the mark differs from the last run's.
    pub change: Option<String>,
    pub submission_hash: String,
    pub code: Option<String>,
    /// The share of the points for correctness that it earned.
    pub correctness: f64,
    pub concerns: Vec<Concern>,
    pub dissents: Vec<Dissent>,
    pub wrong_answers: std::collections::BTreeSet<Answer>,
    pub standing: Standing,
    pub untested: Vec<String>,
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let status = match record.score {
            None => RowStatus::GraderError,
            Some(_) if record.is_pending() => RowStatus::Pending,
            Some(_) if record.is_late => RowStatus::Late,
            Some(_) => RowStatus::Graded,
        };
        let shown = record.for_student();
        let (correctness, dissents) = concerns::dissents_of(record);
        let lost = items::of(&shown).into_iter().map(|item| format!("{} (-{})", item.title(), item.lost()));
        Self {
            id: record.submission.clone(),
            name: record.student.name.clone(),
            status,
            score: record.score.filter(|_| status != RowStatus::Pending),
            max_score: record.max_score,
            sections: record.sections.clone(),
            manual: record.manual.clone(),
            faults: faults::of(record),
            submission_hash: record.provenance.submission_hash.clone(),
            code: decisions::code_of(record),
            correctness,
            concerns: concerns::concerns_of(record),
            dissents,
            wrong_answers: record.checks.iter().filter_map(Answer::of).collect(),
            standing: Standing::of(record),
            untested: record.untested.iter().map(|it| it.subject.clone()).collect(),
            comment: lost
                .chain(shown.adjustments.iter().map(|change| change.reason.clone()))
                .chain(shown.rubric_items.iter().map(RubricItem::sentence))
                .chain(shown.comments_on_faults(true))
                .chain(shown.loose_comments())
                .collect::<Vec<_>>()
                .join("; "),
            change: None,
        }
    }
}
