//! What the reference and a student's work share: how replies become observations.

use super::interface::Interface;
use super::literal;
use super::outline::Outline;
use crate::calls::Replies;
use crate::driver::Exception;
use crate::languages::python::assignment::Gives;
use crate::model::{CallableId, OperationId};
use crate::model::{Fault, Outcome, Step, Value};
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

impl Replies for Interface<'_> {
    fn callable(&self, operation: OperationId) -> CallableId {
        self.usages[operation].function
    }

    fn prints(&self, operation: OperationId) -> bool {
        self.function(operation).prints
    }

    fn reads_input(&self, operation: OperationId) -> bool {
        self.function(operation).reads_input()
    }

    fn outcome(&self, step: &Step, value: Value) -> Outcome {
        match value {
            _ if step.result.is_some() => Outcome::Failed(Fault::NoReturn),
            Value::Null if self.function(step.operation).result == Gives::Nothing => Outcome::Done,
            value => Outcome::Returned(literal::sorted(value)),
        }
    }

    fn outputs(&self, step: &Step, changed: Vec<(usize, Value)>) -> Vec<(usize, Value)> {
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
