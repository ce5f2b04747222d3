//! Grades C++ classes: whether they build, what they declare, and how they behave.

mod baseline;
mod binding;
mod blame;
mod budget;
mod build;
mod cases;
mod combinations;
mod driver;
mod evidence;
mod explain;
mod fault;
mod hearing;
mod interface;
mod kit;
mod library;
mod mend;
mod oracle;
mod program;
mod protocol;
mod reliance;
mod script;
mod shrink;
mod stand_in;
mod suspects;
mod trial;
mod walks;
mod warnings;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::Result;

use crate::assignment::{ClassAssignment, MemberId, Reference};
use crate::cache::{Cache, Key};
use crate::cpp::{Compiler, Sources};
use crate::exit;
use crate::intake::Handed;
use crate::points::Points;
use crate::record::{Check, Finding, Judgement, Kind, Location};
use crate::sandbox::Sandbox;
use binding::Binding;
use budget::Budget;
use interface::Facts;
use kit::Kit;
use script::Case;

type Members = BTreeSet<MemberId>;

/// How files are compiled. The marks are the same.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BuildMode {
    /// Each on its own, with no shortcut.
    Plain,
    /// Each on its own, after a precompiled header where there is one for it.
    #[default]
    Fast,
}

#[derive(Clone, Copy, Default)]
pub struct BuildOptions {
    pub mode: BuildMode,
    /// The units of one submission are compiled on every core, because no other submission needs them.
    pub is_side_by_side: bool,
}

/// Everything that is the same for all submissions.
pub struct Rig<'a> {
    assignment: &'a ClassAssignment,
    sandbox: &'a Sandbox,
    compiler: &'a Compiler<'a>,
    kit: Kit,
    build: BuildOptions,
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

/// The rig at work on one submission.
struct Bench<'a> {
    rig: &'a Rig<'a>,
    budget: Budget,
}

impl<'a> Deref for Bench<'a> {
    type Target = Rig<'a>;

    fn deref(&self) -> &Rig<'a> {
        self.rig
    }
}

impl<'a> Rig<'a> {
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
        let (kit, solution) = (Kit::new(compiler, assignment)?, Binding::new(assignment, assignment.solution.clone()));
        let (sandbox, cache) = (compiler.sandbox, compiler.cache);
        let rig = Self {
            assignment,
            sandbox,
            cache,
            identity,
            compiler,
            kit,
            build,
            cases,
            solution,
            oracle: None,
            left_out: Vec::new(),
        };
        if assignment.reference == Reference::Library {
            return Ok(rig);
        }
        let (oracle, (cases, left_out)) = {
            let bench = rig.bench();
            let mut oracle = bench.build_oracle()?;
            let derived = bench.derive_cases(&mut oracle)?;
            (oracle, derived)
        };
        Ok(Self {
            cases: Arc::new(Ok(cases).into()),
            oracle: Some(oracle),
            left_out: oracle::describe(assignment, &left_out),
            ..rig
        })
    }

    fn cases(&self) -> Result<&[Case]> {
        self.cases.get_or_init(|| cases::generate(self.assignment)).as_deref().map_err(exit::again)
    }

    fn bench(&self) -> Bench<'_> {
        Bench { rig: self, budget: Budget::new(self.assignment.budget_seconds) }
    }

    pub fn grade(&self, handed: &Handed) -> Result<Correctness> {
        self.bench().grade(handed)
    }

    /// Whether the files compile as they stand.
    pub fn compiles(&self, sources: &Sources) -> Result<bool> {
        Ok(self.bench().compile(sources)?.is_ok())
    }

    /// What is not tried, in words, and the members that no case calls.
    pub fn gaps(&self) -> Result<(Vec<String>, Vec<MemberId>)> {
        let cases = self.cases()?;
        let (members, is_called) = (&self.assignment.members, |id: &MemberId| {
            cases.iter().flat_map(|case| &case.steps).any(|step| step.member == *id)
        });
        let untried: Vec<_> = (0..members.len()).filter(|id| !is_called(id)).collect();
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

impl<'a> Bench<'a> {
    fn grade(&'a self, handed: &Handed) -> Result<Correctness> {
        let assignment = self.assignment;
        let (mut mended, program) = self.mend(handed)?;
        let mut checks = vec![match mended.build_finding() {
            None => Check::new(Kind::Build, "files", "all files", assignment.build_points, Judgement::Passed),
            Some(finding) => {
                let named = assignment.files().into_iter().find(|file| finding.message.contains(file));
                let file = finding
                    .locations
                    .first()
                    .map(|place| place.file.as_str())
                    .or(named)
                    .unwrap_or("all files")
                    .to_owned();
                Check::new(Kind::Build, "files", &file, assignment.build_points, Judgement::Failed(0.0, finding))
            }
        }];
        let mut warnings = Vec::new();
        let judgements = if let Some(program) = program {
            let built = if mended.faults.is_empty() { &handed.files } else { &mended.sources };
            warnings = self.warnings(&handed.files, built)?;
            let facts = program.facts()?;
            checks.extend(interface::checks(&program.binding, &self.solution, &facts, &mended));
            if self.oracle.is_some() {
                self.judge_from_outside(&mended, program)?
            } else {
                self.judge(&mended, program, &facts.values)?
            }
        } else {
            const CAUSE: &str = "the files do not build";
            mended.unreadable = (0..assignment.classes.len()).map(|id| (id, CAUSE.to_owned())).collect();
            checks.extend(interface::checks(&self.solution, &self.solution, &Facts::default(), &mended));
            vec![Judgement::Blocked(Finding::new(CAUSE)); assignment.members.len()]
        };
        for (member, judgement) in assignment
            .members
            .iter()
            .zip(judgements)
            .filter(|(member, _)| self.oracle.is_none() || member.points > Points::ZERO)
        {
            checks.push(Check::new(Kind::Behaviour, &member.id, &member.subject, member.points, judgement));
        }
        Ok(Correctness { checks, warnings })
    }
}
