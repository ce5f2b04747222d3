//! Who calls whom. Where the text cannot tell which of several definitions is meant, all are taken.

use super::code::{CONSTRUCTOR, Call, Code, Receiver};
use super::outline::{Class, Definition, Field, Outline};
use super::types::{Kind, Origin};
use crate::source::graph::{has, reachable};

impl Outline {
    /// A class with its bases, and the classes that inherit from it.
    fn family<'o>(&'o self, class: &'o Class) -> Vec<&'o Class> {
        let heirs =
            self.classes.iter().filter(|other| !std::ptr::eq(*other, class) && has(&self.lineage(other), class));
        self.lineage(class).into_iter().chain(heirs).collect()
    }

    /// The classes in which a call made from `within` may find its definition.
    fn searched<'o>(&'o self, call: &Call, within: &'o Class) -> Vec<&'o Class> {
        let is_constructor = call.name == CONSTRUCTOR;
        match &call.on {
            Receiver::This if is_constructor => vec![within],
            Receiver::Super => self
                .lineage(within)
                .split_off(1)
                .into_iter()
                .take(if is_constructor { 1 } else { usize::MAX })
                .collect(),
            Receiver::This => {
                let around = reachable([within], |it| Vec::from_iter(it.outer().and_then(|path| self.class(path))));
                let is_imported = |class: &&Class| {
                    let mut statics =
                        self.imports.iter().filter(|(file, text)| *file == within.file && text.contains("static "));
                    statics.any(|(_, text)| text.contains(&format!(".{}.", class.name())))
                };
                around
                    .into_iter()
                    .flat_map(|it| self.family(it))
                    .chain(self.classes.iter().filter(is_imported))
                    .collect()
            }
            Receiver::Typed(r#type) if r#type.origin == Origin::Own => match self.class(&r#type.name) {
                Some(class) if is_constructor => vec![class],
                class => class.map(|it| self.family(it)).unwrap_or_default(),
            },
            Receiver::Typed(r#type) if r#type.kind() != Kind::Any => Vec::new(),
            _ if is_constructor => Vec::new(),
            _ => self.classes.iter().collect(),
        }
    }

    fn called_by<'o>(&'o self, code: &Code, within: &'o Class) -> Vec<&'o Definition> {
        let mut called = Vec::new();
        for call in &code.calls {
            let fits = |it: &&Definition| {
                let is_named = if it.is_constructor { call.name == CONSTRUCTOR } else { it.name == call.name };
                is_named && (it.has_rest || call.count.is_none_or(|count| count == it.parameters.len()))
            };
            if !self.definitions.iter().any(|it| fits(&it)) {
                continue;
            }
            for class in self.searched(call, within) {
                // The library or the caller goes on to call the methods of a private iterator or comparator.
                let is_served = call.name == CONSTRUCTOR && class.is("private") && !class.bases.is_empty();
                called.extend(self.definitions_in(class).filter(|it| is_served || fits(it)));
            }
        }
        called
    }

    /// The fields that a definition names. A constructor also runs the initialisers of its object's.
    pub fn fields_used<'o>(&'o self, definition: &'o Definition) -> Vec<&'o Field> {
        let own = self.class_of(definition);
        let around = reachable([own], |it| Vec::from_iter(it.outer().and_then(|path| self.class(path))));
        let named = self.classes.iter().filter(|class| definition.code.names.contains_key(class.name()));
        let visible: Vec<&Field> =
            around.into_iter().flat_map(|it| self.lineage(it)).chain(named).flat_map(|class| &class.fields).collect();
        let named_in = |code: &Code| visible.iter().copied().filter(|it| code.names.contains_key(&it.name)).collect();
        let mut used: Vec<&Field> = named_in(&definition.code);
        used.extend(own.instance_fields().filter(|_| definition.is_constructor));
        reachable(used, |field| named_in(&field.code))
    }

    /// The definitions that one may call itself.
    pub fn callees<'o>(&'o self, definition: &'o Definition) -> Vec<&'o Definition> {
        let class = self.class_of(definition);
        let mut called = self.called_by(&definition.code, class);
        let is_run = |field: &&Field| field.is("static") || definition.is_constructor;
        for field in self.fields_used(definition).into_iter().filter(is_run) {
            called.extend(self.called_by(&field.code, class));
        }
        if definition.is_constructor && !definition.code.kinds.contains_key("explicit_constructor_invocation") {
            let base = self.lineage(class).into_iter().skip(1).take(1).flat_map(|base| self.definitions_in(base));
            called.extend(base.filter(|it| it.is_constructor && it.parameters.is_empty()));
        }
        called
    }

    /// A definition, and then all that it may call through those for which `goes_through` holds.
    pub fn reach<'o>(
        &'o self,
        start: &'o Definition,
        goes_through: impl Fn(&Definition) -> bool,
    ) -> Vec<&'o Definition> {
        reachable([start], |it| if std::ptr::eq(it, start) || goes_through(it) { self.callees(it) } else { Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_followed_by_its_receivers_type() {
        let outline = Outline::of_text(
            "class A { List<B> all = make(); B one;\n static List<B> make() { return null; } int size() { return all.size(); }\n\
             String show() { return size() + \" \" + one; } Iterator<B> iterator() { return new I(); }\n\
             private class I implements Iterator<B> { public B next() { return null; } } }\n\
             class B { public String toString() { return \"\"; } } class C extends A { int size() { return 0; } }",
        );
        let reach = |subject| {
            let reached = outline.reach(outline.named(subject), |_| true);
            reached[1..].iter().map(|it| outline.subject(it)).collect::<Vec<_>>()
        };
        assert!(reach("A.size").is_empty());
        assert_eq!(reach("A.show"), ["B.toString", "A.size", "C.size"]);
        assert_eq!(reach("A.iterator"), ["I.I", "I.next"]);
        assert_eq!(reach("C.C"), ["A.A", "A.make"]);
    }
}
