//! Holds a program's output against the instructor's own program's, script by script.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::session::{Launcher, Program};
use super::workshop::{Plan, Workshop};
use super::{Marker, screen, session};
use crate::assignment::scripts::{Script, ScriptAssignment};
use crate::exit::{self, bad_input};
use crate::intake::Project;
use crate::record::{Check, Compare, Finding, Judgement, Kind, UNPLAYABLE};
use crate::sandbox::Sandbox;

pub struct Transcripts<'a> {
    assignment: &'a ScriptAssignment,
    workshop: Workshop<'a>,
    compare: Compare,
    expected: OnceLock<Result<Vec<Transcript>>>,
}

#[derive(PartialEq)]
struct Transcript {
    /// The opening, the answer to each line, and what follows the end of input.
    printed: Vec<String>,
    mishap: Option<String>,
}

fn transcript(program: &Program<'_>, script: &Script) -> Result<Transcript> {
    let mut session = program.launch(false)?;
    script.lines.iter().try_for_each(|line| session.enter(line).map(drop))?;
    if session.ending.is_none() {
        session.end_input()?;
    }
    session.stop()?;
    Ok(Transcript { mishap: session.mishap(), printed: session.printed })
}

impl<'a> Transcripts<'a> {
    pub fn new(assignment: &'a ScriptAssignment, sandbox: &'a Sandbox, compare: Compare) -> Self {
        Self { assignment, workshop: Workshop::new(&assignment.setup, sandbox), compare, expected: OnceLock::new() }
    }

    fn run_solution(&self) -> Result<Vec<Transcript>> {
        let solution = &Project::in_memory(self.assignment.solution.clone())?;
        let program = self.workshop.program(solution, &self.workshop.plan(solution)?, false)?;
        let program =
            program.map_err(|finding| bad_input(format!("the solution cannot be used: {}", finding.message)))?;
        let run = |script: &Script| match [transcript(&program, script)?, transcript(&program, script)?] {
            [Transcript { mishap: Some(mishap), .. }, _] => {
                Err(bad_input(format!("on the script `{}` the solution {mishap}", script.name)))
            }
            [first, second] if first != second => {
                Err(bad_input(format!("on the script `{}` the solution does not print the same twice", script.name)))
            }
            [first, _] => Ok(first),
        };
        self.assignment.scripts.iter().map(run).collect()
    }

    fn expected(&self) -> Result<&[Transcript]> {
        // In a pool of its own, since a waiting thread of the caller's would take up work that needs this lock.
        let run = || {
            std::thread::scope(|scope| {
                scope.spawn(|| rayon::ThreadPoolBuilder::new().build()?.install(|| self.run_solution())).join()
            })
        };
        self.expected
            .get_or_init(|| run().unwrap_or_else(|_| Err(anyhow::anyhow!("the solution could not be run"))))
            .as_deref()
            .map_err(exit::again)
    }

    fn judge(&self, script: &Script, expected: &Transcript, actual: &Transcript) -> Judgement {
        let compared = |printed: &[String]| match self.compare {
            Compare::Exact => printed.concat(),
            Compare::Essentials => {
                screen::without_escapes(&printed.concat()).to_lowercase().split_whitespace().collect()
            }
        };
        let (wanted, given) = (compared(&expected.printed), compared(&actual.printed));
        if wanted == given && actual.mishap.is_none() {
            return Judgement::Passed;
        }
        // The whole stream is compared, so a prompt that is flushed late is no difference.
        let differs = |&count: &usize| {
            !given.starts_with(&compared(&expected.printed[..count]))
                || !wanted.starts_with(&compared(&actual.printed[..count.min(actual.printed.len())]))
        };
        let at =
            (1..=expected.printed.len()).find(differs).unwrap_or(expected.printed.len().min(actual.printed.len())) - 1;
        let occasion = match at.checked_sub(1).map(|line| script.lines.get(line)) {
            None => "before the first line".to_owned(),
            Some(Some(line)) => format!("after `{line}`"),
            Some(None) => "at the end of input".to_owned(),
        };
        let fault =
            actual.mishap.as_deref().filter(|_| at + 1 >= actual.printed.len()).unwrap_or("prints the wrong text");
        let [expected, actual] =
            screen::first_difference(&expected.printed[at], actual.printed.get(at).map_or("", String::as_str))
                .map(Some);
        let counterexample = (at > 0).then(|| session::script(&script.lines[..at.min(script.lines.len())]));
        Judgement::Failed(
            0.0,
            Finding { counterexample, expected, actual, ..Finding::new(format!("{occasion}, your program {fault}")) },
        )
    }
}

impl Marker for Transcripts<'_> {
    fn workshop(&self) -> &Workshop<'_> {
        &self.workshop
    }

    fn prepare(&self) -> Result<()> {
        self.expected().map(drop)
    }

    fn grade(&self, project: &Project, plan: &Plan) -> Result<(Vec<Check>, Vec<String>)> {
        let (scripts, expected, mut notes) = (&self.assignment.scripts, self.expected()?, Vec::new());
        let program = self.workshop.program(project, plan, false)?;
        let build = program.as_ref().map_or_else(
            |finding| Judgement::Failed(0.0, finding.clone()),
            |program| self.workshop.judge_warnings(program, &mut notes),
        );
        let check = |(script, expected): (&Script, &Transcript)| {
            let judgement = match &program {
                Ok(program) if program.is_spent() => Judgement::Blocked(Finding::new(self.workshop.out_of_time())),
                Ok(program) => self.judge(script, expected, &transcript(program, script)?),
                Err(_) => Judgement::Blocked(Finding::new(UNPLAYABLE)),
            };
            Ok(Check::new(Kind::Scenario, &script.name, &script.name, script.points, judgement))
        };
        let checks: Vec<_> = scripts.par_iter().zip(expected).map(check).collect::<Result<_>>()?;
        Ok(([vec![self.workshop.build_check(build)], checks].concat(), notes))
    }
}
