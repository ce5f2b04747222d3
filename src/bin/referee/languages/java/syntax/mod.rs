//! Reads and edits Java. It accepts any text, so it also serves files that do not compile.

pub mod bodies;
mod code;
mod code_reader;
pub mod constants;
pub mod counters;
mod graph;
pub mod literal;
pub mod mutants;
mod outline;
mod reader;
mod signs;
mod types;

use tree_sitter::{Parser, Tree};

use crate::source::lexer::{self, Kind as TokenKind};
use crate::source::tree::line_of;
pub use code::{Code, Sign};
pub use outline::{Class, ClassKind, Definition, Field, Outline};

pub use types::{Kind, Origin, Type, TypeVariable, Variable};

pub fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok()?;
    parser.parse(source, None)
}

/// It is empty for the default package.
pub fn package_of(source: &str) -> String {
    let tokens = lexer::code(source);
    let mut rest = tokens.iter().map(|token| token.text).skip_while(|text| !["package", "{"].contains(text));
    match rest.next() {
        Some("package") => rest.take_while(|text| ![";", "import", "public", "class"].contains(text)).collect(),
        _ => String::new(),
    }
}

/// The names of the classes that a file declares, even if it does not parse.
pub fn declared_classes(source: &str) -> Vec<&str> {
    let tokens = lexer::code(source);
    let declares = |three: &&[lexer::Token<'_>]| {
        let is_record = three[0].text == "record" && ["(", "<"].contains(&three[2].text);
        (is_record || ["class", "interface", "enum"].contains(&three[0].text)) && three[1].kind == TokenKind::Word
    };
    tokens.windows(3).filter(declares).map(|three| three[1].text).collect()
}

/// Whether a file holds tests, which need a library that is not at hand.
pub fn is_test(path: &str, source: &str) -> bool {
    let imports_a_library = |line: &str| line.trim_start().starts_with("import") && is_test_library(line);
    path.starts_with("src/test/") || path.contains("/src/test/") || source.lines().any(imports_a_library)
}

pub fn is_test_library(import: &str) -> bool {
    ["junit.", "org.hamcrest", "org.assertj", "org.testng"].iter().any(|name| import.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_file_still_has_its_package_and_its_classes() {
        let source = "// class No\npackage a . b;\nclass A { int record = (; record B<T>(T t) { enum C {";
        assert_eq!((package_of(source), declared_classes(source)), ("a.b".to_owned(), vec!["A", "B", "C"]));
        assert_eq!(package_of("class A { Package package; }"), "");
    }
}
