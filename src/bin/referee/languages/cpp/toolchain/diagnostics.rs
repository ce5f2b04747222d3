//! Reads what the compiler and the linker say.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::error_kind;
use crate::record::Location;
pub use crate::source::diagnostics::{Diagnostic, LONGEST_MESSAGE};
use crate::text::pattern;
use crate::visible;

pub fn parse(output: &str) -> Vec<Diagnostic> {
    crate::source::diagnostics::parse(output, error_kind::of)
}

/// Whether there is an error, and `wanted` holds for every file on the trail of each.
pub fn fails_only_in(output: &str, wanted: impl Fn(&str) -> bool) -> bool {
    let errors: Vec<_> = parse(output).into_iter().filter(|found| found.is_error).collect();
    !errors.is_empty() && errors.iter().flat_map(|error| &error.trail).all(|place| wanted(&place.file))
}

/// The names that could not be declared because a header of the system had declared them already.
pub fn clashes_with_library(output: &str) -> BTreeSet<String> {
    static CLASH: LazyLock<Regex> = LazyLock::new(|| {
        let error = r": error: [^'\n]*'[^'(\[\n]*\b(?<name>\w+) ?['(\[].*\n";
        let includes = r"(?:(?:In file included| +) from .*\n)*";
        pattern(&format!(r"{error}{includes}/.*: note: (?:previous de|old declaration)"))
    });
    // Some messages quote only a type.
    let types = ["bool", "char", "double", "float", "int", "long", "short", "unsigned", "void"];
    CLASH.captures_iter(output).map(|found| found["name"].to_owned()).filter(|name| !types.contains(&&**name)).collect()
}

/// The symbols that a failed link complained of, without repeats. Undefined ones are sorted, because the
/// linker's order depends on how the code was split into objects.
#[derive(Clone, Debug, Default)]
pub struct LinkErrors {
    pub undefined: Vec<String>,
    pub duplicated: Vec<String>,
}

impl LinkErrors {
    /// Whether an undefined symbol ends with `name`.
    pub fn lacks(&self, name: &str) -> bool {
        self.undefined.iter().any(|symbol| symbol.ends_with(name))
    }

    pub fn first(&self) -> String {
        let undefined = self.undefined.iter().map(|symbol| format!("undefined reference to {symbol}"));
        let duplicated = self.duplicated.iter().map(|symbol| format!("multiple definition of {symbol}"));
        readable(&undefined.chain(duplicated).next().unwrap_or("the linker gave no reason".to_owned()))
    }
}

pub fn parse_link(output: &str) -> LinkErrors {
    static SYMBOL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(undefined reference to|multiple definition of) [`']([^']+)'"));
    let mut errors = LinkErrors::default();
    for captures in SYMBOL.captures_iter(output) {
        let list = if captures[1].starts_with("undefined") { &mut errors.undefined } else { &mut errors.duplicated };
        if !list.iter().any(|symbol| symbol == &captures[2]) {
            list.push(captures[2].to_owned());
        }
    }
    errors.undefined.sort();
    errors
}

/// Shortens the library's spelling of its own types to the one that students write.
pub fn readable(message: &str) -> String {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"std::(__cxx11::)?basic_string<char(, std::char_traits<char>, std::allocator<char> ?)?>")
    });
    static NOISE: LazyLock<Regex> = LazyLock::new(|| pattern(r" \{aka '[^']*'\}|\[abi:cxx11\]| \[-fpermissive\]"));
    STRING.replace_all(&NOISE.replace_all(message, ""), "std::string").into_owned()
}

/// Where a diagnostic is in the files for which `is_own` holds, with its message as students read it.
pub fn placed(found: &Diagnostic, is_own: impl Fn(&str) -> bool) -> Option<Location> {
    let detail = visible::clipped(&readable(&found.message), LONGEST_MESSAGE);
    Some(Location { detail, ..found.location(is_own)?.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_clashes_with_the_library_only_if_the_other_declaration_is_there() {
        let output = "a.h:1:5: error: 'int random [3]' redeclared as different kind of entity
In file included from /usr/include/c++/12/cstdlib:75,
                 from referee_driver.cpp:1:
/usr/include/stdlib.h:402:17: note: previous declaration 'long int random()'
a.h:2:5: error: redefinition of 'remove' as different kind of symbol
/usr/include/stdio.h:152:12: note: previous definition is here
a.h:4:5: error: redefinition of 'int total'
a.h:3:5: note: previous definition of 'int total'
";
        assert_eq!(Vec::from_iter(clashes_with_library(output)), ["random", "remove"]);
    }

    #[test]
    fn a_failure_is_the_students_own_only_if_no_error_passes_through_a_library() {
        let own = "In file included from Rook.cpp:1:\nRook.hpp:4:9: error: expected ';' before 'int'\n";
        let warning = "/usr/include/c++/12/bits/stl_algo.h:9:2: warning: unused variable 'x'\n";
        let library = "Rook.cpp:7:14:   required from here\n/usr/include/c++/12/bits/stl_algo.h:9:2: error: no match\n";
        let fails_in_own = |output: &str| fails_only_in(output, |file| file.starts_with("Rook."));
        assert!(fails_in_own(own));
        assert!(fails_in_own(&format!("{warning}{own}")));
        assert!(!fails_in_own(&format!("{own}{library}")));
        assert!(!fails_in_own(warning));
        assert!(!fails_in_own("cc1plus: out of memory\n"));
    }
}
