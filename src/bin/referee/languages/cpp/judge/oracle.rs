//! What scripts should do according to the instructor's solution behind the same driver.

use std::collections::BTreeMap;

use anyhow::Result;

use super::program::Program;
use super::protocol::{Answer, Call, Manner, Reply};
use super::script::{self, Case, Expectation, Passed, Step};
use crate::assignment::{CallableId, ClassAssignment, Value};
use crate::exit::bad_input;
use crate::languages::cpp::SubmissionRun;
use crate::languages::cpp::build::Linked;
use crate::languages::cpp::driver::Probe;

/// What fills memory that was never set: on the heap, and on the stack.
const POISONS: [u8; 2] = [0xa5, 0xfe];

const VARIES: &str = "does not do the same twice";

/// The solution, built.
pub struct Oracle {
    binary: Vec<u8>,
    operations: BTreeMap<Probe, usize>,
    /// It keeps state outside its objects, so each case needs a process of its own.
    pub is_isolated: bool,
}

/// For each member and cause, how many scripts were cut short there, and the shortest.
pub type LeftOut = BTreeMap<(CallableId, String), (usize, Vec<Step>)>;

fn is_poison(value: &Value) -> bool {
    match value {
        Value::Int(number) => POISONS.iter().any(|&byte| (*number as u32).to_ne_bytes() == [byte; 4]),
        Value::Real(bits) => POISONS.iter().any(|&byte| bits.0.to_ne_bytes() == [byte; 8]),
        Value::List(items) => items.iter().any(is_poison),
        Value::Object(seen) => seen.iter().any(|(_, value)| is_poison(value)),
        _ => false,
    }
}

/// Whether every object is made before it is used, in the order of the slots.
fn is_well_formed(assignment: &ClassAssignment, steps: &[Step]) -> bool {
    let mut made = 0;
    steps.iter().all(|step| {
        let has_arguments =
            step.arguments.iter().all(|passed| !matches!(passed, Passed::Object(slot) if *slot >= made));
        let is_new = assignment.members[step.member].is_constructor;
        let has_receiver = if is_new { step.slot == made } else { step.slot < made };
        made += usize::from(is_new);
        has_arguments && has_receiver
    })
}

impl<'a> SubmissionRun<'a> {
    /// Builds the solution. Whatever keeps it from being driven is a fault in the assignment.
    pub fn build_oracle(&'a self) -> Result<Oracle> {
        let failed = |cause: String| bad_input(format!("{}: the solution {cause}", self.assignment.name));
        let objects = self
            .builder
            .compile(&self.assignment.solution)?
            .map_err(|problem| failed(format!("does not build: {problem}")))?;
        let Linked { errors, executable } = self.builder.link(objects)?;
        let program = executable.map(|executable| Program::new(self, executable));
        let program = program.ok().filter(|_| errors.undefined.is_empty() && errors.duplicated.is_empty());
        let program = program.ok_or_else(|| failed(format!("does not link: {}", errors.first())))?;
        if let Some(cause) = self.assignment.members.indices().find_map(|id| super::explain::uncallable(&program, id)) {
            return Err(failed(format!("does not fit assignment.toml: {}", cause.message)));
        }
        Ok(Oracle {
            is_isolated: program.binding.has_shared_state(),
            binary: program.binary,
            operations: program.operations,
        })
    }

    fn ask(&'a self, oracle: &Oracle, scripts: &[Vec<Step>], is_isolated: bool) -> Result<Vec<Vec<Reply>>> {
        let (binary, operations) = (oracle.binary.clone(), oracle.operations.clone());
        let program = Program {
            submission: self,
            binding: self.grader.solution.clone(),
            binary,
            operations,
            left_out: BTreeMap::new(),
        };
        let call = |step: &'_ Step| oracle.operations.get(&Probe::Call(step.class, step.member)).copied();
        let calls =
            scripts.iter().map(|steps| steps.iter().map_while(|step| Some(Call::of(step, call(step)?))).collect());
        let log = program.run_with(&calls.collect::<Vec<_>>(), Manner { is_isolated, is_forgiving: true })?;
        match log.at_start {
            Some(fault) => Err(bad_input(format!(
                "{}: the solution {}",
                self.assignment.name,
                fault.describe(&self.assignment.run_limits)
            ))),
            None => Ok((0..scripts.len()).map(|index| log.replies(index).collect()).collect()),
        }
    }

