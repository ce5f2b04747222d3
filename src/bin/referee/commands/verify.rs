use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::assignment::{Assignment, MANIFEST};
use crate::author::mutants::{self, Change, Mutant};
use crate::classes::Build;
use crate::cpp::Sources;
use crate::cpp::outline::Outline;
use crate::exit::{Exit, bad_input};
use crate::grader::{Grader, Settings, with_grader};
use crate::intake::{Project, Submission, Tree};
use crate::record::{Check, Kind, Record, Verdict};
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

#[derive(Deserialize)]
struct Dismissals {
    #[serde(default)]
    equivalent: Vec<Dismissal>,
}

#[derive(Deserialize)]
struct Dismissal {
    #[serde(flatten)]
    change: Change,
    reason: String,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    change: Change,
    line: usize,
    kind: &'static str,
    diff: String,
    /// The subjects that lost points.
    charged: BTreeSet<String>,
}

enum Fate {
    DoesNotCompile,
    Survives,
    /// With whether the right member, and no other, paid.
    Caught(bool),
}

#[derive(Default, Serialize)]
struct Summary {
    /// The correctness checks that the solution itself does not pass.
    solution_faults: Vec<String>,
    /// Those that compile and are not dismissed.
    mutants: usize,
    caught: usize,
    blamed_rightly: usize,
    dismissed: usize,
    not_compiled: usize,
    survivors: Vec<Found>,
    misblamed: Vec<Found>,
    notes: Vec<String>,
}

fn correctness_losses(record: &Record) -> Result<Vec<&Check>> {
    if let Some(cause) = &record.error {
        bail!(cause.clone());
    }
    Ok(record
        .checks
        .iter()
        .filter(|check| check.status != Verdict::Passed && check.kind < Kind::Documentation)
        .collect())
}

struct Trial<'a, 'g> {
    grader: &'a Grader<'g>,
    project: &'a Project,
    sources: Sources,
    outline: Outline,
}

impl Trial<'_, '_> {
    fn grade(&self, sources: &Sources) -> Result<Record> {
        let changed = sources.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes()));
        self.grader
            .grade(&Submission::in_memory("solution", self.project.files.clone().into_iter().chain(changed).collect()))
    }

    fn judge(&self, mutant: &Mutant) -> Result<(Fate, Found)> {
        let (mutated, change, line) =
            (mutant.apply(&self.sources), mutant.change(&self.sources, &self.outline), mutant.line(&self.sources));
        let diff = format!(
            "--- {0}\n+++ {0}\n@@ -{line} +{line} @@ {1}\n-{2}\n+{3}\n",
            change.file, change.function, change.from, change.to
        );
        let mut found = Found { change, line, kind: mutant.kind, diff, charged: BTreeSet::new() };
        let rig = self.grader.class_rig()?;
        // Asked first, because grading would spend long on mending it.
        if rig.map(|rig| rig.compiles(&mutated)).transpose()? == Some(false) {
            return Ok((Fate::DoesNotCompile, found));
        }
        let record = self.grade(&mutated)?;
        let losses = correctness_losses(&record)?;
        found.charged = losses.iter().map(|check| check.subject.clone()).collect();
        let is_unbuilt = |check: &&Check| {
            check.kind == Kind::Build
                && (rig.is_some() || check.finding.actual.is_none() && check.score == Default::default())
        };
        let holders = rig.map(|rig| rig.holders(&mutant.file, mutant.span.start));
        let fate = match () {
            () if losses.iter().any(is_unbuilt) => Fate::DoesNotCompile,
            () if losses.is_empty() => Fate::Survives,
            () => Fate::Caught(
                holders.is_none_or(|holders| found.charged.iter().all(|subject| holders.contains(subject))),
            ),
        };
        Ok((fate, found))
    }

    fn hold(&self, dismissals: &[Dismissal]) -> Result<Summary> {
        let faults = correctness_losses(&self.grade(&self.sources)?)?
            .iter()
            .map(|check| format!("{}: {}", check.id, check.finding.message))
            .collect();
        let mut summary = Summary { solution_faults: faults, notes: self.grader.gaps()?.0, ..Summary::default() };
        let mutants = if summary.solution_faults.is_empty() { mutants::of(&self.sources) } else { return Ok(summary) };
        let progress = ProgressBar::new(mutants.len() as u64)
            .with_style(ProgressStyle::with_template("mutants {wide_bar} {pos}/{len}, {eta} left")?);
        let judged = mutants
            .par_iter()
            .with_max_len(1)
            .map(|mutant| self.judge(mutant).inspect(|_| progress.inc(1)))
            .collect::<Result<Vec<_>>>();
        progress.finish_and_clear();
        let mut unused: Vec<_> = dismissals.iter().collect();
        for (fate, found) in judged? {
            match fate {
                Fate::DoesNotCompile => summary.not_compiled += 1,
                Fate::Survives if dismissals.iter().any(|dismissal| dismissal.change == found.change) => {
                    unused.retain(|dismissal| dismissal.change != found.change);
                    summary.dismissed += 1;
                }
                Fate::Survives => summary.survivors.push(found),
                Fate::Caught(is_right) => {
                    summary.caught += 1;
                    summary.misblamed.extend((!is_right).then_some(found));
                }
            }
        }
        (summary.mutants, summary.blamed_rightly) =
            (summary.caught + summary.survivors.len(), summary.caught - summary.misblamed.len());
        summary.notes.extend(
            unused
                .iter()
                .map(|dismissal| format!("No survivor is the [[equivalent]] `{}`; take it out.", dismissal.change.to)),
        );
        summary.notes.extend(mutants.is_empty().then(|| "Mutants are made only of C and C++.".to_owned()));
        Ok(summary)
    }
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
        let dismissals =
            assignment.folder.parse(MANIFEST, |text| Ok(toml::from_str::<Dismissals>(text)?.equivalent))?;
        if let Some(bare) = dismissals.iter().find(|dismissal| dismissal.reason.trim_matches([' ', '…']).is_empty()) {
            return Err(bad_input(format!(
                "{}: the [[equivalent]] `{}` needs a reason",
                assignment.folder.describe(MANIFEST),
                bare.change.to
            )));
        }
        let submission = self.solution.as_deref().map_or_else(|| assignment.folder.solution(), Submission::open)?;
        let project = Project::read(&Tree::of(&submission)?)?;
        if project.files.is_empty() {
            return Err(bad_input(format!(
                "there is no solution to verify {} with; give one with --solution DIR",
                assignment.name
            )));
        }
        let (summary, has_members) = with_grader(
            &assignment,
            Settings { no_sandbox: self.no_sandbox, build: Build::Apart, ..Settings::default() },
            |grader| {
                let sources = grader.graded_sources(&submission, &project)?;
                let summary =
                    Trial { grader, project: &project, outline: Outline::of(&sources), sources }.hold(&dismissals)?;
                Ok((summary, grader.class_rig()?.is_some()))
            },
        )?;
        let printed = match self.format {
            Format::Text => visible::harmless(&summary.text(has_members)?.replace('\t', " ")),
            Format::Json => serde_json::to_string_pretty(&summary)? + "\n",
        };
        let is_strong = summary.solution_faults.is_empty() && summary.survivors.is_empty();
        match io::stdout().write_all(printed.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(if is_strong { Exit::Done } else { Exit::PointsLost }),
        }
    }
}
