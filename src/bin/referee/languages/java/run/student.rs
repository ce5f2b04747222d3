//! A student's classes, as a subject of the engine.

use std::rc::Rc;

use anyhow::Result;

use super::super::build::Program;
use super::super::grader::Grader;
use super::session::{Role, Session};
use super::trace::is_deliberate;
use super::{facts, substitute};
use crate::calls::Noise;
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
    pub noise: Noise,
}

impl<'a> Student<'a> {
    pub fn new(grader: &'a Grader<'a>, session: Session<'a>, program: Program, suite: &'a Suite) -> Self {
        let (setup, facts) = (session.setup(&program), Rc::new(facts::of(grader.assignment, &program)));
        Self { grader, session, setup, program, suite, facts, noise: Noise::default() }
    }

    fn on_exception(&self, thrown: &Exception) -> Outcome {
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

    pub fn replies(&self, script: &[Step], is_hurried: bool) -> Result<Vec<Reply>> {
        let Session { operations, host, budget, .. } = &self.session;
        let options = RunOptions { is_hurried, ..RunOptions::default() };
        Ok(host.run_first(&self.setup, &[&operations.calls(script, |_| false)], &options, budget)?.concat())
    }
}

impl Subject for Student<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let Session { operations, host, budget, role } = &self.session;
        let is_example = |script, step: &Step| *role == Role::Mutant && self.grader.assignment.is_example(script, step);
        let cases: Vec<_> =
            scripts.iter().map(|script| operations.calls(script, |step| is_example(script, step))).collect();
        let answered = host.run_all(&self.setup, &cases, options, budget)?;
        let trace = |(script, replies): (&&[Step], Option<Vec<Reply>>)| {
            let Some(replies) = replies else { return Vec::new() };
            for (index, (step, reply)) in script.iter().zip(&replies).enumerate() {
                let member = operations.member(step.operation);
                // A prompt may be printed on a line of its own.
                if !reply.printed.is_empty() && !member.prints && !member.is_typed_to {
                    self.noise.note(self.suite, script, index, &reply.printed);
                }
            }
            operations.trace(script, replies, |_, thrown| self.on_exception(thrown))
        };
        Ok(Run { traces: scripts.iter().zip(answered).map(trace).collect(), stopped_by: None })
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
        let (session, facts) = (self.session.apart(), Rc::clone(&self.facts));
        Ok(Some(Box::new(Student {
            setup: session.setup(&program),
            session,
            program,
            facts,
            noise: Noise::default(),
            ..*self
        })))
    }

    fn is_out_of_time(&self) -> bool {
        self.session.budget.is_spent()
    }
}
