//! The exports of Gradescope, Canvas and Moodle.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use super::Submission;
use super::class::{Class, Entries, Origin};
use crate::exit::bad_input;
use crate::points::Points;
use crate::record::{Attempt, Student, Submitted};
use crate::text::{self, pattern};

const METADATA: &str = "submission_metadata.yml";
const LARGEST_METADATA: u64 = 256 << 20;

/// What an LMS wrote into the name of a file or a folder.
struct Label<'a> {
    origin: Origin,
    id: &'a str,
    name: &'a str,
    is_late: bool,
    /// Empty for a folder that holds the student's files.
    file: &'a str,
}

fn label<'a>(entry: &'a str, is_folder: bool) -> Option<Label<'a>> {
    static MOODLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<name>.*)_(?<id>\d+)_assignsubmission_(file|onlinetext)_?(?<file>.*)$"));
    static ANONYMOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<late>LATE_)?anon_(?<id>[[:alnum:]]+)_\d+_(?<file>.+)$"));
    let moodle = MOODLE.captures(entry).map(|found| (Origin::Moodle, found));
    let Some((origin, found)) =
        moodle.or_else(|| Some((Origin::Canvas, ANONYMOUS.captures(entry).filter(|_| !is_folder)?)))
    else {
        return canvas_label(entry).filter(|_| !is_folder);
    };
    let part = |name| found.name(name).map(|part| part.as_str());
    Some(Label {
        origin,
        id: part("id")?,
        name: part("name").unwrap_or(""),
        is_late: part("late").is_some(),
        file: part("file")?,
    })
}

/// `NAME[_LATE]_USER_ATTACHMENT_FILE`. A name or a file may hold numbers too, but shorter ones than Canvas's ids.
fn canvas_label(entry: &str) -> Option<Label<'_>> {
    let reading = |(at, _): (usize, &str)| {
        let [id, attachment, file] = entry[at + 1..].splitn(3, '_').collect::<Vec<_>>()[..] else { return None };
        let are_numbers =
            [id, attachment].iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        let on_time = entry[..at].strip_suffix("_LATE").or(entry[..at].strip_suffix("_late"));
        let label = Label {
            origin: Origin::Canvas,
            id,
            name: on_time.unwrap_or(&entry[..at]),
            is_late: on_time.is_some(),
            file,
        };
        (are_numbers && !file.is_empty()).then_some(((label.is_late, id.len().min(attachment.len()).min(3)), label))
    };
    entry.rmatch_indices('_').filter_map(reading).max_by_key(|(likelihood, _)| *likelihood).map(|(_, label)| label)
}

pub(super) fn recognise(entries: &Entries) -> Option<Origin> {
    if entries.iter().any(|(name, _)| name == METADATA) {
        return Some(Origin::Gradescope);
    }
    let labels: Vec<_> = entries.iter().filter_map(|(name, node)| label(name, node.is_folder())).collect();
    // Zips such as hw_1_00123_final.zip are several students', though they read as one Canvas user's.
    let is_lookalike = |label: &Label<'_>| {
        label.origin == Origin::Canvas && label.id == labels[0].id && super::node::is_zip(label.file)
    };
    let origins: Vec<_> = labels
        .iter()
        .map(|label| label.origin)
        .filter(|_| labels.len() == 1 || !labels.iter().all(is_lookalike))
        .collect();
    let folders = entries.iter().filter(|(name, node)| node.is_folder() && label(name, true).is_none()).count();
    origins.first().copied().filter(|_| origins.len() > folders && origins.len() * 2 >= entries.len())
}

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
        let standard = written.trim().replacen(
            ' ',
            "T",
            usize::from(!written.contains("T0") && !written.contains("T1") && !written.contains("T2")),
        );
        standard
            .replace(' ', "")
            .replace("UTC", "Z")
            .parse()
            .map(Self)
            .map_err(|_| format!("`{written}` is not a time with an offset"))
    }
}

fn read_metadata(bytes: &[u8]) -> Result<BTreeMap<String, Exported>> {
    let mut results_indent = None;
    // Line numbers are kept. Results hold whatever an autograder wrote, and are not needed.
    let needed = |line: &str| {
        let indent = line.len() - line.trim_start_matches([' ', '-']).len();
        if results_indent.is_some_and(|outer| indent > outer || line.trim().is_empty()) {
            return "\n".to_owned();
        }
        results_indent = line[indent..].starts_with(":results:").then_some(indent);
        match line.trim_end() {
            _ if results_indent.is_some() => format!("{}:results:\n", &line[..indent]),
            // A bare `...` has been seen between submissions, where it would end the document.
            "..." | "---" => "\n".to_owned(),
            _ => line.replace(": !binary ", ": !!binary ") + "\n",
        }
    };
    let text: String = text::decode_long(bytes).lines().map(needed).collect();
    let most = text.len() + 1000;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: 4 * most, max_nodes: 2 * most, max_aliases: most, max_anchors: most, max_total_scalar_bytes: 4 * most, enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|cause| anyhow!("{cause}"))
}

