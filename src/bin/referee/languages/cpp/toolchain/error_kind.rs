//! What kind of mistake an error is about, in the words of either g++ or clang++.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::diagnostics::ErrorKind;
use crate::text::pattern;

pub fn of(message: &str) -> ErrorKind {
    let says = |phrase| message.contains(phrase);
    if message.starts_with("expected class") {
        ErrorKind::UnknownBase
    } else if let Some(name) = unknown_name(message) {
        ErrorKind::UnknownName { name: name.to_owned(), suggestion: suggestion(message).map(str::to_owned) }
    } else if message.starts_with("expected") {
        ErrorKind::Syntax
    } else if message.starts_with("unterminated #") || message.starts_with("unterminated conditional") {
        ErrorKind::OpenConditional
    } else if message.starts_with("redefinition of") {
        ErrorKind::Redefinition
    } else if says("overloaded") || says("redeclar") {
        ErrorKind::Redeclaration
    } else if says("no matching") {
        ErrorKind::NoMatchingCall
    } else if says("discards qualifiers") || says("not marked const") {
        ErrorKind::NotConst
    } else if says("-Wreturn-type") && says("non-void") {
        ErrorKind::MissingReturn
    } else if says("private") || says("protected") {
        ErrorKind::Inaccessible
    } else {
        ErrorKind::Other
    }
}

fn unknown_name(message: &str) -> Option<&str> {
    const NAME_FIRST: &str =
        r"'(?:\w+::)*(\w+)' (?:was not declared|has not been declared|is not a member|does not name|in namespace)";
    const NAME_LAST: &str =
        r"(?:no (?:member|type|template) named|field named|undeclared identifier|unknown type name) '(\w+)'";
    const IN_C: &str = r"^'(\w+)' undeclared|(?:implicit declaration of|undeclared) function '(\w+)'";
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{NAME_FIRST}|{NAME_LAST}|{IN_C}")));
    Some(UNKNOWN.captures(message)?.iter().skip(1).flatten().next()?.as_str())
}

fn suggestion(message: &str) -> Option<&str> {
    let (_, rest) = message.split_once("did you mean '")?;
    rest.split('\'').next()
}

#[cfg(test)]
mod tests {
    use super::{ErrorKind, of};

    #[test]
    fn both_compilers_wordings_give_the_same_kind() {
        let unknown = |name: &str, suggestion: Option<&str>| ErrorKind::UnknownName {
            name: name.to_owned(),
            suggestion: suggestion.map(str::to_owned),
        };
        for (gnu, clang, kind) in [
            (
                "'cout' was not declared in this scope; did you mean 'std::cout'?",
                "use of undeclared identifier 'cout'; did you mean 'std::cout'?",
                unknown("cout", Some("std::cout")),
            ),
            ("'setw' is not a member of 'std'", "no member named 'setw' in namespace 'std'", unknown("setw", None)),
            ("expected class-name before '{' token", "expected class name", ErrorKind::UnknownBase),
            ("expected ';' before 'private'", "expected ';' after class", ErrorKind::Syntax),
            ("unterminated #ifndef", "unterminated conditional directive", ErrorKind::OpenConditional),
            ("redefinition of 'class A'", "redefinition of 'A'", ErrorKind::Redefinition),
            ("redeclaration of 'int A::b'", "class member cannot be redeclared", ErrorKind::Redeclaration),
            ("'int A::b' is private within this context", "'b' is a private member of 'A'", ErrorKind::Inaccessible),
        ] {
            assert_eq!([of(gnu), of(clang)], [kind.clone(), kind]);
        }
    }
}
