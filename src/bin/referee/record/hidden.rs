//! The record as its student may see it.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::course::moved;
use super::{AdjustmentKind, Record, Section};
use crate::points::Points;

/// What the hidden checks are worth. It says nothing of how they went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withheld {
    pub max_score: Points,
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "This is a partial result: hidden checks, worth {} more points, are not in it.", self.max_score)
    }
}

impl Record {
    pub fn for_student(&self) -> Cow<'_, Self> {
        let mut shown = self.without_hidden_checks();
        if !self.differences.is_empty()
            || !self.untested.is_empty()
            || self.checks.iter().any(|check| check.finding.doubt.is_some())
        {
            let shown = shown.to_mut();
            shown.differences.retain(|it| shown.checks.iter().any(|check| check.id == it.check));
            shown.notes.extend(shown.notes_on_differences());
            if shown.withheld.is_some() {
                shown.count_open(&[]);
            }
            shown.checks.iter_mut().for_each(|check| check.finding.doubt = None);
        }
        shown
    }

    fn without_hidden_checks(&self) -> Cow<'_, Self> {
        if self.checks.iter().all(|check| !check.is_hidden) {
            return Cow::Borrowed(self);
        }
        let (hidden, checks): (Vec<_>, Vec<_>) = self.checks.iter().cloned().partition(|check| check.is_hidden);
        let mut shown = Self { checks, ..self.clone() };
        let by_hand = self.manual.iter().filter_map(|row| row.score);
        let mut score = shown.checks.iter().map(|check| check.score).chain(by_hand).sum();
        let withheld = hidden.iter().map(|check| check.max_score).sum();
        // An amount, or the name of an overridden check, would tell of the hidden ones.
        shown.adjustments.retain(|change| change.cause != AdjustmentKind::CheckOverride);
        for change in &mut shown.adjustments {
            // The staff's own number is announced anyway. How far it moved the whole mark is not.
            (change.before, change.after) = (score, change.by.map_or(score, |by| moved(score, by)));
            score = change.after;
        }
        Cow::Owned(Self {
            score: Some(score),
            max_score: self.max_score - withheld,
            sections: Section::totals(&shown.checks),
            score_before_policy: None,
            withheld: Some(Withheld { max_score: withheld }),
            ..shown
        })
    }
}
