//! A reference that is made of all that the instructor gave: several solutions, and a checker of other answers.

use anyhow::Result;

use super::aspects::in_any_order;
use crate::model::{CallableId, Fault, Observation, Outcome, Run, RunOptions, Step, Subject, Tolerance, Value, refuse};

/// Says whether each of some answers to a call is right.
pub type Checker<'a> = Box<dyn Fn(&[(&Step, &Observation)]) -> Result<Vec<bool>> + Send + Sync + 'a>;

pub struct Solutions<'a> {
    /// The first gives the answers. A call on which another differs is ruled out.
    pub all: Vec<Box<dyn Subject + Send + Sync + 'a>>,
    pub checker: Checker<'a>,
    pub tolerance: f64,
}

impl Solutions<'_> {
    /// A difference in a part of the answer that may be free is no reason to lose the whole call.
    fn agree(&self, first: &Observation, other: &Observation) -> bool {
        let tolerance = Tolerance { relative: self.tolerance, smallest_size: 1.0 };
        let are_alike = |one: &Value, other: &Value| in_any_order(one).is_close(&in_any_order(other), tolerance);
        let leave_the_same =
            || first.outputs.iter().zip(&other.outputs).all(|(one, other)| are_alike(&one.1, &other.1));
        let give_the_same = match (&first.outcome, &other.outcome) {
            (Outcome::Threw(_), Outcome::Threw(_)) | (Outcome::Failed(_), _) => true,
            (Outcome::Returned(Value::Bool(one)), Outcome::Returned(Value::Bool(other))) => {
                one == other && leave_the_same()
            }
            (Outcome::Returned(one), Outcome::Returned(other)) => are_alike(one, other),
            (Outcome::Done, Outcome::Done | Outcome::Returned(_)) => leave_the_same(),
            _ => false,
        };
        give_the_same && first.printed == other.printed && first.written == other.written
    }
}

impl Subject for Solutions<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let mut run = self.all[0].run(scripts, options)?;
        for other in &self.all[1..] {
            for (trace, others) in run.traces.iter_mut().zip(other.run(scripts, options)?.traces) {
                let differs = |at: &usize| others.get(*at).is_none_or(|other| !self.agree(&trace[*at], other));
                if let Some(step) = (0..trace.len()).find(differs) {
                    refuse(trace, step, Fault::RuledOut);
                }
            }
        }
        Ok(run)
    }

    fn accepts(&self, answers: &[(&Step, &Observation)]) -> Result<Vec<bool>> {
        (self.checker)(answers)
    }

    fn has_shared_state(&self) -> bool {
        self.all.iter().any(|solution| solution.has_shared_state())
    }

    fn is_built_in(&self) -> bool {
        self.all[0].is_built_in()
    }

    fn is_pure(&self, callable: CallableId) -> bool {
        self.all[0].is_pure(callable)
    }

    fn is_observer(&self, callable: CallableId) -> bool {
        self.all[0].is_observer(callable)
    }

    fn is_mutator(&self, operation: crate::model::OperationId) -> bool {
        self.all[0].is_mutator(operation)
    }
}
