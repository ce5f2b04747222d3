//! What an assignment forbids or requires in the students' code.

use serde::Deserialize;
use toml::Spanned;

use super::checked::{Checked, Name, mistake};
use crate::points::Points;

/// One `[[constraint]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenConstraint {
    forbid: Option<Name>,
    require: Option<Name>,
    pub r#in: Option<Name>,
    pub points: Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Forbid,
    Require,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Construct {
    Loop,
    Recursion,
    Goto,
    Global,
    /// Without its brackets.
    Header(String),
    /// A type, a function or a keyword, perhaps with its namespace.
    Name(String),
}

impl Construct {
    /// Those that every language has.
    pub fn common(written: &str) -> Option<Self> {
        match written {
            "loop" => Some(Self::Loop),
            "recursion" => Some(Self::Recursion),
            "global" => Some(Self::Global),
            _ => None,
        }
    }

    /// What it is called in a sentence.
    pub fn describe(&self) -> String {
        match self {
            Self::Loop => "a loop".to_owned(),
            Self::Recursion => "recursion".to_owned(),
            Self::Goto => "`goto`".to_owned(),
            Self::Global => "a global variable".to_owned(),
            Self::Header(name) => format!("the header <{name}>"),
            Self::Name(name) => format!("`{name}`"),
        }
    }
}

impl Demand {
    /// A constraint as a sentence.
    pub fn sentence(self, part: Option<&str>, construct: &Construct) -> String {
        let verb = if self == Self::Forbid { "must not use" } else { "must use" };
        format!("{} {verb} {}.", part.unwrap_or("Your code"), construct.describe())
    }
}

/// What a table demands, of what, and the id of its check.
pub fn demand_of(table: &Spanned<WrittenConstraint>) -> Checked<(Demand, &Name, String)> {
    let written = table.get_ref();
    let (demand, verb, what) = match (&written.forbid, &written.require) {
        (Some(what), None) => (Demand::Forbid, "forbid", what),
        (None, Some(what)) => (Demand::Require, "require", what),
        _ => return Err(mistake(table, "a constraint has one of `forbid` and `require`")),
    };
    let part = written.r#in.as_ref().map_or(String::new(), |name| format!("/{name}"));
    Ok((demand, what, format!("{verb}/{what}{part}")))
}
