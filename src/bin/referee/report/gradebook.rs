//! `gradebook.csv`: one row for each student.

use anyhow::Result;

use super::row::{Row, RowStatus};
use crate::course::table::{self, as_text};
use crate::points::Points;

/// The sections of the assignment, as the fullest row has them.
pub fn section_ids(rows: &[Row]) -> Vec<&str> {
    let fullest = rows.iter().max_by_key(|row| row.sections.len());
    fullest.iter().flat_map(|row| &row.sections).map(|section| section.id.as_str()).collect()
}

pub fn manual_names(rows: &[Row]) -> Vec<&str> {
    let fullest = rows.iter().max_by_key(|row| row.manual.len());
    fullest.iter().flat_map(|row| &row.manual).map(|row| row.name.as_str()).collect()
}

pub fn render(rows: &[Row]) -> Result<Vec<u8>> {
    let sections = section_ids(rows);
    let manual = manual_names(rows);
    let header =
        ["id", "name", "status", "score", "max_score"].iter().chain(&sections).chain(&manual).map(|name| as_text(name));
    let cell = |points: Option<Points>| points.map(|points| points.to_string()).unwrap_or_default();
    let line = |row: &Row| {
        let section =
            |id: &&str| cell(row.sections.iter().find(|section| section.id == *id).map(|section| section.score));
        let leading = [
            as_text(&row.id),
            as_text(&row.name),
            row.status.name().to_owned(),
            cell(row.score),
            cell(Some(row.max_score)),
        ];
        let by_hand = (0..manual.len()).map(|at| match row.manual.get(at).map(|it| it.score) {
            Some(None) => RowStatus::Pending.name().to_owned(),
            score => cell(score.flatten()),
        });
        leading.into_iter().chain(sections.iter().map(section)).chain(by_hand).collect()
    };
    table::write([header.collect()].into_iter().chain(rows.iter().map(line)))
}
