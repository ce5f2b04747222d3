//! What the instructor's program does on each script, and whether that can be demanded of students.

use std::sync::LazyLock;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;

use super::judge::Wordings;
use super::luck::Checked;
use super::run::{Channel, Run, Runner};
use super::{Scripts, sources};
use crate::assignment::scripts::Script;
use crate::exit::bad_input;
use crate::intake::Project;
use crate::programs::build::{Fill, Mode};
use crate::programs::program::Program;
use crate::programs::screen;
use crate::programs::transcripts::NOT_STARTED;
use crate::text::pattern;
use crate::visible;

const LONGEST_QUOTE: usize = 500;

pub struct Solution<'a> {
    pub program: Program<'a>,
    /// One for each script.
    pub runs: Vec<Run>,
    /// For each script, whether the solution itself misuses memory on it. Students are then not charged for that.
    pub is_lucky: Vec<bool>,
    pub wordings: Wordings,
    pub has_status: bool,
    /// What the instructor should know.
    pub remarks: Vec<String>,
}

fn unusable(script: &Script, cause: &str, run: &Run) -> anyhow::Error {
    let said = [Channel::Output, Channel::Error].map(|channel| run.text(&channel)).concat();
    let said = visible::clipped(&screen::plain(&said), LONGEST_QUOTE);
    bad_input(format!("on the script `{}` the solution {cause}. It printed:\n{said}", script.name))
}

impl Scripts<'_> {
    /// The solution's run of a script. The inner error says why it cannot be what students must print.
    pub(super) fn steady_run(&self, program: &Program<'_>, script: &Script) -> Result<Result<Run>> {
        let runner = Runner::new(self.comparison);
        let (run, again) = (self.run(&runner, program, script)?, Runner { seed: 1, ..runner }.run(program, script)?);
        let unwritten = script.writes.iter().find(|&file| !run.printed.contains_key(&Channel::File(file.clone())));
        let has_same_error =
            !self.comparison.standard_error || run.text(&Channel::Error) == again.text(&Channel::Error);
        let is_unstarted = |status: &i32| NOT_STARTED.contains(status) && program.built.is_started_by_a_shell();
        let cause = if let Some(mishap) = &run.mishap {
            mishap.message.clone()
        } else if let Some(status) = run.status().filter(is_unstarted) {
            format!("could not be started (status {status})")
        } else if let Some(file) = unwritten {
            format!("does not write {file}")
        } else if !run.agrees_with(&again) || !has_same_error {
            "does not print the same twice".to_owned()
        } else {
            return Ok(Ok(run));
        };
        Ok(Err(unusable(script, &cause, &run)))
    }
}

impl<'a> Scripts<'a> {
    pub(super) fn run_solution(&self) -> Result<Solution<'a>> {
        static VOID_MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*void\s+main\s*\("));
        let scripts = &self.assignment.scripts;
        let project = &self.without_outputs(&Project::in_memory(self.assignment.solution.clone())?);
        let plan = self.program_builder.plan(project)?;
        let program = self.program_builder.program(project, &plan, Mode::Filled(Fill::Zero))?;
        let program = program.map_err(|it| bad_input(format!("the solution cannot be used: {}", it.message)))?;
        let runs: Vec<_> = scripts.par_iter().map(|script| self.steady_run(&program, script)?).collect();
        let runs: Vec<Run> = runs.into_iter().collect::<Result<_>>()?;
        let is_in_c = plan.language() == Some("C");
        let is_void = is_in_c && sources(project).iter().any(|(_, text)| VOID_MAIN.is_match(text));
        let always_fails = !runs.is_empty() && runs.iter().all(|run| run.status() != Some(0));
        if always_fails && !is_void && runs.iter().all(|run| run.agrees_with(&runs[0])) {
            let status = runs[0].status().unwrap_or_default();
            let cause =
                format!("ended with status {status}, as on every script (arguments go in {}.args)", scripts[0].name);
            return Err(unusable(&scripts[0], &cause, &runs[0]));
        }
        let checked = Checked::new(self.program_builder.builder(), &plan, project, &program)?;
        let misuse = |(script, run)| checked.misuse(&Runner::new(self.comparison), script, run);
        let misuses: Vec<_> = scripts.par_iter().zip(&runs).map(misuse).collect::<Result<_>>()?;
        let mut remarks = checked.gaps.clone();
        if let Some((script, misuse)) =
            scripts.iter().zip(&misuses).find_map(|(script, it)| Some((script, it.as_ref()?)))
        {
            let finding = misuse.finding();
            let place = finding.locations.first().map(|it| format!(" at {}:{}", it.file, it.line)).unwrap_or_default();
            let (name, message) = (&script.name, &finding.message);
            remarks
                .push(format!("On `{name}`, {message}{place}. Students are not charged for the like on that script."));
        }
        let has_status = !is_void && !always_fails;
        remarks
            .extend((!has_status).then(|| "The solution does not return 0, so exit statuses are not compared.".into()));
        let (is_lucky, wordings) =
            (misuses.iter().map(Option::is_some).collect(), Wordings::new(&sources(project), runs.iter()));
        drop(checked);
        Ok(Solution { program, runs, is_lucky, wordings, has_status, remarks })
    }
}