impl Class {
    /// Canvas and Moodle put the student into each name.
    pub(super) fn add_named_files(&mut self, entries: Entries) {
        let mut by_id: BTreeMap<String, Submission> = BTreeMap::new();
        for (entry, node) in entries {
            let Some(label) = label(&entry, node.is_folder()).filter(|label| label.origin == self.origin) else {
                self.passed_over.push(format!("{entry} is not named as the rest of the export is"));
                continue;
            };
            let student = Student { name: label.name.to_owned(), ..Student::default() };
            let submission =
                by_id.entry(label.id.to_owned()).or_insert_with(|| Submission::new(label.id, student, Vec::new()));
            submission.is_renumbered = label.origin == Origin::Canvas;
            submission.submitted.is_marked_late |= label.is_late;
            if submission.parts.iter().any(|(name, other)| name == label.file && !other.is_folder()) {
                // Two uploads under one name are two candidates, as a numbered copy is.
                let (stem, extension) = label.file.rsplit_once('.').unwrap_or((label.file, ""));
                submission.parts.push((format!("{stem} ({}).{extension}", submission.parts.len()), node));
            } else {
                submission.parts.push((label.file.to_owned(), node));
            }
        }
        self.submissions.extend(by_id.into_values());
    }

    pub(super) fn add_gradescope(&mut self, path: &Path, entries: Entries) -> Result<()> {
        let mut entries: BTreeMap<_, _> = entries.into_iter().collect();
        let bytes =
            entries.remove(METADATA).map(|node| node.read(LARGEST_METADATA)).transpose().map_err(anyhow::Error::from);
        let metadata = bytes.and_then(|bytes| {
            read_metadata(&bytes.flatten().ok_or_else(|| anyhow!("it is larger than the limit of 256 MB"))?)
        });
        let metadata = metadata.map_err(|cause| bad_input(format!("{}: {cause}", path.join(METADATA).display())))?;
        let mut newest_first: Vec<_> = metadata.into_iter().collect();
        newest_first.sort_by_key(|(_, exported)| std::cmp::Reverse(exported.created_at.map(|time| time.0)));
        let mut ids = HashSet::new();
        for (folder, exported) in newest_first {
            let author = |submitter: Submitter| {
                let [name, sid, email] = [submitter.name, submitter.sid, submitter.email]
                    .map(|text| text.unwrap_or_default().trim().to_owned());
                let id = [&sid, &email, &folder].into_iter().find(|id| !id.is_empty()).cloned().unwrap_or_default();
                (id, Student { name, email })
            };
            let mut authors: Vec<_> = exported.submitters.into_iter().flatten().map(author).collect();
            authors.extend(authors.is_empty().then(|| (folder.clone(), Student::default())));
            let parts = entries.remove(&folder).map(|node| (String::new(), node));
            for (id, _) in authors.extract_if(.., |(id, _)| !ids.insert(id.clone())) {
                self.passed_over.push(format!("{folder} is an older submission by {id}"));
            }
            let at = exported.created_at.map(|time| time.0);
            let attempt = |earlier: Exported| {
                Some(Attempt {
                    at: earlier.created_at?.0,
                    score: earlier.score.and_then(|score| Points::try_from(score.trim().parse::<f64>().ok()?).ok()),
                })
            };
            let earlier = exported
                .history
                .into_iter()
                .flatten()
                .filter(|earlier| earlier.status.as_deref() != Some("failed"))
                .filter_map(attempt)
                .filter(|earlier| Some(earlier.at) < at)
                .collect();
            let submitted = Submitted { at, earlier, ..Submitted::default() };
            let id = authors.first().map(|(id, _)| id.clone());
            self.submissions.extend(id.map(|id| Submission {
                id,
                authors,
                submitted,
                parts: parts.into_iter().collect(),
                is_renumbered: false,
            }));
        }
        self.passed_over.extend(entries.into_keys().map(|name| format!("{name} is not listed in {METADATA}")));
        Ok(())
    }
}
