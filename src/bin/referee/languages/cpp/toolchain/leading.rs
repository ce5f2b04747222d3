//! The standard headers that a file includes before anything else can change their meaning.
//!
//! Standard headers may be included in any order and any number of times. So a file compiles the same when some of
//! these have been included ahead of it, which is all that a precompiled header does.

use std::collections::BTreeSet;

use super::standard;
use crate::languages::cpp::syntax::preprocessor::parts;
use crate::source::lexer::{self, Kind, Token};
use crate::source::{Sources, paths};

pub type HeaderSet = BTreeSet<&'static str>;

/// Follows the directives of `file` into the student's own headers, up to the first code or unknown directive.
/// `is_library_word` says whether the standard headers use a name, which then cannot pass for a harmless guard.
pub fn leading_headers(sources: &Sources, file: &str, is_library_word: &dyn Fn(&str) -> bool) -> HeaderSet {
    let mut walk =
        Walk { sources, is_library_word, found: HeaderSet::new(), entered: BTreeSet::new(), guards: BTreeSet::new() };
    walk.read_to_end(file);
    walk.found
}

struct Walk<'a> {
    sources: &'a Sources,
    is_library_word: &'a dyn Fn(&str) -> bool,
    found: HeaderSet,
    entered: BTreeSet<&'a str>,
    guards: BTreeSet<&'a str>,
}

impl<'a> Walk<'a> {
    /// Says whether the whole file was understood, so that the walk may go on in the file that included it.
    fn read_to_end(&mut self, file: &str) -> bool {
        let Some((file, source)) = self.sources.get_key_value(file) else { return false };
        if !self.entered.insert(file) {
            return false;
        }
        let mut tokens = lexer::tokens(source).into_iter().filter(|token| token.kind != Kind::Comment);
        while let Some(token) = tokens.next() {
            let is_understood = match parts(&token) {
                Some(("pragma", "once")) => true,
                Some(("ifndef", name)) => self.enter_guard(name, tokens.next()),
                Some(("include", written)) => self.include(file, written),
                _ => false,
            };
            if !is_understood {
                return false;
            }
        }
        true
    }

    /// Says whether `#ifndef name` is sure to hold, and `next` defines a macro that no standard header looks at.
    fn enter_guard(&mut self, name: &'a str, next: Option<Token<'a>>) -> bool {
        let Some(("define", definition)) = next.as_ref().and_then(parts) else { return false };
        let is_reserved = name.starts_with('_') || name == "NDEBUG" || (self.is_library_word)(name);
        definition.split_whitespace().next() == Some(name) && !is_reserved && self.guards.insert(name)
    }

    fn include(&mut self, file: &str, written: &str) -> bool {
        if let Some(own) = between(written, '"', '"') {
            return paths::joined(paths::folder(file), own).is_some_and(|own| self.read_to_end(&own));
        }
        let name = between(written, '<', '>');
        match standard::HEADERS.into_iter().find(|header| Some(*header) == name) {
            Some(header) if self.sources.keys().all(|own| paths::file_name(own) != header) => {
                self.found.insert(header);
                true
            }
            _ => false,
        }
    }
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(unit: &str, header: &str) -> Vec<&'static str> {
        let files = [("a.cpp", unit), ("a.hpp", header), ("b.hpp", "#ifndef A\n#define A\n#include <set>\n#endif\n")];
        let sources = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        leading_headers(&sources, "a.cpp", &|word| word == "EOF").into_iter().collect()
    }

    #[test]
    fn the_walk_enters_own_headers_and_ends_at_their_first_code() {
        let unit = "// A comment.\n#include <map> // Another.\n#include \"a.hpp\"\n#include <vector>\n";
        assert_eq!(found(unit, "#ifndef A\n#define A\n#include <string>\nclass B;\n#endif\n"), ["map", "string"]);
        assert_eq!(found(unit, "#pragma once\n#include <string>\n"), ["map", "string", "vector"]);
    }

    #[test]
    fn whatever_could_change_or_skip_a_header_ends_the_walk() {
        for before in [
            "#define private public",
            "#if 0",
            "#pragma pack(1)",
            "using namespace std;",
            "#include <unistd.h>",
            "#include \"absent.hpp\"",
            "#include \"a.hpp\"",
            "#include <map> junk",
            "#ifndef _GLIBCXX_STRING\n#define _GLIBCXX_STRING",
            "#ifndef NDEBUG\n#define NDEBUG",
            "#ifndef EOF\n#define EOF",
            "#ifndef A\n#define B",
            "#ifndef A\n#define A\n#include \"b.hpp\"",
        ] {
            assert_eq!(found("#include \"a.hpp\"\n", &format!("{before}\n#include <string>\n")), [""; 0], "{before}");
        }
    }
}
