//! Looks for a small input on which a changed solution goes wrong.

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
        let project = &Project::in_memory(self.assignment.solution.clone())?;
        let source: String = sources(project).iter().map(|(_, text)| *text).collect();
        let inputs = variations::of(&self.assignment.scripts, &source, MOST_INPUTS, seed);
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

    fn catches(&self, program: &Program<'_>, script: &Script, expected: &OnceLock<Option<Run>>) -> Result<bool> {
        let runner = Runner { cpu_seconds: Some(CPU_SECONDS), ..Runner::default() };
        let Solution { wordings, has_status, .. } = self.solution;
        let run_solution = || runner.run(self.solution.program().ok()?, script).ok().filter(|run| self.is_usual(run));
        let Some(expected) = expected.get_or_init(run_solution) else { return Ok(false) };
        let judge = RunJudge {
            comparison: &self.scripts.comparison,
            solution: wordings,
            student: wordings,
            has_status: *has_status,
        };
        let outcome = judge.outcome(script, expected, &runner.run(program, script)?);
        if matches!(outcome, Outcome::Right { slips, .. } if slips.is_empty()) {
            return Ok(false);
        }
        // An input that is cut short may leave the solution's own variables unset.
        let is_steady = self.scripts.steady_run(self.solution.program()?, script)?.is_ok_and(|run| !run.is_random());
        Ok(is_steady && self.checked.beside(script, expected.clone())?[0].memory_fault.is_none())
    }

    /// The smallest of the inputs on which `changed` loses points.
    pub fn catching(&self, changed: &Project) -> Result<Option<Script>> {
        let builder = &self.scripts.program_builder;
        let changed = &self.scripts.without_outputs(changed);
        let Ok(program) = builder.program(changed, &builder.plan(changed)?, Mode::Zeroed)? else { return Ok(None) };
        let attempt = |(script, expected): &(Script, _)| {
            self.catches(&program, script, expected).map(|is_caught| is_caught.then(|| script.clone())).transpose()
        };
        self.inputs.par_iter().by_exponential_blocks().find_map_first(attempt).transpose()
    }
}
