use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::course_files::CourseFiles;
use super::progress::Bar;
use super::{Grading, fit};
use crate::assignment::{Assignment, Folder};
use crate::calls::Progress;
use crate::exit::{self, Exit};
use crate::files;
use crate::grader::with_grader;
use crate::intake::{Cohort, Origin, Submission};
use crate::points::Points;
use crate::record::{Record, Student};
use crate::results::lock::Lock;
use crate::results::manifest::{self, GradedWith, Manifest, Shard};
use crate::results::{ResultsDir, similar, unfinished};

/// Grade a class: a folder or zip of submissions, or an export from Gradescope, Canvas, Moodle, Blackboard or Brightspace
#[derive(clap::Args)]
#[command(after_help = "Example: referee grade --roster roster.csv --policy policy.toml submissions.zip")]
pub struct Grade {
    #[command(flatten)]
    grading: Grading,
    #[command(flatten)]
    course: CourseFiles,
    #[command(flatten)]
    past: super::similar::Past,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part K of N; `referee report` merges the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The folder or zip of submissions
    path: PathBuf,
}

fn authors(cohort: &Cohort) -> BTreeMap<String, Student> {
    cohort.submissions.iter().flat_map(|submission| submission.authors.clone()).collect()
}

/// Makes the members of each Moodle team the authors of its work. Only the worksheet says who they are.
fn add_team_members(cohort: &mut Cohort, manifest: &mut Manifest) -> Result<()> {
    let worksheet = manifest.parse_roster()?.and_then(|roster| roster.worksheet);
    let (Origin::Moodle, Some(worksheet)) = (cohort.origin, worksheet) else { return Ok(()) };
    let mut teams = worksheet.teams(&manifest.authors);
    for submission in &mut cohort.submissions {
        if let Some(members) = teams.remove(&submission.id) {
            submission.authors = members;
        }
    }
    manifest.authors = authors(cohort);
    Ok(())
}

impl Grade {
    fn graded_with(&self, assignment: &Assignment) -> Result<GradedWith> {
        let assignment = match &assignment.folder {
            // The folder of a bare `assignment.toml` has an empty path.
            Folder::OnDisk(folder) => path::absolute(folder.join("."))?.display().to_string(),
            _ => self.grading.assignment.clone(),
        };
        let submissions = path::absolute(&self.path)?.display().to_string();
        let fingerprint = manifest::fingerprint(&self.path, &self.course.out);
        Ok(GradedWith { assignment, submissions, fingerprint, compare: self.grading.compare.into(), decisions: 0 })
    }

    fn manifest(&self, assignment: &Assignment, cohort: &mut Cohort) -> Result<Manifest> {
        let earlier = Manifest::replaced_in(&self.course.out, &assignment.name)?.into_iter().next().unwrap_or_default();
        let mut manifest = Manifest {
            format: manifest::FORMAT,
            assignment: assignment.name.clone(),
            assignment_hash: assignment.hash.clone(),
            max_score: assignment.max_score(),
            origin: cohort.origin,
            shard: self.shard,
            authors: authors(cohort),
            manual: assignment.manual.clone(),
            graded_with: Some(self.graded_with(assignment)?),
            ..Manifest::default()
        };
        self.course.set_roster(&mut manifest, Some(&earlier))?;
        manifest.policy = self.course.policy(earlier.policy)?;
        add_team_members(cohort, &mut manifest)?;
        let teams = cohort.submissions.iter().filter(|submission| submission.authors.len() > 1);
        manifest.teams = teams.map(|team| team.authors.iter().map(|(id, _)| id.clone()).collect()).collect();
        for id in earlier.authors.keys().filter(|id| !manifest.authors.contains_key(*id)) {
            exit::say(format_args!(
                "warning: {id} was graded last time, and has no submission now; the old result and feedback files are left"
            ));
        }
        Ok(manifest)
    }

    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.grading.assignment)?;
        let mut cohort = Cohort::open(&self.path, &self.course.out)?;
        for reason in &cohort.passed_over {
            exit::say(format_args!("warning: {}: {reason}, so it is not graded", self.path.display()));
        }
        for note in &cohort.notes {
            exit::say(format_args!("note: {note}"));
        }
        let _lock = Lock::take(&self.course.out, self.shard)?;
        let mut results_dir = ResultsDir::open(&self.course.out, self.manifest(&assignment, &mut cohort)?)?;
        results_dir.read_marks(&[], &self.course.marks)?;
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let submissions: Vec<_> = cohort.submissions.iter().skip(index - 1).step_by(count).collect();
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?;
        let unread = workers.install(|| fit::unread_files(&assignment, &submissions));
        fit::check(&assignment, &cohort.submissions)?;
        similar::keep(&self.course.out, self.past.known(&assignment, &self.course.out)?)?;
        results_dir.start_grading()?;
        // Shards may share the folder, and then a draft may be another's.
        for folder in ["", "results", "feedback", "sources"].into_iter().filter(|_| self.shard.is_none()) {
            files::remove_drafts(&self.course.out.join(folder));
        }
        let failed = AtomicBool::new(false);
        let graded = with_grader(&assignment, self.grading.settings(), |grader| {
            unfinished::mark(&self.course.out, self.shard)?;
            let progress = Bar::new()?;
            progress.begin("grading", submissions.len());
            let grade = |(submission, unread): (&&Submission, Vec<String>)| {
                let record = Record { unread, ..grader.grade(submission)? };
                if let Some(cause) = &record.error {
                    failed.store(true, Ordering::Relaxed);
                    progress.bar.suspend(|| exit::say(format_args!("error: {}: {cause}", record.submission)));
                }
                progress.advance();
                let own =
                    |(id, _): &(String, _)| results_dir.enter(Record { submission: id.clone(), ..record.clone() });
                submission.authors.iter().map(own).collect::<Result<Vec<_>>>()
            };
            workers
                .install(|| submissions.par_iter().zip(unread).with_max_len(1).map(grade).collect::<Result<Vec<_>>>())
        })?;
        let mut rows: Vec<_> = graded.into_iter().flatten().collect();
        if submissions.len() > 1 && rows.iter().all(|row| row.score == Some(Points::ZERO)) {
            let hint = fit::suggestion(&assignment, &cohort.submissions);
            exit::say(format_args!("warning: everyone has 0 for {}{hint}", assignment.name));
        }
        let summary = results_dir.close(&mut rows, &self.grading.assignment)?;
        let printed = io::stdout().write_all(summary.as_bytes());
        if failed.into_inner() { Ok(Exit::GraderFailed) } else { Ok(printed.map(|()| Exit::Done)?) }
    }
}
