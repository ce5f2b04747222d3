//! The mutants of a solution as subjects. Most share one build, in which they stand behind switches.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::Result;

use super::binding::Binding;
use super::build::Builder;
use super::execute::Binary;
use super::program::Context;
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

pub struct Family<'a> {
    tools: &'a BuildTools<'a>,
    solution: &'a Binding<'a>,
    api: &'a Api,
    sources: Sources,
    mutants: &'a [Mutant],
    /// The places of those that have a switch in `shared`.
    switched: BTreeSet<usize>,
    shared: Option<Binary<'a>>,
}

struct Member<'a> {
    family: &'a Family<'a>,
    builder: Builder<'a>,
    text: Sources,
    binary: Binary<'a>,
    binding: OnceCell<Binding<'a>>,
    sources: OnceCell<model::Sources>,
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
    pub fn build(
        usual: &'a BuildTools<'a>,
        solution: &'a Binding<'a>,
        api: &'a Api,
        sources: &Sources,
        mutants: &'a [Mutant],
    ) -> Result<Self> {
        let assignment = solution.assignment;
        let sources = assignment.with_provided(sources);
        let tools = usual.with_compile_flags(with(&usual.compile_flags, &["-w"]));
        let builder = Builder::new(assignment, &tools);
        let mut sites = switches::sites(&sources, mutants);
        let mut family =
            Self { tools: usual, solution, api, sources, mutants, switched: BTreeSet::new(), shared: None };
        for _ in 0..MOST_ROUNDS {
            let text = switches::written(&family.sources, mutants, &sites);
            let refused = switches::refused(&errors(&builder, &text)?);
            if refused.is_empty() {
                if let Some(executable) = builder.try_build(&text)? {
                    family.switched = sites.into_keys().collect();
                    family.shared = Some(executable.binary.as_solution(assignment, usual.compiler.sandbox, &[]));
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
        let switch_on = |it: &Binary<'_>| it.as_solution(builder.assignment, self.tools.compiler.sandbox, chosen);
        let binary = match self.shared.as_ref().filter(|_| chosen.iter().all(|place| self.switched.contains(place))) {
            Some(shared) => Some(switch_on(shared)),
            None => builder.try_build(&text)?.map(|own| switch_on(&own.binary)),
        };
        let Some(binary) = binary else { return Ok(None) };
        let (binding, sources) = Default::default();
        Ok(Some(Box::new(Member { family: self, builder, text, binary, binding, sources })))
    }
}

impl<'a> Member<'a> {
    fn binding(&self) -> &Binding<'a> {
        self.binding.get_or_init(|| Binding::new(self.builder.assignment, self.text.clone()))
    }
}

impl Subject for Member<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        self.binary.run(self.family.api, scripts, options, &self.builder.budget)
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
