//! The mutants of a solution as subjects. None needs a build.

use anyhow::Result;

use super::grader::Grader;
use super::outline::Outline;
use super::reference::without_tests;
use super::session::{Role, Session};
use super::student::Student;
use crate::calls::{Mutated, SECONDS_PER_MUTANT, Sources};
use crate::driver::Budget;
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
        let mut session = self.shared.apart();
        session.host = self.shared.host.sharing_drivers();
        // A slow function would go over a hurried limit with no mutant in it.
        session.host.config.hurry = suite.api.least_share(session.host.config.hurry as usize) as u32;
        session.budget = Budget::new(SECONDS_PER_MUTANT).into();
        if session.syntax_error(&modules)?.is_some() {
            return Ok(None);
        }
        Ok(Some(Box::new(Student::new(self.grader, session, &modules, &Outline::of(&modules), suite))))
    }
}
