use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::Grading;
use crate::assignment::Assignment;
use crate::course::book::Book;
use crate::course::manifest::{self, Document, Manifest, Shard};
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
    /// Dates, extensions and overrides [default: the one that --out was last graded with]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// A CSV of who is enrolled, or Moodle's grading worksheet [default: likewise]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Where to write the gradebook, the class page, results/ and feedback/
    #[arg(long, value_name = "DIR", default_value = "grades")]
    out: PathBuf,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part K of N; `referee report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The folder or zip of submissions
    path: PathBuf,
}

/// The file that was named, or else the copy from the last run, so that a regrade loses no override.
pub fn given_or_kept(what: &str, given: Option<&Path>, kept: Option<Document>) -> Result<Option<Document>> {
    if let (None, Some(kept)) = (given, &kept) {
        exit::say(format_args!("note: using the stored copy of the {what} {}; pass --{what} to replace it", kept.file));
    }
    given.map(Document::read).or(kept.map(Ok)).transpose()
}

impl Grade {
    fn manifest(&self, assignment: &Assignment, class: &Class) -> Result<Manifest> {
        let earlier = Manifest::all_in(&self.out)?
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
            roster: given_or_kept("roster", self.roster.as_deref(), earlier.roster)?,
            policy: given_or_kept("policy", self.policy.as_deref(), earlier.policy)?,
            ..Manifest::default()
        })
    }

    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.grading.assignment)?;
        let class = Class::open(&self.path, &self.out)?;
        for reason in &class.passed_over {
            exit::say(format_args!("warning: {}: {reason}, so it is not graded", self.path.display()));
        }
        let book = Book::open(&self.out, self.manifest(&assignment, &class)?)?;
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let submissions: Vec<_> = class.submissions.iter().skip(index - 1).step_by(count).collect();
        // Shards may share the folder, and then a draft may be another's.
        for folder in ["", "results", "feedback"].into_iter().filter(|_| self.shard.is_none()) {
            files::remove_drafts(&self.out.join(folder));
        }
        let failed = AtomicBool::new(false);
        let style = ProgressStyle::with_template("grading {wide_bar} {pos}/{len}, {eta} left")?;
        let progress = ProgressBar::new(submissions.len() as u64).with_style(style);
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?;
        let graded = with_grader(&assignment, self.grading.settings(), |grader| {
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
