//! Keeps the staff's marks beside the results. They are stored before any grading, so that an interruption loses none.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::sheets::{self, SHEET, whole_path};
use super::{ResultsDir, result_path};
use crate::course::marks::{self, HandMarks, sheet};
use crate::course::table::as_text;
use crate::document::Document;
use crate::exit::{self, bad_input};
use crate::files;
use crate::record::Record;
use crate::report::row::{Row, RowStatus};

const STORED: &str = "hand-marks.json";

/// With the whole path of each sheet.
fn load(folder: &Path) -> Result<HandMarks> {
    let path = folder.join(STORED);
    let mut marks: HandMarks = match fs::read(&path) {
        Ok(bytes) => files::parse_versioned(&path, &bytes, "format", marks::FORMAT)?,
        Err(_) if !path.exists() => HandMarks::default(),
        Err(error) => return Err(bad_input(format!("cannot read {}: {error}", path.display()))),
    };
    let folder = whole_path(folder);
    marks.rename_sheets(|sheet| folder.join(sheet).display().to_string());
    Ok(marks)
}

/// A sheet inside the folder is stored by its place in it, so that the folder may be moved.
fn store(folder: &Path, mut marks: HandMarks) -> Result<()> {
    let whole = whole_path(folder);
    marks.rename_sheets(|sheet| Path::new(sheet).strip_prefix(&whole).unwrap_or(sheet.as_ref()).display().to_string());
    files::write(&folder.join(STORED), &serde_json::to_vec_pretty(&HandMarks { format: marks::FORMAT, ..marks })?)
}

