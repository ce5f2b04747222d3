use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Grading;
use super::course_files::CourseFiles;
use crate::assignment::Assignment;
use crate::classes::BuildMode;
use crate::course::book::Book;
use crate::course::manifest::{self, Manifest, Shard};
use crate::exit::{self, Exit};
use crate::files;
use crate::grader::with_grader;
use crate::intake::{Class, Submission};
use crate::record::Record;

/// Grade a class: a folder or zip of submissions, or an export from Gradescope, Canvas or Moodle
#[derive(clap::Args)]
#[command(after_help = "Example: referee grade --roster roster.csv --policy policy.toml submissions.zip")]
pub struct Grade {
    #[command(flatten)]
    grading: Grading,
    #[command(flatten)]
    course: CourseFiles,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part K of N; `referee report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The folder or zip of submissions
    path: PathBuf,
}

impl Grade {
    fn manifest(&self, assignment: &Assignment, class: &Class) -> Result<Manifest> {
        let earlier = Manifest::all_in(&self.course.out)?
            .into_iter()
            .find(|earlier| earlier.assignment == assignment.name)
            .unwrap_or_default();
        let authors: BTreeMap<_, _> =
            class.submissions.iter().flat_map(|submission| submission.authors.clone()).collect();
        for id in earlier.authors.keys().filter(|id| !authors.contains_key(*id)) {
            exit::say(format_args!(
                "warning: {id} was graded last time, and has no submission now; the old result and feedback files are left"
            ));
        }
        Ok(Manifest {
            format: manifest::FORMAT,
            assignment: assignment.name.clone(),
            assignment_hash: assignment.hash.clone(),
            max_score: assignment.max_score(),
            origin: class.origin,
            shard: self.shard,
            authors,
            roster: self.course.roster(earlier.roster)?,
            policy: self.course.policy(earlier.policy)?,
            ..Manifest::default()
        })
    }

    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.grading.assignment)?;
        let class = Class::open(&self.path, &self.course.out)?;
        for reason in &class.passed_over {
            exit::say(format_args!("warning: {}: {reason}, so it is not graded", self.path.display()));
        }
        let book = Book::open(&self.course.out, self.manifest(&assignment, &class)?)?;
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let submissions: Vec<_> = class.submissions.iter().skip(index - 1).step_by(count).collect();
        // Shards may share the folder, and then a draft may be another's.
        for folder in ["", "results", "feedback"].into_iter().filter(|_| self.shard.is_none()) {
            files::remove_drafts(&self.course.out.join(folder));
        }
        let failed = AtomicBool::new(false);
        let style = ProgressStyle::with_template("grading {wide_bar} {pos}/{len}, {eta} left")?;
        let progress = ProgressBar::new(submissions.len() as u64).with_style(style);
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?;
        let graded = with_grader(&assignment, self.grading.settings(BuildMode::Together), |grader| {
            progress.tick();
            let grade = |submission: &&Submission| {
                let record = grader.grade(submission)?;
                if let Some(cause) = &record.error {
                    failed.store(true, Ordering::Relaxed);
                    progress.suspend(|| exit::say(format_args!("error: {}: {cause}", record.submission)));
                }
                progress.inc(1);
                let own = |(id, _): &(String, _)| book.enter(Record { submission: id.clone(), ..record.clone() });
                submission.authors.iter().map(own).collect::<Result<Vec<_>>>()
            };
            workers.install(|| submissions.par_iter().with_max_len(1).map(grade).collect::<Result<Vec<_>>>())
        });
        progress.finish_and_clear();
        let summary = book.close(graded?.into_iter().flatten().collect())?;
        let printed = io::stdout().write_all(summary.as_bytes());
        if failed.into_inner() { Ok(Exit::GraderFailed) } else { Ok(printed.map(|()| Exit::Done)?) }
    }
}
