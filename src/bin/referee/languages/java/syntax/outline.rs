//! What some files declare.

use super::code::Code;
use super::types::{Origin, Type, TypeVariable, Variable};
use crate::record::Location;
use crate::source::{Sources, Span, graph};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Enum,
    Record,
}

#[derive(Clone)]
pub struct Class {
    pub file: String,
    pub package: String,
    /// Its name, after those of the classes around it.
    pub path: String,
    pub kind: ClassKind,
    pub modifiers: Vec<String>,
    pub variables: Vec<TypeVariable>,
    /// What it extends comes first.
    pub bases: Vec<Type>,
    pub constants: Vec<String>,
    pub fields: Vec<Field>,
    pub line: usize,
    pub span: Span,
    /// With its braces.
    pub body: Span,
    pub comment: Option<String>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub r#type: Type,
    pub modifiers: Vec<String>,
    pub line: usize,
    /// Of its whole declaration, which it may share with others.
    pub span: Span,
    /// Of its initialiser.
    pub code: Code,
}

/// A method or a constructor.
#[derive(Clone, Default)]
pub struct Definition {
    /// The place of its class in the outline.
    pub class: usize,
    /// A constructor has its class's.
    pub name: String,
    pub is_constructor: bool,
    /// The language supplies it, so it is in no file.
    pub is_implicit: bool,
    pub modifiers: Vec<String>,
    pub variables: Vec<TypeVariable>,
    pub parameters: Vec<Variable>,
    /// Its last parameter takes any number of arguments.
    pub has_rest: bool,
    pub result: Type,
    pub line: usize,
    pub span: Span,
    /// With its braces. An abstract method has none.
    pub body: Option<Span>,
    pub comment: Option<String>,
    pub code: Code,
}

/// A place that makes an exception on purpose.
#[derive(Clone)]
pub struct Throw {
    pub file: String,
    pub lines: std::ops::RangeInclusive<usize>,
    /// There is none where the library makes it, as in `orElseThrow`.
    pub class: Option<String>,
}

#[derive(Clone, Default)]
pub struct Outline {
    pub classes: Vec<Class>,
    pub definitions: Vec<Definition>,
    pub throws: Vec<Throw>,
    /// Each import's file and its text.
    pub imports: Vec<(String, String)>,
}

fn has(modifiers: &[String], modifier: &str) -> bool {
    modifiers.iter().any(|it| it == modifier)
}

impl Class {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn is(&self, modifier: &str) -> bool {
        has(&self.modifiers, modifier)
    }

    /// The path of the class around it.
    pub fn outer(&self) -> Option<&str> {
        self.path.rsplit_once('.').map(|(outer, _)| outer)
    }

    /// As the JVM knows it.
    pub fn binary_name(&self) -> String {
        let separator = if self.package.is_empty() { "" } else { "." };
        format!("{}{separator}{}", self.package, self.path.replace('.', "$"))
    }

    pub fn is_concrete(&self) -> bool {
        matches!(self.kind, ClassKind::Class | ClassKind::Record) && !self.is("abstract")
    }

    pub fn with(&self, arguments: Vec<Type>) -> Type {
        Type { name: self.path.clone(), arguments, origin: Origin::Own }
    }

    pub fn instance_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.is("static"))
    }
}

impl Field {
    pub fn is(&self, modifier: &str) -> bool {
        has(&self.modifiers, modifier)
    }

    /// Whether it is static, and may come to hold something else.
    pub fn is_global(&self) -> bool {
        self.is("static") && !(self.is("final") && (self.r#type.is_primitive() || self.r#type.name == "String"))
    }
}

impl Definition {
    pub fn is(&self, modifier: &str) -> bool {
        has(&self.modifiers, modifier)
    }

    pub fn is_main(&self) -> bool {
        self.name == "main" && self.result.name == "void"
    }
}

impl Outline {
    pub fn class(&self, path: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.path == path)
    }

    pub fn class_of(&self, definition: &Definition) -> &Class {
        &self.classes[definition.class]
    }

    /// As `Stack.push`, or `Stack.Stack` for a constructor.
    pub fn subject(&self, definition: &Definition) -> String {
        format!("{}.{}", self.class_of(definition).name(), definition.name)
    }

    pub fn location(&self, definition: &Definition) -> Location {
        Location::new(&self.class_of(definition).file, definition.line)
    }

    pub fn text<'s>(&self, definition: &Definition, sources: &'s Sources) -> &'s str {
        &sources[&self.class_of(definition).file][definition.span.clone()]
    }

    pub fn definitions_in<'o>(&'o self, class: &Class) -> impl Iterator<Item = &'o Definition> + use<'o> {
        let place = self.classes.iter().position(|other| std::ptr::eq(other, class));
        self.definitions.iter().filter(move |definition| Some(definition.class) == place)
    }

    /// A class and those of the code's own that it inherits from, the nearest first.
    pub fn lineage<'o>(&'o self, class: &'o Class) -> Vec<&'o Class> {
        let bases = |it: &Class| it.bases.iter().filter(|base| base.origin == Origin::Own).cloned().collect::<Vec<_>>();
        graph::reachable([class], |it| bases(it).iter().filter_map(|base| self.class(&base.name)).collect())
    }

    /// What a class inherits from that the code does not declare.
    pub fn library_bases<'o>(&'o self, class: &'o Class) -> Vec<&'o Type> {
        self.lineage(class).into_iter().flat_map(|it| &it.bases).filter(|base| base.origin != Origin::Own).collect()
    }

    pub fn is_exception(&self, class: &Class) -> bool {
        let is_one = |name: &str| ["Exception", "Error", "Throwable"].iter().any(|ending| name.ends_with(ending));
        self.library_bases(class).iter().any(|base| is_one(&base.name))
    }

    /// A type and all that it inherits from, with its arguments put in.
    pub fn supertypes(&self, r#type: &Type) -> Vec<Type> {
        let mut all = vec![r#type.clone()];
        let mut done = 0;
        while let Some(next) = all.get(done).cloned() {
            done += 1;
            let Some(class) = self.class(&next.name).filter(|_| next.origin == Origin::Own) else { continue };
            for base in &class.bases {
                if all.iter().all(|known| known.name != base.name) {
                    all.push(base.substituted(&class.variables, &next.arguments));
                }
            }
        }
        all
    }
}
