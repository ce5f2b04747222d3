//! Which sheets of marks a run reads, and what each of them adds to the log.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::log_file;
use crate::course::decisions::sheet::{self, Cell, Reader};
use crate::course::decisions::{ByHand, Decision, Entry, Given, Log, Mark, SheetLine};
use crate::document::Document;
use crate::exit::bad_input;
use crate::files;

/// The sheet that `grade` writes for the staff to fill in.
pub const SHEET: &str = "marks.csv";

pub struct Sheet {
    /// As messages give it.
    path: PathBuf,
    /// Its whole path, by which its entries know it.
    name: String,
    /// Its path within a folder of results, if it is in one.
    place: Option<PathBuf>,
    is_named: bool,
}

/// The sheets that the user `named`, each folder's own, and any other in a folder that has been read before.
pub fn to_read(folders: &[&Path], named: &[PathBuf], log: &Log) -> Vec<Sheet> {
    let wholes: Vec<_> = folders.iter().map(|folder| files::whole_path(folder)).collect();
    let sheet = |path: PathBuf| {
        let whole = files::whole_path(&path);
        let place = wholes.iter().find_map(|folder| whole.strip_prefix(folder).ok()).map(Path::to_owned);
        Sheet { name: whole.display().to_string(), place, is_named: named.contains(&path), path }
    };
    let known: BTreeSet<_> = log.entries().iter().filter_map(Entry::sheet).map(PathBuf::from).collect();
    let known = known.into_iter().map(sheet).filter(|sheet| sheet.place.is_some());
    let own = folders.iter().map(|folder| sheet(folder.join(SHEET))).chain(known).filter(|sheet| sheet.path.is_file());
    let mut seen = HashSet::new();
    named.iter().cloned().map(sheet).chain(own).filter(|sheet| seen.insert(sheet.name.clone())).collect()
}

/// Adds a cell to the log as one of the sheet at `path`.
fn enter(log: &mut Log, path: &str, cell: Cell) {
    let Cell { student, column, value, line, work } = cell;
    let mark = Mark { column, value, sheet: Some(SheetLine { path: path.to_owned(), line }) };
    let at = log.next_time(Timestamp::now());
    log.add(Entry::new(at, &log_file::user(), Some(&student), work, Decision::Mark(mark)));
}

fn is_in(entry: &Entry, cell: &Cell) -> bool {
    entry.mark().is_some_and(|mark| mark.column == cell.column)
}

/// What stands in one of a student's columns.
fn standing_in(log: &Log, cell: &Cell) -> Vec<Entry> {
    let standing = log.standing(Some(&cell.student)).into_iter();
    standing.filter(|entry| is_in(entry, cell)).cloned().collect()
}

impl Sheet {
    /// Whether an entry came from this sheet, here or where it was before its folder was moved.
    fn gave(&self, entry: &Entry) -> bool {
        let was_at = |old: &Path| {
            self.place.as_ref().is_some_and(|place| old.ends_with(place)) && !old.parent().is_some_and(Path::exists)
        };
        entry.sheet().is_some_and(|path| path == self.name || was_at(path.as_ref()))
    }

