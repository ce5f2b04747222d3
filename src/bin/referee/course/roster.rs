//! Who is enrolled: a plain CSV, or the sheet of grades that an LMS exports.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::grade_sheet::{BRIGHTSPACE_ID, END_OF_LINE, GradeSheet, POINTS_POSSIBLE};
use super::table::{self, Row};
use super::worksheet::{Worksheet, participant};
use crate::document::Document;
use crate::exit::bad_input;
use crate::record::Student;
use crate::text::pattern;
use crate::visible;

const IDS: [&str; 6] = ["id", "sid", "student id", "student number", "id number", BRIGHTSPACE_ID];
const GITHUB_USERNAME: &str = "github username";
const USERNAMES: [&str; 2] = ["username", GITHUB_USERNAME];
const NAMES: [&str; 4] = ["name", "full name", "student name", "student"];
const FIRST_NAMES: [&str; 6] = ["first name", "given name", "vorname", "prénom", "voornaam", "nombre"];
const LAST_NAMES: [&str; 7] = ["last name", "surname", "family name", "nachname", "nom", "achternaam", "apellidos"];
const EMAILS: [&str; 2] = ["email", "email address"];

/// What the ids of the submissions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ids {
    /// Chosen by people: student numbers, addresses or names.
    Public,
    Usernames,
    /// The LMS's own numbers. The roster may have them too, or other numbers that are equal by chance.
    Internal,
    /// The LMS's own numbers, which are in none of the sheets that it exports.
    Unlisted,
    /// Made up by the LMS to hide who is who.
    Anonymous,
}

#[derive(Default)]
pub struct Roster {
    /// By id.
    pub people: BTreeMap<String, Student>,
    /// By id. It is empty for those who have none.
    pub usernames: HashMap<String, String>,
    /// Likewise.
    pub github_usernames: HashMap<String, String>,
    pub worksheet: Option<Worksheet>,
    pub grade_sheet: Option<GradeSheet>,
}

struct Columns {
    id: Option<usize>,
    username: Option<usize>,
    github_username: Option<usize>,
    name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
    email: Option<usize>,
    /// Brightspace writes `#` before each id and username.
    has_hashes: bool,
    is_worksheet: bool,
}

impl Columns {
    fn new(header: &Row, id_column: Option<&str>, ids: Ids) -> Self {
        let username = header.column(&USERNAMES);
        let github_username = header.column(&[GITHUB_USERNAME]);
        let own_id = header.column(&IDS).or(github_username.and(header.column(&["identifier"])));
        let id = match id_column {
            Some(name) => header.column(&[name]),
            None if ids == Ids::Usernames => username.or(own_id),
            None => own_id.or(username),
        };
        Self {
            id,
            username,
            github_username,
            name: header.column(&NAMES),
            first_name: header.column(&FIRST_NAMES),
            last_name: header.column(&LAST_NAMES),
            email: header.column(&EMAILS),
            has_hashes: header.column(&[BRIGHTSPACE_ID, END_OF_LINE]).is_some(),
            is_worksheet: false,
        }
    }

    fn unhashed<'a>(&self, cell: &'a str) -> &'a str {
        if self.has_hashes { cell.strip_prefix('#').unwrap_or(cell) } else { cell }
    }

    fn username<'a>(&self, row: &'a Row) -> &'a str {
        self.unhashed(row.cell(self.username))
    }

    fn id<'a>(&self, row: &'a Row) -> &'a str {
        if self.is_worksheet {
            return participant(row).unwrap_or_default();
        }
        let id = self.unhashed(row.cell(self.id));
        if id.is_empty() { self.username(row) } else { id }
    }

    /// A line within `row` that is as wide as the header, and has another id of the same form.
    fn row_within(&self, row: &Row, header: &Row) -> Option<Row> {
        let form = |row: &Row| {
            let id = row.cell(if self.is_worksheet { Some(0) } else { self.id });
            (id.split_whitespace().count(), id.contains(|symbol: char| symbol.is_ascii_digit()))
        };
        row.lines_as_rows().into_iter().find(|inner| {
            let is_prose = inner.written.iter().any(|cell| cell.starts_with(' '));
            let is_other = !self.id(inner).is_empty() && self.id(inner) != self.id(row);
            inner.cells.len() == header.cells.len() && !is_prose && is_other && form(inner) == form(row)
        })
    }

    fn student(&self, row: &Row) -> Student {
        let first_name = row.cell(self.first_name);
        let name = match row.cell(self.name) {
            whole if self.name.is_some() && whole.contains(first_name) => whole.to_owned(),
            // Beside a column of first names, one headed `Name` may hold surnames.
            surname if self.last_name.is_none() => format!("{first_name} {surname}"),
            _ => format!("{first_name} {}", row.cell(self.last_name)),
        };
        Student { name: name.trim().to_owned(), email: row.cell(self.email).to_owned() }
    }
}

