//! The mutants of a solution as subjects. Most share one build, in which they stand behind switches.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::binding::Binding;
use super::budget::solution_call_time;
use super::build::{Builder, Executable};
use super::driver::Probe;
use super::execute::Execution;
use super::grader::Grader;
use super::program::Context;
use super::server::Servers;
use super::switches;
use super::syntax::Sources;
use super::toolchain::with;
use super::tools::BuildTools;
use crate::calls::Mutated;
use crate::engine::Suite;
use crate::model::{self, Api, Callables, Run, RunOptions, Step, Subject};
use crate::source::mutants::{Mutant, apply};

/// The compiler may report only some of the mutants that it refuses in one pass.
const MOST_ROUNDS: usize = 8;

/// A program, and each probe's number in it.
type Binary = (Vec<u8>, BTreeMap<Probe, usize>);

pub struct Family<'a> {
    tools: &'a BuildTools<'a>,
    solution: &'a Binding<'a>,
    api: &'a Api,
    sources: Sources,
    mutants: &'a [Mutant],
    /// The places of those that have a switch in `shared`.
    switched: BTreeSet<usize>,
    shared: Binary,
}

struct Member<'a> {
    family: &'a Family<'a>,
    builder: Builder<'a>,
    text: Sources,
    /// There is none if it runs in the family's build.
    own: Option<Binary>,
    switches: String,
    servers: Servers,
    binding: OnceCell<Binding<'a>>,
    sources: OnceCell<model::Sources>,
}

fn binary(executable: Executable<'_>) -> Binary {
    (executable.binary, executable.operations)
}

/// What the compiler says of each unit and of the driver.
fn errors(builder: &Builder<'_>, sources: &Sources) -> Result<String> {
    let mut messages = String::new();
    for unit in builder.units_of(sources) {
        messages += &builder.tools.compile_unit(sources, unit)?.messages;
    }
    let binding = Binding::new(builder.assignment, sources.clone());
    Ok(messages
        + &builder.tools.compile_driver(&binding, &builder.generate_driver(&binding, &BTreeSet::new())?)?.messages)
}

impl<'a> Family<'a> {
    pub fn build(grader: &'a Grader<'_>, sources: &Sources, mutants: &'a [Mutant]) -> Result<Self> {
        let sources = grader.assignment.with_provided(sources);
        let usual = grader.tools()?;
        let tools = BuildTools::with_compile_flags(usual, with(&usual.compile_flags, &["-w"]));
        let builder = Builder::new(grader.assignment, &tools);
        let mut sites = switches::sites(&sources, mutants);
        let Grader { solution, api, .. } = grader;
        let mut family = Self {
            tools: usual,
            solution,
            api,
            sources,
            mutants,
            switched: BTreeSet::new(),
            shared: Binary::default(),
        };
        for _ in 0..MOST_ROUNDS {
            let text = switches::written(&family.sources, mutants, &sites);
            let refused = switches::refused(&errors(&builder, &text)?);
            if refused.is_empty() {
                if let Some(executable) = builder.try_build(&text)? {
                    (family.switched, family.shared) = (sites.into_keys().collect(), binary(executable));
                }
                break;
            }
            sites.retain(|place, _| !refused.contains(place));
        }
        Ok(family)
    }
}

impl Mutated for Family<'_> {
    fn needs_a_build(&self, mutant: usize) -> bool {
        !self.switched.contains(&mutant)
    }

    fn subject<'s>(&'s self, chosen: &[usize], _: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>> {
        let text = apply(&chosen.iter().map(|place| &self.mutants[*place]).collect::<Vec<_>>(), &self.sources);
        let builder = Builder::new(self.solution.assignment, self.tools);
        let mut own = None;
        if self.switched.is_empty() || chosen.iter().any(|place| self.needs_a_build(*place)) {
            let Some(executable) = builder.try_build(&text)? else { return Ok(None) };
            own = Some(binary(executable));
        }
        let switches = chosen.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
        let (servers, binding, sources) = Default::default();
        Ok(Some(Box::new(Member { family: self, builder, text, own, switches, servers, binding, sources })))
    }
}

impl<'a> Member<'a> {
    fn binding(&self) -> &Binding<'a> {
        self.binding.get_or_init(|| Binding::new(self.builder.assignment, self.text.clone()))
    }
}

impl Subject for Member<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let Builder { assignment, tools, budget } = &self.builder;
        let (binary, probes) = self.own.as_ref().unwrap_or(&self.family.shared);
        let execution = Execution {
            assignment,
            compiler: tools.compiler,
            binary,
            servers: &self.servers,
            probes,
            budget,
            memory: tools.memory.as_ref(),
            call_time: solution_call_time(assignment),
            switches: &self.switches,
        };
        execution.run_scripts(self.family.api, scripts, options)
    }

    fn sources(&self) -> Option<&model::Sources> {
        Some(self.sources.get_or_init(|| self.binding().sources(self.family.solution)))
    }

    fn substituted(&self, callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        let Family { solution, api, .. } = *self.family;
        let context = Context { builder: &self.builder, solution, api };
        let program = context.variant(self.binding().with_substitutes(solution, callables))?;
        Ok(program.map(|program| Box::new(program) as Box<dyn Subject>))
    }

    fn has_only_prescribed_fields(&self) -> bool {
        self.binding().has_only_prescribed_fields()
    }

    fn is_out_of_time(&self) -> bool {
        self.builder.budget.is_spent()
    }
}