    /// The entry that was last read from a cell, even if it has been replaced or undone since.
    fn last_read<'l>(&self, log: &'l Log, cell: &Cell) -> Option<&'l Entry> {
        log.about(Some(&cell.student)).rfind(|entry| is_in(entry, cell) && self.gave(entry))
    }

    /// Fails on a cell that would do something else than its writer can have meant.
    fn check(&self, log: &Log, cell: &Cell, remarks: &mut Vec<String>) -> Result<()> {
        let Cell { student, column, .. } = cell;
        let at = format!("{}:{}", self.path.display(), cell.line);
        if cell.value != Given::Withdrawn {
            let by_hand = ByHand::of(log, student);
            if by_hand.number(column).is_none() && by_hand.has_marked(column) {
                return Err(bad_input(format!(
                    "{at}: the {column} of `{student}` was marked on the marking page, and this would replace that; \
                     empty this cell, and change the mark there"
                )));
            }
            return Ok(());
        }
        let other = standing_in(log, cell).into_iter().find(|entry| !self.gave(entry));
        let other = other.map(|entry| entry.sheet().unwrap_or("the marking page").to_owned());
        if self.last_read(log, cell).is_none() {
            let advice =
                other.map_or("leave the cell empty".to_owned(), |it| format!("take it back in {it}, which did"));
            return Err(bad_input(format!(
                "{at}: `none` takes nothing back, because this sheet gave `{student}` no {column}; {advice}"
            )));
        }
        remarks.extend(other.map(|it| format!("note: {at}: `{student}` keeps the {column} that {it} gave")));
        Ok(())
    }

    /// A cell that is as it was when the sheet was last read adds nothing, so it never undoes a later decision.
    fn add(&self, log: &mut Log, cell: Cell, last_work: LastWork<'_>, remarks: &mut Vec<String>) -> Result<()> {
        let Cell { student, column, .. } = &cell;
        let earlier = self.last_read(log, &cell).cloned();
        let value = earlier.as_ref().and_then(Entry::mark).map(|mark| &mark.value);
        if let Some(earlier) = earlier.as_ref().filter(|_| value == Some(&cell.value)) {
            let is_confirmed =
                cell.work.is_some() && ![earlier.work.as_deref(), log.work_of(earlier)].contains(&cell.work.as_deref());
            if !is_confirmed || !standing_in(log, &cell).contains(earlier) {
                log.move_to_line(&earlier.id, cell.line);
                return Ok(());
            }
        }
        self.check(log, &cell, remarks)?;
        let at = format!("{}:{}", self.path.display(), cell.line);
        match value.filter(|value| **value != cell.value) {
            Some(Given::Number(old)) => {
                remarks.push(format!("note: {at} replaces the {old} that it gave {student} for {column}"));
            }
            Some(Given::Text(_)) => remarks.push(format!("note: {at} replaces the comment that it gave {student}")),
            _ => {}
        }
        // What it gave under a former path would otherwise stand as another sheet's.
        for old in standing_in(log, &cell).iter().filter(|old| self.gave(old)) {
            if let Some(former) = old.sheet().filter(|path| *path != self.name) {
                enter(log, former, Cell { value: Given::Withdrawn, ..cell.clone() });
            }
        }
        enter(log, &self.name, Cell { work: cell.work.clone().or_else(|| last_work(student)), ..cell.clone() });
        Ok(())
    }

    pub fn read_into(
        &self,
        log: &mut Log,
        reader: &Reader<'_>,
        last_work: LastWork<'_>,
        remarks: &mut Vec<String>,
    ) -> Result<()> {
        let document = Document::read(&self.path)?;
        let mut filled = HashSet::new();
        if self.is_named || sheet::has_entries(&document) {
            for cell in reader.read(&document, remarks)? {
                filled.insert((cell.student.clone(), cell.column.clone()));
                self.add(log, cell, last_work, remarks)?;
            }
        }
        let standing = log.students().flat_map(|student| log.standing(Some(student)));
        let own = standing.filter(|entry| self.gave(entry));
        let own = own.filter_map(|entry| Some((entry.student.clone()?, entry.mark()?.column.clone())));
        let emptied: BTreeSet<_> = own.filter(|place| !filled.contains(place)).collect();
        if let Some((student, column)) = emptied.first() {
            remarks.push(format!(
                "warning: {} no longer has {} of its entries, such as the {column} of `{student}`. An empty cell changes \
                 nothing; write `none` to take an entry back",
                self.path.display(),
                emptied.len(),
            ));
        }
        Ok(())
    }
}

/// Gives the code of a student's work that was graded last, which is what the staff saw.
type LastWork<'a> = &'a dyn Fn(&str) -> Option<String>;
