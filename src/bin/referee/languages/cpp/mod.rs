//! Grades C++ classes: whether they build, what they declare, and how they behave.

mod binding;
mod budget;
mod build;
mod driver;
mod interface;
mod judge;
pub mod mutants;
mod repair;
pub mod style;
pub mod syntax;
pub mod toolchain;
mod tools;
mod warnings;

use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::Result;

use crate::assignment::{CallableId, ClassAssignment, FieldId, Reference, Value};
use crate::cache::{Cache, Key};
use crate::exit;
use crate::intake::SubmittedFiles;
use crate::points::Points;
use crate::record::{Check, Finding, Judgement, Kind, Location};
use crate::sandbox::Sandbox;
use binding::Binding;
use build::{Builder, Executable};
use interface::Facts;
use judge::program::Program;
use judge::script::{Case, Step, value_in};
use judge::{cases, oracle};
use repair::{Repaired, RunChecks};
use syntax::Sources;
use toolchain::Compiler;
use tools::BuildTools;
pub use tools::{BuildMode, BuildOptions};

/// Everything that is the same for all submissions.
pub struct Grader<'a> {
    assignment: &'a ClassAssignment,
    sandbox: &'a Sandbox,
    tools: BuildTools<'a>,
    cases: Arc<OnceLock<Result<Vec<Case>>>>,
    cache: &'a Cache,
    identity: Key,
    solution: Binding<'a>,
    /// Present when the solution is the reference.
    oracle: Option<oracle::Oracle>,
    /// The calls that the solution cannot answer, in words.
    left_out: Vec<String>,
}

pub struct Correctness {
    pub checks: Vec<Check>,
    /// What the course's flags warn of.
    pub warnings: Vec<Location>,
}

/// The grader at work on one submission.
struct SubmissionRun<'a> {
    grader: &'a Grader<'a>,
    assignment: &'a ClassAssignment,
    builder: Builder<'a>,
}

impl<'a> Grader<'a> {
    /// `identity` stands for the assignment and the grader in the cache.
    pub fn new(
        assignment: &'a Arc<ClassAssignment>,
        compiler: &'a Compiler<'a>,
        identity: Key,
        build: BuildOptions,
    ) -> Result<Self> {
        let cases = Arc::new(OnceLock::new());
        if assignment.reference == Reference::Library {
            // Made while the compiler works. Nothing waits for them if a run is already known to be flawless.
            let (assignment, cases) = (Arc::clone(assignment), Arc::clone(&cases));
            let _ = thread::Builder::new().spawn(move || _ = cases.get_or_init(|| cases::generate(&assignment)));
        }
        let tools = BuildTools::new(compiler, &assignment.flags, build)?;
        let solution = Binding::new(assignment, assignment.solution.clone());
        let (sandbox, cache) = (compiler.sandbox, compiler.cache);
        let grader =
            Self { assignment, sandbox, cache, identity, tools, cases, solution, oracle: None, left_out: Vec::new() };
        if assignment.reference == Reference::Library {
            return Ok(grader);
        }
        let (oracle, (cases, left_out)) = {
            let submission = grader.start_run();
            let mut oracle = submission.build_oracle()?;
            let derived = submission.derive_cases(&mut oracle)?;
            (oracle, derived)
        };
        Ok(Self {
            cases: Arc::new(Ok(cases).into()),
            oracle: Some(oracle),
            left_out: oracle::describe(assignment, &left_out),
            ..grader
        })
    }

    fn cases(&self) -> Result<&[Case]> {
        self.cases.get_or_init(|| cases::generate(self.assignment)).as_deref().map_err(exit::again)
    }

    fn start_run(&self) -> SubmissionRun<'_> {
        SubmissionRun { grader: self, assignment: self.assignment, builder: Builder::new(self.assignment, &self.tools) }
    }

    pub fn grade(&self, submitted: &SubmittedFiles) -> Result<Correctness> {
        self.start_run().grade(submitted)
    }

    /// Whether the files compile as they stand.
    pub fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(self.start_run().builder.compile(sources)?.is_ok())
    }

    /// What is not tried, in words, and the members that no case calls.
    pub fn gaps(&self) -> Result<(Vec<String>, Vec<CallableId>)> {
        let cases = self.cases()?;
        let (members, is_called) = (&self.assignment.members, |id: &CallableId| {
            cases.iter().flat_map(|case| &case.steps).any(|step| step.member == *id)
        });
        let untried: Vec<_> = members.indices().filter(|id| !is_called(id)).collect();
        let with_code = untried.iter().filter(|&&id| self.solution.definition(id).is_some());
        let lines =
            with_code.map(|&id| format!("No case calls {}, so only its declaration can be graded.", members[id].id));
        Ok((self.left_out.iter().cloned().chain(lines).collect(), untried))
    }

    /// The subjects that may fairly pay for a fault at a place in the solution: the member that holds it, or else
    /// those that use the helper, the constant or the variable that does.
    pub fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        self.solution.holders(file, offset)
    }
}

fn build_check(assignment: &ClassAssignment, repaired: &Repaired) -> Check {
    let (file, judgement) = match repaired.build_fault() {
        Some(fault) => (fault.file, Judgement::Failed(0.0, fault.finding)),
        None => (None, Judgement::Passed),
    };
    Check::new(Kind::Build, "files", file.as_deref().unwrap_or("all files"), assignment.build_points, judgement)
}

impl<'a> SubmissionRun<'a> {
    fn grade(&'a self, submitted: &SubmittedFiles) -> Result<Correctness> {
        let assignment = self.assignment;
        let (mut repaired, executable) = self.builder.repair(submitted, self)?;
        let mut checks = vec![build_check(assignment, &repaired)];
        let mut warnings = Vec::new();
        let judgements = if let Some(executable) = executable {
            let program = Program::new(self, executable);
            let built = if repaired.faults.is_empty() { &submitted.files } else { &repaired.sources };
            warnings = self.builder.warnings(&submitted.files, built)?;
            let facts = program.facts()?;
            checks.extend(interface::checks(&program.binding, &self.grader.solution, &facts, &repaired));
            if self.grader.oracle.is_some() {
                self.judge_from_outside(&repaired, program)?
            } else {
                self.judge(&repaired, program, &facts.values)?
            }
        } else {
            const CAUSE: &str = "the files do not build";
            repaired.unreadable = assignment.classes.indices().map(|id| (id, CAUSE.to_owned())).collect();
            checks.extend(interface::checks(
                &self.grader.solution,
                &self.grader.solution,
                &Facts::default(),
                &repaired,
            ));
            vec![Judgement::Blocked(Finding::new(CAUSE)); assignment.members.len()]
        };
        for (member, judgement) in assignment
            .members
            .iter()
            .zip(judgements)
            .filter(|(member, _)| self.grader.oracle.is_none() || member.points > Points::ZERO)
        {
            checks.push(Check::new(Kind::Behaviour, &member.id, &member.subject, member.points, judgement));
        }
        Ok(Correctness { checks, warnings })
    }
}

impl RunChecks for SubmissionRun<'_> {
    fn failure_to_start(&self, executable: &Executable<'_>) -> Result<Option<String>> {
        Program::new(self, executable.clone()).failure_to_start()
    }

    fn initial_value(&self, field: FieldId) -> Option<Value> {
        let assignment = self.assignment;
        let class = assignment.fields[field].class;
        let member = assignment.constructors_of(class).find(|&id| assignment.members[id].parameters.is_empty())?;
        let made = Case::new(assignment, vec![Step { slot: 0, class, member, arguments: Vec::new() }], None).ok()?;
        value_in(&made.expected[0].state, 0, field).cloned()
    }
}
