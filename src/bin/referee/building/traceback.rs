//! Reads the uncaught error that a program ended with.

use std::path::Path;

use regex::Captures;

use super::built::Workspace;
use crate::record::Location;
use crate::source::diagnostics::{Diagnostic, ErrorKind};
use crate::text::pattern;
use crate::visible;

const LONGEST_MESSAGE: usize = 200;

/// How a language's runtime writes such an error.
pub struct Traceback {
    /// It has one of these phrases.
    pub signs: &'static [&'static str],
    /// A pattern for its message, such as `ZeroDivisionError: division by zero`.
    pub message: &'static str,
    /// A pattern for the file and the line of a frame.
    pub frame: &'static str,
    pub is_innermost_last: bool,
    pub kind_of: fn(&str) -> ErrorKind,
}

impl Traceback {
    /// Its trail is the innermost place in the student's own files.
    pub fn read(&self, said: &str, files: &Workspace) -> Option<Diagnostic> {
        self.signs.iter().find(|sign| said.contains(**sign))?;
        let innermost_first = |wanted: &str| {
            let mut found: Vec<_> = pattern(wanted).captures_iter(said).collect();
            if self.is_innermost_last {
                found.reverse();
            }
            found
        };
        let own = |frame: &Captures<'_>| {
            let named = Path::new(frame[1].trim_start_matches("./"));
            let file = files.keys().find(|file| named.ends_with(file) || Path::new(file).ends_with(named))?;
            Some(Location::new(file, frame[2].parse().ok()?))
        };
        let errors = innermost_first(self.message);
        let message = errors.first().map_or("an uncaught error", |error| error[1].trim());
        let trail = innermost_first(self.frame).iter().find_map(own).into_iter().collect();
        Some(Diagnostic {
            kind: (self.kind_of)(message),
            ..Diagnostic::new(visible::clipped(message, LONGEST_MESSAGE), trail)
        })
    }
}
