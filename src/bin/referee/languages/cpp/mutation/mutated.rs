//! The mutants of a solution as subjects. Most share one build, in which they stand behind switches.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::switches;
use crate::calls::{Mutated, SECONDS_PER_MUTANT};
use crate::driver::Budget;
use crate::engine::Suite;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::build::tools::BuildTools;
use crate::languages::cpp::build::{Builder, Executable};
use crate::languages::cpp::run::program::Program;
use crate::model::{Api, Subject};
use crate::source::Sources;
use crate::source::mutants::{Mutant, apply};

/// The compiler may report only some of the mutants that it refuses in one pass.
const MOST_ROUNDS: usize = 8;

pub struct Family<'a> {
    tools: &'a BuildTools<'a>,
    solution: &'a Binding<'a>,
    api: &'a Api,
    sources: Sources,
    mutants: &'a [Mutant],
    /// The places of those that have a switch in `shared`.
    switched: BTreeSet<usize>,
    shared: Option<Executable<'a>>,
}

/// What the compiler says of each unit and of the driver.
fn errors(builder: &Builder<'_>, sources: &Sources) -> Result<String> {
    let mut messages = String::new();
    for unit in builder.units_of(sources) {
        messages += &builder.tools.compile_unit(sources, unit)?.messages;
    }
    Ok(messages + &builder.try_driver(sources)?.1.messages)
}

impl<'a> Family<'a> {
    pub fn build(
        tools: &'a BuildTools<'a>,
        solution: &'a Binding<'a>,
        api: &'a Api,
        sources: &Sources,
        mutants: &'a [Mutant],
    ) -> Result<Self> {
        let assignment = solution.assignment;
        let sources = assignment.with_provided(sources);
        let builder = Builder::new(assignment, &tools.with_flag("-w"));
        let mut sites = switches::sites(&sources, mutants);
        let mut shared = None;
        for _ in 0..MOST_ROUNDS {
            let text = switches::written(&sources, mutants, &sites);
            let refused = switches::refused(&errors(&builder, &text)?);
            if refused.is_empty() {
                shared = builder.try_build(&text)?;
                break;
            }
            sites.retain(|place, _| !refused.contains(place));
        }
        let switched = sites.into_keys().filter(|_| shared.is_some()).collect();
        Ok(Self { tools, solution, api, sources, mutants, switched, shared })
    }
}

impl Mutated for Family<'_> {
    fn needs_a_build(&self, mutant: usize) -> bool {
        !self.switched.contains(&mutant)
    }

    fn subject<'s>(&'s self, chosen: &[usize], _: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>> {
        let text = apply(&chosen.iter().map(|place| &self.mutants[*place]).collect::<Vec<_>>(), &self.sources);
        let builder = Builder {
            budget: Budget::new(SECONDS_PER_MUTANT).into(),
            ..Builder::new(self.solution.assignment, self.tools)
        };
        let shared = self.shared.as_ref().filter(|_| chosen.iter().all(|place| self.switched.contains(place)));
        let own = if shared.is_none() { builder.try_build(&text)? } else { None };
        let Some(Executable { binding, binary, .. }) = shared.or(own.as_ref()) else { return Ok(None) };
        let binary = binary.as_solution(chosen);
        let executable = Executable { binding: binding.clone(), binary, broken_tests: BTreeMap::new() };
        Ok(Some(Box::new(Program::new(builder, self.solution, self.api, text, executable))))
    }
}
