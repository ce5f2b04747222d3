//! Grades console programs: builds them, plays scenarios on a terminal, and compares with the reference.

mod battleships;
mod build;
mod chess;
mod excerpt;
mod lossless;
mod memory;
mod mishap;
mod preloaded;
mod probes;
mod program;
mod program_builder;
mod recipe;
mod repair;
mod screen;
pub mod scripts;
mod seeded;
mod session;
mod spoiled;
mod toolchains;
mod traceback;
mod verdict;
mod wording;

use anyhow::Result;
use rayon::prelude::*;

use crate::assignment::console::{ConsoleAssignment, Scenario};

use crate::exit::bad_input;
use crate::games::{END_OF_INPUT, GameName};
use crate::intake::Project;
use crate::languages::scala;
use crate::points::Points;
use crate::record::{Check, Compare, Finding, Judgement, Kind, UNPLAYABLE};
use crate::sandbox::Sandbox;

use build::Mode;
use memory::Checker;
use program::Program;
use program_builder::{Plan, ProgramBuilder};
use recipe::Recipe;
pub use recipe::SEARCH;
pub use repair::python_modules as repair_python;
use session::{Launcher, Start};
pub use toolchains::{Language, Toolchains};
use verdict::{Charge, Playthrough, Standing};

/// For each of a scenario's steps, the claims that are true of it; or else what is wrong with the scenario.
type Facts = Result<Vec<Vec<&'static str>>, String>;

/// Marks one kind of console assignment.
pub trait Marker: Sync {
    fn program_builder(&self) -> &ProgramBuilder<'_>;

    /// Fails if the assignment itself cannot be used. Gives what its instructor should know.
    fn prepare(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The checks, and the remarks that cost nothing.
    fn grade(&self, project: &Project, plan: &Plan) -> Result<(Vec<Check>, Vec<String>)>;
}

/// Does work that others wait for under a lock. A waiting thread of the caller's pool would take up a task that needs
/// the same lock.
fn in_own_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let done =
        std::thread::scope(|scope| scope.spawn(|| rayon::ThreadPoolBuilder::new().build()?.install(work)).join());
    done.unwrap_or_else(|_| Err(anyhow::anyhow!("the solution could not be run")))
}

