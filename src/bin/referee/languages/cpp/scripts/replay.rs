//! Runs a `.calls` script through an assignment's reference.

use anyhow::Result;

use super::parse::ScriptReader;
use crate::calls::{Backend, Replayed, Transcript};
use crate::languages::cpp::assignment::Passing;
use crate::languages::cpp::grader::Grader;
use crate::model::{Observation, Outcome, RunOptions};

impl Grader<'_> {
    pub fn transcript(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let mut reader = ScriptReader::new(self.assignment, &self.api);
        let mut numbers = Vec::new();
        let read = lines.iter().try_for_each(|(number, text)| {
            reader.read_line(text).map_err(|cause| (*number, cause))?;
            numbers.resize(reader.binder.script.len(), *number);
            Ok(())
        });
        let run = self.reference(0)?.run(&[&reader.binder.script], &RunOptions::default())?;
        let stop = run.stopped_by.map(|fault| Observation::of(Outcome::Failed(fault)));
        let mut trace = run.traces.into_iter().flatten().chain(stop);
        let mut steps = Vec::new();
        for (number, step) in numbers.into_iter().zip(&reader.binder.script) {
            let arguments = &self.assignment.calling(step.operation).arguments;
            let mut seen = trace.next();
            seen.iter_mut()
                .for_each(|it| it.outputs.retain(|(place, _)| arguments[*place].passing != Passing::InStream));
            steps.push((number, seen.map(|seen| (step, seen))));
        }
        let lines =
            lines.iter().map(|(number, text)| (*number, text.trim())).filter(|(_, text)| !text.starts_with("//"));
        Ok(Transcript { notation: self.notation(), echo, lines: lines.collect() }.of(steps, read.err()))
    }
}
