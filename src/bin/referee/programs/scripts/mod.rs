//! Marks a program by what it prints on each script, with answers and presentation judged apart.

mod compare;
mod complaint;
mod extra_output;
mod judge;
mod memory;
mod random;
mod run;
mod scoring;
mod search;
mod solution;
mod survey;
mod variations;

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::building::{BuildPlan, ProgramBuilder, ProgramGrader, with_sources};
use super::running::program::Program;
use crate::assignment::comparison::Comparison;
use crate::assignment::scripts::{Script, ScriptAssignment};
use crate::building::Mode;
use crate::exit;
use crate::intake::{Project, is_code};
use crate::languages::syntax_of;
use crate::points::Points;
use crate::record::{Cause, Check, Compare, Finding, Marks};
use crate::sandbox::Sandbox;
use crate::source::Sources;
use crate::source::diagnostics::Diagnostic;
use crate::source::repair::Repaired;
use compare::Literals;
use judge::{Outcome, RunJudge, Wordings};
use memory::CheckedBuilds;
use run::{NOT_STARTED, Run, Runner};
use scoring::Scoring;
pub use search::{HasTime, InputSearch};
use solution::Solution;
pub use survey::ProgramSurvey;

const CONSTANT: &str = "your program gives the same answer to every input, so it is right here only by chance";

pub struct Scripts<'a> {
    assignment: &'a ScriptAssignment,
    comparison: Comparison,
    program_builder: ProgramBuilder<'a>,
    compare: Compare,
    solution: OnceLock<Result<Solution<'a>>>,
}

/// A run of each script, where there was time for one.
type Runs<'r> = [Option<&'r Run>];

/// What a program comes to on all of the scripts.
struct Marked {
    marks: Marks,
    crashes: Vec<Diagnostic>,
}

impl Marked {
    fn score(&self) -> Points {
        self.marks.checks.iter().map(|check| check.score).sum()
    }
}

/// Does work that others wait for under a lock. A waiting thread of the caller's pool would take up a task that needs
/// the same lock.
fn in_own_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let done =
        std::thread::scope(|scope| scope.spawn(|| rayon::ThreadPoolBuilder::new().build()?.install(work)).join());
    done.unwrap_or_else(|_| Err(anyhow::anyhow!("the solution could not be run")))
}

fn sources(project: &Project) -> Vec<(&str, &str)> {
    project.sources(is_code)
}

impl RunJudge<'_> {
    fn outcome(&self, script: &Script, expected: &Run, actual: &Run) -> Outcome {
        if expected.is_random() {
            self.by_many_seeds(script, expected, actual)
        } else {
            self.by_one_run(script, expected, actual)
        }
    }
}

impl<'a> Scripts<'a> {
    pub fn new(assignment: &'a ScriptAssignment, sandbox: &'a Sandbox, compare: Compare) -> Self {
        let program_builder = ProgramBuilder::new(&assignment.setup, sandbox);
        let comparison = assignment.comparison.under(compare);
        Self { assignment, comparison, program_builder, compare, solution: OnceLock::new() }
    }

