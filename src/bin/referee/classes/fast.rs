//! The fast builds, after a precompiled header: each file on its own, or all of them and the driver as one unit.
//!
//! They are used only where they cannot change a verdict, and only if they end without a word from the compiler.
//! Every error and every warning therefore comes from the plain build.

use std::collections::BTreeSet;

use anyhow::Result;

use super::driver::{self, Driver};
use super::mend::UNAVAILABLE;
use super::{Rig, kit};
use crate::cpp::unity::{Headers, Unity};
use crate::cpp::{Built, Sources};

const UNIT: &str = "referee_all.cpp";
const DRIVERS_HEADERS: [&str; 4] = ["new", "string", "type_traits", "utility"];

/// What a fast build compiles.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Unit(&'a str),
    Driver(&'a Driver),
    Whole(&'a Driver),
}

impl Headers for Rig<'_> {
    fn brings(&self, header: &str, file: &str) -> bool {
        self.compiler.files_behind(header, &self.assignment.flags).is_ok_and(|files| files.contains(file))
    }

    fn mention(&self, more: &BTreeSet<&str>, word: &str) -> bool {
        let common = kit::precompiled_headers(self.assignment);
        let has_word = |headers: &[&str]| {
            self.compiler.words_in(headers, &self.assignment.flags).map_or(true, |words| words.contains(word))
        };
        has_word(&common) || more.iter().any(|header| !common.contains(header) && has_word(&[header]))
    }
}

impl Rig<'_> {
    fn headers_of(&self, sources: &Sources) -> Vec<&str> {
        let files = self.assignment.files().into_iter();
        files.filter(|file| sources.contains_key(*file) && self.solution.is_header(file)).collect()
    }

    pub fn units_of(&self, sources: &Sources) -> Vec<&str> {
        self.assignment.units().filter(|unit| sources.contains_key(*unit)).collect()
    }

    fn is_vouched_for(&self, sources: &Sources, part: Part<'_>) -> bool {
        let (units, headers) = (self.units_of(sources), self.headers_of(sources));
        let drivers = [&DRIVERS_HEADERS[..], &headers].concat();
        let included: Vec<Vec<&str>> = match part {
            Part::Unit(unit) => vec![vec![unit]],
            Part::Driver(_) => vec![drivers],
            Part::Whole(_) => units.iter().map(|&unit| vec![unit]).chain([drivers]).collect(),
        };
        // The body that a mend leaves means the same anywhere.
        let own = sources.iter().map(|(name, text)| (name.clone(), text.replace(UNAVAILABLE, " {}"))).collect();
        let Some(unity) = Unity::of(&own, &included.concat(), &units) else { return false };
        (included.len() == 1 || unity.may_share_a_unit())
            && included.iter().all(|names| unity.stands_alone(names, self))
    }

    /// The driver's files, and a unit that holds `units` and then the driver, which need not be optimised.
    fn with_driver(&self, sources: &Sources, units: &[&str], driver: &Driver) -> Sources {
        let mut text: String = units.iter().map(|unit| format!("#line 1 \"{unit}\"\n{}\n", sources[*unit])).collect();
        text.extend(self.headers_of(sources).iter().map(|header| format!("#include \"{header}\"\n")));
        let unoptimised = if self.compiler.is_clang() { "clang optimize off" } else { "GCC optimize(\"O0\")" };
        text += &format!("#pragma {unoptimised}\n#include \"{}\"\n", driver::UNIT);
        let mut all = driver.sources.clone();
        all.entry(driver::UNIT.to_owned()).and_modify(|code| code.insert_str(0, "#pragma GCC system_header\n"));
        all.insert(UNIT.to_owned(), text);
        all
    }

    /// What the fast build of a part gave, if it may be tried. Only a silent one may be used.
    pub fn try_fast(&self, sources: &Sources, part: Part<'_>) -> Option<Built> {
        let headers = self.kit.precompiled.as_ref().filter(|_| self.is_vouched_for(sources, part))?;
        let compile = |all: &Sources, unit, more| self.compiler.compile_after(headers, all, unit, more);
        let built = match part {
            Part::Unit(unit) => compile(sources, unit, &[]),
            Part::Driver(driver) => compile(&self.with_driver(sources, &[], driver), UNIT, &["-w"]),
            Part::Whole(driver) => compile(&self.with_driver(sources, &self.units_of(sources), driver), UNIT, &[]),
        };
        // Whatever goes wrong here goes wrong in the plain build too, which can say why.
        built.ok()
    }

    /// The fast build of a part if that will do, and else the `plain` one, with the time of both.
    pub fn fast_or(&self, sources: &Sources, part: Part<'_>, plain: impl FnOnce() -> Result<Built>) -> Result<Built> {
        match self.try_fast(sources, part) {
            Some(built) if built.is_silent() => Ok(built),
            tried => {
                plain().map(|built| Built { cpu: built.cpu + tried.map(|it| it.cpu).unwrap_or_default(), ..built })
            }
        }
    }
}
