use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::course_files::CourseFiles;
use crate::exit::{self, Exit, bad_input};
use crate::record::Record;
use crate::report::row::RowStatus;
use crate::results::lock::Lock;
use crate::results::manifest::{self, Manifest};
use crate::results::{ResultsDir, result_path};
use crate::results::{similar, unfinished};

const MOST_SHARDS_NAMED: usize = 20;

/// Rebuild the gradebook and the pages from stored results, merging shards; nothing is compiled
#[derive(clap::Args)]
#[command(after_help = "Example: referee report --policy policy.toml --out grades shard-1 shard-2")]
pub struct Report {
    #[command(flatten)]
    course: CourseFiles,
    /// Folders that `grade` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

/// A class or a shard, with the file of each of its results.
struct Part<'a> {
    folder: &'a Path,
    manifest: Manifest,
    results: Vec<(String, PathBuf)>,
}

/// A folder that has results and no manifest is a whole class.
fn loose_results(folder: &Path) -> Result<Part<'_>> {
    let holder = Some(folder.join("results")).filter(|inner| inner.is_dir()).unwrap_or(folder.to_owned());
    let entries = fs::read_dir(&holder).map_err(|error| exit::unreadable(&holder, error))?;
    let mut part =
        Part { folder, manifest: Manifest { format: manifest::FORMAT, ..Manifest::default() }, results: Vec::new() };
    let paths = entries.flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")) {
        let record = Record::read(&path)?;
        if !part.results.is_empty() && record.assignment != part.manifest.assignment {
            return Err(bad_input(format!(
                "{} is a result of {}, and not of {}",
                path.display(),
                record.assignment,
                part.manifest.assignment
            )));
        }
        (part.manifest.assignment, part.manifest.max_score) = (record.assignment, record.max_score);
        part.manifest.manual = record.manual;
        part.manifest.authors.insert(record.submission.clone(), record.student);
        part.results.push((record.submission, path));
    }
    if part.results.is_empty() {
        Err(bad_input(format!("{} holds no results of `referee grade`", folder.display())))
    } else {
        Ok(part)
    }
}

fn parts_in(folder: &Path) -> Result<Vec<Part<'_>>> {
    let part = |manifest: Manifest| Part {
        folder,
        results: manifest.graded.iter().map(|id| (id.clone(), result_path(folder, id))).collect(),
        manifest,
    };
    unfinished::check(folder)?;
    let parts: Vec<_> = Manifest::all_in(folder)?.into_iter().map(part).collect();
    if !parts.is_empty() {
        return Ok(parts);
    }
    // Only `grade` writes feedback, and it writes the manifest last.
    if folder.join("feedback").is_dir() {
        return Err(unfinished::refusal(folder));
    }
    let part = loose_results(folder)?;
    exit::say(format_args!(
        "warning: {} has no class.json, so anyone without a result in it is taken to have handed in nothing",
        folder.display()
    ));
    Ok(vec![part])
}

/// What keeps two parts from being merged, if anything does.
fn mismatch(one: &Manifest, other: &Manifest) -> Option<&'static str> {
    // Loose results have no hash.
    let are_hashes_known = !one.assignment_hash.is_empty() && !other.assignment_hash.is_empty();
    if one.assignment != other.assignment || are_hashes_known && one.assignment_hash != other.assignment_hash {
        Some("another assignment, or another version of it")
    } else if one.shard.map(|shard| shard.count) != other.shard.map(|shard| shard.count) {
        Some("another number of shards")
    } else if one.shard.is_some() && one.authors != other.authors {
        Some("another set of submissions")
    } else {
        None
    }
}

