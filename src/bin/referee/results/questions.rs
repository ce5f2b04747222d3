//! Writes the questions that a class raises, and holds the marks that the class as a whole puts in doubt.

use std::collections::HashMap;

use anyhow::Result;

use super::ResultsDir;
use crate::files;
use crate::questions::{self, Kind};
use crate::report::row::Row;

impl ResultsDir<'_> {
    pub(super) fn ask(&mut self, rows: &mut [Row]) -> Result<()> {
        let class: Vec<_> = rows.iter().map(|row| &row.standing).collect();
        let questions = questions::from_class(&class, self.manifest.shard.is_none());
        let mut doubted: HashMap<String, Vec<(String, String)>> = HashMap::new();
        for question in questions.iter().filter(|question| matches!(question.kind, Kind::Answer | Kind::Member)) {
            for part in &question.parts {
                for student in &part.students {
                    doubted
                        .entry(student.clone())
                        .or_default()
                        .push((question.id.clone(), format!("behaviour/{}", part.topic.function)));
                }
            }
        }
        self.doubted = doubted;
        for row in rows.iter_mut().filter(|row| self.doubted.contains_key(&row.id)) {
            *row =
                Row { change: row.change.take(), ..self.enter_stored(&super::result_path(self.out, &row.id), false)? };
        }
        files::write(&self.out.join(questions::FILE), (serde_json::to_string_pretty(&questions)? + "\n").as_bytes())?;
        self.questions = questions;
        Ok(())
    }

    /// A line of the summary, so that nobody takes full marks for more than they are.
    pub(super) fn on_untested(rows: &[Row]) -> String {
        let names = rows.iter().map(|row| &row.untested).find(|names| !names.is_empty());
        names.map_or(String::new(), |names| format!("Not tested, and no part of the marks: {}.\n", names.join(", ")))
    }

    /// The end of the summary: how many questions there are, and what to type.
    pub(super) fn on_questions(&self, assignment: &str) -> String {
        let questions = &self.questions;
        let students: std::collections::BTreeSet<_> =
            questions.iter().flat_map(|question| &question.students).collect();
        let asked = match questions.len() {
            0 => return String::new(),
            1 => "1 question decides".to_owned(),
            count => format!("{count} questions decide"),
        };
        let marks = if students.len() == 1 {
            "1 mark, which is".to_owned()
        } else {
            format!("{} marks, which are", students.len())
        };
        let [assignment, out] =
            [assignment, &self.out.to_string_lossy()].map(|word| shell_words::quote(word).into_owned());
        format!(
            "{asked} {marks} pending and in no upload. Run `referee answer -a {assignment} --out {out}`, then grade again.\n\
             Or answer in a browser: `referee serve --out {out}`.\n"
        )
    }
}
