//! The mutants of a solution as subjects. None needs a build.

use anyhow::Result;

use super::grader::Grader;
use super::outline::Outline;
use super::reference::without_tests;
use super::session::{Role, Session};
use super::student::Student;
use crate::calls::{Mutated, Sources};
use crate::engine::Suite;
use crate::model::Subject;
use crate::source::mutants::{Mutant, apply};

struct Family<'a> {
    grader: &'a Grader<'a>,
    /// All run in its drivers, which import the packages once.
    shared: Session<'a>,
    sources: &'a Sources,
    mutants: &'a [Mutant],
}

impl Grader<'_> {
    pub(super) fn family<'m>(&'m self, sources: &'m Sources, mutants: &'m [Mutant]) -> Result<impl Mutated + 'm> {
        Ok(Family { grader: self, shared: self.session(Role::Student)?, sources, mutants })
    }
}

impl Mutated for Family<'_> {
    fn needs_a_build(&self, _: usize) -> bool {
        false
    }

    fn subject<'s>(&'s self, chosen: &[usize], suite: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>> {
        let assignment = self.grader.interface.assignment;
        let mutants: Vec<&Mutant> = chosen.iter().map(|place| &self.mutants[*place]).collect();
        let modules = without_tests(&apply(&mutants, self.sources), assignment);
        let mut session = self.shared.with(self.shared.connection.for_a_mutant());
        // A slow function would go over a hurried limit with no mutant in it.
        let hurry = &mut session.connection.host.config.hurry;
        *hurry = suite.api.least_share(*hurry as usize) as u32;
        if session.syntax_error(&modules)?.is_some() {
            return Ok(None);
        }
        Ok(Some(Box::new(Student::new(self.grader, session, &modules, &Outline::of(&modules), suite))))
    }
}
