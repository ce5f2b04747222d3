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
        let read = self.interface.read(&lines.iter().map(|(_, line)| format!("{line}\n")).collect::<String>(), false);
        // The script may call a function in a way that no test does.
        let mut interface = Interface::new(self.interface.assignment, &read.calls())?;
        interface.imports.extend(read.imports.clone());
        let grader = Grader::new(interface, self.runtime)?;
        let reference = Reference::new(grader.session(Role::Solution)?, &grader.solution)?;
        let lines = lines.iter().map(|(number, line)| (*number, line.as_str())).collect();
        Transcript { notation: &grader.interface, echo, lines }.of(&grader.interface.bound(read), |script| {
            let mut trace = reference.replay(script)?;
            for (step, seen) in script.iter().zip(&mut trace) {
                seen.outputs.retain(|(place, value)| *value != literal::sorted(step.arguments[*place].clone()));
            }
            Ok(trace)
        })
    }
}
