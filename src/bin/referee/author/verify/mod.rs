//! Grades mutants of a solution, to see what an assignment's tests catch and whom they blame.
//!
//! A mutant has the solution's private names and one fault, which students' work does not. So some are graded again
//! with other names, and some in pairs.

mod choice;
mod dismissals;
mod solution;
mod summary;

use anyhow::Result;
use rayon::prelude::*;

use crate::intake::Project;
use crate::languages::cpp::mutants::{self, Mutant};
use crate::languages::cpp::syntax::outline::Outline;
use crate::languages::cpp::syntax::private_names;
pub use dismissals::{Dismissal, dismissals};
use solution::Graded;
pub use solution::Solution;
pub use summary::{Difference, Found, Pair, Pairs, Renamed, Subjects, Suggested, Summary};
use summary::{Marks, differing_checks, is_blamed_rightly};

/// Is told of the work as it goes, from any thread.
pub trait Progress: Sync {
    /// `count` versions of the solution are about to be graded.
    fn begin(&self, stage: &'static str, count: usize);
    fn advance(&self);
    fn survived(&self, mutant: &Found);
}

/// A mutant that compiles, and how it was marked.
struct Tried<'a> {
    mutant: &'a Mutant,
    found: Found,
    marks: Marks,
    /// The subjects that may fairly pay. A whole program has none.
    holders: Option<Subjects>,
}

enum Outcome<'a> {
    DoesNotCompile,
    Dismissed(Found),
    Survived(Tried<'a>),
    Caught(Tried<'a>),
}

struct Verification<'a, 'h, 'g> {
    solution: &'a Solution<'a, 'h, 'g>,
    outline: Outline,
    dismissals: &'a [Dismissal],
    progress: &'a dyn Progress,
}

pub fn summary(solution: &Solution<'_, '_, '_>, dismissals: &[Dismissal], progress: &dyn Progress) -> Result<Summary> {
    let mut summary = Summary { solution_faults: solution.faults()?, notes: solution.gaps()?, ..Summary::default() };
    if !summary.solution_faults.is_empty() {
        return Ok(summary);
    }
    let all = mutants::of(&solution.sources);
    if all.is_empty() {
        summary.notes.push("Mutants are made only of C, C++ and Python.".to_owned());
    }
    let graded: Vec<_> = all.iter().filter(|mutant| solution.is_graded(mutant)).collect();
    summary.not_graded = all.len() - graded.len();

    let verification = Verification { solution, outline: Outline::of(&solution.sources), dismissals, progress };
    let tried = verification.grade_alone(&graded, &mut summary)?;
    verification.grade_renamed(&tried, &mut summary)?;
    summary.pairs = verification.grade_pairs(&tried)?;
    summary.suggested = verification.suggest(&tried)?;
    Ok(summary)
}

