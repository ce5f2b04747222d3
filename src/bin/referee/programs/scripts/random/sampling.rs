//! Runs a program that draws random numbers with many seeds. The seeds are the same for every program.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use super::{CRASHES, crashes, masked};
use crate::assignment::scripts::Script;
use crate::programs::running::program::Program;
use crate::programs::scripts::compare;
use crate::programs::scripts::run::{Channel, Run, Runner};

/// A program that crashes or hangs shows it in these.
const FIRST_SEEDS: usize = 4;
/// These tell always from never.
pub const FEW_SEEDS: usize = 40;
/// These miss no face of a die.
const MANY_SEEDS: usize = 300;
/// A run with so many numbers says as much as many runs with one.
const MANY_NUMBERS: usize = 20;
const LONG_OUTPUT: usize = 4096;

impl Run {
    fn add_seeds(&mut self, program: &Program<'_>, script: &Script, runner: Runner, count: usize) -> Result<()> {
        let seeds: Range<usize> = self.other_seeds.len() + 1..count;
        let run = |seed: usize| Runner { seed: seed as u64, ..runner }.run(program, script);
        let runs = seeds.into_par_iter().filter(|_| !program.is_spent()).map(run);
        self.other_seeds.extend(runs.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    /// Adds the solution's other runs, if any differs. Two that agree prove nothing of one that `may_draw`.
    pub fn sample_solution(&mut self, program: &Program<'_>, script: &Script, may_draw: bool) -> Result<()> {
        // The sample is no part of the time that a submission has.
        let program = &program.with(program.built.clone());
        let is_steady = |run: &Self| run.other_seeds.iter().all(|it| it.agrees_with(run));
        self.add_seeds(program, script, Runner::default(), 2)?;
        if may_draw || !is_steady(self) {
            self.add_seeds(program, script, Runner::default(), FEW_SEEDS)?;
        }
        if is_steady(self) {
            self.other_seeds.clear();
            return Ok(());
        }
        let output = self.text(&Channel::Output);
        let has_one_form = self.seeds().all(|run| masked(run.text(&Channel::Output)) == masked(output));
        if output.len() < LONG_OUTPUT && !(has_one_form && compare::numbers(output).len() >= MANY_NUMBERS) {
            self.add_seeds(program, script, Runner::default(), MANY_SEEDS)?;
        }
        Ok(())
    }

    /// Adds as many runs as the solution has, or fewer if those settle the matter.
    pub fn sample_like(
        &mut self,
        expected: &Self,
        program: &Program<'_>,
        script: &Script,
        runner: Runner,
    ) -> Result<()> {
        let all = expected.seeds().count();
        for count in [FIRST_SEEDS, FEW_SEEDS, all] {
            self.add_seeds(program, script, runner, count.min(all))?;
            if crashes(self).len() >= CRASHES || self.draws_like(expected) {
                break;
            }
        }
        Ok(())
    }

    /// Whether it makes the same of each seed as the solution does.
    pub(super) fn draws_like(&self, expected: &Self) -> bool {
        let is_same = |(own, other): (&Self, &Self)| own.agrees_with(other) && own.status() == other.status();
        self.seeds().count() >= FEW_SEEDS && self.seeds().zip(expected.seeds()).all(is_same)
    }
}
