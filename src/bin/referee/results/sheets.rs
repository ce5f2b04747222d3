//! Which sheets of marks a run reads, and what each of them changes.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::course::marks::sheet::{self, Reader};
use crate::course::marks::{Entry, Given, HandMarks};
use crate::document::Document;
use crate::exit::bad_input;

/// The sheet that `grade` writes for the staff to fill in.
pub const SHEET: &str = "marks.csv";

pub fn whole_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.to_owned())
}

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
pub fn to_read(folders: &[&Path], named: &[PathBuf], marks: &HandMarks) -> Vec<Sheet> {
    let wholes: Vec<_> = folders.iter().map(|folder| whole_path(folder)).collect();
    let sheet = |path: PathBuf| {
        let whole = whole_path(&path);
        let place = wholes.iter().find_map(|folder| whole.strip_prefix(folder).ok()).map(Path::to_owned);
        Sheet { name: whole.display().to_string(), place, is_named: named.contains(&path), path }
    };
    let known: BTreeSet<_> = marks.entries.values().flatten().map(|entry| PathBuf::from(&entry.sheet)).collect();
    let known = known.into_iter().map(sheet).filter(|sheet| sheet.place.is_some());
    let own = folders.iter().map(|folder| sheet(folder.join(SHEET))).chain(known).filter(|sheet| sheet.path.is_file());
    let mut seen = HashSet::new();
    named.iter().cloned().map(sheet).chain(own).filter(|sheet| seen.insert(sheet.name.clone())).collect()
}

impl Sheet {
    /// Whether this sheet was at the path `old` before its folder was moved.
    fn was_at(&self, old: &str) -> bool {
        let old = Path::new(old);
        self.place.as_ref().is_some_and(|place| old.ends_with(place)) && !old.parent().is_some_and(Path::exists)
    }

    fn add(&self, marks: &mut HandMarks, student: &str, entry: Entry, remarks: &mut Vec<String>) -> Result<()> {
        marks.follow_move(student, &entry, |old| self.was_at(old));
        let at = format!("{}:{}", self.path.display(), entry.line);
        let column = entry.column.clone();
        if entry.value == Given::Withdrawn {
            let is_anothers =
                |it: &&Entry| it.column == column && it.sheet != self.name && it.value != Given::Withdrawn;
            let other = marks.of(student).iter().find(is_anothers).map(|other| &other.sheet);
            if marks.earlier(student, &entry).is_none() {
                let advice =
                    other.map_or("leave the cell empty".to_owned(), |it| format!("write it in {it}, which did"));
                return Err(bad_input(format!(
                    "{at}: `none` takes nothing back, because this sheet gave `{student}` no {column}; {advice}"
                )));
            }
            remarks.extend(other.map(|it| format!("note: {at}: `{student}` keeps the {column} that {it} gave")));
        }
        match marks.add(student, entry) {
            Some(Given::Number(old)) => {
                remarks.push(format!("note: {at} replaces the {old} that it gave {student} for {column}"));
            }
            Some(Given::Text(_)) => remarks.push(format!("note: {at} replaces the comment that it gave {student}")),
            _ => {}
        }
        Ok(())
    }

    pub fn read_into(&self, marks: &mut HandMarks, reader: &Reader<'_>, remarks: &mut Vec<String>) -> Result<()> {
        let document = Document::read(&self.path)?;
        if self.is_named || sheet::has_entries(&document) {
            for (student, entry) in reader.read(&document, &self.name, remarks)? {
                self.add(marks, &student, entry, remarks)?;
            }
        }
        let is_emptied = |it: &Entry| it.sheet == self.name && it.read_at < reader.now && it.value != Given::Withdrawn;
        let all = marks.entries.iter().flat_map(|(student, entries)| entries.iter().map(move |entry| (student, entry)));
        let emptied: Vec<_> = all.filter(|(_, entry)| is_emptied(entry)).collect();
        if let Some((student, entry)) = emptied.first() {
            remarks.push(format!(
                "warning: {} no longer has {} of its entries, such as the {} of `{student}`. An empty cell changes \
                 nothing; write `none` to take an entry back",
                self.path.display(),
                emptied.len(),
                entry.column
            ));
        }
        Ok(())
    }
}
