//! What the instructor's program does on each script, and whether that can be demanded of students.

use std::sync::LazyLock;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::compare::{Literals, precision, rounding};
use super::judge::Wordings;
use super::run::{Channel, NOT_STARTED, Run, Runner};
use super::{Scripts, sources};
use crate::assignment::scripts::Script;
use crate::building::Mode;
use crate::exit::bad_input;
use crate::intake::{Project, is_code};
use crate::programs::building::{BuildPlan, with_sources};
use crate::programs::output::screen;
use crate::programs::running::program::Program;
use crate::record::Finding;
use crate::text::pattern;
use crate::visible;

const LONGEST_QUOTE: usize = 500;

pub struct Solution<'a> {
    /// A kit has none.
    program: Option<(BuildPlan, Program<'a>)>,
    /// One for each script.
    pub runs: Vec<Run>,
    pub wordings: Wordings,
    pub has_status: bool,
    /// What the instructor should know.
    pub remarks: Vec<String>,
}

impl<'a> Solution<'a> {
    pub fn built(&self) -> Result<&(BuildPlan, Program<'a>)> {
        self.program.as_ref().ok_or_else(|| bad_input("a kit for students has no solution to run"))
    }

    pub fn program(&self) -> Result<&Program<'a>> {
        Ok(&self.built()?.1)
    }
}

/// What a kit holds in place of the solution.
#[derive(Serialize, Deserialize)]
pub struct KitAnswers {
    runs: Vec<Run>,
    has_status: bool,
    #[serde(flatten)]
    literals: Literals,
}

fn unusable(script: &Script, cause: &str, run: &Run) -> anyhow::Error {
    let said = visible::clipped(&screen::plain(&run.said()), LONGEST_QUOTE);
    bad_input(format!("on the script `{}` the solution {cause}. It printed:\n{said}", script.name))
}

impl Scripts<'_> {
    fn may_draw(&self) -> bool {
        static DRAWS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bs?rand|random|shuffle"));
        let mut code = self.assignment.solution.iter().filter(|(file, _)| is_code(file));
        !self.comparison.is_output_only && code.any(|(_, bytes)| DRAWS.is_match(&String::from_utf8_lossy(bytes)))
    }

    /// The solution's run of a script. The inner error says why it cannot be what students must print.
    pub(super) fn steady_run(&self, program: &Program<'_>, script: &Script) -> Result<Result<Run>> {
        let mut run = self.run(Runner::default(), program, script)?;
        if run.runtime_error.is_none() {
            run.sample_solution(program, script, self.may_draw())?;
        }
        // Only standard output may be random, and then it must follow from the seed.
        let again = Runner { seed: u64::from(!run.is_random()), ..Runner::default() };
        let again =
            (run.is_random() || self.comparison.standard_error).then(|| again.run(program, script)).transpose()?;
        let is_steady = |other: &Run| {
            let is_fixed = |channel: &&Channel| match channel {
                Channel::Output => self.comparison.is_output_only,
                Channel::Error => self.comparison.standard_error,
                Channel::File(_) => true,
            };
            run.printed.keys().filter(is_fixed).all(|channel| run.text(channel) == other.text(channel))
        };
        let is_steady =
            again.iter().chain(&run.other_seeds).all(is_steady) && again.iter().all(|it| it.agrees_with(&run));
        let unwritten = script.writes.iter().find(|&file| !run.printed.contains_key(&Channel::File(file.clone())));
        let is_unstarted = |status: &i32| NOT_STARTED.contains(status) && program.built.is_started_by_a_shell();
        let cause = if let Some((failed, error)) = run.seeds().find_map(|it| Some((it, it.runtime_error.as_ref()?))) {
            return Ok(Err(unusable(script, &error.finding("").message, failed)));
        } else if let Some(status) = run.status().filter(is_unstarted) {
            format!("could not be started (status {status})")
        } else if let Some(file) = unwritten {
            format!("does not write {file}")
        } else if !is_steady {
            "does not print the same twice".to_owned()
        } else {
            return Ok(Ok(run));
        };
        Ok(Err(unusable(script, &cause, &run)))
    }

    /// Runs a copy of the solution that prints more decimals, where a student's rounding could be forgiven.
    fn find_firm_decimals(&self, project: &Project, plan: &BuildPlan, runs: &mut [Run]) -> Result<()> {
        if !rounding::may_forgive(runs.iter().map(|run| run.text(&Channel::Output))) {
            return Ok(());
        }
        let widen =
            |(file, source): (&str, &str)| Some((file.to_owned(), precision::with_more_decimals(file, source)?));
        let Some(widened) = sources(project).into_iter().map(widen).collect() else { return Ok(()) };
        let Ok(program) = self.program_builder.program(&with_sources(project, widened), plan, Mode::Zeroed)? else {
            return Ok(());
        };
        let rounds_values = sources(project).iter().any(|(_, source)| precision::rounds_values(source));
        for (script, run) in self.assignment.scripts.iter().zip(runs) {
            let full = Runner::default().run(&program, script)?;
            run.firm = precision::firm(run.text(&Channel::Output), full.text(&Channel::Output), rounds_values);
        }
        Ok(())
    }
}