fn check_fit(parts: &[Part<'_>]) -> Result<()> {
    let first = &parts[0];
    for part in parts {
        if let Some(cause) = mismatch(&part.manifest, &first.manifest) {
            let folder = part.folder.display();
            return Err(bad_input(format!("{folder} was graded with {cause} than {}", first.folder.display())));
        }
    }
    let count = first.manifest.shard.map_or(0, |shard| shard.count);
    let present: Vec<_> = parts.iter().filter_map(|part| Some(part.manifest.shard?.index)).collect();
    let absent = (1..=count).filter(|index| !present.contains(index)).take(MOST_SHARDS_NAMED);
    let absent: Vec<_> = absent.map(|index| format!("{index}/{count}")).collect();
    if !absent.is_empty() {
        return Err(bad_input(format!("shard {} is missing or unfinished, so nothing was merged", absent.join(", "))));
    }
    Ok(())
}

/// What the folder of all the parts is to remember. They may be shards of one class, or sections that were graded apart.
fn merged(parts: &[Part<'_>]) -> Manifest {
    let mut whole = Manifest { shard: None, ..parts[0].manifest.clone() };
    for Part { manifest, .. } in &parts[1..] {
        if manifest.authors.keys().any(|id| !whole.authors.contains_key(id)) {
            // Grading the first part's submissions again would take these students out of the gradebook.
            whole.graded_with = None;
            whole.teams.extend(manifest.teams.clone());
        }
        whole.authors.extend(manifest.authors.clone());
    }
    whole
}

/// One student's stored result.
struct Stored<'a> {
    path: &'a Path,
    /// The grader failed on the latest work, so a mark in it is for earlier work.
    has_failed: bool,
}

/// By id. Several parts may hold the same result, and may not hold different ones.
fn stored_results<'a>(parts: &'a [Part<'_>]) -> Result<BTreeMap<&'a str, Stored<'a>>> {
    let mut results = BTreeMap::new();
    for part in parts {
        for (id, path) in &part.results {
            let stored = Stored { path, has_failed: part.manifest.failed.contains(id) };
            if let Some(other) = results.insert(id.as_str(), stored)
                && fs::read(other.path).ok() != fs::read(path).ok()
            {
                let both = format!("{} and {}", other.path.display(), path.display());
                return Err(bad_input(format!("{both} are different results for `{id}`")));
            }
        }
    }
    Ok(results)
}

impl Report {
    pub fn run(self) -> Result<Exit> {
        let _lock = Lock::take(&self.course.out, None)?;
        let mut parts = Vec::new();
        for folder in &self.folders {
            parts.extend(parts_in(folder)?);
        }
        check_fit(&parts)?;
        let results = stored_results(&parts)?;
        let manifests = || parts.iter().map(|part| &part.manifest);
        let earlier = Manifest::replaced_in(&self.course.out, &parts[0].manifest.assignment)?;
        let policies: Vec<_> = manifests().chain(&earlier).filter_map(|manifest| manifest.policy.clone()).collect();
        if self.course.policy.is_none() && policies.iter().any(|policy| policy.text != policies[0].text) {
            return Err(bad_input(format!(
                "these results, or those in {}, were made under different policies; choose one with --policy",
                self.course.out.display()
            )));
        }
        let mut manifest = Manifest { policy: self.course.policy(policies.into_iter().next())?, ..merged(&parts) };
        self.course.set_roster(&mut manifest, manifests().chain(&earlier).find(|kept| kept.roster.is_some()))?;
        let mut results_dir = ResultsDir::open(&self.course.out, manifest)?;
        results_dir.read_marks(&self.folders, &self.course.marks)?;
        let known = similar::known_in_all(&self.folders)?;
        // A damaged result must leave the folder as it was.
        let mut rows: Vec<_> = results_dir.all_or_nothing(|results_dir| {
            results.par_iter().map(|(_, stored)| results_dir.enter_stored(stored.path, stored.has_failed)).collect()
        })?;
        similar::keep(&self.course.out, known)?;
        let has_failures = rows.iter().any(|row| row.status == RowStatus::GraderError);
        let printed = io::stdout().write_all(results_dir.close(&mut rows, "ASSIGNMENT")?.as_bytes());
        if has_failures { Ok(Exit::GraderFailed) } else { Ok(printed.map(|()| Exit::Done)?) }
    }
}
