//! What the reference and a student's work share: how scripts are sent, and how replies become observations.

use std::mem;

use super::interface::Interface;
use super::literal;
use super::outline::Outline;
use crate::driver::{Answer, Call, Exception, Reply};
use crate::languages::python::assignment::Gives;
use crate::model::{Fault, Outcome, Step, Trace, Value};
pub use crate::source::Sources;

/// Whether some code may open a file. Watching the folder would slow every other call for nothing.
pub fn uses_files(code: &str) -> bool {
    ["open(", "open (", "Path("].iter().any(|sign| code.contains(sign))
}

/// Whether an exception comes from a `raise` in the outlined code.
pub fn is_deliberate(raised: &Exception, outline: &Outline) -> bool {
    let is_raise = |file: &str, line| outline.raises.iter().any(|(other, lines)| other == file && lines.contains(line));
    raised.is_raised && raised.frames.last().is_some_and(|frame| is_raise(&frame.file, &frame.line))
}

impl Interface<'_> {
    pub fn calls<'s>(&self, script: &'s [Step], is_example: impl Fn(&Step) -> bool) -> Vec<Call<'s>> {
        script.iter().map(|step| Call::of(step, self.usages[step.operation].function, is_example(step))).collect()
    }

    /// It ends at the first step that failed.
    pub fn trace(
        &self,
        script: &[Step],
        replies: Vec<Reply>,
        on_exception: impl Fn(&Step, &Exception) -> Outcome,
    ) -> Trace {
        let mut trace = Trace::new();
        // The code that is graded shares a process with the log, so a call that has no reply fails.
        for (step, mut reply) in script.iter().zip(replies.into_iter().chain([Reply::default()])) {
            let function = self.function(step.operation);
            let outcome = match &mut reply.answer {
                Answer::Value(Value::Object(_)) if step.result.is_some() => Outcome::Done,
                Answer::Value(_) if step.result.is_some() => Outcome::Failed(Fault::NoReturn),
                Answer::Value(Value::Null) if function.result == Gives::Nothing => Outcome::Done,
                Answer::Value(value) => Outcome::Returned(literal::sorted(mem::replace(value, Value::Null))),
                Answer::Threw(raised) => on_exception(step, raised),
                Answer::Failed(fault) => Outcome::Failed(fault.clone()),
                _ => Outcome::Failed(Fault::Unanswered),
            };
            let is_last = outcome.has_failed() || step.result.is_some() && outcome.gives_no_object();
            reply.outputs =
                if matches!(outcome, Outcome::Threw(_)) { Vec::new() } else { self.outputs(step, &reply.outputs) };
            if !function.prints {
                reply.printed.clear();
            }
            trace.push(reply.observation(outcome));
            if is_last {
                break;
            }
        }
        trace
    }

    fn outputs(&self, step: &Step, changed: &[(usize, Value)]) -> Vec<(usize, Value)> {
        let parameters = &self.function(step.operation).parameters;
        let mut outputs = Vec::new();
        for (place, ((at, _), given)) in self.usages[step.operation].passed.iter().zip(&step.arguments).enumerate() {
            if parameters[*at].compare_after && literal::is_mutable(given) {
                let new = changed.iter().find(|(other, _)| *other == place);
                outputs.push((place, literal::sorted(new.map_or(given, |(_, value)| value).clone())));
            }
        }
        outputs
    }
}
