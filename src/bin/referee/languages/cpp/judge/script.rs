//! Scripts of calls, and what the reference does for each call.

use crate::assignment::{CallableId, ClassAssignment, ClassId, FieldId, Value};

/// Objects are numbered in the order in which a script constructs them.
pub type Slot = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    Value(Value),
    Object(Slot),
}

/// A constructor or a method, with every one of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub slot: Slot,
    /// The class of the object, which may derive from the member's.
    pub class: ClassId,
    pub member: CallableId,
    pub arguments: Vec<Passed>,
}

/// The value of one field of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub slot: Slot,
    pub class: ClassId,
    pub field: FieldId,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub struct Expectation {
    pub printed: Vec<u8>,
    pub returned: Option<Value>,
    /// False where a ruling accepts any result.
    pub graded: bool,
    /// Every field of every object, after the step.
    pub state: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub steps: Vec<Step>,
    pub expected: Vec<Expectation>,
    /// The member that the last step is there to try. A random sequence has none.
    pub subject: Option<CallableId>,
}

pub fn object_name(slot: Slot) -> String {
    char::from(b'a' + slot as u8).to_string()
}

pub fn value_in(state: &[Reading], slot: Slot, field: FieldId) -> Option<&Value> {
    state.iter().find(|reading| reading.slot == slot && reading.field == field).map(|reading| &reading.value)
}

impl Step {
    /// The call that shows a field.
    pub fn getter(assignment: &ClassAssignment, slot: Slot, class: ClassId, field: FieldId) -> Self {
        Self { slot, class, member: assignment.fields[field].getter, arguments: Vec::new() }
    }

    /// The step as a C++ statement.
    pub fn code(&self, assignment: &ClassAssignment) -> String {
        let (member, object) = (&assignment.members[self.member], object_name(self.slot));
        let argument = |passed: &Passed| match passed {
            Passed::Value(value) => value.to_string(),
            Passed::Object(slot) => object_name(*slot),
        };
        let (name, list) = (&member.name, self.arguments.iter().map(argument).collect::<Vec<_>>().join(", "));
        match member.infix() {
            Some(symbol) => format!("{object} {symbol} {list};"),
            // With parentheses it would declare a function.
            None if member.is_constructor && list.is_empty() => format!("{name} {object};"),
            None if member.is_constructor => format!("{name} {object}({list});"),
            None if member.is_static => format!("{}({list});", member.subject),
            None => format!("{object}.{name}({list});"),
        }
    }
}

/// The script as `referee replay` and C++ both read it.
pub fn render(assignment: &ClassAssignment, steps: &[Step]) -> String {
    steps.iter().map(|step| format!("{}\n", step.code(assignment))).collect()
}
