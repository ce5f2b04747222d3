//! What an author asks of the solution: a transcript, and scripts that reach more of it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::grader::Grader;
use super::interface::{Interface, signatures};
use super::reference::Answers;
use super::{examples, literal, syntax};
use crate::engine;
use crate::languages::{Line, Notation, Replayed};
use crate::model::{Outcome, RunOptions, Script, Subject, Trace, Value};
use crate::record::Location;

/// How driver.py packs a file and a line into one number.
const FILE_SHIFT: u32 = 28;
const LINE_MASK: u32 = 0x3fff;

impl Grader<'_> {
    /// Scripts that reach code which the suite does not, and whether each statement of the solution is then reached.
    pub fn explore(&self) -> Result<(Vec<Script>, Vec<Line>)> {
        let traced = Answers { reports_lines: true, ..self.answers() };
        let found = engine::search(self.suite()?, &traced, &self.interface.examples, &|_| true)?;
        let assignment = self.interface.assignment;
        let provided = assignment.provided.keys().filter(|file| crate::assignment::python::is_module(file));
        let files: BTreeSet<&String> = assignment.solution.keys().chain(provided).collect();
        let reached: BTreeSet<(u32, u32)> =
            found.reached.iter().map(|code| (code >> FILE_SHIFT, code & LINE_MASK)).collect();
        let mut lines = Vec::new();
        for (number, file) in (0..).zip(files) {
            let Some(source) = self.reference.sources.get(file) else { continue };
            let Some(tree) = syntax::parse(source) else { continue };
            for node in
                syntax::descendants(tree.root_node()).into_iter().filter(|node| syntax::is_run_in_a_function(*node))
            {
                let first = node.start_position().row as u32 + 1;
                let last = node.end_position().row as u32 + 1;
                lines.push(Line {
                    location: Location::new(file, first as usize),
                    function: syntax::function_at(source, node.start_byte()),
                    is_reached: reached.range((number, first)..=(number, last)).next().is_some(),
                });
            }
        }
        lines.retain(|line| line.function != "main");
        Ok((found.scripts, lines))
    }

    /// Those of some scripts that the solution gets through.
    pub fn answered(&self, scripts: Vec<Script>) -> Result<Vec<Script>> {
        let run = self.answers().run(&scripts.iter().map(Vec::as_slice).collect::<Vec<_>>(), &RunOptions::default())?;
        let has_failed = |trace: &Trace| trace.iter().any(|seen| matches!(seen.outcome, Outcome::Failed(_)));
        Ok(scripts
            .into_iter()
            .zip(run.traces)
            .filter(|(_, trace)| !has_failed(trace))
            .map(|(script, _)| script)
            .collect())
    }

    /// With `echo`, each line is shown before what it printed, and what it returned after that.
    pub fn replay(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let assignment = self.interface.assignment;
        let text: String = lines.iter().map(|(_, line)| format!("{line}\n")).collect();
        let read = examples::read(&signatures(assignment), &text);
        let mut interface = Interface::new(assignment, &read.scripts)?;
        interface.imports.extend(read.imports);
        let grader = Grader::with_interface(interface, self.host)?;
        let mut replayed = Replayed { error: read.errors.first().cloned(), ..Replayed::default() };
        let last_line = replayed.error.as_ref().map_or(usize::MAX, |(line, _)| *line);
        let mut shown_lines = 0;
        for calls in &read.scripts {
            let script: Script = calls.iter().map_while(|call| grader.interface.step(call)).collect();
            let trace = grader.answers().replay(&script)?;
            for (index, call) in calls.iter().enumerate().take_while(|(_, call)| call.line < last_line) {
                let new_lines = lines[shown_lines..call.line].iter().filter(|(_, line)| !line.trim().is_empty());
                let mut said: String = new_lines.map(|(_, line)| format!("> {line}\n")).filter(|_| echo).collect();
                shown_lines = call.line;
                let cause = match trace.get(index).map(|seen| (seen, &seen.outcome)) {
                    None => Some("there is no object to go on with".to_owned()),
                    Some((_, Outcome::Failed(fault))) => {
                        Some(format!("the solution {}", grader.interface.fault(fault)))
                    }
                    Some((seen, outcome)) => {
                        said += &String::from_utf8_lossy(&seen.printed);
                        match outcome {
                            Outcome::Returned(value) if echo => said += &format!("= {}\n", literal::spell(value)),
                            Outcome::Threw(name) if echo => said += &format!("raises {name}\n"),
                            _ => {}
                        }
                        for (place, value) in seen.outputs.iter().filter(|_| echo) {
                            if *value != literal::sorted(script[index].arguments[*place].clone()) {
                                let name = grader.interface.parameter(script[index].operation, *place);
                                said += &format!("{name} = {}\n", literal::spell(value));
                            }
                        }
                        for (name, content) in seen.written.iter().filter(|_| echo) {
                            said += &format!("{name} holds {}\n", literal::spell(&Value::Text(content.clone())));
                        }
                        None
                    }
                };
                replayed.transcript.extend(said.bytes());
                if let Some(cause) = cause {
                    return Ok(Replayed { error: Some((call.line, cause)), ..replayed });
                }
            }
        }
        Ok(replayed)
    }
}
