//! Tries mutants of the solution, each only on the cases that reach its change.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use pieces::Random;

use super::case::{Case, Plan, ask, size};
use super::generate::Sampler;
use super::runner::Runner;
use super::search;
use super::suite::Suite;
use crate::model::{AllSourceFacts, CallableId, Callables, Run, RunOptions, Script, Step, Subject, Trace};

/// A mutant is tried on so many cases at a time, the plainest first. Most fail in the first batch.
const BATCHES: [usize; 4] = [8, 56, 448, usize::MAX];
/// A mutant that so many cases of one batch catch would be caught with any seed.
const MANY_CATCHES: usize = 3;

/// The numbers of some lines. There are none for code that any call may depend on.
pub type Lines = Option<RangeInclusive<u32>>;
/// Gives the number of the line that a code of the traced solution stands for.
pub type LineOf<'a> = &'a (dyn Fn(u32) -> Option<u32> + Sync);

struct Covered {
    case: Case,
    /// What the solution did.
    trace: Trace,
    lines: BTreeSet<u32>,
}

/// Some cases, the plainest first, with the lines that each reaches.
pub struct Coverage {
    cases: Vec<Covered>,
    places: HashMap<Script, usize>,
}

/// A script on which a mutant fails.
pub struct Catch {
    pub script: Script,
    /// Few others catch it.
    pub is_rare: bool,
}

impl Covered {
    fn reaches(&self, lines: &Lines) -> bool {
        lines.as_ref().is_none_or(|lines| self.lines.range(lines.clone()).next().is_some())
    }
}

impl Coverage {
    fn new(suite: &Suite, mut cases: Vec<Case>, traced: &dyn Subject, line_of: LineOf<'_>) -> Result<Self> {
        cases.sort_by_cached_key(|case| size(&suite.api, &case.script));
        let traces = ask(traced, cases.iter().map(|case| &case.script), suite.options())?;
        let mut numbers = HashMap::new();
        let mut covered = Vec::new();
        for (case, mut trace) in cases.into_iter().zip(traces) {
            let codes = trace.iter_mut().flat_map(|seen| std::mem::take(&mut seen.reached));
            let lines = codes.filter_map(|code| *numbers.entry(code).or_insert_with(|| line_of(code))).collect();
            covered.push(Covered { case, trace, lines });
        }
        // Counters make a call slower, so the traced solution may not have got through a script.
        let whole = covered.iter().enumerate().filter(|(_, it)| it.trace.len() == it.case.script.len());
        let whole = whole.filter(|(_, it)| it.trace.last().is_none_or(|last| !last.outcome.has_failed()));
        Ok(Self { places: whole.map(|(place, it)| (it.case.script.clone(), place)).collect(), cases: covered })
    }

    pub fn of_suite(suite: &Suite, traced: &dyn Subject, line_of: LineOf<'_>) -> Result<Self> {
        Self::new(suite, suite.all_cases().cloned().collect(), traced, line_of)
    }

    pub fn is_reached(&self, lines: &Lines) -> bool {
        self.cases.iter().any(|it| it.reaches(lines))
    }

    /// The plainest failure of a mutant on the promised cases, or with `is_open` on any.
    pub fn catch(
        &self,
        suite: &Suite,
        reference: &dyn Subject,
        mutant: &dyn Subject,
        lines: &Lines,
        is_open: bool,
    ) -> Result<Option<Catch>> {
        let mut runner = Runner { is_hurried: true, ..Runner::new(suite, reference, mutant) };
        if is_open {
            runner.comparison.strict.clone_from(&suite.open);
        }
        let is_wanted =
            |it: &&Covered| it.reaches(lines) && (is_open || suite.open_traits(&it.case.expected).is_empty());
        let mut cases = self.cases.iter().filter(is_wanted).map(|it| Cow::Borrowed(&it.case));
        for size in BATCHES {
            let results = runner.run(cases.by_ref().take(size).collect())?;
            if results.stopped_by.is_some() {
                return Ok(Some(Catch { script: Script::new(), is_rare: false }));
            }
            let failures: Vec<_> = results.attempts.iter().filter_map(|attempt| attempt.failure()).collect();
            let Some(first) = failures.first() else { continue };
            let is_rare = failures.len() < MANY_CATCHES;
            let short = suite.without_looks(&first.script);
            let is_enough = is_rare && short.len() < first.script.len() && !runner.passes(&short)?;
            return Ok(Some(Catch { script: if is_enough { short } else { first.script.clone() }, is_rare }));
        }
        Ok(None)
    }
}

