//! The seam between the engine and whatever runs code.
//!
//! The engine never builds, parses or starts anything. It hands scripts to two subjects, the reference and the
//! student's work, and compares their traces. A subject is told what to call and never what to expect, so a student's
//! process cannot learn an answer.
//!
//! Running scripts is all that a subject must do. What it can tell of its source, and a copy of itself with some of the
//! solution's definitions, make the blame surer where they are to be had.

use std::collections::BTreeSet;

use anyhow::Result;
use index_vec::IndexVec;

use super::{CallableId, Callables, Fault, Observation, Step, Trace};

pub trait Subject {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run>;

    /// For a reference: whether the instructor's checker takes each of these answers to a call.
    fn accepts(&self, answers: &[(&Step, &Observation)]) -> Result<Vec<bool>> {
        Ok(vec![false; answers.len()])
    }

    /// What the source says of each callable.
    fn source_facts(&self) -> Option<&AllSourceFacts> {
        None
    }

    /// The same work with the solution's definitions of `callables`, if they can be made to fit.
    fn substituted(&self, _callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        Ok(None)
    }

    /// Whether its objects hold nothing but the prescribed fields.
    fn has_only_prescribed_fields(&self) -> bool {
        false
    }

    /// Whether it is known to keep state outside its objects, so that each script needs a fresh start.
    fn has_shared_state(&self) -> bool {
        false
    }

    /// For a reference: whether it is part of the grader. Then anyone may read it, and it does the same on every run.
    fn is_built_in(&self) -> bool {
        false
    }

    /// Whether a function on no object is known to change nothing that a later call could see.
    fn is_pure(&self, _callable: CallableId) -> bool {
        false
    }

    /// The same for a method.
    fn is_observer(&self, _callable: CallableId) -> bool {
        false
    }

    /// Whether an operation is known to change its object.
    fn is_mutator(&self, _operation: super::OperationId) -> bool {
        false
    }

    fn is_out_of_time(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
pub struct RunOptions {
    /// No script may be disturbed by what an earlier one left behind.
    pub is_isolated: bool,
    /// A callable is called again however often it has crashed.
    pub is_persistent: bool,
    /// A call is stopped after a fraction of its time, which is enough to see that an endless loop is still there.
    pub is_hurried: bool,
    /// These create their objects in memory that holds zeros. The others find a pattern there that no field should have.
    pub zeroed: Callables,
}

pub struct Run {
    /// There is one for each script.
    pub traces: Vec<Trace>,
    /// What stopped the run as a whole.
    pub stopped_by: Option<Fault>,
}

pub type AllSourceFacts = IndexVec<CallableId, SourceFacts>;

/// What a callable's code may reach, through its helpers and callees too.
#[derive(Clone, Debug, Default)]
pub struct SourceFacts {
    pub calls: Callables,
    /// The student's own functions. Their names, like those of the fields, are only ever compared with each other.
    pub helpers: BTreeSet<String>,
    pub fields: BTreeSet<String>,
    /// The numbers and pointers of its object that a constructor gives no value.
    pub leaves_unset: BTreeSet<String>,
    pub body: Body,
    /// But for its names it is the solution's code, on fields that match the solution's.
    pub equals_solution: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Body {
    /// It uses no field, parameter or function.
    Stub,
    /// It returns a field, and does nothing else.
    PlainGetter,
    #[default]
    Logic,
}
