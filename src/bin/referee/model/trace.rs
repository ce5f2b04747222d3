//! What the steps of a script did.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Fault, FieldId, Slot, Step, TraitId, Value};

/// It is shorter than its script when a step failed, or could not be made.
pub type Trace = Vec<Observation>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    pub outcome: Outcome,
    /// The classes from which its exception derives.
    #[serde(skip)]
    pub bases: Vec<String>,
    pub printed: Vec<u8>,
    /// What it asked for each line that it read, one to a line. They are no part of its answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<u8>,
    /// What the arguments that the callee may change hold afterwards, each with its place.
    pub outputs: Vec<(usize, Value)>,
    /// What each file that it wrote to holds afterwards, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub written: BTreeMap<String, Vec<u8>>,
    /// It returned a list whose rows are all one list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_twin_rows: bool,
    /// The prescribed fields of every object, as far as they can be read.
    pub fields: Vec<Reading>,
    /// How many blocks of memory it left behind that nothing points to. Those of its arguments may be among them.
    pub leaked: u32,
    /// Numbers for the code that it ran, and for how it went there. Only a subject that is built to tell has any.
    pub reached: Vec<u32>,
    /// Those of the call. Only the reference's answers have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<TraitId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Outcome {
    /// It came back with no value.
    #[default]
    Done,
    Returned(Value),
    /// With the exception's type.
    Threw(String),
    Failed(Fault),
    /// The reference accepts anything here.
    Unspecified,
    /// The student's declaration has no such result. That is charged once, and not on every call.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub slot: Slot,
    pub field: FieldId,
    /// There is none if the field was never set.
    pub value: Option<Value>,
}

impl Outcome {
    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Returned(value) = self { Some(value) } else { None }
    }

    /// Whether a call that is to create an object has given none.
    pub fn gives_no_object(&self) -> bool {
        matches!(self, Self::Threw(_) | Self::Failed(_) | Self::Returned(Value::Null))
    }
}

impl Observation {
    pub fn of(outcome: Outcome) -> Self {
        Self { outcome, ..Self::default() }
    }

    pub fn reading(&self, slot: Slot, field: FieldId) -> Option<&Reading> {
        self.fields.iter().find(|reading| reading.slot == slot && reading.field == field)
    }

    /// How the call ended, what it printed, and what it left in its arguments.
    pub fn answer(&self) -> (&Outcome, &[u8], &[(usize, Value)]) {
        (&self.outcome, &self.printed, &self.outputs)
    }

    /// What `step` left in those of its arguments that it changed.
    pub fn changed_outputs(&self, step: &Step) -> Vec<&Value> {
        self.outputs.iter().filter(|(place, after)| step.arguments[*place] != *after).map(|(_, after)| after).collect()
    }

    /// Whether two runs of a call did the same.
    pub fn is_same(&self, other: &Self) -> bool {
        self.answer() == other.answer()
            && (&self.prompts, &self.written, &self.fields) == (&other.prompts, &other.written, &other.fields)
            && self.leaked == other.leaked
    }

    /// Whether a caller would see anything of it.
    pub fn shows_something(&self) -> bool {
        self.outcome != Outcome::Done
            || !self.printed.is_empty()
            || !self.outputs.is_empty()
            || !self.written.is_empty()
    }
}

/// Ends a reference's trace at a step for which it is to have no answer.
pub fn refuse(trace: &mut Trace, step: usize, cause: Fault) {
    trace.truncate(step);
    trace.push(Observation::of(Outcome::Failed(cause)));
}
