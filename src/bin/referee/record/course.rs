//! What a course adds to a record: whose it is, when it came, and what the policy did to its mark.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::{Check, Record, Verdict, is_default};
use crate::points::Points;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub name: String,
    pub email: String,
}

/// What the LMS vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Submitted {
    pub at: Option<Timestamp>,
    /// The time on some clock, from an LMS that names no zone.
    #[serde(skip_serializing_if = "is_default")]
    pub local_time: Option<DateTime>,
    /// The class's deadline in the LMS.
    #[serde(skip_serializing_if = "is_default")]
    pub due: Option<Timestamp>,
    /// This student's deadline there, if it is another.
    #[serde(skip_serializing_if = "is_default")]
    pub own_due: Option<Timestamp>,
    #[serde(rename = "marked_late", skip_serializing_if = "is_default")]
    pub is_marked_late: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Vec<Attempt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub at: Timestamp,
    pub score: Option<Points>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdjustmentKind {
    CheckOverride,
    NoTime,
    DailyLimit,
    Late,
    EarlyBonus,
    Override,
    HandMarks,
    HandAdjustment,
    RubricItems,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    pub cause: AdjustmentKind,
    pub before: Points,
    pub after: Points,
    /// What the staff asked to add. The mark moves by less if it reaches 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<f64>,
    pub reason: String,
}

impl Adjustment {
    /// Who made it, as a student is told.
    pub fn author(&self) -> &'static str {
        if matches!(
            self.cause,
            AdjustmentKind::HandMarks | AdjustmentKind::HandAdjustment | AdjustmentKind::RubricItems
        ) {
            "Staff"
        } else {
            "Policy"
        }
    }
}

/// How a check was graded, before an override set its score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overridden {
    pub score: Points,
    pub status: Verdict,
    pub reason: String,
}

/// It takes a mark no lower than 0.
pub(super) fn moved(score: Points, change: f64) -> Points {
    Points::try_from((f64::from(score) + change).max(0.0)).unwrap_or(score)
}

impl Check {
    /// Sets its score in place of the grader's, which is kept.
    pub fn set_score(&mut self, score: Points, reason: &str) {
        let graded = self.overridden.take().map_or((self.score, self.status), |it| (it.score, it.status));
        self.overridden = Some(Overridden { score: graded.0, status: graded.1, reason: reason.to_owned() });
        self.status = if score == self.max_score { Verdict::Passed } else { Verdict::Failed };
        self.score = score;
    }
}

impl Record {
    /// Puts its checks and its score back as they were graded.
    pub fn restore(&mut self) {
        for check in &mut self.checks {
            check.finding.comment.clear();
            if let Some(Overridden { score, status, .. }) = check.overridden.take() {
                (check.score, check.status) = (score, status);
                if status == Verdict::Passed {
                    check.finding.message.clear();
                }
            }
        }
        self.score = self.score_before_policy.take().or(self.score);
        (self.is_late, self.adjustments) = (false, Vec::new());
    }

    /// A record whose checks have the scores that they were graded with.
    pub fn as_graded(&self) -> Cow<'_, Self> {
        let mut graded = Cow::Borrowed(self);
        if self.checks.iter().any(|check| check.overridden.is_some()) {
            graded.to_mut().restore();
        }
        graded
    }

    pub fn adjust(&mut self, cause: AdjustmentKind, after: Points, reason: &str) {
        let before = self.score.replace(after).unwrap_or_default();
        self.score_before_policy.get_or_insert(before);
        self.adjustments.push(Adjustment { cause, before, after, by: None, reason: reason.to_owned() });
    }

    /// Adds a number that the staff gave.
    pub fn adjust_by(&mut self, cause: AdjustmentKind, change: f64, reason: &str) {
        let after = moved(self.score.unwrap_or_default(), change);
        self.adjust(cause, after, reason);
        if let Some(made) = self.adjustments.last_mut() {
            made.by = Some(change);
        }
    }
}
