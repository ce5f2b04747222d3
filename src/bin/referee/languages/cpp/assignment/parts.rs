//! Resolves each constraint to the code that it is about.

use super::model::{CallableId, ClassAssignment, ClassId};
use crate::languages::cpp::syntax::kinds;
use crate::manifest::checked::{Checked, Name, find, mistake};
use crate::manifest::constraint::{Construct, Demand, WrittenConstraint, demand_of};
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

/// The code that a constraint is about.
#[derive(Clone)]
pub enum Part {
    Everything,
    /// A function, with its overloads.
    Members(Vec<CallableId>),
    Class(ClassId),
    File(String),
}

fn construct(written: &str) -> Option<Construct> {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let bracketed = written.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    Construct::common(written).or(match written {
        "goto" => Some(Construct::Goto),
        _ if bracketed.is_some() || kinds::is_header(written) => {
            Some(Construct::Header(bracketed.unwrap_or(written).to_owned()))
        }
        _ => written.split("::").all(is_word).then(|| Construct::Name(written.to_owned())),
    })
}

impl Constraint {
    pub fn rule(&self) -> String {
        let part = Some(self.subject.as_str()).filter(|_| !matches!(self.part, Part::Everything));
        self.demand.sentence(part, &self.construct)
    }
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

    pub(super) fn add_constraint(&mut self, table: &toml::Spanned<WrittenConstraint>) -> Checked<()> {
        let written = table.get_ref();
        let (demand, what, id) = demand_of(table)?;
        let Some(construct) = construct(what.get_ref()) else {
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
