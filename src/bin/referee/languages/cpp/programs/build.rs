//! Builds C and C++: each unit on its own, side by side.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::fill::{self, Fill};
use super::memory;
use crate::building::{Builder, Built, Compiled, Workspace, as_argument, words, workspace};
use crate::exit;
use crate::languages::cpp::toolchain::checker::{self, CANARY, LEAKS, MemoryCheck, MemoryChecker};
use crate::languages::cpp::toolchain::{QUICKER_LINKER, diagnostics, symbols, with};
use crate::source::{kinds, paths};

pub const PROGRAM: &str = "referee-program";

/// One of the two compilers, and what was found out about it on this machine.
pub struct Native {
    pub(super) command: &'static str,
    checker: OnceLock<Result<MemoryCheck>>,
    can_fill: OnceLock<bool>,
    /// It has refused objects that the usual linker took.
    lacks_quicker_linker: AtomicBool,
}

pub static C: Native = Native::new("gcc");
pub static CPP: Native = Native::new("g++");

pub fn language_of(unit: &str) -> &'static Native {
    if kinds::is_c_unit(unit) { &C } else { &CPP }
}

/// The command that compiles one of `files`, still without its output.
pub fn compiling(builder: &Builder<'_>, unit: &str, files: &Workspace, flags: &[String]) -> Result<Vec<String>> {
    let headers = files.keys().filter(|name| kinds::is_header(name));
    let folders: BTreeSet<_> = headers.map(|name| paths::folder(name)).collect();
    // After the system's own, so that a student's string.h hides nothing.
    let search: Vec<_> = folders.into_iter().map(|folder| format!("-idirafter./{folder}")).collect();
    let language = if kinds::is_c_unit(unit) { "c" } else { "c++" };
    let rest = words(&["-Wall", "-c", "-x", language, &as_argument(unit)]);
    let compiler = builder.installed(language_of(unit).command)?;
    Ok([&compiler.command[..], &compiler.dialect, flags, &search, &rest].concat())
}

/// Memory errors are looked for where leaks are, and where unset variables hold a pattern.
pub fn program(
    builder: &Builder<'_>,
    mut built: Built,
    units: &[String],
    fill: Option<Fill>,
    finds_leaks: bool,
) -> Compiled<Built> {
    let linker = if units.iter().all(|unit| kinds::is_c_unit(unit)) { &C } else { &CPP };
    let check = (finds_leaks || fill == Some(Fill::Pattern)).then(|| linker.checker(builder)).transpose()?;
    let checker = check.map(|check| check.checker);
    let mut flags = words(checker.map_or(&[], MemoryChecker::reporting_flags));
    let has_flag = fill.is_some() && units.iter().all(|unit| language_of(unit).can_fill(builder));
    flags.extend(fill.filter(|_| has_flag).map(|fill| fill.flag().to_owned()));
    let filled = fill.filter(|_| !has_flag).map(|fill| fill::in_source(&built.files, fill));
    let compile = |(index, unit): (usize, &String)| -> Compiled<(String, Workspace)> {
        let object = format!("referee-{index}.o");
        let attempt = |files: &Workspace, more: &[&str]| {
            let command = [compiling(builder, unit, files, &with(&flags, more))?, words(&["-o", &object])].concat();
            builder.step(&built.toolchain, files, &command, |name, _| name == object)
        };
        // The errors and the warnings are those of the source as it was written.
        Ok(match (attempt(&built.files, &[])?, &filled) {
            (Ok((messages, plain)), Some(filled)) => {
                let made = attempt(filled, &["-w", "-include", fill::HEADER])?;
                Ok((messages, made.map_or(plain, |(_, object)| object)))
            }
            (compiled, _) => compiled,
        })
    };
    let mut objects = Workspace::new();
    for compiled in units.par_iter().enumerate().map(compile).collect::<Result<Vec<_>>>()? {
        let (messages, object) = match compiled {
            Ok(compiled) => compiled,
            Err(failure) => return Ok(Err(failure)),
        };
        objects.extend(object);
        for warning in diagnostics::parse(&messages) {
            let place = diagnostics::placed(&warning, |file| built.files.contains_key(file));
            built.warnings.extend(place.filter(|place| !built.warnings.contains(place)));
        }
    }
    // The sanitizer needs the checker's object only to count leaks.
    if let Some(check) = check.filter(|check| finds_leaks || check.checker == MemoryChecker::Allocator) {
        let apart = symbols::set_apart(&objects.values().map(|(bytes, _)| bytes.as_slice()).collect::<Vec<_>>());
        objects = objects.into_keys().zip(apart).map(|(name, bytes)| (name, (bytes, false))).collect();
        objects.insert(format!("{}.o", LEAKS.0), (check.object.clone(), false));
    }
    let linked = linker.link(builder, &objects, checker.map_or(&[], MemoryChecker::link_flags))?;
    Ok(linked.map(|program| {
        built.files.insert(PROGRAM.to_owned(), (program, true));
        let built = Built { command: vec![as_argument(PROGRAM)], slowness: 1, ..built };
        if let Some(checker) = checker { memory::watched(built, checker) } else { built }
    }))
}

