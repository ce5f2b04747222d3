//! Writes down what the solution does with a script.

use super::Notation;
use crate::model::{Observation, Outcome, Step};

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
    /// Each step comes with its line, and with what it did unless the script had ended. `error` is the first line that
    /// could not be read.
    pub fn of(mut self, steps: Vec<(usize, Option<(&Step, Observation)>)>, error: Option<(usize, String)>) -> Replayed {
        let end = error.as_ref().map_or(usize::MAX, |(line, _)| *line);
        let mut transcript = Vec::new();
        for (line, step) in steps.into_iter().take_while(|(line, _)| *line < end) {
            transcript.extend(self.lines_before(line + 1).bytes());
            let cause = match step {
                None => "there is no object to go on with".to_owned(),
                Some((_, Observation { outcome: Outcome::Failed(fault), .. })) => {
                    format!("the solution {}", self.notation.fault(&fault))
                }
                Some((step, seen)) => {
                    transcript.extend(&seen.printed);
                    transcript.extend(self.results(step, &seen).bytes().filter(|_| self.echo));
                    continue;
                }
            };
            return Replayed { transcript, error: Some((line, cause)) };
        }
        transcript.extend(self.lines_before(end).bytes());
        Replayed { transcript, error }
    }

    fn lines_before(&mut self, end: usize) -> String {
        let lines = self.lines.extract_if(.., |(number, _)| *number < end);
        lines.filter(|(_, line)| self.echo && !line.trim().is_empty()).map(|(_, line)| format!("> {line}\n")).collect()
    }

    fn results(&self, step: &Step, seen: &Observation) -> String {
        let notation = self.notation;
        let mut text = match &seen.outcome {
            Outcome::Returned(value) => format!("= {}\n", notation.result(step.operation, value)),
            Outcome::Threw(name) => format!("{} {name}\n", notation.throws()[0]),
            _ => String::new(),
        };
        for (place, value) in &seen.outputs {
            let name = notation.parameter(step.operation, *place);
            text += &format!("{name} = {}\n", notation.argument(step.operation, *place, value));
        }
        for (name, content) in &seen.written {
            text += &format!("{name} holds {}\n", notation.text(content));
        }
        text
    }
}
