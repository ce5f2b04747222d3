//! Python's driver, with the code that it is to run. runtime/driver.py is the other end.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::assignment::is_module;
use super::execute::{Sources, uses_files};
use super::interface::Interface;
use super::interpreter::Interpreter;
use crate::calls::{self, Connection, LIFETIME_SECONDS};
use crate::driver::{Call, Exception, Request, Setup};
use crate::manifest::tables::Tables;
use crate::model::{Fault, RunOptions, Tag, Value};
use crate::record::Location;
use crate::sandbox::{Sandbox, Sleep, Toolchain};

/// A generated call on which the solution runs more lines is left out. Lines are counted, and not seconds, so that
/// every machine has the same tests.
const MOST_LINES: u64 = 10_000;
/// The same for one of the instructor's examples. A student then has about ten times the solution's time.
const MOST_LINES_OF_EXAMPLE: u64 = 2_000_000;
/// Counting lines makes a call this many times as slow, at most.
const TRACING_COST: u32 = 10;

/// For the driver's processes, each of which holds the packages that the code imports.
const DRIVER_MB: u64 = 512;

/// Whose code is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Student,
    Solution,
    /// It tells which lines each call reaches.
    TracedSolution,
}

/// What the sessions of one assignment are started with.
#[derive(Clone, Copy)]
pub struct Runtime<'a> {
    pub sandbox: &'a Sandbox,
    pub interpreter: &'a Interpreter,
}

pub struct Session<'a> {
    pub interface: &'a Interface<'a>,
    /// The imports that the examples' arguments need.
    prelude: &'a str,
    pub role: Role,
    /// The folder of the submission in which each graded file was found.
    pub folders: BTreeMap<String, String>,
    pub connection: Connection<'a>,
}

fn dict(pairs: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Value {
    let pairs = pairs.into_iter().map(|(key, value)| Value::List(vec![Value::text(key.as_ref()), value]));
    Value::Tagged(Tag::Dict, pairs.collect())
}

impl<'a> Session<'a> {
    pub fn new(runtime: Runtime<'a>, interface: &'a Interface<'a>, prelude: &'a str, role: Role) -> Result<Self> {
        let Runtime { sandbox, interpreter } = runtime;
        let Tables { limits, provided, budget_seconds, .. } = &interface.assignment.tables;
        let program = interpreter.program.to_string_lossy();
        let command = [&program, "-S", "-s", "-B", "referee_driver.pyc"].map(str::to_owned).into();
        let toolchain = interpreter
            .added_to(Toolchain::runtime())
            .setting("PYTHONHASHSEED", "0")
            .setting("MPLBACKEND", "Agg")
            .setting("OMP_NUM_THREADS", "1");
        let mut config = calls::lasting(command, interpreter.driver()?.into(), provided.clone(), toolchain, *limits);
        let data_mb = config.job_limits.disk_mb - limits.disk_mb;
        config.job_limits.memory_mb += limits.memory_mb + DRIVER_MB + 3 * data_mb;
        config.job_limits.processes += 3;
        config.sleep = Sleep::Skipped;
        if role != Role::Student {
            config.call_time *= TRACING_COST;
            (config.hurry, config.time_after_stall) = (1, config.call_time);
        }
        config.call_limits.wall_seconds = limits.wall_seconds.max(config.call_time.as_secs());
        let budget = if role == Role::Student { *budget_seconds } else { LIFETIME_SECONDS };
        let connection = Connection::new(interface, sandbox, config, budget);
        Ok(Self { interface, prelude, role, folders: BTreeMap::new(), connection })
    }

    /// The same with another connection.
    pub fn with(&self, connection: Connection<'a>) -> Self {
        Self { folders: self.folders.clone(), connection, ..*self }
    }

    /// Some modules and their operations, as the driver is told of them.
    pub fn setup(&self, sources: &Sources) -> Setup {
        let Self { interface, prelude, role, .. } = *self;
        let assignment = interface.assignment;
        let mut all = sources.clone();
        let provided = assignment.tables.provided.iter().filter(|(file, _)| is_module(file));
        all.extend(provided.map(|(file, bytes)| (file.clone(), crate::text::decode(bytes))));
        let imports = super::imports::of(&all.values().map(String::as_str).chain([prelude]).collect::<Vec<_>>());
        let by_file = |texts: &Sources| dict(texts.iter().map(|(file, text)| (file, Value::text(text))));
        let shown = interface.shown().into_iter();
        let most_lines = [MOST_LINES, MOST_LINES_OF_EXAMPLE * assignment.tables.limits.cpu_seconds];
        let code = dict([
            ("sources", by_file(&all)),
            ("folders", by_file(&self.folders)),
            ("graded", Value::texts(assignment.graded_files().iter().map(|file| file.trim_end_matches(".py")))),
            ("operations", Value::texts(interface.usages.indices().map(|id| interface.lambda(id)))),
            (
                "shown",
                dict(shown.map(|(class, ids)| (class, Value::texts(ids.into_iter().map(|id| interface.lambda(id)))))),
            ),
            ("imports", Value::texts(imports)),
            ("libraries", Value::text(include_str!("runtime/libraries.py"))),
            ("prelude", Value::text(prelude)),
            ("is_solution", Value::Bool(role != Role::Student)),
            ("most_lines", Value::List(most_lines.map(|count| Value::Int(count.into())).into())),
            ("reports_lines", Value::Bool(role == Role::TracedSolution)),
        ]);
        let watches_files = all.values().any(|source| uses_files(source));
        Setup { expects_exceptions: true, watches_files, code: Some(code) }
    }

    /// With no case to run, the driver only compiles the modules. None of their code runs.
    pub fn syntax_error(&self, sources: &Sources) -> Result<Option<Location>> {
        let (setup, options) = (self.setup(sources), RunOptions::default());
        let Connection { host, budget, .. } = &self.connection;
        let log = host.run(&setup, &Request::default(), &options, budget, &|_, _| Some(()))?;
        ensure!(!log.has_driver_died, "Python did not start in the sandbox");
        Ok(log.stopped_by.map(|error| {
            let place = error.frames.first().map_or(Location::new("", 1), |it| Location::new(&it.file, it.line));
            Location { detail: format!("{}: {}", error.class(), error.text), ..place }
        }))
    }

    /// What stops some modules from being imported.
    pub fn import_error(&self, sources: &Sources) -> Result<Option<Exception>> {
        let request = Request::from_iter([[] as [Call<'_>; 0]]);
        let Connection { host, budget, .. } = &self.connection;
        let log = host.run(&self.setup(sources), &request, &RunOptions::default(), budget, &|_, _| Some(()))?;
        Ok(log.stopped_by.map(|it| if log.has_driver_died { Exception { fault: Fault::Aborted, ..it } } else { it }))
    }
}