    fn solution(&self) -> Result<&Solution<'a>> {
        self.solution.get_or_init(|| in_own_pool(|| self.run_solution())).as_ref().map_err(exit::again)
    }

    /// Fails if the assignment itself cannot be used. Gives what its instructor should know.
    pub fn gaps(&self) -> Result<Vec<String>> {
        Ok(self.solution()?.remarks.clone())
    }

    /// The solution's files.
    pub fn project(&self) -> Result<Project> {
        Ok(self.with_provided(Project::in_memory(self.assignment.solution.clone())?))
    }

    /// Lays the provided files over a project. They may be larger than its own.
    pub fn with_provided(&self, mut project: Project) -> Project {
        let ScriptAssignment { provided, solution, .. } = self.assignment;
        project.files.extend(provided.iter().map(|file| (file.clone(), solution[file].clone())));
        project
    }

    /// The files of a project that can have mutants.
    pub fn mutable_sources(&self, project: &Project) -> Sources {
        project.texts(|file| syntax_of(file).is_some() && !self.assignment.provided.iter().any(|it| it == file))
    }

    /// Leaves out a file that the program must write, so that a copy which was handed in does not pass for it.
    fn without_outputs(&self, project: &Project) -> Project {
        let mut project = project.clone();
        for file in self.assignment.scripts.iter().flat_map(|script| &script.writes) {
            if !self.assignment.provided.contains(file) {
                project.files.remove(file);
            }
        }
        project
    }

    /// Fails if the program could not start for want of something on this machine.
    fn run(&self, runner: Runner, program: &Program<'_>, script: &Script) -> Result<Run> {
        let run = runner.run(program, script)?;
        if run.status().is_some_and(|status| NOT_STARTED.contains(&status)) {
            self.program_builder.builder.check_tools(&run.said())?;
        }
        Ok(run)
    }

    /// A student's run of a script, with as many seeds as the solution's has.
    fn run_like(&self, expected: &Run, runner: Runner, program: &Program<'_>, script: &Script) -> Result<Run> {
        let mut run = self.run(runner, program, script)?;
        run.sample_like(expected, program, script, runner)?;
        Ok(run)
    }

    fn checked_builds<'s>(&'s self, plan: &'s BuildPlan, zeroed: &Program<'s>) -> Result<CheckedBuilds<'s>> {
        let zeroed = Some(zeroed).filter(|_| !self.comparison.is_output_only);
        CheckedBuilds::new(&self.program_builder.builder, &plan.recipe, zeroed)
    }

    fn outcomes(&self, project: &Project, runs: &Runs<'_>) -> Result<Vec<Outcome>> {
        let solution = self.solution()?;
        let student = &Wordings::new(&Literals::of(&sources(project)), runs.iter().copied());
        let pairs = solution.runs.iter().zip(runs).filter_map(|(expected, run)| Some((expected, (*run)?)));
        let pairs = pairs.filter(|(expected, _)| !expected.is_random());
        let comparison = &judge::allowing_for_rounding(&self.comparison, pairs.clone());
        let judge = RunJudge { comparison, solution: &solution.wordings, student, has_status: solution.has_status };
        let mut outcomes = Vec::new();
        for ((script, expected), run) in self.assignment.scripts.iter().zip(&solution.runs).zip(runs) {
            outcomes.push(match run {
                Some(actual) => judge.outcome(script, expected, actual),
                None => Outcome::Untried(Finding::of(Cause::OutOfTime, self.program_builder.out_of_time()).into()),
            });
        }
        let is_ever_wrong = outcomes.iter().any(|outcome| matches!(outcome, Outcome::Wrong(_)));
        if is_ever_wrong && !comparison.is_output_only && judge::is_constant(pairs) {
            for outcome in &mut outcomes {
                match outcome {
                    Outcome::Right { .. } => {
                        *outcome = Outcome::wrong(Finding::new(CONSTANT), 0.0, CONSTANT.to_owned())
                    }
                    Outcome::Wrong(fault) => fault.share = 0.0,
                    Outcome::Untried(_) => {}
                }
            }
        }
        Ok(outcomes)
    }

    fn mark(&self, given: &Project, repaired: &Repaired, program: &Program<'_>, plan: &BuildPlan) -> Result<Marked> {
        let scripts = &self.assignment.scripts;
        let solution = self.solution()?;
        let project = &with_sources(given, repaired.files());
        let checked = self.checked_builds(plan, program)?;
        let try_script = |(script, expected): (&Script, &Run)| {
            if program.is_spent() {
                return Ok(Vec::new());
            }
            let run = self.run_like(expected, Runner::default(), program, script)?;
            // A sample that was cut short shows too little.
            if expected.is_random() && program.is_spent() && run.runtime_error.is_none() {
                return Ok(Vec::new());
            }
            let mut runs = checked.beside(script, run)?;
            runs.iter_mut().filter(|_| expected.is_lucky).for_each(|run| run.memory_fault = None);
            Ok(runs)
        };
        let tried: Vec<_> = scripts.par_iter().zip(&solution.runs).map(try_script).collect::<Result<_>>()?;
        let mut best = self.mark_build(project, &tried, 0)?;
        // What unset memory holds is chance, and the misuse has its own price. So the kindest build counts, for all of
        // the scripts together.
        let unsteady = tried.iter().find(|runs| runs.iter().any(|run| !run.agrees_with(&runs[0])));
        for build in 1..unsteady.map_or(0, Vec::len) {
            let marked = self.mark_build(project, &tried, build)?;
            if marked.score() > best.score() {
                best = marked;
            }
        }
        best.marks.notes.extend(checked.gaps.clone());
        let build = self.program_builder.judge_build(repaired, program, &mut best.marks.notes);
        best.marks.checks.insert(0, build);
        Ok(best)
    }

    /// The scripts' checks, by the runs of one of the builds.
    fn mark_build(&self, project: &Project, tried: &[Vec<Run>], build: usize) -> Result<Marked> {
        let runs: Vec<_> = tried.iter().map(|runs| runs.get(build)).collect();
        let score =
            |outcomes: &[Outcome]| Scoring::of(&self.assignment.scripts, outcomes, &self.comparison, self.compare);
        let strict = self.outcomes(project, &runs)?;
        let mut marks = score(&strict);
        if let Some(lenient) = self.without_remarks(project, &runs, &strict)? {
            let charged = std::mem::replace(&mut marks, score(&lenient));
            if self.comparison.allows_extra_output.is_none() {
                marks.differences = scoring::differences(&self.assignment.scripts, &charged.checks, &marks.checks);
            }
        }
        let crashes =
            runs.into_iter().flatten().filter_map(|run| run.runtime_error.as_ref()?.uncaught().cloned()).collect();
        Ok(Marked { marks, crashes })
    }

    fn unbuilt(&self, finding: Finding) -> Vec<Check> {
        let scripts = &self.assignment.scripts;
        let outcomes = vec![Outcome::Untried(Finding::unplayable().into()); scripts.len()];
        let checks = Scoring::of(scripts, &outcomes, &self.comparison, self.compare).checks;
        [vec![self.program_builder.unbuilt(finding)], checks].concat()
    }
}

impl ProgramGrader for Scripts<'_> {
    fn program_builder(&self) -> &ProgramBuilder<'_> {
        &self.program_builder
    }

    fn grade(&self, project: &Project, plan: &BuildPlan) -> Result<Marks> {
        self.solution()?;
        let project = &self.without_outputs(project);
        let (mut repaired, program) = match self.program_builder.repaired(project, plan, Mode::Zeroed)? {
            Ok(built) => built,
            Err(failure) => return Ok(Marks::new(self.unbuilt(failure.finding()), Vec::new())),
        };
        let mut best = self.mark(project, &repaired, &program, plan)?;
        // Python finds a misspelt name only when it gets there. Its repair stands if it gains more than it costs.
        let mut crashes = best.crashes.clone();
        let search = self.program_builder.typo_search();
        while let Some(next) = crashes.iter().find_map(|crash| search.after_crash(&repaired, crash)) {
            let changed = &with_sources(project, next.files());
            let Ok(program) = self.program_builder.program(changed, plan, Mode::Zeroed)? else { break };
            let marked = self.mark(project, &next, &program, plan)?;
            (repaired, crashes) = (next, marked.crashes.clone());
            if marked.score() > best.score() {
                best = marked;
            }
        }
        Ok(best.marks)
    }
}
