//! Puts a failure into words.

use super::evidence::Failure;
use super::protocol::Answer;
use super::script::{self, Step};
use super::trial::Symptom;
use crate::assignment::Assignment;
use crate::record::Finding;
use crate::visible;

const LONGEST_SHOWN: usize = 300;

fn shown(value: impl ToString) -> String {
    visible::clipped(&value.to_string(), LONGEST_SHOWN)
}

pub fn finding(assignment: &Assignment, failure: &Failure) -> Finding {
    let mut steps = failure.steps.clone();
    let rule = steps.last().map(|step| assignment.members[step.member].rule.clone());
    let (message, sides) = match &failure.symptom {
        Symptom::Fault(fault) => (fault.describe(&assignment.run_limits), None),
        Symptom::Returned { expected, actual } => {
            (format!("returned {}, expected {expected}", shown(actual)), Some((shown(expected), shown(actual))))
        }
        Symptom::Printed { expected, actual } => {
            let same = expected.bytes().zip(actual).take_while(|(wanted, found)| wanted == *found).count();
            let message = match (expected.is_empty(), actual.is_empty()) {
                (true, _) => "printed something, but must print nothing".to_owned(),
                (_, true) => "printed nothing to std::cout".to_owned(),
                _ => format!("printed the wrong text; it first differs at character {}", same + 1),
            };
            (message, Some((visible::exact(expected.as_bytes()), shown(visible::exact(actual)))))
        }
        Symptom::State { expected, actual } => {
            steps.push(Step::getter(assignment, expected.slot, expected.class, expected.field));
            let elsewhere = failure.steps.last().is_some_and(|step| step.slot != expected.slot);
            let field = format!(
                "{}{}",
                assignment.fields[expected.field].name,
                if elsewhere { " of another object" } else { "" }
            );
            let (message, actual) = match actual {
                Answer::Value(value) => (format!("left {field} as {}", shown(value)), shown(value)),
                _ => (format!("left {field} uninitialised"), "whatever happened to be in memory".to_owned()),
            };
            (format!("{message}, expected {}", expected.value), Some((shown(&expected.value), actual)))
        }
    };
    let (expected, actual) = sides.unzip();
    Finding {
        counterexample: Some(script::render(assignment, &steps)),
        expected,
        actual,
        rule,
        ..Finding::new(message)
    }
}
