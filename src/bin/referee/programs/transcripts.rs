//! Marks an assignment of scripts that has no `[compare]` table: each is typed, and earns all of its points or none.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::build::Mode;
use super::program::Program;
use super::program_builder::{Plan, ProgramBuilder};
use super::session::{Launcher, Start};
use super::{Marker, in_own_pool, lossless, screen, session, words};
use crate::assignment::scripts::{Script, ScriptAssignment};
use crate::exit::{self, bad_input};
use crate::intake::Project;
use crate::record::{Check, Compare, Finding, Judgement, Kind, UNPLAYABLE};
use crate::sandbox::{Ending, Sandbox};
use crate::visible;

/// The statuses by which a shell says that it could not run a command, or could not find it.
pub const NOT_STARTED: [i32; 2] = [126, 127];
const LONGEST_QUOTE: usize = 500;

pub struct Transcripts<'a> {
    assignment: &'a ScriptAssignment,
    program_builder: ProgramBuilder<'a>,
    compare: Compare,
    expected: OnceLock<Result<Vec<Transcript>>>,
}

struct Transcript {
    /// The opening, the answer to each line, and what follows the end of input.
    printed: Vec<String>,
    mishap: Option<String>,
    /// Absent if the program did not exit by itself.
    status: Option<i32>,
}

fn transcript(program: &Program<'_>, script: &Script, seed: u64) -> Result<Transcript> {
    let mut session = program.launch(Start { seed, ..Start::default() })?;
    let mishap = session.type_to_the_end(&script.lines())?;
    session.stop()?;
    let status = if let Some(Ending::Exited(status)) = session.ending { Some(status) } else { None };
    Ok(Transcript { printed: session.printed, mishap, status })
}

impl Transcript {
    fn last(&self) -> &str {
        self.printed.last().map_or("", String::as_str)
    }

    /// Why this run of the solution cannot be what students must print. A status that is not 0 may be the answer
    /// to a bad line, but not before any line has been read.
    fn failure(&self) -> Option<String> {
        match self.status {
            _ if self.mishap.is_some() => self.mishap.clone(),
            Some(status) if NOT_STARTED.contains(&status) => Some(format!("could not be started (status {status})")),
            Some(status) if status != 0 && self.printed.len() == 1 => {
                Some(format!("ended with status {status} before it read a line"))
            }
            _ => None,
        }
    }
}

fn bytes(printed: &[String]) -> Vec<u8> {
    lossless::encode(&printed.concat())
}

fn essential_words(printed: &[String]) -> Vec<String> {
    // Decoded again, since a character may have been printed in two parts.
    words::of(&lossless::decode(&bytes(printed)))
}

/// The first part of the expected output that a run gets wrong, if any. `compared` gives what counts in some output.
fn first_difference<T: PartialEq>(
    expected: &Transcript,
    actual: &Transcript,
    compared: fn(&[String]) -> Vec<T>,
) -> Option<usize> {
    let wanted = compared(&expected.printed);
    let given = compared(&actual.printed);
    if wanted == given && actual.mishap.is_none() {
        return None;
    }
    // The whole stream is compared, so a prompt that is flushed late is no difference.
    let agrees_through = |&index: &usize| {
        given.starts_with(&compared(&expected.printed[..=index]))
            && wanted.starts_with(&compared(&actual.printed[..actual.printed.len().min(index + 1)]))
    };
    let parts: Vec<usize> = (0..expected.printed.len()).collect();
    let last_shared = expected.printed.len().min(actual.printed.len()) - 1;
    Some(parts.get(parts.partition_point(agrees_through)).copied().unwrap_or(last_shared))
}

impl<'a> Transcripts<'a> {
    pub fn new(assignment: &'a ScriptAssignment, sandbox: &'a Sandbox, compare: Compare) -> Self {
        Self {
            assignment,
            program_builder: ProgramBuilder::new(&assignment.setup, sandbox),
            compare,
            expected: OnceLock::new(),
        }
    }

    fn run_solution(&self) -> Result<Vec<Transcript>> {
        let solution = &Project::in_memory(self.assignment.solution.clone())?;
        let program = self.program_builder.program(solution, &self.program_builder.plan(solution)?, Mode::Plain)?;
        let program =
            program.map_err(|finding| bad_input(format!("the solution cannot be used: {}", finding.message)))?;
        self.assignment.scripts.iter().map(|script| self.expected_on(&program, script)).collect()
    }

