//! A folder of results that stays open, and whose files follow each decision as it is made.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rayon::prelude::*;

use super::lock::Lock;
use super::manifest::{self, Manifest};
use super::{ResultsDir, log_file, result_path, sources, unfinished};
use crate::course::decisions::{Decision, Entry};
use crate::exit::bad_input;
use crate::record::Record;
use crate::report::row::{Row, RowStatus};

/// It differs once another run has written the log or the class.
type Stamp = [Option<(u64, u64, i64, i64)>; 2];

fn stamp(folder: &Path) -> Stamp {
    let of = |about: fs::Metadata| (about.ino(), about.len(), about.mtime(), about.mtime_nsec());
    [log_file::FILE, manifest::FILE].map(|name| folder.join(name).metadata().ok().map(of))
}

fn whole_class(folder: &Path) -> Result<Manifest> {
    unfinished::check(folder)?;
    let name = folder.display();
    match Manifest::all_in(folder)?.pop() {
        Some(manifest) if manifest.shard.is_none() => Ok(manifest),
        Some(_) => Err(bad_input(format!("{name} holds shards; merge them with `referee report` first"))),
        None => Err(bad_input(format!("{name} holds no results; run `referee grade` first, or give --out"))),
    }
}

pub struct Class<'a> {
    pub dir: ResultsDir<'a>,
    /// In order of id.
    pub rows: Vec<Row>,
    /// Absent while the files may be behind the log.
    stamp: Option<Stamp>,
    /// It grows with every change.
    pub version: u64,
    is_overview_behind: bool,
}

impl<'a> Class<'a> {
    /// Does all that `report` does, so that the files are right even after a crash.
    pub fn open(folder: &'a Path) -> Result<Self> {
        // Looked at first, so that nothing is written in a wrong folder.
        if Manifest::all_in(folder)?.is_empty() {
            whole_class(folder)?;
        }
        let _lock = Lock::take(folder, None)?;
        let mut dir = ResultsDir::open(folder, whole_class(folder)?)?;
        dir.read_marks(&[], &[])?;
        Self::of(dir, 0)
    }

    fn of(mut dir: ResultsDir<'a>, version: u64) -> Result<Self> {
        let mut rows =
            dir.all_or_nothing(|dir| dir.manifest.graded.par_iter().map(|id| dir.enter_own(id)).collect())?;
        dir.close(&mut rows, "")?;
        dir.is_reopened = true;
        Ok(Self { stamp: Some(stamp(dir.out)), dir, rows, version, is_overview_behind: false })
    }

    /// Keeps other runs out while the lock is held, and first takes in what any of them has done. There is no lock
    /// while one is at work.
    pub fn lock(&mut self) -> Result<Option<Lock>> {
        let folder = self.dir.out;
        let Some(lock) = Lock::if_free(folder)? else { return Ok(None) };
        unfinished::check(folder)?;
        if self.stamp != Some(stamp(folder)) {
            let mut dir = ResultsDir { is_reopened: true, ..ResultsDir::open(folder, whole_class(folder)?)? };
            log_file::load(folder, &mut dir.log)?;
            *self = Self::of(dir, self.version + 1)?;
        }
        Ok(Some(lock))
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let first = self.rows.partition_point(|row| row.id.as_str() < id);
        (first..self.rows.len())
            .take_while(|&at| self.rows[at].id == id)
            .find(|&at| self.rows[at].status != RowStatus::Missing)
    }

    /// Of a student who handed something in.
    pub fn row(&self, id: &str) -> Option<&Row> {
        self.place_of(id).map(|place| &self.rows[place])
    }

    /// With its sources.
    pub fn record(&self, id: &str) -> Result<Record> {
        let mut record = Record::read(&result_path(self.dir.out, id))?;
        sources::restore(self.dir.out, &mut record);
        Ok(if self.dir.manifest.failed.iter().any(|failed| failed == id) { record.outdated() } else { record })
    }

    /// Puts a decision in the log on the disk, and gives its entry. `update_files` is to follow.
    pub fn decide(&mut self, _: &Lock, who: &str, student: Option<&str>, decision: Decision) -> Result<Entry> {
        let work = student.and_then(|id| self.row(id)?.code.clone());
        let entry = Entry::new(self.dir.log.next_time(Timestamp::now()), who, student, work, decision);
        log_file::append(self.dir.out, [&entry])?;
        self.dir.log.add(entry.clone());
        (self.stamp, self.version) = (None, self.version + 1);
        Ok(entry)
    }

    /// Writes the files of each student whom an entry reaches, then the gradebook and the upload.
    pub fn update_files(&mut self, lock: Lock, entry: &Entry) -> Result<()> {
        let log = &self.dir.log;
        let reached = match (&entry.student, &log.subject_of(entry).decision) {
            (Some(student), _) => vec![student.as_str()],
            (None, Decision::Item(item)) => log.holders(&item.id),
            // The cost of a fault may settle a question, so the whole class is looked at again.
            (None, _) => {
                drop(lock);
                return self.lock()?.map(drop).context("another run is writing the results");
            }
        };
        let places: Vec<usize> = reached.into_iter().filter_map(|id| self.place_of(id)).collect();
        let rows: Result<Vec<Row>> = places.par_iter().map(|&place| self.dir.enter_own(&self.rows[place].id)).collect();
        for (place, row) in places.into_iter().zip(rows?) {
            self.rows[place] = row;
        }
        self.dir.write_marks(&self.rows)?;
        (self.stamp, self.is_overview_behind) = (Some(stamp(self.dir.out)), true);
        Ok(())
    }

    /// Writes the class page and the other files that take too long to write after every key.
    pub fn update_overview(&mut self) -> Result<()> {
        if self.is_overview_behind
            && let Some(_lock) = self.lock()?
        {
            self.is_overview_behind = false;
            self.dir.write_overview(&mut self.rows)?;
        }
        Ok(())
    }
}
