//! What kind of mistake an error is about, in the words of either g++ or clang++.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    UnknownName {
        name: String,
        suggestion: Option<String>,
    },
    /// What follows the `:` of a class names no class.
    UnknownBase,
    Syntax {
        is_about_semicolon: bool,
    },
    /// An `#if` has no `#endif`.
    OpenConditional,
    Redefinition,
    Redeclaration,
    NoMatchingCall,
    /// A private or protected member is used from outside.
    Inaccessible,
    /// A member that is not const is called on an object that is.
    NotConst,
    Other,
}

impl ErrorKind {
    pub fn of(message: &str) -> Self {
        let says = |phrase| message.contains(phrase);
        if message.starts_with("expected class") {
            Self::UnknownBase
        } else if let Some(name) = unknown_name(message) {
            Self::UnknownName { name: name.to_owned(), suggestion: suggestion(message).map(str::to_owned) }
        } else if message.starts_with("expected") {
            Self::Syntax { is_about_semicolon: says("';'") }
        } else if message.starts_with("unterminated #") || message.starts_with("unterminated conditional") {
            Self::OpenConditional
        } else if message.starts_with("redefinition of") {
            Self::Redefinition
        } else if says("overloaded") || says("redeclar") {
            Self::Redeclaration
        } else if says("no matching") {
            Self::NoMatchingCall
        } else if says("discards qualifiers") || says("not marked const") {
            Self::NotConst
        } else if says("private") || says("protected") {
            Self::Inaccessible
        } else {
            Self::Other
        }
    }

    /// Whether the parser lost its way, so that later errors may be an echo of this one.
    pub fn is_syntax(&self) -> bool {
        matches!(self, Self::Syntax { .. } | Self::UnknownBase)
    }
}

fn unknown_name(message: &str) -> Option<&str> {
    const NAME_FIRST: &str =
        r"'(?:\w+::)*(\w+)' (?:was not declared|has not been declared|is not a member|does not name|in namespace)";
    const NAME_LAST: &str =
        r"(?:no (?:member|type|template) named|field named|undeclared identifier|unknown type name) '(\w+)'";
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{NAME_FIRST}|{NAME_LAST}")));
    let captures = UNKNOWN.captures(message)?;
    Some(captures.get(1).or(captures.get(2))?.as_str())
}

fn suggestion(message: &str) -> Option<&str> {
    let (_, rest) = message.split_once("did you mean '")?;
    rest.split('\'').next()
}

#[cfg(test)]
mod tests {
    use super::ErrorKind;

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
            (
                "expected ';' before 'private'",
                "expected ';' after class",
                ErrorKind::Syntax { is_about_semicolon: true },
            ),
            ("unterminated #ifndef", "unterminated conditional directive", ErrorKind::OpenConditional),
            ("redefinition of 'class A'", "redefinition of 'A'", ErrorKind::Redefinition),
            ("redeclaration of 'int A::b'", "class member cannot be redeclared", ErrorKind::Redeclaration),
            ("'int A::b' is private within this context", "'b' is a private member of 'A'", ErrorKind::Inaccessible),
        ] {
            assert_eq!([ErrorKind::of(gnu), ErrorKind::of(clang)], [kind.clone(), kind]);
        }
    }
}
