//! Runs cases on a program and finds the first call of each that differs from the reference.

use std::borrow::Cow;

use anyhow::Result;
use index_vec::IndexVec;

use super::fault::Fault;
use super::program::Program;
use super::protocol::{self, Answer, Call, Log, Manner, Reply};
use super::script::{Case, Expectation, Reading, Step};
use crate::assignment::{CallableId, ClassAssignment, ClassId, Domain, Field, FieldId, Member, Parameter, Value};
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::syntax::outline;

/// How many outputs of a member decide its spelling, and how many bytes of each.
const SAMPLES: usize = 200;
const LONGEST_SAMPLE: usize = 200;

/// How the value of a field is found out after each call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observer {
    /// Read from memory, so that a wrong getter misleads nobody.
    Field,
    Getter,
    Nobody,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Fault(Fault),
    /// A side is absent where nothing is returned or thrown.
    Returned {
        expected: Option<Value>,
        actual: Option<Value>,
    },
    Printed {
        expected: Vec<u8>,
        actual: Vec<u8>,
    },
    State {
        expected: Reading,
        actual: Answer,
    },
}

/// One call that was made.
pub struct Observed {
    pub reply: Reply,
    /// What was found for each reading of the expected state.
    pub state: Vec<Answer>,
}

/// The calls of one case that were made. It is shorter than the case if that was cut short.
pub type Trace = Vec<Observed>;

pub struct Trial<'a> {
    pub program: Program<'a>,
    /// For each field.
    pub observers: IndexVec<FieldId, Observer>,
    /// For each member, the accepted respelling of its output that the student chose.
    pub spellings: IndexVec<CallableId, Option<usize>>,
    /// For each class and field, the probe that reads it and the one that calls its getter.
    lookers: IndexVec<ClassId, IndexVec<FieldId, [Option<usize>; 2]>>,
}

fn respelled<'p>(member: &Member, spelling: Option<usize>, printed: &'p [u8]) -> Cow<'p, [u8]> {
    let Some((from, to)) = spelling.map(|index| &member.respellings[index]) else { return printed.into() };
    let mut respelled = Vec::new();
    for chunk in printed.utf8_chunks() {
        respelled.extend(chunk.valid().replace(from, to).bytes());
        respelled.extend(chunk.invalid());
    }
    respelled.into()
}

