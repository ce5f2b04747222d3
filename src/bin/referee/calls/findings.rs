//! Puts the engine's verdicts into words and points. Only the spelling comes from a language.

use index_vec::IndexVec;

use super::{Graded, Holder, Notation};
use crate::engine::{Charge, Failure, Obstacle, Reason, Suite, Symptom, Verdict};
use crate::model::{CallableId, Callables, Fault, Observation, Outcome, Step, TraitId, TraitKind, Value};
use crate::record::{Cause, Doubt, Finding, Judgement, Marks, SLIPS, Topic};
use crate::visible;

/// What one kind of slip costs, as a share of the assignment's points.
pub const EACH_SLIP: f64 = 0.02;
const LONGEST_SHOWN: usize = 300;
/// How much of two long texts is shown before the place where they differ.
const LEAD: usize = 60;

pub struct Findings<'a> {
    pub suite: &'a Suite,
    pub notation: &'a dyn Notation,
    pub graded: &'a IndexVec<CallableId, Graded>,
    /// The points of the whole assignment, of which a slip costs a share.
    pub total: f64,
}

/// What a step did and should have done.
struct Mismatch {
    message: String,
    sides: Option<(String, String)>,
}

impl Mismatch {
    fn said(message: impl Into<String>) -> Self {
        Self { message: message.into(), sides: None }
    }
}

/// Both texts, cut to the part in which they first differ if they are long.
fn excerpts(expected: &str, actual: &str) -> (String, String) {
    let same = expected.chars().zip(actual.chars()).take_while(|(wanted, found)| wanted == found).count();
    let skipped = if same + LEAD > LONGEST_SHOWN { same - LEAD } else { 0 };
    let cut = |text: &str| {
        let rest = visible::clipped(&text.chars().skip(skipped).collect::<String>(), LONGEST_SHOWN);
        if skipped > 0 { format!("…{rest}") } else { rest }
    };
    (cut(expected), cut(actual))
}

fn wrong_file(name: &str, expected: &[u8], actual: Option<&[u8]>) -> Mismatch {
    let Some(actual) = actual else { return Mismatch::said(format!("did not write the file {name}")) };
    let sides = Some(excerpts(&visible::exact(expected), &visible::exact(actual)));
    Mismatch { message: format!("wrote the wrong text to the file {name}"), sides }
}