impl Verification<'_, '_, '_> {
    fn in_parallel<Item: Sync, Done: Send>(
        &self,
        stage: &'static str,
        items: &[Item],
        work: impl Fn(&Item) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        self.progress.begin(stage, items.len());
        items.par_iter().with_max_len(1).map(|item| work(item).inspect(|_| self.progress.advance())).collect()
    }

    fn describe(&self, mutant: &Mutant, charged: Subjects) -> Found {
        let change = mutant.change(&self.solution.sources, &self.outline);
        let line = mutant.line(&self.solution.sources);
        let diff = format!(
            "--- {0}\n+++ {0}\n@@ -{line} +{line} @@ {1}\n-{2}\n+{3}\n",
            change.file, change.function, change.from, change.to
        );
        Found { change, line, kind: mutant.kind, diff, charged }
    }

    fn judge<'m>(&self, mutant: &'m Mutant) -> Result<Outcome<'m>> {
        let mutated = mutants::apply(&[mutant], &self.solution.sources);
        let Some(Graded { marks, charged }) = self.solution.grade_if_it_compiles(&mutated)? else {
            return Ok(Outcome::DoesNotCompile);
        };
        let found = self.describe(mutant, charged);
        let tried = Tried { mutant, found, marks, holders: self.solution.holders(mutant) };
        if !tried.found.charged.is_empty() {
            return Ok(Outcome::Caught(tried));
        }
        if self.dismissals.iter().any(|dismissal| dismissal.change == tried.found.change) {
            return Ok(Outcome::Dismissed(tried.found));
        }
        self.progress.survived(&tried.found);
        Ok(Outcome::Survived(tried))
    }

    /// Grades each mutant, and returns those that count.
    fn grade_alone<'m>(&self, mutants: &[&'m Mutant], summary: &mut Summary) -> Result<Vec<Tried<'m>>> {
        let mut counted = Vec::new();
        let mut unused: Vec<_> = self.dismissals.iter().map(|dismissal| &dismissal.change).collect();
        for outcome in self.in_parallel("mutants", mutants, |mutant| self.judge(mutant))? {
            match outcome {
                Outcome::DoesNotCompile => summary.not_compiled += 1,
                Outcome::Dismissed(found) => {
                    unused.retain(|change| **change != found.change);
                    summary.dismissed += 1;
                }
                Outcome::Survived(tried) => {
                    summary.survivors.push(tried.found.clone());
                    counted.push(tried);
                }
                Outcome::Caught(tried) => {
                    summary.caught += 1;
                    if tried.holders.as_ref().is_none_or(|holders| is_blamed_rightly(&tried.found.charged, &[holders]))
                    {
                        summary.blamed_rightly += 1;
                    } else {
                        summary.misblamed.push(tried.found.clone());
                    }
                    counted.push(tried);
                }
            }
        }
        summary.mutants = counted.len();
        for change in unused {
            summary.notes.push(format!("No survivor is the [[equivalent]] `{}`; take it out.", change.to));
        }
        Ok(counted)
    }

    fn grade_renamed(&self, tried: &[Tried<'_>], summary: &mut Summary) -> Result<()> {
        let sources = &self.solution.sources;
        let private = self.solution.private_names();
        let names =
            choice::changeable(&private, |names| self.solution.compiles(&private_names::rename(sources, names)))?;
        for name in private.difference(&names) {
            summary.notes.push(format!("`{name}` was not renamed, because the solution then does not compile."));
        }
        if names.is_empty() {
            return Ok(());
        }
        let chosen = choice::to_rename(tried.len(), self.solution.seed());
        let differing = self.in_parallel("renamed", &chosen, |&index| {
            let mutated = mutants::apply(&[tried[index].mutant], sources);
            let twin = self.solution.grade(&private_names::rename(&mutated, &names))?;
            Ok(differing_checks(&tried[index].marks, &twin.marks))
        })?;
        summary.renamed = Renamed { names, tried: chosen.len(), ..Renamed::default() };
        for (index, checks) in chosen.into_iter().zip(differing) {
            if checks.is_empty() {
                summary.renamed.same_checks += 1;
            } else {
                summary.renamed.different.push(Difference { mutant: tried[index].found.clone(), checks });
            }
        }
        Ok(())
    }

    /// Scripts that would catch survivors, each once.
    fn suggest(&self, tried: &[Tried<'_>]) -> Result<Vec<Suggested>> {
        let survivors: Vec<_> = tried.iter().filter(|tried| tried.found.charged.is_empty()).collect();
        let Some(scripts) = self.solution.grader.scripts().filter(|_| !survivors.is_empty()) else {
            return Ok(Vec::new());
        };
        let search = scripts.search(self.solution.seed())?;
        let mut suggested: Vec<Suggested> = Vec::new();
        self.progress.begin("inputs for survivors", survivors.len());
        for survivor in survivors {
            let mutated = mutants::apply(&[survivor.mutant], &self.solution.sources);
            let catching = search.catching(&Project::in_memory(self.solution.files_with(&mutated))?)?;
            self.progress.advance();
            let Some(script) = catching else { continue };
            let new = Suggested::new(&script, survivor.found.clone());
            match suggested.iter_mut().find(|known| known.file == new.file) {
                Some(known) => known.catches.extend(new.catches),
                None => suggested.push(new),
            }
        }
        Ok(suggested)
    }

    fn grade_pairs(&self, tried: &[Tried<'_>]) -> Result<Pairs> {
        let caught = tried.iter().filter(|tried| !tried.found.charged.is_empty());
        let (caught, holders): (Vec<_>, Vec<_>) =
            caught.filter_map(|tried| Some((tried, tried.holders.as_ref()?))).unzip();
        let chosen = choice::pairs(&holders, self.solution.seed());
        let graded = self.in_parallel("pairs", &chosen, |pair| {
            let both = pair.map(|index| caught[index].mutant);
            self.solution.grade_if_it_compiles(&mutants::apply(&both, &self.solution.sources))
        })?;
        let mut pairs = Pairs::default();
        for (pair, graded) in chosen.into_iter().zip(graded) {
            let Some(Graded { charged, .. }) = graded else { continue };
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
