//! The options that `grade` and `report` share.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::course::manifest::Document;
use crate::exit;

#[derive(clap::Args)]
pub struct CourseFiles {
    /// Dates, extensions and overrides [default: the copy that is stored with the results]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// A CSV of who is enrolled, or Moodle's grading worksheet [default: likewise]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Where to write the gradebook, the class page, results/ and feedback/
    #[arg(long, value_name = "DIR", default_value = "grades")]
    pub out: PathBuf,
}

/// The file that was named, or else the copy from the last run, so that a regrade loses no override.
fn given_or_kept(what: &str, given: Option<&Path>, kept: Option<Document>) -> Result<Option<Document>> {
    if let (None, Some(kept)) = (given, &kept) {
        exit::say(format_args!("note: using the stored copy of the {what} {}; pass --{what} to replace it", kept.file));
    }
    given.map(Document::read).or(kept.map(Ok)).transpose()
}

impl CourseFiles {
    pub fn policy(&self, kept: Option<Document>) -> Result<Option<Document>> {
        given_or_kept("policy", self.policy.as_deref(), kept)
    }

    pub fn roster(&self, kept: Option<Document>) -> Result<Option<Document>> {
        given_or_kept("roster", self.roster.as_deref(), kept)
    }
}
