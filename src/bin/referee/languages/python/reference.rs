//! The instructor's solution, as the subject that says what is right.

use std::collections::HashSet;

use anyhow::Result;

use super::execute::{Sources, is_deliberate};
use super::outline::{Definition, Outline, Statement};
use super::session::{Role, Session};
use super::{literal, salvage};
use crate::calls::{Code, Connection, Noise, Notation, Remembered};
use crate::driver::{Exception, Setup};
use crate::exit::bad_input;
use crate::languages::python::assignment::PythonAssignment;
use crate::model::{CallableId, Callables, Fault, Outcome, Run, RunOptions, Step, Subject, Trace, Value};

const MUTATORS: &str = "append appendleft extend insert pop popleft remove clear add discard update setdefault sort";

pub struct Reference<'a> {
    outline: Outline,
    session: Session<'a>,
    setup: Setup,
    answers: Remembered,
    given: HashSet<Step>,
    /// When one of these returns `None`, it has met an input that its author did not think of.
    never_none: Callables,
    keeps_nothing: bool,
}

fn never_none(assignment: &PythonAssignment, outline: &Outline, sources: &Sources) -> Callables {
    let mut found = Callables::new();
    for (id, function) in assignment.functions.iter_enumerated() {
        let Some(definition) = outline.find(function.subject(), false) else { continue };
        let text = definition.text(sources);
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
        let text = definition.text(sources);
        let edits = |name: &String| {
            let by_method = MUTATORS.split(' ').any(|method| text.contains(&format!("{name}.{method}(")));
            let rests = text.lines().filter_map(|line| line.trim_start().strip_prefix(name.as_str()));
            by_method || rests.map(str::trim_start).any(|rest| rest.starts_with('[') || rest.starts_with("+="))
        };
        let defaults = definition.parameters.iter().filter(|it| it.default.as_ref().is_some_and(literal::is_mutable));
        let mut kept = defaults.map(|it| &it.name).chain(globals.iter().copied());
        !definition.code.kinds.contains_key("global_statement") && !kept.any(edits)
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

impl<'a> Reference<'a> {
    pub fn new(session: Session<'a>, sources: &Sources) -> Result<Self> {
        let interface = session.interface;
        let assignment = interface.assignment;
        let outline = Outline::of(sources);
        if let Some(error) = session.syntax_error(sources)? {
            return Err(bad_input(format!("{}:{}: {}", error.file, error.line, error.detail)));
        }
        if let Some(error) = session.import_error(sources)? {
            let place = error.frames.last().map_or(String::new(), |it| format!("{}:{}: ", it.file, it.line));
            let cause = interface.fault(&error.fault);
            return Err(bad_input(format!("{place}the solution cannot be imported: it {cause}")));
        }
        let mut reference = Self {
            never_none: never_none(assignment, &outline, sources),
            keeps_nothing: keeps_nothing(&outline, sources),
            given: interface.examples.iter().flatten().cloned().collect(),
            setup: session.setup(sources),
            answers: Remembered::default(),
            outline,
            session,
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

    /// Ends a trace where the solution falls off its end by accident.
    fn cut(&self, script: &[Step], mut trace: Trace) -> Trace {
        let interface = self.session.interface;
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

    fn ask(&self, connection: &Connection<'_>, scripts: &[&[Step]]) -> Result<Vec<Trace>> {
        Ok(scripts.iter().zip(connection.ask(self, scripts)?).map(|(script, trace)| self.cut(script, trace)).collect())
    }

    /// With as much time for each call as an example has.
    pub fn replay(&self, script: &[Step]) -> Result<Trace> {
        Ok(self.cut(script, self.session.connection.replay(self, script)?))
    }
}

impl Code for Reference<'_> {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn is_example(&self, script: &[Step], step: &Step) -> bool {
        // The examples' calls recur in many generated scripts, where a slow one would cost too much.
        let is_example = script.len() == 1 || self.session.interface.examples.iter().any(|it| script.starts_with(it));
        // But a class that is slow to make needs its objects, and a look at an example's object may give as much.
        match self.given.contains(step) {
            true => is_example || step.result.is_some() && step.inputs().is_empty(),
            false => is_example && step.receiver.is_some() && step.arguments.is_empty(),
        }
    }

    fn on_exception(&self, step: &Step, raised: &Exception) -> Outcome {
        let is_promised = self.given.contains(step) && !self.session.interface.assignment.is_listed;
        // An example that types too few lines does not say what should happen then.
        raised.solutions_outcome(is_promised && raised.class() != "EOFError" || is_deliberate(raised, &self.outline))
    }

    fn noise(&self) -> Option<&Noise<'_>> {
        None
    }
}

impl Subject for Reference<'_> {
    fn is_pure(&self, _: CallableId) -> bool {
        self.keeps_nothing
    }

    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let connection = &self.session.connection;
        let traces = if !options.zeroed.is_empty() {
            // What other memory is to a compiled language, another order of sets is to Python.
            let mut other = connection.apart();
            other.host.config.toolchain = other.host.config.toolchain.setting("PYTHONHASHSEED", "1");
            self.ask(&other, scripts)?
        } else if self.session.role == Role::TracedSolution || !options.is_persistent {
            // Only the engine's questions recur. A run that is being timed must really be made.
            self.ask(connection, scripts)?
        } else {
            self.answers.answers(scripts, |new| self.ask(connection, new))?
        };
        Ok(Run { traces, stopped_by: None })
    }
}
