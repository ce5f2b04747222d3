//! A student's code or a mutant, linked with the driver, as a subject of the engine.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use anyhow::Result;

use super::faults;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{Operation, Passing, written_tests};
use crate::languages::cpp::build::{Builder, Executable};
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::interface::Facts;
use crate::model::{
    self, Api, CallableId, Callables, Fault, Observation, OperationId, Outcome, Run, RunOptions, Step, Subject,
};
use crate::record::Finding;
use crate::source::Sources;

pub struct Program<'a> {
    /// Every version of one submission is built with it, and shares its budget.
    builder: Builder<'a>,
    solution: &'a Binding<'a>,
    api: &'a Api,
    pub executable: Executable<'a>,
    /// The student's text as it was compiled, before any macro was expanded for the driver.
    pub binding: Binding<'a>,
    source_facts: OnceCell<model::AllSourceFacts>,
    /// The members that came back without the result that the assignment asks for.
    unreadable: RefCell<Callables>,
}

impl Executable<'_> {
    /// Why a member cannot be called as the assignment declares it, if it cannot.
    pub fn obstacle(&self, id: CallableId) -> Option<Finding> {
        let assignment = self.binding.assignment;
        let member = &self.binding.assignment.members[id];
        let mut operations = assignment.operations.iter_enumerated().filter(|(_, operation)| operation.member == id);
        let (first, &Operation { class, .. }) = operations.next()?;
        if let Some(problem) = self.broken_tests.get(&id) {
            let error = problem.to_string().replace(written_tests::PREFIX, &format!("{}/", written_tests::FOLDER));
            return Some(Finding::new(format!("it does not compile with your code: {error}")));
        }
        let mut instances = operations.filter(|(_, other)| other.class == class).map(|(other, _)| other).chain([first]);
        let found = self.binding.member(id);
        let takes_all =
            member.is_implicit || found.map_or(0, |found| found.parameters.len()) >= member.parameters.len();
        if takes_all && instances.all(|operation| self.binary.probes.contains_key(&Probe::Call(operation))) {
            return None;
        }
        Some(Finding::new(match found {
            None if member.is_implicit && !member.parameters.is_empty() => "its objects cannot be copied".to_owned(),
            None => format!("{} is not declared", member.id),
            Some(_) => format!("it cannot be called as `{}`", member.signature()),
        }))
    }
}

impl<'a> Program<'a> {
    pub fn new(
        builder: Builder<'a>,
        solution: &'a Binding<'a>,
        api: &'a Api,
        sources: Sources,
        built: Executable<'a>,
    ) -> Self {
        let binding = Binding::new(builder.assignment, sources);
        let (source_facts, unreadable) = Default::default();
        Self { builder, solution, api, executable: built, binding, source_facts, unreadable }
    }

    /// Another version of the submission, unless there is none or it does not build.
    pub fn variant(&self, sources: Option<Sources>) -> Result<Option<Self>> {
        let Some(sources) = sources else { return Ok(None) };
        let built = self.builder.try_build(&sources)?;
        Ok(built.map(|built| Self::new(self.builder.clone(), self.solution, self.api, sources, built)))
    }

    /// What the compiler found out about the declarations.
    pub fn facts(&self) -> Result<Facts> {
        let (values, stopped_by) = self.executable.binary.facts(&self.builder.budget)?;
        let describe = |fault| format!("the program {}", faults::describe(&fault, self.binding.assignment));
        Ok(Facts { values, unknown_because: stopped_by.map(describe) })
    }

    pub fn is_unreadable(&self, id: CallableId) -> bool {
        self.unreadable.borrow().contains(&id)
    }

    /// Whether the student's parameters take every object that the assignment passes.
    fn takes_all_objects(&self, id: OperationId) -> bool {
        let binding = &self.executable.binding;
        let assignment = self.binding.assignment;
        let operation = assignment.operations[id];
        let Some(found) = binding.method(operation.class, operation.member) else { return true };
        let arguments = assignment.members[operation.member].arguments();
        found.parameters.iter().zip(arguments).all(|(declared, argument)| {
            let (Passing::Object(base, _) | Passing::Objects(base, _)) = argument.passing else { return true };
            let is_named = binding.class(base).is_some_and(|class| declared.r#type.contains(&class.name));
            let derives = |class| class == base || binding.lineage(class).len() > 1;
            is_named && assignment.family(base).into_iter().all(derives)
        })
    }

    /// Only a member that has crashed is spared calls, so code that dodges the hard cases does not pass.
    fn fail_dodged_calls(&self, scripts: &[&[Step]], run: &mut Run) {
        let api = self.api;
        let mut answered = BTreeSet::new();
        let mut crashed = Callables::new();
        for (script, trace) in scripts.iter().zip(&run.traces) {
            for (step, observation) in script.iter().zip(trace) {
                answered.insert(step.operation);
                match observation.outcome {
                    Outcome::Failed(_) => _ = crashed.insert(step.callable(api)),
                    Outcome::Unreadable => _ = self.unreadable.borrow_mut().insert(step.callable(api)),
                    _ => {}
                }
            }
        }
        answered.retain(|&id| !crashed.contains(&api.operations[id].callable) && self.takes_all_objects(id));
        for (script, trace) in scripts.iter().zip(&mut run.traces) {
            let has_ended = trace.last().is_some_and(|last| {
                let is_unmade = last.outcome.gives_no_object() && script[trace.len() - 1].result.is_some();
                is_unmade || last.outcome.has_failed() || last.fields.iter().any(|reading| reading.value.is_none())
            });
            if !has_ended && script.get(trace.len()).is_some_and(|step| answered.contains(&step.operation)) {
                trace.push(Observation::of(Outcome::Failed(Fault::Unanswered)));
            }
        }
    }
}

impl Subject for Program<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let mut run = self.executable.binary.run(self.api, scripts, options, &self.builder.budget)?;
        if run.stopped_by.is_none() {
            self.fail_dodged_calls(scripts, &mut run);
        }
        Ok(run)
    }

    fn source_facts(&self) -> Option<&model::AllSourceFacts> {
        Some(self.source_facts.get_or_init(|| self.binding.source_facts(self.solution)))
    }

    fn substituted(&self, callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        if self.binding.assignment.kit.is_some() {
            return Ok(None);
        }
        let program = self.variant(self.binding.with_substitutes(self.solution, callables))?;
        Ok(program.map(|program| Box::new(program) as Box<dyn Subject>))
    }

    fn has_only_prescribed_fields(&self) -> bool {
        self.binding.has_only_prescribed_fields()
    }

    fn is_out_of_time(&self) -> bool {
        self.builder.budget.is_spent()
    }
}
