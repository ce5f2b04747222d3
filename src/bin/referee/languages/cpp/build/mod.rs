//! Compiles a student's files as the course does, and links them with the driver.

mod memory;
pub mod tools;
pub mod warnings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, bail};

use super::analysis::binding::Binding;
use super::assignment::{CallableId, ClassAssignment, Reference};
use super::build::tools::BuildTools;
use super::driver::{self, Driver, Probe};
use super::files::complexity;
use super::run::execute::Binary;
use super::syntax::outline::Function;
use super::syntax::{preprocessor, templates};
use super::toolchain::diagnostics::{self, Diagnostic, LinkErrors};
use super::toolchain::leading::HeaderSet;
use super::toolchain::{Built, with};
use crate::driver::Budget;
use crate::record::Location;
use crate::sandbox::Limit;
use crate::source::{Sources, edit, kinds, lexer};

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
            errors.push(Diagnostic::new(message, Vec::new()));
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
pub struct Executable<'a> {
    pub binding: Binding<'a>,
    pub binary: Binary<'a>,
    /// The instructor's tests that do not compile with this code, each with its error.
    pub broken_tests: BTreeMap<CallableId, Problem>,
}

/// Compiled, and not yet linked.
pub struct ObjectFiles<'a> {
    pub binding: Binding<'a>,
    objects: Vec<Vec<u8>>,
    probes: Vec<Probe>,
    broken_tests: BTreeMap<CallableId, Problem>,
}

pub type Compiled<'a> = Result<ObjectFiles<'a>, Problem>;

pub struct Linked<'a> {
    /// What the course's own link would complain of.
    pub errors: LinkErrors,
    /// In spite of the errors, where that can be done.
    pub executable: Result<Executable<'a>, Problem>,
}

/// Builds the versions of one submission. An outer error is the grader's failure, and a `Problem` is the code's.
#[derive(Clone)]
pub struct Builder<'a> {
    pub assignment: &'a ClassAssignment,
    pub tools: Arc<BuildTools<'a>>,
    pub budget: Arc<Budget>,
}

impl<'a> Builder<'a> {
    pub fn new(assignment: &'a ClassAssignment, tools: &BuildTools<'a>) -> Self {
        Self { assignment, tools: Arc::new(tools.clone()), budget: Arc::new(Budget::new(assignment.budget_seconds)) }
    }