/// Plays one game's scenarios against a program.
trait Judge: Sync {
    fn playthrough<'s>(&self, scenario: &'s Scenario) -> Result<Playthrough<'s>>;

    fn random_playthroughs(&self) -> Result<Vec<Playthrough<'static>>> {
        Ok(Vec::new())
    }

    /// Adds the possible_causes that take further runs to show.
    fn find_causes(&self, _: &mut [Playthrough<'_>]) -> Result<()> {
        Ok(())
    }

    /// The finding for a charge, with as short a script as can be found.
    fn explain(&self, charge: Charge<'_>) -> Result<Finding> {
        Ok(charge.divergence.finding.clone())
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Everything that is the same for all submissions.
pub struct GameGrader<'a> {
    assignment: &'a ConsoleAssignment,
    program_builder: ProgramBuilder<'a>,
    compare: Compare,
}

/// Fails unless the reference does at each step what its scenario claims.
pub fn check_claims(assignment: &ConsoleAssignment) -> Result<()> {
    for scenario in &assignment.scenarios {
        let facts = match assignment.game {
            GameName::Battleships => battleships::facts(assignment, scenario)?,
            _ => chess::facts(assignment, scenario),
        };
        let facts = facts.map_err(|cause| bad_input(format!("{}: {cause}", scenario.place)))?;
        for (index, (line, claim)) in scenario.steps.iter().enumerate() {
            let true_ones = facts.get(index).map_or(&["nothing, having ended"][..], Vec::as_slice);
            if !true_ones.contains(&claim.as_str()) {
                let cause = format!("`{line}` claims `{claim}`, but the reference gives {}", true_ones.join(", "));
                return Err(bad_input(format!("{}: {cause}", scenario.place)));
            }
        }
    }
    Ok(())
}

impl<'a> GameGrader<'a> {
    pub fn new(assignment: &'a ConsoleAssignment, sandbox: &'a Sandbox, compare: Compare) -> Result<Self> {
        check_claims(assignment)?;
        Ok(Self { assignment, program_builder: ProgramBuilder::new(&assignment.setup, sandbox), compare })
    }

    fn unplayable(&self, finding: Finding) -> Vec<Check> {
        let blocked = || Judgement::Blocked(Finding::new(UNPLAYABLE));
        let features = self.assignment.features.iter().filter(|feature| feature.points > Points::ZERO);
        let features = features
            .map(|feature| Check::new(Kind::Scenario, feature.name(), feature.name(), feature.points, blocked()));
        let build = self.program_builder.build_check(Judgement::Failed(0.0, finding));
        [build].into_iter().chain(features).chain([wording::whole(self.assignment.wording.points, blocked())]).collect()
    }

    /// Whether the program ends with its input, or else why it does not even start.
    fn start_and_end(&self, program: &Program<'_>) -> build::Attempt<Judgement> {
        let mut session = program.launch(Start::default())?;
        if session.ending.is_some() {
            self.program_builder.builder().check_tools(session.last())?;
            let mishap = session.mishap().unwrap_or_else(|| "ended".to_owned());
            let memory_error = session.stop()?.and_then(|report| report.error).unwrap_or_default();
            let finding = Finding::new(format!("before it read a line, your program {mishap}"));
            return Ok(Err(
                Finding { actual: Some(screen::plain(session.last())), ..finding }.at(memory_error.locations)
            ));
        }
        session.end_input()?;
        let fault = session.mishap().or_else(|| session.ending.is_none().then(|| "goes on reading".to_owned()));
        session.stop()?;
        let finding =
            |fault| Finding::new(format!("at the end of input (Ctrl-D) it should end, but your program {fault}"));
        Ok(Ok(fault.map_or(Judgement::Passed, |fault| Judgement::Failed(0.0, finding(fault)))))
    }

    fn play(&self, program: &Program<'_>, at_end_of_input: Judgement, notes: &mut Vec<String>) -> Result<Vec<Check>> {
        let assignment = self.assignment;
        let judge: Box<dyn Judge> = match assignment.game {
            GameName::Battleships => Box::new(battleships::Opponent::new(program)),
            _ => Box::new(chess::Arbiter::new(assignment, program)?),
        };
        let playthrough = |scenario| {
            let spent = self.program_builder.out_of_time();
            let untried = Playthrough { scenario: Some(scenario), inconclusive: Some(spent), ..Playthrough::default() };
            if program.is_spent() { Ok(untried) } else { judge.playthrough(scenario) }
        };
        let mut playthroughs: Vec<_> =
            assignment.scenarios.par_iter().with_max_len(1).map(playthrough).collect::<Result<_>>()?;
        judge.find_causes(&mut playthroughs)?;
        playthroughs.extend(judge.random_playthroughs()?);
        let standings = verdict::standings(assignment, &playthroughs);
        let mut checks = Vec::new();
        let mut working = Vec::new();
        let mut lacking = Vec::new();
        for (feature, standing) in assignment.features.iter().zip(&standings) {
            let is_required = feature.points > Points::ZERO;
            let explain = |charge: Charge<'_>| if is_required { judge.explain(charge) } else { Ok(Finding::default()) };
            let judgement = match feature.name() {
                END_OF_INPUT => at_end_of_input.clone(),
                _ => standing.judgement(assignment.partial_credit, standing.first().map(explain).transpose()?),
            };
            match judgement {
                _ if is_required => {
                    checks.push(Check::new(Kind::Scenario, feature.name(), feature.name(), feature.points, judgement))
                }
                Judgement::Failed(_, finding) if feature.name() == END_OF_INPUT => {
                    notes.push(format!("This costs nothing: {}.", finding.message))
                }
                _ if feature.name() == END_OF_INPUT => {}
                Judgement::Passed => working.push(feature.title.clone()),
                Judgement::Failed(_, Finding { rule: Some(rule), .. }) if standing.is_shown() => {
                    lacking.push(format!("{} (fails \"{rule}\")", feature.title));
                }
                _ => lacking.push(feature.title.clone()),
            }
        }
        spoiled::refund(assignment, &standings, &mut checks, notes);
        for (titles, state) in [(working, "and working"), (lacking, "at no cost, and missing or not yet right")] {
            if !titles.is_empty() {
                notes.push(format!("Optional, {state}: {}.", titles.join("; ")));
            }
        }
        if playthroughs.iter().any(|playthrough| playthrough.prompts_late) {
            notes.push("Your prompts appear only after the line is typed. Flush the output before you read; this costs nothing.".to_owned());
        }
        notes.extend(judge.notes());
        checks.extend(self.wording_checks(&playthroughs, &standings));
        Ok(checks)
    }

    fn wording_checks(&self, playthroughs: &[Playthrough<'_>], standings: &[Standing<'_>]) -> Vec<Check> {
        let assignment = self.assignment;
        let points = self.assignment.wording.points;
        let mut passed = standings.iter().flat_map(|standing| &standing.passed);
        if !passed.any(|scenario| !scenario.steps.is_empty() && !scenario.is_counter) {
            return vec![wording::whole(points, Judgement::Blocked(Finding::new("no scenario was played to its end")))];
        }
        let is_faulty =
            |feature: &str| assignment.rank_of(feature).is_none_or(|rank| !standings[rank].charges.is_empty());
        let counts = |difference: &&wording::Difference| {
            self.compare == Compare::Exact
                && points > Points::ZERO
                && assignment.is_required(&difference.feature)
                && !(difference.is_particular() && is_faulty(&difference.feature))
                && !(assignment.is_required(difference.part) && is_faulty(difference.part))
        };
        let required = playthroughs.iter().filter(|playthrough| {
            playthrough.scenario.is_none_or(|scenario| assignment.is_required(&scenario.feature))
        });
        wording::checks(
            &assignment.wording,
            required.flat_map(|playthrough| &playthrough.differences).filter(counts).collect(),
        )
    }
}

impl Marker for GameGrader<'_> {
    fn program_builder(&self) -> &ProgramBuilder<'_> {
        &self.program_builder
    }

    fn grade(&self, project: &Project, plan: &Plan) -> Result<(Vec<Check>, Vec<String>)> {
        let assignment = self.assignment;
        let mut notes = Vec::new();
        if let (Ok(Recipe::Scala(files)), true) = (&plan.recipe, assignment.notes_scala_style) {
            notes.extend(scala::notes(&project.sources(|name| files.iter().any(|file| file == name))));
        }
        let mode = if assignment.is_required("memory") { Mode::LeakChecked } else { Mode::Plain };
        let (repaired, program) = match self.program_builder.repaired(project, plan, mode)? {
            Ok(built) => built,
            Err(finding) => return Ok((self.unplayable(finding), notes)),
        };
        let at_end_of_input = match self.start_and_end(&program)? {
            Ok(judgement) => judgement,
            Err(finding) => return Ok((self.unplayable(finding), notes)),
        };
        let mut checks =
            vec![self.program_builder.build_check(self.program_builder.judge_build(&repaired, &program, &mut notes))];
        if program.built.checker == Some(Checker::Allocator) {
            notes.push(memory::NO_SANITIZER.to_owned());
        }
        checks.extend(self.play(&program, at_end_of_input, &mut notes)?);
        Ok((checks, notes))
    }
}