impl Findings<'_> {
    /// The judgement on a callable that was not lost before the engine ran.
    pub(super) fn judgement(&self, callable: CallableId, verdict: &Verdict) -> Judgement {
        let cause = match verdict {
            Verdict::Passed | Verdict::PartlyTried(_) | Verdict::Untried(Obstacle::Unobserved) => {
                return Judgement::Passed;
            }
            Verdict::Failed(charge) => return self.failed(callable, charge),
            Verdict::Untried(Obstacle::Stopped(Fault::OutOfTime)) => {
                let message = format!("the submission {}", self.notation.fault(&Fault::OutOfTime));
                return Judgement::Blocked(Finding::of(Cause::OutOfTime, message));
            }
            Verdict::Untried(Obstacle::Stopped(fault)) => format!("the program {}", self.notation.fault(fault)),
            Verdict::Untried(Obstacle::Behind(others)) if !others.is_empty() => {
                let work = if others.len() == 1 { "works" } else { "work" };
                let cause = format!("it cannot be seen to work until {} {work}", self.names(others, " and "));
                return Judgement::Blocked(Finding { doubt: Some(Doubt::Untried), ..Finding::new(cause) });
            }
            Verdict::Untried(Obstacle::Stub) => "it is not written yet".to_owned(),
            Verdict::Untried(_) => "it cannot be called with the arguments that the assignment gives it".to_owned(),
        };
        Judgement::Blocked(Finding::new(cause))
    }

    /// What was given its points without a full trial, so that no mark is given in silence.
    pub(super) fn add_notes<'v>(&self, verdicts: impl Iterator<Item = (CallableId, &'v Verdict)>, marks: &mut Marks) {
        let mut unobserved = Callables::new();
        let mut unconfirmed = Callables::new();
        let mut obstacles = Callables::new();
        for (callable, verdict) in verdicts.filter(|(callable, _)| self.suite.api.callables[*callable].points > 0.0) {
            match verdict {
                Verdict::Untried(Obstacle::Unobserved) => _ = unobserved.insert(callable),
                Verdict::PartlyTried(by) => {
                    unconfirmed.insert(callable);
                    obstacles.extend(by);
                }
                _ => {}
            }
        }
        if !unconfirmed.is_empty() {
            let work = if obstacles.len() == 1 { "works" } else { "work" };
            let names = self.names(&unconfirmed, ", ");
            let obstacles = self.names(&obstacles, " and ");
            let note = format!("Only partly tried, and not charged: {names}. More may show once {obstacles} {work}.");
            marks.flag(Cause::PartlyTried, note);
        }
        if !unobserved.is_empty() {
            marks
                .notes
                .push(format!("Not checked, because no call shows what it does: {}.", self.names(&unobserved, ", ")));
        }
    }

    fn names<'c>(&self, callables: impl IntoIterator<Item = &'c CallableId>, separator: &str) -> String {
        callables.into_iter().map(|&callable| self.graded[callable].name.as_str()).collect::<Vec<_>>().join(separator)
    }

    pub(super) fn failed(&self, callable: CallableId, charge: &Charge) -> Judgement {
        let failure = &charge.failure;
        if failure.symptom == Symptom::Fault(Fault::Unavailable) && charge.accuracy == 0.0 {
            return Judgement::Blocked(Finding::new(self.notation.fault(&Fault::Unavailable)));
        }
        let Mismatch { mut message, sides } = self.difference(failure);
        let witness = failure.last_step().callable(&self.suite.api);
        if witness != callable {
            message = format!("goes wrong in a way that shows later: {} {message}", self.graded[witness].name);
        }
        if let Some(overload) = &self.graded[callable].overload {
            message = format!("{overload} {message}");
        }
        if charge.slips > 0 {
            message += ". The values are right; only spaces, capitals or punctuation differ";
        }
        if let [_, others @ ..] = &charge.suspects[..] {
            message += &format!(". This is not certain: the fault may be in {} instead", self.names(others, " or "));
        }
        let (expected, actual) = sides.unzip();
        let finding = Finding {
            counterexample: Some(self.notation.script(&failure.shown(&self.suite.api))),
            expected,
            actual,
            rule: self.graded[callable].rule.clone(),
            suspects: charge.suspects.iter().map(|&suspect| self.graded[suspect].subject.clone()).collect(),
            reasons: charge.reasons.iter().map(|reason| self.reason(reason)).collect(),
            doubt: self.doubt(callable, charge),
            cause: (failure.symptom == Symptom::Fault(Fault::OutOfTime)).then_some(Cause::OutOfTime),
            ..Finding::new(message)
        };
        Judgement::Failed(self.share(callable, charge), finding)
    }

    /// What the class could show to be no fault. An example promises its input, and not that one answer alone is right.
    fn doubt(&self, callable: CallableId, charge: &Charge) -> Option<Doubt> {
        if charge.slips > 0 {
            // All slips count as one call, so that students who differ in different details still agree.
            let calls = format!("{:08x}", 0);
            return Some(Doubt::Differs { only_with: Some(SLIPS.to_owned()), is_by_branch: false, calls });
        }
        let is_plain =
            matches!(charge.failure.symptom, Symptom::Leak | Symptom::Fault(Fault::Memory(_) | Fault::NoReturn));
        let own = charge.only_with.map(|id| &self.suite.traits[id]).filter(|it| it.callable == callable);
        let calls = charge.failing.iter().map(|fingerprint| format!("{fingerprint:08x}")).collect();
        let has_one_call =
            charge.accuracy == 0.0 && charge.failing.len() == 1 && charge.failure.last_step().arguments.is_empty();
        (!is_plain && (has_one_call || charge.accuracy > 0.0)).then(|| Doubt::Differs {
            only_with: own.map(|it| it.text.clone()),
            is_by_branch: false,
            calls,
        })
    }

    /// What is to be asked about a trait. The same kind of trait is one question, whatever its function.
    pub fn topic(&self, id: TraitId) -> Topic {
        let known = &self.suite.traits[id];
        let question = match known.kind {
            TraitKind::Order => "order",
            TraitKind::SideEffect => "side-effect",
            TraitKind::Exception => "exception",
            TraitKind::NotInOrder | TraitKind::DigitsNotInOrder => "input-not-in-order",
            TraitKind::Repeats | TraitKind::Tie => "input-repeats",
            TraitKind::Empty | TraitKind::Null => "input-empty",
            TraitKind::Zero => "input-zero",
            TraitKind::Negative | TraitKind::NegativeLength | TraitKind::NegativeAnswer => "input-negative",
            TraitKind::OutOfRange
            | TraitKind::AtTheEnd
            | TraitKind::BeyondTheEnd
            | TraitKind::Reversed
            | TraitKind::InfiniteAnswer => "input-out-of-range",
            TraitKind::SmallLetter
            | TraitKind::Capital
            | TraitKind::Digit
            | TraitKind::Space
            | TraitKind::Punctuation
            | TraitKind::LooseSpace => "input-characters",
            TraitKind::OtherPattern | TraitKind::OtherValue | TraitKind::OtherType | TraitKind::Signed => {
                "input-malformed"
            }
            TraitKind::Longer
            | TraitKind::Shorter
            | TraitKind::OtherLength
            | TraitKind::Ragged
            | TraitKind::NotSquare => "input-size",
            TraitKind::SameObject => "input-passed-twice",
            TraitKind::MovedFrom => "input-moved-from",
        };
        Topic {
            question: question.to_owned(),
            function: self.graded[known.callable].id.clone(),
            key: known.text.clone(),
        }
    }

    /// What the last call of a script returned or threw.
    pub fn answer(&self, script: &[Step], seen: &Observation) -> Option<String> {
        match &seen.outcome {
            Outcome::Returned(value) => Some(visible::clipped(
                &self.notation.value(value, Holder::Result(script.last()?.operation)),
                LONGEST_SHOWN,
            )),
            Outcome::Threw(name) => Some(format!("an exception of type {name}")),
            _ => None,
        }
    }

    /// An uncertain fault costs no more than it would in the cheapest of its suspects.
    fn share(&self, callable: CallableId, charge: &Charge) -> f64 {
        let points = |id: CallableId| self.suite.api.callables[id].points;
        if charge.slips > 0 {
            return (1.0 - charge.slips as f64 * EACH_SLIP * self.total / points(callable))
                .max(self.suite.api.partial_credit);
        }
        let worths = charge.suspects.iter().map(|&suspect| points(suspect)).filter(|&worth| worth > 0.0);
        let cheapest = worths.fold(points(callable), f64::min);
        let lost = 1.0 - charge.accuracy * self.suite.api.partial_credit;
        if cheapest < points(callable) { 1.0 - lost * cheapest / points(callable) } else { 1.0 - lost }
    }

    fn difference(&self, failure: &Failure) -> Mismatch {
        let step = failure.last_step();
        match &failure.symptom {
            Symptom::Fault(fault) => Mismatch::said(self.notation.fault(fault)),
            Symptom::Withheld => {
                Mismatch::said("goes wrong here even with a right version of the other functions that are charged")
            }
            Symptom::Leak => Mismatch::said("leaks memory: something that was allocated is never freed"),
            Symptom::TwinRows => Mismatch::said(
                "returned rows that are all one list, so setting a cell sets its whole column; make a new list for each row",
            ),
            Symptom::Outcome { expected, actual } => self.wrong_outcome(step, expected, actual),
            Symptom::Printed { expected, actual } => self.wrong_text(expected, actual),
            Symptom::Output { parameter, expected, actual } => self.wrong_argument(step, *parameter, expected, actual),
            Symptom::File { name, expected, actual } => wrong_file(name, expected, actual.as_deref()),
            Symptom::Field { expected, actual } => {
                let mut name = self.notation.field(expected.field);
                if step.own_object() != Some(expected.slot) {
                    name += " of another object";
                }
                let spell = |value| self.notation.value(value, Holder::Field(expected.field));
                let wanted = expected.value.as_ref().map(spell).unwrap_or_default();
                let Some(found) = actual.as_ref().map(spell) else {
                    let sides = Some((wanted.clone(), "whatever happened to be in memory".to_owned()));
                    return Mismatch { message: format!("left {name} uninitialised, expected {wanted}"), sides };
                };
                let (wanted, found) = excerpts(&wanted, &found);
                Mismatch { message: format!("left {name} as {found}, expected {wanted}"), sides: Some((wanted, found)) }
            }
        }
    }

    fn wrong_argument(&self, step: &Step, place: usize, expected: &Value, actual: &Value) -> Mismatch {
        if let Some(message) = self.notation.mishandled(step.operation, place, expected, actual) {
            return Mismatch::said(message);
        }
        let spell = |value| self.notation.value(value, Holder::Argument(step.operation, place));
        let (wanted, found) = excerpts(&spell(expected), &spell(actual));
        let name = self.notation.parameter(step.operation, place);
        let message = if self.suite.api.operations[step.operation].parameters[place].is_printed_to {
            format!("printed {found}, expected {wanted}")
        } else {
            format!("left {name} as {found}, expected {wanted}")
        };
        Mismatch { message, sides: Some((wanted, found)) }
    }

    fn wrong_outcome(&self, step: &Step, expected: &Outcome, actual: &Outcome) -> Mismatch {
        if let (Outcome::Returned(expected), Outcome::Returned(actual)) = (expected, actual)
            && let Some(contrast) = self.notation.contrast(expected, actual)
        {
            let (wanted, found) = excerpts(&contrast.expected, &contrast.actual);
            let place = visible::clipped(&contrast.place, LONGEST_SHOWN);
            let message = format!("returned a wrong result: {place} is {found}, expected {wanted}");
            return Mismatch { message, sides: Some((wanted, found)) };
        }
        let spell = |outcome: &Outcome| match outcome {
            Outcome::Returned(value) => self.notation.value(value, Holder::Result(step.operation)),
            Outcome::Threw(name) => format!("an exception of type {name}"),
            _ if step.result.is_some() && [expected, actual].contains(&&Outcome::Returned(Value::Null)) => {
                "a new object".to_owned()
            }
            _ => "no exception".to_owned(),
        };
        let (wanted, found) = excerpts(&spell(expected), &spell(actual));
        let is_returned =
            matches!((expected, actual), (_, Outcome::Returned(_)) | (Outcome::Returned(_), Outcome::Done));
        let verb = if is_returned { "returned" } else { self.notation.words().threw };
        Mismatch { message: format!("{verb} {found}, expected {wanted}"), sides: Some((wanted, found)) }
    }

    fn wrong_text(&self, expected: &[u8], actual: &[u8]) -> Mismatch {
        let same = expected.iter().zip(actual).take_while(|(wanted, found)| wanted == found).count();
        let message = match (expected.is_empty(), actual.is_empty()) {
            (true, _) => "printed something, but must print nothing".to_owned(),
            (_, true) => format!("printed nothing to {}", self.notation.words().standard_output),
            _ => format!("printed the wrong text; it first differs at character {}", same + 1),
        };
        Mismatch { message, sides: Some(excerpts(&visible::exact(expected), &visible::exact(actual))) }
    }

    fn reason(&self, reason: &Reason) -> String {
        let name = |callable: &CallableId| &self.graded[*callable].name;
        match reason {
            Reason::NoState => "It goes wrong in a script of one call.".to_owned(),
            Reason::FieldsWereRight => "Every field was read just before the call, and was right.".to_owned(),
            Reason::DirectEvidence => "What went wrong happened within the call itself.".to_owned(),
            Reason::LeavesMemoryUnset => {
                "The failure goes away when the object starts in memory that holds zeros, so a field is left unset."
                    .to_owned()
            }
            Reason::NeverSet { reader } => {
                format!("{} uses a field that the constructor gives no value.", name(reader))
            }
            Reason::OthersFail { reader, others } => {
                format!(
                    "The object was wrong before {} was called: {} went wrong on it too.",
                    name(reader),
                    self.names(others, ", ")
                )
            }
            Reason::PlainGetter { reader } => {
                format!("{} only returns a field, so it shows what was stored earlier.", name(reader))
            }
            Reason::RightAfter { reader, route } => {
                let route = self.notation.script(route).replace('\n', " ");
                format!("{} is right when the same state is reached by: {}", name(reader), route.trim_end())
            }
            Reason::WrongAfterEveryRoute { reader, count } => {
                format!("It still goes wrong when other calls lead up to {} (ways tried: {count}).", name(reader))
            }
            Reason::OthersPass { reader, others } => {
                format!(
                    "Just before {}, these were right about the object: {}.",
                    name(reader),
                    self.names(others, ", ")
                )
            }
            Reason::LatestCall => {
                "It is the latest call that could hold the fault, and nothing points to an earlier one.".to_owned()
            }
            Reason::EqualsSolution(callable) => format!("{} does just what a correct version does.", name(callable)),
            Reason::SubstitutionCures => "The failure goes away when a correct version takes its place.".to_owned(),
            Reason::CalleesAreRightHere => {
                "It calls a member that is charged, but that one is right in these states.".to_owned()
            }
            Reason::TriedWith(others) => {
                format!("It was tried with a correct version of {}.", self.names(others, ", "))
            }
            Reason::NotExamined => {
                "The failure does not recur on its own, or there was no time to examine it.".to_owned()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::excerpts;

    #[test]
    fn long_texts_are_shown_where_they_differ() {
        let start = "é".repeat(5000);
        let (expected, actual) = excerpts(&format!("{start}1{start}"), &format!("{start}2{start}"));
        assert!(expected.starts_with('…') && expected.contains('1') && actual.contains('2'));
        assert_eq!(excerpts("1", "2"), ("1".to_owned(), "2".to_owned()));
    }
}
