//! Finds what a program gets away with by luck: unset variables and memory errors.
//!
//! The program is built so that unset variables are 0. In other builds they hold other values, and a memory checker
//! watches. A right program prints the same in all of them.

use std::sync::OnceLock;

use anyhow::Result;

use super::run::{MemoryFault, Run, Runner};
use crate::assignment::scripts::Script;
use crate::building::{Builder, Recipe};
use crate::programs::running::program::Program;
use crate::record::Finding;
use crate::sandbox::Limit;

/// How many times slower a checked run may be before it counts as an endless loop.
const SLOWER: u32 = 30;

pub struct CheckedBuilds<'a> {
    builder: &'a Builder<'a>,
    recipe: &'a Recipe,
    /// There are none in a language whose memory is safe.
    programs: Vec<Program<'a>>,
    unset: OnceLock<Finding>,
    /// What could not be looked for.
    pub gaps: Vec<String>,
}

impl<'a> CheckedBuilds<'a> {
    /// `zeroed` is the build in which unset variables are 0. Without one, nothing is checked.
    pub fn new(builder: &'a Builder<'a>, recipe: &'a Recipe, zeroed: Option<&Program<'a>>) -> Result<Self> {
        let (mut programs, mut gaps) = (Vec::new(), Vec::new());
        if let Some((memory, zeroed)) = recipe.memory.zip(zeroed) {
            let builds = memory.other_builds(builder, &zeroed.built, &recipe.files)?;
            let unchecked = "Memory errors were not looked for: the program does not build with the checker.";
            gaps = builds.first().map_or(vec![unchecked.to_owned()], |first| first.gaps.clone());
            programs.extend(builds.into_iter().map(|built| zeroed.with(built)));
        }
        Ok(Self { builder, recipe, programs, unset: OnceLock::new(), gaps })
    }

    /// The run of a script by each checked build. Where one cannot be had, `zeroed` stands for it.
    fn runs(&self, script: &Script, zeroed: &Run) -> Result<Vec<Run>> {
        let runner = Runner { cpu_seconds: Some((zeroed.cpu * SLOWER).as_secs() + 2), ..Runner::default() };
        let mut runs = Vec::new();
        for program in &self.programs {
            if zeroed.limit().is_some() || program.is_spent() {
                runs.push(zeroed.clone());
                continue;
            }
            let run = runner.run(program, script)?;
            // The checker itself takes memory and stack.
            let is_the_checkers =
                zeroed.runtime_error.is_none() && run.report.is_out_of_stack || run.limit() == Some(Limit::Memory);
            runs.push(if is_the_checkers { zeroed.clone() } else { run });
        }
        Ok(runs)
    }

    /// The `zeroed` run of a script and then that of each checked build, all with the fault that they show together.
    pub fn beside(&self, script: &Script, mut zeroed: Run) -> Result<Vec<Run>> {
        let other_seeds = std::mem::take(&mut zeroed.other_seeds);
        let checked = self.runs(script, &zeroed)?;
        let differs = checked.iter().any(|run| !run.agrees_with(&zeroed));
        let fault = match checked.iter().find_map(|run| run.report.error.clone()) {
            // An unset index or length causes memory errors too.
            Some(finding) if !differs || self.unset().locations.is_empty() => {
                Some(MemoryFault { name: "error", finding })
            }
            _ => differs.then(|| MemoryFault { name: "unset-variable", finding: self.unset().clone() }),
        };
        Ok([zeroed]
            .into_iter()
            .chain(checked)
            .map(|run| Run { memory_fault: fault.clone(), other_seeds: other_seeds.clone(), ..run })
            .collect())
    }

    /// The finding for output that depends on unset memory, at the places that the compiler suspects.
    fn unset(&self) -> &Finding {
        self.unset.get_or_init(|| {
            let Recipe { memory, files, .. } = self.recipe;
            let places = memory.map_or(Vec::new(), |it| it.unset_uses(self.builder, &self.programs[0].built, files));
            let message = "your program's result changes with what its memory held at the start";
            let cause = if places.is_empty() { ", as when a variable is read before it has a value" } else { "" };
            Finding::new(format!("{message}{cause}")).at(places)
        })
    }
}
