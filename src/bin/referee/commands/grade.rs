use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Grading;
use crate::assignment::Assignment;
use crate::exit::{self, Exit};
use crate::grader::with_grader;
use crate::intake::Class;
use crate::record::Record;
use crate::report::gradebook::{self, Row};
use crate::{files, report, visible};

/// Grade a class: a folder with one folder for each student
#[derive(clap::Args)]
#[command(after_help = "Example: referee grade --out grades submissions/")]
pub struct Grade {
    #[command(flatten)]
    grading: Grading,
    /// Where to write gradebook.csv, results/ and feedback/
    #[arg(long, value_name = "DIR", default_value = "grades")]
    out: PathBuf,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The folder of submissions
    path: PathBuf,
}

impl Grade {
    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.grading.assignment)?;
        let class = Class::open(&self.path, &self.out)?;
        for name in &class.passed_over {
            exit::say(format_args!("warning: {} is not a folder, so it is not graded", self.path.join(name).display()));
        }
        ["", "results", "feedback"].into_iter().for_each(|folder| files::remove_drafts(&self.out.join(folder)));
        let failed = AtomicBool::new(false);
        let style = ProgressStyle::with_template("grading {wide_bar} {pos}/{len}, {eta} left")?;
        let progress = ProgressBar::new(class.submissions.len() as u64).with_style(style);
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?;
        let graded = with_grader(&assignment, self.grading.settings(), |grader| {
            progress.tick();
            let grade = |submission| {
                let record = grader.grade(submission)?;
                if let Some(cause) = &record.error {
                    failed.store(true, Ordering::Relaxed);
                    progress.suspend(|| exit::say(format_args!("error: {}: {cause}", record.submission)));
                }
                progress.inc(1);
                self.store(&record)
            };
            workers.install(|| class.submissions.par_iter().with_max_len(1).map(grade).collect::<Result<Vec<_>>>())
        });
        progress.finish_and_clear();
        let rows = graded?;
        files::write(&self.out.join("gradebook.csv"), &gradebook::render(&rows)?)?;
        let printed = io::stdout().write_all(self.summary(&assignment, &rows).as_bytes());
        if failed.into_inner() { Ok(Exit::GraderFailed) } else { Ok(printed.map(|()| Exit::Done)?) }
    }

    fn store(&self, record: &Record) -> Result<Row> {
        let id = &record.submission;
        let result = self.out.join(format!("results/{id}.json"));
        let earlier = || {
            serde_json::from_slice::<Record>(&fs::read(&result).ok()?).ok().filter(|earlier| earlier.score.is_some())
        };
        if let Some(earlier) = record.error.as_ref().and_then(|_| earlier()) {
            // The earlier result stays on disk. It stays in the gradebook too, unless it is for other work.
            let inputs = |record: &Record| {
                (record.provenance.submission_hash.clone(), record.provenance.assignment_hash.clone())
            };
            return Ok(if inputs(&earlier) == inputs(record) { &earlier } else { record }.into());
        }
        let feedback = anstream::adapter::strip_str(&report::text::render(record)).to_string();
        files::write(&self.out.join(format!("feedback/{id}.txt")), feedback.as_bytes())?;
        files::write(&result, record.to_json()?.as_bytes())?;
        Ok(record.into())
    }

    fn summary(&self, assignment: &Assignment, rows: &[Row]) -> String {
        let mark = |row: &Row| row.score.map_or("grader-error".to_owned(), |score| score.to_string());
        let lines: String =
            rows.iter().map(|row| format!("{:>12}  {}\n", mark(row), row.id.replace('\n', "\\n"))).collect();
        let graded = rows.iter().filter(|row| row.score.is_some()).count();
        let (total, most, out) = (rows.len(), assignment.max_score(), self.out.display());
        let ending =
            format!("Graded {graded} of {total}, out of {most} points. See {out}/gradebook.csv and {out}/feedback/.");
        visible::harmless(&format!("{lines}{ending}\n"))
    }
}
