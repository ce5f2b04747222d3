//! Which graded members each member of a submission may call.

use std::collections::BTreeSet;

use crate::assignment::{CallableId, Scalar};
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::lexer;
use crate::languages::cpp::syntax::outline::{Function, Place};

impl Binding<'_> {
    /// Every name that a member's code can reach, through helpers too. It goes by spelling alone,
    /// which errs on the safe side: a call that is not made costs only a build.
    fn reachable_names(&self, id: CallableId) -> BTreeSet<&str> {
        let member = &self.assignment.members[id];
        let mut unread: Vec<&Function> = match member.is_constructor {
            true => self.definition(id).into_iter().collect(),
            false => self.functions_named(self.member(id).map_or(&member.name, |declared| &declared.name)).collect(),
        };
        let mut names = BTreeSet::new();
        if member.is_constructor {
            for base in self.lineage(member.class).into_iter().skip(1) {
                names.insert(base.name.as_str());
                unread.extend(self.functions_named(&base.name));
            }
        }
        while let Some(function) = unread.pop() {
            for token in lexer::code(function.code(&self.sources)) {
                if names.insert(token.text) {
                    unread.extend(self.functions_named(token.text));
                }
            }
        }
        names
    }

    fn functions_named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Function> {
        self.outline.functions.iter().filter(move |function| function.name == name)
    }

    pub fn callees(&self, id: CallableId) -> BTreeSet<CallableId> {
        let (names, members) = (self.reachable_names(id), &self.assignment.members);
        let is_called = |other: &CallableId| {
            names.contains(self.member(*other).map_or(&members[*other].name, |found| &found.name).as_str())
        };
        let returned = members[id]
            .returns
            .and_then(|shape| if let Scalar::Object(class) = shape.scalar { Some(class) } else { None });
        let observers = returned.into_iter().flat_map(|class| self.assignment.observers_of(class));
        members.indices().filter(is_called).chain(observers).filter(|&other| other != id).collect()
    }

    pub fn holders(&self, file: &str, offset: usize) -> Vec<String> {
        let (assignment, holds) = (self.assignment, |place: &Place| place.file == file && place.span.contains(&offset));
        let ids = || assignment.members.indices();
        let owns = |&id: &CallableId| {
            [self.member(id), self.definition(id)].into_iter().flatten().any(|function| holds(&function.place))
        };
        if let Some(id) = ids().find(owns) {
            return vec![assignment.members[id].subject.clone()];
        }
        let (helper, variable) = (
            self.outline.functions.iter().find(|found| holds(&found.place)),
            self.outline.variables.iter().find(|found| holds(&found.place)),
        );
        let Some(name) =
            helper.map(|found| found.name.as_str()).or(variable.and_then(|found| found.name.rsplit("::").next()))
        else {
            return Vec::new();
        };
        let is_field = variable.is_some_and(|found| found.class.is_some() && !found.is_static);
        let uses = |&id: &CallableId| {
            self.reachable_names(id).contains(name) || is_field && assignment.members[id].is_constructor
        };
        let constants = assignment
            .constants
            .iter()
            .filter(|constant| constant.name == name)
            .map(|constant| assignment.subject(constant.class, name));
        ids().filter(uses).map(|id| assignment.members[id].subject.clone()).chain(constants).collect()
    }

    /// Whether there is a variable that outlives every object.
    pub fn has_shared_state(&self) -> bool {
        self.outline.variables.iter().any(|found| !found.is_const && (found.is_static || found.class.is_none()))
    }

    /// Whether objects hold state beyond the assignment's fields, which a stand-in would not keep up.
    pub fn has_extra_state(&self) -> bool {
        let fields: Vec<_> =
            self.assignment.fields.indices().filter_map(|id| self.field(id)).map(|found| &found.name).collect();
        self.outline
            .variables
            .iter()
            .any(|found| found.class.is_some() && !found.is_const && !fields.contains(&&found.name))
    }
}
