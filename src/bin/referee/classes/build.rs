//! Compiles a student's files as the course does, and links them with the driver.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};

use super::binding::Binding;
use super::driver::{self, Driver, Probe};
use super::program::Program;
use super::{Bench, BuildMode, Rig};
use crate::assignment::Reference;
use crate::cpp::diagnostics::{self, Diagnostic, LinkErrors};
use crate::cpp::leading::HeaderSet;
use crate::cpp::outline::{Body, Function};
use crate::cpp::{Built, Sources, preprocessor, with};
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
        let mut errors: Vec<_> =
            diagnostics::parse(&built.messages).into_iter().filter(|found| found.is_error).collect();
        match built.exceeded {
            // A flood of errors is still best explained by the first of them.
            Some(limit) if limit != Limit::Output || errors.is_empty() => return Self::Exceeded { unit, limit },
            _ if errors.is_empty() => {
                let message = built.messages.lines().last().unwrap_or("the compiler gave no reason").to_owned();
                errors.push(Diagnostic { is_error: true, message, trail: Vec::new(), noted_header: None });
            }
            _ => {}
        }
        Self::Compile { unit, errors }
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

/// Compiled, and not yet linked.
pub struct Objects<'a> {
    objects: Vec<Vec<u8>>,
    /// Lacks only its binary.
    program: Program<'a>,
}

impl Objects<'_> {
    pub fn binding(&self) -> &Binding<'_> {
        &self.program.binding
    }
}

impl Rig<'_> {
    pub fn units_of(&self, sources: &Sources) -> Vec<&str> {
        self.assignment.units().filter(|unit| sources.contains_key(*unit)).collect()
    }

    fn compile_object(&self, sources: &Sources, unit: &str, flags: &[String], more: &[&str]) -> Result<Built> {
        match self.build.mode {
            BuildMode::Plain => self.compiler.compile(sources, unit, &with(flags, more)),
            BuildMode::Fast => self.compiler.compile_fast(sources, unit, flags, more),
        }
    }

    pub(super) fn compile_unit(&self, sources: &Sources, unit: &str) -> Result<Built> {
        self.compile_object(sources, unit, &self.kit.compile, &["-c"])
    }

    /// The driver begins with the standard headers that the student's headers do, so that they can be precompiled.
    fn generate_driver(&self, binding: &Binding<'_>, left_out: &BTreeMap<Probe, String>) -> Result<Driver> {
        let mut standard = HeaderSet::new();
        for class in &self.assignment.classes {
            standard.extend(self.compiler.leading_headers(&binding.sources, &class.header, &self.kit.compile)?);
        }
        Ok(Driver::generate(binding, left_out, &standard))
    }

    fn compile_driver(&self, binding: &Binding<'_>, driver: &Driver) -> Result<Built> {
        // Code in a header must be optimised as the course does it, or it may not link.
        let has_code = |function: &Function| binding.is_header(&function.place.file) && function.body != Body::None;
        let mut flags = self.kit.compile.clone();
        if !binding.outline.functions.iter().any(has_code) {
            flags.push("-O0".to_owned());
        }
        self.compile_object(&driver.sources, driver::UNIT, &flags, &["-c", "-w"])
    }

    /// A probe that this compiler refuses for the solution too must not be charged to a student.
    fn check_own_driver(&self) -> Result<()> {
        let built = self.compile_driver(&self.solution, &self.generate_driver(&self.solution, &BTreeMap::new())?)?;
        let problem = || Problem::of(driver::UNIT, &built);
        ensure!(
            built.succeeded,
            "{} cannot build the tests, even for the solution: {}",
            self.compiler.version(),
            problem()
        );
        Ok(())
    }

    /// Puts each unit and the driver in the cache, on every core. Whoever asks for one next meets any error again.
    fn compile_ahead(&self, binding: &Binding<'_>, driver: &Driver) {
        let (units, next) = (self.units_of(&binding.sources), AtomicUsize::new(0));
        let work = || {
            loop {
                match next.fetch_add(1, Ordering::Relaxed) {
                    index if index < units.len() => drop(self.compile_unit(&binding.sources, units[index])),
                    index if index == units.len() => drop(self.compile_driver(binding, driver)),
                    _ => break,
                }
            }
        };
        // Not the pool's threads, since the caller may hold a lock that the pool's other work needs.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| (0..cores.min(units.len() + 1)).for_each(|_| drop(scope.spawn(work))));
    }
}

impl<'a> Bench<'a> {
    /// The sources with each header as the compiler sees it, where macros could hide a declaration.
    fn expand_headers(&self, sources: &Sources) -> Result<Sources> {
        let mut expanded = sources.clone();
        let headers = || self.assignment.classes.iter().filter_map(|class| sources.get_key_value(&class.header));
        if headers().any(|(_, text)| preprocessor::has_macros(text)) {
            for (header, text) in headers() {
                let built =
                    self.budget.pay_for(self.compiler.compile(sources, header, &with(&self.kit.compile, &["-E"]))?);
                let text = preprocessor::expanded(header, text, &String::from_utf8_lossy(&built.output));
                if built.succeeded && text.len() < LARGEST_EXPANSION && complexity::excess(&text).is_none() {
                    expanded.insert(header.clone(), text);
                }
            }
        }
        Ok(expanded)
    }

