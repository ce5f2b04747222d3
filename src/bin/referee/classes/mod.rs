//! Grades C++ classes: whether they build, what they declare, and how they behave.

mod binding;
mod build;
mod cases;
mod combinations;
mod driver;
mod evidence;
mod explain;
mod fault;
mod interface;
mod program;
mod protocol;
mod script;
mod shrink;
mod trial;

use std::collections::BTreeMap;

use anyhow::Result;

use crate::assignment::Assignment;
use crate::cpp::{Compiler, diagnostics};
use crate::intake::Handed;
use crate::record::{Check, Finding, Judgement, Kind};
use crate::sandbox::Sandbox;
use build::{Kit, Problem};

/// Everything that is the same for all submissions.
pub struct Bench<'a> {
    assignment: &'a Assignment,
    sandbox: &'a Sandbox,
    compiler: &'a Compiler<'a>,
    kit: Kit,
    cases: Vec<script::Case>,
}

impl<'a> Bench<'a> {
    pub fn new(assignment: &'a Assignment, sandbox: &'a Sandbox, compiler: &'a Compiler<'a>) -> Result<Self> {
        let (kit, cases) = (Kit::new(compiler, &assignment.flags)?, cases::generate(assignment)?);
        Ok(Self { assignment, sandbox, compiler, kit, cases })
    }

    fn explain(&self, problem: &Problem, handed: &Handed) -> Finding {
        match problem {
            Problem::Compile { errors, .. } => {
                let location = errors[0].location(|file| handed.files.contains_key(file)).cloned();
                Finding::new(format!("does not compile: {}", diagnostics::readable(&errors[0].message))).at(location)
            }
            Problem::Exceeded { unit, limit } => {
                Finding::new(format!("building {unit} went over {}", self.assignment.compile_limits.describe(*limit)))
            }
            Problem::Link(errors) => {
                let undefined = errors.undefined.iter().map(|symbol| format!("undefined reference to {symbol}"));
                let duplicated = errors.duplicated.iter().map(|symbol| format!("multiple definition of {symbol}"));
                let first = undefined.chain(duplicated).next().unwrap_or_default();
                Finding::new(format!("does not link: {}", diagnostics::readable(&first)))
            }
        }
    }

    pub fn grade(&'a self, handed: &Handed) -> Result<Vec<Check>> {
        let assignment = self.assignment;
        let built = match self.compile(&handed.files)? {
            Ok(objects) => self.link(objects)?,
            Err(problem) => Err(problem),
        };
        let absent = handed.absent.values().map(Finding::new);
        let renamed = handed.renamed.iter().map(|(name, used)| Finding::new(format!("{used} must be named {name}")));
        let broken = built.as_ref().err().map(|problem| self.explain(problem, handed));
        let build =
            absent.chain(renamed).chain(broken).next().map_or(Judgement::Passed, |found| Judgement::Failed(0.0, found));
        let mut checks = vec![Check::new(Kind::Build, "files", "all files", assignment.build_points, build)];
        let blocked = |cause: &str| Judgement::Blocked(Finding::new(cause));
        let mut judgements = vec![blocked("the files do not build"); assignment.members.len()];
        if let Ok(program) = built {
            checks.extend(interface::checks(&program.binding, &program.facts()?, &BTreeMap::new()));
            let mut trial = trial::Trial::new(program);
            let (traces, _) = trial.run(&self.cases, false)?;
            trial.learn_spellings(&self.cases, &traces);
            for (evidence, judgement) in evidence::gather(&trial, &self.cases, &traces).iter().zip(&mut judgements) {
                let share = if evidence.is_constant() { 0.0 } else { evidence.accuracy() * assignment.partial_credit };
                *judgement = match shrink::shrink(&trial, &evidence.failures)? {
                    Some(failure) => Judgement::Failed(share, explain::finding(assignment, &failure)),
                    None if evidence.was_tried() => Judgement::Passed,
                    None => blocked("it cannot be called as the assignment declares it"),
                };
            }
        } else {
            let unreadable =
                (0..assignment.classes.len()).map(|id| (id, "the files do not build".to_owned())).collect();
            checks.extend(interface::checks(
                &binding::Binding::new(assignment, BTreeMap::new()),
                &BTreeMap::new(),
                &unreadable,
            ));
        }
        for (member, judgement) in assignment.members.iter().zip(judgements) {
            checks.push(Check::new(Kind::Behaviour, &member.id, &member.subject, member.points, judgement));
        }
        Ok(checks)
    }
}
