//! Gradescope's export: a folder for each submission, and a YAML file that says whose it is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use crate::exit::bad_input;
use crate::files::too_large;
use crate::intake::node::Node;
use crate::intake::{Cohort, Entries, Submission};
use crate::points::Points;
use crate::record::{Attempt, Student, Submitted};
use crate::text::{self, pattern};

pub const METADATA: &str = "submission_metadata.yml";
const LARGEST_METADATA: u64 = 256 << 20;

#[derive(Deserialize)]
struct Exported {
    #[serde(rename = ":submitters")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":status")]
    status: Option<String>,
    #[serde(rename = ":created_at")]
    created_at: Option<Time>,
    #[serde(rename = ":score")]
    score: Option<String>,
    #[serde(rename = ":history")]
    history: Option<Vec<Exported>>,
    /// The times, in milliseconds, of the runs on which this grader failed. Gradescope lists them as processed.
    #[serde(skip)]
    failures: HashSet<i64>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

/// Written as `2026-03-03 05:05:09.123456000 Z`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Time(Timestamp);

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let mut standard = written.trim().replace("UTC", "Z");
        if !standard.contains('T') {
            standard = standard.replacen(' ', "T", 1);
        }
        match standard.replace(' ', "").parse() {
            Ok(time) => Ok(Self(time)),
            Err(_) => Err(format!("`{written}` is not a time with an offset")),
        }
    }
}

impl Submitter {
    /// The id is the student's number, or else the email address, or else the name of the submission's folder.
    fn author(&self, folder: &str) -> (String, Student) {
        let [name, sid, email] = [&self.name, &self.sid, &self.email].map(|it| it.as_deref().unwrap_or("").trim());
        let id = [sid, email].into_iter().find(|id| !id.is_empty()).unwrap_or(folder);
        (id.to_owned(), Student { name: name.to_owned(), email: email.to_owned() })
    }
}

impl Exported {
    fn time(&self) -> Option<Timestamp> {
        self.created_at.map(|Time(time)| time)
    }

    /// The attempts before it that got a result.
    fn earlier_attempts(&self) -> Vec<Attempt> {
        let mut attempts = Vec::new();
        for earlier in self.history.iter().flatten() {
            let Some(at) = earlier.time() else { continue };
            let has_failed =
                earlier.status.as_deref() == Some("failed") || self.failures.contains(&at.as_millisecond());
            if Some(at) < self.time() && !has_failed {
                let score = earlier.score.as_ref().and_then(|score| score.trim().parse::<f64>().ok());
                attempts.push(Attempt { at, score: score.and_then(|score| Points::try_from(score).ok()) });
            }
        }
        attempts
    }
}

/// Reads the ledgers that `referee gradescope run` left in the results, which are otherwise not parsed.
fn add_failures(text: &str, metadata: &mut BTreeMap<String, Exported>) {
    static FOLDER_OR_FAILURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^(?<folder>\w+):|- at: ['"]?(?<at>[^\s'"]+)['"]?\s+outcome: failed"#));
    let mut folder = "";
    for found in FOLDER_OR_FAILURE.captures_iter(text) {
        folder = found.name("folder").map_or(folder, |name| name.as_str());
        let at = found.name("at").and_then(|at| at.as_str().parse::<Timestamp>().ok());
        if let (Some(at), Some(exported)) = (at, metadata.get_mut(folder)) {
            exported.failures.insert(at.as_millisecond());
        }
    }
}

/// The metadata as plain YAML, line for line. Results hold whatever an autograder wrote, and are left out.
fn without_results(whole: &str) -> String {
    let mut text = String::new();
    let mut results_indent = None;
    for line in whole.lines() {
        let indent = line.len() - line.trim_start_matches([' ', '-']).len();
        let is_in_results = results_indent.is_some_and(|outer| indent > outer || line.trim().is_empty());
        if !is_in_results {
            results_indent = line[indent..].starts_with(":results:").then_some(indent);
            match line.trim_end() {
                _ if results_indent.is_some() => text += &format!("{}:results:", &line[..indent]),
                // A bare `...` has been seen between submissions, where it would end the document.
                "..." | "---" => {}
                _ => text += &line.replace(": !binary ", ": !!binary "),
            }
        }
        text.push('\n');
    }
    text
}

fn read_metadata(file: Option<Node>) -> Result<BTreeMap<String, Exported>> {
    let bytes = file.context("it is missing")?.read(LARGEST_METADATA)?;
    let whole = text::decode(&bytes.ok_or_else(|| too_large(LARGEST_METADATA))?);
    let text = without_results(&whole);
    // The parser's own limits are too low for a large class, so they follow the length of the text.
    let most = text.len() + 1000;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: 4 * most, max_nodes: 2 * most, max_aliases: most, max_anchors: most, max_total_scalar_bytes: 4 * most, enforce_alias_anchor_ratio: false,
        },
    };
    let mut metadata = serde_saphyr::from_str_with_options(&text, options).map_err(|cause| anyhow!("{cause}"))?;
    add_failures(&whole, &mut metadata);
    Ok(metadata)
}

impl Cohort {
    pub(in crate::intake) fn add_gradescope(&mut self, path: &Path, entries: Entries) -> Result<()> {
        let mut entries: BTreeMap<_, _> = entries.into_iter().collect();
        let metadata = read_metadata(entries.remove(METADATA))
            .map_err(|cause| bad_input(format!("{}: {cause}", path.join(METADATA).display())))?;
        let mut newest_first: Vec<_> = metadata.into_iter().collect();
        newest_first.sort_by_key(|(_, exported)| Reverse(exported.time()));
        let mut ids = HashSet::new();
        for (folder, exported) in newest_first {
            let mut authors: Vec<_> = exported.submitters.iter().flatten().map(|it| it.author(&folder)).collect();
            if authors.is_empty() {
                authors.push((folder.clone(), Student::default()));
            }
            for (id, _) in authors.extract_if(.., |(id, _)| !ids.insert(id.clone())) {
                self.passed_over.push(format!("{folder} is an older submission by {id}"));
            }
            let parts = Vec::from_iter(entries.remove(&folder).map(|node| (String::new(), node)));
            let Some((id, _)) = authors.first().cloned() else { continue };
            let submitted =
                Submitted { at: exported.time(), earlier: exported.earlier_attempts(), ..Submitted::default() };
            self.submissions.push(Submission { authors, submitted, ..Submission::new(&id, parts) });
        }
        self.passed_over.extend(entries.into_keys().map(|name| format!("{name} is not listed in {METADATA}")));
        Ok(())
    }
}
