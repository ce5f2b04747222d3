//! What an assignment forbids or requires in the students' code.

use serde::Deserialize;
use toml::Spanned;

use super::checked::{Checked, Name, find, mistake};
use crate::points::Points;
use crate::record::{Check, Finding, Judgement, Kind, Location};

const MOST_LOCATIONS: usize = 5;

/// One `[[constraint]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenConstraint {
    forbid: Option<Name>,
    require: Option<Name>,
    r#in: Option<Name>,
    points: Points,
}

pub struct Constraint {
    /// What follows `constraint/` in the id of its check.
    pub id: String,
    is_forbidden: bool,
    pub construct: Construct,
    /// A function, a class or a file. Without one, it is about all graded code.
    pub part: Option<String>,
    pub points: Points,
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
    fn common(written: &str) -> Option<Self> {
        match written {
            "loop" => Some(Self::Loop),
            "recursion" => Some(Self::Recursion),
            "global" => Some(Self::Global),
            _ => None,
        }
    }

    /// What it is called in a sentence.
    fn describe(&self) -> String {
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

impl Constraint {
    pub fn rule(&self) -> String {
        let verb = if self.is_forbidden { "must not use" } else { "must use" };
        format!("{} {verb} {}.", self.part.as_deref().unwrap_or("Your code"), self.construct.describe())
    }

    /// `start` is where the code that it is about begins, if the student has any, and `uses` are the construct's there.
    pub fn check(&self, start: Option<Location>, mut uses: Vec<Location>) -> Check {
        uses.sort_by_key(|place| (place.file.clone(), place.line));
        uses.dedup();
        uses.truncate(MOST_LOCATIONS);
        let what = self.construct.describe();
        let failed = |finding| Judgement::Failed(0.0, Finding { rule: Some(self.rule()), ..finding });
        let judgement = match (start, self.is_forbidden, uses.is_empty()) {
            (None, ..) => Judgement::Blocked(Finding::new("there is no code of yours to check here")),
            (_, true, false) => failed(Finding::new(format!("uses {what}, which is not allowed here")).at(uses)),
            (start, false, true) => failed(Finding::new(format!("does not use {what}")).at(start)),
            _ => Judgement::Passed,
        };
        Check::new(Kind::Constraint, &self.id, self.part.as_deref().unwrap_or("all files"), self.points, judgement)
    }
}

/// `parts` are what `in` may name. `construct` reads one that only this language has, or says what it expected.
pub fn read(
    tables: &[Spanned<WrittenConstraint>],
    parts: &[&str],
    construct: fn(&str) -> Result<Construct, &'static str>,
) -> Checked<Vec<Constraint>> {
    let mut all: Vec<Constraint> = Vec::new();
    for table in tables {
        let WrittenConstraint { forbid, require, r#in, points } = table.get_ref();
        let (verb, what) = match (forbid, require) {
            (Some(what), None) => ("forbid", what),
            (None, Some(what)) => ("require", what),
            _ => return Err(mistake(table, "a constraint has one of `forbid` and `require`")),
        };
        let construct = Construct::common(what.get_ref()).map_or_else(|| construct(what.get_ref()), Ok);
        let construct = construct.map_err(|cause| mistake(what, cause))?;
        let mut id = format!("{verb}/{what}");
        if let Some(part) = r#in {
            find("function, class or file", part, parts.iter().copied().enumerate())?;
            id += &format!("/{part}");
        }
        if all.iter().any(|earlier| earlier.id == id) {
            return Err(mistake(what, "this constraint is listed twice"));
        }
        let part = r#in.as_ref().map(Name::to_string);
        all.push(Constraint { id, is_forbidden: forbid.is_some(), construct, part, points: *points });
    }
    Ok(all)
}
