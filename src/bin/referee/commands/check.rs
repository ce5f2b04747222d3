use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Grading;
use crate::assignment::Assignment;
use crate::exit::{self, Exit};
use crate::grader::with_grader;
use crate::intake::Submission;
use crate::report;

/// Grade one submission and explain every lost point
#[derive(clap::Args)]
#[command(after_help = "Example: referee check my/folder")]
pub struct Check {
    #[command(flatten)]
    grading: Grading,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Say why each member was charged
    #[arg(short, long)]
    verbose: bool,
    /// The folder or zip that holds the submission
    path: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Html,
}

impl Check {
    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.grading.assignment)?;
        let submission = Submission::open(&self.path)?;
        let mut settings = self.grading.settings();
        settings.is_side_by_side = true;
        let record = with_grader(&assignment, settings, |grader| grader.grade(&submission))?.for_student().into_owned();
        let printed = match self.format {
            Format::Text if record.error.is_some() => Ok(()),
            Format::Text => {
                let options = report::text::Options { has_styles: true, has_reasons: self.verbose };
                anstream::stdout().write_all(report::text::render(&record, options).as_bytes())
            }
            Format::Json => io::stdout().write_all(record.to_json()?.as_bytes()),
            Format::Html => io::stdout().write_all(report::html::student(&record)?.as_bytes()),
            Format::Junit => {
                let mut xml = Vec::new();
                report::junit::write(&record.assignment, [Ok(report::junit::part(&record))].into_iter(), &mut xml)?;
                io::stdout().write_all(&xml)
            }
        };
        if let Some(cause) = record.error {
            bail!(cause);
        }
        exit::after(printed, if record.score == Some(record.marked_out_of()) { Exit::Done } else { Exit::PointsLost })
    }
}
