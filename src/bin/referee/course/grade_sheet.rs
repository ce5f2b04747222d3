//! The sheets of grades that Brightspace, Blackboard and Canvas export, and which of their columns gets the marks.

use std::sync::LazyLock;

use regex::Regex;

use super::names;
use super::number::{self, Decimal};
use super::table::Row;
use crate::text::pattern;

pub const BRIGHTSPACE_ID: &str = "org defined id";
pub const END_OF_LINE: &str = "end-of-line indicator";
/// The first cell of the row in which Canvas gives each column's maximum.
pub const POINTS_POSSIBLE: &str = "Points Possible";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Brightspace,
    Blackboard,
    Canvas,
}

pub struct GradeSheet {
    pub system: System,
    pub file: String,
    pub header: Row,
    points_possible: Option<Row>,
    /// Each with its id on the roster.
    pub students: Vec<(String, Row)>,
}

/// A column that takes points, as the sheet describes it.
struct Heading<'a> {
    place: usize,
    title: &'a str,
    /// Empty if the sheet gives none.
    maximum: &'a str,
}

/// The column that gets the marks.
#[derive(Debug, PartialEq)]
pub struct GradeColumn {
    pub place: usize,
    pub title: String,
    pub max_points: Option<f64>,
    pub decimal: Decimal,
}

impl System {
    pub fn file(self) -> &'static str {
        match self {
            Self::Brightspace => "brightspace.csv",
            Self::Blackboard => "blackboard.csv",
            Self::Canvas => "canvas.csv",
        }
    }

    /// The title in a heading of a column that takes points, and what the heading says of it.
    fn split(self, heading: &str) -> Option<(&str, &str)> {
        static BRIGHTSPACE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)^(?<title>.+) Points Grade(?:.*MaxPoints:(?<about>.*)| <.*)?$"));
        static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<title>.+) \[(?<about>[^\]]*)\] ?\|\d+$"));
        static CANVAS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<title>.+) \(\d+\)$"));
        let found = match self {
            Self::Brightspace => BRIGHTSPACE.captures(heading),
            Self::Blackboard => BLACKBOARD.captures(heading),
            Self::Canvas => CANVAS.captures(heading),
        }?;
        let about = found.name("about").map_or("", |about| about.as_str());
        // Blackboard's running totals are computed, and cannot be uploaded.
        let is_computed = self == Self::Blackboard && about.to_lowercase().contains("up to");
        Some((found.name("title")?.as_str(), about)).filter(|_| !is_computed)
    }
}

