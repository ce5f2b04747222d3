//! The folder of results: stores each record under the policy, then writes what covers the whole class.

mod by_hand;
mod changes;
pub mod live;
pub mod lock;
pub mod log_file;
pub mod manifest;
mod questions;
mod sheets;
pub mod similar;
mod sources;
mod spool;
pub mod unfinished;
mod upload;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::course::decisions::Log;
use crate::course::policy::Policy;
use crate::course::roster::{Ids, Roster};
use crate::intake::Origin;
use crate::questions::Question;
use crate::record::Record;
use crate::report::attention::Attention;
use crate::report::concerns::{Concern, Topic};
use crate::report::row::{Row, RowStatus};
use crate::report::{self, gradebook, html, junit};
use crate::{exit, files, visible};
use manifest::Manifest;
use spool::Spool;

pub struct ResultsDir<'a> {
    pub out: &'a Path,
    pub manifest: Manifest,
    policy: Policy,
    roster: Option<Roster>,
    /// Each author's id on the roster.
    enrolled_as: HashMap<String, String>,
    pub log: Log,
    /// The open questions, once the class has been seen.
    pub questions: Vec<Question>,
    /// For a student, the id of each question that the class raises about one of their checks, with that check's.
    doubted: HashMap<String, Vec<(String, String)>>,
    /// The marking page has had this class open before, so its warnings have been given and its manifest is stored.
    is_reopened: bool,
    /// Each student's part of junit.xml.
    junit: Spool,
    /// The students' own files, while they are held back.
    held: Option<Spool>,
}

fn result_name(id: &str) -> String {
    format!("results/{}.json", files::safe_name(id))
}

pub fn result_path(folder: &Path, id: &str) -> PathBuf {
    folder.join(result_name(id))
}

/// The roster, unless it cannot tell who the authors are.
fn usable_roster(manifest: &Manifest) -> Result<Option<Roster>> {
    let Some(roster) = manifest.parse_roster()? else { return Ok(None) };
    if let (Origin::Moodle, Some(worksheet)) = (manifest.origin, &roster.worksheet) {
        worksheet.check_authors(&manifest.authors)?;
    } else if manifest.ids() == Ids::Anonymous && !manifest.authors.keys().all(|id| roster.people.contains_key(id)) {
        exit::say("warning: these submissions are anonymous and the roster lacks their ids, so it is not used");
        return Ok(None);
    }
    Ok(Some(roster))
}

impl<'a> ResultsDir<'a> {
    /// Checks the roster and the policy, and writes nothing yet.
    pub fn open(out: &'a Path, manifest: Manifest) -> Result<Self> {
        let policy = Policy::parse(manifest.policy.as_ref())?;
        let roster = usable_roster(&manifest)?;
        let has_worksheet = roster.as_ref().is_some_and(|roster| roster.worksheet.is_some());
        // `usable_roster` has seen that a worksheet's numbers are the same people's as the export's.
        let ids = if has_worksheet && manifest.origin == Origin::Moodle { Ids::Public } else { manifest.ids() };
        let enrolled_as =
            roster.as_ref().map(|roster| roster.match_authors(&manifest.authors, ids)).unwrap_or_default();
        let everyone = manifest.authors.iter().chain(roster.iter().flat_map(|roster| &roster.people));
        let names = everyone.flat_map(|(id, student)| [id.as_str(), &student.email]);
        policy.check_students(&names.filter(|name| !name.is_empty()).collect::<Vec<_>>())?;
        if let Some(warning) = policy.time_zone_warning() {
            exit::say(warning);
        }
        let has_clock_times = matches!(manifest.origin, Origin::Brightspace | Origin::Blackboard);
        if policy.uses_times() && has_clock_times && !policy.has_time_zone() {
            exit::say(
                "warning: these submissions' times have no zone, so no deadline or early bonus is applied until the policy names a `timezone`",
            );
        } else if policy.uses_times() && manifest.origin != Origin::Gradescope && !has_clock_times {
            exit::say(
                "warning: these submissions have no trustworthy times, so no deadline, daily limit or early bonus is applied; use overrides",
            );
        }
        Ok(Self {
            out,
            manifest,
            policy,
            roster,
            enrolled_as,
            log: Log::default(),
            questions: Vec::new(),
            doubted: HashMap::new(),
            is_reopened: false,
            junit: Spool::default(),
            held: None,
        })
    }

