//! The options that `grade` and `report` share.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::document::Document;
use crate::exit;
use crate::results::manifest::Manifest;

#[derive(clap::Args)]
pub struct CourseFiles {
    /// Dates, extensions and overrides [default: the copy that is stored with the results]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// A CSV of who is enrolled, or the LMS's sheet of grades [default: likewise]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The header of the roster's column of ids, if it is not a usual one
    #[arg(long, value_name = "HEADER")]
    id_column: Option<String>,
    /// The column of the LMS's sheet that gets the marks [default: the one with the assignment's name]
    #[arg(long, value_name = "TITLE")]
    grade_column: Option<String>,
    /// A CSV of marks by hand, adjustments and comments; may be given for each assistant. The results' own marks.csv is always read
    #[arg(long, value_name = "FILE")]
    pub marks: Vec<PathBuf>,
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

    /// Gives `manifest` its roster. A stored one keeps the id column that it was read with.
    pub fn set_roster(&self, manifest: &mut Manifest, kept: Option<&Manifest>) -> Result<()> {
        manifest.roster = given_or_kept("roster", self.roster.as_deref(), kept.and_then(|kept| kept.roster.clone()))?;
        let kept_column = kept.filter(|_| self.roster.is_none()).and_then(|kept| kept.id_column.clone());
        manifest.id_column = self.id_column.clone().or(kept_column);
        manifest.grade_column = self.grade_column.clone().or(kept.and_then(|kept| kept.grade_column.clone()));
        if manifest.roster.is_none() && self.id_column.is_some() {
            return Err(exit::bad_input("--id-column names a column of the roster, so it needs --roster"));
        }
        Ok(())
    }
}
