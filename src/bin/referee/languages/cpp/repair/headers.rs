//! Repairs for a forgotten `#include` or `std::`. Only the compiler says which header declares what.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::error::Error;
use super::{MOST_BUILDS, Repair, Repairer};
use crate::languages::cpp::build::Problem;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::{Sources, edit, preprocessor};
use crate::languages::cpp::toolchain::standard;
use crate::text::pattern;

const MOST_HEADERS_FOR_A_LINE: usize = 3;
/// The standard headers use these too, but an error about them is no sign that one is missing.
const BUILT_IN: [&str; 13] =
    ["auto", "bool", "char", "const", "double", "float", "int", "long", "short", "std", "this", "unsigned", "void"];

/// The ways to get at a standard name, the cheapest to try first.
#[derive(Clone, Copy)]
pub enum Remedy {
    NotedHeader,
    Using,
    SearchedHeaders,
    UsingAndSearchedHeaders,
}

impl Remedy {
    pub const ALL: [Self; 4] = [Self::NotedHeader, Self::Using, Self::SearchedHeaders, Self::UsingAndSearchedHeaders];
}

impl Error<'_> {
    /// The names that a header would have to declare to get past this error.
    fn wanted_names(&self) -> Vec<&str> {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern("'[^']+'"));
        if let Some(name) = self.unknown_name() {
            return vec![name];
        }
        if self.kind.is_syntax() {
            return Vec::new();
        }
        let quoted = QUOTED.find_iter(self.message).map(|found| found.as_str().trim_matches('\''));
        let words = quoted.flat_map(lexer::code).filter(|token| token.kind == Kind::Word);
        let is_own = |word: &str| self.binding.outline.class(word).is_some();
        words.map(|token| token.text).filter(|word| !BUILT_IN.contains(word) && !is_own(word)).collect()
    }

    /// Whether the error names one of the `words` of the standard headers.
    pub fn may_lack_a_header(&self, words: &BTreeSet<String>) -> bool {
        !self.is_directive() && self.wanted_names().iter().any(|name| words.contains(*name))
    }

    /// The unknown name, if the line has it with nothing in front to say where it is from.
    fn unqualified_name(&self) -> Option<&str> {
        let name = self.unknown_name()?;
        let tokens = self.tokens_on_line();
        let is_qualified = |index: usize| index > 0 && matches!(tokens[index - 1].text, "::" | "." | "->");
        (0..tokens.len()).any(|index| tokens[index].text == name && !is_qualified(index)).then_some(name)
    }

    fn with_using(&self) -> Sources {
        self.with(self.file, |source| {
            let code = lexer::code(source).first().map_or(0, |token| token.start);
            source.insert_str(code, "namespace std {} using namespace std; ");
        })
    }

    fn with_headers(&self, mut sources: Sources, headers: &[&str]) -> Sources {
        if let Some(source) = sources.get_mut(self.file) {
            for header in headers {
                edit::add_directive(source, &format!("#include <{header}>"));
            }
        }
        sources
    }

    fn add_headers(&self, headers: &[&str]) -> Repair {
        let directives: Vec<_> = headers.iter().map(|header| format!("#include <{header}>")).collect();
        let mut hint = format!("{} needs {}", self.file, directives.join(" and "));
        if preprocessor::includes(self.source()).iter().any(|include| headers.contains(&include.target)) {
            hint += " above this line";
        }
        Repair::new(self.with_headers(self.binding.sources.clone(), headers)).hint(hint)
    }

    fn add_using(&self, name: &str, headers: &[&str]) -> Repair {
        let mut hint = format!("write std::{name}");
        for header in headers {
            hint += &format!(", and #include <{header}>");
        }
        Repair::new(self.with_headers(self.with_using(), headers)).held_by(self.only_user_of(name), self).hint(hint)
    }
}

impl Repairer<'_> {
    /// The repair that a remedy gives, if it fits the error.
    pub(super) fn apply(&self, remedy: Remedy, error: &Error<'_>) -> Result<Option<Repair>> {
        let words = self.builder.tools.standard_words()?;
        if self.builds >= MOST_BUILDS || !error.may_lack_a_header(&words) {
            return Ok(None);
        }
        Ok(match (remedy, error.unqualified_name()) {
            (Remedy::NotedHeader, _) => error.noted_header.map(|header| error.add_headers(&[header])),
            (Remedy::Using, Some(name)) => Some(error.add_using(name, &[])),
            (Remedy::SearchedHeaders, _) => {
                self.search(error, &error.binding.sources)?.map(|headers| error.add_headers(&headers))
            }
            (Remedy::UsingAndSearchedHeaders, Some(name)) => {
                self.search(error, &error.with_using())?.map(|headers| error.add_using(name, &headers))
            }
            (_, None) => None,
        })
    }

    fn search(&self, error: &Error<'_>, sources: &Sources) -> Result<Option<Vec<&'static str>>> {
        needed_headers(&standard::HEADERS, |headers| self.line_compiles(error, sources, headers))
    }

    /// Whether the error's line compiles when `headers` come first.
    fn line_compiles(&self, error: &Error<'_>, sources: &Sources, headers: &[&str]) -> Result<bool> {
        let builder = self.builder;
        if builder.budget.is_spent() {
            return Ok(false);
        }
        // The driver is not among the sources, so a header that fails in it is tried on its own.
        let unit = if sources.contains_key(error.unit) { error.unit } else { error.file };
        let built = builder.budget.pay_for(builder.tools.compiler.check_after(
            headers,
            sources,
            unit,
            &builder.assignment.flags,
        )?);
        if built.succeeded {
            return Ok(true);
        }
        let Problem::Compile { errors, .. } = Problem::of(unit, &built) else { return Ok(false) };
        let mut placed = errors.iter().map(|other| Error::new(error.binding, unit, other));
        Ok(placed.all(|other| (other.file, other.line) != (error.file, error.line)))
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

    fn search(compiles: impl Fn(&[&str]) -> bool) -> Option<Vec<&'static str>> {
        needed_headers(&standard::HEADERS, |headers| Ok(compiles(headers))).unwrap()
    }

    #[test]
    fn the_search_names_each_header_that_a_line_needs() {
        for header in standard::HEADERS {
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