    /// All that an author may be called in a policy or a sheet.
    fn names_of(&self, id: &str) -> Vec<&str> {
        let enrolled = self.enrolled_as.get(id).and_then(|id| self.roster.as_ref()?.people.get_key_value(id));
        let known = self.manifest.authors.get_key_value(id).into_iter().chain(enrolled);
        known.flat_map(|(id, student)| [id.as_str(), &student.email]).collect()
    }

    fn say(&self, warning: impl std::fmt::Display) {
        if !self.is_reopened {
            exit::say(warning);
        }
    }

    /// Lets `enter` enter records, and writes their files only if it succeeds.
    pub fn all_or_nothing<T>(&mut self, enter: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.held = Some(Spool::default());
        let entered = enter(self);
        let held = self.held.take().unwrap_or_default();
        let entered = entered?;
        self.store_log()?;
        held.names().par_iter().try_for_each(|name| files::write(&self.out.join(name), held.get(name)?.as_bytes()))?;
        Ok(entered)
    }

    /// Writes one of a student's files, unless it is as it should be.
    fn update(&self, name: &str, text: &str) -> Result<()> {
        let path = self.out.join(name);
        match &self.held {
            _ if files::holds(&path, text.as_bytes()) => Ok(()),
            Some(held) => held.put(name, text).context("cannot write a temporary file"),
            None => files::write(&path, text.as_bytes()),
        }
    }

    /// What the class's own files are to say of a student.
    fn row(&self, record: &Record) -> Result<Row> {
        self.junit.put(&record.submission, &junit::part(record)).context("cannot write a temporary file")?;
        Ok(Row::of(record))
    }

    /// Applies the policy to a record, writes it with its feedback, and gives its row.
    pub fn enter(&self, record: Record) -> Result<Row> {
        let stored = Record::read(&result_path(self.out, &record.submission)).ok();
        self.replace(stored, record)
    }

    /// The same for a record that is stored in this folder or another. If the grader `has_failed` on the student's
    /// latest work, a mark in it is for earlier work.
    pub fn enter_stored(&self, path: &Path, has_failed: bool) -> Result<Row> {
        let mut record = Record::read(path)?;
        let failed = (has_failed && record.score.is_some()).then(|| record.clone().outdated());
        sources::restore(path.ancestors().nth(2).unwrap_or(path), &mut record);
        let is_own = path == result_path(self.out, &record.submission);
        let row = if is_own { self.replace(Some(record.clone()), record)? } else { self.enter(record)? };
        failed.map_or(Ok(row), |failed| self.row(&failed))
    }

    /// The same for a student of this folder.
    fn enter_own(&self, id: &str) -> Result<Row> {
        self.enter_stored(&result_path(self.out, id), self.manifest.failed.iter().any(|failed| failed == id))
    }

