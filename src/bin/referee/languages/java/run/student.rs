//! A student's classes, as a subject of the engine.

use std::rc::Rc;

use anyhow::Result;

use super::super::build::Program;
use super::super::grader::Grader;
use super::session::{Role, Session};
use super::trace::is_deliberate;
use super::{facts, substitute};
use crate::calls::{Code, Noise};
use crate::driver::{Exception, Reply, Setup};
use crate::engine::Suite;
use crate::model::{AllSourceFacts, Callables, Fault, Outcome, Run, RunOptions, Step, Subject};

pub struct Student<'a> {
    grader: &'a Grader<'a>,
    session: Session<'a>,
    setup: Setup,
    pub program: Program,
    suite: &'a Suite,
    facts: Rc<AllSourceFacts>,
    pub noise: Noise<'a>,
}

impl<'a> Student<'a> {
    pub fn new(grader: &'a Grader<'a>, session: Session<'a>, program: Program, suite: &'a Suite) -> Self {
        let (setup, facts) = (session.setup(&program), Rc::new(facts::of(grader.assignment, &program)));
        Self { grader, session, setup, program, suite, facts, noise: Noise::new(suite) }
    }

    pub fn last_reply(&self, script: &[Step]) -> Result<Reply> {
        self.session.connection.last_reply(self, script, true)
    }
}

impl Code for Student<'_> {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn is_example(&self, script: &[Step], step: &Step) -> bool {
        self.session.role == Role::Mutant && self.grader.assignment.is_example(script, step)
    }

    fn on_exception(&self, _: &Step, thrown: &Exception) -> Outcome {
        // What a list or a parser throws will do too, if it is of a class that the solution throws.
        let is_known = |class: &String| {
            !["Exception", "RuntimeException"].contains(&class.as_str())
                && self.grader.thrown(self.suite).contains(class)
        };
        match thrown.fault {
            Fault::Uncaught(_)
                if is_deliberate(thrown, &self.program.outline) || thrown.classes.iter().any(is_known) =>
            {
                Outcome::Threw(thrown.class().to_owned())
            }
            _ => Outcome::Failed(thrown.fault.clone()),
        }
    }

    fn noise(&self) -> Option<&Noise<'_>> {
        Some(&self.noise)
    }
}

impl Subject for Student<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        Ok(Run { traces: self.session.connection.run(self, scripts, options)?, stopped_by: None })
    }

    fn source_facts(&self) -> Option<&AllSourceFacts> {
        Some(&self.facts)
    }

    fn substituted(&self, callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        let assignment = self.grader.assignment;
        let Some(sources) = substitute::sources(assignment, &self.program, callables) else { return Ok(None) };
        let Ok(program) = self.grader.compile(&sources, &assignment.operations.description, None)? else {
            return Ok(None);
        };
        let session = Session { connection: self.session.connection.apart(), ..self.session };
        let (setup, facts, noise) = (session.setup(&program), Rc::clone(&self.facts), Noise::new(self.suite));
        Ok(Some(Box::new(Student { setup, session, program, facts, noise, ..*self })))
    }

    fn is_out_of_time(&self) -> bool {
        self.session.connection.budget.is_spent()
    }
}
