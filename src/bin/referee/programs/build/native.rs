//! Builds C and C++: each unit on its own, side by side.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Attempt, Builder, Built, Files, as_argument, words};
use crate::languages::cpp::syntax::kinds;
use crate::languages::cpp::toolchain::diagnostics;
use crate::programs::memory;
use crate::programs::toolchains::Language;
use crate::record::Location;

const PROGRAM: &str = "referee-program";

impl Builder<'_> {
    pub(super) fn native(&self, mut built: Built, units: &[String], checks_memory: bool) -> Attempt<Built> {
        let language = |unit: &str| if kinds::is_c_unit(unit) { Language::C } else { Language::Cpp };
        let linker = units.iter().map(|unit| language(unit)).max_by_key(|&language| language as usize);
        let linker = linker.context("there is no file to compile")?;
        let instrument = checks_memory.then(|| memory::instrument(self, linker)).transpose()?;
        let flags = instrument.as_ref().map_or(Vec::new(), |(checker, _)| checker.flags());
        let headers = built.files.keys().filter(|name| kinds::is_header(name));
        let folders: BTreeSet<_> = headers.map(|name| name.rsplit_once('/').map_or("", |(folder, _)| folder)).collect();
        // After the system's own, so that a student's string.h hides nothing.
        let search: Vec<_> = folders.into_iter().map(|folder| format!("-idirafter./{folder}")).collect();
        let compile = |(index, unit): (usize, &String)| {
            let object = format!("referee-{index}.o");
            let rest = words(&[
                "-Wall",
                "-c",
                "-x",
                if kinds::is_c_unit(unit) { "c" } else { "c++" },
                &as_argument(unit),
                "-o",
                &object,
            ]);
            let command = [&self.toolchains.get(language(unit))?.command[..], &flags, &search, &rest].concat();
            self.step(&built.toolchain, &built.files, &command, |name, _| name == object)
        };
        let mut objects = instrument.as_ref().map_or(Files::new(), |(_, objects)| objects.clone());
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
        let linked = self.link(linker, &objects, &flags)?;
        Ok(linked.map(|program| {
            built.files.extend(program);
            let checker = instrument.map(|(checker, _)| checker);
            let toolchain = checker.into_iter().fold(built.toolchain, |toolchain, _| memory::reporting(toolchain));
            Built { command: vec![as_argument(PROGRAM)], checker, toolchain, ..built }
        }))
    }

    /// Links objects into the one program file that a native build has.
    pub fn link(&self, language: Language, objects: &Files, flags: &[String]) -> Attempt<Files> {
        let names: Vec<_> = objects.keys().cloned().collect();
        let command =
            [&self.toolchains.get(language)?.command[..], flags, &names, &words(&["-lm", "-o", PROGRAM])].concat();
        let linked = self.step(&self.toolchains.of(&[language])?, objects, &command, |name, _| name == PROGRAM)?;
        ensure!(!linked.as_ref().is_ok_and(|(_, made)| made.is_empty()), "the linker did not write its output");
        Ok(linked.map(|(_, made)| made.into_iter().map(|(name, (bytes, _))| (name, (bytes, true))).collect()))
    }
}
