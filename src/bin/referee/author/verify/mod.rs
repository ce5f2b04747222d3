//! Grades mutants of a solution, to see what an assignment's tests catch and whom they blame.
//!
//! A mutant has the solution's private names and one fault, which students' work does not. So some are graded again
//! with other names, and some in pairs.

mod choice;
mod dismissals;
mod solution;
mod summary;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::found::mutants_of;
pub use super::found::{Found, Subjects};
use super::strength::{Suggested, Trial};
use crate::calls::{Mutants, Progress};
use crate::intake::Project;
use crate::source::Sources;
use crate::source::mutants::{self, Mutant};
pub use dismissals::{Dismissal, dismissals};
pub use solution::Solution;
use solution::losses;
pub use summary::{Pair, Pairs, Renamed, RenamedMutant, SuggestedCalls, Summary};
use summary::{Scores, differing_checks, is_blamed_rightly};

/// The search for calls that catch a survivor ends after so many rounds in a row with none, or after this time.
const PATIENCE: usize = 4;
const LONGEST_SEARCH: Duration = Duration::from_secs(20);

/// A mutant that compiles, and how it was marked.
struct Tried {
    place: usize,
    found: Found,
    marks: Scores,
    /// The subjects that may fairly pay. A whole program has none.
    holders: Option<Subjects>,
    /// It differs on calls that are open.
    is_open: bool,
}

impl Tried {
    fn survives(&self) -> bool {
        self.found.charged.is_empty()
    }
}

/// One text of the solution, with its mutants.
struct Version<'a> {
    sources: &'a Sources,
    all: &'a [Mutant],
    /// A whole program has none. Each of its mutants is built.
    runnable: Option<Mutants<'a>>,
}

struct Verification<'a, 'h, 'g> {
    solution: &'a Solution<'a, 'h, 'g>,
    own: Version<'a>,
    /// For each mutant. They are empty in a whole program.
    holders: &'a [Vec<String>],
    dismissals: &'a [Dismissal],
    progress: &'a dyn Progress,
    on_survivor: &'a (dyn Fn(&Found) + Sync),
}

pub fn summary(
    solution: &Solution<'_, '_, '_>,
    dismissals: &[Dismissal],
    progress: &dyn Progress,
    on_survivor: &(dyn Fn(&Found) + Sync),
) -> Result<Summary> {
    progress.begin("grading the solution", 0);
    let mut summary =
        Summary { solution_faults: solution.faults()?, notes: solution.grader.gaps()?, ..Summary::default() };
    if !summary.solution_faults.is_empty() {
        return Ok(summary);
    }
    let (sources, grader) = (&solution.sources, solution.grader.calls());
    let every = mutants_of(sources);
    if every.is_empty() {
        summary.notes.push("This solution has nothing that a mutant could change.".to_owned());
    }
    let holders = |mutant: &Mutant| grader.map_or(Some(Vec::new()), |grader| grader.holders(mutant));
    let graded = every.iter().enumerate().filter_map(|(place, mutant)| Some((place, holders(mutant)?)));
    let (places, holders): (Vec<usize>, Vec<_>) = graded.unzip();
    let all: &[Mutant] = &places.iter().map(|place| every[*place].clone()).collect::<Vec<_>>();
    summary.not_graded = every.len() - all.len();

    progress.begin("building the mutants", 0);
    let traced = grader.map(|grader| grader.backend.traced(sources)).transpose()?.flatten();
    let tracing = grader.zip(traced.as_ref());
    let coverage = tracing.map(|(grader, traced)| grader.coverage(sources, traced)).transpose()?;
    let (renamed, twins): (Sources, Vec<Mutant>);
    let version = |sources, all| -> Result<Version<'_>> {
        let parts = tracing.zip(coverage.as_ref());
        let runnable =
            parts.map(|((grader, traced), coverage)| Mutants::new(grader, sources, all, &holders, (traced, coverage)));
        Ok(Version { sources, all, runnable: runnable.transpose()? })
    };
    let verification =
        Verification { solution, own: version(sources, all)?, holders: &holders, dismissals, progress, on_survivor };
    let tried = verification.grade_alone(&mut summary)?;
    let names = verification.changeable_names(&mut summary)?;
    renamed = grader.map(|grader| grader.assignment.language.renamed(sources, &names)).unwrap_or_default();
    let of_renamed = mutants_of(&renamed);
    twins = places.iter().filter_map(|place| of_renamed.get(*place).cloned()).collect();
    if !names.is_empty() && twins.len() == all.len() {
        summary.renamed = Renamed { names, ..verification.grade_renamed(&version(&renamed, &twins)?, &tried)? };
    }
    summary.pairs = verification.grade_pairs(&tried)?;
    summary.suggested = verification.suggest(&tried)?;
    summary.suggested_calls = verification.suggest_calls(&tried)?;
    Ok(summary)
}

