//! What every submission is built with: the flags and the grader's own C++.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::driver::Timed;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::ClassAssignment;
use crate::languages::cpp::driver::{self, Driver, MAIN_SET_ASIDE};
use crate::languages::cpp::toolchain::checker::MemoryCheck;
use crate::languages::cpp::toolchain::{Built, Compiler, QUICKER_LINKER, symbols, with};
use crate::source::{Sources, kinds};

/// These make undefined behaviour fail the same way every time. None changes what builds or warns.
const CHECKS: [&str; 3] = ["-g0", "-D_GLIBCXX_ASSERTIONS", "-fsanitize=return"];
/// The same, where the compiler has them.
const OPTIONAL_CHECKS: [&str; 4] =
    ["-fno-lifetime-dse", "-fno-finite-loops", "-ftrivial-auto-var-init=pattern", "-fsanitize=bounds"];
const RUNTIME: &str = "referee_runtime.cpp";
const FILES: (&str, &str) = ("referee_files.hpp", include_str!("../runtime/referee_files.hpp"));
const SNAPSHOT: (&str, &str) = ("referee_snapshot.hpp", include_str!("../runtime/referee_snapshot.hpp"));
const SERVER: (&str, &str) = ("referee_server.hpp", include_str!("../runtime/referee_server.hpp"));
const EMPTY: &str = "empty.cpp";

/// How files are compiled. The result is the same.
#[derive(Clone, Copy, Default)]
pub struct BuildOptions {
    /// No precompiled header is used.
    pub is_plain: bool,
    /// The units of one submission are compiled on every core, because no other submission needs them.
    pub is_side_by_side: bool,
}

#[derive(Clone)]
pub struct BuildTools<'a> {
    pub compiler: &'a Compiler<'a>,
    pub options: BuildOptions,
    pub memory: Option<MemoryCheck>,
    /// The course's flags, and the checks.
    pub compile_flags: Vec<String>,
    /// The same for the driver, which is C++ even where the assignment is C.
    pub driver_flags: Vec<String>,
    link_flags: Vec<String>,
    runtime: Vec<u8>,
}

impl Timed for Built {
    fn cpu(&self) -> Duration {
        self.cpu
    }
}

/// On a thread of its own, since the caller holds a lock that the pool's other work may need.
pub fn side_by_side<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

fn compile_flags(compiler: &Compiler<'_>, course_flags: &[String]) -> Result<Vec<String>> {
    let accepts = |flags: &[&str]| compiler.accepts(&[&["-fsyntax-only"], flags].concat());
    let mut flags = with(course_flags, &CHECKS);
    let has_all = accepts(&OPTIONAL_CHECKS)?;
    for flag in OPTIONAL_CHECKS {
        if has_all || accepts(&[flag])? {
            flags.push(flag.to_owned());
        }
    }
    Ok(flags)
}

/// The runtime's object and the flags that link. Making them also shows that the compiler works.
fn runtime_and_linker(compiler: &Compiler<'_>, course_flags: &[String]) -> Result<(Vec<u8>, Vec<String>)> {
    let runtime = (RUNTIME, include_str!("../runtime/referee_runtime.cpp"));
    let files = [driver::HEADER, FILES, SERVER, SNAPSHOT, runtime, (EMPTY, "int main() {}")];
    let sources: Sources = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    let build = |unit, flags: &[String]| -> Result<Built> {
        let built = compiler.compile_own(&sources, unit, flags)?;
        if !built.succeeded {
            let said = built.messages.lines().take(5).collect::<Vec<_>>().join("\n");
            bail!("{} cannot build a test program; is a complete g++ installed?\n{said}", compiler.version());
        }
        Ok(built)
    };
    let own = ["-c", "-std=c++17", "-O1", "-g0", "-w", "-D_GLIBCXX_ASSERTIONS"];
    let runtime = build(RUNTIME, &with(course_flags, &own))?.output;
    let faster = with(course_flags, &QUICKER_LINKER);
    match build(EMPTY, &faster) {
        Ok(_) => Ok((runtime, faster)),
        Err(_) => build(EMPTY, course_flags).map(|_| (runtime, course_flags.to_vec())),
    }
}

