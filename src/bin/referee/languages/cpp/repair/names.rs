//! Repairs for a name that the compiler does not know.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Repair;
use super::error::Error;
use crate::assignment::CallableId;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::{edit, preprocessor};
use crate::spelling;
use crate::text::pattern;

impl Error<'_> {
    /// The name that the error says is unknown.
    pub fn unknown_name(&self) -> Option<&str> {
        static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
            let before = r"'(?:\w+::)*(\w+)' (?:was not declared|has not been declared|is not a member|does not name|in namespace)";
            let after = r"(?:no member named|no type named|field named|undeclared identifier|unknown type name|no template named) '(\w+)'";
            pattern(&format!("{before}|{after}"))
        });
        if self.message.starts_with("expected class") {
            let words = self.tokens_on_line().into_iter().filter(|token| token.kind == Kind::Word);
            return words.map(|token| token.text).next_back();
        }
        let captures = UNKNOWN.captures(self.message)?;
        captures.get(1).or(captures.get(2)).map(|name| name.as_str())
    }

    /// The member that holds every bare use of `name`. A slip that several share is charged to none.
    pub fn only_user_of(&self, name: &str) -> Option<CallableId> {
        let mut users = BTreeSet::new();
        for source in self.binding.sources.values() {
            let tokens = lexer::code(source);
            let is_bare = |&index: &usize| tokens[index].text == name && (index < 2 || tokens[index - 2].text != "std");
            users.extend(
                (0..tokens.len()).filter(is_bare).take(20).map(|index| self.member_at(source, tokens[index].start)),
            );
        }
        users.first().copied().flatten().filter(|_| users.len() == 1)
    }

    pub fn include_own_header(&self) -> Option<Repair> {
        let name = self.unknown_name()?;
        let classes = &self.binding.assignment.classes;
        let header = &classes.iter().find(|class| class.name == name && class.header != self.file)?.header;
        if preprocessor::includes(self.source()).iter().any(|include| include.target == header) {
            return None;
        }
        let directive = format!("#include \"{header}\"");
        let sources = self.with(self.file, |source| edit::add_directive(source, &directive));
        Some(Repair::new(sources).hint(format!("{} needs {directive}", self.file)))
    }

    /// Gives every use of an unknown name the spelling of the declaration that it was meant for.
    pub fn respell(&self) -> Option<Repair> {
        let (name, binding, assignment) = (self.unknown_name()?, self.binding, self.binding.assignment);
        let outline = &binding.outline;
        let members = assignment
            .members
            .indices()
            .map(|id| (&assignment.members[id].name, binding.member(id).map(|found| &found.name)));
        let fields = assignment
            .fields
            .indices()
            .map(|id| (&assignment.fields[id].name, binding.field(id).map(|found| &found.name)));
        let constants = (0..assignment.constants.len())
            .map(|id| (&assignment.constants[id].name, binding.constant(id).map(|found| &found.name)));
        let classes = assignment
            .classes
            .indices()
            .map(|id| (&assignment.classes[id].name, binding.class(id).map(|found| &found.name)));
        // Where the use is right and the declaration is not, the interface is charged and the user is not.
        let (meant, holder) =
            match members.chain(fields).chain(constants).chain(classes).find(|(wanted, _)| *wanted == name) {
                Some((_, declared)) => (declared?.as_str(), None),
                None => {
                    let declared = outline
                        .variables
                        .iter()
                        .map(|found| &found.name)
                        .chain(outline.functions.iter().map(|found| &found.name));
                    let declared: Vec<&str> =
                        declared.chain(outline.classes.iter().map(|found| &found.name)).map(String::as_str).collect();
                    let is_shouted = |name: &str| name.len() > 1 && !name.contains(char::is_lowercase);
                    let constant = || declared.iter().copied().find(|other| is_shouted(name) && is_shouted(other));
                    let meant = spelling::nearest(name, declared.iter().copied()).or_else(constant)?;
                    (meant, self.only_user_of(name))
                }
            };
        // A slip within one member is simply dropped with it.
        if holder.is_some() || meant == name {
            return None;
        }
        let respelled = |source| edit::rename(source, |word| (word == name).then(|| meant.to_owned()));
        let sources = binding.sources.iter().map(|(file, source)| (file.clone(), respelled(source))).collect();
        Some(Repair::new(sources).hint(format!("it is declared as {meant}")))
    }
}