    fn expected_on(&self, solution: &Program<'_>, script: &Script) -> Result<Transcript> {
        let unusable = |cause: &str| bad_input(format!("on the script `{}` the solution {cause}", script.name));
        let runs = [self.run(solution, script, 0)?, self.run(solution, script, 1)?];
        for run in &runs {
            if let Some(failure) = run.failure() {
                let said = visible::clipped(&screen::plain(run.last()), LONGEST_QUOTE);
                return Err(unusable(&format!("{failure}. It printed:\n{said}")));
            }
        }
        let [first, second] = runs;
        if bytes(&first.printed) != bytes(&second.printed) {
            return Err(unusable("does not print the same twice"));
        }
        Ok(first)
    }

    /// Fails if the program could not start for want of something on this machine.
    fn run(&self, program: &Program<'_>, script: &Script, seed: u64) -> Result<Transcript> {
        let run = transcript(program, script, seed)?;
        if run.status.is_some_and(|status| NOT_STARTED.contains(&status)) {
            self.program_builder.builder().check_tools(run.last())?;
        }
        Ok(run)
    }

    fn expected(&self) -> Result<&[Transcript]> {
        self.expected.get_or_init(|| in_own_pool(|| self.run_solution())).as_deref().map_err(exit::again)
    }

    fn judge(&self, script: &Script, expected: &Transcript, actual: &Transcript) -> Judgement {
        let difference = match self.compare {
            Compare::Exact => first_difference(expected, actual, bytes),
            Compare::Essentials => first_difference(expected, actual, essential_words),
        };
        let Some(at) = difference else { return Judgement::Passed };
        let lines = script.lines();
        let occasion = match at.checked_sub(1).map(|line| lines.get(line)) {
            None => "before the first line".to_owned(),
            Some(Some(line)) => format!("after `{line}`"),
            Some(None) => "at the end of input".to_owned(),
        };
        let fault =
            actual.mishap.as_deref().filter(|_| at + 1 >= actual.printed.len()).unwrap_or("prints the wrong text");
        let [expected, actual] =
            screen::first_difference(&expected.printed[at], actual.printed.get(at).map_or("", String::as_str))
                .map(Some);
        // Before the first line is typed, the whole script is shown.
        let typed = if at == 0 { &lines[..] } else { &lines[..at.min(lines.len())] };
        let counterexample = (!typed.is_empty()).then(|| session::script(typed));
        Judgement::Failed(
            0.0,
            Finding { counterexample, expected, actual, ..Finding::new(format!("{occasion}, your program {fault}")) },
        )
    }
}

impl Marker for Transcripts<'_> {
    fn program_builder(&self) -> &ProgramBuilder<'_> {
        &self.program_builder
    }

    fn prepare(&self) -> Result<Vec<String>> {
        self.expected().map(|_| Vec::new())
    }

    fn grade(&self, project: &Project, plan: &Plan) -> Result<(Vec<Check>, Vec<String>)> {
        let scripts = &self.assignment.scripts;
        let expected = self.expected()?;
        let mut notes = Vec::new();
        let program = self.program_builder.program(project, plan, Mode::Plain)?;
        let build = program.as_ref().map_or_else(
            |finding| Judgement::Failed(0.0, finding.clone()),
            |program| self.program_builder.judge_warnings(program, &mut notes),
        );
        let check = |(script, expected): (&Script, &Transcript)| {
            let judgement = match &program {
                Ok(program) if program.is_spent() => {
                    Judgement::Blocked(Finding::new(self.program_builder.out_of_time()))
                }
                Ok(program) => self.judge(script, expected, &self.run(program, script, 0)?),
                Err(_) => Judgement::Blocked(Finding::new(UNPLAYABLE)),
            };
            Ok(Check::new(Kind::Scenario, &script.name, &script.name, script.points, judgement))
        };
        let checks: Vec<_> = scripts.par_iter().zip(expected).map(check).collect::<Result<_>>()?;
        Ok(([vec![self.program_builder.build_check(build)], checks].concat(), notes))
    }
}
