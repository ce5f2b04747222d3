//! The sheet that the staff fill in.

use anyhow::Result;

use super::{ADJUSTMENT, COMMENT, Given};
use crate::course::number;
use crate::course::table::{self, Row, as_text};
use crate::document::Document;
use crate::exit::bad_input;
use crate::points::Points;
use crate::record::ManualRow;
use crate::{spelling, visible};

const SUBMISSION: &str = "submission";
const IDS: [&str; 4] = ["id", "sid", "student id", "username"];
/// These say who a row is about, and hold no mark.
const LABELS: [&str; 4] = ["name", "email", "status", SUBMISSION];
const LARGEST_ADJUSTMENT: f64 = 1e6;

/// A cell that has something in it.
#[derive(Clone)]
pub struct Cell {
    pub student: String,
    pub column: String,
    pub value: Given,
    pub line: u64,
    /// The code under `submission`.
    pub work: Option<String>,
}

/// An empty sheet. Each student has an id, a name and the code of their work.
pub fn write<'a>(manual: &[ManualRow], students: impl Iterator<Item = [&'a str; 3]>) -> Result<Vec<u8>> {
    let names = manual.iter().map(|row| row.name.as_str());
    let header: Vec<String> =
        ["id", "name", SUBMISSION].into_iter().chain(names).chain([ADJUSTMENT, COMMENT]).map(as_text).collect();
    let line = |student: [&str; 3]| {
        let mut cells = student.map(as_text).to_vec();
        cells.resize(header.len(), String::new());
        cells
    };
    table::write([header.clone()].into_iter().chain(students.map(line)))
}

fn rows_of(document: &Document) -> Result<Vec<Row>> {
    let rows = table::read(document, |rows| rows[0].column(&IDS).is_some())?;
    rows.ok_or_else(|| bad_input(format!("{}:1: a sheet of marks needs a column headed id", document.file)))
}

fn is_label(header: &Row, at: usize) -> bool {
    IDS.iter().chain(&LABELS).any(|name| header.column(&[name]) == Some(at))
}

/// Whether anything is written in a sheet beside who each row is about. One that cannot be read may hold anything.
pub fn has_entries(document: &Document) -> bool {
    let Ok(rows) = rows_of(document) else { return !document.text.trim().is_empty() };
    rows[1..]
        .iter()
        .any(|row| row.cells.iter().enumerate().any(|(at, cell)| !cell.is_empty() && !is_label(&rows[0], at)))
}

pub struct Reader<'a> {
    pub manual: &'a [ManualRow],
    pub max_score: Points,
    /// The student that an id in a sheet stands for.
    pub student: &'a dyn Fn(&str) -> Option<String>,
}