/// Whether a row is one that Canvas puts under its header, or one that sums up the others.
fn is_no_student(row: &Row, id: &str, student: &Student) -> bool {
    static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^((grand )?totals?|sum|summe|gesamt|count|average|mean|median)( students)?[\s:\d]*(students)?$")
    });
    static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^[\d\s.,%]*(students)?$"));
    if student.email.contains('@') {
        return false;
    }
    if !id.contains(char::is_alphanumeric) {
        let is_total = row.cells.iter().any(|cell| TOTAL.is_match(cell)) && !student.name.contains(char::is_alphabetic);
        return *student == Student::default()
            || student.name == POINTS_POSSIBLE
            || TOTAL.is_match(&student.name)
            || is_total;
    }
    let is_named_total = student.name.trim_end_matches(':').eq_ignore_ascii_case("total");
    TOTAL.is_match(id) && COUNT.is_match(&student.name) || is_named_total && COUNT.is_match(id)
}

/// What is wrong with a row, apart from a repeated id.
fn mistake(header: &Row, row: &Row, id: &str, student: &Student) -> Option<String> {
    static ROUNDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d+([.,]\d+)?[Ee]\+\d+$"));
    if id.is_empty() {
        Some("this row has no id".to_owned())
    } else if row.is_wider_than(header) || id.contains('\n') || student.name.matches('\n').count() > 1 {
        Some(table::MISFIT.to_owned())
    } else if ROUNDED.is_match(id) {
        Some(format!("a spreadsheet has rounded the id `{id}`; save the column as text"))
    } else {
        None
    }
}

/// The rows from the header on.
fn read_rows(source: &Document, id_column: Option<&str>, ids: Ids) -> Result<Vec<Row>> {
    let Document { file, text } = source;
    let starts_with_header = |rows: &[Row]| {
        Columns::new(&rows[0], id_column, ids).id.is_some() || Worksheet::recognise(file, rows).is_some()
    };
    table::read(source, starts_with_header)?.ok_or_else(|| {
        let first_line = visible::clipped(text.lines().next().unwrap_or_default(), 200);
        let cause = match id_column {
            Some(name) => format!("no column is headed `{name}`"),
            None => "a roster needs a column headed id, sid or student id; name another with --id-column".to_owned(),
        };
        bad_input(format!("{file}:1: {cause}. This line is `{first_line}`"))
    })
}

