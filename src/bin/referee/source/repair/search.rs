//! Tries the repairs that the languages suggest.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Error, Repair};
use crate::record::Location;
use crate::source::diagnostics::{Diagnostic, ErrorKind};
use crate::source::{Sources, Syntax};

const MOST_REPAIRS: usize = 8;
const MOST_BUILDS: usize = 24;
const MOST_HEADERS_FOR_A_LINE: usize = 3;

/// Source files, and what was changed in them.
#[derive(Clone, Default)]
pub struct Repaired {
    pub sources: Sources,
    /// What must stand above each file.
    pub directives: BTreeMap<String, Vec<String>>,
    pub repairs: Vec<Location>,
}

impl Repaired {
    pub fn new(sources: Sources) -> Self {
        Self { sources, ..Self::default() }
    }

    fn with(&self, repair: &Repair, headers: &[&str]) -> Self {
        let mut next = self.clone();
        let source = &self.sources[&repair.file];
        next.sources.insert(repair.file.clone(), repair.applied_to(source));
        let includes: Vec<_> = headers.iter().map(|header| format!("#include <{header}>")).collect();
        let mut detail = repair.cause.clone() + &includes.join(" and ");
        if includes.iter().any(|include| source.contains(include)) {
            detail += " above it";
        }
        next.repairs.push(Location { detail, ..Location::new(&repair.file, repair.line) });
        for directive in repair.directives.iter().chain(&includes) {
            next.directives.entry(repair.file.clone()).or_default().push(directive.clone());
        }
        next
    }

    /// The files for the compiler. A `#line` gives the student's lines their numbers back.
    pub fn files(&self) -> Sources {
        let mut files = self.sources.clone();
        for (file, directives) in &self.directives {
            files.insert(file.clone(), format!("{}\n#line 1\n{}", directives.join("\n"), self.sources[file]));
        }
        files
    }
}

fn place(error: &Diagnostic) -> Option<(&str, usize)> {
    error.trail.first().map(|place| (place.file.as_str(), place.line))
}

/// Whether a repair got the compiler past its first error.
fn is_further(before: &Diagnostic, after: &Diagnostic) -> bool {
    let [old_name, new_name] = [before, after].map(|error| error.kind.unknown_name());
    match (place(before), place(after)) {
        // An error of syntax hides those of names, wherever they are.
        (Some(old), Some(new)) if old.0 == new.0 && new.1 < old.1 => old_name.is_none() && new_name.is_some(),
        (None, Some(_)) => false,
        (old, new) => old != new || before.message != after.message && (old_name.is_none() || old_name != new_name),
    }
}

/// What a build made, or else its first error, whose trail begins at its place in the sources if it has one there.
pub type Trial<T> = Result<Result<T, Diagnostic>>;

pub struct Search<'a> {
    pub languages: &'a [&'a dyn Syntax],
    /// As for an `Error`.
    pub library: Option<&'a BTreeSet<String>>,
}

