//! Grades C++ classes: whether they build, what they declare, and how they behave.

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
mod mend;
mod program;
mod protocol;
mod reliance;
mod script;
mod shrink;
mod stand_in;
mod trial;

use std::collections::BTreeMap;
use std::ops::Deref;

use anyhow::Result;

use crate::assignment::ClassAssignment;
use crate::cpp::Compiler;
use crate::intake::Handed;
use crate::record::{Check, Finding, Judgement, Kind, Location};
use crate::sandbox::Sandbox;
use binding::Binding;
use budget::Budget;
use build::Kit;

/// Everything that is the same for all submissions.
pub struct Rig<'a> {
    assignment: &'a ClassAssignment,
    sandbox: &'a Sandbox,
    compiler: &'a Compiler<'a>,
    kit: Kit,
    cases: Vec<script::Case>,
    solution: Binding<'a>,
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
    pub fn new(assignment: &'a ClassAssignment, sandbox: &'a Sandbox, compiler: &'a Compiler<'a>) -> Result<Self> {
        let (kit, cases) = (Kit::new(compiler, &assignment.flags)?, cases::generate(assignment)?);
        Ok(Self {
            assignment,
            sandbox,
            compiler,
            kit,
            cases,
            solution: Binding::new(assignment, assignment.solution.clone()),
        })
    }

    pub fn grade(&self, handed: &Handed) -> Result<Correctness> {
        Bench { rig: self, budget: Budget::new(self.assignment.budget_seconds) }.grade(handed)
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
            warnings = self.warnings(&handed.files, &mended.sources)?;
            let facts = program.facts()?;
            checks.extend(interface::checks(&program.binding, &facts, &mended));
            self.judge(&mended, program, &facts)?
        } else {
            const CAUSE: &str = "the files do not build";
            mended.unreadable = (0..assignment.classes.len()).map(|id| (id, CAUSE.to_owned())).collect();
            checks.extend(interface::checks(&self.solution, &BTreeMap::new(), &mended));
            vec![Judgement::Blocked(Finding::new(CAUSE)); assignment.members.len()]
        };
        for (member, judgement) in assignment.members.iter().zip(judgements) {
            checks.push(Check::new(Kind::Behaviour, &member.id, &member.subject, member.points, judgement));
        }
        Ok(Correctness { checks, warnings })
    }
}
