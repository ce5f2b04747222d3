//! Compiles a student's files as the course does, and links them with the driver.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, bail};

use super::binding::Binding;
use super::budget::Budget;
use super::driver::{self, Driver, Probe};
use super::syntax::{Sources, preprocessor};
use super::toolchain::diagnostics::{self, Diagnostic, LinkErrors};
use super::toolchain::leading::HeaderSet;
use super::toolchain::{Built, with};
use super::tools::BuildTools;
use crate::assignment::{ClassAssignment, Reference};
use crate::intake::complexity;
use crate::sandbox::Limit;

const LARGEST_EXPANSION: usize = 1 << 20;
const MOST_DRIVER_ROUNDS: usize = 4;

/// Why a build stopped.
#[derive(Clone, Debug)]
pub enum Problem {
    /// The errors of the first unit that had any; never empty.
    Compile {
        unit: String,
        errors: Vec<Diagnostic>,
    },
    Exceeded {
        unit: String,
        limit: Limit,
    },
    Link(LinkErrors),
}

impl Problem {
    pub fn of(unit: &str, built: &Built) -> Self {
        let unit = unit.to_owned();
        let mut errors = diagnostics::parse(&built.messages);
        errors.retain(|found| found.is_error);
        // A flood of errors is still best explained by the first of them.
        let is_flood = built.exceeded == Some(Limit::Output) && !errors.is_empty();
        if let Some(limit) = built.exceeded
            && !is_flood
        {
            return Self::Exceeded { unit, limit };
        }
        if errors.is_empty() {
            let message = built.messages.lines().last().unwrap_or("the compiler gave no reason");
            errors.push(Diagnostic::new(true, message, Vec::new()));
        }
        Self::Compile { unit, errors }
    }

    pub fn unit(&self) -> Option<&str> {
        match self {
            Self::Compile { unit, .. } | Self::Exceeded { unit, .. } => Some(unit),
            Self::Link(_) => None,
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Compile { unit, errors } => {
                let place =
                    errors[0].trail.first().map_or(unit.clone(), |place| format!("{}:{}", place.file, place.line));
                write!(f, "{place}: {}", diagnostics::readable(&errors[0].message))
            }
            Self::Exceeded { unit, limit } => write!(f, "compiling {unit} went over a limit ({limit:?})"),
            Self::Link(errors) => f.write_str(&errors.first()),
        }
    }
}

/// A student's classes, linked with the driver.
#[derive(Clone)]
pub struct Executable<'a> {
    pub binding: Binding<'a>,
    pub binary: Vec<u8>,
    /// Each probe's number in the driver.
    pub operations: BTreeMap<Probe, usize>,
}

/// Compiled, and not yet linked.
pub struct Objects<'a> {
    pub binding: Binding<'a>,
    objects: Vec<Vec<u8>>,
    probes: Vec<Probe>,
}

pub type Compiled<'a> = Result<Objects<'a>, Problem>;

pub struct Linked<'a> {
    /// What the course's own link would complain of.
    pub errors: LinkErrors,
    /// In spite of the errors, where that can be done.
    pub executable: Result<Executable<'a>, Problem>,
}

/// Builds the versions of one submission. An outer error is the grader's failure, and a `Problem` is the code's.
pub struct Builder<'a> {
    pub assignment: &'a ClassAssignment,
    pub tools: &'a BuildTools<'a>,
    pub budget: Budget,
}

impl<'a> Builder<'a> {
    pub fn new(assignment: &'a ClassAssignment, tools: &'a BuildTools<'a>) -> Self {
        Self { assignment, tools, budget: Budget::new(assignment.budget_seconds) }
    }

