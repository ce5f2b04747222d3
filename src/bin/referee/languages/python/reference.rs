//! The instructor's solution, as the subject that says what is right.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};

use super::execute::{Sources, fault_of, is_deliberate};
use super::grader::Grader;
use super::outline::{Definition, Outline, Statement};
use super::session::{Loaded, Options, Session};
use super::wire::{Raised, Reply};
use super::{literal, salvage};
use crate::exit::bad_input;
use crate::languages::python::assignment::PythonAssignment;
use crate::model::{CallableId, Callables, Fault, Outcome, Run, RunOptions, Script, Step, Subject, Trace, Value};

/// A generated call on which the solution runs more lines is left out. Lines are counted, and not seconds, so that
/// every machine has the same tests.
const MOST_LINES: usize = 10_000;
/// The same for one of the instructor's examples. A student then has about ten times the solution's time.
const MOST_LINES_OF_EXAMPLE: usize = 2_000_000;
/// Counting lines makes a call this many times as slow, at most.
const TRACING_COST: u32 = 10;
const MUTATORS: &str = "append appendleft extend insert pop popleft remove clear add discard update setdefault sort";
const MOST_REMEMBERED: usize = 20_000;

pub struct Reference<'g, 'a> {
    grader: &'g Grader<'a>,
    outline: Outline,
    loaded: Loaded,
    session: Mutex<Session<'a>>,
    answers: Mutex<HashMap<Script, Trace>>,
    given: HashSet<Step>,
    /// When one of these returns `None`, it has met an input that its author did not think of.
    never_none: Callables,
    keeps_nothing: bool,
    pub reports_lines: bool,
}

fn never_none(assignment: &PythonAssignment, outline: &Outline, sources: &Sources) -> Callables {
    let mut found = Callables::new();
    for (id, function) in assignment.functions.iter_enumerated() {
        let Some(definition) = outline.find(function.subject(), false) else { continue };
        let text = &sources[&definition.file][definition.code.span.clone()];
        let means_none =
            text.contains("None") || text.contains("Optional") || text.lines().any(|it| it.trim() == "return");
        let last_line = text.lines().next_back().unwrap_or_default();
        let indent = |line: &str| line.len() - line.trim_start().len();
        let body_indent = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min();
        let may_fall_through = Some(indent(last_line)) > body_indent;
        // Values that are listed are the instructor's word, unless they get past every `elif`.
        let is_meant = assignment.is_listed && (definition.ends_in_a_loop || !text.contains("elif"));
        if may_fall_through && !means_none && !is_meant {
            found.insert(id);
        }
    }
    found
}

/// Whether no function of some modules can keep anything from one call to the next.
fn keeps_nothing(outline: &Outline, sources: &Sources) -> bool {
    let globals: Vec<&String> = outline.statements.iter().filter(|it| !it.is_import).flat_map(|it| &it.binds).collect();
    let is_harmless = |definition: &Definition| {
        let text = &sources[&definition.file][definition.code.span.clone()];
        let edits = |name: &&String| {
            let by_method = MUTATORS.split(' ').any(|method| text.contains(&format!("{name}.{method}(")));
            by_method || text.lines().any(|line| line.trim_start().starts_with(&format!("{name}[")))
        };
        let has_mutable_default =
            definition.parameters.iter().any(|it| it.default.as_ref().is_some_and(literal::is_mutable));
        !definition.code.kinds.contains_key("global_statement") && !has_mutable_default && !globals.iter().any(edits)
    };
    let makes_an_object = |it: &Statement| it.code.called.iter().any(|name| outline.class(name).is_some());
    outline.classes.iter().all(|class| class.variables.is_empty())
        && outline.definitions.iter().all(is_harmless)
        && !outline.statements.iter().any(makes_an_object)
}

/// The modules without their own tests.
pub fn without_tests(modules: &Sources, assignment: &PythonAssignment) -> Sources {
    let mut sources = modules.clone();
    salvage::remove_own_tests(&mut sources, &Outline::of(modules), assignment);
    sources
}

impl<'g, 'a> Reference<'g, 'a> {
    pub fn new(grader: &'g Grader<'a>, sources: &Sources) -> Result<Self> {
        let Grader { interface, host, .. } = grader;
        let assignment = interface.assignment;
        let outline = Outline::of(sources);
        let loaded = grader.loaded(sources);
        let mut session = Session::new(*host, assignment.provided.clone(), 0);
        if let Some(error) = session.load(&loaded)? {
            return Err(bad_input(format!("{}:{}: {}", error.file, error.line, error.detail)));
        }
        let mut reference = Self {
            never_none: never_none(assignment, &outline, sources),
            keeps_nothing: keeps_nothing(&outline, sources),
            given: interface.examples.iter().flatten().cloned().collect(),
            session: Mutex::new(session),
            answers: Mutex::default(),
            reports_lines: false,
            grader,
            outline,
            loaded,
        };
        if !reference.never_none.is_empty() && !assignment.is_listed {
            // An example that gives `None` shows that it is meant.
            let run = reference
                .run(&interface.examples.iter().map(Vec::as_slice).collect::<Vec<_>>(), &RunOptions::default())?;
            let calls = interface.examples.iter().zip(&run.traces).flat_map(|(script, trace)| script.iter().zip(trace));
            for (step, _) in calls.filter(|(_, seen)| seen.outcome == Outcome::Returned(Value::Null)) {
                reference.never_none.remove(&interface.usages[step.operation].function);
            }
        }
        Ok(reference)
    }

