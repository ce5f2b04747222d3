//! What `init` learns by running a draft: how slow it is, what its solution promises, and how good its tests are.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use pieces::Random;

use super::draft::Draft;
use crate::calls::mutants::{Fate, Mutants};
use crate::calls::{Grader, Language, Request, Sources, Survey, Traced, with_grader};
use crate::engine;
use crate::manifest::calls::Function;
use crate::model::{CallableId, Callables, RunOptions, Script, Traits};
use crate::points::Points;
use crate::record::Location;
use crate::source::mutants::{Kind, Mutant};

/// A function whose scripts take longer than this on average gets fewer of them.
const SLOW_SCRIPT: Duration = Duration::from_millis(5);
const SCRIPTS_PER_TIMING: usize = 12;
/// The best of so many timings counts, since the machine may be busy.
const TIMINGS: usize = 3;
const EFFORTS: [f64; 5] = [0.5, 0.25, 0.1, 0.05, 0.02];
/// Of a larger solution, a seeded sample is tried.
const MOST_MUTANTS: usize = 600;
const PATIENCE: usize = 2;

/// How the tests did on the solution's mutants.
#[derive(Default)]
pub struct Strength {
    pub caught: usize,
    pub survived: usize,
    /// These differ only on open calls.
    pub open: usize,
    pub untried: usize,
    /// The first line in each function that no test reaches.
    pub unreached: Vec<(String, Location)>,
    /// The scripts that catch what few others do.
    pub scripts: Vec<Script>,
    /// The callables that decide something, and whose tests all have one answer.
    pub one_answer: Callables,
}

impl Survey {
    pub(super) fn entry(&mut self, declaration: &str) -> Option<&mut Function> {
        self.functions.iter_mut().map(|(_, it)| it).find(|it| it.declaration.get_ref() == declaration)
    }
}

impl Grader<'_> {
    pub(super) fn declaration(&self, callable: CallableId) -> Option<String> {
        self.assignment.entry(callable).map(|entry| entry.declaration.to_string())
    }

    /// The declaration of each trait's function, with its text.
    pub(super) fn named(&self, suite: &engine::Suite, traits: &Traits) -> Vec<(String, String)> {
        let known = traits.iter().map(|id| &suite.traits[*id]);
        known.filter_map(|it| Some((self.declaration(it.callable)?, it.text.clone()))).collect()
    }
}

/// Gives each slow function a lower `effort`, so that no grading takes long.
pub fn pace(language: &'static dyn Language, request: &Request<'_>, survey: &mut Survey) -> Result<()> {
    let draft = Draft { language, request, survey, found: "" }.assignment()?;
    let efforts = with_grader(&draft, request.tools, |grader| {
        let reference = grader.backend.reference(0)?;
        reference.run(&[&[]], &RunOptions::default())?;
        let samples = engine::samples(grader.backend.api(), grader.promises().clone(), TIMINGS * SCRIPTS_PER_TIMING);
        let mut efforts = Vec::new();
        for (callable, scripts) in draft.graded.indices().zip(samples) {
            let mut best = Duration::MAX;
            for timed in scripts.chunks(SCRIPTS_PER_TIMING) {
                let started = Instant::now();
                reference.run(&timed.iter().map(Vec::as_slice).collect::<Vec<_>>(), &RunOptions::default())?;
                best = best.min(started.elapsed() / SCRIPTS_PER_TIMING as u32);
                // No busy machine explains a time that is far too long.
                if best <= SLOW_SCRIPT || best > 20 * SLOW_SCRIPT {
                    break;
                }
            }
            if best > SLOW_SCRIPT && !scripts.is_empty() {
                let fitting = EFFORTS.into_iter().find(|effort| best.mul_f64(*effort) <= SLOW_SCRIPT);
                efforts.extend(grader.declaration(callable).zip(fitting.or(EFFORTS.last().copied())));
            }
        }
        Ok(efforts)
    })?;
    for (declaration, effort) in efforts {
        survey.entry(&declaration).into_iter().for_each(|entry| entry.effort = Some(effort));
    }
    Ok(())
}

/// The mutants in code that has points, with their holders.
fn graded_mutants(grader: &Grader<'_>, sources: &Sources) -> (Vec<Mutant>, Vec<Vec<String>>) {
    let mut all: Vec<Mutant> =
        sources.iter().flat_map(|(file, text)| grader.assignment.language.mutants(file, text)).collect();
    // Which value a caller gets by default is a matter of the declaration.
    all.retain(|mutant| mutant.kind != Kind::DefaultArgument);
    if all.len() > MOST_MUTANTS {
        Random::new(1).shuffle(&mut all);
        all.truncate(MOST_MUTANTS);
    }
    all.into_iter().filter_map(|mutant| grader.holders(&mutant).map(|holders| (mutant, holders))).unzip()
}

/// Tries the mutants until `deadline`, and looks for inputs that catch the survivors.
pub fn strength(
    grader: &Grader<'_>,
    traced: &Traced<'_>,
    request: &Request<'_>,
    deadline: Instant,
) -> Result<Strength> {
    let has_time = &|| Instant::now() < deadline;
    let sources = &grader.solution()?;
    let (all, holders) = graded_mutants(grader, sources);
    let coverage = grader.coverage(sources, traced)?;
    let mutants = Mutants::new(grader, sources, &all, &holders, (traced, &coverage))?;
    let mut fates = vec![Fate::Untried; all.len()];
    // Those that share a build come first, and have their search before any other is built.
    for needs_a_build in [false, true] {
        let mut places: Vec<usize> = (0..all.len()).filter(|at| mutants.needs_a_build(*at) == needs_a_build).collect();
        Random::new(1).shuffle(&mut places);
        let fate = |place: &usize| if has_time() { mutants.fate(*place) } else { Ok(Fate::Untried) };
        for (place, fate) in places.iter().zip(request.progress.each("mutants", &places, fate)?) {
            fates[*place] = fate;
        }
        places.retain(|place| matches!(fates[*place], Fate::Survived | Fate::Unreached | Fate::Open));
        for (place, script) in mutants.search(&places, PATIENCE, request.progress, has_time)? {
            fates[place] = Fate::Caught(Some(script));
        }
    }
    let mut strength = Strength::default();
    let mut deciding = BTreeSet::new();
    for ((mutant, holders), fate) in all.iter().zip(&holders).zip(fates) {
        if mutant.is_in_a_decision() || matches!(fate, Fate::Survived | Fate::Unreached) {
            deciding.extend(holders);
        }
        if fate == Fate::Unreached && strength.unreached.iter().all(|(function, _)| *function != mutant.function) {
            strength.unreached.push((mutant.function.clone(), Location::new(&mutant.file, mutant.line(sources))));
        }
        match fate {
            Fate::Caught(script) => {
                strength.caught += 1;
                strength.scripts.extend(script.filter(|it| !it.is_empty() && !strength.scripts.contains(it)));
            }
            Fate::Survived | Fate::Unreached => strength.survived += 1,
            Fate::Open => strength.open += 1,
            Fate::Untried => strength.untried += 1,
            Fate::DoesNotCompile => {}
        }
    }
    let suite = grader.suite()?;
    let is_found =
        |id: CallableId| strength.scripts.iter().any(|it| it.last().is_some_and(|it| it.callable(&suite.api) == id));
    let graded = grader.assignment.graded.iter_enumerated().filter(|(_, it)| it.points > Points::ZERO);
    let with_one =
        graded.filter(|(id, it)| deciding.contains(&it.subject) && suite.has_one_answer(*id) && !is_found(*id));
    strength.one_answer = with_one.map(|(id, _)| id).collect();
    Ok(strength)
}
