//! Compiles a student's files as the course does, and links them with the driver.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::binding::Binding;
use super::driver::{self, Driver};
use super::program::Program;
use super::{Bench, fast};
use crate::cpp::diagnostics::{self, Diagnostic, LinkErrors};
use crate::cpp::outline::Body;
use crate::cpp::{Built, Compiler, Sources, preprocessor};
use crate::intake::complexity;
use crate::record::Location;
use crate::sandbox::{Limit, Limits};

/// These make undefined behaviour fail the same way every time. None changes what builds or warns.
const CHECKS: [&str; 3] = ["-g0", "-D_GLIBCXX_ASSERTIONS", "-fsanitize=return"];
/// The same, where the compiler has them.
const OPTIONAL_CHECKS: [&str; 4] =
    ["-fno-lifetime-dse", "-fno-finite-loops", "-ftrivial-auto-var-init=pattern", "-fsanitize=bounds"];
const LARGEST_EXPANSION: usize = 1 << 20;
const MOST_DRIVER_ROUNDS: usize = 4;

fn flags(common: &[String], more: &[&str]) -> Vec<String> {
    common.iter().cloned().chain(more.iter().map(|&flag| flag.to_owned())).collect()
}

/// On a thread of its own, since the caller holds a lock that the pool's other work may need.
fn side_by_side<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

/// What every submission is built with.
pub struct Kit {
    compile: Vec<String>,
    link: Vec<String>,
    runtime: Vec<u8>,
}

impl Kit {
    pub fn flags(&self) -> &[String] {
        &self.compile
    }

