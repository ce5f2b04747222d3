//! Builds C and C++: each unit on its own, side by side.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Attempt, Builder, Built, Files, Fill, Mode, as_argument, fill, words};
use crate::languages::cpp::syntax::kinds;
use crate::languages::cpp::toolchain::{QUICKER_LINKER, diagnostics, symbols, with};
use crate::programs::memory::Checker;
use crate::programs::toolchains::Language;
use crate::record::Location;

pub const PROGRAM: &str = "referee-program";

pub fn language_of(unit: &str) -> Language {
    if kinds::is_c_unit(unit) { Language::C } else { Language::Cpp }
}

impl Builder<'_> {
    /// The command that compiles one of `files`, still without its output.
    pub fn compiling(&self, unit: &str, files: &Files, flags: &[String]) -> Result<Vec<String>> {
        let headers = files.keys().filter(|name| kinds::is_header(name));
        let folders: BTreeSet<_> = headers.map(|name| name.rsplit_once('/').map_or("", |(folder, _)| folder)).collect();
        // After the system's own, so that a student's string.h hides nothing.
        let search: Vec<_> = folders.into_iter().map(|folder| format!("-idirafter./{folder}")).collect();
        let language = if kinds::is_c_unit(unit) { "c" } else { "c++" };
        let rest = words(&["-Wall", "-c", "-x", language, &as_argument(unit)]);
        let compiler = self.toolchains.get(language_of(unit))?;
        Ok([&compiler.command[..], &compiler.dialect, flags, &search, &rest].concat())
    }

    pub(super) fn native(&self, mut built: Built, units: &[String], mode: Mode) -> Attempt<Built> {
        let linker = units.iter().map(|unit| language_of(unit)).max_by_key(|&language| language as usize);
        let linker = linker.context("there is no file to compile")?;
        let (checker, checkers_objects) = match mode {
            Mode::Plain | Mode::Filled(Fill::Zero) => (None, Files::new()),
            Mode::LeakChecked | Mode::Filled(Fill::Pattern) => {
                let (checker, objects) = self.checker(linker)?;
                // The sanitizer needs these objects only to count leaks.
                let is_needed = mode == Mode::LeakChecked || *checker == Checker::Allocator;
                (Some(*checker), if is_needed { objects.clone() } else { Files::new() })
            }
        };
        let mut flags = checker.map_or(Vec::new(), Checker::compile_flags);
        let mut filled = None;
        match mode {
            Mode::Filled(fill) if units.iter().all(|unit| self.can_fill(language_of(unit))) => {
                flags.push(fill.flag().to_owned());
            }
            Mode::Filled(fill) => filled = Some(fill::in_source(&built.files, fill)),
            Mode::Plain | Mode::LeakChecked => {}
        }
        let compile = |(index, unit): (usize, &String)| -> Attempt<(String, Files)> {
            let object = format!("referee-{index}.o");
            let attempt = |files: &Files, more: &[&str]| {
                let command = [self.compiling(unit, files, &with(&flags, more))?, words(&["-o", &object])].concat();
                self.step(&built.toolchain, files, &command, |name, _| name == object)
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
        let mut objects = Files::new();
        for compiled in units.par_iter().enumerate().map(compile).collect::<Result<Vec<_>>>()? {
            let (messages, object) = match compiled {
                Ok(compiled) => compiled,
                Err(finding) => return Ok(Err(finding)),
            };
            objects.extend(object);
            for warning in diagnostics::parse(&messages) {
                let place = warning.location(|file| built.files.contains_key(file));
                let place =
                    place.map(|place| Location { detail: diagnostics::readable(&warning.message), ..place.clone() });
                built.warnings.extend(place.filter(|place| !built.warnings.contains(place)));
            }
        }
        if !checkers_objects.is_empty() {
            let apart = symbols::set_apart(&objects.values().map(|(bytes, _)| bytes.as_slice()).collect::<Vec<_>>());
            objects = objects.into_keys().zip(apart).map(|(name, bytes)| (name, (bytes, false))).collect();
            objects.extend(checkers_objects);
        }
        let linked = self.link(linker, &objects, &words(checker.map_or(&[], Checker::link_flags)))?;
        Ok(linked.map(|program| {
            built.files.extend(program);
            Built { command: vec![as_argument(PROGRAM)], checker, ..built }
        }))
    }

    /// Links objects into the one program file that a native build has.
    pub fn link(&self, language: Language, objects: &Files, flags: &[String]) -> Attempt<Files> {
        let lacks_quicker = &self.probes.lacks_quicker_linker;
        if !lacks_quicker.load(Ordering::Relaxed)
            && let Ok(Ok(program)) = self.link_with(language, objects, &with(flags, &QUICKER_LINKER))
        {
            return Ok(Ok(program));
        }
        // Only the usual linker may say that a program does not link.
        let linked = self.link_with(language, objects, flags)?;
        lacks_quicker.fetch_or(linked.is_ok(), Ordering::Relaxed);
        Ok(linked)
    }

    fn link_with(&self, language: Language, objects: &Files, flags: &[String]) -> Attempt<Files> {
        let names: Vec<_> = objects.keys().cloned().collect();
        let command =
            [&self.toolchains.get(language)?.command[..], flags, &names, &words(&["-lm", "-o", PROGRAM])].concat();
        let linked = self.step(&self.toolchains.of(&[language])?, objects, &command, |name, _| name == PROGRAM)?;
        ensure!(!linked.as_ref().is_ok_and(|(_, made)| made.is_empty()), "the linker did not write its output");
        Ok(linked.map(|(_, made)| made.into_iter().map(|(name, (bytes, _))| (name, (bytes, true))).collect()))
    }
}