fn first_number(text: &str) -> &str {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(?:[.,'’]\d+|\s\d{3}\b)*"));
    NUMBER.find(text).map_or("", |found| found.as_str())
}

impl GradeSheet {
    /// `rows` begin with the header. The sheet has no students yet.
    pub fn recognise(file: &str, rows: &[Row]) -> Option<Self> {
        let header = rows.first()?;
        let has = |name| header.column(&[name]).is_some();
        let has_grades = |system: System| header.cells.iter().any(|heading| system.split(heading).is_some());
        let system = if has(END_OF_LINE) {
            System::Brightspace
        } else if has("username") && has_grades(System::Blackboard) {
            System::Blackboard
        } else if has("student") && has("id") && has_grades(System::Canvas) {
            System::Canvas
        } else {
            return None;
        };
        let points_possible = rows.iter().find(|row| row.cells[0] == POINTS_POSSIBLE).cloned();
        Some(Self { system, file: file.to_owned(), header: header.clone(), points_possible, students: Vec::new() })
    }

    /// The columns by which Brightspace or Blackboard finds a student.
    pub fn id_columns(&self) -> Vec<usize> {
        let names: &[&str] =
            if self.system == System::Brightspace { &[BRIGHTSPACE_ID, "username"] } else { &["username"] };
        names.iter().filter_map(|name| self.header.column(&[name])).collect()
    }

    fn headings(&self) -> Vec<Heading<'_>> {
        let heading = |place| {
            let (title, about) = self.system.split(self.header.cell(Some(place)))?;
            let about = self.points_possible.as_ref().map_or(about, |row| row.cell(Some(place)));
            Some(Heading { place, title, maximum: first_number(about) })
        };
        (0..self.header.cells.len()).filter_map(heading).collect()
    }

    /// The columns that answer to a name. One that has it to the letter is preferred.
    fn called(&self, name: &str) -> Vec<Heading<'_>> {
        let those = |is_same: &dyn Fn(&str) -> bool| {
            let mut headings = self.headings();
            headings.retain(|it| is_same(it.title) || is_same(&self.header.cells[it.place]));
            headings
        };
        let exact = those(&|title| title == name);
        if exact.is_empty() { those(&|title| names::is_same_title(title, name)) } else { exact }
    }

    pub fn has_column(&self, name: &str) -> bool {
        !self.called(name).is_empty()
    }

    /// The sign that the sheet's maxima and grades show, if they agree.
    fn decimal(&self) -> Option<Decimal> {
        let mut shown = Vec::new();
        for Heading { place, maximum, .. } in self.headings() {
            // Semicolons come from a spreadsheet, which has given the grades its own sign, and not the LMS's.
            let rows = self.students.iter().filter(|(_, row)| row.separator != ';');
            let grades = rows.map(|(_, row)| row.cell(Some(place)));
            shown.extend(grades.chain([maximum]).filter_map(Decimal::shown_by));
        }
        shown.dedup();
        shown.pop().filter(|_| shown.is_empty())
    }

    /// The sign with which a column's maximum is read and its marks are written.
    fn decimal_for(&self, Heading { place, title, maximum }: &Heading<'_>) -> Result<Decimal, String> {
        let [fraction, thousands] = number::readings(maximum)[..] else {
            return Ok(Decimal::shown_by(maximum).or(self.decimal()).unwrap_or(Decimal::Point));
        };
        // A heading's maximum is not padded with zeros, and in English a comma separates thousands.
        let is_english = self.header.cells[*place].contains("[Total Pts:");
        if maximum.ends_with('0') || is_english && maximum.contains(',') {
            return Ok(if maximum.contains(',') { Decimal::Point } else { Decimal::Comma });
        }
        self.decimal().ok_or_else(|| {
            format!(
                "the maximum of `{title}`, {maximum}, may be {fraction} or {thousands}; write it in the sheet as \
                 {maximum}0 or {thousands}, and pass the sheet again"
            )
        })
    }

    fn choose(&self, named: Option<&str>, assignment: &str) -> Result<GradeColumn, String> {
        let listed = |names: Vec<&str>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let titles = listed(self.headings().iter().map(|it| it.title).collect());
        let wanted = named.unwrap_or(assignment);
        let found = self.called(wanted);
        let heading = match &found[..] {
            [only] => only,
            [] if titles.is_empty() => {
                return Err("the sheet has no column for points; export it with this assignment's".to_owned());
            }
            [] => return Err(format!("no column is titled `{wanted}`; choose from {titles} with --grade-column")),
            several => {
                let whole = listed(several.iter().map(|it| self.header.cell(Some(it.place))).collect());
                return Err(format!("several columns are titled `{wanted}`; choose from {whole} with --grade-column"));
            }
        };
        if self.system == System::Brightspace && self.id_columns().is_empty() {
            return Err("the sheet has neither OrgDefinedId nor Username; export it with one of them".to_owned());
        }
        let Heading { place, title, maximum } = *heading;
        let decimal = self.decimal_for(heading)?;
        let max_points = decimal.read(maximum);
        if max_points.is_none() && !maximum.is_empty() {
            return Err(format!("the maximum of `{title}`, {maximum}, is not a number"));
        }
        Ok(GradeColumn { place, title: title.to_owned(), max_points: max_points.filter(|most| *most > 0.0), decimal })
    }

    /// The column that was `named`, or else the one with the assignment's name. The error says what to do.
    pub fn column(&self, named: Option<&str>, assignment: &str) -> Result<GradeColumn, String> {
        self.choose(named, assignment).map_err(|cause| format!("{}:{}: {cause}", self.file, self.header.line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(cells: &[&str], named: Option<&str>) -> Result<(usize, Option<f64>), String> {
        let header = Row { line: 1, cells: cells.iter().map(|it| (*it).to_owned()).collect(), ..Row::default() };
        let sheet = GradeSheet::recognise("s.csv", &[header]).unwrap();
        sheet.column(named, "lab-2").map(|column| (column.place, column.max_points))
    }

    #[test]
    fn the_column_is_never_guessed() {
        let blackboard = ["Username", "Lab 2 [Total Pts: up to 90 Score] |1", "Sums up to n [Total Pts: 12 Score] |27"];
        assert!(column(&blackboard, None).unwrap_err().contains("choose from `Sums up to n` with --grade-column"));
        assert_eq!(column(&blackboard, Some("sums up to n")), Ok((2, Some(12.0))));

        let first = "Lab 1 Points Grade <Numeric MaxPoints:11 Weight:5>";
        let brightspace = |second| [first, second, "Username", "End-of-Line Indicator"];
        assert_eq!(column(&brightspace("Lab 2 Points Grade"), None), Ok((1, None)));
        assert!(column(&brightspace("Quiz Points Grade"), None).unwrap_err().contains("`Lab 1`, `Quiz`"));
        assert_eq!(column(&brightspace("Quiz Points Grade"), Some("lab 1")), Ok((0, Some(11.0))));
        assert!(column(&brightspace("Lab 1 Points Grade"), Some("Lab 1")).unwrap_err().contains("several"));
        assert_eq!(column(&brightspace("Lab 1 Points Grade"), Some(first)), Ok((0, Some(11.0))));
    }

    #[test]
    fn a_maximum_may_have_thousands_and_one_that_is_in_doubt_is_refused() {
        let maximum = |about: &str, other: &str| {
            let [own, other] = [format!("Lab 2 [{about}] |1"), format!("Quiz [Punkte: {other}] |2")];
            column(&["Username", &own, &other], None).map(|(_, most)| most.unwrap())
        };
        for (about, most) in [
            ("Total Pts: 1,000 Score", 1000.0),
            ("Total Pts: 1,499 Score", 1499.0),
            ("Total Pts: 12,5 Score", 12.5),
            ("Total Pts: 100 4.0 Scale", 100.0),
            ("Punkte: 1.000 Wert", 1000.0),
            ("Punkte: 1.000,5 Wert", 1000.5),
            ("Points : 1\u{a0}000 Note", 1000.0),
        ] {
            assert_eq!(maximum(about, "10"), Ok(most), "{about}");
        }
        assert!(maximum("Punkte: 1.125", "10").unwrap_err().contains("s.csv:1: the maximum of `Lab 2`, 1.125, may be"));
        assert_eq!(maximum("Total Pts: 1,000 Score", "7,5"), Ok(1000.0));
        assert_eq!(maximum("Punkte: 1.125", "7,5"), Ok(1125.0));
        assert_eq!(maximum("Punkte: 1.125", "7.5"), Ok(1.125));
    }
}
