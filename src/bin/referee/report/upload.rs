//! The files that learning management systems import.

use std::collections::HashMap;

use super::html::escaped;
use super::row::{Row, RowStatus};
use crate::course::grade_sheet::{END_OF_LINE, GradeColumn, GradeSheet, POINTS_POSSIBLE};
use crate::course::number::{self, Decimal};
use crate::course::table::{self, as_lines, as_text};
use crate::course::worksheet::{Worksheet, participant};
use crate::points::Points;

/// A file to import, which sets the marks of one column.
pub struct Upload {
    pub lines: Vec<Vec<String>>,
    pub column: String,
    pub max_points: f64,
}

/// An upload, or why there is none.
pub type Outcome = Result<Upload, String>;

/// A student's mark on a scale that ends at `most`.
fn scaled(row: &Row, most: f64) -> Option<f64> {
    let (score, max_score) = (f64::from(row.score?), f64::from(row.max_score));
    Some(if max_score > 0.0 { score * most / max_score } else { score })
}

fn written(points: f64, decimal: Decimal) -> String {
    decimal.write(&((points * 100.0).round() / 100.0).to_string())
}

/// A blank cell erases a grade, so a student with no mark gets no row. Nor does a missing one, if the roster's ids
/// are not Canvas's.
pub fn canvas(heading: &str, max_points: f64, decimal: Decimal, rows: &[Row], has_canvas_ids: bool) -> Upload {
    let most = decimal.write(&max_points.to_string());
    let heads = [["Student", "ID", "Section", heading], [POINTS_POSSIBLE, "", "", &most]];
    let line = |row: &Row| {
        Some(vec![as_text(&row.name), as_text(&row.id), String::new(), written(scaled(row, max_points)?, decimal)])
    };
    let lines = rows.iter().filter(|row| has_canvas_ids || row.status != RowStatus::Missing).filter_map(line);
    let lines = heads.map(|row| row.map(as_text).to_vec()).into_iter().chain(lines).collect();
    Upload { lines, column: heading.to_owned(), max_points }
}

fn by_roster_id<'a>(rows: &'a [Row], enrolled_as: &'a HashMap<String, String>) -> HashMap<&'a str, &'a Row> {
    let id = |row: &'a Row| if row.status == RowStatus::Missing { Some(&row.id) } else { enrolled_as.get(&row.id) };
    rows.iter().filter_map(|row| Some((id(row)?.as_str(), row))).collect()
}

/// The ids of Brightspace's or Blackboard's sheet, and one column. Any other would undo what has been entered since the
/// sheet was exported, and so would the row of a student with no mark.
pub fn grade_sheet(
    sheet: &GradeSheet,
    column: &GradeColumn,
    max_score: Points,
    rows: &[Row],
    enrolled_as: &HashMap<String, String>,
) -> Upload {
    let by_id = by_roster_id(rows, enrolled_as);
    let max_points = column.max_points.unwrap_or(max_score.into());
    let ids = sheet.id_columns();
    let end = sheet.header.column(&[END_OF_LINE]);
    let places = ids.iter().copied().chain([column.place]).chain(end);
    let header = places.map(|at| sheet.header.cells[at].clone()).collect();
    let filled = |(id, student): &(String, table::Row)| {
        let mut cells: Vec<_> = ids.iter().map(|&at| as_text(student.cell(Some(at)))).collect();
        cells.push(written(scaled(by_id.get(id.as_str())?, max_points)?, column.decimal));
        cells.extend(end.map(|_| "#".to_owned()));
        Some(cells)
    };
    let lines = [header].into_iter().chain(sheet.students.iter().filter_map(filled)).collect();
    Upload { lines, column: column.title.clone(), max_points }
}

/// Moodle pads a maximum with as many decimals as the course shows, so `100.000` is a hundred.
fn moodles_maximum(cell: &str) -> Option<f64> {
    number::readings(cell).first().copied().filter(|most| *most > 0.0)
}

/// The worksheet's rows of those who have a mark, scaled to its maximum, which Moodle does not let a grade exceed.
pub fn moodle(worksheet: &Worksheet, rows: &[Row], enrolled_as: &HashMap<String, String>) -> Outcome {
    let Worksheet { file, header, students } = worksheet;
    let width = header.cells.len();
    // In any language, the grade stands before its maximum, which is the same in every row.
    let is_maximum = |&at: &usize| {
        let maximum = students[0].cell(Some(at));
        moodles_maximum(maximum).is_some() && students.iter().all(|row| row.cell(Some(at)) == maximum)
    };
    let maximum_at = header.column(&["maximum grade"]).or_else(|| (2..width).rfind(is_maximum));
    let maximum = students[0].cell(maximum_at);
    let (Some(maximum_at), Some(max_points)) = (maximum_at, moodles_maximum(maximum)) else {
        return Err(format!("{file}:{}: this worksheet has no maximum for a grade in points", header.line));
    };
    let grade_at = header.column(&["grade"]).unwrap_or(maximum_at - 1);
    let decimal = if Decimal::Point.read(maximum) == Some(max_points) { Decimal::Point } else { Decimal::Comma };
    let is_about_feedback = |cell: &String| {
        ["feedback", "comment", "kommentar", "retroalimenta"].iter().any(|word| cell.to_lowercase().contains(word))
    };
    let comment_at = header.cells.iter().rposition(is_about_feedback);
    let by_id = by_roster_id(rows, enrolled_as);
    let filled = |student: &table::Row| {
        let row = by_id.get(participant(student)?)?;
        let mut cells: Vec<_> = student.cells.iter().map(|cell| as_lines(cell)).collect();
        cells.resize(width, String::new());
        // Moodle stores a comment that differs at all from its own. In any language, that is the last column.
        let teachers = comment_at.unwrap_or(width - 1);
        cells[teachers] = student.written.get(teachers).cloned().unwrap_or_default();
        cells[grade_at] = decimal.write(&format!("{:.2}", scaled(row, max_points)?.min(max_points)));
        // Moodle shows a comment as HTML. One that a person wrote is kept.
        if let Some(at) = comment_at.filter(|&at| cells[at].trim().is_empty()) {
            cells[at] = as_text(&escaped(&row.comment));
        }
        Some(cells)
    };
    let lines = [header.cells.clone()].into_iter().chain(students.iter().filter_map(filled)).collect();
    Ok(Upload { lines, column: header.cells[grade_at].clone(), max_points })
}
