//! Finds the questions that a class raises. The class never decides what counts; it shows what is worth asking.

use std::collections::{BTreeMap, BTreeSet};

use super::{Part, Question, gather};
use crate::points::Points;
use crate::record::{Check, Difference, Doubt, Finding, Kind, Record, Topic, Untested, Verdict};

/// Work is otherwise sound if it earns this share of the other points for correctness.
const SOUND: f64 = 0.5;
/// Two students may well make one mistake.
const FEWEST_WHO_DIFFER: usize = 3;
const FEWEST_WHO_AGREE: usize = 2;
const MANY: f64 = 0.25;
/// Hardly anyone has a function that this share of the class lacks.
const MOST_LACK: f64 = 0.75;

/// What the questions need of one record.
#[derive(Default)]
pub struct Standing {
    pub student: String,
    differences: Vec<Difference>,
    /// The checks of behaviour and of scripts that no override has set.
    checks: Vec<Check>,
    /// Those that have no answer yet.
    untested: Vec<Untested>,
}

impl Standing {
    pub fn of(record: &Record) -> Self {
        let is_asked_about =
            |check: &&Check| matches!(check.kind, Kind::Behaviour | Kind::Scenario) && check.overridden.is_none();
        let checks: Vec<Check> =
            record.checks.iter().filter(|it| !record.has_its_total_set() && is_asked_about(it)).cloned().collect();
        let untested = record.untested.iter().filter(|it| it.is_open && !record.has_its_total_set()).cloned().collect();
        let differences = record.differences.iter().filter(|it| checks.iter().any(|check| check.id == it.check));
        Self { student: record.submission.clone(), differences: differences.cloned().collect(), checks, untested }
    }

    /// What shows that this student differs on a topic.
    pub fn finding_on(&self, topic: &Topic) -> Option<&Finding> {
        let difference =
            self.differences.iter().filter(|it| it.topics.contains(topic)).min_by_key(|it| it.topics.len());
        difference.map(|it| &it.finding).or(self.check(&format!("behaviour/{}", topic.function)).map(|it| &it.finding))
    }

    fn check(&self, id: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == id)
    }

    /// What is in doubt counts as earned, since a class may dispute several checks.
    fn is_sound_beside(&self, id: &str) -> bool {
        let others = || self.checks.iter().filter(|check| check.id != id);
        let earned: Points = others().map(|it| if it.finding.doubt.is_some() { it.max_score } else { it.score }).sum();
        f64::from(earned) >= SOUND * f64::from(others().map(|check| check.max_score).sum::<Points>())
    }
}

fn topic(question: &str, check: &Check) -> Topic {
    let function = check.id.split_once('/').map_or("", |(_, function)| function);
    Topic { question: question.to_owned(), function: function.to_owned(), key: question.to_owned() }
}

fn of_differences(class: &[&Standing]) -> Vec<Part> {
    let mut groups: BTreeMap<&Topic, Vec<(&Standing, &Difference)>> = BTreeMap::new();
    for standing in class {
        for difference in &standing.differences {
            difference.topics.iter().for_each(|topic| groups.entry(topic).or_default().push((standing, difference)));
        }
    }
    let mut parts = Vec::new();
    for (topic, all) in groups {
        let students: BTreeSet<&String> = all.iter().map(|(standing, _)| &standing.student).collect();
        // The plainest call that shows this topic and as few others as can be.
        let size = |it: &&Difference| {
            (it.topics.len(), it.finding.actual.is_none(), it.finding.counterexample.as_ref().map(String::len))
        };
        let Some(shown) = all.iter().map(|(_, difference)| *difference).min_by_key(size) else { continue };
        let is_right = |it: &&&Standing| {
            students.contains(&it.student)
                || it.check(&shown.check).is_some_and(|check| check.status == Verdict::Passed)
        };
        let differing = students.len() as f64 / class.iter().filter(is_right).count() as f64;
        let part = Part::new(topic.clone(), &shown.subject, &shown.finding, Some(differing));
        parts.push(Part { students: students.into_iter().cloned().collect(), ..part });
    }
    parts
}

/// The parts about what was not seen to work, because of another fault or because no test can call it.
fn of_the_unseen(class: &[&Standing]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for standing in class {
        let untried = standing.checks.iter().filter(|check| check.finding.doubt == Some(Doubt::Untried)).map(|check| {
            let part = Part::new(topic("untried", check), &check.subject, &check.finding, None);
            Part { cause: Some(check.finding.message.clone()), ..part }
        });
        for part in untried.chain(standing.untested.iter().map(Part::untested)) {
            let place = parts.iter().position(|known| known.id == part.id).unwrap_or_else(|| {
                parts.push(part);
                parts.len() - 1
            });
            parts[place].students.push(standing.student.clone());
        }
    }
    parts
}

