//! Writes down what the solution does with a script.

use anyhow::Result;

use super::{Holder, Notation, Scripts};
use crate::model::{Observation, Outcome, Step, Trace, Value};

pub const NO_OBJECT: &str = "there is no object to go on with";

/// A transcript, as far as the script could be read and run.
#[derive(Default)]
pub struct Replayed {
    pub transcript: Vec<u8>,
    /// The line at which it stopped, and why.
    pub error: Option<(usize, String)>,
}

pub struct Transcript<'a> {
    pub notation: &'a dyn Notation,
    /// Each line is shown before what it printed, and what it returned after that.
    pub echo: bool,
    /// The lines that are still to be shown, each with its number.
    pub lines: Vec<(usize, &'a str)>,
}

impl Transcript<'_> {
    /// `run` gives what the solution does with one script.
    pub fn of(mut self, read: &Scripts, run: impl Fn(&[Step]) -> Result<Trace>) -> Result<Replayed> {
        let error = read.errors.iter().min().cloned();
        let end = error.as_ref().map_or(usize::MAX, |(line, _)| *line);
        let mut transcript = Vec::new();
        for script in &read.scripts {
            let mut trace = run(&script.iter().map(|(_, step)| step.clone()).collect::<Vec<_>>())?.into_iter();
            for (line, step) in script.iter().take_while(|(line, _)| *line < end) {
                transcript.extend(self.lines_before(line + 1).bytes());
                let cause = match trace.next() {
                    None => NO_OBJECT.to_owned(),
                    Some(Observation { outcome: Outcome::Failed(fault), .. }) => {
                        format!("the solution {}", self.notation.fault(&fault))
                    }
                    Some(seen) => {
                        transcript.extend(&seen.printed);
                        transcript.extend(self.results(step, &seen).bytes().filter(|_| self.echo));
                        continue;
                    }
                };
                return Ok(Replayed { transcript, error: Some((*line, cause)) });
            }
        }
        transcript.extend(self.lines_before(end).bytes());
        Ok(Replayed { transcript, error })
    }

    fn lines_before(&mut self, end: usize) -> String {
        let lines = self.lines.extract_if(.., |(number, _)| *number < end);
        lines.filter(|(_, line)| self.echo && !line.trim().is_empty()).map(|(_, line)| format!("> {line}\n")).collect()
    }

    fn results(&self, step: &Step, seen: &Observation) -> String {
        let notation = self.notation;
        let mut text = match &seen.outcome {
            Outcome::Returned(value) => format!("= {}\n", notation.value(value, Holder::Result(step.operation))),
            Outcome::Threw(name) => format!("{} {name}\n", notation.words().throws),
            _ => String::new(),
        };
        for (place, value) in &seen.outputs {
            let name = notation.parameter(step.operation, *place);
            text += &format!("{name} = {}\n", notation.value(value, Holder::Argument(step.operation, *place)));
        }
        for (name, content) in &seen.written {
            text += &format!("{name} holds {}\n", notation.value(&Value::Text(content.clone()), Holder::File));
        }
        text
    }
}