impl Native {
    const fn new(command: &'static str) -> Self {
        Self {
            command,
            checker: OnceLock::new(),
            can_fill: OnceLock::new(),
            lacks_quicker_linker: AtomicBool::new(false),
        }
    }

    pub(super) fn is_c(&self) -> bool {
        self.command == C.command
    }

    /// The object of one of the grader's own files in C.
    fn object(&self, builder: &Builder<'_>, (name, text): (&str, &str), flags: &[&str]) -> Result<Vec<u8>> {
        let arguments = with(&words(flags), &["-c", "-xc", name]);
        Ok(builder.make(self.command, &workspace([(name, text)]), &arguments, "own.o")??)
    }

    /// Whether the compiler can give unset variables a value, as GCC does from version 12.
    pub(super) fn can_fill(&self, builder: &Builder<'_>) -> bool {
        *self.can_fill.get_or_init(|| self.object(builder, ("empty.c", "int a;"), &[Fill::Zero.flag()]).is_ok())
    }

    /// Links objects into the one program file that a native build has.
    fn link(&self, builder: &Builder<'_>, objects: &Workspace, flags: &[&str]) -> Compiled<Vec<u8>> {
        let names: Vec<_> = objects.keys().map(String::as_str).chain(["-lm"]).collect();
        let link =
            |more: &[&str]| builder.make(self.command, objects, &words(&[flags, more, &names].concat()), PROGRAM);
        if !self.lacks_quicker_linker.load(Ordering::Relaxed)
            && let Ok(Ok(program)) = link(&QUICKER_LINKER)
        {
            return Ok(Ok(program));
        }
        // Only the usual linker may say that a program does not link.
        let linked = link(&[])?;
        self.lacks_quicker_linker.fetch_or(linked.is_ok(), Ordering::Relaxed);
        Ok(linked)
    }

    /// A checker's own object file, once it has caught the canary's faults in this sandbox.
    fn proven(&self, builder: &Builder<'_>, checker: MemoryChecker) -> Result<Vec<u8>> {
        let own = self.object(builder, LEAKS, checker.own_flags())?;
        let canary = self.object(builder, CANARY, checker.reporting_flags())?;
        let program =
            self.link(builder, &workspace([("canary.o", &canary), ("own.o", &own)]), checker.link_flags())??;
        let is_caught = checker::catches_the_canary(builder.sandbox, builder.toolchain(&[self.command])?, program)?;
        ensure!(is_caught, "it missed the faults of a test program");
        Ok(own)
    }

    /// The best memory checker that works here.
    fn checker(&self, builder: &Builder<'_>) -> Result<&MemoryCheck> {
        let find = || {
            let mut causes = Vec::new();
            for checker in [MemoryChecker::Sanitizer, MemoryChecker::Allocator] {
                match self.proven(builder, checker) {
                    Ok(object) => return Ok(MemoryCheck { checker, object }),
                    Err(cause) => causes.push(format!("{cause:#}")),
                }
            }
            bail!("no way of finding leaks works on this machine: {}", causes.join("; "))
        };
        self.checker.get_or_init(find).as_ref().map_err(exit::again)
    }
}
