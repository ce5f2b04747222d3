//! Repairs for a name of the student's own that the compiler does not know.

use std::collections::BTreeSet;

use super::Repair;
use super::error::Error;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::CallableId;
use crate::languages::cpp::syntax::outline::Outline;
use crate::languages::cpp::syntax::preprocessor;
use crate::source::{edit, lexer};
use crate::spelling;

/// How many uses of a name in each file are traced to their member.
const MOST_USES: usize = 20;

/// Each name that the assignment prescribes, with the student's name for the same thing.
pub fn prescribed_names<'a>(binding: &'a Binding<'_>) -> Vec<(&'a String, Option<&'a String>)> {
    let assignment = binding.assignment;
    let mut names = Vec::new();
    for (id, member) in assignment.members.iter_enumerated() {
        names.push((&member.name, binding.member(id).map(|found| &found.name)));
    }
    for (id, field) in assignment.fields.iter_enumerated() {
        names.push((&field.name, binding.field(id).map(|found| &found.name)));
    }
    for (id, constant) in assignment.constants.iter().enumerate() {
        names.push((&constant.name, binding.constant(id).map(|found| &found.name)));
    }
    for (id, class) in assignment.classes.iter_enumerated() {
        names.push((&class.name, binding.class(id).map(|found| &found.name)));
    }
    names
}

fn is_all_capitals(name: &str) -> bool {
    name.len() > 1 && !name.contains(char::is_lowercase)
}

/// The declared name that `name` misspells. One constant may also stand for another.
fn nearest_declared<'a>(outline: &'a Outline, name: &str) -> Option<&'a str> {
    let mut declared: Vec<&str> = outline.variables.iter().map(|found| found.name.as_str()).collect();
    declared.extend(outline.functions.iter().map(|found| found.name.as_str()));
    declared.extend(outline.classes.iter().map(|found| found.name.as_str()));
    let nearest = spelling::nearest(name, declared.iter().copied());
    if nearest.is_none() && is_all_capitals(name) {
        return declared.into_iter().find(|other| is_all_capitals(other));
    }
    nearest
}

impl Error<'_> {
    /// The member that holds every bare use of `name`. A slip that several share is charged to none.
    fn only_user_of(&self, name: &str) -> Option<CallableId> {
        let mut users = BTreeSet::new();
        for (file, source) in &self.binding.sources {
            let there = Error { file, ..*self };
            let tokens = lexer::code(source);
            let bare_uses = (0..tokens.len())
                .filter(|&index| tokens[index].text == name && lexer::beside(&tokens, index, -2) != "std");
            for index in bare_uses.take(MOST_USES) {
                users.insert(there.member_at(source, tokens[index].start));
            }
        }
        if users.len() == 1 { users.pop_first()? } else { None }
    }

    pub fn include_own_header(&self) -> Option<Repair> {
        let name = self.unknown_name()?;
        let classes = &self.binding.assignment.classes;
        let header = &classes.iter().find(|class| class.name == name && class.header != self.file)?.header;
        if preprocessor::includes(self.source()).iter().any(|include| include.target == header) {
            return None;
        }
        let directive = preprocessor::include_of(self.file, header);
        let sources = self.with(self.file, |source| edit::add_directive(source, &directive));
        Some(Repair::new(sources).hint(format!("{} needs {directive}", self.file)))
    }

    /// Gives every use of an unknown name the spelling of the declaration that it was meant for.
    pub fn respell(&self) -> Option<Repair> {
        let name = self.unknown_name()?;
        let meant = match prescribed_names(self.binding).into_iter().find(|(wanted, _)| *wanted == name) {
            // Where the use is right and the declaration is not, the interface is charged and the user is not.
            Some((_, declared)) => declared?.as_str(),
            // A slip within one member is simply dropped with it.
            None if self.only_user_of(name).is_some() => return None,
            None => nearest_declared(&self.binding.outline, name)?,
        };
        if meant == name {
            return None;
        }
        let mut sources = self.binding.sources.clone();
        for source in sources.values_mut() {
            *source = edit::rename(source, |word| (word == name).then(|| meant.to_owned()));
        }
        Some(Repair::new(sources).hint(format!("it is declared as {meant}")))
    }
}
