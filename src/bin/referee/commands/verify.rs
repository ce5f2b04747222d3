use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::assignment::{Assignment, MANIFEST};
use crate::author::verify::{self, Summary};
use crate::exit::{self, Exit, bad_input};
use crate::grader::{Settings, with_grader};
use crate::intake::{Project, Submission, Tree};
use crate::visible;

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
    /// Run the mutants with your own rights, under limits but with no isolation
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Summary {
    fn text(&self, has_members: bool) -> Result<String> {
        if !self.solution_faults.is_empty() {
            return Ok(format!(
                "The solution does not earn full correctness marks, so no mutant was tried:\n{}\n",
                self.solution_faults.join("\n")
            ));
        }
        let share = |part: usize, whole: usize| {
            format!("{part} of {whole} ({:.0}%)", (100.0 * part as f64 / whole.max(1) as f64).floor())
        };
        let mut text = format!(
            "The solution earns full correctness marks.\nMutants caught: {}\n",
            share(self.caught, self.mutants)
        );
        text.extend(
            has_members
                .then(|| format!("Blamed on the right member alone: {}\n", share(self.blamed_rightly, self.caught))),
        );
        text += &format!(
            "Not counted: {} that do not compile, {} dismissed as equivalent\n",
            self.not_compiled, self.dismissed
        );
        text.extend(self.notes.iter().map(|note| format!("Note: {note}\n")));
        text.extend(self.survivors.iter().map(|found| format!("\nSurvived ({}):\n{}", found.kind, found.diff)));
        if let Some(first) = self.survivors.first() {
            let dismissal = toml::to_string(&first.change)?;
            text += &format!(
                "\nTry more values to catch these. If one changes nothing, say so in {MANIFEST}:\n\n[[equivalent]]\n{dismissal}reason = \"…\"\n"
            );
        }
        Ok(text)
    }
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
        let (summary, has_members) =
            with_grader(&assignment, Settings { no_sandbox: self.no_sandbox, ..Settings::default() }, |grader| {
                let summary = verify::summary(grader, &submission, &project, &dismissals)?;
                Ok((summary, grader.class_grader()?.is_some()))
            })?;
        let printed = match self.format {
            Format::Text => visible::harmless(&summary.text(has_members)?.replace('\t', " ")),
            Format::Json => serde_json::to_string_pretty(&summary)? + "\n",
        };
        let is_strong = summary.solution_faults.is_empty() && summary.survivors.is_empty();
        exit::after(io::stdout().write_all(printed.as_bytes()), if is_strong { Exit::Done } else { Exit::PointsLost })
    }
}
