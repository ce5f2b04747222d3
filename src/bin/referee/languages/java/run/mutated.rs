//! The mutants of a solution as subjects. The running compiler makes each in less time than its tests take.

use anyhow::Result;

use super::super::build::files::with_provided;
use super::super::grader::Grader;
use super::session::Session;
use super::student::Student;
use crate::calls::{Mutated, Sources};
use crate::engine::Suite;
use crate::model::Subject;
use crate::source::mutants::{Mutant, apply};

pub struct Family<'a> {
    pub grader: &'a Grader<'a>,
    /// Its JVMs serve them all.
    pub session: Session<'a>,
    pub sources: &'a Sources,
    pub mutants: &'a [Mutant],
}

impl Mutated for Family<'_> {
    fn needs_a_build(&self, _: usize) -> bool {
        false
    }

    fn subject<'s>(&'s self, chosen: &[usize], suite: &'s Suite) -> Result<Option<Box<dyn Subject + 's>>> {
        let assignment = self.grader.assignment;
        let mutants: Vec<&Mutant> = chosen.iter().map(|place| &self.mutants[*place]).collect();
        let sources = with_provided(assignment, &apply(&mutants, self.sources));
        let Ok(program) = self.grader.compile(&sources, &assignment.operations.description, None)? else {
            return Ok(None);
        };
        let session = Session { connection: self.session.connection.for_a_mutant(), ..self.session };
        Ok(Some(Box::new(Student::new(self.grader, session, program, suite))))
    }
}
