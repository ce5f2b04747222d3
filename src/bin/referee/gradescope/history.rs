//! `submission_metadata.json`: who submitted, when, and what came before.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::results::Results;
use crate::points::Points;
use crate::record::{Attempt, Submitted};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunEnd {
    /// With the score before the policy.
    Graded(Points),
    Refused,
    Failed,
}

/// Only the latest earlier submission comes with its results, so each run passes on a ledger of all of them.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct LedgerEntry {
    at: Timestamp,
    outcome: RunEnd,
}

#[derive(Default, Deserialize)]
struct Dates {
    due_date: Option<Timestamp>,
}

#[derive(Deserialize)]
struct User {
    #[serde(default)]
    sid: Value,
    email: Option<String>,
    assignment: Option<Dates>,
}

#[derive(Deserialize)]
struct Previous {
    /// One with no time is read as the epoch, and dropped.
    #[serde(default, deserialize_with = "null_as_default")]
    submission_time: Timestamp,
    #[serde(default)]
    score: Value,
    #[serde(default)]
    autograder_error: Value,
    #[serde(default)]
    results: Value,
}

#[derive(Deserialize)]
pub struct History {
    pub created_at: Timestamp,
    assignment: Option<Dates>,
    #[serde(default, deserialize_with = "null_as_default")]
    users: Vec<User>,
    #[serde(default, deserialize_with = "null_as_default", rename = "previous_submissions")]
    previous: Vec<Previous>,
    /// How every known run went, including those after this one, by its time in milliseconds.
    #[serde(skip)]
    ledger: BTreeMap<i64, LedgerEntry>,
}

fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(written: D) -> Result<T, D::Error> {
    Option::deserialize(written).map(Option::unwrap_or_default)
}

impl Previous {
    fn score(&self) -> Option<Points> {
        self.score.as_f64().or_else(|| self.score.as_str()?.trim().parse().ok())?.try_into().ok()
    }

    fn has_failed(&self) -> bool {
        !matches!(self.autograder_error, Value::Null | Value::Bool(false))
    }
}

/// One entry for each run that any of the supplied ledgers knows.
fn merged_ledger(runs: &[Previous]) -> BTreeMap<i64, LedgerEntry> {
    let mut entries = BTreeMap::new();
    // The earliest ledger that knows a run wins: it may be the run's own, rewritten by a regrade.
    for run in runs {
        for entry in Vec::<LedgerEntry>::deserialize(&run.results["extra_data"]["ledger"]).unwrap_or_default() {
            entries.entry(entry.at.as_millisecond()).or_insert(entry);
        }
    }
    entries
}

impl History {
    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        let bytes = std::fs::read(path).with_context(context)?;
        let mut history: Self = serde_json::from_str(&crate::text::decode(&bytes)).with_context(context)?;
        history.previous.sort_by_key(|earlier| earlier.submission_time);
        // A regrade sees the submissions that came after this one too, and then only the last of them has the ledger.
        history.ledger = merged_ledger(&history.previous);
        history.previous.retain(|earlier| {
            earlier.submission_time != Timestamp::UNIX_EPOCH && earlier.submission_time < history.created_at
        });
        Ok(history)
    }

    /// Every id and address that the submitters go by.
    pub fn names(&self) -> Vec<String> {
        let sid = |user: &User| user.sid.as_str().map(str::to_owned).or(user.sid.as_u64().map(|sid| sid.to_string()));
        self.users.iter().flat_map(|user| [sid(user), user.email.clone()]).flatten().collect()
    }

    /// The earlier submissions that were graded, each with what it earned.
    fn counted(&self) -> Vec<(&Previous, Option<Points>)> {
        let mut counted = Vec::new();
        for earlier in self.previous.iter().filter(|earlier| !earlier.has_failed()) {
            match self.ledger.get(&earlier.submission_time.as_millisecond()).map(|entry| entry.outcome) {
                Some(RunEnd::Graded(earned)) => counted.push((earlier, Some(earned))),
                Some(RunEnd::Refused | RunEnd::Failed) => {}
                None => counted.push((earlier, earlier.score())),
            }
        }
        counted
    }

    pub fn submitted(&self) -> Submitted {
        let due = self.assignment.as_ref().and_then(|dates| dates.due_date);
        let own_dues = self.users.iter().filter_map(|user| user.assignment.as_ref()?.due_date);
        let own_due = own_dues.max().filter(|own| Some(*own) != due);
        let earlier =
            self.counted().into_iter().map(|(earlier, score)| Attempt { at: earlier.submission_time, score }).collect();
        Submitted { at: Some(self.created_at), local_time: None, due, own_due, is_marked_late: false, earlier }
    }

    /// The results that stand when this submission is not graded: those of `last`, or of the last one that was.
    pub fn standing(&self, last: Option<Attempt>) -> Results {
        let counted = self.counted();
        let last = counted.iter().rev().find(|(earlier, _)| last.is_none_or(|last| last.at == earlier.submission_time));
        let Some((last, _)) = last else { return Results::default() };
        // A run that was not graded repeats the results before it.
        let since = self.previous.iter().filter(|it| it.submission_time >= last.submission_time && !it.has_failed());
        let results = since.filter_map(|later| Results::deserialize(&later.results).ok());
        let repeated = results.rev().find(|results| !results.tests.is_empty());
        repeated.unwrap_or_else(|| Results::bare(last.score().unwrap_or_default()))
    }

    pub fn carried(&self, outcome: RunEnd) -> Value {
        let mut ledger = self.ledger.clone();
        ledger.insert(self.created_at.as_millisecond(), LedgerEntry { at: self.created_at, outcome });
        json!({ "format": 1, "ledger": ledger.values().collect::<Vec<_>>() })
    }
}
