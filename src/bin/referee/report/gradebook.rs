//! `gradebook.csv`: one row for each student.

use anyhow::Result;

use crate::points::Points;
use crate::record::{Record, Section, Status};
use crate::visible;

/// The little that the gradebook needs of a record, so that a large class need not stay in memory.
pub struct Row {
    pub id: String,
    pub status: Status,
    pub score: Option<Points>,
    max_score: Points,
    sections: Vec<Section>,
}

impl From<&Record> for Row {
    fn from(record: &Record) -> Self {
        let Record { status, score, max_score, .. } = *record;
        Self { id: record.submission.clone(), status, score, max_score, sections: record.sections.clone() }
    }
}

/// Keeps a spreadsheet from taking a student's text for a formula.
fn as_text(text: &str) -> String {
    let text = visible::harmless(text).replace('\n', "\\n");
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

pub fn render(rows: &[Row]) -> Result<Vec<u8>> {
    let fullest = rows.iter().max_by_key(|row| row.sections.len());
    let sections: Vec<&str> = fullest.iter().flat_map(|row| &row.sections).map(|section| section.id.as_str()).collect();
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["id", "name", "status", "score", "max_score"].iter().chain(&sections))?;
    let cell = |points: Option<Points>| points.map(|points| points.to_string()).unwrap_or_default();
    for row in rows {
        let status = match row.status {
            Status::Graded => "graded",
            Status::GraderError => "grader-error",
        };
        let section =
            |id: &&str| cell(row.sections.iter().find(|section| section.id == *id).map(|section| section.score));
        let leading = [as_text(&row.id), String::new(), status.to_owned(), cell(row.score), cell(Some(row.max_score))];
        csv.write_record(leading.into_iter().chain(sections.iter().map(section)))?;
    }
    Ok(csv.into_inner()?)
}