impl Search<'_> {
    /// Groups of repairs, the likeliest first.
    pub fn suggestions(&self, sources: &Sources, diagnostic: &Diagnostic) -> Vec<Vec<Repair>> {
        let in_file = |file: &str, line: usize| {
            let (source, language) = sources.get(file).zip(self.languages.iter().find(|it| it.owns(file)))?;
            let line = line.clamp(1, source.lines().count().max(1));
            Some(language.repairs(&Error { sources, file, source, line, diagnostic, library: self.library }))
        };
        let mut groups = match (place(diagnostic), &diagnostic.kind) {
            (Some((file, line)), _) => in_file(file, line).unwrap_or_default(),
            (None, ErrorKind::Undefined(_)) => {
                vec![sources.keys().filter_map(|file| in_file(file, 1)).flatten().flatten().collect()]
            }
            (None, _) => Vec::new(),
        };
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// The one way of making some sources build, which fail with `error`, if there is just one.
    pub fn run<T>(
        &self,
        given: &Repaired,
        error: &Diagnostic,
        build: &dyn Fn(&Repaired) -> Trial<T>,
    ) -> Result<Option<(Repaired, T)>> {
        let mut builds_left = MOST_BUILDS;
        self.from(given, error, build, &mut builds_left)
    }

    fn from<T>(
        &self,
        given: &Repaired,
        error: &Diagnostic,
        build: &dyn Fn(&Repaired) -> Trial<T>,
        builds_left: &mut usize,
    ) -> Result<Option<(Repaired, T)>> {
        if given.repairs.len() == MOST_REPAIRS {
            return Ok(None);
        }
        for group in self.suggestions(&given.sources, error) {
            let mut found = Vec::new();
            for repair in group {
                let Some(left) = builds_left.checked_sub(1) else { return Ok(None) };
                *builds_left = left;
                let mut headers: Vec<_> = repair.headers.iter().map(String::as_str).collect();
                if headers.len() > 1 {
                    let passes_the_line = |headers: &[&str]| {
                        let next = build(&given.with(&repair, headers))?.err();
                        Ok(next.is_none_or(|next| place(&next) != place(error) && is_further(error, &next)))
                    };
                    let Some(needed) = needed_headers(&headers, passes_the_line)? else { continue };
                    headers = needed;
                }
                let candidate = given.with(&repair, &headers);
                match build(&candidate)? {
                    Ok(built) => found.push((candidate, built)),
                    Err(next) if is_further(error, &next) => {
                        found.extend(self.from(&candidate, &next, build, builds_left)?);
                    }
                    Err(_) => {}
                }
            }
            // Two ways to the same text are one repair, and the shorter says what was wrong.
            found.sort_by_key(|(repaired, _)| repaired.repairs.len());
            if let Some((first, _)) = found.first() {
                let is_one = found.iter().all(|(other, _)| other.sources == first.sources);
                return Ok(found.into_iter().next().filter(|_| is_one));
            }
        }
        Ok(None)
    }

    /// The repair of the unknown name with which a program crashed. Only running it again can try that.
    pub fn after_crash(&self, given: &Repaired, crash: &Diagnostic) -> Option<Repaired> {
        crash.kind.unknown_name().filter(|_| given.repairs.len() < MOST_REPAIRS)?;
        Some(given.with(self.suggestions(&given.sources, crash).first()?.first()?, &[]))
    }
}

/// The few of `candidates` that make a line compile, each as early in the list as can be.
fn needed_headers<'a>(
    mut candidates: &[&'a str],
    compiles: impl Fn(&[&str]) -> Result<bool>,
) -> Result<Option<Vec<&'a str>>> {
    if !compiles(candidates)? {
        return Ok(None);
    }
    let mut needed = Vec::new();
    while needed.len() < MOST_HEADERS_FOR_A_LINE && !candidates.is_empty() {
        let mut too_few = 0;
        let mut enough = candidates.len();
        while too_few + 1 < enough {
            let middle = usize::midpoint(too_few, enough);
            if compiles(&[&candidates[..middle], &needed].concat())? {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        needed.insert(0, candidates[too_few]);
        candidates = &candidates[..too_few];
        if compiles(&needed)? {
            return Ok(Some(needed));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADERS: [&str; 6] = ["cstddef", "cmath", "vector", "sstream", "iomanip", "regex"];

    fn search(compiles: impl Fn(&[&str]) -> bool) -> Option<Vec<&'static str>> {
        needed_headers(&HEADERS, |headers| Ok(compiles(headers))).unwrap()
    }

    #[test]
    fn the_search_names_each_header_that_a_line_needs() {
        for header in HEADERS {
            assert_eq!(search(|given| given.contains(&header)), Some(vec![header]));
        }
        let both = search(|given| given.contains(&"iomanip") && given.contains(&"cmath"));
        assert_eq!(both, Some(vec!["cmath", "iomanip"]));
        assert_eq!(search(|_| false), None);
    }

    #[test]
    fn a_header_that_only_includes_the_right_one_is_not_named() {
        assert_eq!(search(|given| given.contains(&"sstream") || given.contains(&"iomanip")), Some(vec!["sstream"]));
    }
}
