//! Scripts of calls, and what the reference does for each call.

use anyhow::Result;
use pieces::calls::{Argument, Session, Statement, Value};

use crate::assignment::{ClassAssignment, ClassId, FieldId, MemberId};
use crate::exit::bad_input;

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
    pub member: MemberId,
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
    pub printed: String,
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
    pub subject: Option<MemberId>,
}

fn object_name(slot: Slot) -> String {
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

    pub fn statement(&self, assignment: &ClassAssignment) -> Statement {
        let member = &assignment.members[self.member];
        let argument = |passed: &Passed| match passed {
            Passed::Value(value) => Argument::Value(value.clone()),
            Passed::Object(slot) => Argument::Object(object_name(*slot)),
        };
        let (object, arguments) = (object_name(self.slot), self.arguments.iter().map(argument).collect());
        if member.is_constructor {
            Statement::Construct { class: member.name.clone(), object, arguments }
        } else {
            Statement::Call { object, member: member.name.clone(), arguments }
        }
    }
}

/// The script as `referee replay` and C++ both read it.
pub fn render(assignment: &ClassAssignment, steps: &[Step]) -> String {
    steps.iter().map(|step| format!("{}\n", step.statement(assignment))).collect()
}

impl Case {
    /// Asks the reference what `steps` should do.
    pub fn new(assignment: &ClassAssignment, steps: Vec<Step>, subject: Option<MemberId>) -> Result<Self> {
        let mut session = Session::default();
        let mut run = |step: &Step| {
            let statement = step.statement(assignment);
            let refused =
                |cause| bad_input(format!("{}: the reference cannot run `{statement}`: {cause}", assignment.name));
            session.run(&statement).map_err(refused)
        };
        let mut classes = Vec::new();
        let mut expected: Vec<Expectation> = Vec::new();
        for step in &steps {
            let member = &assignment.members[step.member];
            let before = expected.last().map_or(&[][..], |last| &last.state);
            let graded = !member.ungraded_states.iter().any(|conditions| {
                conditions
                    .iter()
                    .all(|test| (value_in(before, step.slot, test.field) == Some(&test.value)) == test.equal)
            });
            let outcome = run(step)?;
            classes.extend(member.is_constructor.then_some(step.class));
            let mut state = Vec::new();
            for (slot, &class) in classes.iter().enumerate() {
                for field in assignment.fields_of(class) {
                    let value = run(&Step::getter(assignment, slot, class, field))?.returned;
                    state.extend(value.map(|value| Reading { slot, class, field, value }));
                }
            }
            expected.push(Expectation { printed: outcome.printed, returned: outcome.returned, graded, state });
        }
        Ok(Self { steps, expected, subject })
    }
}
