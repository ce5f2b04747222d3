//! Moodle's grading worksheet. Its headers follow the teacher's language, so much is known by shape.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::names;
use super::table::Row;
use crate::exit::bad_input;
use crate::record::Student;
use crate::text::pattern;

const FEWEST_COLUMNS: usize = 7;
/// Parts of the word for a name.
const NAME_WORDS: [&str; 5] = ["nam", "nom", "naam", "navn", "nimi"];

pub type Authors = BTreeMap<String, Student>;

pub struct Worksheet {
    pub file: String,
    pub header: Row,
    pub students: Vec<Row>,
}

/// The number in `Participant 123`, in any language.
pub fn participant(row: &Row) -> Option<&str> {
    static PARTICIPANT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\d,;\t|]{2,}?(\d+)$"));
    Some(PARTICIPANT.captures(row.cells.first()?)?.get(1)?.as_str())
}

/// Moodle takes some punctuation out of a group's name when it names a folder.
fn group_key(name: &str) -> String {
    let letters = names::letters(name);
    if letters.is_empty() { name.to_owned() } else { letters }
}

/// Of groups and folders that share a key, the group that `folder` stands for, unless another could be meant.
fn group_of<'a>(folder: &str, groups: &BTreeSet<&'a str>, folders: &[&str]) -> Option<&'a str> {
    if groups.len() == 1 && folders.len() == 1 {
        return groups.first().copied();
    }
    let is_unique = folders.iter().filter(|other| **other == folder).count() == 1;
    groups.get(folder).copied().filter(|_| is_unique)
}

impl Worksheet {
    /// `rows` begin with the header.
    pub fn recognise(file: &str, rows: &[Row]) -> Option<Self> {
        let (header, students) = rows.split_first()?;
        let first = students.first()?;
        let is_maximum = |at: usize| {
            let maximum = first.cell(Some(at));
            (maximum.ends_with(".00") || maximum.ends_with(",00"))
                && students.iter().all(|row| row.cell(Some(at)) == maximum)
        };
        let width = header.cells.len();
        let has_grades =
            header.column(&["identifier"]) == Some(0) || width >= FEWEST_COLUMNS && (2..width).any(is_maximum);
        let has_participants = participant(header).is_none() && students.iter().all(|row| participant(row).is_some());
        (has_grades && has_participants).then(|| Self {
            file: file.to_owned(),
            header: header.clone(),
            students: students.to_vec(),
        })
    }

    /// The second column holds the name, except under blind marking, when there is no name and no address.
    pub fn name_column(&self) -> Option<usize> {
        let heading = self.header.cell(Some(1)).to_lowercase();
        let has_addresses = self.students.iter().any(|row| row.cell(Some(2)).contains('@'));
        (has_addresses || NAME_WORDS.iter().any(|word| heading.contains(word))).then_some(1)
    }

    /// Only a team assignment has this column. In another language, it is the one that holds the folders' names.
    fn group_column(&self, authors: &Authors) -> Option<usize> {
        let mut folder_names: HashSet<_> = authors.values().map(|author| names::letters(&author.name)).collect();
        for row in &self.students {
            folder_names.remove(&names::letters(row.cell(self.name_column())));
        }
        folder_names.remove("");
        let holds_one =
            |&at: &usize| self.students.iter().any(|row| folder_names.contains(&names::letters(row.cell(Some(at)))));
        self.header.column(&["group"]).or_else(|| (2..self.header.cells.len()).find(holds_one))
    }

    fn row_of(&self, id: &str) -> Option<&Row> {
        self.students.iter().find(|row| row.cells[0].ends_with(id) && participant(row) == Some(id))
    }

    /// Whether a folder in a team assignment is one participant's, as in older Moodles: `Team Red-Ada Amber_5_…`.
    fn is_personal(&self, id: &str, author: &Student) -> bool {
        let name = self.row_of(id).map_or(String::new(), |row| names::letters(row.cell(self.name_column())));
        !name.is_empty() && names::letters(&author.name).ends_with(&name)
    }

    /// The names of the groups, by their keys.
    fn groups(&self, column: usize) -> HashMap<String, BTreeSet<&str>> {
        let mut groups: HashMap<_, BTreeSet<_>> = HashMap::new();
        for name in self.students.iter().map(|row| row.cell(Some(column))).filter(|name| !name.is_empty()) {
            groups.entry(group_key(name)).or_default().insert(name);
        }
        groups
    }

    /// For each author that is a team, those who get its mark. A team's number is not a participant's, so one that is
    /// not in the worksheet gets an id that nobody has.
    pub fn teams(&self, authors: &Authors) -> BTreeMap<String, Vec<(String, Student)>> {
        let mut teams = BTreeMap::new();
        let Some(column) = self.group_column(authors) else { return teams };
        let groups = self.groups(column);
        let mut folders: HashMap<_, Vec<&str>> = HashMap::new();
        for author in authors.values() {
            folders.entry(group_key(&author.name)).or_default().push(&author.name);
        }
        for (id, team) in authors.iter().filter(|(id, author)| !self.is_personal(id, author)) {
            let key = group_key(&team.name);
            let group = groups.get(&key).and_then(|groups| group_of(&team.name, groups, &folders[&key]));
            let mut members = Vec::new();
            for row in self.students.iter().filter(|row| Some(row.cell(Some(column))) == group) {
                let member = Student { name: row.cell(self.name_column()).to_owned(), ..Student::default() };
                members.extend(participant(row).map(|id| (id.to_owned(), member)));
            }
            if members.is_empty() {
                members.push((format!("team-{id}"), team.clone()));
            }
            teams.insert(id.clone(), members);
        }
        teams
    }

    /// Fails if a mark would go to a participant who only happens to have an author's number.
    pub fn check_authors(&self, authors: &Authors) -> Result<()> {
        let groups = self.group_column(authors).map(|column| self.groups(column)).unwrap_or_default();
        for (id, author) in authors.iter().filter(|(id, _)| !id.starts_with("team-")) {
            if groups.contains_key(&group_key(&author.name)) && !self.is_personal(id, author) {
                return Err(bad_input(format!(
                    "{}: `{}` is a team, and was not graded as one; run `referee grade` with this worksheet as --roster",
                    self.file, author.name
                )));
            }
            let Some(row) = self.row_of(id) else { continue };
            let name = row.cell(self.name_column());
            let is_blind = row.cells[0].starts_with(&author.name);
            if !is_blind && names::contradict(&author.name, name) {
                return Err(bad_input(format!(
                    "{}:{}: participant {id} is {name}, but the submission with that number is by {}; use this \
                     assignment's own worksheet, which for teams has a column Group",
                    self.file, row.line, author.name
                )));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_whose_names_differ_only_in_punctuation_are_not_confused() {
        let groups = BTreeSet::from(["Team 1-2", "Team 12"]);
        assert_eq!(group_of("Team 12", &groups, &["Team 12", "Team 1 2"]), Some("Team 12"));
        assert_eq!(group_of("Team 1 2", &groups, &["Team 12", "Team 1 2"]), None);
        assert_eq!(group_of("Red", &BTreeSet::from(["Red"]), &["Red", "Red"]), None);
    }
}
