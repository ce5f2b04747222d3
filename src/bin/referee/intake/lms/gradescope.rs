//! Gradescope's export: a folder for each submission, and a YAML file that says whose it is.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;

use crate::exit::bad_input;
use crate::intake::Submission;
use crate::intake::cohort::{Cohort, Entries};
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
    let whole = text::decode_long(bytes);
    let text: String = whole.lines().map(needed).collect();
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
                .filter(|earlier| Some(earlier.at) < at && !exported.failures.contains(&earlier.at.as_millisecond()))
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
