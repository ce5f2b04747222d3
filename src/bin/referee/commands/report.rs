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
use crate::results::manifest::{self, Manifest};
use crate::results::unfinished;
use crate::results::{ResultsDir, result_path};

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
    let entries =
        fs::read_dir(&holder).map_err(|error| bad_input(format!("cannot read {}: {error}", holder.display())))?;
    let mut part =
        Part { folder, manifest: Manifest { format: manifest::FORMAT, ..Manifest::default() }, results: Vec::new() };
    for path in entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
    {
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

fn check_fit(parts: &[Part<'_>]) -> Result<()> {
    let (first, count) = (&parts[0].manifest, |manifest: &Manifest| manifest.shard.map(|shard| shard.count));
    for Part { folder, manifest, .. } in parts {
        let hashes = [&manifest.assignment_hash, &first.assignment_hash];
        let cause = match () {
            () if manifest.assignment != first.assignment
                || hashes[0] != hashes[1] && !hashes.contains(&&String::new()) =>
            {
                "another assignment, or another version of it"
            }
            () if count(manifest) != count(first) => "another number of shards",
            () if manifest.shard.is_some() && manifest.authors != first.authors => "another set of submissions",
            () => continue,
        };
        return Err(bad_input(format!(
            "{} was graded with {cause} than {}",
            folder.display(),
            parts[0].folder.display()
        )));
    }
    let count = count(first).unwrap_or(0);
    let is_absent =
        |index: &usize| parts.iter().all(|part| part.manifest.shard.is_none_or(|shard| shard.index != *index));
    let absent: Vec<_> = (1..=count).filter(is_absent).take(20).map(|index| format!("{index}/{count}")).collect();
    match absent.is_empty() {
        true => Ok(()),
        false => Err(bad_input(format!("shard {} is missing or unfinished, so nothing was merged", absent.join(", ")))),
    }
}

impl Report {
    pub fn run(self) -> Result<Exit> {
        let parts: Vec<_> = self
            .folders
            .iter()
            .map(|folder| parts_in(folder))
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        check_fit(&parts)?;
        let mut results: BTreeMap<&String, (&PathBuf, bool)> = BTreeMap::new();
        for (part, (id, path)) in parts.iter().flat_map(|part| part.results.iter().map(move |result| (part, result))) {
            let has_failed = part.manifest.failed.contains(id);
            if let Some((other, _)) =
                results.insert(id, (path, has_failed)).filter(|(other, _)| fs::read(other).ok() != fs::read(path).ok())
            {
                return Err(bad_input(format!(
                    "{} and {} are different results for `{id}`",
                    other.display(),
                    path.display()
                )));
            }
        }
        let manifests = || parts.iter().map(|part| &part.manifest);
        let earlier = Manifest::replaced_in(&self.course.out, &parts[0].manifest.assignment)?;
        let policies: Vec<_> = manifests().chain(&earlier).filter_map(|manifest| manifest.policy.clone()).collect();
        if self.course.policy.is_none() && policies.iter().any(|policy| policy.text != policies[0].text) {
            return Err(bad_input(format!(
                "these results, or those in {}, were made under different policies; choose one with --policy",
                self.course.out.display()
            )));
        }
        let mut manifest = Manifest {
            shard: None,
            authors: manifests().flat_map(|manifest| manifest.authors.clone()).collect(),
            policy: self.course.policy(policies.into_iter().next())?,
            ..parts[0].manifest.clone()
        };
        self.course.set_roster(&mut manifest, manifests().chain(&earlier).find(|kept| kept.roster.is_some()))?;
        let mut results_dir = ResultsDir::open(&self.course.out, manifest)?;
        results_dir.read_marks(&self.folders, &self.course.marks)?;
        // All are read before any is written, so that a damaged one leaves the folder as it was.
        results
            .par_iter()
            .try_for_each(|(_, (path, _))| Record::read(path).and_then(|record| results_dir.check(record)))?;
        results_dir.store_marks()?;
        let enter = |(_, (path, has_failed)): (_, (&PathBuf, bool))| {
            let record = Record::read(path)?;
            if has_failed && record.score.is_some() {
                let failed = record.clone().outdated();
                return results_dir.enter_stored(record, path).and_then(|_| results_dir.row(&failed));
            }
            results_dir.enter_stored(record, path)
        };
        let rows: Vec<_> = results.into_par_iter().map(enter).collect::<Result<_>>()?;
        let has_failures = rows.iter().any(|row| row.status == RowStatus::GraderError);
        let printed = io::stdout().write_all(results_dir.close(rows)?.as_bytes());
        if has_failures { Ok(Exit::GraderFailed) } else { Ok(printed.map(|()| Exit::Done)?) }
    }
}
