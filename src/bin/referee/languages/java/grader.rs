//! Java, ready for one assignment.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::Result;

use super::assignment::JavaAssignment;
use super::build::files::{choose, with_provided};
use super::description::Expression;
use super::operations::Operations;
use super::run::{self, Family, Reference, Role, Session};
use super::syntax::counters::Codes;
use super::toolchain::{Compiler, Jar};
use super::{scripts, starter};
use crate::cache::Key;
use crate::calls::{self, Backend, Judge, Mutated, Notation, Packed, Replayed, Sources, Traced, Transcript, Work};
use crate::engine::{Recorded, Suite};
use crate::exit;
use crate::files::extension;
use crate::intake::Project;
use crate::manifest::Files;
use crate::manifest::kit::Kit;
use crate::model::{Api, CallableId, Callables, Script};
use crate::record::Marks;
use crate::source::mutants::Mutant;

pub struct Grader<'a> {
    pub assignment: &'a JavaAssignment,
    pub compiler: Compiler<'a>,
    /// The course's own.
    jars: Vec<Jar>,
    driver: OnceLock<Result<Jar>>,
    thrown: OnceLock<BTreeSet<String>>,
}

impl<'a> Grader<'a> {
    pub fn new(assignment: &'a JavaAssignment, compiler: Compiler<'a>) -> Self {
        let jars = assignment.tables.provided.iter().filter(|(path, _)| extension(path) == "jar");
        let jars = jars.map(|(_, bytes)| Jar::new(bytes.clone())).collect();
        Self { assignment, compiler, jars, driver: OnceLock::new(), thrown: OnceLock::new() }
    }

    pub fn driver(&self) -> Result<&Jar> {
        self.driver.get_or_init(|| self.compiler.driver()).as_ref().map_err(exit::again)
    }

    pub fn class_path(&self) -> Result<Vec<&Jar>> {
        Ok([self.driver()?].into_iter().chain(&self.jars).collect())
    }

    /// The names of the exceptions that the solution throws.
    pub fn thrown(&self, suite: &Suite) -> &BTreeSet<String> {
        let written = &self.assignment.operations.description.thrown;
        self.thrown.get_or_init(|| suite.exceptions().chain(written).cloned().collect())
    }

    fn solution<'r>(
        &'r self,
        sources: &Sources,
        operations: &'r Operations,
        codes: Option<&mut Codes>,
    ) -> Result<Reference<'r>> {
        let is_traced = codes.is_some();
        let program = self.compile_solution(sources, &operations.description, codes)?;
        Ok(Reference::new(self.assignment, Session::new(self, operations, Role::Solution)?, program, is_traced))
    }
}

impl Backend for Grader<'_> {
    fn version(&self) -> String {
        format!("Java {}", self.compiler.jdk.version)
    }

    fn identity(&self) -> Key {
        Key::default()
    }

    fn api(&self) -> Api {
        self.assignment.api()
    }

    fn notation(&self) -> &dyn Notation {
        self.assignment
    }

    fn scripts(&self, text: &str) -> Result<Vec<Script>, (usize, String)> {
        Ok(scripts::read(&self.assignment.operations, text).whole()?.calls())
    }

    fn reference(&self, place: usize) -> Result<calls::Reference<'_>> {
        let JavaAssignment { solution, other_solutions, operations, .. } = self.assignment;
        let sources = match place.checked_sub(1) {
            Some(other) => choose(self.assignment, &Project::in_memory(other_solutions[other].clone())?).files,
            None => solution.own.clone(),
        };
        Ok(Box::new(self.solution(&sources, operations, None)?))
    }

    fn traced(&self, sources: &Sources) -> Result<Option<Traced<'_>>> {
        let mut codes = Codes::new();
        let subject = Box::new(self.solution(sources, &self.assignment.operations, Some(&mut codes))?);
        let line = move |code: u32| codes.get(code as usize)?.clone();
        Ok(Some(Traced { subject, branch: Box::new(Some), line: Box::new(line) }))
    }

    fn mutated<'m>(&'m self, sources: &'m Sources, mutants: &'m [Mutant]) -> Result<Box<dyn Mutated + 'm>> {
        let session = Session::new(self, &self.assignment.operations, Role::Mutant)?;
        Ok(Box::new(Family { grader: self, session, sources, mutants }))
    }

    fn grade<'j>(&self, work: &Work, judge: &dyn Fn() -> Result<Judge<'j>>) -> Result<Marks> {
        // The first submissions are compiled while another thread makes the tests.
        let (program, damage) = self.build(&work.submitted.files)?;
        self.marks(work, program, &damage, &judge()?)
    }

    fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(self.compiler.compile(&with_provided(self.assignment, sources), &self.class_path()?)?.is_ok())
    }

    fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        run::holders(self.assignment, file, offset)
    }

    fn is_hidden(&self, _: CallableId, _: &Callables) -> bool {
        false
    }

    fn remarks(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn replay(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let own = &self.assignment.operations;
        let read = scripts::read(own, &lines.iter().map(|(_, line)| format!("{line}\n")).collect::<String>());
        // The script may pass an expression that no example has.
        let mut description = own.description.clone();
        let arguments = read.scripts.iter().flatten().flat_map(|(_, step)| &step.arguments);
        description.expressions.extend(arguments.flat_map(Expression::all_in));
        description.imports.extend(read.imports.clone());
        let operations = Operations { description, ..own.clone() };
        let reference = self.solution(&self.assignment.solution.own, &operations, None)?;
        let lines = lines.iter().map(|(number, line)| (*number, line.as_str())).collect();
        Transcript { notation: self.assignment, echo, lines }.of(&read, |script| {
            let mut trace = reference.replay(script)?;
            for (step, seen) in script.iter().zip(&mut trace) {
                seen.outputs.retain(|(place, value)| !own.is_unchanged(step, *place, value));
            }
            Ok(trace)
        })
    }

    fn kit(&self, recorded: Option<Recorded>, _: &Callables) -> Result<Packed> {
        let mut kit = Kit::new(starter::files(self.assignment), &recorded, false)?;
        kit.description = serde_json::to_string(&self.assignment.operations.description)?;
        let provided = self.assignment.tables.provided.keys().cloned().collect();
        Ok(Packed { kit, provided, files: Files::new(), remarks: Vec::new() })
    }

    fn recorded(&self) -> Result<Option<Recorded>> {
        self.assignment.kit.as_ref().map(|kit| kit.answers()).transpose()
    }
}
