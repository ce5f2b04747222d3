//! The mutants of a solution as subjects. None needs a build.

use std::rc::Rc;

use anyhow::Result;

use super::grader::Grader;
use super::outline::Outline;
use super::reference::without_tests;
use super::session::Session;
use super::student::{Machine, Student};
use crate::calls::{Mutated, Sources};
use crate::engine::Suite;
use crate::model::Subject;
use crate::source::mutants::{Mutant, apply};

pub struct Family<'a> {
    pub grader: &'a Grader<'a>,
    pub sources: &'a Sources,
    pub mutants: &'a [Mutant],
}

impl Mutated for Family<'_> {
    fn needs_a_build(&self, _: usize) -> bool {
        false
    }

    fn subject<'s>(&'s self, chosen: &[usize], suite: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>> {
        let assignment = self.grader.interface.assignment;
        let mutants: Vec<&Mutant> = chosen.iter().map(|place| &self.mutants[*place]).collect();
        let modules = without_tests(&apply(&mutants, self.sources), assignment);
        let mut session = Session::new(self.grader.host, assignment.provided.clone(), 0);
        if session.load(&self.grader.loaded(&modules))?.is_some() {
            return Ok(None);
        }
        let machine = Rc::new(Machine::new(session, assignment.budget_seconds));
        Ok(Some(Box::new(Student::new(self.grader, machine, &modules, &Outline::of(&modules), suite))))
    }
}
