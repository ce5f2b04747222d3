//! Resolves each constraint to the code that it is about.

use super::model::{CallableId, ClassAssignment, ClassId};
use crate::manifest::checked::Checked;
use crate::manifest::constraint::{self, Constraint, Construct, WrittenConstraint};
use crate::source::kinds;

/// The code that a constraint is about.
#[derive(Clone)]
pub enum Part {
    Everything,
    /// A function, with its overloads.
    Members(Vec<CallableId>),
    Class(ClassId),
    File(String),
}

fn construct(written: &str) -> Result<Construct, &'static str> {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let bracketed = written.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    match written {
        "goto" => Ok(Construct::Goto),
        _ if bracketed.is_some() || kinds::is_header(written) => {
            Ok(Construct::Header(bracketed.unwrap_or(written).to_owned()))
        }
        _ if written.split("::").all(is_word) => Ok(Construct::Name(written.to_owned())),
        _ => Err("expected a name such as std::vector, a header such as <vector>, loop, recursion, goto or global"),
    }
}

impl ClassAssignment {
    fn named_parts(&self) -> Vec<(&str, Part)> {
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
        parts
    }

    pub fn part_of(&self, constraint: &Constraint) -> Part {
        let named = self.named_parts().into_iter().find(|(name, _)| Some(*name) == constraint.part.as_deref());
        named.map_or(Part::Everything, |(_, part)| part)
    }

    pub(super) fn read_constraints(&self, tables: &[toml::Spanned<WrittenConstraint>]) -> Checked<Vec<Constraint>> {
        constraint::read(tables, &self.named_parts().into_iter().map(|(name, _)| name).collect::<Vec<_>>(), construct)
    }
}
