//! Tests the tests, with mutants of the solution.

use anyhow::Result;

use super::{Grader, Judge, Mutated, Progress, Sources, Traced};
use crate::engine::{self, Catch, Coverage, Lines, Obstacle, Samples, Shortcut, Verdict};
use crate::model::{CallableId, Callables, Fault, Script};
use crate::record::{Check, Kind};
use crate::source::mutants::Mutant;

/// How many new scripts one round of the search makes for each survivor, and for all of them together.
const SCRIPTS_PER_SURVIVOR: usize = 400;
const SCRIPTS_PER_ROUND: usize = 3000;
/// A line's number has its file's above these bits.
const LINE_BITS: u32 = 20;

/// What became of a mutant.
#[derive(Clone, PartialEq)]
pub enum Fate {
    /// There was no time for it.
    Untried,
    DoesNotCompile,
    /// With a script to keep, where few catch it.
    Caught(Option<Script>),
    /// It differs only on calls that are open.
    Open,
    Survived,
    /// No test runs its line.
    Unreached,
}

/// The mutants of one text of the solution, ready to be run.
pub struct Mutants<'a> {
    judge: Judge<'a>,
    sources: &'a Sources,
    all: &'a [Mutant],
    mutated: Box<dyn Mutated + 'a>,
    /// The subjects that may fairly pay for each.
    holders: &'a [Vec<String>],
    traced: &'a Traced<'a>,
    coverage: &'a Coverage,
}

fn line_number(sources: &Sources, file: &str, line: usize) -> Option<u32> {
    Some((sources.keys().position(|other| other == file)? as u32) << LINE_BITS | line as u32)
}

impl Traced<'_> {
    fn line_number(&self, sources: &Sources, code: u32) -> Option<u32> {
        (self.line)(code).and_then(|at| line_number(sources, &at.file, at.line))
    }
}

impl Grader<'_> {
    /// The lines of `sources` that each case reaches.
    pub fn coverage(&self, sources: &Sources, traced: &Traced<'_>) -> Result<Coverage> {
        Coverage::of_suite(self.suite()?, traced.subject.as_ref(), &|code| traced.line_number(sources, code))
    }
}

impl<'a> Mutants<'a> {
    pub fn new(
        grader: &'a Grader<'_>,
        sources: &'a Sources,
        all: &'a [Mutant],
        holders: &'a [Vec<String>],
        (traced, coverage): (&'a Traced<'a>, &'a Coverage),
    ) -> Result<Self> {
        let mutated = grader.backend.mutated(sources, all)?;
        Ok(Self { judge: grader.judge()?, sources, all, mutated, holders, traced, coverage })
    }

    pub fn needs_a_build(&self, place: usize) -> bool {
        self.mutated.needs_a_build(place)
    }

    fn lines(&self, place: usize) -> Lines {
        let Mutant { file, lines, .. } = &self.all[place];
        let number = |line: &usize| line_number(self.sources, file, *line);
        lines.as_ref().and_then(|lines| Some(number(lines.start())?..=number(lines.end())?))
    }

    fn callables(&self, place: usize) -> Vec<CallableId> {
        let graded = self.judge.findings.graded;
        graded.indices().filter(|id| self.holders[place].contains(&graded[*id].subject)).collect()
    }

    fn shortcut(&self, chosen: Vec<usize>) -> Result<Option<Shortcut<'_>>> {
        let Some(mutant) = self.mutated.subject(&chosen, self.judge.suite)? else { return Ok(None) };
        let lines = chosen.iter().map(|place| self.lines(*place)).collect();
        // To put the solution's definitions in the place of all of a mutant's holders is to switch it off.
        let substitute = move |replaced: &Callables| {
            let mut left = Vec::new();
            for &place in &chosen {
                let holders: Callables = self.callables(place).into_iter().collect();
                if holders.is_disjoint(replaced) {
                    left.push(place);
                } else if !holders.is_subset(replaced) {
                    return Ok(None);
                }
            }
            self.shortcut(left)
        };
        Ok(Some(Shortcut { mutant, coverage: self.coverage, lines, substitute: Box::new(substitute) }))
    }

