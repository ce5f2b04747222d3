//! The fast build: a student's files and the driver as one unit, after a precompiled header.
//!
//! It is used only where it cannot change a verdict, and only if it ends without a word from the compiler.
//! Every error and every warning therefore comes from the plain build.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Bench;
use super::driver::{self, Driver};
use crate::cpp::Sources;
use crate::cpp::unity::Unity;

const UNIT: &str = "referee_all.cpp";
/// One precompiled header serves a class. Parsing the few that a submission adds costs less than making another.
pub const COMMON_HEADERS: [&str; 8] =
    ["algorithm", "cctype", "cstdlib", "iostream", "new", "string", "type_traits", "utility"];
const DRIVERS_HEADERS: [&str; 4] = ["new", "string", "type_traits", "utility"];

impl Bench<'_> {
    fn may_compile_together(&self, sources: &Sources, units: &[&str]) -> Result<bool> {
        let Some(unity) = Unity::of(sources, units) else { return Ok(false) };
        let own: BTreeSet<&str> = unity.library_headers().into_iter().chain(DRIVERS_HEADERS).collect();
        let mut closures = BTreeMap::new();
        for &header in &own {
            let Some(closure) = self.compiler.files_behind(header, &self.assignment.flags)? else { return Ok(false) };
            closures.insert(header, closure);
        }
        let brings = |header: &str, file: &str| closures.get(header).is_some_and(|closure| closure.contains(file));
        let headers = self
            .assignment
            .files()
            .into_iter()
            .filter(|file| sources.contains_key(*file) && self.solution.is_header(file));
        let as_the_driver: Vec<&str> = DRIVERS_HEADERS.into_iter().chain(headers).collect();
        Ok(units.iter().all(|unit| unity.stands_alone(&[unit], &brings)) && unity.stands_alone(&as_the_driver, &brings))
    }

    /// The one object file, or nothing if the plain build must decide.
    pub fn compile_together(&self, sources: &Sources, driver: &Driver) -> Result<Option<Vec<u8>>> {
        let units: Vec<_> = self.assignment.units().filter(|unit| sources.contains_key(*unit)).collect();
        if !self.may_compile_together(sources, &units)? {
            return Ok(None);
        }
        let mut text: String = units.iter().map(|unit| format!("#line 1 \"{unit}\"\n{}\n", sources[*unit])).collect();
        let unoptimised = if self.compiler.is_clang() { "clang optimize off" } else { "GCC optimize(\"O0\")" };
        text += &format!("#pragma {unoptimised}\n#include \"{}\"\n", driver::UNIT);
        let mut all = driver.sources.clone();
        all.entry(driver::UNIT.to_owned()).and_modify(|code| code.insert_str(0, "#pragma GCC system_header\n"));
        all.insert(UNIT.to_owned(), text);
        // Whatever goes wrong here goes wrong in the plain build too, which can say why.
        let built = self.compiler.compile_after(&COMMON_HEADERS, &all, UNIT, self.kit.flags()).ok().flatten();
        Ok(built
            .map(|built| self.budget.pay_for(built))
            .filter(|built| built.succeeded && built.messages.is_empty())
            .map(|built| built.output))
    }
}
