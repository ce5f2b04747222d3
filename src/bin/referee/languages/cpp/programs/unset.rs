//! Shows whether a program depends on what its unset variables hold.
//!
//! Beside the build in which they are 0, there are two in which they hold a negative and a positive number.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::build::{self, PROGRAM, language_of};
use super::fill::Fill;
use crate::building::{Builder, Built, MemoryChecks, Workspace, words};
use crate::languages::cpp::toolchain::{ErrorKind, diagnostics, error_kind};
use crate::record::Location;
use crate::source::{kinds, lexer};
use crate::text::pattern;

/// What GCC puts in an unset `int` when it is asked for a pattern. It cannot be asked for a positive one.
const NEGATIVE: [u8; 4] = [0xfe; 4];
/// Small enough to be the length of an array, as what a variable holds by chance often is.
const POSITIVE: [u8; 4] = 32_767_i32.to_le_bytes();
const MOST_PLACES: usize = 3;

pub struct Checks;

fn has_pattern(built: &Built) -> bool {
    built.files[PROGRAM].0.windows(NEGATIVE.len()).any(|bytes| bytes == NEGATIVE)
}

fn with_positive_pattern(mut built: Built) -> Built {
    if let Some((bytes, _)) = built.files.get_mut(PROGRAM) {
        for start in 0..bytes.len().saturating_sub(NEGATIVE.len()) {
            // The byte before the number may be 0xfe too, as a part of the instruction.
            if bytes[start..].starts_with(&NEGATIVE) && bytes[start + NEGATIVE.len()] != NEGATIVE[0] {
                bytes[start..][..POSITIVE.len()].copy_from_slice(&POSITIVE);
            }
        }
    }
    built
}

/// The files with a return of 0 where the compiler warns that a function ends without one.
fn returning_zero(files: &Workspace, warnings: &[Location]) -> Option<Workspace> {
    let mut changed = files.clone();
    for warning in warnings.iter().filter(|warning| error_kind::of(&warning.detail) == ErrorKind::MissingReturn) {
        let (bytes, _) = changed.get_mut(&warning.file)?;
        let mut source = String::from_utf8(bytes.clone()).ok()?;
        let closing = lexer::code(&source).iter().rfind(|it| it.line == warning.line && it.text == "}")?.start;
        source.insert_str(closing, if kinds::is_c_unit(&warning.file) { "return 0;" } else { "return {};" });
        *bytes = source.into_bytes();
    }
    (changed != *files).then_some(changed)
}

impl MemoryChecks for Checks {
    fn other_builds(&self, builder: &Builder<'_>, zeroed: &Built, units: &[String]) -> Result<Vec<Built>> {
        let mut files = zeroed.files.clone();
        files.remove(PROGRAM);
        let build = |files, fill| build::program(builder, Built { files, ..zeroed.clone() }, units, Some(fill), false);
        let Ok(negative) = build(files.clone(), Fill::Pattern)? else { return Ok(Vec::new()) };
        // A program that has the number of its own accord must keep it.
        let positive =
            (has_pattern(&negative) && !has_pattern(zeroed)).then(|| with_positive_pattern(negative.clone()));
        let returning = returning_zero(&files, &zeroed.warnings).map(|files| build(files, Fill::Zero)).transpose()?;
        Ok([Some(negative), positive, returning.and_then(Result::ok)].into_iter().flatten().collect())
    }

    fn unset_uses(&self, builder: &Builder<'_>, built: &Built, units: &[String]) -> Vec<Location> {
        units.iter().flat_map(|unit| suspects(builder, built, unit).unwrap_or_default()).collect()
    }
}

fn suspects(builder: &Builder<'_>, built: &Built, unit: &str) -> Result<Vec<Location>> {
    // The first follows each path, in C only. The second sees more once the code is optimised.
    let fill = language_of(unit).can_fill(builder).then_some(Fill::Pattern.flag());
    for flags in [vec!["-fanalyzer"], ["-O1"].into_iter().chain(fill).collect()] {
        let command = build::compiling(builder, unit, &built.files, &words(&flags))?;
        let Ok((said, _)) = builder.step(&built.toolchain, &built.files, &command, |_, _| false)? else {
            continue;
        };
        let places = unset_uses(&said, |file| built.files.contains_key(file));
        if !places.is_empty() {
            return Ok(places);
        }
    }
    Ok(Vec::new())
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
            None if warning.kind == ErrorKind::MissingReturn => {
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
