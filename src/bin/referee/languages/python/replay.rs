//! Runs a `.calls` script through the solution.

use anyhow::Result;

use super::grader::Grader;
use super::interface::Interface;
use super::literal;
use super::reference::Reference;
use super::session::Role;
use crate::calls::{Replayed, Transcript};

impl Grader<'_> {
    pub(super) fn transcript(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let read = self.interface.read(&lines.iter().map(|(_, line)| format!("{line}\n")).collect::<String>());
        // The script may call a function in a way that no test does.
        let mut interface = Interface::new(self.interface.assignment, &read.scripts)?;
        interface.imports.extend(read.imports);
        let grader = Grader::new(interface, self.runtime)?;
        let reference = Reference::new(grader.session(Role::Solution)?, &grader.solution)?;
        let scripts = grader.interface.steps(&read.scripts);
        let mut steps = Vec::new();
        for (calls, script) in read.scripts.iter().zip(&scripts) {
            let mut answered = script.iter().zip(reference.replay(script)?).map(|(step, mut seen)| {
                seen.outputs.retain(|(place, value)| *value != literal::sorted(step.arguments[*place].clone()));
                (step, seen)
            });
            steps.extend(calls.iter().map(|call| (call.line, answered.next())));
        }
        let lines = lines.iter().map(|(number, line)| (*number, line.as_str())).collect();
        Ok(Transcript { notation: &grader.interface, echo, lines }.of(steps, read.errors.first().cloned()))
    }
}
