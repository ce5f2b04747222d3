//! Takes the staff's sheets into the log. It is stored before any grading, so that an interruption loses no mark.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::sheets::{self, SHEET};
use super::{ResultsDir, log_file, result_path};
use crate::course::decisions::{self, ByHand, Decision, Entry, Ruling, sheet};
use crate::course::table::as_text;
use crate::document::Document;
use crate::record::Record;
use crate::report::row::{Row, RowStatus};
use crate::report::{faults, sharing};
use crate::{exit, files};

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
        let mut log = std::mem::take(&mut self.log);
        for folder in &folders {
            log_file::load(folder, &mut log)?;
        }
        // A sheet may still have the row of someone who has left the class.
        let marked: HashSet<String> = log.students().map(str::to_owned).collect();
        let reader = sheet::Reader {
            manual: &self.manifest.manual,
            max_score: self.manifest.max_score,
            student: &|id| self.student_called(id).or_else(|| marked.get(id).cloned()),
        };
        let last_work = |id: &str| {
            decisions::code_of(&folders.iter().find_map(|folder| Record::read(&result_path(folder, id)).ok())?)
        };
        let mut remarks = Vec::new();
        for sheet in sheets::to_read(&folders, named, &log) {
            sheet.read_into(&mut log, &reader, &last_work, &mut remarks)?;
        }
        log.check_agreement()?;
        for remark in remarks {
            exit::say(remark);
        }
        self.log = log;
        for id in self.manifest.authors.keys().cloned().collect::<Vec<_>>() {
            self.tie_to_work(&id, || last_work(&id));
        }
        Ok(())
    }

    /// Notes that a student's new overrides, and any marks that came before the work did, were given to this work.
    pub(super) fn tie_to_work(&mut self, id: &str, work: impl FnOnce() -> Option<String>) {
        let standing = self.log.standing(Some(id));
        let overrides = self.policy.override_names(&self.names_of(id)).into_iter();
        let mut new: Vec<_> = overrides.map(|name| Decision::Override { name }).collect();
        new.retain(|decision| standing.iter().all(|entry| entry.decision != *decision));
        if standing.iter().any(|entry| self.log.work_of(entry).is_none()) {
            new.push(Decision::FirstGraded);
        }
        let Some(work) = (!new.is_empty()).then(work).flatten() else { return };
        for decision in new {
            let at = self.log.next_time(Timestamp::now());
            self.log.add(Entry::new(at, &log_file::user(), Some(id), Some(work.clone()), decision));
        }
    }

    /// All that the log gives a record's student, or says of its faults.
    pub(super) fn by_hand(&self, record: &Record) -> ByHand<'_> {
        let rulings = self.log.rulings();
        let faults = if rulings.is_empty() { Vec::new() } else { faults::of(record) };
        let ruled = |fault: faults::Fault| Some((*rulings.iter().find(|it| it.fault == fault.key)?, fault.checks));
        ByHand { rulings: faults.into_iter().filter_map(ruled).collect(), ..ByHand::of(&self.log, &record.submission) }
    }

    /// A line of the summary for each ruling whose fault nobody has, as when an answer has changed its example.
    pub(super) fn on_lapsed_rulings(&self, rows: &[Row]) -> String {
        let line = |ruling: &Ruling| {
            format!(
                "Nobody now has the fault in {} that was commented on or re-priced, so that has lapsed.\n",
                ruling.title
            )
        };
        sharing::lapsed(self.log.rulings(), rows).into_iter().map(line).collect()
    }

    /// What was given to other work than this record's, each as a check and a reason.
    pub(super) fn outdated_marks(&self, record: &Record) -> Vec<(String, String)> {
        let (id, Some(code)) = (&record.submission, decisions::code_of(record)) else { return Vec::new() };
        let overrides = self.policy.override_names(&self.names_of(id));
        let items = self.log.items();
        let mut found = Vec::new();
        for entry in self.log.standing(Some(id)) {
            if self.log.work_of(entry).is_none_or(|given_to| given_to == code) {
                continue;
            }
            let manual = |row: &str| format!("manual/{}", if row.is_empty() { decisions::ADJUSTMENT } else { row });
            let check = match &entry.decision {
                Decision::Mark(mark) => manual(&mark.column),
                Decision::Review { row, .. } => manual(row),
                Decision::Comment(_) => manual(decisions::COMMENT),
                Decision::Apply { item, .. } => match items.iter().find(|it| it.id == *item) {
                    Some(item) => manual(&item.row),
                    None => continue,
                },
                Decision::Override { name } if overrides.contains(name) => {
                    name.split(" = ").next().unwrap_or_default().to_owned()
                }
                _ => continue,
            };
            let advice = match (&entry.decision, entry.sheet()) {
                (Decision::Override { .. }, _) => ", or reword the override's reason".to_owned(),
                (_, Some(sheet)) => format!(", or write {code} under `submission` in {sheet} and pass that again"),
                _ => String::new(),
            };
            let reason = format!(
                "the submission has changed since this was given; it still counts. Confirm it on the marking page{advice}"
            );
            if found.iter().all(|(known, _)| *known != check) {
                found.push((check, reason));
            }
        }
        found
    }

    /// Stores the log, and notes how much of it this run's marks follow.
    pub fn start_grading(&mut self) -> Result<()> {
        if let Some(run) = &mut self.manifest.graded_with {
            run.decisions = self.log.entries().len();
        }
        self.store_log()
    }

    pub(super) fn store_log(&self) -> Result<()> {
        log_file::store(self.out, &self.log)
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
            let blanks = present.map(|row| [&row.id, &row.name, row.code.as_deref().unwrap_or_default()]);
            files::write(&path, &sheet::write(&self.manifest.manual, blanks)?)?;
        }
        let is_unmarked =
            |row: &&Row| row.status == RowStatus::Pending && row.manual.iter().any(|it| it.score.is_none());
        let pending = rows.iter().filter(is_unmarked).count();
        let out = self.out.display();
        let path = path.display();
        let kept = if is_in_use { ", which has entries and was left as it is (add a row for anyone new)" } else { "" };
        Ok(match pending {
            0 => String::new(),
            _ => format!(
                "Pending, and left out of any upload: {pending}. Fill in {path}{kept}. Then run `referee report --out {out} {out}`.\n\
                 Or mark in a browser: `referee serve --out {out}`.\n"
            ),
        })
    }
}
