//! What scripts should do according to the library.

use anyhow::Result;
use pieces::calls::{Argument, Session, Statement};

use super::script::{Case, Expectation, Passed, Reading, Step, object_name, value_in};
use crate::assignment::{CallableId, ClassAssignment, Value};
use crate::exit::bad_input;

fn statement(assignment: &ClassAssignment, step: &Step) -> Option<Statement> {
    let member = &assignment.members[step.member];
    let argument = |passed: &Passed| match passed {
        Passed::Value(value) => value.to_library().map(Argument::Value),
        Passed::Object(slot) => Some(Argument::Object(object_name(*slot))),
    };
    let (object, arguments) = (object_name(step.slot), step.arguments.iter().map(argument).collect::<Option<_>>()?);
    Some(match member.is_constructor {
        true => Statement::Construct { class: member.name.clone(), object, arguments },
        false => Statement::Call { object, member: member.name.clone(), arguments },
    })
}

impl Case {
    /// Asks the library what `steps` should do.
    pub fn new(assignment: &ClassAssignment, steps: Vec<Step>, subject: Option<CallableId>) -> Result<Self> {
        let mut session = Session::default();
        let mut run = |step: &Step| {
            let outcome = statement(assignment, step).ok_or("it has no such values".to_owned());
            let outcome = outcome.and_then(|statement| session.run(&statement).map_err(|cause| cause.to_string()));
            outcome.map_err(|cause| {
                bad_input(format!("{}: the reference cannot run `{}`: {cause}", assignment.name, step.code(assignment)))
            })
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
                    let value =
                        run(&Step::getter(assignment, slot, class, field))?.returned.and_then(Value::from_library);
                    state.extend(value.map(|value| Reading { slot, class, field, value }));
                }
            }
            expected.push(Expectation {
                printed: outcome.printed.into_bytes(),
                returned: outcome.returned.and_then(Value::from_library),
                graded,
                state,
            });
        }
        Ok(Self { steps, expected, subject })
    }
}
