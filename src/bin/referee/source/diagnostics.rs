//! What a compiler or an interpreter says of a source file.

use std::sync::LazyLock;

use regex::Regex;

use super::paths;
use crate::record::Location;
use crate::text::pattern;

/// Of a message that a student is shown.
pub const LONGEST_MESSAGE: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    UnknownName {
        name: String,
        suggestion: Option<String>,
    },
    /// What follows the `:` of a class names no class.
    UnknownBase,
    Syntax,
    /// An `#if` has no `#endif`.
    OpenConditional,
    Redefinition,
    Redeclaration,
    NoMatchingCall,
    /// A private or protected member is used from outside.
    Inaccessible,
    /// A member that is not const is called on an object that is.
    NotConst,
    /// A function may end without the value that it must return.
    MissingReturn,
    /// The linker lacks this symbol.
    Undefined(String),
    /// A program crashed because it read after the end of its input.
    EndOfInput,
    Other,
}

impl ErrorKind {
    /// Whether the parser lost its way, so that later errors may be an echo of this one.
    pub fn is_syntax(&self) -> bool {
        matches!(self, Self::Syntax | Self::UnknownBase)
    }

    pub fn unknown_name(&self) -> Option<&str> {
        if let Self::UnknownName { name, .. } = self { Some(name) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub kind: ErrorKind,
    /// Where it is, then the lines that included or instantiated that place.
    pub trail: Vec<Location>,
    /// The standard header that the compiler's note suggests.
    pub noted_header: Option<String>,
}

impl Diagnostic {
    /// An error of no known kind.
    pub fn new(message: impl Into<String>, trail: Vec<Location>) -> Self {
        Self { is_error: true, message: message.into(), kind: ErrorKind::Other, trail, noted_header: None }
    }

    /// The nearest place on the trail that is in a file for which `wanted` holds.
    pub fn location(&self, wanted: impl Fn(&str) -> bool) -> Option<&Location> {
        self.trail.iter().find(|location| wanted(&location.file))
    }
}

/// Those of `parse`'s diagnostics that are in a file for which `is_read` holds, or that such a file led to.
pub fn parse_in(output: &str, is_read: fn(&str) -> bool, kind_of: fn(&str) -> ErrorKind) -> Vec<Diagnostic> {
    parse(output, kind_of).into_iter().filter(|found| found.location(is_read).is_some()).collect()
}

/// Reads lines of the form `file:line:column: error: message`. `kind_of` knows the words of the tool that wrote them.
pub fn parse(output: &str, kind_of: fn(&str) -> ErrorKind) -> Vec<Diagnostic> {
    static PLACED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(In file included from | +from | +inlined from '.*' at )?(?:\./)?([^:]+):(\d+)(?::\d+)?[:,](.*)$")
    });
    static NOTED_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:in header '|include the header )<([\w.]+)>"));
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut context = Vec::new();
    for captures in output.lines().filter_map(|line| PLACED.captures(line)) {
        // The compiler writes a path as the includes led to it, such as `shapes/../Figure.hpp`.
        let file = paths::joined("", &captures[2]).unwrap_or(captures[2].to_owned());
        let location = Location::new(&file, captures[3].parse().unwrap_or(0));
        match captures[4].trim().split_once(": ") {
            Some((severity @ ("error" | "fatal error" | "Error" | "warning"), message)) => {
                let trail = std::iter::once(location).chain(context.drain(..)).collect();
                let is_error = severity != "warning";
                found.push(Diagnostic { is_error, kind: kind_of(message), ..Diagnostic::new(message, trail) });
            }
            Some(("note", message)) => {
                context.clear();
                let Some(last) = found.last_mut() else { continue };
                if message.ends_with("requested here") || message.starts_with("in expansion of macro") {
                    last.trail.push(location);
                } else if let Some(noted) = NOTED_HEADER.captures(message) {
                    last.noted_header.get_or_insert(noted[1].to_owned());
                }
            }
            _ => context.push(location),
        }
    }
    found
}