/// The flags of a course in C, for the grader's own C++.
fn for_cpp(flags: &[String]) -> Vec<String> {
    let is_for_c_alone = |flag: &String| flag.starts_with("-std=") || flag.starts_with("-W") || flag == "-ansi";
    let kept: Vec<String> = flags.iter().filter(|flag| !is_for_c_alone(flag)).cloned().collect();
    with(&kept, &["-std=c++17", "-DREFEREE_C"])
}

impl<'a> BuildTools<'a> {
    pub fn new(compiler: &'a Compiler<'a>, assignment: &ClassAssignment, options: BuildOptions) -> Result<Self> {
        let in_cpp = |flags: &[String]| if assignment.is_in_c() { for_cpp(flags) } else { flags.to_vec() };
        let choose_checks = || -> Result<_> {
            let memory = assignment.checks_memory.then(|| MemoryCheck::choose(compiler)).transpose()?;
            Ok((compile_flags(compiler, &assignment.flags)?, memory))
        };
        let (checks, own) = side_by_side(choose_checks, || runtime_and_linker(compiler, &in_cpp(&assignment.flags)));
        let (runtime, mut link_flags) = own?;
        let (mut compile_flags, memory) = checks?;
        if let Some(memory) = &memory {
            compile_flags = with(&compile_flags, memory.compile_flags());
            link_flags = with(&link_flags, memory.checker.link_flags());
        }
        let driver_flags = in_cpp(&compile_flags);
        Ok(Self { compiler, options, memory, compile_flags, driver_flags, link_flags, runtime })
    }

    /// The tools for the solution, which must stop where it overflows, since no student can be asked for that result.
    pub fn for_reference(&self) -> Self {
        self.with_flag("-fsanitize=signed-integer-overflow")
    }

    pub fn with_flag(&self, flag: &str) -> Self {
        let (compile_flags, driver_flags) = (with(&self.compile_flags, &[flag]), with(&self.driver_flags, &[flag]));
        Self { compile_flags, driver_flags, ..self.clone() }
    }

    fn compile_object(&self, sources: &Sources, unit: &str, flags: &[String], more: &[&str]) -> Result<Built> {
        if self.options.is_plain || kinds::is_c_unit(unit) {
            return self.compiler.compile(sources, unit, &with(flags, more));
        }
        self.compiler.compile_fast(sources, unit, flags, more)
    }

    /// The object of a unit, with its `main` under another name.
    pub fn compile_without_main(&self, sources: &Sources, unit: &str) -> Result<Built> {
        self.compile_object(sources, unit, &self.compile_flags, &["-c", "-w", &format!("-Dmain={MAIN_SET_ASIDE}")])
    }

    pub fn compile_unit(&self, sources: &Sources, unit: &str) -> Result<Built> {
        self.compile_object(sources, unit, &self.compile_flags, &["-c"])
    }

    pub fn compile_driver(&self, binding: &Binding<'_>, driver: &Driver) -> Result<Built> {
        let mut flags = self.driver_flags.clone();
        // Code in a header must be optimised as the course does it, or it may not link.
        if !binding.has_code_in_headers() {
            flags.push("-O0".to_owned());
        }
        let built = self.compile_object(&driver.sources, driver::UNIT, &flags, &["-c", "-w"])?;
        Ok(Built { messages: symbols::as_written(&built.messages), ..built })
    }

    /// Links objects with the runtime.
    pub fn link(&self, objects: &[Vec<u8>], more: &[&str]) -> Result<Built> {
        let mut all = vec![self.runtime.as_slice()];
        all.extend(self.memory.iter().map(|memory| memory.object.as_slice()));
        let own = symbols::set_apart(&objects.iter().map(Vec::as_slice).collect::<Vec<_>>());
        all.extend(own.iter().map(Vec::as_slice));
        let built = self.compiler.link(&all, &with(&self.link_flags, more))?;
        Ok(Built { messages: symbols::as_written(&built.messages), ..built })
    }

    /// Every word in the standard headers.
    pub fn standard_words(&self) -> Result<Arc<BTreeSet<String>>> {
        self.compiler.standard_words(&self.driver_flags)
    }
}
