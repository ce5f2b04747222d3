//! The folder `similar`: compares the stored sources of a class, and keeps what it was compared with.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::sources;
use crate::cache::Key;
use crate::record::{Provenance, Record};
use crate::report::concerns::{Answer, Concern, Topic};
use crate::report::row::{Row, RowStatus};
use crate::report::similar::{self as render, RareAnswer};
use crate::similarity::{Comparison, Known, Pair, Work};
use crate::source::Sources;
use crate::text::some_of;
use crate::{files, languages};

const FOLDER: &str = "similar";
const KNOWN: &str = "similar/known.json";
const OUTCOME: &str = "similar/outcome.json";
const FORMAT: u32 = 1;
/// A wrong answer is rare if only a group gives it, or at most one submission in this many.
const RARE: usize = 20;

#[derive(Serialize, Deserialize)]
struct StoredKnown {
    format: u32,
    #[serde(flatten)]
    known: Known,
}

/// What the last comparison found, so that the same class is not compared again.
#[derive(Serialize, Deserialize)]
struct Outcome {
    inputs: String,
    is_too_short: bool,
    /// Why each student needs a second look.
    reasons: BTreeMap<String, String>,
}

/// The starter and the past work that a folder of results has kept.
pub fn known_in(folder: &Path) -> Result<Known> {
    let path = folder.join(KNOWN);
    let Ok(bytes) = fs::read(&path) else { return Ok(Known::default()) };
    Ok(files::parse_versioned::<StoredKnown>(&path, &bytes, "format", FORMAT)?.known)
}

fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if files::holds(path, bytes) { Ok(()) } else { files::write(path, bytes) }
}

pub fn keep(out: &Path, known: Known) -> Result<()> {
    if known == Known::default() {
        return files::remove(&out.join(KNOWN));
    }
    update(&out.join(KNOWN), &serde_json::to_vec(&StoredKnown { format: FORMAT, known })?)
}

/// All that the folders which `report` merges have kept. One of them may be the folder that it writes.
pub fn known_in_all(folders: &[PathBuf]) -> Result<Known> {
    let mut all = Known::default();
    for folder in folders {
        let Known { starter, past } = known_in(folder)?;
        all.starter.extend(starter);
        all.past.extend(past);
    }
    Ok(all)
}

/// Replaces the pages in a folder.
pub fn write_pages<'r>(
    folder: &Path,
    comparison: &Comparison<'_>,
    rare_answers: impl Fn(&Pair) -> Vec<RareAnswer<'r>>,
) -> Result<()> {
    let mut stale = files::list(folder, render::is_page_name);
    render::pages(comparison, rare_answers, |name, page| {
        stale.retain(|old| !old.ends_with(name));
        update(&folder.join(name), page.as_bytes())
    })?;
    stale.iter().try_for_each(|path| files::remove(path))
}

/// The rows of each submission's authors.
fn by_submission<'r>(rows: &'r [Row], teams: &[Vec<String>]) -> Vec<Vec<&'r Row>> {
    let first_of: HashMap<_, _> = teams.iter().flat_map(|team| team.iter().map(|id| (id, &team[0]))).collect();
    let mut all: BTreeMap<&String, Vec<&Row>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.status != RowStatus::Missing) {
        all.entry(first_of.get(&row.id).unwrap_or(&&row.id)).or_default().push(row);
    }
    all.into_values().collect()
}

fn stored_code(out: &Path, row: &Row) -> Sources {
    let provenance = Provenance { submission_hash: row.submission_hash.clone(), ..Provenance::default() };
    let mut record = Record { submission: row.id.clone(), provenance, ..Record::default() };
    sources::restore(out, &mut record);
    record.sources.retain(|name, _| languages::compared_as(name).is_some());
    record.sources
}

/// Work in a language that has no tokens can only be told to be identical.
fn identical(submissions: &[&[&Row]], reasons: &mut BTreeMap<String, String>) {
    let mut by_hash: BTreeMap<&str, Vec<&[&Row]>> = BTreeMap::new();
    for authors in submissions.iter().filter(|it| it[0].correctness > 0.0 && !it[0].submission_hash.is_empty()) {
        by_hash.entry(&authors[0].submission_hash).or_default().push(authors);
    }
    for alike in by_hash.values().filter(|alike| alike.len() > 1) {
        let ids: Vec<&str> = alike.iter().flat_map(|authors| authors.iter().map(|row| row.id.as_str())).collect();
        for id in &ids {
            let others: Vec<_> = ids.iter().copied().filter(|other| other != id).collect();
            let reason = format!("the graded files are identical to those of {}", some_of(&others));
            reasons.insert((*id).to_owned(), reason);
        }
    }
}