impl Reader<'_> {
    /// What a cell, or a box on the marking page, gives.
    pub fn given(&self, cell: &str, column: &str) -> Result<Given, String> {
        if cell.eq_ignore_ascii_case("none") {
            return Ok(Given::Withdrawn);
        }
        if column == COMMENT {
            return Ok(Given::Text(cell.to_owned()));
        }
        let row = self.manual.iter().find(|row| row.name == column);
        let most = f64::from(row.map_or(self.max_score, |row| row.max_score));
        let number = match number::readings(cell.trim_start_matches('\''))[..] {
            [fraction, thousands] if thousands.abs() <= most => {
                return Err(format!(
                    "`{cell}` under {column} may be {fraction} or {thousands}; write {cell}0 or {thousands}"
                ));
            }
            [number, ..] if number.abs() <= LARGEST_ADJUSTMENT => number,
            _ => return Err(format!("`{}` under {column} is not a number", visible::clipped(cell, 40))),
        };
        if row.is_some() && !(0.0..=most).contains(&number) {
            return Err(format!("{column} is marked from 0 to {most}, and not {number}"));
        }
        Ok(Given::Number(number))
    }

    /// Says so if a line within `row` is another student's row, which would be shown to this one as a comment.
    fn row_within(&self, row: &Row, id_column: Option<usize>) -> Option<String> {
        let student = |row: &Row| (self.student)(row.cell(id_column));
        let is_anothers =
            |inner: &Row| inner.cells.len() > 1 && student(inner).is_some_and(|it| Some(it) != student(row));
        let inner = row.lines_as_rows().into_iter().find(is_anothers)?;
        Some(table::holds_another_row(&inner, inner.cell(id_column)))
    }

    /// The columns that hold entries, each with its name. Any other that may have been meant for one is an error.
    fn columns(&self, file: &str, header: &Row, warnings: &mut Vec<String>) -> Result<Vec<(usize, String)>> {
        let names: Vec<&str> = self.manual.iter().map(|row| row.name.as_str()).chain([ADJUSTMENT, COMMENT]).collect();
        let place = |name: &str| header.column(&[name, &format!("{name}s")]);
        let columns: Vec<_> = names.iter().filter_map(|name| Some((place(name)?, (*name).to_owned()))).collect();
        for (at, heading) in header.cells.iter().enumerate().filter(|(_, heading)| !heading.is_empty()) {
            if is_label(header, at) || columns.iter().any(|(known, _)| *known == at) {
                continue;
            }
            if let Some(near) = spelling::nearest(heading, names.iter().copied()) {
                let cause = format!("the column `{heading}` would not be read; only one column headed `{near}` is");
                return Err(header.mistake(file, cause));
            }
            warnings.push(format!("warning: {file}:{}: the column `{heading}` is not read", header.line));
        }
        if columns.is_empty() {
            return Err(header.mistake(file, format!("no column is headed {}", names.join(" or "))));
        }
        Ok(columns)
    }

    pub fn read(&self, document: &Document, warnings: &mut Vec<String>) -> Result<Vec<Cell>> {
        let file = &document.file;
        let rows = rows_of(document)?;
        let header = &rows[0];
        let columns = self.columns(file, header, warnings)?;
        let mut cells: Vec<Cell> = Vec::new();
        for row in rows[1..].iter().filter(|row| row.cells != header.cells) {
            let mistake = |cause: String| row.mistake(file, cause);
            if let Some(cause) = self.row_within(row, header.column(&IDS)) {
                return Err(mistake(cause));
            }
            if row.is_wider_than(header) {
                return Err(row.mistake(file, table::MISFIT));
            }
            let id = row.cell(header.column(&IDS));
            let work = Some(row.cell(header.column(&[SUBMISSION])).to_owned()).filter(|code| !code.is_empty());
            for (at, column) in columns.iter().filter(|(at, _)| !row.cell(Some(*at)).is_empty()) {
                let student =
                    (self.student)(id).ok_or_else(|| mistake(format!("there is no student `{id}` in this class")))?;
                let value = self.given(row.cell(Some(*at)), column).map_err(mistake)?;
                if let Some(earlier) =
                    cells.iter().find(|it| it.student == student && it.column == *column && it.value != value)
                {
                    return Err(mistake(format!("line {} gives `{id}` another {column}", earlier.line)));
                }
                cells.push(Cell { student, column: column.clone(), value, line: row.line, work: work.clone() });
            }
        }
        Ok(cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Given>, String> {
        let manual = [ManualRow { name: "design".into(), score: None, max_score: 10.0.try_into().unwrap() }];
        let student = |id: &str| ["al", "cy"].contains(&id).then(|| id.to_owned());
        let max_score = 2000.0.try_into().unwrap();
        let reader = Reader { manual: &manual, max_score, student: &student };
        let entries = reader.read(&Document { file: "m.csv".into(), text: text.into() }, &mut Vec::new());
        Ok(entries.map_err(|error| error.to_string())?.into_iter().map(|cell| cell.value).collect())
    }

    #[test]
    fn semicolons_and_decimal_commas_are_read() {
        let read = read("Week 3\nID;Design;Adjustment;Comments\nal;7,5;−2;\"Good; really\nSee me\"\nbo;;;\n");
        assert_eq!(
            read.unwrap(),
            [Given::Number(7.5), Given::Number(-2.0), Given::Text("Good; really\nSee me".into())]
        );
    }

    #[test]
    fn nothing_that_was_written_is_passed_over() {
        for (text, cause) in [
            ("id,design\nal,11", "m.csv:2: design is marked from 0 to 10"),
            ("id,design\nal,7,5", "m.csv:2: this row does not fit"),
            ("id,design\nal,NaN", "not a number"),
            ("id,design\nbo,7", "no student `bo`"),
            ("id,desing\nal,7", "m.csv:1: the column `desing`"),
            ("id,design\nal,7\nal,8", "m.csv:3: line 2 gives"),
            ("id,adjustment\nal,\"-1,250\"", "m.csv:2: `-1,250` under adjustment may be -1.25 or -1250"),
            ("id,comment\nal,\"Tidy\ncy,Too wide by 2\"", "m.csv:2: a quoted cell of this row takes in line 3"),
            ("comment;id\n\"Tidy;al\nCopied\";cy", "line 2, which is the row of `al`"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn three_decimals_are_no_thousands_where_those_would_not_fit() {
        let read = read("id,design,adjustment\nal,1.125,\"-1,000.5\"\n");
        assert_eq!(read.unwrap(), [Given::Number(1.125), Given::Number(-1000.5)]);
    }
}
