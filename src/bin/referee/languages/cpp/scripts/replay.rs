//! Runs a `.calls` script through an assignment's reference.

use anyhow::Result;

use super::parse;
use crate::calls::{Backend, Replayed, Transcript};
use crate::languages::cpp::assignment::Passing;
use crate::languages::cpp::grader::Grader;
use crate::model::{Observation, Outcome, RunOptions};

impl Grader<'_> {
    pub fn transcript(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let lines: Vec<_> = lines.iter().map(|(number, text)| (*number, text.trim())).collect();
        let read = parse::read(self.assignment, &self.api, vec![lines.clone()]);
        let lines = lines.into_iter().filter(|(_, text)| !text.starts_with("//")).collect();
        Transcript { notation: self.notation(), echo, lines }.of(&read, |script| {
            let run = self.reference(0)?.run(&[script], &RunOptions::default())?;
            let mut trace = run.traces.concat();
            for (step, seen) in script.iter().zip(&mut trace) {
                let arguments = &self.assignment.calling(step.operation).arguments;
                seen.outputs.retain(|(place, _)| arguments[*place].passing != Passing::InStream);
            }
            trace.extend(run.stopped_by.map(|fault| Observation::of(Outcome::Failed(fault))));
            Ok(trace)
        })
    }
}
