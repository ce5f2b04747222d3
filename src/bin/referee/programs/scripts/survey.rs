//! What the solution's runs show about the assignment, for `init` to write down.

use anyhow::Result;

use super::run::{Channel, Runner};
use super::{Scripts, compare};
use crate::programs::output::lossless;

#[derive(Default)]
pub struct ProgramSurvey {
    /// For each script, the files that the solution writes.
    pub writes: Vec<Vec<String>>,
    /// For each script, what it prints.
    pub outputs: Vec<Vec<u8>>,
    /// It draws a picture or prints a table.
    pub is_laid_out: bool,
    /// It answers some script on standard error, and does not merely log there.
    pub answers_on_error: bool,
    pub uses_error: bool,
    pub is_random: bool,
}

impl Scripts<'_> {
    pub fn survey(&self) -> Result<ProgramSurvey> {
        let solution = self.solution()?;
        let mut survey = ProgramSurvey::default();
        let constant = solution.wordings.of(&Channel::Output).constant_lines();
        let runner = Runner { keeps_every_file: true, ..Runner::default() };
        for (script, run) in self.assignment.scripts.iter().zip(&solution.runs) {
            let output = run.text(&Channel::Output);
            let has_error = !run.text(&Channel::Error).is_empty();
            let channels = runner.run(solution.program()?, script)?.printed.into_keys();
            let files =
                channels.filter_map(|channel| if let Channel::File(name) = channel { Some(name) } else { None });
            survey.writes.push(files.collect());
            survey.outputs.push(lossless::encode(output));
            survey.is_laid_out |= compare::is_laid_out(output, &constant);
            survey.is_random |= run.is_random();
            survey.uses_error |= has_error;
            survey.answers_on_error |=
                has_error && (output.is_empty() || solution.has_status && run.status() != Some(0));
        }
        Ok(survey)
    }
}