    fn unlinked(
        &'a self,
        objects: Vec<Vec<u8>>,
        binding: Binding<'a>,
        driver: Driver,
        left_out: BTreeMap<Probe, String>,
    ) -> Objects<'a> {
        let operations = driver.probes.into_iter().zip(0..).collect();
        Objects { objects, program: Program { bench: self, binding, binary: Vec::new(), operations, left_out } }
    }

    /// The object of each of the student's units.
    pub fn compile_units(&self, sources: &Sources) -> Result<Result<Vec<Vec<u8>>, Problem>> {
        let mut objects = Vec::new();
        for unit in self.units_of(sources) {
            let built = self.budget.pay_for(self.compile_unit(sources, unit)?);
            if !built.succeeded {
                return Ok(Err(Problem::of(unit, &built)));
            }
            objects.push(built.output);
        }
        Ok(Ok(objects))
    }

    pub fn compile(&'a self, sources: &Sources) -> Result<Result<Objects<'a>, Problem>> {
        if self.build.is_side_by_side {
            let binding = Binding::new(self.assignment, sources.clone());
            self.compile_ahead(&binding, &self.generate_driver(&binding, &BTreeMap::new())?);
        }
        match self.compile_units(sources)? {
            Ok(objects) => self.add_driver(objects, Binding::new(self.assignment, self.expand_headers(sources)?)),
            Err(problem) => Ok(Err(problem)),
        }
    }

    /// Leaves out the probes that do not compile, a bounded number of times.
    fn add_driver(&'a self, mut objects: Vec<Vec<u8>>, binding: Binding<'a>) -> Result<Result<Objects<'a>, Problem>> {
        let mut left_out = BTreeMap::new();
        for round in 1.. {
            let driver = self.generate_driver(&binding, &left_out)?;
            let built = self.budget.pay_for(self.compile_driver(&binding, &driver)?);
            if built.succeeded {
                objects.insert(0, built.output);
                return Ok(Ok(self.unlinked(objects, binding, driver, left_out)));
            }
            let problem = Problem::of(driver::UNIT, &built);
            let Problem::Compile { errors, .. } = &problem else { return Ok(Err(problem)) };
            let probes_of = |error: &Diagnostic| {
                let places = error.trail.iter().filter(|place| place.file == driver::UNIT);
                places.filter_map(|place| driver.probes_on_line.get(&place.line)).next()
            };
            if round == MOST_DRIVER_ROUNDS || probes_of(&errors[0]).is_none() {
                return Ok(Err(problem));
            }
            for error in errors {
                for &probe in probes_of(error).into_iter().flatten() {
                    left_out.entry(probe).or_insert_with(|| diagnostics::readable(&error.message));
                }
            }
            if self.assignment.reference == Reference::Library {
                self.check_own_driver()?;
            }
        }
        unreachable!("the last round returns")
    }

    fn link_with(&self, objects: &Objects<'_>, more: &[&str]) -> Result<Built> {
        let all: Vec<&[u8]> = [&self.kit.runtime].into_iter().chain(&objects.objects).map(Vec::as_slice).collect();
        self.compiler.link(&all, &with(&self.kit.link, more))
    }

    /// Links, and if that fails, links again with every undefined function made to say so when it is
    /// called. Returns the errors of the first try, and the outcome of the last.
    pub fn link(&self, objects: Objects<'a>) -> Result<(LinkErrors, Result<Program<'a>, Problem>)> {
        let mut built = self.link_with(&objects, &[])?;
        let errors = diagnostics::parse_link(&built.messages);
        if !built.succeeded && built.exceeded.is_none() {
            let mangled =
                diagnostics::parse_link(&self.link_with(&objects, &["-Wl,--no-demangle"])?.messages).undefined;
            let is_plain = |symbol: &&String| symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let traps: Vec<_> = mangled
                .iter()
                .filter(is_plain)
                .map(|symbol| format!("-Wl,--defsym={symbol}=referee_unavailable"))
                .collect();
            let lenient: Vec<_> = traps.iter().map(String::as_str).chain(["-Wl,--allow-multiple-definition"]).collect();
            built = self.link_with(&objects, &lenient)?;
        }
        let linked = match built.exceeded {
            _ if built.succeeded => Ok(Program { binary: built.output, ..objects.program }),
            Some(limit) => Err(Problem::Exceeded { unit: String::new(), limit }),
            None => Err(Problem::Link(errors.clone())),
        };
        Ok((errors, linked))
    }
}
