//! The little that the class's reports need of a record, so that a large class need not stay in memory.

use serde::Serialize;

use super::concerns::{self, Answer, Concern, Dissent};
use super::items;
use crate::course::marks;
use crate::points::Points;
use crate::questions::Standing;
use crate::record::{Kind, ManualRow, Record, Section};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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
    /// Absent until the whole mark is known.
    pub score: Option<Points>,
    pub max_score: Points,
    pub sections: Vec<Section>,
    pub manual: Vec<ManualRow>,
    /// Each with what it costs.
    #[serde(skip)]
    pub faults: Vec<(SharedFault, Points)>,
    /// What a student may be told in one line.
    #[serde(skip)]
    pub comment: String,
    /// How the mark differs from the last run's.
    #[serde(skip)]
    pub change: Option<String>,
    /// The titles of its faults.
    pub titles: String,
    #[serde(skip)]
    pub submission_hash: String,
    #[serde(skip)]
    pub code: Option<String>,
    /// The share of the points for correctness that it earned.
    #[serde(skip)]
    pub correctness: f64,
    #[serde(skip)]
    pub concerns: Vec<Concern>,
    #[serde(skip)]
    pub dissents: Vec<Dissent>,
    #[serde(skip)]
    pub wrong_answers: std::collections::BTreeSet<Answer>,
    #[serde(skip)]
    pub standing: Standing,
    #[serde(skip)]
    pub untested: Vec<String>,
}

/// The line of an excerpt that a `^` points to, or else its first.
fn telling_line(excerpt: &str) -> &str {
    let lines: Vec<&str> = excerpt.lines().collect();
    let marked = lines.windows(2).find(|pair| pair[1].trim() == "^").map(|pair| pair[0]);
    marked.or(lines.first().copied()).unwrap_or_default()
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let fault = |item: &items::Item<'_>| {
            let check = item.first();
            let finding = &item.first().finding;
            let is_answer = check.kind == Kind::Behaviour || finding.script.is_some();
            let example = finding.counterexample.clone().filter(|_| is_answer);
            // A place in a file differs from student to student, and so do the counts in a review.
            let message = match (check.kind, finding.actual.as_ref().zip(finding.expected.as_ref())) {
                (Kind::Documentation | Kind::Style, _) => String::new(),
                (_, Some((actual, expected))) if is_answer && !check.id.starts_with("scenario/slip/") => {
                    format!("gives {}, and not {}", telling_line(actual), telling_line(expected))
                }
                (Kind::Scenario, _) => finding.rule.clone().unwrap_or(finding.message.clone()),
                (Kind::Interface, _) if item.is_of_several_subjects() => item.messages().concat(),
                _ => finding.after_its_place().unwrap_or(&finding.message).to_owned(),
            };
            (SharedFault { title: item.title(), message, example }, item.lost())
        };
        let status = match record.score {
            None => RowStatus::GraderError,
            Some(_) if record.is_pending() => RowStatus::Pending,
            Some(_) if record.is_late => RowStatus::Late,
            Some(_) => RowStatus::Graded,
        };
        let shown = record.for_student();
        let faults: Vec<(SharedFault, Points)> = items::of(record).iter().map(fault).collect();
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
            titles: faults.iter().map(|(fault, _)| format!("{} ", fault.title)).collect(),
            faults,
            submission_hash: record.provenance.submission_hash.clone(),
            code: marks::code_of(record),
            correctness,
            concerns: concerns::concerns_of(record),
            dissents,
            wrong_answers: record.checks.iter().filter_map(Answer::of).collect(),
            standing: Standing::of(record),
            untested: record.untested.iter().map(|it| it.subject.clone()).collect(),
            comment: lost
                .chain(shown.adjustments.iter().map(|change| change.reason.clone()))
                .chain(record.comments.iter().cloned())
                .collect::<Vec<_>>()
                .join("; "),
            change: None,
        }
    }
}
