//! Runs a `.calls` script through an assignment's reference, and writes its transcript.

use anyhow::Result;

use super::calls::ScriptReader;
use super::grader::Grader;
use super::notation::Cpp;
use crate::calls::{Backend, Notation, Replayed};
use crate::languages::cpp::assignment::Passing;
use crate::model::{Observation, Outcome, RunOptions, Step, Type, Value};

/// A line of the script, and the steps that it holds.
struct Line<'a> {
    number: usize,
    text: &'a str,
    steps: std::ops::Range<usize>,
}

impl Grader<'_> {
    /// With `echo`, each line is shown before what it printed, and what it returned after that.
    pub fn transcript(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let mut replayed = Replayed::default();
        let mut reader = ScriptReader::new(self.assignment, &self.api);
        let mut read = Vec::new();
        for (number, text) in lines {
            let start = reader.script.len();
            if let Err(cause) = reader.read_line(text) {
                replayed.error = Some((*number, cause));
                break;
            }
            read.push(Line { number: *number, text: text.trim(), steps: start..reader.script.len() });
        }
        let run = self.reference(0)?.run(&[&reader.script], &RunOptions::default())?;
        let notation = Cpp(self.assignment);
        let trace = run.traces.into_iter().next().unwrap_or_default();
        for line in read.into_iter().filter(|line| !line.text.is_empty() && !line.text.starts_with("//")) {
            if echo {
                replayed.transcript.extend(format!("> {}\n", line.text).bytes());
            }
            for index in line.steps {
                let step = &reader.script[index];
                let seen = trace.get(index);
                if let Some(cause) = why_it_stops(&notation, seen, run.stopped_by.as_ref()) {
                    return Ok(Replayed { error: Some((line.number, cause)), ..replayed });
                }
                let Some(seen) = seen else { break };
                replayed.transcript.extend(&seen.printed);
                if echo {
                    replayed.transcript.extend(results(&notation, step, seen).bytes());
                }
                if step.result.is_some() && matches!(seen.outcome, Outcome::Threw(_)) && index + 1 < reader.script.len()
                {
                    let cause = "the solution threw an exception, so there is no object to go on with".to_owned();
                    return Ok(Replayed { error: Some((line.number, cause)), ..replayed });
                }
            }
        }
        Ok(replayed)
    }
}

fn why_it_stops(
    notation: &Cpp<'_>,
    seen: Option<&Observation>,
    stopped_by: Option<&crate::model::Fault>,
) -> Option<String> {
    match (seen.map(|seen| &seen.outcome), stopped_by) {
        (Some(Outcome::Failed(fault)), _) | (None, Some(fault)) => {
            Some(format!("the solution {}", notation.fault(fault)))
        }
        (None, None) => Some("the solution cannot be called like this".to_owned()),
        _ => None,
    }
}

fn results(notation: &Cpp<'_>, step: &Step, seen: &Observation) -> String {
    let mut text = match &seen.outcome {
        Outcome::Returned(value) => format!("= {}\n", notation.result(step.operation, value)),
        Outcome::Threw(name) => format!("throws {name}\n"),
        _ => String::new(),
    };
    let arguments = &notation.0.calling(step.operation).arguments;
    for (place, value) in seen.outputs.iter().filter(|(place, _)| arguments[*place].passing != Passing::InStream) {
        let name = notation.parameter(step.operation, *place);
        text += &format!("{name} = {}\n", notation.argument(step.operation, *place, value));
    }
    for (name, content) in &seen.written {
        text += &format!("{name} holds {}\n", notation.0.types.spell_data(&Value::Text(content.clone()), &Type::Text));
    }
    text
}
