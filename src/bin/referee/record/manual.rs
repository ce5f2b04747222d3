//! The rows of a rubric that only a person can judge.

use serde::{Deserialize, Serialize};

use super::{AdjustmentKind, Record};
use crate::points::Points;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManualRow {
    pub name: String,
    /// Absent while it is pending.
    pub score: Option<Points>,
    pub max_score: Points,
}

impl Record {
    pub fn pending(&self) -> impl Iterator<Item = &ManualRow> {
        self.manual.iter().filter(|row| row.score.is_none())
    }

    /// Each check that waits for the instructor, with the reason. A word of theirs on the total ends the wait.
    pub fn held(&self) -> Vec<(&str, &str)> {
        if self
            .adjustments
            .iter()
            .any(|it| matches!(it.cause, AdjustmentKind::Override | AdjustmentKind::HandAdjustment))
        {
            return Vec::new();
        }
        let waiting = self.checks.iter().filter(|check| check.overridden.is_none());
        waiting.filter_map(|check| Some((check.id.as_str(), check.finding.held.as_deref()?))).collect()
    }

    /// Whether the policy gives the mark, whatever the checks say.
    pub fn has_its_total_set(&self) -> bool {
        self.adjustments.iter().any(|it| it.cause == AdjustmentKind::Override)
    }

    pub fn is_pending(&self) -> bool {
        self.pending().next().is_some() || !self.held().is_empty() || !self.open.is_empty()
    }

    /// The most that the parts which are marked so far can earn.
    pub fn marked_out_of(&self) -> Points {
        self.max_score - self.pending().map(|row| row.max_score).sum()
    }
}