impl Verification<'_, '_, '_> {
    /// Grades some mutants together. There is nothing if they do not compile.
    fn grade(&self, version: &Version<'_>, chosen: &[usize]) -> Result<Option<Tried>> {
        let graded = match version.runnable.as_ref().filter(|it| !chosen.iter().any(|place| it.needs_a_build(*place))) {
            Some(runnable) => runnable.grade(chosen)?,
            // What has no switch may change a declaration, so it is graded whole, as a submission.
            None => {
                let chosen: Vec<&Mutant> = chosen.iter().map(|place| &version.all[*place]).collect();
                self.solution.grade_if_it_compiles(&mutants::apply(&chosen, version.sources))?
            }
        };
        let place = chosen[0];
        Ok(graded.map(|(checks, is_open)| Tried {
            place,
            found: Found::new(
                &self.own.all[place],
                self.own.sources,
                losses(&checks).map(|it| it.subject.clone()).collect(),
            ),
            marks: checks.iter().map(|check| (check.id.clone(), (check.status, check.score))).collect(),
            holders: self.solution.has_members().then(|| self.holders[place].iter().cloned().collect()),
            is_open,
        }))
    }

    fn is_dismissed(&self, tried: &Tried) -> bool {
        tried.survives() && self.dismissals.iter().any(|dismissal| dismissal.change == tried.found.change)
    }

    /// Grades each mutant, and returns those that count.
    fn grade_alone(&self, summary: &mut Summary) -> Result<Vec<Tried>> {
        let counts = |tried: &Tried| !(self.is_dismissed(tried) || tried.survives() && tried.is_open);
        let places: Vec<usize> = (0..self.own.all.len()).collect();
        let graded = self.progress.each("mutants", &places, |place| {
            let tried = self.grade(&self.own, &[*place])?;
            tried.iter().filter(|it| it.survives() && counts(it)).for_each(|it| (self.on_survivor)(&it.found));
            Ok(tried)
        })?;
        let (counted, others): (Vec<Tried>, Vec<Tried>) = graded.into_iter().flatten().partition(counts);
        summary.mutants = counted.len();
        summary.not_compiled = places.len() - counted.len() - others.len();
        summary.dismissed = others.iter().filter(|tried| self.is_dismissed(tried)).count();
        summary.open = others.len() - summary.dismissed;
        for tried in &counted {
            summary.caught += usize::from(!tried.survives());
            match &tried.holders {
                _ if tried.survives() => summary.survivors.push(tried.found.clone()),
                Some(it) if !is_blamed_rightly(&tried.found.charged, &[it]) => {
                    summary.misblamed.push(tried.found.clone())
                }
                _ => summary.blamed_rightly += 1,
            }
        }
        for Dismissal { change, .. } in self.dismissals {
            if others.iter().all(|tried| tried.found.change != *change) {
                summary.notes.push(format!("No survivor is the [[equivalent]] `{}`; take it out.", change.to));
            }
        }
        Ok(counted)
    }

    fn changeable_names(&self, summary: &mut Summary) -> Result<BTreeSet<String>> {
        let Some(grader) = self.solution.grader.calls() else { return Ok(BTreeSet::new()) };
        let private = grader.assignment.interface.private_names(self.own.sources);
        let renamed = |names: &BTreeSet<String>| grader.assignment.language.renamed(self.own.sources, names);
        let names = choice::changeable(&private, |names| self.solution.compiles(&renamed(names)))?;
        for name in private.difference(&names) {
            summary.notes.push(format!("`{name}` was not renamed, because the solution then does not compile."));
        }
        Ok(names)
    }

    fn grade_renamed(&self, version: &Version<'_>, tried: &[Tried]) -> Result<Renamed> {
        let chosen = choice::to_rename(tried.len(), self.solution.grader.assignment.seed);
        let differing = self.progress.each("renamed", &chosen, |&index| {
            let twin = self.grade(version, &[tried[index].place])?;
            Ok(differing_checks(&tried[index].marks, &twin.map(|it| it.marks).unwrap_or_default()))
        })?;
        let mut renamed = Renamed { tried: chosen.len(), ..Renamed::default() };
        for (index, checks) in chosen.into_iter().zip(differing) {
            if checks.is_empty() {
                renamed.same_checks += 1;
            } else {
                renamed.different.push(RenamedMutant { mutant: tried[index].found.clone(), checks });
            }
        }
        Ok(renamed)
    }

    fn suggest_calls(&self, tried: &[Tried]) -> Result<Vec<SuggestedCalls>> {
        let Some((runnable, grader)) = self.own.runnable.as_ref().zip(self.solution.grader.calls()) else {
            return Ok(Vec::new());
        };
        let survivors: Vec<usize> = tried.iter().filter(|it| it.survives()).map(|it| it.place).collect();
        let started = Instant::now();
        let found = runnable.search(&survivors, PATIENCE, self.progress, &|| started.elapsed() < LONGEST_SEARCH)?;
        let calls = |(place, script): (usize, Vec<_>)| SuggestedCalls {
            calls: grader.backend.notation().script(&script),
            catches: Found::new(&self.own.all[place], self.own.sources, Subjects::new()),
        };
        Ok(found.into_iter().map(calls).collect())
    }

    fn suggest(&self, tried: &[Tried]) -> Result<Vec<Suggested>> {
        let survivors: Vec<_> = tried.iter().filter(|it| it.survives()).map(|it| &self.own.all[it.place]).collect();
        let Solution { grader, project, sources } = self.solution;
        let Some(scripts) = grader.scripts().filter(|_| !survivors.is_empty() && grader.calls().is_none()) else {
            return Ok(Vec::new());
        };
        let project = &scripts.with_provided(Project::clone(project));
        Trial { search: scripts.search(grader.assignment.seed)?, project, sources, progress: self.progress }
            .suggest(&survivors, &|| true)
    }

    fn grade_pairs(&self, tried: &[Tried]) -> Result<Pairs> {
        let caught = tried.iter().filter(|tried| !tried.survives());
        let (caught, holders): (Vec<_>, Vec<_>) =
            caught.filter_map(|tried| Some((tried, tried.holders.as_ref()?))).unzip();
        let chosen = choice::pairs(&holders, self.solution.grader.assignment.seed);
        let graded = self
            .progress
            .each("pairs", &chosen, |pair| self.grade(&self.own, &pair.map(|index| caught[index].place)))?;
        let mut pairs = Pairs::default();
        for (pair, graded) in chosen.into_iter().zip(graded) {
            let Some(Tried { found: Found { charged, .. }, .. }) = graded else { continue };
            pairs.tried += 1;
            if is_blamed_rightly(&charged, &pair.map(|index| holders[index])) {
                pairs.blamed_rightly += 1;
            } else {
                pairs.misblamed.push(Pair { mutants: pair.map(|index| caught[index].found.clone()), charged });
            }
        }
        Ok(pairs)
    }
}
