//! The rows of a rubric that only a person can judge.

use serde::{Deserialize, Serialize};

use super::Record;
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

    /// The most that the parts which are marked so far can earn.
    pub fn marked_out_of(&self) -> Points {
        self.max_score - self.pending().map(|row| row.max_score).sum()
    }
}