fn failing_calls(check: &Check) -> Option<(Option<&String>, Vec<u32>)> {
    let Some(Doubt::Differs { only_with, calls, .. }) = &check.finding.doubt else { return None };
    let fingerprints =
        calls.as_bytes().chunks(8).filter_map(|digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
    Some((only_with.as_ref(), fingerprints.collect()))
}

/// How many of some checks fail on each call.
fn shared_failures<'c>(checks: impl Iterator<Item = &'c Check>) -> BTreeMap<u32, usize> {
    let mut counts = BTreeMap::new();
    for call in checks.filter_map(failing_calls).flat_map(|(_, calls)| BTreeSet::from_iter(calls)) {
        *counts.entry(call).or_default() += 1;
    }
    counts
}

/// The question about the calls that most of the otherwise sound students fail, though they pass the examples.
fn of_answer(class: &[&Standing], id: &str) -> Option<Part> {
    let checks = || class.iter().filter_map(|standing| Some((*standing, standing.check(id)?)));
    let sound = || {
        checks().filter(|(it, check)| {
            it.is_sound_beside(id) && (check.status == Verdict::Passed || failing_calls(check).is_some())
        })
    };
    let mut counts = shared_failures(sound().map(|(_, check)| check));
    // A guard in the solution may be its author's own care, so it takes fewer students to doubt what only that promises.
    let is_by_branch = |check: &Check| matches!(check.finding.doubt, Some(Doubt::Differs { is_by_branch: true, .. }));
    let by_branch = sound().filter(|(_, check)| is_by_branch(check)).count();
    let doubts_a_branch = by_branch >= FEWEST_WHO_AGREE && by_branch as f64 >= MANY * sound().count() as f64;
    let most = (sound().count() / 2 + 1).max(FEWEST_WHO_DIFFER);
    counts.retain(|_, count| *count >= most);
    let is_held = |check: &Check, calls: &[u32]| match doubts_a_branch {
        true => is_by_branch(check),
        false => !calls.is_empty() && 2 * calls.iter().filter(|call| counts.contains_key(call)).count() >= calls.len(),
    };
    let held: Vec<_> = checks()
        .filter_map(|(it, check)| Some((it, check, failing_calls(check).filter(|(_, calls)| is_held(check, calls))?.0)))
        .collect();
    let (_, shown, only_with) = held.iter().max_by_key(|(_, check, _)| {
        (held.iter().filter(|it| it.1.finding.actual == check.finding.actual).count(), check.score)
    })?;
    Some(Part {
        students: held.iter().map(|(standing, ..)| standing.student.clone()).collect(),
        only_with: only_with.filter(|_| held.iter().all(|(.., other)| other == only_with)).cloned(),
        calls: shared_failures(held.iter().map(|(_, check, _)| *check))
            .into_iter()
            .filter(|(_, count)| *count >= FEWEST_WHO_AGREE)
            .map(|(call, _)| call)
            .collect(),
        ..Part::new(topic("answer", shown), &shown.subject, &shown.finding, None)
    })
}

/// The question about a function that hardly anyone has. To share out its points moves every mark that is not full.
fn of_member(class: &[&Standing], id: &str) -> Option<Part> {
    let has_tried = |it: &&&Standing| it.checks.iter().any(|check| check.status != Verdict::Blocked);
    let checks: Vec<&Check> = class.iter().filter(has_tried).filter_map(|standing| standing.check(id)).collect();
    let lacking: Vec<_> = checks.iter().filter(|check| check.finding.doubt == Some(Doubt::Absent)).collect();
    let share = lacking.len() as f64 / checks.len() as f64;
    let shown = lacking.first().filter(|_| lacking.len() >= FEWEST_WHO_AGREE && share >= MOST_LACK)?;
    let is_moved = |it: &&&Standing| has_tried(it) && it.checks.iter().any(|check| check.status != Verdict::Passed);
    let students = class.iter().filter(is_moved).map(|standing| standing.student.clone()).collect();
    Some(Part { students, ..Part::new(topic("member", shown), &shown.subject, &shown.finding, Some(share)) })
}

/// Part of a class cannot show what most of it does.
pub fn from_class(class: &[&Standing], is_whole: bool) -> Vec<Question> {
    let mut parts = [of_differences(class), of_the_unseen(class)].concat();
    let doubted =
        class.iter().flat_map(|standing| &standing.checks).filter(|check| is_whole && check.finding.doubt.is_some());
    for id in doubted.map(|check| check.id.as_str()).collect::<BTreeSet<_>>() {
        parts.extend(of_member(class, id).or_else(|| of_answer(class, id)));
    }
    gather(parts)
}
