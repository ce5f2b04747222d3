//! C or C++, ready for one assignment.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::Result;

use super::analysis::binding::Binding;
use super::assignment::{self, ClassAssignment};
use super::author::{starter, trial};
use super::build::Builder;
use super::build::tools::{BuildOptions, BuildTools};
use super::mutation::mutated::Family;
use super::run::library::Library;
use super::run::reference::Solution;
use super::scripts::notation::Cpp;
use super::scripts::parse;
use super::submission;
use super::toolchain::Compiler;
use crate::cache::Key;
use crate::calls::{Backend, Judge, Mutated, Notation, Packed, Reference, Replayed, Traced, Work, paragraphs};
use crate::engine::Recorded;
use crate::exit;
use crate::model::{Api, CallableId, Script};
use crate::record::Marks;
use crate::source::Sources;
use crate::source::mutants::Mutant;

pub struct Grader<'a> {
    pub(super) assignment: &'a ClassAssignment,
    pub(super) api: Api,
    compiler: &'a Compiler<'a>,
    pub(super) solution: Binding<'a>,
    notation: Cpp<'a>,
    options: BuildOptions,
    tools: OnceLock<Result<BuildTools<'a>>>,
}

impl<'a> Grader<'a> {
    pub fn new(assignment: &'a ClassAssignment, compiler: &'a Compiler<'a>, options: BuildOptions) -> Self {
        Self {
            assignment,
            api: assignment.api(),
            compiler,
            solution: Binding::new(assignment, assignment.solution.clone()),
            notation: Cpp(assignment),
            options,
            tools: OnceLock::new(),
        }
    }

    pub(super) fn tools(&self) -> Result<&BuildTools<'a>> {
        self.tools
            .get_or_init(|| BuildTools::new(self.compiler, self.assignment, self.options))
            .as_ref()
            .map_err(exit::again)
    }
}

impl Backend for Grader<'_> {
    fn version(&self) -> String {
        self.compiler.version().to_owned()
    }

    fn identity(&self) -> Key {
        self.compiler.identity().with([u8::from(self.options.is_plain)])
    }

    fn api(&self) -> Api {
        self.assignment.api()
    }

    fn notation(&self) -> &dyn Notation {
        &self.notation
    }

    fn scripts(&self, text: &str) -> Result<Vec<Script>, (usize, String)> {
        Ok(parse::read(self.assignment, &self.api, paragraphs(text)).whole()?.calls())
    }

    fn reference(&self, place: usize) -> Result<Reference<'_>> {
        let assignment = self.assignment;
        if assignment.reference == assignment::Reference::Library {
            return Ok(Box::new(Library::new(assignment)));
        }
        let sources = place.checked_sub(1).map_or(&assignment.solution, |other| &assignment.other_solutions[other]);
        Ok(Box::new(Solution::build(assignment, self.tools()?, sources)?))
    }

    fn traced(&self, sources: &Sources) -> Result<Option<Traced<'_>>> {
        trial::with_coverage(self.assignment, self.tools()?, sources)
    }

    fn mutated<'m>(&'m self, sources: &'m Sources, mutants: &'m [Mutant]) -> Result<Box<dyn Mutated + 'm>> {
        Ok(Box::new(Family::build(self.tools()?, &self.solution, &self.api, sources, mutants)?))
    }

    fn grade<'j>(&self, work: &Work, judge: &dyn Fn() -> Result<Judge<'j>>) -> Result<Marks> {
        submission::grade(self, &work.submitted, judge)
    }

    fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(Builder::new(self.assignment, self.tools()?).compile(&self.assignment.with_provided(sources))?.is_ok())
    }

    fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        self.solution.holders(file, offset)
    }

    fn is_hidden(&self, callable: CallableId, seen: &BTreeSet<CallableId>) -> bool {
        self.assignment.fields.is_empty()
            && self.assignment.kit.is_none()
            && self.solution.is_hidden_constructor(callable, seen)
    }

    fn remarks(&self) -> Result<Vec<String>> {
        Ok(self.tools()?.memory.iter().filter_map(|memory| memory.note()).collect())
    }

    fn replay(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        self.transcript(lines, echo)
    }

    fn kit(&self, recorded: Option<Recorded>, hidden: &BTreeSet<CallableId>) -> Result<Packed> {
        starter::kit(self.assignment, self, recorded, hidden)
    }

    fn recorded(&self) -> Result<Option<Recorded>> {
        Ok(self.assignment.kit.as_ref().map(|kit| kit.answers::<Option<Recorded>>()).transpose()?.flatten())
    }
}
