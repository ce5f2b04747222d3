//! Where a probe's code stands, so that it sees names as the student's declaration does.

use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::ClassId;
use crate::languages::cpp::syntax::outline::{Class, UNNAMED};
use crate::languages::cpp::syntax::templates;

#[derive(Clone)]
pub enum Scope<'a> {
    /// With the arguments of its instance, which are none unless it is a template.
    Class(&'a Class, &'a [String]),
    Namespace(&'a str),
}

/// `<a, b>`, or nothing where there are no arguments.
pub fn bracketed(arguments: &[String]) -> String {
    if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) }
}

impl<'a> Scope<'a> {
    /// A student's class, which gets the arguments only if it is a template.
    pub fn of(class: &'a Class, arguments: &'a [String]) -> Self {
        Self::Class(class, if class.template.is_some() { arguments } else { &[] })
    }

    /// From `::`. It is empty for the global namespace.
    pub fn path(&self) -> String {
        match self {
            Self::Class(class, arguments) => format!("{}{}", class.path, bracketed(arguments)),
            Self::Namespace(name) => {
                let parts = name.split("::").filter(|part| !part.is_empty() && *part != UNNAMED);
                parts.map(|part| format!("::{part}")).collect()
            }
        }
    }

    /// How a class is named as a type. Before `::` its path will do.
    pub fn as_type(&self) -> String {
        match self {
            Self::Class(Class { keyword: Some(keyword), template: None, path, .. }, _) => format!("{keyword} {path}"),
            _ => self.path(),
        }
    }

    /// The code before and after the body of the scope's `RefereeProbe`.
    pub fn frame(&self) -> (String, &'static str) {
        let path = self.path();
        let name = path.trim_start_matches("::");
        match self {
            Self::Class(class, arguments) => {
                let prefix = if arguments.is_empty() { "" } else { "template <> " };
                let bindings = templates::bindings(class.template.as_deref().unwrap_or_default(), arguments);
                let bindings = bindings.replace("constexpr", "static constexpr");
                (format!("{prefix}struct {name}::RefereeProbe {{ {bindings}"), "};")
            }
            Self::Namespace(_) if name.is_empty() => ("struct RefereeProbe {".to_owned(), "};"),
            Self::Namespace(_) => (format!("namespace {name} {{ struct RefereeProbe {{"), "}; }"),
        }
    }
}

impl Binding<'_> {
    /// The keyword of a class or an enum in a header. A function of the same name hides such a type, as the library's
    /// `clock` hides `class clock`, unless the keyword stands before it.
    pub(super) fn keyword_of(&self, name: &str) -> Option<&'static str> {
        let classes = self.outline.classes.iter().filter(|it| it.template.is_none());
        let classes = classes.map(|it| (it.qualified_name(), it.keyword, &it.place));
        let mut types = classes.chain(self.outline.enums.iter().map(|it| (it.name.as_str(), it.keyword, &it.place)));
        types.find(|(own, _, place)| *own == name && self.is_header(&place.file))?.1
    }

    /// The student's version of one instance of a graded class.
    pub(super) fn instance(&self, class: ClassId, instance: usize) -> Option<Scope<'_>> {
        let arguments = self.assignment.classes[class].template().map_or(&[][..], |it| it.arguments(instance));
        Some(Scope::of(self.class(class)?, arguments))
    }

    /// The class that declares something which was found for an instance of `class`: that class, or a base of it.
    pub(super) fn declaring(&self, owner: &Option<String>, class: ClassId, instance: usize) -> Option<Scope<'_>> {
        let owner = self.outline.class(owner.as_ref()?).filter(|owner| self.is_header(&owner.place.file))?;
        let graded =
            self.assignment.classes.indices().find(|&id| self.class(id).is_some_and(|it| it.name == owner.name));
        match graded {
            Some(id) => self.instance(id, instance),
            // Only the class that derives from a student's own template knows its arguments.
            None if owner.template.is_some() => self.instance(class, instance),
            None => Some(Scope::of(owner, &[])),
        }
    }
}
