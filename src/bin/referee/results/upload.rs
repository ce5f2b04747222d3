//! Chooses and writes the file that the LMS imports.

use anyhow::Result;

use super::ResultsDir;
use crate::course::grade_sheet::{GradeSheet, System};
use crate::course::number::Decimal;
use crate::course::roster::Ids;
use crate::course::table;
use crate::files;
use crate::intake::Origin;
use crate::report::row::Row;
use crate::report::upload::{self, Outcome, Upload};

impl ResultsDir<'_> {
    /// Writes the file that the LMS imports, if there is one, and gives the summary's line about it.
    pub(super) fn write_upload(&self, rows: &[Row]) -> Result<String> {
        let Some((name, outcome)) = self.upload(rows) else { return Ok(String::new()) };
        let path = self.out.join(name);
        match outcome {
            Ok(Upload { lines, column, max_points }) => {
                files::write(&path, &table::write(lines)?)?;
                Ok(format!("Upload {} to the LMS. It fills `{column}`, out of {max_points}.\n", path.display()))
            }
            Err(cause) => {
                self.say(format_args!("warning: there is no {name}, because {cause}"));
                files::remove(&path)?;
                Ok(format!("There is no {name} to upload; see the warning above.\n"))
            }
        }
    }

    /// With the name of its file. A shard has only part of the class.
    fn upload(&self, rows: &[Row]) -> Option<(&'static str, Outcome)> {
        let worksheet = self.roster.as_ref().and_then(|roster| roster.worksheet.as_ref());
        let sheet = self.roster.as_ref().and_then(|roster| roster.grade_sheet.as_ref());
        let is_canvases = |sheet: &&GradeSheet| sheet.system == System::Canvas;
        match (self.manifest.origin, worksheet, sheet.filter(|sheet| !is_canvases(sheet))) {
            _ if self.manifest.shard.is_some() => None,
            (_, Some(worksheet), _) => Some(("moodle.csv", upload::moodle(worksheet, rows, &self.enrolled_as))),
            (Origin::Canvas, ..) => Some((System::Canvas.file(), self.for_canvas(sheet.filter(is_canvases), rows))),
            (Origin::Moodle, ..) => {
                self.say("note: for a file that Moodle imports, pass its grading worksheet as --roster");
                None
            }
            (_, _, Some(sheet)) => Some((sheet.system.file(), self.for_grade_sheet(sheet, rows))),
            (Origin::Brightspace | Origin::Blackboard, ..) => {
                self.say("note: for a file that the LMS imports, export its sheet of grades and pass that as --roster");
                None
            }
            _ => None,
        }
    }

    fn for_grade_sheet(&self, sheet: &GradeSheet, rows: &[Row]) -> Outcome {
        let column = sheet.column(self.manifest.grade_column.as_deref(), &self.manifest.assignment)?;
        Ok(upload::grade_sheet(sheet, &column, self.manifest.max_score, rows, &self.enrolled_as))
    }

    /// Canvas takes a column that it does not know for a new assignment, so no other's marks are at risk.
    fn for_canvas(&self, sheet: Option<&GradeSheet>, rows: &[Row]) -> Outcome {
        if self.manifest.ids() == Ids::Anonymous {
            let cause = "this export is anonymous and Canvas would take its ids for other users'; enter the marks \
                         from gradebook.csv in SpeedGrader";
            return Err(cause.to_owned());
        }
        let named = self.manifest.grade_column.as_deref();
        let assignment = self.manifest.assignment.as_str();
        let max_score = f64::from(self.manifest.max_score);
        let (heading, max_points, decimal) = match sheet.filter(|it| named.is_some() || it.has_column(assignment)) {
            None => (named.unwrap_or(assignment), max_score, Decimal::Point),
            Some(sheet) => {
                let column = sheet.column(named, assignment)?;
                (sheet.header.cell(Some(column.place)), column.max_points.unwrap_or(max_score), column.decimal)
            }
        };
        let has_canvas_ids = self.enrolled_as.iter().any(|(author, person)| author == person);
        Ok(upload::canvas(heading, max_points, decimal, rows, has_canvas_ids))
    }
}
