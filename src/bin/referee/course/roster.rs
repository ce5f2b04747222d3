//! Who is enrolled, and which of them each submission belongs to.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::manifest::Document;
use super::table::{self, Row};
use crate::exit::bad_input;
use crate::record::Student;
use crate::text::pattern;

const IDS: [&str; 5] = ["id", "sid", "studentid", "studentnumber", "idnumber"];
const NAMES: [&str; 4] = ["name", "fullname", "studentname", "student"];
const EMAILS: [&str; 2] = ["email", "emailaddress"];

pub struct Roster {
    /// By id.
    pub people: BTreeMap<String, Student>,
    /// All of the file, if it is a Moodle grading worksheet.
    pub worksheet: Option<Vec<Vec<String>>>,
}

/// The first column with one of these headers, whatever its case and spacing.
pub fn column(header: &[String], names: &[&str]) -> Option<usize> {
    let plain =
        |cell: &String| cell.chars().filter(|symbol| symbol.is_alphanumeric()).collect::<String>().to_lowercase();
    names.iter().find_map(|name| header.iter().position(|cell| plain(cell) == *name))
}

/// The number in `Participant 123`, in any language.
pub fn participant(cell: &str) -> Option<&str> {
    static PARTICIPANT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\d,;\t|]{2,}?(\d+)$"));
    Some(PARTICIPANT.captures(cell)?.get(1)?.as_str())
}

/// A worksheet's headers follow the user's language, so it is known by its shape.
fn is_worksheet(rows: &[Row]) -> bool {
    let is_maximum = |at: usize| {
        rows[1..].iter().all(|(_, row)| {
            row.get(at).is_some_and(|cell| cell.ends_with(".00") || cell.ends_with(",00"))
                && row.get(at) == rows[1].1.get(at)
        })
    };
    let has_grades =
        column(&rows[0].1, &["identifier"]) == Some(0) || rows[0].1.len() >= 7 && (2..rows[0].1.len()).any(is_maximum);
    has_grades
        && participant(&rows[0].1[0]).is_none()
        && rows.len() > 1
        && rows[1..].iter().all(|(_, row)| participant(&row[0]).is_some())
}

impl Roster {
    pub fn parse(Document { file, text }: &Document) -> Result<Self> {
        static ROUNDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d+([.,]\d+)?[Ee]\+\d+$"));
        let find_header = |rows: &[Row]| {
            (0..rows.len().min(20)).find(|&at| column(&rows[at].1, &IDS).is_some() || is_worksheet(&rows[at..]))
        };
        let no_ids = || bad_input(format!("{file}:1: a roster needs a column headed id, sid or student id"));
        let rows = table::read(file, text, find_header)?.ok_or_else(no_ids)?;
        let (header, is_worksheet) = (&rows[0].1, is_worksheet(&rows));
        let name_parts = [["firstname", "givenname"], ["lastname", "surname"]].map(|names| column(header, &names));
        let (id_at, name_at, email_at) =
            (column(header, &IDS), column(header, &NAMES).or(is_worksheet.then_some(1)), column(header, &EMAILS));
        let (mut people, mut lines) = (BTreeMap::new(), HashMap::new());
        for (line, row) in rows[1..].iter().filter(|(_, row)| row != header) {
            let cell = |at: Option<usize>| at.and_then(|at| row.get(at)).map_or("", String::as_str);
            let id = if is_worksheet { participant(&row[0]).unwrap_or("") } else { cell(id_at) };
            let name = if name_at.is_some() {
                cell(name_at).to_owned()
            } else {
                name_parts.map(cell).join(" ").trim().to_owned()
            };
            let student = Student { name, email: cell(email_at).to_owned() };
            let cause = match people.get(id) {
                // Canvas puts such rows under its header.
                _ if !id.contains(char::is_alphanumeric)
                    && (student == Student::default() || student.name == "Points Possible") =>
                {
                    continue;
                }
                _ if id.is_empty() => "this row has no id".to_owned(),
                _ if row.len() > header.len() && row[header.len()..].iter().any(|cell| !cell.is_empty())
                    || id.contains('\n')
                    || student.name.matches('\n').count() > 1 =>
                {
                    "this row does not fit the header; look for a stray separator or quote".to_owned()
                }
                _ if ROUNDED.is_match(id) => {
                    format!("a spreadsheet has rounded the id `{id}`; save the column as text")
                }
                Some(earlier) if *earlier != student => format!("the id `{id}` is already used on line {}", lines[id]),
                _ => {
                    people.insert(id.to_owned(), student);
                    lines.insert(id.to_owned(), *line);
                    continue;
                }
            };
            return Err(bad_input(format!("{file}:{line}: {cause}")));
        }
        Ok(Self { people, worksheet: is_worksheet.then(|| rows.into_iter().map(|(_, row)| row).collect()) })
    }

    /// For each author who is on the roster, their id there. A looser likeness counts only if it is one to one.
    pub fn match_authors(&self, authors: &BTreeMap<String, Student>) -> HashMap<String, String> {
        let keys: [fn(&str, &Student) -> String; 5] = [
            |id, _| id.to_owned(),
            // A spreadsheet drops leading zeros.
            |id, _| id.trim_start_matches('0').to_lowercase(),
            |id, student| if student.email.is_empty() { id } else { &student.email }.to_lowercase(),
            |id, student| {
                if student.email.is_empty() { id } else { student.email.split('@').next().unwrap_or("") }.to_lowercase()
            },
            |_, student| {
                // Names come in either order, with accents written in two ways or none, and Canvas runs them together.
                let mut letters: Vec<_> =
                    student.name.to_lowercase().nfd().filter(|symbol| symbol.is_alphanumeric()).collect();
                letters.sort_unstable();
                letters.into_iter().collect()
            },
        ];
        let (mut authors, mut people): (Vec<_>, Vec<_>) = (authors.iter().collect(), self.people.iter().collect());
        let mut matches = HashMap::new();
        for key in keys {
            let mut sharing: HashMap<String, [Vec<&String>; 2]> = HashMap::new();
            for (side, everyone) in [&authors, &people].into_iter().enumerate() {
                everyone.iter().for_each(|(id, student)| sharing.entry(key(id, student)).or_default()[side].push(id));
            }
            let pairs =
                sharing.into_iter().filter(|(key, sides)| !key.is_empty() && sides.iter().all(|ids| ids.len() == 1));
            matches.extend(pairs.map(|(_, [author, person])| (author[0].clone(), person[0].clone())));
            let taken: std::collections::HashSet<_> = matches.values().collect();
            authors.retain(|(id, _)| !matches.contains_key(*id));
            people.retain(|(id, _)| !taken.contains(id));
        }
        matches
    }
}
