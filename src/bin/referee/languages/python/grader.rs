//! Everything that is the same for all the submissions to one assignment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::execute::Sources;
use super::interface::{Interface, Usage};
use super::reference::{Answers, Reference};
use super::session::{Host, Loaded, Options, Session};
use super::student::Machine;
use super::wire::Raised;
use crate::assignment::python::PythonAssignment;
use crate::engine::{Recorded, Recording, Suite};
use crate::languages::Notation;
use crate::model::{CallableId, Callables, Fault, Limit, Subject};
use crate::{exit, visible};

const LONGEST_EXAMPLE: usize = 160;

pub struct Grader<'a> {
    pub interface: Interface<'a>,
    pub(super) host: Host<'a>,
    pub(super) reference: Reference<'a>,
    suite: OnceLock<Result<Suite>>,
    /// In a kit, this says what is right.
    recording: Option<Recording>,
    /// The names of the exceptions that the solution raises.
    pub(super) raised: BTreeSet<String>,
}

/// What a kit holds in place of the solution and the examples.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    recorded: Recorded,
    raised: BTreeSet<String>,
    usages: Vec<Usage>,
    imports: Vec<String>,
}

impl<'a> Grader<'a> {
    pub fn new(assignment: &'a PythonAssignment, host: Host<'a>) -> Result<Self> {
        Self::with_interface(Interface::new(assignment, &[])?, host)
    }

    pub(super) fn with_interface(mut interface: Interface<'a>, host: Host<'a>) -> Result<Self> {
        let mut raised = BTreeSet::new();
        let mut recording = None;
        let suite = OnceLock::new();
        if let Some(kit) = &interface.assignment.kit {
            let stored: Stored = kit.answers()?;
            interface.add_usages(stored.usages)?;
            let (cases, answers) = stored.recorded.into_parts(interface.api()).map_err(exit::bad_input)?;
            let _ = suite.set(Ok(cases));
            (raised, recording, interface.imports) = (stored.raised, Some(answers), stored.imports);
        }
        let reference = Reference::new(&interface, host)?;
        raised.extend(reference.outline.raised.iter().cloned());
        Ok(Self { reference, interface, host, suite, recording, raised })
    }

    pub fn record(&self, hidden: &Callables) -> Result<Stored> {
        let Interface { usages, imports, .. } = &self.interface;
        let recorded = self.suite()?.record(&self.answers(), hidden, &self.interface.examples)?;
        Ok(Stored { recorded, raised: self.raised.clone(), usages: usages.raw.clone(), imports: imports.clone() })
    }

    /// Lends whatever says what is right.
    pub(super) fn with_reference<T>(&self, work: impl FnOnce(&dyn Subject) -> T) -> T {
        match &self.recording {
            Some(recording) => work(recording),
            None => work(&self.answers()),
        }
    }

    pub(super) fn answers(&self) -> Answers<'_, 'a> {
        Answers { reference: &self.reference, interface: &self.interface, reports_lines: false }
    }

    pub(super) fn loaded(&self, sources: &Sources) -> Loaded {
        self.interface.loaded(sources, &self.reference.prelude)
    }

    pub fn suite(&self) -> Result<&Suite> {
        let Interface { examples, found, .. } = &self.interface;
        let make = || Suite::new(self.interface.api(), &self.answers(), &[&examples[..], found].concat());
        self.suite.get_or_init(make).as_ref().map_err(exit::again)
    }

    /// What stops some modules from being imported.
    pub(super) fn import_error(&self, machine: &Machine<'_>, modules: &Loaded) -> Result<Option<Raised>> {
        let call_time = Duration::from_secs(self.host.limits.cpu_seconds);
        let mut session = machine.session.borrow_mut();
        if session.load(modules)?.is_some() {
            return Ok(Some(Raised::limit("SyntaxError")));
        }
        let Some(log) = session.run(modules, &[], &Options { call_time, is_seeded: true, reports_lines: false })?
        else {
            return Ok(Some(Raised::limit("crash")));
        };
        machine.spend(log.cpu);
        Ok(log.at_import)
    }

    pub fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(Session::new(self.host, BTreeMap::new(), 0).load(&self.loaded(sources))?.is_none())
    }

    /// What the tests leave out, with the commonest cause for each function.
    pub fn gaps(&self) -> Result<Vec<String>> {
        let mut commonest: BTreeMap<CallableId, (usize, String)> = BTreeMap::new();
        for ((id, fault), left_out) in &self.suite()?.left_out {
            let cause = match fault {
                Fault::Assertion(_) | Fault::RuledOut => "they break a precondition".to_owned(),
                Fault::Exceeded(Limit::Cpu) => "the solution takes long".to_owned(),
                Fault::NoReturn => "the solution gives no result".to_owned(),
                _ => format!("the solution {}", self.interface.fault(fault)),
            };
            let example = self.interface.script(&left_out.shortest).trim_end().replace('\n', "; ");
            let remark = format!(
                "{} calls of {} are left out, because {cause}. For example: {}",
                left_out.count,
                self.interface.name(*id),
                visible::clipped(&example, LONGEST_EXAMPLE)
            );
            let entry = commonest.entry(*id).or_default();
            *entry = std::mem::take(entry).max((left_out.count, remark));
        }
        Ok(commonest.into_values().map(|(_, remark)| remark).collect())
    }

    /// The subjects that may fairly pay for a fault at a place in the solution: the function that holds it, or else
    /// those that use the helper or the variable that does.
    pub fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        let assignment = self.interface.assignment;
        let outline = super::outline::Outline::of(&assignment.solution);
        let is_graded = |subject: &str| {
            assignment.functions.iter().any(|it| it.subject() == subject && it.points > Default::default())
        };
        let holds = |other: &str, code: &super::outline::Code| other == file && code.span.contains(&offset);
        let in_class = outline.classes.iter().rfind(|it| it.file == file && it.span.contains(&offset));
        let is_in_a_function = outline.definitions.iter().any(|it| holds(&it.file, &it.code));
        let mut holders = Vec::new();
        for function in assignment.functions.iter().filter(|function| is_graded(function.subject())) {
            let is_its_class = in_class.is_some_and(|class| !is_in_a_function && function.class() == Some(&class.name));
            let Some(definition) = outline.definition_of(function) else {
                if is_its_class {
                    holders.push(function.subject().to_owned());
                }
                continue;
            };
            let mut parts = outline.reach(definition, |it| !is_graded(&it.subject()));
            parts.retain(|it| !is_graded(&it.subject()));
            parts.push(definition);
            let globals = outline.globals_of(&parts.iter().map(|it| &it.code).collect::<Vec<_>>());
            if is_its_class
                || parts.iter().any(|it| holds(&it.file, &it.code))
                || globals.iter().any(|it| holds(&it.file, &it.code))
            {
                holders.push(function.subject().to_owned());
            }
        }
        holders
    }
}
