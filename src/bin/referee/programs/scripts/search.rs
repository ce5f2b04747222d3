//! Tries a changed solution: on the scripts, and then on small inputs that are like them.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::judge::{Outcome, RunJudge};
use super::memory::CheckedBuilds;
use super::run::{Run, Runner};
use super::solution::Solution;
use super::{Scripts, sources, variations};
use crate::assignment::scripts::Script;
use crate::building::Mode;
use crate::intake::Project;
use crate::programs::running::program::Program;

const MOST_INPUTS: usize = 250;
/// An input on which the solution is slow is no small input.
const CPU_SECONDS: u64 = 1;
/// A changed solution that is this many times slower on a script is taken to be in an endless loop.
const SLOWER: u32 = 10;

pub type HasTime<'a> = &'a (dyn Fn() -> bool + Sync);

pub struct InputSearch<'s, 'a> {
    scripts: &'s Scripts<'a>,
    solution: &'s Solution<'a>,
    checked: CheckedBuilds<'s>,
    /// Each with the solution's run, which is made when it is first needed. It is absent if that went badly.
    inputs: Vec<(Script, OnceLock<Option<Run>>)>,
}

impl<'a> Scripts<'a> {
    pub fn search(&self, seed: u64) -> Result<InputSearch<'_, 'a>> {
        let solution = self.solution()?;
        let project = &self.project()?;
        let source: String = sources(project).iter().map(|(_, text)| *text).collect();
        let steady = self.assignment.scripts.iter().zip(&solution.runs).filter(|(_, run)| !run.is_random());
        let steady: Vec<Script> = steady.map(|(script, _)| script.clone()).collect();
        let inputs = variations::of(&steady, &source, MOST_INPUTS, seed);
        let (plan, program) = solution.built()?;
        let checked = self.checked_builds(plan, program)?;
        let inputs = inputs.into_iter().map(|script| (script, OnceLock::new())).collect();
        Ok(InputSearch { scripts: self, solution, checked, inputs })
    }
}

impl InputSearch<'_, '_> {
    /// Whether the solution ends on an input as it does on some script of the instructor's.
    fn is_usual(&self, run: &Run) -> bool {
        let Solution { runs, has_status, .. } = self.solution;
        run.runtime_error.is_none() && (!has_status || runs.iter().any(|known| known.status() == run.status()))
    }

    fn loses_points(&self, script: &Script, expected: &Run, actual: &Run) -> bool {
        let Solution { wordings, has_status, .. } = self.solution;
        let judge = RunJudge {
            comparison: &self.scripts.comparison,
            solution: wordings,
            student: wordings,
            has_status: *has_status,
        };
        !matches!(judge.outcome(script, expected, actual), Outcome::Right { slips, memory_fault: None, .. } if slips.is_empty())
    }

    fn built(&self, changed: &Project) -> Result<Option<Program<'_>>> {
        let (plan, _) = self.solution.built()?;
        Ok(self.scripts.program_builder.program(&self.scripts.without_outputs(changed), plan, Mode::Zeroed)?.ok())
    }

    /// Whether `changed` loses points on a script. There is no answer if it does not build, or if time runs out.
    pub fn is_caught(&self, changed: &Project, has_time: HasTime<'_>) -> Result<Option<bool>> {
        let Some(program) = self.built(changed)? else { return Ok(None) };
        let mut passed = Vec::new();
        for (script, expected) in self.scripts.assignment.scripts.iter().zip(&self.solution.runs) {
            if !has_time() {
                return Ok(None);
            }
            let runner =
                Runner { cpu_seconds: Some((expected.cpu * SLOWER).as_secs() + CPU_SECONDS), ..Runner::default() };
            let run = self.scripts.run_like(expected, runner, &program, script)?;
            if self.loses_points(script, expected, &run) {
                return Ok(Some(true));
            }
            passed.extend((!expected.is_lucky).then_some((script, run)));
        }
        // These builds take longest, so they come last.
        let checked = self.scripts.checked_builds(&self.solution.built()?.0, &program)?;
        for (script, run) in passed {
            if checked.beside(script, run)?[0].memory_fault.is_some() {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    fn catches(&self, program: &Program<'_>, script: &Script, expected: &OnceLock<Option<Run>>) -> Result<bool> {
        let runner = Runner { cpu_seconds: Some(CPU_SECONDS), ..Runner::default() };
        let run_solution = || runner.run(self.solution.program().ok()?, script).ok().filter(|run| self.is_usual(run));
        let Some(expected) = expected.get_or_init(run_solution) else { return Ok(false) };
        if !self.loses_points(script, expected, &runner.run(program, script)?) {
            return Ok(false);
        }
        // An input that is cut short may leave the solution's own variables unset.
        let is_steady = self.scripts.steady_run(self.solution.program()?, script)?.is_ok_and(|run| !run.is_random());
        Ok(is_steady && self.checked.beside(script, expected.clone())?[0].memory_fault.is_none())
    }

    /// The smallest of the inputs on which `changed` loses points.
    pub fn catching(&self, changed: &Project, has_time: HasTime<'_>) -> Result<Option<Script>> {
        let Some(program) = self.built(changed)? else { return Ok(None) };
        let attempt = |(script, expected): &(Script, _)| {
            has_time()
                .then(|| self.catches(&program, script, expected))?
                .map(|is_caught| is_caught.then(|| script.clone()))
                .transpose()
        };
        self.inputs.par_iter().by_exponential_blocks().find_map_first(attempt).transpose()
    }
}