impl<'a> Scripts<'a> {
    /// The solution's runs of the scripts that are not hidden.
    pub fn record(&self) -> Result<KitAnswers> {
        let solution = self.solution()?;
        let visible = self.assignment.scripts.iter().zip(&solution.runs).filter(|(script, _)| !script.is_hidden);
        let mut runs: Vec<Run> = visible.map(|(_, run)| run.clone()).collect();
        for run in runs.iter_mut().filter(|_| !self.comparison.standard_error) {
            run.printed.remove(&Channel::Error);
            run.other_seeds.iter_mut().for_each(|it| _ = it.printed.remove(&Channel::Error));
        }
        let is_printed = |piece: &&str| {
            runs.iter().flat_map(Run::seeds).flat_map(|run| &run.printed).any(|(_, text)| text.contains(piece))
        };
        let mut pieces = Vec::new();
        for piece in &solution.wordings.of(&Channel::Output).pieces {
            let parts =
                if is_printed(&piece.as_str()) { vec![piece.as_str()] } else { piece.split_whitespace().collect() };
            pieces.extend(parts.into_iter().filter(is_printed).map(str::to_owned));
        }
        let mut prompts = solution.wordings.of(&Channel::Output).prompts.clone();
        prompts.retain(|prompt| is_printed(&prompt.as_str()));
        Ok(KitAnswers { runs, has_status: solution.has_status, literals: Literals { pieces, prompts } })
    }

    pub(super) fn run_solution(&self) -> Result<Solution<'a>> {
        let scripts = &self.assignment.scripts;
        if let Some(kit) = &self.assignment.kit {
            let KitAnswers { runs, has_status, literals } = kit.answers_to_scripts()?;
            if runs.len() != scripts.len() {
                return Err(bad_input("the recorded answers are not those of this assignment.toml"));
            }
            let wordings = Wordings::new(&literals, runs.iter().map(Some)).having_read(scripts);
            return Ok(Solution { program: None, runs, wordings, has_status, remarks: Vec::new() });
        }
        let project = &self.without_outputs(&self.project()?);
        let plan = self.program_builder.plan(project)?;
        let program = self.program_builder.program(project, &plan, Mode::Zeroed)?;
        let program =
            program.map_err(|it| bad_input(format!("the solution cannot be used: {}", it.finding().message)))?;
        let runs: Vec<_> = scripts.par_iter().map(|script| self.steady_run(&program, script)?).collect();
        let mut runs: Vec<Run> = runs.into_iter().collect::<Result<_>>()?;
        self.find_firm_decimals(project, &plan, &mut runs)?;
        let is_void = plan.recipe.lacks_status;
        let always_fails = !runs.is_empty() && runs.iter().all(|run| run.status() != Some(0));
        // A status that is not 0 may be the answer to a bad line, but not before any line has been read.
        if always_fails && !is_void && runs.iter().all(|run| run.agrees_with(&runs[0]) && !run.has_read) {
            let status = runs[0].status().unwrap_or_default();
            let cause = if self.comparison.is_output_only {
                format!("ended with status {status} before it read a line")
            } else {
                format!("ended with status {status}, as on every script (arguments go in {}.args)", scripts[0].name)
            };
            return Err(unusable(&scripts[0], &cause, &runs[0]));
        }
        let checked = self.checked_builds(&plan, &program)?;
        let checked_run = |(script, run)| Ok(checked.beside(script, run)?.remove(0));
        let mut runs: Vec<Run> = scripts.par_iter().zip(runs).map(checked_run).collect::<Result<_>>()?;
        runs.iter_mut().for_each(|run| run.is_lucky = run.memory_fault.is_some());
        let mut remarks = checked.gaps.clone();
        if let Some((name, fault)) =
            scripts.iter().zip(&runs).find_map(|(it, run)| Some((&it.name, run.memory_fault.as_ref()?)))
        {
            let Finding { message, locations, .. } = &fault.finding;
            let place = locations.first().map(|it| format!(" at {}:{}", it.file, it.line)).unwrap_or_default();
            remarks
                .push(format!("On `{name}`, {message}{place}. Students are not charged for the like on that script."));
        }
        let random = scripts.iter().zip(&runs).filter(|(_, run)| run.is_random()).count();
        if random > 0 {
            remarks.push(format!(
                "The output is random on {random} of {} scripts. There, what holds over many seeds is compared.",
                scripts.len()
            ));
        }
        let has_status = !is_void && !always_fails && !self.comparison.is_output_only;
        if is_void || always_fails {
            remarks.push("The solution does not return 0, so exit statuses are not compared.".into());
        }
        let wordings = Wordings::new(&Literals::of(&sources(project)), runs.iter().map(Some)).having_read(scripts);
        drop(checked);
        Ok(Solution { program: Some((plan, program)), runs, wordings, has_status, remarks })
    }
}
