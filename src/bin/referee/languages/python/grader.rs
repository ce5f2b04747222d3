//! Python, ready for one assignment.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::assignment::Description;
use super::execute::Sources;
use super::interface::{Interface, Usage};
use super::outline::Outline;
use super::reference::{Reference, without_tests};
use super::session::{Role, Runtime, Session};
use super::{facts, lacks, starter};
use crate::cache::Key;
use crate::calls::{self, Backend, Judge, Mutated, Notation, Packed, Replayed, Traced, Work};
use crate::engine::{Recorded, Suite};
use crate::manifest::Files;
use crate::manifest::kit::Kit;
use crate::model::{Api, CallableId, Callables, Script};
use crate::record::Marks;
use crate::source::mutants::Mutant;

pub struct Grader<'a> {
    pub interface: Interface<'a>,
    pub(super) runtime: Runtime<'a>,
    /// The solution's modules, without their own tests.
    pub(super) solution: Sources,
    pub(super) outline: Outline,
    /// The imports that arguments may need.
    prelude: String,
    /// The names of the exceptions that the solution has a `raise` for.
    written_raises: BTreeSet<String>,
    /// The same with those that it gives in an example.
    raised: OnceLock<BTreeSet<String>>,
}

/// What a kit holds in place of the solution and the examples.
#[derive(Serialize, Deserialize)]
struct Stored<Answers> {
    recorded: Answers,
    raised: BTreeSet<String>,
    usages: Vec<Usage>,
    imports: Vec<String>,
}

impl<'a> Grader<'a> {
    pub fn new(mut interface: Interface<'a>, runtime: Runtime<'a>) -> Result<Self> {
        let assignment = interface.assignment;
        let solution = without_tests(&assignment.solution, assignment);
        let outline = Outline::of(&solution);
        let mut written_raises = outline.raised.clone();
        if let Some(kit) = &assignment.kit {
            let stored: Stored<serde::de::IgnoredAny> = kit.answers()?;
            interface.add_usages(stored.usages)?;
            interface.imports = stored.imports;
            written_raises.extend(stored.raised);
        }
        let imports =
            outline.statements.iter().filter(|it| it.is_import && !it.code.kinds.contains_key("wildcard_import"));
        let imports =
            imports.map(|it| &solution[&it.file][it.code.span.clone()]).filter(|it| !it.contains("__future__"));
        // A student need not have each of the solution's modules.
        let guarded = |import: &str| format!("try:\n {import}\nexcept ImportError:\n pass\n");
        let prelude = imports.chain(interface.imports.iter().map(String::as_str)).map(guarded).collect();
        Ok(Self { interface, runtime, solution, outline, prelude, written_raises, raised: OnceLock::new() })
    }

    pub(super) fn session(&self, role: Role) -> Result<Session<'_>> {
        Session::new(self.runtime, &self.interface, &self.prelude, role)
    }

    /// The names of the exceptions that the solution raises.
    pub(super) fn raised(&self, suite: &Suite) -> &BTreeSet<String> {
        self.raised.get_or_init(|| suite.exceptions().chain(&self.written_raises).cloned().collect())
    }
}

impl Backend for Grader<'_> {
    fn version(&self) -> String {
        self.runtime.interpreter.version()
    }

    fn identity(&self) -> Key {
        Key::default().with_all(&self.runtime.interpreter.modules)
    }

    fn api(&self) -> Api {
        self.interface.api()
    }

    fn notation(&self) -> &dyn Notation {
        &self.interface
    }

    fn scripts(&self, text: &str) -> Result<Vec<Script>, (usize, String)> {
        Ok(self.interface.bound(self.interface.read(text, true).whole()?).calls())
    }

    fn reference(&self, place: usize) -> Result<calls::Reference<'_>> {
        let assignment = self.interface.assignment;
        let other = place.checked_sub(1).map(|other| without_tests(&assignment.other_solutions[other], assignment));
        Ok(Box::new(Reference::new(self.session(Role::Solution)?, other.as_ref().unwrap_or(&self.solution))?))
    }

    fn traced(&self, sources: &Sources) -> Result<Option<Traced<'_>>> {
        self.with_coverage(sources).map(Some)
    }

    fn mutated<'m>(&'m self, sources: &'m Sources, mutants: &'m [Mutant]) -> Result<Box<dyn Mutated + 'm>> {
        Ok(Box::new(self.family(sources, mutants)?))
    }

    fn grade<'j>(&self, work: &Work, judge: &dyn Fn() -> Result<Judge<'j>>) -> Result<Marks> {
        let mut marks = self.marks(work, &judge()?)?;
        lacks::hold(&mut marks.checks, &work.submitted.files, self.runtime.interpreter);
        Ok(marks)
    }

    fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(self.session(Role::Student)?.syntax_error(sources)?.is_none())
    }

    fn is_hidden(&self, _: CallableId, _: &Callables) -> bool {
        false
    }

    fn remarks(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn replay(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        self.transcript(lines, echo)
    }

    fn kit(&self, recorded: Option<Recorded>, _: &Callables) -> Result<Packed> {
        let Interface { assignment, usages, imports, .. } = &self.interface;
        let stored = Stored {
            recorded,
            raised: self.written_raises.clone(),
            usages: usages.raw.clone(),
            imports: imports.clone(),
        };
        let mut kit = Kit::new(starter::files(assignment).into_iter().collect(), &stored, false)?;
        if !assignment.is_listed {
            kit.description = toml::to_string(&Description { function: assignment.functions.raw.clone() })?;
        }
        Ok(Packed {
            kit,
            provided: assignment.tables.provided.keys().cloned().collect(),
            files: Files::new(),
            remarks: Vec::new(),
        })
    }

    fn recorded(&self) -> Result<Option<Recorded>> {
        self.interface.assignment.kit.as_ref().map(|kit| Ok(kit.answers::<Stored<Recorded>>()?.recorded)).transpose()
    }

    fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        facts::holders(&self.interface.assignment.functions.raw, &self.interface.outline, file, offset)
    }
}