    fn replace(&self, stored: Option<Record>, mut record: Record) -> Result<Row> {
        let id = record.submission.clone();
        let earlier = stored.filter(|earlier| earlier.score.is_some());
        let roster_id = self.enrolled_as.get(&id).map_or("", String::as_str);
        let enrolled = self.roster.as_ref().and_then(|roster| roster.people.get(roster_id));
        let given = self.manifest.authors.get(&id).unwrap_or(&record.student).clone();
        let prefer =
            |known: Option<&String>, other: &String| known.filter(|known| !known.is_empty()).unwrap_or(other).clone();
        record.student.name = prefer(enrolled.map(|student| &student.name), &given.name);
        record.student.email = prefer(enrolled.map(|student| &student.email), &given.email);
        if let Some(earlier) = earlier.as_ref().filter(|_| record.error.is_some()) {
            // The earlier result stays on disk. It stays in the gradebook too, unless it is for other work.
            let inputs = |record: &Record| {
                (record.provenance.submission_hash.clone(), record.provenance.assignment_hash.clone())
            };
            if inputs(earlier) != inputs(&record) {
                return self.row(&record);
            }
            record = earlier.clone();
            sources::restore(self.out, &mut record);
        }
        let doubted = self.doubted.get(&id).map_or(&[][..], Vec::as_slice);
        let by_hand = self.by_hand(&record);
        let remarks = self.policy.apply(&mut record, &self.names_of(&id), &by_hand)?;
        // A record that is in doubt is entered twice, and its remarks are made once.
        for remark in remarks.into_iter().filter(|_| doubted.is_empty()) {
            self.say(remark);
        }
        record.count_open(doubted);
        let shown = record.for_student();
        let name = files::safe_name(&id);
        let feedback = report::text::render(&shown, report::text::Options::default());
        self.update(&format!("feedback/{name}.txt"), &feedback)?;
        self.update(&format!("feedback/{name}.html"), &html::student(&shown)?)?;
        if !record.sources.is_empty() && earlier.as_ref().is_none_or(|earlier| earlier.sources != record.sources) {
            self.update(&sources::file_name(&record), &sources::to_json(&record)?)?;
        }
        if earlier.as_ref() != Some(&record) {
            self.update(&result_name(&id), &record.to_json()?)?;
        }
        let mut row =
            Row { change: earlier.and_then(|earlier| changes::describe(&earlier, &record)), ..self.row(&record)? };
        for (check, reason) in self.outdated_marks(&record) {
            row.concerns.push(Concern { topic: Topic::Outdated, id: id.clone(), check, reason });
        }
        Ok(row)
    }

    fn missing(&self) -> Vec<Row> {
        let present: HashSet<_> = self.enrolled_as.values().collect();
        let enrolled = self.roster.iter().filter(|_| self.manifest.shard.is_none()).flat_map(|roster| &roster.people);
        let row = |(id, student): (&String, &crate::record::Student)| {
            let score = self.policy.total_for(&[id, &student.email]);
            Row {
                id: id.clone(),
                name: student.name.clone(),
                status: RowStatus::Missing,
                score,
                max_score: self.manifest.max_score,
                ..Row::default()
            }
        };
        enrolled.filter(|(id, _)| !present.contains(id)).map(row).collect()
    }

    /// Those who were graded, and are not on the roster.
    fn strangers(&self) -> Vec<String> {
        let is_stranger = |id: &&String| self.roster.is_some() && !self.enrolled_as.contains_key(*id);
        self.manifest.graded.iter().filter(is_stranger).cloned().collect()
    }

    /// Writes the gradebook and the upload, and gives the summary's line about that.
    fn write_marks(&self, rows: &[Row]) -> Result<String> {
        files::write(&self.out.join("gradebook.csv"), &gradebook::render(rows)?)?;
        self.write_upload(rows)
    }

    /// Writes the class page, junit.xml and attention.csv, and gives the summary's lines about them.
    fn write_overview(&self, rows: &mut [Row]) -> Result<String> {
        let stored = self.manifest.graded.iter().map(|id| Ok(self.junit.get(id)?));
        files::write_with(&self.out.join("junit.xml"), |file| junit::write(&self.manifest.assignment, stored, file))?;
        let heading = html::Heading {
            assignment: &self.manifest.assignment,
            max_score: self.manifest.max_score,
            shard: self.manifest.shard.map(|shard| format!("{} of {}", shard.index, shard.count)),
        };
        for row in rows.iter_mut() {
            row.concerns.retain(|concern| concern.topic != Topic::Alike);
        }
        let on_similarity = match self.manifest.shard {
            None => similar::add_concerns(self.out, rows, &self.manifest.teams)?,
            Some(_) => String::new(),
        };
        let attention = Attention::of(rows);
        files::write(&self.out.join("attention.csv"), &attention.to_csv()?)?;
        let page = html::class(&heading, rows, &self.strangers(), &attention, &self.questions)?;
        files::write(&self.out.join("index.html"), page.as_bytes())?;
        Ok(self.advice(&attention) + &on_similarity)
    }