    pub fn units_of(&self, sources: &Sources) -> Vec<&'a str> {
        self.assignment.units().filter(|unit| sources.contains_key(*unit)).collect()
    }

    /// Compiles the student's units and the driver.
    pub fn compile(&self, sources: &Sources) -> Result<Compiled<'a>> {
        if self.tools.options.is_side_by_side {
            self.compile_ahead(sources)?;
        }
        match self.compile_units(sources)? {
            Ok(objects) => self.add_driver(objects, Binding::new(self.assignment, self.expand_headers(sources)?)),
            Err(problem) => Ok(Err(problem)),
        }
    }

    /// The object of each of the student's units.
    pub fn compile_units(&self, sources: &Sources) -> Result<Result<Vec<Vec<u8>>, Problem>> {
        let mut objects = Vec::new();
        for unit in self.units_of(sources) {
            let built = self.budget.pay_for(self.tools.compile_unit(sources, unit)?);
            if !built.succeeded {
                return Ok(Err(Problem::of(unit, &built)));
            }
            objects.push(built.output);
        }
        Ok(Ok(objects))
    }

    /// Puts each unit and the driver in the cache, on every core. Whoever asks for one next meets any error again.
    fn compile_ahead(&self, sources: &Sources) -> Result<()> {
        let tools = self.tools;
        let units = self.units_of(sources);
        let binding = Binding::new(self.assignment, sources.clone());
        let driver = self.generate_driver(&binding, &BTreeSet::new())?;
        let next = AtomicUsize::new(0);
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // Not the pool's threads, since the caller may hold a lock that the pool's other work needs.
        thread::scope(|scope| {
            for _ in 0..cores.min(units.len() + 1) {
                scope.spawn(|| {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let _ = match units.get(index) {
                            Some(unit) => tools.compile_unit(sources, unit),
                            None if index == units.len() => tools.compile_driver(&binding, &driver),
                            None => break,
                        };
                    }
                });
            }
        });
        Ok(())
    }

    /// The sources with each header as the compiler sees it, where macros could hide a declaration.
    fn expand_headers(&self, sources: &Sources) -> Result<Sources> {
        let mut expanded = sources.clone();
        let headers: Vec<_> = sources.iter().filter(|(file, _)| self.assignment.is_header(file)).collect();
        if !headers.iter().any(|(_, text)| preprocessor::has_macros(text)) {
            return Ok(expanded);
        }
        let flags = with(&self.tools.compile_flags, &["-E"]);
        for (header, text) in headers {
            let built = self.budget.pay_for(self.tools.compiler.compile(sources, header, &flags)?);
            let text = preprocessor::expanded(header, text, &String::from_utf8_lossy(&built.output));
            if built.succeeded && text.len() < LARGEST_EXPANSION && complexity::excess(&text).is_none() {
                expanded.insert(header.clone(), text);
            }
        }
        Ok(expanded)
    }

    /// The driver begins with the standard headers that the student's headers do, so that they can be precompiled.
    fn generate_driver(&self, binding: &Binding<'_>, left_out: &BTreeSet<Probe>) -> Result<Driver> {
        let BuildTools { compiler, compile_flags, .. } = self.tools;
        let mut standard = HeaderSet::new();
        for class in &self.assignment.classes {
            standard.extend(compiler.leading_headers(&binding.sources, &class.header, compile_flags)?);
        }
        Ok(Driver::generate(binding, left_out, &standard))
    }

    /// Leaves out the probes that do not compile, a bounded number of times.
    fn add_driver(&self, mut objects: Vec<Vec<u8>>, binding: Binding<'a>) -> Result<Compiled<'a>> {
        let mut left_out = BTreeSet::new();
        let mut rounds = 0;
        loop {
            let driver = self.generate_driver(&binding, &left_out)?;
            let built = self.budget.pay_for(self.tools.compile_driver(&binding, &driver)?);
            if built.succeeded {
                objects.insert(0, built.output);
                return Ok(Ok(Objects { binding, objects, probes: driver.probes }));
            }
            rounds += 1;
            let problem = Problem::of(driver::UNIT, &built);
            let Problem::Compile { errors, .. } = &problem else { return Ok(Err(problem)) };
            if rounds == MOST_DRIVER_ROUNDS || probes_behind(&errors[0], &driver).is_empty() {
                return Ok(Err(problem));
            }
            for error in errors {
                left_out.extend(probes_behind(error, &driver));
            }
            if self.assignment.reference == Reference::Library {
                self.check_own_driver()?;
            }
        }
    }

    /// A probe that this compiler refuses for the solution too must not be charged to a student.
    fn check_own_driver(&self) -> Result<()> {
        let solution = Binding::new(self.assignment, self.assignment.solution.clone());
        let built = self.tools.compile_driver(&solution, &self.generate_driver(&solution, &BTreeSet::new())?)?;
        if !built.succeeded {
            let problem = Problem::of(driver::UNIT, &built);
            bail!("{} cannot build the tests, even for the solution: {problem}", self.tools.compiler.version());
        }
        Ok(())
    }

    pub fn link(&self, objects: Objects<'a>) -> Result<Linked<'a>> {
        let Objects { binding, objects, probes } = objects;
        let mut built = self.tools.link(&objects, &[])?;
        let errors = diagnostics::parse_link(&built.messages);
        if !built.succeeded && built.exceeded.is_none() {
            built = self.link_leniently(&objects)?;
        }
        let executable = if built.succeeded {
            let operations = probes.into_iter().zip(0..).collect();
            Ok(Executable { binding, binary: built.output, operations })
        } else if let Some(limit) = built.exceeded {
            Err(Problem::Exceeded { unit: String::new(), limit })
        } else {
            Err(Problem::Link(errors.clone()))
        };
        Ok(Linked { errors, executable })
    }

    /// Links with every undefined function made to say so when it is called.
    fn link_leniently(&self, objects: &[Vec<u8>]) -> Result<Built> {
        let mangled = diagnostics::parse_link(&self.tools.link(objects, &["-Wl,--no-demangle"])?.messages);
        let mut flags = vec!["-Wl,--allow-multiple-definition".to_owned()];
        for symbol in mangled.undefined {
            if symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                flags.push(format!("-Wl,--defsym={symbol}=referee_unavailable"));
            }
        }
        self.tools.link(objects, &flags.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Compiles and links, unless the budget is spent or the sources do not build.
    pub fn try_build(&self, sources: &Sources) -> Result<Option<Executable<'a>>> {
        if self.budget.is_spent() {
            return Ok(None);
        }
        let Ok(objects) = self.compile(sources)? else { return Ok(None) };
        Ok(self.link(objects)?.executable.ok())
    }
}

/// The probes on the line of the driver that led to an error.
fn probes_behind<'a>(error: &Diagnostic, driver: &'a Driver) -> &'a [Probe] {
    let mut places = error.trail.iter().filter(|place| place.file == driver::UNIT);
    places.find_map(|place| driver.probes_on_line.get(&place.line)).map_or(&[], Vec::as_slice)
}
