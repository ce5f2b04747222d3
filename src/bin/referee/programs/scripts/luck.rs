//! Finds what a C or C++ program gets away with by luck: unset variables and memory errors.
//!
//! The program is built so that unset variables are 0. In two other builds they hold a negative and a positive number,
//! and AddressSanitizer watches. A right program prints the same in all of them.

use std::sync::{LazyLock, OnceLock};

use anyhow::Result;
use regex::Regex;

use super::run::{Run, Runner};
use crate::assignment::scripts::Script;
use crate::intake::Project;
use crate::languages::cpp::syntax::{kinds, lexer};
use crate::languages::cpp::toolchain::diagnostics;
use crate::programs::build::{self, Builder, Fill, Mode, PROGRAM, language_of};
use crate::programs::memory::Checker;
use crate::programs::program::Program;
use crate::programs::program_builder::Plan;
use crate::programs::recipe::Recipe;
use crate::record::{Finding, Location};
use crate::sandbox::Limit;
use crate::text::pattern;

/// What GCC puts in an unset `int` when it is asked for a pattern. It cannot be asked for a positive one.
const NEGATIVE: [u8; 4] = [0xfe; 4];
/// Small enough to be the length of an array, as what a variable holds by chance often is.
const POSITIVE: [u8; 4] = 32_767_i32.to_le_bytes();
const MOST_PLACES: usize = 3;
/// How many times slower a checked run may be before it counts as an endless loop.
const SLOWER: u32 = 30;

#[derive(Clone, Debug)]
pub enum Misuse {
    Unset(Finding),
    OutOfBounds(Finding),
}

impl Misuse {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unset(_) => "unset-variable",
            Self::OutOfBounds(_) => "error",
        }
    }

    pub fn finding(&self) -> &Finding {
        let (Self::Unset(finding) | Self::OutOfBounds(finding)) = self;
        finding
    }
}

pub struct Checked<'a> {
    builder: Builder<'a>,
    units: Vec<String>,
    /// The first has the negative pattern. There are none for other languages.
    programs: Vec<Program<'a>>,
    unset: OnceLock<Finding>,
    /// What could not be looked for.
    pub gaps: Vec<String>,
}

fn has_pattern(program: &Program<'_>) -> bool {
    program.built.files[PROGRAM].0.windows(NEGATIVE.len()).any(|bytes| bytes == NEGATIVE)
}

fn with_positive_pattern<'a>(program: &Program<'a>) -> Program<'a> {
    let mut built = program.built.clone();
    if let Some((bytes, _)) = built.files.get_mut(PROGRAM) {
        for start in 0..bytes.len().saturating_sub(NEGATIVE.len()) {
            // The byte before the number may be 0xfe too, as a part of the instruction.
            if bytes[start..].starts_with(&NEGATIVE) && bytes[start + NEGATIVE.len()] != NEGATIVE[0] {
                bytes[start..][..POSITIVE.len()].copy_from_slice(&POSITIVE);
            }
        }
    }
    program.with(built)
}

fn is_about_a_missing_return(warning: &str) -> bool {
    warning.contains("-Wreturn-type") && warning.contains("non-void")
}

/// The project with a return of 0 where the compiler warns that a function ends without one.
fn returning_zero(project: &Project, warnings: &[Location]) -> Option<Project> {
    let mut changed = project.clone();
    for warning in warnings.iter().filter(|warning| is_about_a_missing_return(&warning.detail)) {
        let mut source = String::from_utf8(changed.files.get(&warning.file)?.clone()).ok()?;
        let closing = lexer::code(&source).iter().rfind(|it| it.line == warning.line && it.text == "}")?.start;
        source.insert_str(closing, if kinds::is_c_unit(&warning.file) { "return 0;" } else { "return {};" });
        changed.files.insert(warning.file.clone(), source.into_bytes());
    }
    (changed.files != project.files).then_some(changed)
}

impl<'a> Checked<'a> {
    /// `zeroed` is the project's build in which unset variables are 0.
    pub fn new(scripts: &'a super::Scripts<'_>, plan: &Plan, project: &Project, zeroed: &Program<'a>) -> Result<Self> {
        let builder = scripts.program_builder.builder();
        let mut checked =
            Self { builder, units: Vec::new(), programs: Vec::new(), unset: OnceLock::new(), gaps: Vec::new() };
        let Ok(recipe @ Recipe::Native(units)) = &plan.recipe else { return Ok(checked) };
        if scripts.comparison.is_output_only {
            return Ok(checked);
        }
        checked.units.clone_from(units);
        let Ok(built) = checked.builder.build(recipe, project, Mode::Filled(Fill::Pattern))? else {
            checked.gaps.push("Memory errors were not looked for: the program does not build with the checker.".into());
            return Ok(checked);
        };
        if built.checker == Some(Checker::Allocator) {
            checked.gaps.push(crate::programs::memory::NO_SANITIZER.to_owned());
        }
        let negative = zeroed.with(built);
        // A program that has the number of its own accord must keep it.
        let positive = (has_pattern(&negative) && !has_pattern(zeroed)).then(|| with_positive_pattern(&negative));
        checked.programs.push(negative);
        checked.programs.extend(positive);
        if let Some(returning) = returning_zero(project, &zeroed.built.warnings)
            && let Ok(built) = checked.builder.build(recipe, &returning, Mode::Filled(Fill::Zero))?
        {
            checked.programs.push(zeroed.with(built));
        }
        Ok(checked)
    }

