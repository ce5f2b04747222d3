//! What an assignment forbids or requires in the students' code.

use super::model::{CallableId, ClassAssignment, ClassId};
use super::schema;
use crate::assignment::checked::{Checked, Name, find, mistake};
use crate::languages::cpp::syntax::kinds;
use crate::points::Points;

pub struct Constraint {
    /// What follows `constraint/` in the id of its check.
    pub id: String,
    pub subject: String,
    pub demand: Demand,
    pub construct: Construct,
    pub part: Part,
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

/// The code that a constraint is about.
#[derive(Clone)]
pub enum Part {
    Everything,
    /// A function, with its overloads.
    Members(Vec<CallableId>),
    Class(ClassId),
    File(String),
}

impl Construct {
    pub fn parse(written: &str) -> Option<Self> {
        let is_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let bracketed = written.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        Some(match written {
            "loop" => Self::Loop,
            "recursion" => Self::Recursion,
            "goto" => Self::Goto,
            "global" => Self::Global,
            _ if bracketed.is_some() || kinds::is_header(written) => {
                Self::Header(bracketed.unwrap_or(written).to_owned())
            }
            _ if written.split("::").all(is_word) => Self::Name(written.to_owned()),
            _ => return None,
        })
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

impl Constraint {
    pub fn rule(&self) -> String {
        let part = Some(self.subject.as_str()).filter(|_| !matches!(self.part, Part::Everything));
        self.demand.sentence(part, &self.construct)
    }
}

/// What a table demands, of what, and the id of its check.
pub fn demand_of(table: &toml::Spanned<schema::Constraint>) -> Checked<(Demand, &Name, String)> {
    let written = table.get_ref();
    let (demand, verb, what) = match (&written.forbid, &written.require) {
        (Some(what), None) => (Demand::Forbid, "forbid", what),
        (None, Some(what)) => (Demand::Require, "require", what),
        _ => return Err(mistake(table, "a constraint has one of `forbid` and `require`")),
    };
    let part = written.r#in.as_ref().map_or(String::new(), |name| format!("/{name}"));
    Ok((demand, what, format!("{verb}/{what}{part}")))
}

impl ClassAssignment {
    fn part_named(&self, name: &Name) -> Checked<Part> {
        let mut parts = Vec::new();
        for (id, member) in self.members.iter_enumerated() {
            let overloads = self.members.indices().filter(|&other| self.members[other].subject == member.subject);
            parts.push((member.subject.as_str(), Part::Members(overloads.collect())));
            parts.push((&member.id, Part::Members(vec![id])));
        }
        for (id, class) in self.classes.iter_enumerated().filter(|(_, class)| class.has_objects()) {
            parts.push((&class.name, Part::Class(id)));
        }
        parts.extend(self.wanted_files().into_iter().map(|file| (file, Part::File(file.to_owned()))));
        let place = find("function, class or file", name, parts.iter().map(|(name, _)| *name).enumerate())?;
        Ok(parts.swap_remove(place).1)
    }

    pub(super) fn add_constraint(&mut self, table: &toml::Spanned<schema::Constraint>) -> Checked<()> {
        let written = table.get_ref();
        let (demand, what, id) = demand_of(table)?;
        let Some(construct) = Construct::parse(what.get_ref()) else {
            let kinds = "a name such as std::vector, a header such as <vector>, loop, recursion, goto or global";
            return Err(mistake(what, format!("expected {kinds}")));
        };
        let (subject, part) = match &written.r#in {
            Some(name) => (name.to_string(), self.part_named(name)?),
            None => ("all files".to_owned(), Part::Everything),
        };
        if self.constraints.iter().any(|other| other.id == id) {
            return Err(mistake(what, "this constraint is listed twice"));
        }
        self.constraints.push(Constraint { id, subject, demand, construct, part, points: written.points });
        Ok(())
    }
}
