//! The solution under verification, and all that `verify` asks of the grader about it.

use anyhow::{Result, bail};

use crate::grader::Grader;
use crate::intake::{Project, Submission};
use crate::points::Points;
use crate::programs::with_sources;
use crate::record::{Check, Kind, Record, Verdict};
use crate::source::Sources;

pub struct Solution<'a, 'h, 'g> {
    pub(super) grader: &'a Grader<'h, 'g>,
    pub(super) project: &'a Project,
    /// The files that are mutated.
    pub(super) sources: Sources,
}

pub(super) fn losses(checks: &[Check]) -> impl Iterator<Item = &Check> {
    checks.iter().filter(|check| check.status != Verdict::Passed)
}

impl<'a, 'h, 'g> Solution<'a, 'h, 'g> {
    /// `project` holds the files of `submission`.
    pub fn new(grader: &'a Grader<'h, 'g>, submission: &Submission, project: &'a Project) -> Result<Self> {
        Ok(Self { grader, project, sources: grader.graded_sources(submission, project)? })
    }

    /// Whether points go to members, so that there is blame to judge.
    pub(super) fn has_members(&self) -> bool {
        self.grader.calls().is_some()
    }

    fn correctness_checks(&self, sources: &Sources) -> Result<Record> {
        let files = with_sources(self.project, sources.clone()).files;
        let mut record = self.grader.grade(&Submission::in_memory("solution", files))?;
        if let Some(cause) = record.error {
            bail!(cause);
        }
        record.checks.retain(|check| check.kind < Kind::Documentation);
        // Beside functions, a mutant is theirs to catch, as it is where it needs no build.
        let is_a_mutant = *sources != self.sources;
        record.checks.retain(|check| !(self.has_members() && is_a_mutant && check.kind == Kind::Scenario));
        Ok(record)
    }

    /// The correctness checks that the solution itself does not pass.
    pub(super) fn faults(&self) -> Result<Vec<String>> {
        let checks = self.correctness_checks(&self.sources)?.checks;
        Ok(losses(&checks).map(|check| format!("{}: {}", check.id, check.finding.message)).collect())
    }

    /// Only grading tells whether a whole program compiles, so this is true of any.
    pub(super) fn compiles(&self, sources: &Sources) -> Result<bool> {
        self.grader.calls().map_or(Ok(true), |calls| calls.backend.compiles(sources))
    }

    /// Its checks of correctness, and whether it differs on open calls.
    pub(super) fn grade_if_it_compiles(&self, sources: &Sources) -> Result<Option<(Vec<Check>, bool)>> {
        // This is asked first, because grading would spend long on repairs.
        if !self.compiles(sources)? {
            return Ok(None);
        }
        let Record { checks, differences, .. } = self.correctness_checks(sources)?;
        if losses(&checks).any(|check| self.is_failed_build(check)) {
            return Ok(None);
        }
        Ok(Some((checks, !differences.is_empty())))
    }

    /// A whole program can lose build points though it was built. It then keeps some, or its output is shown.
    fn is_failed_build(&self, loss: &Check) -> bool {
        loss.kind == Kind::Build && (self.has_members() || loss.finding.actual.is_none() && loss.score == Points::ZERO)
    }
}
