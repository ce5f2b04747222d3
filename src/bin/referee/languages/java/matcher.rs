//! Finds the assignment's members among what some code declares.

use super::description::{Description, Form, Member, simple_name};
use super::syntax::{Class, ClassKind, Definition, Field, Kind, Outline, Variable};
use crate::record::Location;
use crate::spelling;

#[derive(Clone, Copy)]
pub enum Found<'o> {
    Definition(&'o Definition),
    Field(&'o Field),
    /// It may come from the library, or from the language, as a record's `equals` does.
    Inherited,
    /// It has the name, but cannot take the arguments.
    Misdeclared(&'o Definition),
    Absent,
}

pub struct Matcher<'o> {
    description: &'o Description,
    pub outline: &'o Outline,
}

/// How nearly a definition has a member's parameters. There is nothing if it cannot take its arguments.
fn fit(member: &Member, definition: &Definition) -> Option<usize> {
    let pairs =
        || member.parameters.iter().zip(&definition.parameters).map(|(one, other)| (&one.r#type, &other.r#type));
    let suits = member.parameters.len() == definition.parameters.len() && pairs().all(|(one, other)| one.suits(other));
    suits.then(|| pairs().filter(|(one, other)| one.erased() == other.erased()).count())
}

impl<'o> Matcher<'o> {
    pub fn new(description: &'o Description, outline: &'o Outline) -> Self {
        Self { description, outline }
    }

    /// The class that stands for one of the assignment's: by its name, by one that is near, or by its methods.
    pub fn class(&self, path: &str) -> Option<&'o Class> {
        let (name, classes) = (simple_name(path), &self.outline.classes);
        let exact = self.outline.class(path).or_else(|| classes.iter().find(|class| class.name() == name));
        exact.or_else(|| {
            let is_taken =
                |class: &Class| self.description.classes.iter().any(|it| simple_name(&it.path) == class.name());
            let spare = || classes.iter().filter(|class| !is_taken(class) && !class.is("private"));
            let near = spelling::only_near(name, spare().map(Class::name));
            let methods = self.description.members.iter().filter(|it| it.class == path && it.form != Form::Constructor);
            let names: Vec<&String> = methods.map(|member| &member.name).collect();
            let is_like = |class: &&Class| {
                let count = names.iter().filter(|name| self.outline.definitions_in(class).any(|it| it.name == ***name));
                2 * count.count() > names.len()
            };
            let is_missing = |path: &str| !classes.iter().any(|class| class.name() == simple_name(path));
            // Where two are missing, like methods do not say which of them this is.
            let is_alone = !self.description.members.iter().any(|it| it.class != path && is_missing(&it.class));
            spare().find(|class| Some(class.name()) == near).or_else(|| spare().find(is_like).filter(|_| is_alone))
        })
    }

    /// Whether a definition is just what another member asks for.
    fn is_anothers(&self, definition: &Definition, member: &Member) -> bool {
        self.description.members.iter().any(|other| {
            let is_named =
                other.name == definition.name || other.form == Form::Constructor && definition.is_constructor;
            other.class == member.class
                && other.form != Form::Field
                && other.declaration() != member.declaration()
                && is_named
                && fit(other, definition) == Some(other.parameters.len())
        })
    }

    fn in_class(&self, member: &Member, class: &'o Class) -> Found<'o> {
        let lineage = self.outline.lineage(class);
        if member.form == Form::Field {
            let field = lineage.iter().flat_map(|it| it.instance_fields()).find(|field| field.name == member.name);
            return field.map_or(Found::Absent, Found::Field);
        }
        let is_constructor = member.form == Form::Constructor;
        let searched = lineage.iter().take(if is_constructor { 1 } else { usize::MAX });
        let all: Vec<&Definition> = searched.flat_map(|it| self.outline.definitions_in(it)).collect();
        let free = all.iter().copied().filter(|it| it.is_constructor == is_constructor && it.body.is_some());
        let free: Vec<&Definition> = free.filter(|it| !self.is_anothers(it, member)).collect();
        let named =
            |name: &str| free.iter().copied().filter(|it| is_constructor || it.name == name).collect::<Vec<_>>();
        let best = |name: &str| {
            named(name).into_iter().rev().filter(|it| fit(member, it).is_some()).max_by_key(|it| fit(member, it))
        };
        if let Some(definition) = best(&member.name) {
            return Found::Definition(definition);
        }
        let is_of_object = ["toString", "equals", "hashCode"].contains(&member.name.as_str());
        let extends_the_library = self.outline.library_bases(class).iter().any(|base| {
            base.kind() == Kind::List
                || base.name.starts_with("Abstract")
                || matches!(base.kind(), Kind::Set | Kind::Map)
        });
        if !is_constructor && (extends_the_library || is_of_object && class.kind != ClassKind::Class) {
            return Found::Inherited;
        }
        let is_spare = |name: &&str| self.description.members.iter().all(|other| other.name != *name);
        let near = spelling::only_near(&member.name, free.iter().map(|it| it.name.as_str()).filter(is_spare));
        let misdeclared = named(&member.name).into_iter().find(|it| !it.is_implicit);
        near.and_then(best).map(Found::Definition).or(misdeclared.map(Found::Misdeclared)).unwrap_or(Found::Absent)
    }

    /// On the objects of one class of the assignment's.
    pub fn find_on(&self, member: &Member, class: &str) -> Found<'o> {
        self.class(class).map_or(Found::Absent, |class| self.in_class(member, class))
    }

    /// In the class that the assignment has it in, or else in one that inherits it there.
    pub fn find(&self, member: &Member) -> Found<'o> {
        let classes = [&member.class].into_iter().chain(member.ways.iter().map(|way| &way.class.name));
        let found: Vec<Found<'o>> = classes.map(|class| self.find_on(member, class)).collect();
        let usable = found.iter().find(|it| !matches!(it, Found::Absent | Found::Misdeclared(_)));
        *usable.unwrap_or(&found[0])
    }

    pub fn definition(&self, member: &Member) -> Option<&'o Definition> {
        if let Found::Definition(definition) = self.find(member) { Some(definition) } else { None }
    }

    /// How a member is declared otherwise than a caller needs it, though it can be tried.
    pub fn slip(&self, member: &Member) -> Option<Location> {
        let definition = self.definition(member)?;
        let (class, wanted) = (self.class(&member.class), simple_name(&member.class));
        let is_an_array = |it: &Variable| it.r#type.kind() == Kind::Array;
        let other_container = member.parameters.iter().zip(&definition.parameters).find(|(one, other)| {
            is_an_array(one) != is_an_array(other) && one.r#type.kind() != Kind::Any && other.r#type.kind() != Kind::Any
        });
        let detail = match class.filter(|class| class.name() != wanted) {
            Some(class) => {
                return Some(Location::with_detail(
                    &class.file,
                    class.line,
                    format!("`{}` should be `{wanted}`", class.name()),
                ));
            }
            None if definition.name != member.name => format!("`{}` should be `{}`", definition.name, member.name),
            None if definition.is("private") => format!("`{}` must not be private", member.name),
            None if member.form == Form::Static && !definition.is("static") => {
                format!("`{}` should be static", member.name)
            }
            None => format!("`{}` should take `{}`", member.name, other_container?.0.r#type),
        };
        Some(Location { detail, ..self.outline.location(definition) })
    }
}

#[cfg(test)]
mod tests {
    use super::super::survey::tests::operations;
    use super::*;

    #[test]
    fn a_member_is_found_as_far_as_it_can_be_called_and_each_slip_is_named() {
        let operations = operations(
            "class A { static int total(int[] marks) { return 0; } static int total(String s) { return 0; } }",
            "",
        );
        for (written, wanted) in [
            ("class A { static long total(int all[]) {} }", "found"),
            ("class A extends B {} class B { static int total(long[] all) {} }", "found"),
            ("class A { static int totl(int[] all) {} }", "`totl` should be `total`"),
            ("class Sums { static int total(int[] all) {} }", "`Sums` should be `A`"),
            ("class A { int total(int[] all) {} }", "`total` should be static"),
            ("class A { static int total(List<Integer> all) {} }", "`total` should take `int[]`"),
            ("class A { static int total(int[] all, int count) {} }", "misdeclared"),
            ("class A { static int total(String s) {} }", "absent"),
        ] {
            let outline = Outline::of_text(written);
            let (matcher, member) = (Matcher::new(&operations.description, &outline), &operations.members.raw[0]);
            let found = match matcher.find(member) {
                Found::Definition(_) => matcher.slip(member).map_or("found".to_owned(), |slip| slip.detail),
                Found::Misdeclared(_) => "misdeclared".to_owned(),
                _ => "absent".to_owned(),
            };
            assert_eq!(found, wanted, "{written}");
        }
    }
}
