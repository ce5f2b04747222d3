//! What the reference and a student's work share: how scripts are sent, and how replies become observations.

use std::collections::BTreeMap;

use super::interface::Interface;
use super::literal::{self, quoted};
use super::marshal;
use super::outline::Outline;
use super::session::{Loaded, list_of};
use super::wire::{Answer, Raised, Reply};
use crate::languages::python::assignment::Gives;
use crate::model::{Fault, Limit, MemoryError, Observation, Outcome, Step, Trace, Value};

/// The text of each module, by its file.
pub type Sources = BTreeMap<String, String>;

/// Whether some code may open a file. Watching the folder would slow every other call for nothing.
pub fn uses_files(code: &str) -> bool {
    ["open(", "open (", "Path("].iter().any(|sign| code.contains(sign))
}

/// Whether an exception comes from a `raise` in the outlined code.
pub fn is_deliberate(raised: &Raised, outline: &Outline) -> bool {
    let is_raise = |file: &str, line| outline.raises.iter().any(|(other, lines)| other == file && lines.contains(line));
    raised.is_raised && raised.frames.last().is_some_and(|frame| is_raise(&frame.file, &frame.line))
}

/// An exception or a stop that is no outcome.
pub fn fault_of(raised: &Raised) -> Fault {
    let text = if raised.text.is_empty() { String::new() } else { format!(": {}", raised.text) };
    match raised.class() {
        "cpu" | "TooLong" => Fault::Exceeded(Limit::Cpu),
        "wall" => Fault::Exceeded(Limit::Wall),
        "output" => Fault::Exceeded(Limit::Output),
        "crash" => Fault::Aborted,
        "exit" | "SystemExit" => Fault::Exited,
        "Lost" => Fault::Unavailable,
        "MemoryError" => Fault::Exceeded(Limit::Memory),
        "RecursionError" => Fault::Memory(MemoryError::StackOverflow),
        "TypeError" if raised.text.ends_with("returned non-string (type NoneType)") => Fault::NoReturn,
        "AssertionError" => Fault::Assertion(text),
        class => Fault::Uncaught(format!("{class}{text}")),
    }
}

impl Interface<'_> {
    /// `prelude` holds the imports that the examples' arguments need.
    pub fn loaded(&self, sources: &Sources, prelude: &str) -> Loaded {
        let provided =
            self.assignment.provided.iter().filter(|(file, _)| crate::languages::python::assignment::is_module(file));
        let mut all = sources.clone();
        all.extend(provided.map(|(file, bytes)| (file.clone(), crate::text::decode(bytes))));
        let lines = all.values().flat_map(|source| source.lines()).chain(prelude.lines()).map(str::trim);
        let imports = lines.filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
        let modules = imports.flat_map(|rest| rest.split(" import ").take(1).flat_map(|names| names.split(',')));
        let imports = list_of(modules.filter_map(|name| name.trim().split([' ', '.']).next()));
        let sources: Vec<_> = all.iter().map(|(file, text)| format!("{}: {}", quoted(file), quoted(text))).collect();
        let numbers = |ids: &[crate::model::OperationId]| ids.iter().map(|id| id.index()).collect::<Vec<_>>();
        let shown: Vec<_> =
            self.shown().iter().map(|(name, ids)| format!("{}: {:?}", quoted(name), numbers(ids))).collect();
        let request = format!(
            "dict(sources={{{}}}, graded={}, operations={}, shown={{{}}}, imports={imports}, prelude={}, uses_files={})",
            sources.join(", "),
            list_of(self.assignment.graded_files().iter().map(|file| file.trim_end_matches(".py"))),
            list_of(self.usages.indices().map(|id| self.lambda(id))),
            shown.join(", "),
            quoted(prelude),
            u8::from(all.values().any(|source| uses_files(source)))
        );
        Loaded(request.into())
    }

    /// `most_lines` says how many lines a step may run, if they are to be counted.
    pub fn request(&self, script: &[Step], most_lines: impl Fn(&Step) -> Option<usize>) -> String {
        let argument = |value: &Value| match value {
            Value::Object(slot) => format!("@{}", slot.index()),
            _ if literal::has_code(value) => format!("!{}", literal::spell(value)),
            _ => marshal::of(value).map_or_else(|| literal::spell(value), |data| format!("#{data}")),
        };
        let line = |step: &Step| {
            let optional = |number: Option<usize>| number.map(|it| it.to_string()).unwrap_or_default();
            let result = optional(step.result.map(|slot| slot.index()));
            let mut parts = vec![step.operation.index().to_string(), result, optional(most_lines(step))];
            parts.extend(step.receiver.map(|slot| argument(&Value::Object(slot))));
            parts.extend(step.arguments.iter().map(argument));
            parts.join("\t")
        };
        script.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// It ends at the first step that failed.
    pub fn trace(
        &self,
        script: &[Step],
        replies: Vec<Reply>,
        on_exception: impl Fn(&Step, &Raised) -> Outcome,
    ) -> Trace {
        let mut trace = Trace::new();
        // The code that is graded shares a process with the log, so a call that has no reply fails.
        for (step, reply) in script.iter().zip(replies.into_iter().chain([Reply::default()])) {
            let function = self.function(step.operation);
            let bases = if let Answer::Raised(raised) = &reply.answer {
                raised.classes.iter().skip(1).cloned().collect()
            } else {
                Vec::new()
            };
            let outcome = match reply.answer {
                Answer::Created => Outcome::Done,
                Answer::Returned(_) if step.result.is_some() => Outcome::Failed(Fault::NoReturn),
                Answer::Returned(Value::Null) if function.result == Gives::Nothing => Outcome::Done,
                Answer::Returned(value) => Outcome::Returned(value),
                Answer::Raised(raised) => on_exception(step, &raised),
                Answer::Stopped(stop) => Outcome::Failed(fault_of(&stop)),
                Answer::Garbled => Outcome::Failed(Fault::Unanswered),
            };
            let is_last = matches!(outcome, Outcome::Failed(_)) || step.result.is_some() && outcome.gives_no_object();
            let outputs =
                if matches!(outcome, Outcome::Threw(_)) { Vec::new() } else { self.outputs(step, &reply.changed) };
            let printed = if function.prints { reply.printed } else { Vec::new() };
            let Reply { written, has_twin_rows, reached, .. } = reply;
            trace.push(Observation {
                outcome,
                bases,
                printed,
                outputs,
                written,
                has_twin_rows,
                reached,
                ..Observation::default()
            });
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
                let new = changed.iter().find(|(other, _)| *other == place + usize::from(step.receiver.is_some()));
                outputs.push((place, new.map_or_else(|| literal::sorted(given.clone()), |(_, value)| value.clone())));
            }
        }
        outputs
    }
}