    /// Each script as far as the solution gets with it, in the same way in both `runs`.
    fn settle(&self, steps: Vec<Step>, runs: [Vec<Reply>; 2], left_out: &mut LeftOut) -> Case {
        let mut expected = Vec::new();
        for (step, (reply, again)) in steps.iter().zip(runs[0].iter().zip(&runs[1])) {
            let cause = match reply {
                Reply::Failed(fault) => fault.without_text().describe(&self.assignment.run_limits),
                _ if reply != again => VARIES.to_owned(),
                Reply::Done { answer: Answer::Value(value), .. } if is_poison(value) => {
                    "uses memory that was never set".to_owned()
                }
                Reply::Done { answer, printed } => {
                    let returned = if let Answer::Value(value) = answer { Some(value.clone()) } else { None };
                    let is_unmade = returned.is_some() && self.assignment.members[step.member].is_constructor;
                    expected.push(Expectation { printed: printed.clone(), returned, graded: true, state: Vec::new() });
                    if is_unmade { break } else { continue }
                }
            };
            let script = &steps[..=expected.len()];
            let (count, shortest) = left_out.entry((step.member, cause)).or_insert((0, script.to_vec()));
            *count += 1;
            if script.len() < shortest.len() {
                *shortest = script.to_vec();
            }
            break;
        }
        Case { steps: steps[..expected.len()].to_vec(), expected, subject: None }
    }

    /// The cases for a solution's assignment, and what had to be left out of them.
    pub fn derive_cases(&'a self, oracle: &mut Oracle) -> Result<(Vec<Case>, LeftOut)> {
        let (mut left_out, mut unrepeatable) = (LeftOut::new(), Vec::new());
        loop {
            let (subjects, scripts): (Vec<_>, Vec<_>) =
                super::walks::generate(self.assignment, &unrepeatable).into_iter().unzip();
            let first = self.ask(oracle, &scripts, oracle.is_isolated)?;
            // In the other order, so that what one case leaves behind for the next shows.
            let reversed: Vec<_> = scripts.iter().rev().cloned().collect();
            let second = self.ask(oracle, &reversed, oracle.is_isolated)?.into_iter().rev();
            let mut found = LeftOut::new();
            let settled = scripts
                .into_iter()
                .zip(first.into_iter().zip(second))
                .map(|(steps, runs)| self.settle(steps, runs.into(), &mut found));
            let cases: Vec<_> =
                settled.zip(subjects).map(|(case, subject)| Case { subject: Some(subject), ..case }).collect();
            // A member that varies may agree with itself by luck, so none of its calls can be kept.
            let varying: Vec<_> =
                found.keys().filter(|(_, cause)| cause == VARIES).map(|(member, _)| *member).collect();
            if varying.is_empty() {
                left_out.extend(found);
                return Ok((cases.into_iter().filter(|case| !case.steps.is_empty()).collect(), left_out));
            } else if !std::mem::replace(&mut oracle.is_isolated, true) {
                continue;
            }
            left_out.extend(found.into_iter().filter(|((_, cause), _)| cause == VARIES));
            unrepeatable.extend(varying);
        }
    }

    /// The cases for those of `scripts` that the reference can run to their end, in order.
    pub fn cases_for(&'a self, scripts: Vec<Vec<Step>>) -> Result<Vec<Case>> {
        let Some(oracle) = &self.grader.oracle else {
            return Ok(scripts.into_iter().filter_map(|steps| Case::new(self.assignment, steps, None).ok()).collect());
        };
        let scripts: Vec<_> = scripts.into_iter().filter(|steps| is_well_formed(self.assignment, steps)).collect();
        let replies = self.ask(oracle, &scripts, oracle.is_isolated)?;
        let whole = |(steps, replies): (Vec<Step>, Vec<Reply>)| {
            let length = steps.len();
            Some(self.settle(steps, [replies.clone(), replies], &mut LeftOut::new()))
                .filter(|case| case.steps.len() == length)
        };
        Ok(scripts.into_iter().zip(replies).filter_map(whole).collect())
    }
}

/// One line for each member and cause.
pub fn describe(assignment: &ClassAssignment, left_out: &LeftOut) -> Vec<String> {
    let line = |((member, cause), (count, script)): (&(CallableId, String), &(usize, Vec<Step>))| {
        let example = crate::visible::clipped(script::render(assignment, script).replace('\n', " ").trim_end(), 160);
        format!(
            "{count} calls of {} are left out, because the solution {cause}. For example: {example}",
            assignment.members[*member].id
        )
    };
    left_out.iter().map(line).collect()
}