    fn on_exception(&self, step: &Step, raised: &Raised) -> Outcome {
        let is_promised = self.given.contains(step) && !self.grader.interface.assignment.is_listed;
        match fault_of(raised) {
            Fault::Uncaught(_) | Fault::Assertion(_) if is_promised || is_deliberate(raised, &self.outline) => {
                Outcome::Threw(raised.class().to_owned())
            }
            Fault::Uncaught(_) => Outcome::Failed(Fault::Uncaught(raised.class().to_owned())),
            Fault::Assertion(_) => Outcome::Failed(Fault::Assertion(String::new())),
            fault => Outcome::Failed(fault),
        }
    }

    fn trace(&self, script: &[Step], replies: Vec<Reply>) -> Trace {
        let interface = &self.grader.interface;
        let mut trace = interface.trace(script, replies, |step, raised| self.on_exception(step, raised));
        let is_accident = |(step, seen): (&Step, &crate::model::Observation)| {
            seen.outcome == Outcome::Returned(Value::Null)
                && self.never_none.contains(&interface.usages[step.operation].function)
                && !self.given.contains(step)
        };
        if let Some(index) = script.iter().zip(&trace).position(is_accident) {
            trace.truncate(index + 1);
            trace[index].outcome = Outcome::Failed(Fault::NoReturn);
        }
        trace
    }

    fn ask(&self, session: &mut Session<'_>, scripts: &[&[Step]], is_generous: bool) -> Result<Vec<Trace>> {
        let Self { grader: Grader { interface, host, .. }, loaded, given, .. } = self;
        let call_time = Duration::from_secs(host.limits.cpu_seconds) * TRACING_COST;
        let options = Options { call_time, is_seeded: false, reports_lines: self.reports_lines };
        let request = |script: &&[Step]| {
            // The examples' calls recur in many generated scripts, where a slow one would cost too much.
            let is_example = matches!(script, [only] if given.contains(only))
                || interface.examples.iter().any(|it| script.starts_with(it));
            let most_lines = |step: &Step| {
                if is_generous || is_example && given.contains(step) {
                    Some(MOST_LINES_OF_EXAMPLE * host.limits.cpu_seconds as usize)
                } else {
                    Some(MOST_LINES)
                }
            };
            interface.request(script, most_lines)
        };
        let requests: Vec<String> = scripts.iter().map(request).collect();
        let mut traces = Vec::new();
        while traces.len() < scripts.len() {
            let rest: Vec<&str> =
                requests[traces.len()..].iter().take(super::session::BATCH).map(String::as_str).collect();
            let log = session.run(loaded, &rest, &options)?.context("Python was ended while it ran the solution")?;
            if let Some(raised) = log.at_import {
                let place = raised.frames.last().map_or(String::new(), |it| format!("{}:{}: ", it.file, it.line));
                let cause = crate::calls::Notation::fault(interface, &fault_of(&raised));
                return Err(bad_input(format!("{place}the solution cannot be imported: it {cause}")));
            }
            for replies in log.scripts {
                traces.push(self.trace(scripts[traces.len()], replies));
            }
        }
        Ok(traces)
    }

    /// With as much time for each call as an example has.
    pub fn replay(&self, script: &[Step]) -> Result<Trace> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(self.ask(&mut session, &[script], true)?.concat())
    }
}

impl Subject for Reference<'_, '_> {
    fn is_pure(&self, _: CallableId) -> bool {
        self.keeps_nothing
    }

    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let Self { grader: Grader { interface, host, .. }, session, answers, .. } = self;
        // What other memory is to C++, another order of sets is to Python.
        if !options.zeroed.is_empty() {
            let mut other = Session::new(*host, interface.assignment.provided.clone(), 1);
            return Ok(Run { traces: self.ask(&mut other, scripts, false)?, stopped_by: None });
        }
        let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
        if self.reports_lines {
            return Ok(Run { traces: self.ask(&mut session, scripts, false)?, stopped_by: None });
        }
        let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() > MOST_REMEMBERED {
            answers.clear();
        }
        let new: Vec<&[Step]> = scripts.iter().copied().filter(|script| !answers.contains_key(*script)).collect();
        let traces = self.ask(&mut session, &new, false)?;
        answers.extend(new.iter().map(|script| script.to_vec()).zip(traces));
        Ok(Run { traces: scripts.iter().map(|script| answers[*script].clone()).collect(), stopped_by: None })
    }
}