impl<'a> Trial<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let assignment = program.submission.assignment;
        let has = |probe| program.operations.contains_key(&probe);
        let observer = |(id, field): (FieldId, &Field)| match has(Probe::Read(field.class, id)) {
            true => Observer::Field,
            false if has(Probe::Call(field.class, field.getter)) => Observer::Getter,
            false => Observer::Nobody,
        };
        let observers = assignment.fields.iter_enumerated().map(observer).collect();
        let of_class = |class| {
            let probes = |(id, field): (FieldId, &Field)| [Probe::Read(class, id), Probe::Call(class, field.getter)];
            let fields = assignment.fields.iter_enumerated();
            fields.map(|field| probes(field).map(|probe| program.operations.get(&probe).copied())).collect()
        };
        let lookers = assignment.classes.indices().map(of_class).collect();
        Self { program, observers, spellings: vec![None; assignment.members.len()].into(), lookers }
    }

    pub fn assignment(&self) -> &'a ClassAssignment {
        self.program.submission.assignment
    }

    fn observation(&self, reading: &Reading) -> Option<Call<'static>> {
        let [read, get] = self.lookers[reading.class][reading.field];
        let (operation, member) = match self.observers[reading.field] {
            Observer::Field => (read?, None),
            Observer::Getter => (get?, Some(self.assignment().fields[reading.field].getter)),
            Observer::Nobody => return None,
        };
        Some(Call { operation, member, slot: reading.slot, class: reading.class, arguments: &[] })
    }

    /// Each step up to the first that cannot be called, with the observations that follow it.
    fn calls<'c>(&self, case: &'c Case) -> Vec<Call<'c>> {
        let mut calls = Vec::new();
        for (step, expected) in case.steps.iter().zip(&case.expected) {
            let Some(&operation) = self.program.operations.get(&Probe::Call(step.class, step.member)) else { break };
            calls.push(Call::of(step, operation));
            calls.extend(expected.state.iter().filter_map(|reading| self.observation(reading)));
        }
        calls
    }

    /// What the log says of the case at `index`.
    pub fn trace(&self, cases: &[Case], index: usize, log: &Log<'_>) -> Trace {
        let (case, mut replies) = (&cases[index], log.replies(index));
        let mut trace = Vec::with_capacity(case.expected.len());
        for expected in &case.expected {
            let Some(reply) = replies.next() else { break };
            let observe = |reading| match self.observation(reading).map(|call| (call.member, replies.next())) {
                Some((_, Some(Reply::Done { answer: answer @ Answer::Value(_), .. }))) => answer,
                // A getter that has failed too often is not called again.
                None | Some((Some(_), None)) => Answer::Nothing,
                Some(_) => Answer::Unset,
            };
            let state = expected.state.iter().map(observe).collect();
            trace.push(Observed { reply, state });
        }
        trace
    }

    /// The trace of each case, and the fault that stopped the program as a whole, if any did.
    pub fn run(&self, cases: &[Case], isolated: bool) -> Result<(Vec<Trace>, Option<Fault>)> {
        let log = self.program.run(&cases.iter().map(|case| self.calls(case)).collect::<Vec<_>>(), isolated)?;
        Ok(((0..cases.len()).map(|index| self.trace(cases, index, &log)).collect(), log.at_start))
    }

    pub fn request(&self, cases: &[Case]) -> Vec<u8> {
        let calls: Vec<_> = cases.iter().map(|case| self.calls(case)).collect();
        protocol::request(
            self.assignment(),
            &calls,
            self.program.submission.builder.budget.left(),
            Manner { is_isolated: false, is_forgiving: false },
        )
    }

    /// The first things that a member printed, each after what it should have.
    fn samples<'c>(&self, id: CallableId, cases: &'c [Case], log: &Log<'_>) -> Vec<(&'c [u8], Vec<u8>)> {
        let own = cases.iter().enumerate().filter(|(_, case)| case.subject == Some(id));
        let traced = own.map(|(index, case)| (case, self.trace(cases, index, log)));
        let sample = |(case, mut trace): (&'c Case, Trace)| match trace.pop()?.reply {
            Reply::Done { printed, .. } => Some((&case.expected.last()?.printed[..], printed)),
            Reply::Failed(_) => None,
        };
        traced.filter(|(case, trace)| trace.len() == case.steps.len()).take(SAMPLES).filter_map(sample).collect()
    }

    /// Picks for each member the one accepted spelling that fits its output best, since it must be used throughout.
    pub fn learn_spellings(&mut self, cases: &[Case], log: &Log<'_>) {
        let members = self.assignment().members.iter_enumerated();
        for (id, member) in members.filter(|(_, member)| !member.respellings.is_empty()) {
            let samples = self.samples(id, cases, log);
            let distance = |spelling: &Option<usize>| -> usize {
                let one = |(expected, printed): &(&[u8], Vec<u8>)| {
                    let (expected, start) = (respelled(member, *spelling, expected), printed.len().min(LONGEST_SAMPLE));
                    strsim::levenshtein(
                        &String::from_utf8_lossy(&expected),
                        &String::from_utf8_lossy(&printed[..start]),
                    )
                };
                samples.iter().map(one).sum()
            };
            let is_as_given = samples.iter().all(|(expected, printed)| expected == printed);
            let others = (0..member.respellings.len()).filter(|_| !is_as_given).map(Some);
            self.spellings[id] = [None].into_iter().chain(others).min_by_key(distance).flatten();
        }
    }

    pub fn symptom(&self, step: &Step, expected: &Expectation, observed: &Observed) -> Option<Symptom> {
        let (answer, printed) = match &observed.reply {
            Reply::Failed(fault) => return Some(Symptom::Fault(fault.clone())),
            Reply::Done { answer, printed } => (answer, printed),
        };
        if expected.graded {
            let is_void = || {
                self.program
                    .binding
                    .method(step.class, step.member)
                    .is_some_and(|found| matches!(found.returns.as_str(), "void" | "auto"))
            };
            match (&expected.returned, answer) {
                (Some(wanted), Answer::Value(actual)) if wanted.is_close(actual, self.assignment().tolerance) => {}
                (Some(_), Answer::Value(actual)) | (None, Answer::Value(actual @ Value::Thrown(_))) => {
                    return Some(Symptom::Returned {
                        expected: expected.returned.clone(),
                        actual: Some(actual.clone()),
                    });
                }
                (Some(Value::Thrown(_)), _) => {
                    return Some(Symptom::Returned { expected: expected.returned.clone(), actual: None });
                }
                // A void member is charged once, and not on every call.
                (Some(_), Answer::Nothing | Answer::Unset) if !is_void() => {
                    return Some(Symptom::Fault(Fault::Unanswered));
                }
                _ => {}
            }
            let wanted =
                respelled(&self.assignment().members[step.member], self.spellings[step.member], &expected.printed);
            if !protocol::is_same_text(&wanted, printed) {
                return Some(Symptom::Printed { expected: wanted.into_owned(), actual: printed.clone() });
            }
        }
        let differs = |(expected, actual): &(&Reading, &Answer)| match actual {
            Answer::Nothing => false,
            Answer::Unset => true,
            Answer::Value(value) => *value != expected.value,
        };
        let (expected, actual) = expected.state.iter().zip(&observed.state).find(differs)?;
        Some(Symptom::State { expected: expected.clone(), actual: actual.clone() })
    }

    /// Whether the driver has a way to make this call, and no reason to refuse its arguments.
    pub fn must_answer(&self, step: &Step) -> bool {
        let (binding, wanted) = (&self.program.binding, &self.assignment().members[step.member].parameters);
        let takes_all = |(declared, wanted): (&outline::Parameter, &Parameter)| match wanted.domain {
            Domain::Objects(base) => {
                let is_named = binding.class(base).is_some_and(|class| declared.r#type.contains(&class.name));
                is_named
                    && self
                        .assignment()
                        .family(base)
                        .into_iter()
                        .all(|class| binding.lineage(class).len() > usize::from(class != base))
            }
            Domain::Values(..) => true,
        };
        self.program.operations.contains_key(&Probe::Call(step.class, step.member))
            && binding
                .method(step.class, step.member)
                .is_none_or(|found| found.parameters.iter().zip(wanted).all(takes_all))
    }

    /// The first step that differs from the reference. What follows it proves nothing.
    pub fn divergence(&self, case: &Case, trace: &Trace) -> Option<(usize, Symptom)> {
        let steps = case.steps.iter().zip(&case.expected).zip(trace).enumerate();
        steps
            .into_iter()
            .find_map(|(index, ((step, expected), observed))| Some((index, self.symptom(step, expected, observed)?)))
    }
}