    /// Adds the rows of missing students, writes the class's own files, and gives the summary to print. `assignment` is
    /// what `-a` takes.
    pub fn close(&mut self, rows: &mut Vec<Row>, assignment: &str) -> Result<String> {
        rows.sort_by(|a, b| a.id.cmp(&b.id));
        self.ask(rows)?;
        self.manifest.graded = rows.iter().map(|row| row.id.clone()).collect();
        let failures = rows.iter().filter(|row| row.status == RowStatus::GraderError);
        self.manifest.failed = failures.map(|row| row.id.clone()).collect();
        rows.extend(self.missing());
        rows.sort_by(|a, b| a.id.cmp(&b.id));
        let uploaded = self.write_marks(rows)?;
        let advice = self.write_overview(rows)?
            + &self.on_lapsed_rulings(rows)
            + &self.write_sheet(rows)?
            + &Self::on_untested(rows)
            + &self.on_questions(assignment);
        for row in rows.iter() {
            self.tie_to_work(&row.id, || row.code.clone());
        }
        self.store_log()?;
        if !self.is_reopened {
            self.manifest.store(self.out)?;
        }
        unfinished::clear(self.out, self.manifest.shard);
        Ok(self.summary(rows, &self.strangers(), &uploaded) + &visible::harmless(&advice))
    }

    fn advice(&self, attention: &Attention) -> String {
        let count = attention.concerns.len();
        let out = self.out.display();
        let mut text = String::new();
        if !attention.disputes.is_empty() {
            text += "Most of the class agrees on an answer that the solution does not give; see the class page.\n";
        }
        if count > 0 {
            text += &format!("For a second look: {count} in {out}/attention.csv.\n");
        }
        text
    }

    fn summary(&self, rows: &[Row], strangers: &[String], uploaded: &str) -> String {
        let one_line = |text: &str| text.replace('\n', "\\n");
        let line = |row: &Row| {
            let mark = row.score.map_or(row.status.name().to_owned(), |score| score.to_string());
            let name = if row.name.is_empty() { String::new() } else { format!("  {}", one_line(&row.name)) };
            format!(
                "{mark:>12}  {}{name}{}\n",
                one_line(&row.id),
                if row.status == RowStatus::Late { "  (late)" } else { "" }
            )
        };
        let mut text: String = rows.iter().map(line).collect();
        if !strangers.is_empty() {
            text += &format!("Graded, but not on the roster: {}\n", one_line(&strangers.join(", ")));
        }
        let changed: Vec<_> = rows
            .iter()
            .filter_map(|row| Some(one_line(&format!("  {}: {}", row.id, row.change.as_ref()?)) + "\n"))
            .collect();
        if !changed.is_empty() {
            text += &format!("Marks that changed since the last run:\n{}", changed.concat());
        }
        let graded = rows
            .iter()
            .filter(|row| matches!(row.status, RowStatus::Graded | RowStatus::Late | RowStatus::Pending))
            .count();
        let total = self.manifest.graded.len();
        let most = self.manifest.max_score;
        let out = self.out.display();
        text += &format!(
            "Graded {graded} of {total}, out of {most} points. See {out}/index.html, {out}/gradebook.csv and {out}/feedback/.\n"
        );
        text += uploaded;
        visible::harmless(&text)
    }
}
