mod text;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::progress::Bar;
use super::{Format, Isolation};
use crate::assignment::{Assignment, Folder};
use crate::author::verify::{self, Found, Solution};
use crate::exit::{self, Exit, bad_input};
use crate::files;
use crate::grader::with_grader;
use crate::intake::{Project, Submission, Tree};

/// Test an assignment's tests, with mutants of its solution
#[derive(clap::Args)]
#[command(after_help = "Example: referee verify kings-gambit")]
pub struct Verify {
    /// A built-in assignment, or a folder that holds assignment.toml
    #[arg(value_name = "A")]
    assignment: String,
    /// A correct solution [default: the assignment's own]
    #[arg(long, value_name = "DIR")]
    solution: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// How many mutants to grade at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    isolation: Isolation,
}

fn print(text: &str) -> io::Result<()> {
    exit::print(&text.replace('\t', " "))
}

impl Verify {
    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.assignment)?;
        let dismissals = verify::dismissals(&assignment)?;
        let submission = match &self.solution {
            Some(path) => Submission::open(path)?,
            None => Submission::in_memory("solution", assignment.folder.solution()?),
        };
        let project = Project::read(&Tree::of(&submission)?)?;
        if project.files.is_empty() {
            return Err(bad_input(format!(
                "there is no solution to verify {} with; give one with --solution DIR",
                assignment.name
            )));
        }
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?;
        let progress = Bar::new()?;
        // If standard output is broken, printing the summary reports it.
        let on_survivor = |mutant: &Found| {
            if let Format::Text = self.format {
                let _ = progress.bar.suspend(|| print(&text::survivor(mutant)));
            }
        };
        let verified = with_grader(&assignment, self.isolation.settings(), |grader| {
            let solution = Solution::new(grader, &submission, &project)?;
            workers.install(|| verify::summary(&solution, &dismissals, &progress, &on_survivor))
        });
        drop(progress);
        let summary = verified?;
        if let Folder::OnDisk(folder) = &assignment.folder {
            let mut all = summary.suggested.iter().flat_map(|script| script.files());
            all.try_for_each(|(name, bytes)| files::write(&folder.join(name), &bytes))?;
        }
        let printed = match self.format {
            Format::Text => print(&text::summary(&summary, assignment.calls().is_some())?),
            Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&summary)?),
        };
        let is_strong = summary.solution_faults.is_empty() && summary.survivors.is_empty();
        exit::after(printed, if is_strong { Exit::Done } else { Exit::PointsLost })
    }
}
