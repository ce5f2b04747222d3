//! Chooses and writes the file that the LMS imports.

use anyhow::Result;

use super::ResultsDir;
use crate::course::matching::Ids;
use crate::intake::Origin;
use crate::report::row::Row;
use crate::report::upload;
use crate::{exit, files};

impl ResultsDir<'_> {
    /// The file that the LMS imports, if there is one. A shard has only part of the class.
    pub(super) fn write_upload(&self, rows: &[Row]) -> Result<Option<&'static str>> {
        let worksheet = self.roster.as_ref().and_then(|roster| roster.worksheet.as_ref());
        let (name, bytes) = match (self.manifest.origin, worksheet) {
            _ if self.manifest.shard.is_some() => return Ok(None),
            (_, Some(worksheet)) => ("moodle.csv", upload::moodle(worksheet, rows, &self.enrolled_as)?),
            (Origin::Canvas, _) if self.manifest.ids() == Ids::Anonymous => {
                exit::say(
                    "warning: there is no canvas.csv, because this export is anonymous and Canvas would take its ids \
                     for other users'; enter the marks from gradebook.csv in SpeedGrader",
                );
                files::remove(&self.out.join("canvas.csv"))?;
                return Ok(None);
            }
            (Origin::Canvas, _) => {
                let has_canvas_ids = self.enrolled_as.iter().any(|(author, person)| author == person);
                (
                    "canvas.csv",
                    upload::canvas(&self.manifest.assignment, self.manifest.max_score, rows, has_canvas_ids)?,
                )
            }
            (Origin::Moodle, _) => {
                exit::say("note: for a file that Moodle imports, pass its grading worksheet as --roster");
                return Ok(None);
            }
            _ => return self.write_grade_sheet(rows),
        };
        files::write(&self.out.join(name), &bytes).map(|()| Some(name))
    }

    fn write_grade_sheet(&self, rows: &[Row]) -> Result<Option<&'static str>> {
        let Some(sheet) = self.roster.as_ref().and_then(|roster| roster.grade_sheet.as_ref()) else {
            if matches!(self.manifest.origin, Origin::Brightspace | Origin::Blackboard) {
                exit::say(
                    "note: for a file that the LMS imports, export its sheet of grades and pass that as --roster",
                );
            }
            return Ok(None);
        };
        let name = sheet.system.file();
        let path = self.out.join(sheet.system.file());
        match sheet.column(self.manifest.grade_column.as_deref(), &self.manifest.assignment) {
            Ok(column) => {
                files::write(&path, &upload::grade_sheet(sheet, &column, rows, &self.enrolled_as)?).map(|()| Some(name))
            }
            Err(cause) => {
                exit::say(format_args!("warning: there is no {name}, because {cause}"));
                files::remove(&path).map(|()| None)
            }
        }
    }
}
