//! The files that Canvas and Moodle import.

use std::collections::HashMap;

use anyhow::Result;

use super::html::escaped;
use super::row::{Row, RowStatus};
use crate::course::manifest::Manifest;
use crate::course::roster::{column, participant};
use crate::course::table::{self, as_lines, as_text};
use crate::exit::bad_input;

/// A blank cell erases a grade, so a student with no mark gets no row. Nor does a missing one, if the roster's ids
/// are not Canvas's.
pub fn canvas(manifest: &Manifest, rows: &[Row], has_canvas_ids: bool) -> Result<Vec<u8>> {
    let heads = [
        ["Student", "ID", "Section", &manifest.assignment],
        ["Points Possible", "", "", &manifest.max_score.to_string()],
    ]
    .map(|row| row.map(as_text).to_vec());
    let line = |row: &Row| Some(vec![as_text(&row.name), as_text(&row.id), String::new(), row.score?.to_string()]);
    table::write(
        heads
            .into_iter()
            .chain(rows.iter().filter(|row| has_canvas_ids || row.status != RowStatus::Missing).filter_map(line)),
    )
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number| *number > 0.0)
}

/// The worksheet with its grades filled in, scaled to its maximum, which Moodle does not let a grade exceed.
pub fn moodle(
    file: &str,
    worksheet: &[Vec<String>],
    rows: &[Row],
    enrolled_as: &HashMap<String, String>,
) -> Result<Vec<u8>> {
    let (header, students) = (&worksheet[0], &worksheet[1..]);
    // In any language, the grade stands before its maximum, which is the same in every row.
    let is_maximum = |&at: &usize| {
        students
            .iter()
            .all(|row| row.get(at).is_some_and(|cell| number(cell).is_some()) && row.get(at) == students[0].get(at))
    };
    let maximum_at = column(header, &["maximumgrade"]).or_else(|| (2..header.len()).rfind(is_maximum));
    let grade_at = column(header, &["grade"]).or(maximum_at.map(|at| at - 1));
    let grade_at =
        grade_at.ok_or_else(|| bad_input(format!("{file}:1: this worksheet has no column for a grade in points")))?;
    let is_about_feedback = |cell: &String| {
        ["feedback", "comment", "kommentar", "retroalimenta"].iter().any(|word| cell.to_lowercase().contains(word))
    };
    let comment_at = header.iter().rposition(is_about_feedback);
    let by_id: HashMap<&str, &Row> =
        rows.iter().map(|row| (enrolled_as.get(&row.id).unwrap_or(&row.id).as_str(), row)).collect();
    let filled = |written: &Vec<String>| {
        let mut cells: Vec<_> = written.iter().map(|cell| as_lines(cell)).collect();
        cells.resize(header.len(), String::new());
        if let Some((row, score)) =
            participant(&written[0]).and_then(|id| by_id.get(id)).and_then(|row| Some((row, row.score?)))
        {
            let maximum = maximum_at.and_then(|at| written.get(at)).map_or("", String::as_str);
            let most = number(maximum).unwrap_or(row.max_score.into());
            let grade = format!("{:.2}", (f64::from(score) / f64::from(row.max_score) * most).min(most));
            cells[grade_at] = if maximum.contains(',') { grade.replace('.', ",") } else { grade };
            // Moodle shows a comment as HTML. One that a person wrote is kept.
            if let Some(at) = comment_at.filter(|&at| cells[at].is_empty()) {
                cells[at] = as_text(&escaped(&row.comment));
            }
        }
        cells
    };
    table::write([header.clone()].into_iter().chain(students.iter().map(filled)))
}
