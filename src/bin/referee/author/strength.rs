//! Tests a program's scripts with mutants of its solution, and looks for inputs that catch more.

use std::time::{Duration, Instant};

use anyhow::Result;
use pieces::Random;
use serde::Serialize;

use super::found::{Found, Subjects, mutants_of};
use crate::assignment::scripts::{ARGUMENTS, Script, name_of};
use crate::cache::Key;
use crate::calls::Progress;
use crate::calls::derive::Derived;
use crate::intake::Project;
use crate::manifest::{Files, MANIFEST};
use crate::programs::scripts::{HasTime, InputSearch, Scripts};
use crate::programs::with_sources;
use crate::source::Sources;
use crate::source::mutants::{self, Mutant};
use crate::visible;

/// The mutants may take this share of the budget, and the search for inputs has the rest.
const SHARE_OF_THE_MUTANTS: f64 = 0.6;
const MOST_SHOWN: usize = 5;
const LONGEST_SHOWN: usize = 60;

/// A script that would catch survivors. No student meets it unless the instructor keeps it.
#[derive(Serialize)]
pub struct Suggested {
    /// From the assignment's folder. It is named after what it holds, so that no run replaces another's.
    pub file: String,
    pub input: String,
    pub arguments: Vec<String>,
    pub writes: Vec<String>,
    pub catches: Vec<Found>,
}

impl Suggested {
    fn new(script: Script) -> Self {
        let hash = Key::default().with(&script.input).with_all(&script.arguments).hex();
        let (file, input) = (format!("suggested/input-{}.txt", &hash[..6]), String::from_utf8_lossy(&script.input));
        Self {
            file,
            input: input.into_owned(),
            arguments: script.arguments,
            writes: script.writes,
            catches: Vec::new(),
        }
    }

    pub fn files(&self) -> Files {
        let mut files = Files::from([(self.file.clone(), self.input.clone().into_bytes())]);
        if !self.arguments.is_empty() {
            let arguments = shell_words::join(&self.arguments) + "\n";
            files.insert(format!("{}.{ARGUMENTS}", name_of(&self.file)), arguments.into_bytes());
        }
        files
    }

    /// Its file, and the start of what it holds.
    pub fn line(&self) -> String {
        let input = visible::clipped(&self.input.trim_end().replace('\n', "¶"), LONGEST_SHOWN);
        format!("  {}: {}", self.file, [shell_words::join(&self.arguments), input].join(" ").trim())
    }
}

/// A program's solution, with the files of it that are mutated.
pub struct Trial<'a, 's> {
    pub search: InputSearch<'a, 's>,
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub progress: &'a dyn Progress,
}

impl Trial<'_, '_> {
    fn with(&self, mutant: &Mutant) -> Project {
        with_sources(self.project, mutants::apply(&[mutant], self.sources))
    }

    /// Scripts that would catch survivors, each once.
    pub fn suggest(&self, survivors: &[&Mutant], has_time: HasTime<'_>) -> Result<Vec<Suggested>> {
        let mut suggested: Vec<Suggested> = Vec::new();
        self.progress.begin("inputs for survivors", survivors.len());
        for survivor in survivors.iter().take_while(|_| has_time()) {
            if let Some(new) = self.search.catching(&self.with(survivor), has_time)?.map(Suggested::new) {
                let place = suggested.iter().position(|known| known.file == new.file).unwrap_or(suggested.len());
                suggested.extend((place == suggested.len()).then_some(new));
                suggested[place].catches.push(Found::new(survivor, self.sources, Subjects::new()));
            }
            self.progress.advance();
        }
        Ok(suggested)
    }
}

/// What `init` says of the scripts, with the files of the inputs that it offers.
pub fn of(scripts: &Scripts<'_>, budget: Duration, progress: &dyn Progress) -> Result<Derived> {
    let said = |remark: &str| Ok(Derived { files: Files::new(), remarks: vec![remark.to_owned()] });
    let project = &scripts.project()?;
    let sources = &scripts.mutable_sources(project);
    let mut all = mutants_of(sources);
    if all.is_empty() {
        return said("The scripts were not tested, since no small change can be made to this solution.");
    }
    let no_time = "There was no time for a test of the scripts; see --budget.";
    if budget.is_zero() {
        return said(no_time);
    }
    Random::new(1).shuffle(&mut all);
    let trial = Trial { search: scripts.search(0)?, project, sources, progress };
    let started = Instant::now();
    let has_time = &|| started.elapsed() < budget.mul_f64(SHARE_OF_THE_MUTANTS);
    let attempt = |mutant: &Mutant| {
        let is_caught = if has_time() { trial.search.is_caught(&trial.with(mutant), has_time)? } else { None };
        Ok((is_caught, has_time()))
    };
    let (mut caught, mut untried, mut survivors) = (0_usize, 0, Vec::new());
    for (mutant, (is_caught, had_time)) in all.iter().zip(progress.each("mutants", &all, attempt)?) {
        match is_caught {
            Some(true) => caught += 1,
            Some(false) => survivors.push(mutant),
            // One that had its time does not build.
            None => untried += usize::from(!had_time),
        }
    }
    let counted = caught + survivors.len();
    let Some(share) = (100 * caught).checked_div(counted) else { return said(no_time) };
    let mut line = format!("The scripts catch {caught} of {counted} small changes to your solution ({share}%).");
    if untried > 0 {
        line += &format!(" There was no time for {untried} more; see --budget.");
    }
    // A decision that goes another way is the likeliest to show on some input.
    survivors.sort_by_key(|mutant| !mutant.is_in_a_decision());
    let suggested = trial.suggest(&survivors, &|| started.elapsed() < budget)?;
    let mut remarks = vec![line];
    if !suggested.is_empty() {
        let more: usize = suggested.iter().map(|it| it.catches.len()).sum();
        remarks.push(format!("The inputs in suggested/ catch {more} more. No student meets them yet:"));
        remarks.extend(suggested.iter().take(MOST_SHOWN).map(Suggested::line));
        remarks.push(format!("If one is a fair input for your task, move it to scripts/ and add it to {MANIFEST}."));
    }
    Ok(Derived { files: suggested.iter().flat_map(Suggested::files).collect(), remarks })
}
