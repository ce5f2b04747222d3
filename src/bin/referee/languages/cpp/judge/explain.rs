//! Puts a failure into words.

use std::collections::BTreeMap;

use super::evidence::Failure;
use super::fault::Fault;
use super::program::Program;
use super::protocol::Answer;
use super::script::{self, Step};
use super::trial::Symptom;
use crate::assignment::{CallableId, ClassAssignment, Value};
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::repair::Repaired;
use crate::record::{Finding, Judgement};
use crate::visible;

const LONGEST_SHOWN: usize = 300;
/// Text this close to the expected text can give nothing of a stand-in away.
const NEAR_MISS: usize = 10;
const WITHHELD: &str = "some other text";

/// Without `may_quote` the run had the solution's code in it, so text that the student's code chose is withheld.
pub fn finding(assignment: &ClassAssignment, failure: &Failure, may_quote: bool) -> Finding {
    let shown = |actual: String, expected: &str| match visible::clipped(&actual, LONGEST_SHOWN) {
        actual if may_quote || strsim::levenshtein(&actual, expected) <= NEAR_MISS => actual,
        _ => WITHHELD.to_owned(),
    };
    let value = |actual: &Value, expected: &Value| shown(actual.to_string(), &expected.to_string());
    let mut steps = failure.steps.clone();
    let rule = steps.last().map(|step| assignment.members[step.member].rule.clone());
    let (message, sides) = match &failure.symptom {
        Symptom::Fault(fault) if may_quote => (fault.describe(&assignment.run_limits), None),
        Symptom::Fault(fault) => (fault.without_text().describe(&assignment.run_limits), None),
        Symptom::Returned { expected, actual } => {
            let wanted = expected
                .as_ref()
                .map_or("no exception".to_owned(), |value| visible::clipped(&value.to_string(), LONGEST_SHOWN));
            let given = actual.as_ref().map_or("no exception".to_owned(), |actual| shown(actual.to_string(), &wanted));
            let verb = if matches!(actual, None | Some(Value::Thrown(_))) { "threw" } else { "returned" };
            let mut message = format!("{verb} {given}, expected {wanted}");
            if given == wanted {
                message += "; they differ after the part that is shown";
            }
            (message, Some((wanted, given)))
        }
        Symptom::Printed { expected, actual } => {
            let same = expected.iter().zip(actual).take_while(|(wanted, found)| wanted == found).count();
            let message = match (expected.is_empty(), actual.is_empty()) {
                (true, _) => "printed something, but must print nothing".to_owned(),
                (_, true) => "printed nothing to std::cout".to_owned(),
                _ => format!("printed the wrong text; it first differs at character {}", same + 1),
            };
            let expected = visible::exact(expected);
            let actual = shown(visible::exact(actual), &expected);
            (message, Some((expected, actual)))
        }
        Symptom::State { expected, actual } => {
            steps.push(Step::getter(assignment, expected.slot, expected.class, expected.field));
            let elsewhere = failure.steps.last().is_some_and(|step| step.slot != expected.slot);
            let field = format!(
                "{}{}",
                assignment.fields[expected.field].name,
                if elsewhere { " of another object" } else { "" }
            );
            let (how, actual) = match actual {
                Answer::Value(actual) => {
                    (format!("as {}", value(actual, &expected.value)), value(actual, &expected.value))
                }
                _ => ("uninitialised".to_owned(), "whatever happened to be in memory".to_owned()),
            };
            (format!("left {field} {how}, expected {}", expected.value), Some((expected.value.to_string(), actual)))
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

/// Why the driver has no way to call a member, if it has none.
pub fn uncallable(program: &Program<'_>, id: CallableId) -> Option<Finding> {
    let member = &program.binding.assignment.members[id];
    let probe = Probe::Call(member.class, id);
    let message = match (program.binding.member(id), program.left_out.get(&probe)) {
        _ if program.operations.contains_key(&probe) => return None,
        (None, _) => format!("{} is not declared", member.id),
        (Some(_), Some(error)) => format!("a call of `{}` does not compile: {error}", member.signature()),
        (Some(_), None) => format!("it cannot be called as `{}`", member.signature()),
    };
    Some(Finding::new(message))
}

/// The members that hold a build error or cannot be called, each with the reason.
pub fn blocked(repaired: &Repaired, program: &Program<'_>) -> BTreeMap<CallableId, Finding> {
    let uncallable = program.binding.assignment.members.indices().filter_map(|id| Some((id, uncallable(program, id)?)));
    uncallable.chain(repaired.lost.clone()).collect()
}

/// Why no member could be tried, when a fault stopped the whole program.
pub fn stopped(assignment: &ClassAssignment, fault: &Fault) -> String {
    format!("the program {}", fault.without_text().describe(&assignment.run_limits))
}

/// Adds where a member that failed is defined, and any local variable of it that lacks a value.
pub fn locate(binding: &Binding<'_>, id: CallableId, judgement: Judgement) -> Judgement {
    let (Judgement::Failed(share, finding), Some(function)) = (&judgement, binding.definition(id)) else {
        return judgement;
    };
    let mut finding = finding.clone().at([function.place.location()]);
    if let Some((name, _)) = binding.unset_locals(function).first() {
        finding.message += &format!("; its variable `{name}` starts uninitialised");
    }
    Judgement::Failed(*share, finding)
}