/// `class` has the rows of each work's authors, and `givers` the works that give each wrong answer.
fn rare_answers<'r>(
    comparison: &Comparison<'_>,
    givers: &BTreeMap<&'r Answer, Vec<usize>>,
    class: &[&[&'r Row]],
    pair: &Pair,
) -> Vec<RareAnswer<'r>> {
    let group = comparison.groups.iter().find(|group| group.members.binary_search(&pair.a).is_ok());
    let is_member = |work: &usize| group.is_some_and(|group| group.members.binary_search(work).is_ok());
    let rare = |answer: &'r Answer| {
        let works = &givers[answer];
        let is_rare = works.len() * RARE <= class.len() || works.iter().all(is_member);
        (is_rare && works.contains(&pair.b)).then_some(RareAnswer { answer, count: works.len() })
    };
    class[pair.a][0].wrong_answers.iter().filter_map(rare).collect()
}

fn compare(out: &Path, submissions: &[Vec<&Row>], inputs: String) -> Result<Outcome> {
    let (mut works, mut class, mut without_code) = (Vec::new(), Vec::new(), Vec::new());
    let mut givers: BTreeMap<&Answer, Vec<usize>> = BTreeMap::new();
    for authors in submissions {
        let files = stored_code(out, authors[0]);
        if files.is_empty() {
            without_code.push(&authors[..]);
            continue;
        }
        for answer in &authors[0].wrong_answers {
            givers.entry(answer).or_default().push(works.len());
        }
        works.push(Work { id: authors.iter().map(|row| &*row.id).collect::<Vec<_>>().join(" + "), files });
        class.push(&authors[..]);
    }
    let known = known_in(out)?;
    let comparison = Comparison::of(&works, &known, languages::tokens);
    write_pages(&out.join(FOLDER), &comparison, |pair| rare_answers(&comparison, &givers, &class, pair))?;
    let mut reasons = BTreeMap::new();
    for (place, group) in comparison.groups.iter().enumerate() {
        for &work in group.members.iter().filter(|work| !comparison.is_past(**work)) {
            let reason = render::reason(&comparison, place, work, FOLDER);
            reasons.extend(class[work].iter().map(|row| (row.id.clone(), reason.clone())));
        }
    }
    identical(&without_code, &mut reasons);
    Ok(Outcome { inputs, is_too_short: comparison.is_too_short && works.len() > 1, reasons })
}

/// Writes the pages, gives a concern to each row that stands out, and gives what to print.
pub fn add_concerns(out: &Path, rows: &mut [Row], teams: &[Vec<String>]) -> Result<String> {
    let submissions = by_submission(rows, teams);
    let mut key = Key::default().with(env!("CARGO_PKG_VERSION")).with(fs::read(out.join(KNOWN)).unwrap_or_default());
    for authors in &submissions {
        let first = authors[0];
        let answers = first.wrong_answers.iter().flat_map(|it| [&it.call, &it.expected, &it.actual]);
        key = key.with_all(authors.iter().map(|row| &row.id)).with(&first.submission_hash).with_all(answers);
        key = key.with([u8::from(first.correctness > 0.0)]);
    }
    let stored = fs::read(out.join(OUTCOME)).ok().and_then(|bytes| serde_json::from_slice::<Outcome>(&bytes).ok());
    let outcome = match stored.filter(|stored| stored.inputs == key.hex()) {
        Some(outcome) => outcome,
        None => {
            // If this run is stopped, the pages are no longer those of the last outcome.
            files::remove(&out.join(OUTCOME))?;
            let outcome = compare(out, &submissions, key.hex())?;
            files::write(&out.join(OUTCOME), &serde_json::to_vec(&outcome)?)?;
            outcome
        }
    };
    for row in rows {
        if let Some(reason) = outcome.reasons.get(&row.id).cloned() {
            row.concerns.push(Concern { topic: Topic::Alike, id: row.id.clone(), check: String::new(), reason });
        }
    }
    Ok(if outcome.is_too_short { format!("{}\n", render::TOO_SHORT) } else { String::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_is_one_submission_and_a_missing_student_has_none() {
        let row = |id: &str, status| Row { id: id.to_owned(), status, ..Row::default() };
        let graded = ["ann", "bob", "cyd"].map(|id| row(id, RowStatus::Graded));
        let rows: Vec<_> = graded.into_iter().chain([row("dee", RowStatus::Missing)]).collect();
        let submissions = by_submission(&rows, &[vec!["ann".to_owned(), "cyd".to_owned()]]);
        let ids: Vec<Vec<_>> = submissions.iter().map(|it| it.iter().map(|row| &*row.id).collect()).collect();
        assert_eq!(ids, [vec!["ann", "cyd"], vec!["bob"]]);
    }
}
