//! Grades mutants of a solution, to see what an assignment's tests catch and whom they blame.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mutants::{self, Change, Mutant};
use crate::assignment::{Assignment, MANIFEST};
use crate::exit::bad_input;
use crate::grader::Grader;
use crate::intake::{Project, Submission};
use crate::languages::cpp::syntax::Sources;
use crate::languages::cpp::syntax::outline::Outline;
use crate::record::{Check, Kind, Record, Verdict};

#[derive(Deserialize)]
struct Dismissals {
    #[serde(default)]
    equivalent: Vec<Dismissal>,
}

#[derive(Deserialize)]
pub struct Dismissal {
    #[serde(flatten)]
    change: Change,
    reason: String,
}

#[derive(Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub change: Change,
    pub line: usize,
    pub kind: &'static str,
    pub diff: String,
    /// The subjects that lost points.
    pub charged: BTreeSet<String>,
}

enum Fate {
    DoesNotCompile,
    Survives,
    /// With whether the right member, and no other, paid.
    Caught(bool),
}

#[derive(Default, Serialize)]
pub struct Summary {
    /// The correctness checks that the solution itself does not pass.
    pub solution_faults: Vec<String>,
    /// Those that compile and are not dismissed.
    pub mutants: usize,
    pub caught: usize,
    pub blamed_rightly: usize,
    pub dismissed: usize,
    pub not_compiled: usize,
    pub survivors: Vec<Found>,
    pub misblamed: Vec<Found>,
    pub notes: Vec<String>,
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

struct MutationRun<'a, 'g> {
    grader: &'a Grader<'g>,
    project: &'a Project,
    sources: Sources,
    outline: Outline,
}

impl MutationRun<'_, '_> {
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
        let rig = self.grader.class_grader()?;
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

/// The mutants that the instructor has declared equivalent.
pub fn dismissals(assignment: &Assignment) -> Result<Vec<Dismissal>> {
    let dismissals = assignment.folder.parse(MANIFEST, |text| Ok(toml::from_str::<Dismissals>(text)?.equivalent))?;
    if let Some(bare) = dismissals.iter().find(|dismissal| dismissal.reason.trim_matches([' ', '…']).is_empty()) {
        return Err(bad_input(format!(
            "{}: the [[equivalent]] `{}` needs a reason",
            assignment.folder.describe(MANIFEST),
            bare.change.to
        )));
    }
    Ok(dismissals)
}

/// `project` holds the files of `solution`.
pub fn summary(
    grader: &Grader<'_>,
    solution: &Submission,
    project: &Project,
    dismissals: &[Dismissal],
) -> Result<Summary> {
    let sources = grader.graded_sources(solution, project)?;
    MutationRun { grader, project, outline: Outline::of(&sources), sources }.hold(dismissals)
}
