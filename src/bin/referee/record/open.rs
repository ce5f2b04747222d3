//! What in a record waits for the instructor's answer to a question.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Finding, Record};
use crate::points::Points;

const MOST_NOTES_PER_CHECK: usize = 2;

/// One thing that a question asks about one function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Topic {
    /// The id of the question.
    pub question: String,
    /// What follows `behaviour/` in the id of the function's check.
    pub function: String,
    /// What the assignment's `required` or `free` holds once it is answered.
    pub key: String,
}

impl Topic {
    pub const EXTRA_OUTPUT: &str = "extra-output";

    /// The one question about a whole program.
    pub fn extra_output() -> Self {
        let id = Self::EXTRA_OUTPUT;
        Self { question: id.to_owned(), function: "program".to_owned(), key: id.to_owned() }
    }
}

/// A check that passes, and would not if all of these topics were required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub check: String,
    pub subject: String,
    pub topics: Vec<Topic>,
    /// What the check would then earn.
    pub score: Points,
    /// The ids of the checks that fail only by making such a call, and would then pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explains: Vec<String>,
    #[serde(flatten)]
    pub finding: Finding,
}

/// A function of the solution that no test can judge, and that carries no points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    pub subject: String,
    pub reason: String,
    /// The instructor has not yet said whether it is to be marked by hand.
    #[serde(rename = "open")]
    pub is_open: bool,
}

/// The trait of calls whose printed text is nearly right.
pub const SLIPS: &str = "only spacing, case or punctuation differs";

/// Why a charge may not stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// Another fault kept it from being tried.
    Untried,
    /// The student has no such function, which may be the assignment's fault if most of the class has none.
    Absent,
    /// Likewise, if most of the class fails the same calls.
    Differs {
        /// The trait that all of the failing calls have.
        only_with: Option<String>,
        /// Nothing but a branch of the solution promises that trait.
        #[serde(default, rename = "by_branch")]
        is_by_branch: bool,
        /// Eight hexadecimal digits for each failing call.
        calls: String,
    },
}

impl Record {
    /// Tells a student of the differences that cost nothing so far, and of what was not tested.
    pub(super) fn notes_on_differences(&self) -> Vec<String> {
        let note = |it: &Difference| {
            let keys: Vec<&str> =
                it.topics.iter().filter(|topic| topic.key != topic.question).map(|topic| topic.key.as_str()).collect();
            let when = if keys.is_empty() { String::new() } else { format!(" when {}", keys.join(" and ")) };
            let call = it
                .finding
                .counterexample
                .as_deref()
                .unwrap_or_default()
                .trim_end()
                .replace(";\n", "\n")
                .replace('\n', "; ");
            format!(
                "{} differs from the solution{when}. That costs nothing unless the staff say that it counts. For `{call}` it {}.",
                it.subject,
                it.finding.message.trim_end_matches('.')
            )
        };
        let by_check = self.differences.chunk_by(|one, other| one.check == other.check);
        let told = by_check.flat_map(|all| all.iter().take(MOST_NOTES_PER_CHECK));
        let mut notes: Vec<String> = told.filter(|it| it.finding.same_as.is_none()).map(note).collect();
        let untested: Vec<&str> = self.untested.iter().map(|it| it.subject.as_str()).collect();
        notes.extend(
            (!untested.is_empty()).then(|| format!("Not tested, and no part of this mark: {}.", untested.join(", "))),
        );
        notes
    }

    /// Sets `open` and `at_stake` by the differences, and by the checks that the class has put in doubt.
    pub fn count_open(&mut self, doubted: &[(String, String)]) {
        let is_live = |id: &str| {
            !self.has_its_total_set() && self.checks.iter().any(|check| check.id == id && check.overridden.is_none())
        };
        let differences = || self.differences.iter().filter(|it| is_live(&it.check));
        let topics = differences().flat_map(|it| &it.topics).map(|topic| &topic.question);
        let untried = self.checks.iter().filter(|it| it.finding.doubt == Some(Doubt::Untried) && is_live(&it.id));
        let doubted: Vec<_> = untried.map(|it| ("untried".to_owned(), it.id.clone())).chain(doubted.to_vec()).collect();
        let mut open: BTreeSet<String> = topics.chain(doubted.iter().map(|(question, _)| question)).cloned().collect();
        if self.untested.iter().any(|it| it.is_open) && !self.has_its_total_set() {
            open.insert("untested".to_owned());
        }
        let at_stake = self.checks.iter().map(|check| {
            let lowest = differences().filter(|it| it.check == check.id).map(|it| it.score).min();
            let lost = if doubted.iter().any(|(_, id)| *id == check.id) { check.lost() } else { Points::ZERO };
            lost + (check.score - lowest.unwrap_or(check.score).min(check.score))
        });
        (self.open, self.at_stake) = (open.into_iter().collect(), at_stake.sum());
    }
}