    /// The checks of behaviour that one or two mutants get, and whether they differ on an open call.
    pub fn grade(&self, chosen: &[usize]) -> Result<Option<(Vec<Check>, bool)>> {
        let Some(subject) = self.shortcut(chosen.to_vec())? else { return Ok(None) };
        let judged = engine::judge_mutant(self.judge.suite, self.judge.reference, &subject)?;
        let check = |(id, verdict)| {
            let graded: &super::Graded = &self.judge.findings.graded[id];
            Check::new(
                Kind::Behaviour,
                &graded.id,
                &graded.subject,
                graded.points,
                self.judge.findings.judgement(id, verdict),
            )
        };
        let had_time = |(_, it): &(_, &Verdict)| !matches!(it, Verdict::Untried(Obstacle::Stopped(Fault::OutOfTime)));
        let checks = judged.verdicts.iter_enumerated().filter(had_time).map(check).collect();
        Ok(Some((checks, !judged.differences.is_empty())))
    }

    /// Tries one on the suite.
    pub fn fate(&self, place: usize) -> Result<Fate> {
        let Judge { suite, reference, .. } = self.judge;
        let lines = self.lines(place);
        if !self.coverage.is_reached(&lines) {
            return Ok(Fate::Unreached);
        }
        let Some(subject) = self.mutated.subject(&[place], suite)? else { return Ok(Fate::DoesNotCompile) };
        Ok(match self.coverage.catch(suite, reference, subject.as_ref(), &lines, false)? {
            Some(Catch { script, is_rare }) => Fate::Caught(is_rare.then_some(script)),
            None if self.coverage.catch(suite, reference, subject.as_ref(), &lines, true)?.is_some() => Fate::Open,
            None => Fate::Survived,
        })
    }

    /// Looks for a promised script that catches each survivor. It gives up after `patience` rounds in a row with none.
    pub fn search(
        &self,
        survivors: &[usize],
        patience: usize,
        progress: &dyn Progress,
        has_time: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<(usize, Script)>> {
        let Judge { suite, reference, .. } = self.judge;
        let mut samples = Samples::new(suite)?;
        let mut survivors = survivors.to_vec();
        let mut found = Vec::new();
        let mut latest: Option<Coverage> = None;
        let mut idle_rounds = 0;
        while !survivors.is_empty() && idle_rounds < patience && has_time() {
            let known: Vec<&Coverage> = [self.coverage].into_iter().chain(&latest).collect();
            let count = SCRIPTS_PER_SURVIVOR.min(SCRIPTS_PER_ROUND.div_ceil(survivors.len()));
            let scripts =
                survivors.iter().flat_map(|at| samples.scripts(&known, &self.lines(*at), &self.callables(*at), count));
            let scripts = scripts.collect();
            let line_of = |code| self.traced.line_number(self.sources, code);
            let coverage = samples.covered(scripts, [reference, self.traced.subject.as_ref()], &line_of)?;
            let catch = |place: &usize| -> Result<Option<(usize, Script)>> {
                let lines = self.lines(*place);
                if !has_time() || !coverage.is_reached(&lines) {
                    return Ok(None);
                }
                let Some(subject) = self.mutated.subject(&[*place], suite)? else { return Ok(None) };
                Ok(coverage.catch(suite, reference, subject.as_ref(), &lines, false)?.map(|it| (*place, it.script)))
            };
            let caught = progress.each("inputs for survivors", &survivors, catch)?;
            let before = found.len();
            found.extend(caught.into_iter().flatten());
            survivors.retain(|place| found.iter().all(|(other, _)| other != place));
            idle_rounds = if found.len() == before { idle_rounds + 1 } else { 0 };
            latest = Some(coverage);
        }
        Ok(found)
    }
}