/// Makes promised cases that the suite does not have, for the mutants that it does not catch.
pub struct Samples<'a> {
    suite: &'a Suite,
    sampler: Sampler<'a>,
    random: Random,
    tried: BTreeSet<Script>,
}

impl<'a> Samples<'a> {
    pub fn new(suite: &'a Suite) -> Result<Self> {
        let gate = suite.gate.as_ref().context("a kit has no solution to search")?;
        let tried = suite.cases.iter().map(|case| case.script.clone()).collect();
        Ok(Self {
            suite,
            sampler: Sampler::new(&suite.api, gate, &suite.effects),
            random: Random::new(!suite.api.seed),
            tried,
        })
    }

    /// Half are new scripts of a mutant's holders, and half are variations of known ones that reach its lines.
    pub fn scripts(&mut self, known: &[&Coverage], lines: &Lines, holders: &[CallableId], count: usize) -> Vec<Script> {
        let suite = self.suite;
        let Some(gate) = &suite.gate else { return Vec::new() };
        let parents: Vec<&Covered> = known.iter().flat_map(|it| &it.cases).filter(|it| it.reaches(lines)).collect();
        let mut scripts = Vec::new();
        for _ in 0..suite.api.least_share(count) {
            let script = match self.random.pick(&parents).filter(|_| self.random.below(2) == 0) {
                Some(parent) => {
                    search::varied(&suite.api, gate, &parent.case.script, &|id| gate.is_promised(id), &mut self.random)
                }
                None => self.random.pick(holders).and_then(|holder| self.sampler.script_of(*holder)),
            };
            scripts.extend(script.filter(|script| self.tried.insert(script.clone())));
        }
        scripts
    }

    /// The scripts as far as they are promised.
    pub fn covered(&self, scripts: Vec<Script>, solutions: [&dyn Subject; 2], line_of: LineOf<'_>) -> Result<Coverage> {
        let [reference, traced] = solutions;
        let mut cases = self.suite.answer(reference, scripts.into_iter().map(Plan::of))?;
        for case in &mut cases {
            let promised =
                case.expected.iter().take_while(|seen| seen.traits.iter().all(|id| !self.suite.open.contains(id)));
            let length = promised.count();
            case.script.truncate(length);
            case.expected.truncate(length);
        }
        cases.retain(|case| !case.script.is_empty());
        Coverage::new(self.suite, cases, traced, line_of)
    }
}

/// Gives another subject for a mutant, with the solution's definitions of some callables.
pub type Substitute<'a> = Box<dyn Fn(&Callables) -> Result<Option<Shortcut<'a>>> + 'a>;

/// A mutant that is not run on a script which is known not to reach it, since it does there what the solution did.
pub struct Shortcut<'a> {
    pub mutant: Box<dyn Subject + 'a>,
    pub coverage: &'a Coverage,
    /// Of each of its changes.
    pub lines: Vec<Lines>,
    /// Gives nothing where that takes a build of its own.
    pub substitute: Substitute<'a>,
}

impl Subject for Shortcut<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let known = |script: &&[Step]| {
            let covered = &self.coverage.cases[*self.coverage.places.get(*script)?];
            (!self.lines.iter().any(|lines| covered.reaches(lines))).then(|| covered.trace.clone())
        };
        let known: Vec<Option<Trace>> = scripts.iter().map(known).collect();
        let others: Vec<&[Step]> = scripts.iter().zip(&known).filter(|(_, it)| it.is_none()).map(|it| *it.0).collect();
        let run = match others.is_empty() {
            true => Run { traces: Vec::new(), stopped_by: None },
            false => self.mutant.run(&others, options)?,
        };
        let mut made = run.traces.into_iter();
        let traces = known.into_iter().map(|trace| trace.or_else(|| made.next()).unwrap_or_default()).collect();
        Ok(Run { traces, stopped_by: run.stopped_by })
    }

    fn source_facts(&self) -> Option<&AllSourceFacts> {
        self.mutant.source_facts()
    }

    fn substituted(&self, callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        match (self.substitute)(callables)? {
            Some(found) => Ok(Some(Box::new(found))),
            None => self.mutant.substituted(callables),
        }
    }

    fn has_only_prescribed_fields(&self) -> bool {
        self.mutant.has_only_prescribed_fields()
    }

    fn is_out_of_time(&self) -> bool {
        self.mutant.is_out_of_time()
    }
}