impl Roster {
    /// `id_column` is the header that the user named. `ids` are those of the submissions.
    pub fn parse(source: &Document, id_column: Option<&str>, ids: Ids) -> Result<Self> {
        let file = &source.file;
        let rows = read_rows(source, id_column, ids)?;
        let header = &rows[0];
        let mut columns = Columns::new(header, id_column, ids);
        // GitHub Classroom's first column has the same header as Moodle's.
        let worksheet = Worksheet::recognise(file, &rows).filter(|_| columns.github_username.is_none());
        if let Some(worksheet) = &worksheet {
            columns.is_worksheet = true;
            columns.name = columns.name.or(worksheet.name_column());
        }
        if ids == Ids::Unlisted && columns.name.or(columns.last_name).is_none() {
            let cause = "these submissions are matched by name, so the roster needs first and last names";
            return Err(header.mistake(file, cause));
        }
        let mut roster = Self { worksheet, grade_sheet: GradeSheet::recognise(file, &rows), ..Self::default() };
        let mut lines = HashMap::new();
        for row in rows[1..].iter().filter(|row| row.cells != header.cells) {
            let id = columns.id(row);
            let student = columns.student(row);
            if let Some(inner) = columns.row_within(row, header) {
                return Err(row.mistake(file, table::holds_another_row(&inner, columns.id(&inner))));
            }
            if is_no_student(row, id, &student) {
                continue;
            }
            if let Some(cause) = mistake(header, row, id, &student) {
                return Err(row.mistake(file, cause));
            }
            if roster.people.get(id).is_some_and(|earlier| *earlier != student) {
                return Err(row.mistake(file, format!("the id `{id}` is already used on line {}", lines[id])));
            }
            lines.insert(id, row.line);
            if let Some(sheet) = &mut roster.grade_sheet {
                sheet.students.push((id.to_owned(), row.clone()));
            }
            roster.people.insert(id.to_owned(), student);
            roster.usernames.insert(id.to_owned(), columns.username(row).to_owned());
            roster.github_usernames.insert(id.to_owned(), row.cell(columns.github_username).to_owned());
        }
        Ok(roster)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each person as `id name`.
    fn people(text: &str, id_column: Option<&str>, ids: Ids) -> Vec<String> {
        let roster = Roster::parse(&Document { file: "r.csv".to_owned(), text: text.to_owned() }, id_column, ids);
        roster.unwrap().people.into_iter().map(|(id, student)| format!("{id} {}", student.name)).collect()
    }

    #[test]
    fn a_row_that_sums_up_is_not_a_student() {
        for total in
            ["Total,", "TOTAL:,2", ",Total", "2,Total", "Total: 2 students,", "Average,71.5", "Total,2 students"]
        {
            let text = format!("id,name\n1,Al Lee\nsum,Li Sum\n{total}\n");
            assert_eq!(people(&text, None, Ids::Public), ["1 Al Lee", "sum Li Sum"], "{total}");
        }
    }

    #[test]
    fn the_id_column_may_be_named() {
        for header in ["Matrikelnummer;Vorname;Nachname", "Matrikel-Nummer;Vorname;Name"] {
            let text = format!("{header}\n007;Al;Lee\n");
            assert_eq!(people(&text, Some("matrikelnummer"), Ids::Public), ["007 Al Lee"]);
        }
    }

    #[test]
    fn the_sheets_of_blackboard_and_brightspace_are_rosters() {
        let blackboard = "Last Name\tFirst Name\tUsername\tStudent ID\nLee\tAl\talee\t007\nOak\tBo\tboak\t\n";
        assert_eq!(people(blackboard, None, Ids::Usernames), ["alee Al Lee", "boak Bo Oak"]);
        let brightspace =
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#al,Lee,Al,#\n#,#bo,Oak,Bo,#\n";
        assert_eq!(people(brightspace, None, Ids::Unlisted), ["007 Al Lee", "bo Bo Oak"]);
    }

    #[test]
    fn a_cell_may_have_several_lines_but_not_a_classmates_row() {
        let text = "id,name,address\n1,Al Lee,\"12 Elm St\nLeeds, Yorkshire, UK\"\n2,\"Bo\nOak\",\n";
        assert_eq!(people(text, None, Ids::Public), ["1 Al Lee", "2 Bo\nOak"]);
        let text = "id,name,height\n1,\"Al Lee,5\n2,Bo Oak,6\"\n".to_owned();
        let error = Roster::parse(&Document { file: "r.csv".to_owned(), text }, None, Ids::Public).err().unwrap();
        assert!(error.to_string().starts_with("r.csv:2: a quoted cell of this row takes in line 3"), "{error}");
    }
}