    /// Builds the grader's own C++, which also shows that the compiler works.
    pub fn new(compiler: &Compiler<'_>, course_flags: &[String], is_plain: bool) -> Result<Self> {
        let files = [
            driver::HEADER,
            ("referee_runtime.cpp", include_str!("runtime/referee_runtime.cpp")),
            ("empty.cpp", "int main() {}"),
        ];
        let sources: Sources = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        let build = |unit, flags: &[String]| compiler.compile_within(&sources, unit, flags, &Limits::COMPILE);
        let prepare = || -> Result<_> {
            let mut compile = flags(course_flags, &CHECKS);
            for flag in OPTIONAL_CHECKS {
                if compiler.accepts(&["-c", flag])? {
                    compile.push(flag.to_owned());
                }
            }
            if !is_plain {
                compiler.precompile(&fast::COMMON_HEADERS, &compile);
            }
            Ok(compile)
        };
        let own_flags = flags(course_flags, &["-c", "-std=c++17", "-O1", "-g0", "-w"]);
        let (compile, (runtime, linked)) =
            side_by_side(prepare, || (build("referee_runtime.cpp", &own_flags), build("empty.cpp", course_flags)));
        let (runtime, linked) = (runtime?, linked?);
        if let Some(failed) = [&runtime, &linked].into_iter().find(|built| !built.succeeded) {
            let said: Vec<_> = failed.messages.lines().take(5).collect();
            bail!(
                "{} cannot build a test program; is a complete g++ installed?\n{}",
                compiler.version(),
                said.join("\n")
            );
        }
        let faster = ["-fuse-ld=gold"];
        let link = flags(course_flags, if compiler.accepts(&faster)? { &faster } else { &[] });
        Ok(Self { compile: compile?, link, runtime: runtime.output })
    }
}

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
    fn of(unit: &str, built: &Built) -> Self {
        let unit = unit.to_owned();
        let mut errors: Vec<_> =
            diagnostics::parse(&built.messages).into_iter().filter(|found| found.is_error).collect();
        match built.exceeded {
            // A flood of errors is still best explained by the first of them.
            Some(limit) if limit != Limit::Output || errors.is_empty() => return Self::Exceeded { unit, limit },
            _ if errors.is_empty() => {
                let message = built.messages.lines().last().unwrap_or("the compiler gave no reason").to_owned();
                errors.push(Diagnostic { is_error: true, message, trail: Vec::new() });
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

impl<'a> Bench<'a> {
    fn warnings_in(&self, sources: &Sources) -> Result<Vec<Location>> {
        let mut warnings = Vec::new();
        if self.silent_builds.borrow().contains(sources) {
            return Ok(warnings);
        }
        for unit in self.assignment.units().filter(|unit| sources.contains_key(*unit)) {
            if self.compile_unit(sources, unit)?.messages.contains("warning") {
                for warning in
                    diagnostics::parse(&self.build(sources, unit, &flags(&self.assignment.flags, &["-c"]))?.messages)
                {
                    let detail = crate::visible::clipped(&diagnostics::readable(&warning.message), 300);
                    let place = warning
                        .location(|file| sources.contains_key(file))
                        .map(|place| Location { detail, ..place.clone() });
                    warnings.extend(place.filter(|place| !warning.is_error && !warnings.contains(place)));
                }
            }
        }
        Ok(warnings)
    }

    /// What the course's own flags warn of. A warning that only the error or only its mend causes is left out.
    pub fn warnings(&self, handed: &Sources, mended: &Sources) -> Result<Vec<Location>> {
        let mut warnings = self.warnings_in(mended)?;
        if !warnings.is_empty() && handed != mended {
            let original = self.warnings_in(handed)?;
            warnings.retain(|warning| original.contains(warning));
        }
        Ok(warnings)
    }

    fn compile_unit(&self, sources: &Sources, unit: &str) -> Result<Built> {
        self.build(sources, unit, &flags(&self.kit.compile, &["-c"]))
    }

    fn build(&self, sources: &Sources, unit: &str, flags: &[String]) -> Result<Built> {
        self.compiler.compile(sources, unit, flags).map(|built| self.budget.pay_for(built))
    }

    /// The sources with each header as the compiler sees it, where macros could hide a declaration.
    fn expand_headers(&self, sources: &Sources) -> Result<Sources> {
        let mut expanded = sources.clone();
        let headers = || self.assignment.classes.iter().filter_map(|class| sources.get_key_value(&class.header));
        if headers().any(|(_, text)| preprocessor::has_macros(text)) {
            for (header, text) in headers() {
                let built = self.build(sources, header, &flags(&self.kit.compile, &["-E"]))?;
                let text = preprocessor::expanded(header, text, &String::from_utf8_lossy(&built.output));
                if built.succeeded && text.len() < LARGEST_EXPANSION && complexity::excess(&text).is_none() {
                    expanded.insert(header.clone(), text);
                }
            }
        }
        Ok(expanded)
    }

    pub fn compile(&'a self, sources: &Sources) -> Result<Result<Objects<'a>, Problem>> {
        if !self.is_plain {
            let (binding, left_out) = (Binding::new(self.assignment, sources.clone()), BTreeMap::new());
            let driver = Driver::generate(&binding, &left_out);
            if let Some(object) = self.compile_together(sources, &driver)? {
                self.silent_builds.borrow_mut().push(sources.clone());
                let program = Program {
                    bench: self,
                    binding,
                    binary: Vec::new(),
                    operations: driver.probes.into_iter().zip(0..).collect(),
                    left_out,
                };
                return Ok(Ok(Objects { objects: vec![object], program }));
            }
        }
        let mut objects = Vec::new();
        for unit in self.assignment.units().filter(|unit| sources.contains_key(*unit)) {
            let built = self.compile_unit(sources, unit)?;
            if !built.succeeded {
                return Ok(Err(Problem::of(unit, &built)));
            }
            objects.push(built.output);
        }
        let binding = Binding::new(self.assignment, self.expand_headers(sources)?);
        // Code in a header must be optimised as the course does it, or it may not link.
        let has_code = |function: &crate::cpp::outline::Function| {
            binding.is_header(&function.place.file) && function.body != Body::None
        };
        let optimised = binding.outline.functions.iter().any(has_code);
        let flags = flags(&self.kit.compile, if optimised { &["-c", "-w"] } else { &["-c", "-w", "-O0"] });
        let mut left_out = BTreeMap::new();
        for round in 1.. {
            let driver = Driver::generate(&binding, &left_out);
            let built = self.build(&driver.sources, driver::UNIT, &flags)?;
            if built.succeeded {
                objects.insert(0, built.output);
                let operations = driver.probes.into_iter().zip(0..).collect();
                let program = Program { bench: self, binding, binary: Vec::new(), operations, left_out };
                return Ok(Ok(Objects { objects, program }));
            }
            let problem = Problem::of(driver::UNIT, &built);
            let Problem::Compile { errors, .. } = &problem else { return Ok(Err(problem)) };
            let probe_of = |error: &Diagnostic| {
                let places = error.trail.iter().filter(|place| place.file == driver::UNIT);
                places.filter_map(|place| driver.probe_on_line.get(&place.line)).next().copied()
            };
            if round == MOST_DRIVER_ROUNDS || probe_of(&errors[0]).is_none() {
                return Ok(Err(problem));
            }
            for (probe, error) in errors.iter().filter_map(|error| Some((probe_of(error)?, error))) {
                left_out.entry(probe).or_insert_with(|| diagnostics::readable(&error.message));
            }
        }
        unreachable!("the last round returns")
    }

    fn link_with(&self, objects: &Objects<'_>, more: &[&str]) -> Result<Built> {
        let all: Vec<&[u8]> = [&self.kit.runtime].into_iter().chain(&objects.objects).map(Vec::as_slice).collect();
        self.compiler.link(&all, &flags(&self.kit.link, more))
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
