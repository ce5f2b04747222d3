//! What in one record a person should look at.

use serde::Serialize;

use crate::points::Points;
use crate::record::{Cause, Check, Kind, Record, Verdict};

/// The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Topic {
    #[serde(rename = "The class disagrees with the solution")]
    Outvoted,
    #[serde(rename = "Held, because this machine may be at fault")]
    Held,
    #[serde(rename = "Given by hand to an earlier submission")]
    Outdated,
    #[serde(rename = "Could not be read or graded")]
    Unread,
    #[serde(rename = "Earned nothing")]
    Zero,
    #[serde(rename = "Ran out of time")]
    OutOfTime,
    #[serde(rename = "Submissions that are alike")]
    Alike,
    #[serde(rename = "Uncertain blame")]
    Uncertain,
}

#[derive(Clone, Serialize)]
pub struct Concern {
    pub topic: Topic,
    pub id: String,
    pub check: String,
    pub reason: String,
}

/// A call, and an answer to it that is not the solution's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Answer {
    pub call: String,
    pub expected: String,
    pub actual: String,
}

impl Answer {
    /// The one that a failed check shows, unless another check shows the same fault.
    pub fn of(check: &Check) -> Option<Self> {
        let finding = Some(&check.finding).filter(|it| check.status == Verdict::Failed && it.same_as.is_none())?;
        let call = finding.counterexample.clone()?;
        Some(Self { call, expected: finding.expected.clone()?, actual: finding.actual.clone()? })
    }
}

/// One student's differing answer.
#[derive(Clone)]
pub struct Dissent {
    pub answer: Answer,
    pub check: String,
    /// The share of the check's points that it kept.
    pub kept: f64,
    /// The same for all the other points for correctness.
    pub kept_elsewhere: f64,
}

fn share(part: Points, whole: Points) -> f64 {
    if whole == Points::ZERO { 1.0 } else { f64::from(part) / f64::from(whole) }
}

pub fn concerns_of(record: &Record) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let mut add = |topic, check: &str, reason: String| {
        concerns.push(Concern { topic, id: record.submission.clone(), check: check.to_owned(), reason });
    };
    if let Some(cause) = &record.error {
        add(Topic::Unread, "", format!("the grader failed: {cause}"));
    }
    let mut held = record.held();
    held.dedup_by_key(|(_, cause)| *cause);
    for (check, cause) in held {
        let advice = "Give an adjustment, which may be 0. If something is missing here, install it and grade again";
        add(Topic::Held, check, format!("the mark is held, because {cause}. {advice}"));
    }
    for cause in &record.unread {
        add(Topic::Unread, "", format!("could not be read: {cause}"));
    }
    if record.score.is_some() && record.checks.iter().all(|check| check.score == Points::ZERO) {
        let cause = record.checks.first().map_or("", |check| &check.finding.message);
        add(Topic::Zero, "", format!("a zero: {cause}"));
    }
    let flagged = |cause| record.flags.iter().filter(move |flag| flag.cause == cause).map(|flag| flag.message.clone());
    match record.checks.iter().find(|check| check.finding.cause == Some(Cause::OutOfTime)) {
        Some(check) => add(Topic::OutOfTime, &check.id, check.finding.message.clone()),
        None => flagged(Cause::OutOfTime).for_each(|message| add(Topic::OutOfTime, "", message)),
    }
    for check in record.checks.iter().filter(|check| !check.finding.suspects.is_empty() && check.overridden.is_none()) {
        add(
            Topic::Uncertain,
            &check.id,
            format!("uncertain blame: the fault may be in {}", check.finding.suspects.join(" or ")),
        );
    }
    flagged(Cause::PartlyTried).for_each(|message| add(Topic::Uncertain, "", message));
    concerns
}

/// The share of the points for correctness that a record earned, and its differing answers.
pub fn dissents_of(record: &Record) -> (f64, Vec<Dissent>) {
    let graded = || record.checks.iter().filter(|check| check.kind < Kind::Documentation);
    let (earned, most): (Points, Points) =
        (graded().map(|it| it.graded_score()).sum(), graded().map(|it| it.max_score).sum());
    let mut dissents = Vec::new();
    for check in graded().filter(|check| check.finding.doubt.is_none()) {
        let Some(answer) = Answer::of(check) else { continue };
        let alike =
            || graded().filter(|other| other.id == check.id || other.finding.same_as.as_ref() == Some(&check.id));
        let kept_elsewhere =
            share(earned - alike().map(|it| it.graded_score()).sum(), most - alike().map(|it| it.max_score).sum());
        let kept = share(check.graded_score(), check.max_score);
        dissents.push(Dissent { answer, check: check.id.clone(), kept, kept_elsewhere });
    }
    (if record.score.is_some() { share(earned, most) } else { 0.0 }, dissents)
}
