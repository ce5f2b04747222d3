//! The library `pieces` as the reference.

use anyhow::Result;
use index_vec::IndexVec;
use pieces::calls::{self, Session, Statement};

use crate::exit::bad_input;
use crate::languages::cpp::assignment::{ClassAssignment, Member};
use crate::languages::cpp::build::tools::side_by_side;
use crate::languages::cpp::scripts::notation::object_name;
use crate::model::script::Objects;
use crate::model::{
    Api, CallableId, FieldId, Observation, Outcome, Reading, Run, RunOptions, Slot, Step, Subject, Trace, Value,
};

/// A student waits for the answers to a whole suite, so two threads share this many scripts or more.
const MANY_SCRIPTS: usize = 5000;
/// The driver can hold no more.
const MOST_OBJECTS: usize = 256;

pub struct Library<'a> {
    assignment: &'a ClassAssignment,
    api: Api,
    /// The call that reads each field of each object. Making one takes longer than running it.
    getters: IndexVec<Slot, IndexVec<FieldId, Statement>>,
}

fn to_library(value: &Value) -> Option<calls::Argument> {
    Some(calls::Argument::Value(match value {
        Value::Object(slot) => return Some(calls::Argument::Object(object_name(*slot))),
        Value::Int(number) => calls::Value::Int((*number).try_into().ok()?),
        Value::Bool(flag) => calls::Value::Bool(*flag),
        Value::Text(bytes) => calls::Value::Text(bytes.clone()),
        _ => return None,
    }))
}

fn from_library(value: calls::Value) -> Option<Value> {
    Some(match value {
        calls::Value::Int(number) => Value::Int(number.into()),
        calls::Value::Bool(flag) => Value::Bool(flag),
        calls::Value::Text(bytes) => Value::Text(bytes),
        _ => return None,
    })
}

impl<'a> Library<'a> {
    pub fn new(assignment: &'a ClassAssignment) -> Self {
        let api = assignment.api();
        let getters_of = |slot| {
            let names = api.fields.iter().map(|field| assignment.members[field.getter].name.clone());
            names.map(|member| Statement::Call { object: object_name(slot), member, arguments: Vec::new() }).collect()
        };
        let getters = (0..MOST_OBJECTS).map(Slot::new).map(getters_of).collect();
        Self { assignment, api, getters }
    }

    fn refusal(&self, member: &Member, cause: impl std::fmt::Display) -> anyhow::Error {
        bad_input(format!("the built-in reference cannot run {}: {cause}", member.id))
    }

    fn call(&self, session: &mut Session, member: &Member, step: &Step) -> Result<calls::Outcome> {
        let object = step.own_object().map(object_name).unwrap_or_default();
        let arguments: Option<Vec<_>> = step.arguments.iter().map(to_library).collect();
        let arguments = arguments.ok_or_else(|| self.refusal(member, "it has no such values"))?;
        let statement = if member.is_constructor {
            Statement::Construct { class: member.name.clone(), object, arguments }
        } else {
            Statement::Call { object, member: member.name.clone(), arguments }
        };
        session.run(&statement).map_err(|cause| self.refusal(member, cause))
    }

    fn read(&self, session: &mut Session, slot: Slot, field: FieldId) -> Result<Reading> {
        let getter = &self.assignment.members[self.api.fields[field].getter];
        let getters = self.getters.get(slot).ok_or_else(|| self.refusal(getter, "there are too many objects"))?;
        let got = session.run(&getters[field]).map_err(|cause| self.refusal(getter, cause))?;
        Ok(Reading { slot, field, value: got.returned.and_then(from_library) })
    }

    /// Whether a ruling accepts any result from the step, in the state that the one `before` it left.
    fn is_unspecified(&self, member: &Member, step: &Step, before: Option<&Observation>) -> bool {
        member.ungraded_states.iter().any(|conditions| {
            conditions.iter().all(|condition| {
                let reading =
                    before.zip(step.receiver).and_then(|(before, slot)| before.reading(slot, condition.field));
                reading.is_some_and(|reading| reading.value.as_ref() == Some(&condition.value)) == condition.equal
            })
        })
    }

    pub fn trace(&self, script: &[Step]) -> Result<Trace> {
        let mut session = Session::default();
        let mut objects = Objects::default();
        let mut trace = Trace::with_capacity(script.len());
        for step in script {
            let member = &self.assignment.members[step.callable(&self.api)];
            let done = self.call(&mut session, member, step)?;
            let mut observation = Observation { printed: done.printed.into_bytes(), ..Observation::default() };
            if self.is_unspecified(member, step, trace.last()) {
                observation.outcome = Outcome::Unspecified;
            } else if let Some(value) = done.returned.and_then(from_library) {
                observation.outcome = Outcome::Returned(value);
            }
            objects.apply(&self.api, step);
            for (slot, r#type) in objects.all() {
                // The library changes no object but the one that is called.
                let unchanged = trace.last().filter(|_| step.own_object() != Some(slot));
                observation.fields.reserve_exact(self.api.fields_of[r#type].len());
                for &field in &self.api.fields_of[r#type] {
                    observation.fields.push(match unchanged.and_then(|before| before.reading(slot, field)) {
                        Some(reading) => reading.clone(),
                        None => self.read(&mut session, slot, field)?,
                    });
                }
            }
            trace.push(observation);
        }
        Ok(trace)
    }

    fn traces(&self, scripts: &[&[Step]]) -> Result<Vec<Trace>> {
        scripts.iter().map(|script| self.trace(script)).collect()
    }
}

impl Subject for Library<'_> {
    fn run(&self, scripts: &[&[Step]], _: &RunOptions) -> Result<Run> {
        if scripts.len() < MANY_SCRIPTS {
            return Ok(Run { traces: self.traces(scripts)?, stopped_by: None });
        }
        let (first, second) = scripts.split_at(scripts.len() / 2);
        let (first, second) = side_by_side(|| self.traces(first), || self.traces(second));
        Ok(Run { traces: first?.into_iter().chain(second?).collect(), stopped_by: None })
    }

    fn is_observer(&self, callable: CallableId) -> bool {
        self.assignment.members[callable].is_const
    }

    fn is_built_in(&self) -> bool {
        true
    }
}