    /// The files that are compiled on their own: the assignment's in their order, and then the student's own.
    pub fn units_of<'s>(&self, sources: &'s Sources) -> Vec<&'s str> {
        let assignment = self.assignment;
        // The driver instantiates a template, so it shows every error that a unit with nothing in it would.
        let is_empty_template = |file: &str| {
            let is_templates = assignment.classes.iter().any(|it| it.source == file && it.template().is_some());
            is_templates && assignment.is_stand_in(file, sources)
        };
        let mut units: Vec<&str> = sources.keys().map(String::as_str).collect();
        units.retain(|file| kinds::is_unit(file) || assignment.classes.iter().any(|class| class.source == *file));
        units.retain(|file| {
            !assignment.is_test(file) && !is_empty_template(file) && !templates::is_included_source(sources, file)
        });
        let files = assignment.files();
        units.sort_by_key(|unit| files.iter().position(|file| file == unit).unwrap_or(files.len()));
        units
    }

    /// Compiles the student's units and the driver.
    pub fn compile(&self, sources: &Sources) -> Result<Compiled<'a>> {
        if self.tools.options.is_side_by_side {
            self.compile_ahead(sources);
        }
        let objects = match self.compile_units(sources)? {
            Ok(objects) => objects,
            Err(problem) => return Ok(Err(problem)),
        };
        let binding = Binding::new(self.assignment, self.expand_headers(sources)?);
        let mut compiled = ObjectFiles { binding, objects, probes: Vec::new(), broken_tests: BTreeMap::new() };
        self.add_tests(sources, &mut compiled)?;
        self.add_driver(compiled)
    }

    /// The object of each of the student's units that the driver does not include.
    pub fn compile_units(&self, sources: &Sources) -> Result<Result<Vec<Vec<u8>>, Problem>> {
        let mut objects = Vec::new();
        for unit in self.units_of(sources) {
            let mut built = self.budget.pay_for(self.tools.compile_unit(sources, unit)?);
            let is_linked = !driver::included_sources(self.assignment, sources).contains(&unit);
            if built.succeeded && is_linked && lexer::defines_main(&sources[unit]) && self.assignment.allows_main() {
                built = self.budget.pay_for(self.tools.compile_without_main(sources, unit)?);
            }
            if !built.succeeded {
                return Ok(Err(Problem::of(unit, &built)));
            }
            if is_linked {
                objects.push(built.output);
            }
        }
        Ok(Ok(objects))
    }

    fn add_tests(&self, sources: &Sources, compiled: &mut ObjectFiles<'a>) -> Result<()> {
        for (id, member) in self.assignment.members.iter_enumerated() {
            let class = &self.assignment.classes[member.class];
            if !class.is_test() {
                continue;
            }
            let built = self.budget.pay_for(self.tools.compile_unit(sources, &class.source)?);
            if built.succeeded {
                compiled.objects.push(built.output);
            } else {
                compiled.broken_tests.insert(id, Problem::of(&class.source, &built));
            }
        }
        Ok(())
    }

    /// Puts each unit and the driver in the cache, on every core. Whoever asks for one next meets any error again.
    fn compile_ahead(&self, sources: &Sources) {
        let units = self.units_of(sources);
        let next = AtomicUsize::new(0);
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // Not the pool's threads, since the caller may hold a lock that the pool's other work needs.
        thread::scope(|scope| {
            for _ in 0..cores.min(units.len() + 1) {
                scope.spawn(|| {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        match units.get(index) {
                            Some(unit) => _ = self.tools.compile_unit(sources, unit),
                            None if index == units.len() => _ = self.try_driver(sources),
                            None => break,
                        }
                    }
                });
            }
        });
    }

    /// The sources with each header as the compiler sees it, where macros could hide a declaration.
    fn expand_headers(&self, sources: &Sources) -> Result<Sources> {
        let mut expanded = sources.clone();
        // The driver gets only the declarations of a file in C.
        let is_expanded = |file: &str| self.assignment.is_header(file) && !kinds::is_c_unit(file);
        let headers: Vec<_> = sources.iter().filter(|(file, _)| is_expanded(file)).collect();
        if !headers.iter().any(|(_, text)| preprocessor::has_macros(text)) {
            return Ok(expanded);
        }
        let flags = with(&self.tools.driver_flags, &["-E"]);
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
        let BuildTools { compiler, driver_flags, .. } = &*self.tools;
        let mut standard = HeaderSet::new();
        for class in self.assignment.classes.iter().filter(|class| !class.is_test()) {
            standard.extend(compiler.leading_headers(&binding.sources, &class.header, driver_flags)?);
        }
        Ok(Driver::generate(binding, left_out, &standard))
    }

    /// Compiles a driver that has every probe, at no cost to the budget.
    pub(super) fn try_driver(&self, sources: &Sources) -> Result<(Driver, Built)> {
        let binding = Binding::new(self.assignment, sources.clone());
        let driver = self.generate_driver(&binding, &BTreeSet::new())?;
        let built = self.tools.compile_driver(&binding, &driver)?;
        Ok((driver, built))
    }

    /// Leaves out the probes that do not compile, a bounded number of times.
    fn add_driver(&self, mut compiled: ObjectFiles<'a>) -> Result<Compiled<'a>> {
        let operations = self.assignment.operations.iter_enumerated();
        let of_broken_tests = operations.filter(|(_, operation)| compiled.broken_tests.contains_key(&operation.member));
        let mut left_out: BTreeSet<Probe> = of_broken_tests.map(|(id, _)| Probe::Call(id)).collect();
        let mut clashing = BTreeSet::new();
        let mut rounds = 0;
        loop {
            let mut driver = self.generate_driver(&compiled.binding, &left_out)?;
            driver.set_apart(&clashing);
            let built = self.budget.pay_for(self.tools.compile_driver(&compiled.binding, &driver)?);
            if built.succeeded {
                compiled.objects.insert(0, built.output);
                return Ok(Ok(ObjectFiles { probes: driver.probes, ..compiled }));
            }
            let found = diagnostics::clashes_with_library(&built.messages);
            if clashing.is_empty() && !found.is_empty() {
                clashing = found;
                continue;
            }
            rounds += 1;
            let problem = Problem::of(driver::UNIT, &built);
            let Problem::Compile { unit, errors } = &problem else { return Ok(Err(problem)) };
            // The compiler sees these only now, but they are the student's own, and are repaired as any other.
            let own: Vec<_> = errors.iter().filter(|error| compiled.binding.is_in_template(error)).cloned().collect();
            if !own.is_empty() && !driver.probes_behind(&errors[0]).is_empty() {
                return Ok(Err(Problem::Compile { unit: unit.clone(), errors: own }));
            }
            if rounds == MOST_DRIVER_ROUNDS || driver.probes_behind(&errors[0]).is_empty() {
                return Ok(Err(problem));
            }
            for error in errors {
                left_out.extend(driver.probes_behind(error));
            }
            if self.assignment.reference == Reference::Library {
                self.check_own_driver()?;
            }
        }
    }

    /// A probe that this compiler refuses for the solution too must not be charged to a student.
    fn check_own_driver(&self) -> Result<()> {
        let (_, built) = self.try_driver(&self.assignment.solution)?;
        if !built.succeeded {
            let problem = Problem::of(driver::UNIT, &built);
            bail!("{} cannot build the tests, even for the solution: {problem}", self.tools.compiler.version());
        }
        Ok(())
    }

    pub fn link(&self, objects: ObjectFiles<'a>) -> Result<Linked<'a>> {
        let ObjectFiles { binding, objects, probes, broken_tests } = objects;
        let mut built = self.tools.link(&objects, &[])?;
        let errors = diagnostics::parse_link(&built.messages);
        if !built.succeeded && built.exceeded.is_none() {
            built = self.link_leniently(&objects)?;
        }
        let executable = if built.succeeded {
            let binary = Binary::new(self.assignment, &self.tools, built.output, probes);
            Ok(Executable { binding, binary, broken_tests })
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

impl Binding<'_> {
    /// Whether any of a function stands on the line of a place.
    pub fn is_on_line(&self, function: &Function, place: &Location) -> bool {
        let own = &function.place;
        let line = edit::line_span(&self.sources[&own.file], place.line);
        own.file == place.file && own.span.start <= line.end && line.start < own.span.end
    }

    /// Whether an error is in the code of one of the student's templates.
    fn is_in_template(&self, error: &Diagnostic) -> bool {
        let Some(place) = error.location(|file| self.sources.contains_key(file)) else { return false };
        let mut defined = self.outline.functions.iter().filter(|function| function.has_code());
        defined.any(|function| self.outline.is_templated(function) && self.is_on_line(function, place))
    }
}