impl ResultsDir<'_> {
    /// The author that an id in a sheet stands for, or else the enrolled student who handed in nothing.
    fn student_called(&self, written: &str) -> Option<String> {
        if self.manifest.authors.contains_key(written) {
            return Some(written.to_owned());
        }
        // A spreadsheet drops the zeros before a number.
        let is_it = |name: &str| {
            let is_same_number =
                written.bytes().all(|it| it.is_ascii_digit()) && name.trim_start_matches('0') == written;
            !name.is_empty() && (name == written || as_text(name) == written || is_same_number)
        };
        let mut found: Vec<&String> =
            self.manifest.authors.keys().filter(|id| self.names_of(id).into_iter().any(is_it)).collect();
        if found.is_empty() {
            let enrolled = self.roster.iter().flat_map(|roster| &roster.people);
            found.extend(enrolled.filter(|(id, student)| is_it(id) || is_it(&student.email)).map(|(id, _)| id));
        }
        found.pop().filter(|_| found.is_empty()).cloned()
    }

    /// Takes the marks that are stored here and in `folders`, and then those of their own sheets and of `named`.
    pub fn read_marks(&mut self, folders: &[PathBuf], named: &[PathBuf]) -> Result<()> {
        let folders: Vec<&Path> = folders.iter().map(PathBuf::as_path).chain([self.out]).collect();
        let mut marks = HandMarks::default();
        for folder in &folders {
            marks.merge(load(folder)?);
        }
        // A sheet may still have the row of someone who has left the class.
        let marked: HashSet<String> = marks.entries.keys().cloned().collect();
        let reader = sheet::Reader {
            manual: &self.manifest.manual,
            max_score: self.manifest.max_score,
            student: &|id| self.student_called(id).or_else(|| marked.get(id).cloned()),
            now: Timestamp::now(),
        };
        let mut remarks = Vec::new();
        for sheet in sheets::to_read(&folders, named, &marks) {
            sheet.read_into(&mut marks, &reader, &mut remarks)?;
        }
        marks.check_agreement()?;
        for remark in remarks {
            exit::say(remark);
        }
        self.marks = marks;
        // What the staff saw is the work that was graded last.
        for id in self.manifest.authors.keys().cloned().collect::<Vec<_>>() {
            if self.lacks_a_code(&id) {
                let earlier = folders.iter().find_map(|folder| Record::read(&result_path(folder, &id)).ok());
                self.tie_to_submission(&id, earlier.as_ref().and_then(marks::code_of));
            }
        }
        Ok(())
    }

    fn lacks_a_code(&self, id: &str) -> bool {
        let known = self.marks.overrides.get(id);
        let is_new = |name: &String| known.is_none_or(|known| !known.contains_key(name));
        self.marks.of(id).iter().any(|entry| entry.submission.is_none())
            || self.policy.override_names(&self.names_of(id)).iter().any(is_new)
    }

    /// Notes that a student's new marks and overrides were given to this submission.
    pub(super) fn tie_to_submission(&mut self, id: &str, code: Option<String>) {
        let Some(code) = code else { return };
        for entry in self.marks.entries.get_mut(id).into_iter().flatten() {
            entry.submission.get_or_insert_with(|| code.clone());
        }
        for name in self.policy.override_names(&self.names_of(id)) {
            self.marks.overrides.entry(id.to_owned()).or_default().entry(name).or_insert_with(|| code.clone());
        }
    }

    /// The marks and overrides that were given to other work than this record's, each as a check and a reason.
    pub(super) fn outdated_marks(&self, record: &Record) -> Vec<(String, String)> {
        let (id, Some(code)) = (&record.submission, marks::code_of(record)) else { return Vec::new() };
        let mut found = Vec::new();
        for entry in self.marks.of(id).iter().filter(|entry| entry.value != marks::Given::Withdrawn) {
            if entry.submission.as_ref().is_some_and(|given_to| *given_to != code) {
                let reason = format!(
                    "the submission has changed since this was given by hand; it still counts. To confirm it, write {code} \
                     under `submission` in {}, and pass that again",
                    entry.sheet
                );
                found.push((format!("manual/{}", entry.column), reason));
            }
        }
        for name in self.policy.override_names(&self.names_of(id)) {
            if self.marks.overrides.get(id).and_then(|codes| codes.get(&name)).is_some_and(|given_to| *given_to != code)
            {
                let reason = "the submission has changed since this override was given; it still counts. To confirm it, reword its reason";
                found.push((name.split(" = ").next().unwrap_or_default().to_owned(), reason.to_owned()));
            }
        }
        found
    }

    pub fn store_marks(&self) -> Result<()> {
        if self.marks.is_empty() {
            return Ok(());
        }
        // Shards may share the folder.
        let locked = fs::create_dir_all(self.out).and_then(|()| fs::File::open(self.out));
        let locked = locked.with_context(|| format!("cannot write {}", self.out.display()))?;
        let _ = locked.lock();
        let mut all = load(self.out)?;
        all.merge(self.marks.clone());
        store(self.out, all)
    }

    /// Writes an empty sheet unless the one that is there has entries. Gives what the user should do next.
    pub(super) fn write_sheet(&self, rows: &[Row]) -> Result<String> {
        if self.manifest.manual.is_empty() {
            return Ok(String::new());
        }
        let path = self.out.join(SHEET);
        let is_in_use = path.exists() && Document::read(&path).map_or(true, |it| sheet::has_entries(&it));
        if !is_in_use {
            let present = rows.iter().filter(|row| row.status != RowStatus::Missing);
            let blanks = present.map(|row| sheet::Blank {
                id: &row.id,
                name: &row.name,
                submission: row.code.as_deref().unwrap_or_default(),
            });
            files::write(&path, &sheet::write(&self.manifest.manual, blanks)?)?;
        }
        let pending = rows
            .iter()
            .filter(|row| row.manual.iter().any(|it| it.score.is_none()) && row.status == RowStatus::Pending)
            .count();
        let out = self.out.display();
        let path = path.display();
        let kept = if is_in_use { ", which has entries and was left as it is (add a row for anyone new)" } else { "" };
        Ok(match pending {
            0 => String::new(),
            _ => format!(
                "Pending, and left out of any upload: {pending}. Fill in {path}{kept}. Then run `referee report --out {out} {out}`.\n"
            ),
        })
    }
}
