//! The files that learning management systems import.

use std::collections::HashMap;

use anyhow::Result;

use super::html::escaped;
use super::row::{Row, RowStatus};
use crate::course::grade_sheet::{GradeColumn, GradeSheet};
use crate::course::table::{self, as_lines, as_text};
use crate::course::worksheet::{Worksheet, participant};
use crate::exit::bad_input;
use crate::points::Points;

/// A blank cell erases a grade, so a student with no mark gets no row. Nor does a missing one, if the roster's ids
/// are not Canvas's.
pub fn canvas(assignment: &str, max_score: Points, rows: &[Row], has_canvas_ids: bool) -> Result<Vec<u8>> {
    let heads = [["Student", "ID", "Section", assignment], ["Points Possible", "", "", &max_score.to_string()]]
        .map(|row| row.map(as_text).to_vec());
    let line = |row: &Row| Some(vec![as_text(&row.name), as_text(&row.id), String::new(), row.score?.to_string()]);
    table::write(
        heads
            .into_iter()
            .chain(rows.iter().filter(|row| has_canvas_ids || row.status != RowStatus::Missing).filter_map(line)),
    )
}

fn by_roster_id<'a>(rows: &'a [Row], enrolled_as: &'a HashMap<String, String>) -> HashMap<&'a str, &'a Row> {
    let id = |row: &'a Row| if row.status == RowStatus::Missing { Some(&row.id) } else { enrolled_as.get(&row.id) };
    rows.iter().filter_map(|row| Some((id(row)?.as_str(), row))).collect()
}

/// Brightspace's or Blackboard's sheet with one column filled in, scaled to its maximum. A student with no mark has no row.
pub fn grade_sheet(
    sheet: &GradeSheet,
    column: &GradeColumn,
    rows: &[Row],
    enrolled_as: &HashMap<String, String>,
) -> Result<Vec<u8>> {
    let by_id = by_roster_id(rows, enrolled_as);
    let filled = |(id, student): &(String, table::Row)| {
        let row = by_id.get(id.as_str())?;
        let score = f64::from(row.score?);
        let max_score = f64::from(row.max_score);
        let scaled = column
            .max_points
            .filter(|most| *most > 0.0 && max_score > 0.0)
            .map_or(score, |most| score * most / max_score);
        let mut cells: Vec<_> = student.cells.iter().map(|cell| as_lines(cell)).collect();
        cells.resize(sheet.header.cells.len(), String::new());
        cells[column.place] = ((scaled * 100.0).round() / 100.0).to_string();
        Some(cells)
    };
    table::write([sheet.header.cells.clone()].into_iter().chain(sheet.students.iter().filter_map(filled)))
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number| *number > 0.0)
}

/// The worksheet with its grades filled in, scaled to its maximum, which Moodle does not let a grade exceed.
pub fn moodle(worksheet: &Worksheet, rows: &[Row], enrolled_as: &HashMap<String, String>) -> Result<Vec<u8>> {
    let Worksheet { file, header, students } = worksheet;
    let width = header.cells.len();
    // In any language, the grade stands before its maximum, which is the same in every row.
    let is_maximum = |&at: &usize| {
        let maximum = students[0].cell(Some(at));
        number(maximum).is_some() && students.iter().all(|row| row.cell(Some(at)) == maximum)
    };
    let maximum_at = header.column(&["maximum grade"]).or_else(|| (2..width).rfind(is_maximum));
    let grade_at = header.column(&["grade"]).or(maximum_at.map(|at| at - 1));
    let grade_at =
        grade_at.ok_or_else(|| bad_input(format!("{file}:1: this worksheet has no column for a grade in points")))?;
    let is_about_feedback = |cell: &String| {
        ["feedback", "comment", "kommentar", "retroalimenta"].iter().any(|word| cell.to_lowercase().contains(word))
    };
    let comment_at = header.cells.iter().rposition(is_about_feedback);
    let by_id = by_roster_id(rows, enrolled_as);
    let filled = |student: &table::Row| {
        let mut cells: Vec<_> = student.cells.iter().map(|cell| as_lines(cell)).collect();
        cells.resize(width, String::new());
        // Moodle stores a comment that differs at all from its own. In any language, that is the last column.
        let teachers = comment_at.unwrap_or(width - 1);
        cells[teachers] = student.written.get(teachers).cloned().unwrap_or_default();
        if let Some((row, score)) =
            participant(student).and_then(|id| by_id.get(id)).and_then(|row| Some((row, row.score?)))
        {
            let maximum = student.cell(maximum_at);
            let most = number(maximum).unwrap_or(row.max_score.into());
            let grade = format!("{:.2}", (f64::from(score) / f64::from(row.max_score) * most).min(most));
            cells[grade_at] = if maximum.contains(',') { grade.replace('.', ",") } else { grade };
            // Moodle shows a comment as HTML. One that a person wrote is kept.
            if let Some(at) = comment_at.filter(|&at| cells[at].trim().is_empty()) {
                cells[at] = as_text(&escaped(&row.comment));
            }
        }
        cells
    };
    table::write([header.cells.clone()].into_iter().chain(students.iter().map(filled)))
}
