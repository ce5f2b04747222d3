//! Why a student's program does not build.

use crate::record::{Finding, Location};
use crate::source::diagnostics::{Diagnostic, LONGEST_MESSAGE};
use crate::visible;

const MOST_PLACES: usize = 50;

/// The errors of a build. There is at least one, and each trail holds only a place in the student's files.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.finding().message)]
pub struct Failure(Vec<Diagnostic>);

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self(vec![Diagnostic::new(message, Vec::new())])
    }

    /// Absent unless some error is in one of the student's files, or in no file at all.
    pub fn of(mut errors: Vec<Diagnostic>, is_own: impl Fn(&str) -> bool) -> Option<Self> {
        errors.retain(|error| error.is_error && (error.trail.is_empty() || error.location(&is_own).is_some()));
        for error in &mut errors {
            error.trail = error.location(&is_own).cloned().into_iter().collect();
        }
        (!errors.is_empty()).then_some(Self(errors))
    }

    pub fn first(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// The first error, with the places of all.
    pub fn finding(&self) -> Finding {
        let place = |error: &Diagnostic| {
            let advice = error.noted_header.iter().map(|header| format!("; it needs #include <{header}>"));
            let detail = visible::clipped(&error.message, LONGEST_MESSAGE) + &advice.collect::<String>();
            Some(Location { detail, ..error.trail.first()?.clone() })
        };
        let places: Vec<_> = self.0.iter().filter_map(place).take(MOST_PLACES).collect();
        let first = places.first().map(|Location { file, line, detail, .. }| format!("{file}:{line}: {detail}"));
        Finding::new(first.unwrap_or_else(|| self.first().message.clone())).at(places)
    }
}
