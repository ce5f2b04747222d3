//! Grades a console game: plays scenarios on a terminal, and compares with the reference.

mod battleships;
mod chess;
mod spoiled;
mod verdict;
mod wording;

use anyhow::Result;
use rayon::prelude::*;

use super::building::{BuildPlan, ProgramBuilder, ProgramGrader};
use super::output::screen;
use super::running::program::Program;
use super::running::session::Start;
use crate::assignment::console::ConsoleAssignment;
use crate::building::Mode;
use crate::games::{END_OF_INPUT, GameName};
use crate::intake::Project;
use crate::points::Points;
use crate::record::{Cause, Check, Compare, Finding, Judgement, Marks};
use crate::sandbox::Sandbox;
use chess::Arbiter;
use verdict::{Charge, Playthrough, Scorecard};

/// Everything that is the same for all submissions.
pub struct GameGrader<'a> {
    assignment: &'a ConsoleAssignment,
    program_builder: ProgramBuilder<'a>,
    compare: Compare,
}

/// Fails unless the reference does at each step what its scenario claims.
fn check_claims(assignment: &ConsoleAssignment) -> Result<()> {
    for scenario in &assignment.scenarios {
        let facts = match assignment.game {
            GameName::Battleships => battleships::facts(assignment, scenario)?,
            _ => chess::facts(assignment, scenario)?,
        };
        for (index, (line, claim)) in scenario.steps.iter().enumerate() {
            let true_ones = facts.get(index).map_or(&["nothing, having ended"][..], Vec::as_slice);
            if !true_ones.contains(&claim.as_str()) {
                let cause = format!("`{line}` claims `{claim}`, but the reference gives {}", true_ones.join(", "));
                return Err(scenario.error(cause));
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
        let blocked = || Judgement::Blocked(Finding::unplayable());
        let features = self.assignment.features.iter().filter(|feature| feature.points > Points::ZERO);
        let features = features.map(|feature| verdict::check(feature, blocked()));
        let build = self.program_builder.unbuilt(finding);
        [build].into_iter().chain(features).chain([wording::whole(self.assignment.wording.points, blocked())]).collect()
    }

    /// Whether the program ends with its input, or else why it does not even start.
    fn start_and_end(&self, program: &Program<'_>) -> Result<Result<Judgement, Finding>> {
        let mut session = program.launch(Start::default())?;
        if session.ending.is_some() {
            self.program_builder.builder.check_tools(session.last())?;
            let runtime_error = session.runtime_error().map_or("ended".to_owned(), |error| error.to_string());
            let memory_error = session.stop()?.and_then(|report| report.error).unwrap_or_default();
            let finding = Finding::new(format!("before it read a line, your program {runtime_error}"));
            return Ok(Err(
                Finding { actual: Some(screen::plain(session.last())), ..finding }.at(memory_error.locations)
            ));
        }
        session.end_input()?;
        let fault = session.runtime_error().map(|error| error.to_string());
        let fault = fault.or_else(|| session.ending.is_none().then(|| "goes on reading".to_owned()));
        session.stop()?;
        let finding =
            |fault| Finding::new(format!("at the end of input (Ctrl-D) it should end, but your program {fault}"));
        Ok(Ok(fault.map_or(Judgement::Passed, |fault| Judgement::Failed(0.0, finding(fault)))))
    }

    fn play(&self, program: &Program<'_>, at_end_of_input: Judgement, notes: &mut Vec<String>) -> Result<Vec<Check>> {
        let assignment = self.assignment;
        // Only chess goes the same way twice, so only there do further runs find causes and shorter scripts.
        let is_chess = assignment.game != GameName::Battleships;
        let arbiter = is_chess.then(|| Arbiter::new(assignment, program)).transpose()?;
        let playthrough = |scenario| match &arbiter {
            _ if program.is_spent() => {
                let inconclusive = Some(self.program_builder.out_of_time());
                Ok(Playthrough { scenario: Some(scenario), inconclusive, ..Playthrough::default() })
            }
            Some(arbiter) => arbiter.run(scenario.lines(), Some(scenario)),
            None => battleships::playthrough(program, scenario),
        };
        let mut playthroughs: Vec<_> =
            assignment.scenarios.par_iter().with_max_len(1).map(playthrough).collect::<Result<_>>()?;
        if let Some(arbiter) = &arbiter {
            arbiter.excuse_castlings(&mut playthroughs)?;
            playthroughs.extend(arbiter.random_playthroughs()?);
        }
        let standings = verdict::standings(assignment, &playthroughs);
        let mut checks = Vec::new();
        let mut working = Vec::new();
        let mut lacking = Vec::new();
        for standing @ Scorecard { feature, .. } in &standings {
            let is_required = feature.points > Points::ZERO;
            let explain = |charge: Charge<'_>| match &arbiter {
                Some(arbiter) if is_required => arbiter.explain(charge),
                _ => Ok(charge.misplay.finding.clone()),
            };
            let mut judgement = match feature.name() {
                END_OF_INPUT => at_end_of_input.clone(),
                _ => standing.judgement(assignment.partial_credit, standing.first().map(explain).transpose()?),
            };
            if let Judgement::Blocked(finding) = &mut judgement {
                finding.cause = program.is_spent().then_some(Cause::OutOfTime);
            }
            match judgement {
                _ if is_required => checks.push(verdict::check(feature, judgement)),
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
        spoiled::refund(&standings, &mut checks, notes);
        for (titles, state) in [(working, "and working"), (lacking, "at no cost, and missing or not yet right")] {
            if !titles.is_empty() {
                notes.push(format!("Optional, {state}: {}.", titles.join("; ")));
            }
        }
        if playthroughs.iter().any(|playthrough| playthrough.prompts_late) {
            notes.push("Your prompts appear only after the line is typed. Flush the output before you read; this costs nothing.".to_owned());
        }
        notes.extend(arbiter.iter().flat_map(Arbiter::notes));
        checks.extend(self.wording_checks(&playthroughs, &standings));
        Ok(checks)
    }

    fn wording_checks(&self, playthroughs: &[Playthrough<'_>], standings: &[Scorecard<'_>]) -> Vec<Check> {
        let assignment = self.assignment;
        let points = self.assignment.wording.points;
        let mut passed = standings.iter().flat_map(|standing| &standing.passed);
        if !passed.any(|scenario| !scenario.steps.is_empty() && !scenario.is_counter) {
            return vec![wording::whole(points, Judgement::Blocked(Finding::new("no scenario was played to its end")))];
        }
        let is_faulty =
            |feature: &str| assignment.rank_of(feature).is_none_or(|rank| !standings[rank].charges.is_empty());
        let counts = |difference: &&wording::Misprint| {
            self.compare == Compare::Exact
                && points > Points::ZERO
                && assignment.is_required(difference.feature)
                && !(difference.is_particular() && is_faulty(difference.feature))
                && !(assignment.is_required(difference.part) && is_faulty(difference.part))
        };
        let required = playthroughs.iter().filter(|playthrough| playthrough.is_required(assignment));
        wording::checks(
            &assignment.wording,
            required.flat_map(|playthrough| &playthrough.differences).filter(counts).collect(),
        )
    }
}

impl ProgramGrader for GameGrader<'_> {
    fn program_builder(&self) -> &ProgramBuilder<'_> {
        &self.program_builder
    }

    fn grade(&self, project: &Project, plan: &BuildPlan) -> Result<Marks> {
        let assignment = self.assignment;
        let mut notes = if assignment.notes_scala_style { plan.recipe.style_notes.clone() } else { Vec::new() };
        let mode = if assignment.is_required("memory") { Mode::LeakChecked } else { Mode::Plain };
        let (repaired, program) = match self.program_builder.repaired(project, plan, mode)? {
            Ok(built) => built,
            Err(failure) => return Ok(Marks::new(self.unplayable(failure.finding()), notes)),
        };
        let at_end_of_input = match self.start_and_end(&program)? {
            Ok(judgement) => judgement,
            Err(finding) => return Ok(Marks::new(self.unplayable(finding), notes)),
        };
        let mut checks = vec![self.program_builder.judge_build(&repaired, &program, &mut notes)];
        notes.extend(program.built.gaps.clone());
        checks.extend(self.play(&program, at_end_of_input, &mut notes)?);
        Ok(Marks::new(checks, notes))
    }
}
