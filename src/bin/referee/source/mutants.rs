//! Small changes to a solution, each of which good tests should notice.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::edit::{self, Edit};
use super::{Sources, Span};
use crate::text::line_of;

#[derive(Clone)]
pub struct Mutant {
    pub file: String,
    /// It is empty outside any.
    pub function: String,
    pub kind: Kind,
    pub span: Span,
    pub replacement: String,
    /// A call that runs none of these lines cannot show it. There are none where that cannot be told.
    pub lines: Option<RangeInclusive<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Kind {
    Comparison,
    Boundary,
    Logic,
    Negation,
    Arithmetic,
    Constant,
    String,
    DefaultArgument,
    DroppedStatement,
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Comparison => "comparison",
            Kind::Boundary => "boundary",
            Kind::Logic => "logic",
            Kind::Negation => "negation",
            Kind::Arithmetic => "arithmetic",
            Kind::Constant => "constant",
            Kind::String => "string",
            Kind::DefaultArgument => "default argument",
            Kind::DroppedStatement => "dropped statement",
        }
    }
}

/// What a mutant changes. It has no line number, so that a dismissal outlives other edits.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    #[serde(default)]
    pub function: String,
    pub from: String,
    pub to: String,
}

/// Those that most languages spell as C does.
pub const OPERATORS: [(&str, &str, Kind); 19] = [
    ("==", "!=", Kind::Comparison),
    ("!=", "==", Kind::Comparison),
    ("<", ">=", Kind::Comparison),
    ("<=", ">", Kind::Comparison),
    (">", "<=", Kind::Comparison),
    (">=", "<", Kind::Comparison),
    ("<", "<=", Kind::Boundary),
    ("<=", "<", Kind::Boundary),
    (">", ">=", Kind::Boundary),
    (">=", ">", Kind::Boundary),
    ("&&", "||", Kind::Logic),
    ("||", "&&", Kind::Logic),
    ("+", "-", Kind::Arithmetic),
    ("-", "+", Kind::Arithmetic),
    ("*", "/", Kind::Arithmetic),
    ("/", "*", Kind::Arithmetic),
    ("%", "*", Kind::Arithmetic),
    ("+=", "-=", Kind::Arithmetic),
    ("-=", "+=", Kind::Arithmetic),
];

pub fn other_numbers(written: &str) -> Vec<String> {
    match (written.parse::<i64>(), written.trim_end_matches('f').parse::<f64>()) {
        (Ok(whole), _) => [whole.saturating_add(1), whole.saturating_sub(1)].map(|other| other.to_string()).into(),
        (_, Ok(real)) => vec![format!("{:?}", real + 1.0)],
        _ => vec![format!("({written} + 1)")],
    }
}

/// The sources with all of `mutants` in them.
pub fn apply(mutants: &[&Mutant], sources: &Sources) -> Sources {
    let edit = |it: &&Mutant| Edit::new(&it.file, it.span.clone(), it.replacement.replace('\n', " "));
    edit::applied(sources, &mutants.iter().map(edit).collect::<Vec<_>>())
}

impl Mutant {
    pub fn line(&self, sources: &Sources) -> usize {
        line_of(&sources[&self.file], self.span.start)
    }

    pub fn change(&self, sources: &Sources) -> Change {
        let line = |source: &str| source[edit::line_span(source, self.line(sources))].trim().to_owned();
        Change {
            file: self.file.clone(),
            function: self.function.clone(),
            from: line(&sources[&self.file]),
            to: line(&apply(&[self], sources)[&self.file]),
        }
    }

    /// Whether it changes which way some code goes.
    pub fn is_in_a_decision(&self) -> bool {
        matches!(self.kind, Kind::Comparison | Kind::Boundary | Kind::Logic | Kind::Negation)
    }
}