    /// The run of a script by each checked build. Where one cannot be had, `zeroed` stands for it.
    pub fn runs(&self, runner: &Runner<'_>, script: &Script, zeroed: &Run) -> Result<Vec<Run>> {
        let runner = Runner { cpu_seconds: Some((zeroed.cpu * SLOWER).as_secs() + 2), ..*runner };
        let mut runs = Vec::new();
        for program in &self.programs {
            if zeroed.limit().is_some() || program.is_spent() {
                runs.push(zeroed.clone());
                continue;
            }
            let run = runner.run(program, script)?;
            let is_out_of_stack = run.memory_error.as_ref().is_some_and(|it| it.message.ends_with("(stack-overflow)"));
            // The checker itself takes memory and stack.
            let is_the_checkers = zeroed.mishap.is_none() && is_out_of_stack || run.limit() == Some(Limit::Memory);
            runs.push(if is_the_checkers { zeroed.clone() } else { run });
        }
        Ok(runs)
    }

    /// What the `checked` runs of a script show.
    pub fn misuse_in(&self, zeroed: &Run, checked: &[Run]) -> Option<Misuse> {
        let differs = checked.iter().any(|run| !run.agrees_with(zeroed));
        match checked.iter().find_map(|run| run.memory_error.clone()) {
            // An unset index or length causes memory errors too.
            Some(error) if !differs || self.unset().locations.is_empty() => Some(Misuse::OutOfBounds(error)),
            _ if differs => Some(Misuse::Unset(self.unset().clone())),
            _ => None,
        }
    }

    pub fn misuse(&self, runner: &Runner<'_>, script: &Script, zeroed: &Run) -> Result<Option<Misuse>> {
        Ok(self.misuse_in(zeroed, &self.runs(runner, script, zeroed)?))
    }

    /// The finding for output that depends on unset memory, at the places that the compiler suspects.
    fn unset(&self) -> &Finding {
        self.unset.get_or_init(|| {
            let places: Vec<_> = self.units.iter().flat_map(|unit| self.suspects(unit).unwrap_or_default()).collect();
            let message = "your program's result changes with what its memory held at the start";
            let cause = if places.is_empty() { ", as when a variable is read before it has a value" } else { "" };
            Finding::new(format!("{message}{cause}")).at(places)
        })
    }

    fn suspects(&self, unit: &str) -> Result<Vec<Location>> {
        let built = &self.programs[0].built;
        // The first follows each path, in C only. The second sees more once the code is optimised.
        let fill = self.builder.can_fill(language_of(unit)).then_some(Fill::Pattern.flag());
        for flags in [vec!["-fanalyzer"], ["-O1"].into_iter().chain(fill).collect()] {
            let command = self.builder.compiling(unit, &built.files, &build::words(&flags))?;
            let Ok((said, _)) = self.builder.step(&built.toolchain, &built.files, &command, |_, _| false)? else {
                continue;
            };
            let places = unset_uses(&said, |file| built.files.contains_key(file));
            if !places.is_empty() {
                return Ok(places);
            }
        }
        Ok(Vec::new())
    }
}

/// The first use of each variable that the compiler's warnings name.
fn unset_uses(said: &str, is_own: impl Fn(&str) -> bool) -> Vec<Location> {
    static UNSET: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"uninitialized value '([^']+)'|'([^']+)' (?:is|may be) (?:used )?uninitialized"));
    let mut places: Vec<Location> = Vec::new();
    for warning in diagnostics::parse(said) {
        let detail = match UNSET.captures(&warning.message).and_then(|found| found.get(1).or(found.get(2))) {
            Some(name) if name.as_str().contains(['<', '(', ' ']) => {
                "a value may be used here before it is set".to_owned()
            }
            Some(name) => format!("`{}` may be used here before it has a value", name.as_str()),
            None if is_about_a_missing_return(&warning.message) => {
                "this function may end without returning a value".to_owned()
            }
            None => continue,
        };
        if let Some(place) = warning.location(&is_own).filter(|_| places.iter().all(|known| known.detail != detail)) {
            places.push(Location { detail, ..place.clone() });
        }
    }
    places.truncate(MOST_PLACES);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unset_variable_is_placed_once() {
        let said = "./a.c:5:9: warning: use of uninitialized value 'sum' [CWE-457] [-Wanalyzer-use-of-uninitialized-value]\n\
            ./a.c:7:9: warning: 'sum' may be used uninitialized [-Wmaybe-uninitialized]\n\
            ./a.c:8:9: warning: unused variable 'x' [-Wunused-variable]\n\
            ./a.c:9:9: warning: 'most' is used uninitialized [-Wuninitialized]\n";
        let places = unset_uses(said, |file| file == "a.c");
        assert_eq!(places.iter().map(|place| place.line).collect::<Vec<_>>(), [5, 9]);
        assert!(places[1].detail.starts_with("`most`"));
    }
}
