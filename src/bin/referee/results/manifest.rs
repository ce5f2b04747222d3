//! What a folder of results remembers about its class, so that `report` and a regrade need nothing else.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::course::roster::{Ids, Roster};
use crate::document::Document;
use crate::exit::bad_input;
use crate::files;
use crate::intake::Origin;
use crate::points::Points;
use crate::record::{Compare, ManualRow, Record, Student};

pub const FORMAT: u32 = 1;
pub const FILE: &str = "class.json";

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers
            .map(|(index, count)| Self { index, count })
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

/// How `grade` was run, so that the marking page can run it again once a question is answered.
#[derive(Clone, Serialize, Deserialize)]
pub struct GradedWith {
    /// A built-in name, or a whole path.
    pub assignment: String,
    /// A whole path.
    pub submissions: String,
    /// It differs once anything there has been added, changed or removed.
    pub fingerprint: String,
    pub compare: Compare,
    /// How many entries the log had. An answer after those is not in the marks yet.
    pub decisions: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub assignment: String,
    pub assignment_hash: String,
    pub max_score: Points,
    pub origin: Origin,
    pub shard: Option<Shard>,
    /// Everyone who handed something in, in any shard.
    pub authors: BTreeMap<String, Student>,
    /// Those whose results are in this folder.
    pub graded: Vec<String>,
    /// Those of them on whose latest work the grader failed.
    pub failed: Vec<String>,
    pub roster: Option<Document>,
    /// The header of the roster's ids, if the user named it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id_column: Option<String>,
    pub policy: Option<Document>,
    /// The title of the column of an LMS's sheet that gets the marks, if the user named it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade_column: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<ManualRow>,
    /// The authors of each submission that has several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graded_with: Option<GradedWith>,
}

/// From the names, sizes and times of the files at a path, apart from hidden ones and those of the results.
pub fn fingerprint(submissions: &Path, results: &Path) -> String {
    let (submissions, results) = (files::whole_path(submissions), files::whole_path(results));
    let is_work =
        |it: &DirEntry| it.depth() == 0 || it.path() != results && !it.file_name().as_encoded_bytes().starts_with(b".");
    let mut hash = blake3::Hasher::new();
    for entry in WalkDir::new(submissions).sort_by_file_name().into_iter().filter_entry(is_work).flatten() {
        if let Some(about) = entry.path().metadata().ok().filter(fs::Metadata::is_file) {
            hash.update(format!("{:?} {} {:?}\n", entry.path(), about.len(), about.modified().ok()).as_bytes());
        }
    }
    hash.finalize().to_hex()[..16].to_owned()
}

fn stored_in(folder: &Path) -> Vec<PathBuf> {
    files::list(folder, |name| {
        name == FILE || name.starts_with("class.") && name.contains("-of-") && name.ends_with(".json")
    })
}

/// The assignment of some record in a folder. An interrupted first run leaves records and no manifest.
fn assignment_of_records(folder: &Path) -> Option<String> {
    files::list(&folder.join("results"), |_| true).iter().find_map(|path| Some(Record::read(path).ok()?.assignment))
}

impl Manifest {
    pub fn ids(&self) -> Ids {
        let is_nameless = self.authors.values().all(|author| author.name.is_empty());
        let are_numbers = self.authors.keys().all(|id| id.bytes().all(|byte| byte.is_ascii_digit()));
        match self.origin {
            Origin::Folders | Origin::Gradescope => Ids::Public,
            Origin::Blackboard => Ids::Usernames,
            Origin::Brightspace => Ids::Unlisted,
            Origin::Canvas | Origin::Moodle if is_nameless => Ids::Anonymous,
            Origin::Canvas if !are_numbers => Ids::Anonymous,
            Origin::Canvas | Origin::Moodle => Ids::Internal,
        }
    }

    pub fn parse_roster(&self) -> Result<Option<Roster>> {
        self.roster.as_ref().map(|source| Roster::parse(source, self.id_column.as_deref(), self.ids())).transpose()
    }

    /// Those in a folder that is about to get results of `assignment`. Fails if it has another's.
    pub fn replaced_in(folder: &Path, assignment: &str) -> Result<Vec<Self>> {
        let manifests = Self::all_in(folder)?;
        let mut stored: Vec<_> = manifests.iter().map(|manifest| manifest.assignment.clone()).collect();
        if stored.is_empty() {
            stored.extend(assignment_of_records(folder));
        }
        match stored.into_iter().find(|other| other != assignment) {
            Some(other) => Err(bad_input(format!(
                "{} holds the marks of {other}, which those of {assignment} would replace; check which assignment \
                 you meant, or give another --out",
                folder.display()
            ))),
            None => Ok(manifests),
        }
    }

    /// The one of a whole class, or one for each shard that was graded into the folder.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let read = |path: &PathBuf| {
            // Another shard may have just replaced it.
            let Ok(bytes) = fs::read(path) else { return Ok(None) };
            files::parse_versioned(path, &bytes, "format", FORMAT).map(Some)
        };
        stored_in(folder).iter().map(read).filter_map(Result::transpose).collect()
    }

    /// Replaces those that it outdates. Shards of one run may share a folder.
    pub fn store(&self, folder: &Path) -> Result<()> {
        let ending = self.shard.map(|shard| format!("-of-{}.json", shard.count));
        let own = folder.join(
            self.shard
                .zip(ending.as_ref())
                .map_or(FILE.to_owned(), |(shard, ending)| format!("class.{}{ending}", shard.index)),
        );
        files::write(&own, &serde_json::to_vec_pretty(self)?)?;
        let is_sibling = |path: &Path| ending.as_ref().is_some_and(|ending| path.to_string_lossy().ends_with(ending));
        for path in stored_in(folder).into_iter().filter(|path| *path != own && !is_sibling(path)) {
            let _ = fs::remove_file(path);
        }
        Ok(())
    }
}
