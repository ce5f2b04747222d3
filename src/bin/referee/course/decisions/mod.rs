//! What the staff have decided, as one log that only grows. An entry is never changed: a later one replaces or undoes it.

mod apply;
mod entry;
pub mod migrate;
pub mod sheet;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::exit::bad_input;
use crate::record::Record;
pub use apply::ByHand;
pub use entry::{Answers, Comment, Decision, Entry, FORMAT, Given, Item, Mark, Ruling, SheetLine};

pub const ADJUSTMENT: &str = "adjustment";
pub const COMMENT: &str = "comment";

/// A short name for one version of a student's work. It begins with a letter, so a spreadsheet leaves it alone.
pub fn code_of(record: &Record) -> Option<String> {
    record.provenance.submission_hash.get(..8).map(|start| format!("s{start}"))
}

#[derive(Default)]
pub struct Log {
    /// In the order in which they were added.
    entries: Vec<Entry>,
    places: HashMap<String, usize>,
    /// The places of each student's entries, the earliest first.
    by_student: HashMap<String, Vec<usize>>,
    /// The same for those about the whole class.
    of_class: Vec<usize>,
    /// For an entry's id, the places of those that undo it.
    undoers: HashMap<String, Vec<usize>>,
    latest: Timestamp,
}

impl Log {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.places.get(id).map(|&place| &self.entries[place])
    }

    /// Adds an entry that was made before, unless it is here already. So logs can be merged in any order.
    pub fn add(&mut self, entry: Entry) {
        if self.places.contains_key(&entry.id) {
            return;
        }
        let place = self.entries.len();
        let own = match &entry.student {
            Some(student) => self.by_student.entry(student.clone()).or_default(),
            None => &mut self.of_class,
        };
        own.insert(own.partition_point(|&other| self.entries[other].at <= entry.at), place);
        if let Decision::Undo { entry: undone } = &entry.decision {
            self.undoers.entry(undone.clone()).or_default().push(place);
        }
        self.latest = self.latest.max(entry.at);
        self.places.insert(entry.id.clone(), place);
        self.entries.push(entry);
    }

    /// The time for a new entry. It is after all the others, even if the clock has been put back.
    pub fn next_time(&self, now: Timestamp) -> Timestamp {
        now.max(self.latest.checked_add(SignedDuration::from_nanos(1)).unwrap_or(now))
    }

    /// All entries about a student, or else about the whole class, the earliest first.
    pub fn about(&self, student: Option<&str>) -> impl DoubleEndedIterator<Item = &Entry> {
        let places = student.map_or(Some(&self.of_class), |student| self.by_student.get(student));
        places.into_iter().flatten().map(|&place| &self.entries[place])
    }

    pub fn students(&self) -> impl Iterator<Item = &str> {
        self.by_student.keys().map(String::as_str)
    }

    /// An undo can itself be undone.
    pub fn is_undone(&self, entry: &Entry) -> bool {
        let undoers = self.undoers.get(&entry.id).into_iter().flatten().map(|&place| &self.entries[place]);
        undoers.filter(|undo| undo.at > entry.at).any(|undo| !self.is_undone(undo))
    }

    fn live(&self, student: Option<&str>) -> impl DoubleEndedIterator<Item = &Entry> {
        self.about(student).filter(|entry| !self.is_undone(entry))
    }

    /// The entries that are in force: those that give something, and were neither replaced nor undone.
    pub fn standing(&self, student: Option<&str>) -> Vec<&Entry> {
        let mut standing: Vec<&Entry> = Vec::new();
        for entry in self.live(student) {
            // A replacement keeps the place of what it replaces, so that a rubric item keeps its number.
            let place = standing.iter().position(|earlier| entry.decision.replaces(&earlier.decision));
            standing.retain(|earlier| !entry.decision.replaces(&earlier.decision));
            standing.insert(place.unwrap_or(standing.len()), entry);
        }
        standing.retain(|entry| entry.decision.gives_something());
        standing
    }

    /// The rubric, in the order in which its items were made.
    pub fn items(&self) -> Vec<&Item> {
        let standing = self.standing(None).into_iter();
        standing
            .filter_map(|entry| if let Decision::Item(item) = &entry.decision { Some(item) } else { None })
            .collect()
    }

    pub fn rulings(&self) -> Vec<&Ruling> {
        let standing = self.standing(None).into_iter();
        standing.filter_map(|entry| if let Decision::Fault(it) = &entry.decision { Some(it) } else { None }).collect()
    }

    /// The students who have a rubric item.
    pub fn holders(&self, item: &str) -> Vec<&str> {
        let is_it = |entry: &&Entry| matches!(&entry.decision, Decision::Apply { item: id, .. } if id == item);
        self.students().filter(|student| self.standing(Some(student)).iter().any(is_it)).collect()
    }

    /// The entry that an undo is about in the end, or else the entry itself.
    pub fn subject_of<'a>(&'a self, entry: &'a Entry) -> &'a Entry {
        match &entry.decision {
            Decision::Undo { entry: id } => {
                self.get(id).filter(|undone| undone.at < entry.at).map_or(entry, |undone| self.subject_of(undone))
            }
            _ => entry,
        }
    }

    /// A later entry about the same thing, which would hide the effect of undoing this one.
    pub fn overtaken_by(&self, entry: &Entry) -> Option<&Entry> {
        let subject = self.subject_of(entry);
        let target = subject.decision.target()?;
        self.live(subject.student.as_deref()).rfind(|it| it.at > subject.at && it.decision.target() == Some(target))
    }

    /// The code of the work that an entry counts as given to.
    pub fn work_of<'a>(&'a self, entry: &'a Entry) -> Option<&'a str> {
        let later = |decision: Decision| {
            self.live(entry.student.as_deref()).filter(move |it| it.at >= entry.at && it.decision == decision)
        };
        let confirmed = later(Decision::Confirm).next_back();
        let own = Some(entry).filter(|entry| entry.work.is_some());
        confirmed.or(own).or_else(|| later(Decision::FirstGraded).next())?.work.as_deref()
    }

    /// Notes that an entry's row has moved in its sheet, so that a message gives its present line.
    pub fn move_to_line(&mut self, id: &str, line: u64) {
        if let Some(&place) = self.places.get(id)
            && let Decision::Mark(Mark { sheet: Some(sheet), .. }) = &mut self.entries[place].decision
        {
            sheet.line = line;
        }
    }

    /// Fails if a sheet gives a student another number than another sheet does, or the marking page.
    pub fn check_agreement(&self) -> Result<()> {
        let mut students: Vec<_> = self.students().collect();
        students.sort_unstable();
        for student in students {
            let standing = self.standing(Some(student)).into_iter();
            let mut numbers: Vec<_> =
                standing.filter_map(|it| Some((it, &it.mark()?.column, it.mark()?.number()?))).collect();
            numbers.sort_by_key(|(entry, ..)| entry.at);
            for (place, (later, column, second)) in numbers.iter().enumerate() {
                let mut earlier = numbers[..place].iter();
                let Some((earlier, _, first)) = earlier.find(|it| it.1 == *column && it.2 != *second) else { continue };
                let advice = match earlier.mark().and_then(|mark| mark.sheet.as_ref()) {
                    Some(_) => {
                        "correct one of the two, empty the new one, or write `none` in place of the old, and pass that \
                         sheet with --marks too"
                    }
                    None => "empty this cell, and change the mark on the marking page if it is wrong there",
                };
                return Err(bad_input(format!(
                    "{}: this gives `{student}` {second} for {column}, and {} gives {first}. They disagree: {advice}",
                    later.source(),
                    earlier.source()
                )));
            }
        }
        Ok(())
    }
}
