//! The classes, functions and variables that files declare, from their syntax trees.

mod reader;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use super::parameters::Parameter;
use super::tree::parse;
use super::{Signature, salvage};
use crate::record::Location;
use crate::source::edit::Edit;
use crate::source::{Sources, Span, lexer};

/// Stands for the name of a namespace that has none.
pub const UNNAMED: &str = "(unnamed)";

/// `scope::name`, or the name alone where there is no scope.
pub fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") }
}

/// The words of a type, without those of its template arguments.
pub fn outermost_words(r#type: &str) -> Vec<&str> {
    lexer::words(r#type.split('<').next().unwrap_or(r#type))
}

#[derive(Clone, Debug)]
pub struct Place {
    pub file: String,
    pub span: Span,
    /// The line of the name.
    pub line: usize,
}

impl Place {
    pub fn location(&self) -> Location {
        Location::new(&self.file, self.line)
    }

    pub fn with_detail(&self, detail: impl Into<String>) -> Location {
        Location::with_detail(&self.file, self.line, detail)
    }

    pub fn replaced_by(&self, new: impl Into<String>) -> Edit {
        Edit::new(&self.file, self.span.clone(), new)
    }

    pub fn text<'a>(&self, sources: &'a Sources) -> &'a str {
        sources[&self.file].get(self.span.clone()).unwrap_or("")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Public,
    Protected,
    Private,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Private => "private",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// With its namespaces, from `::`.
    pub path: String,
    /// `class` or `struct`. It is absent where only a `typedef` gives the name, which the keyword cannot then precede.
    pub keyword: Option<&'static str>,
    pub bases: Vec<String>,
    /// What stands between the brackets after `template`.
    pub template: Option<String>,
    /// From `{` to `}`.
    pub body: Span,
    pub place: Place,
}

impl Class {
    /// With its namespaces.
    pub fn qualified_name(&self) -> &str {
        self.path.trim_start_matches("::")
    }

    /// The scopes around it, which are none in the global namespace.
    pub fn namespace(&self) -> &str {
        self.qualified_name().rsplit_once("::").map_or("", |(outer, _)| outer)
    }

    /// The edit that gives it one more public member.
    pub fn adding(&self, member: &str) -> Edit {
        Edit::insert(&self.place.file, self.body.end - 1, format!("public: {member}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// A declaration.
    None,
    /// From `{` to `}`.
    Block(Span),
    Defaulted,
    Deleted,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub class: Option<String>,
    /// It is empty for the global namespace. One without a name is spelt `UNNAMED`.
    pub namespace: String,
    pub name: String,
    /// What stands between the brackets after `template`. A member that is defined outside its class has the class's.
    pub template: Option<String>,
    /// Present when this stands inside its class.
    pub access: Option<Access>,
    pub parameters: Vec<Parameter>,
    /// Empty for a constructor or a destructor.
    pub returns: String,
    pub is_const: bool,
    pub is_static: bool,
    pub is_virtual: bool,
    /// An operator that is declared outside its class, and described here as if it were a member.
    pub is_outside: bool,
    /// From `(` to `)`.
    pub parameter_list: Span,
    /// Where the signature ends, and the initialisers, the body or the `;` begin.
    pub head_end: usize,
    pub body: Body,
    pub place: Place,
}

impl Function {
    /// What follows the signature: initialisers and the body.
    pub fn code<'a>(&self, sources: &'a Sources) -> &'a str {
        sources[&self.place.file].get(self.head_end..self.place.span.end).unwrap_or("")
    }

    pub fn has_code(&self) -> bool {
        matches!(self.body, Body::Block(_))
    }

    /// With its class, or else with its namespace.
    pub fn qualified_name(&self) -> String {
        qualified(self.class.as_ref().unwrap_or(&self.namespace), &self.name)
    }

    pub fn is_main(&self) -> bool {
        self.name == "main" && self.class.is_none()
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_deref().unwrap_or_default())
    }

    pub fn has_variable_extent(&self, place: usize) -> bool {
        super::parameters::has_variable_extent(&self.parameters[place].r#type, self.parameter_names())
    }

    /// Its parameters with types that C++ has.
    pub fn parameters_in_cpp(&self) -> Vec<Parameter> {
        let fixed = |it: &Parameter| super::parameters::with_fixed_extents(&it.r#type, self.parameter_names());
        self.parameters.iter().map(|it| Parameter { r#type: fixed(it), ..it.clone() }).collect()
    }

    pub fn parameter_types(&self) -> Vec<&str> {
        self.parameters.iter().map(|parameter| parameter.r#type.as_str()).collect()
    }

    /// Whether it has the name and the parameters that it would need to override `other`.
    pub fn overrides(&self, other: &Self) -> bool {
        other.has_signature(&self.signature())
    }

    pub fn has_signature(&self, signature: &Signature) -> bool {
        self.name == signature.name && signature.distance(&self.parameter_types(), self.is_const) == (false, 0, 0)
    }

    pub fn signature(&self) -> Signature {
        let qualifier = self.class.clone();
        let name = self.name.clone();
        let parameters = self.parameters.clone();
        Signature { qualifier, name, parameters, is_const: self.is_const }
    }
}

/// A data member, or a variable outside every class and function.
#[derive(Clone, Debug)]
pub struct Variable {
    pub class: Option<String>,
    pub name: String,
    pub access: Access,
    /// For an array, that of one cell.
    pub r#type: String,
    pub is_array: bool,
    pub is_static: bool,
    pub is_const: bool,
    pub is_constexpr: bool,
    pub initialiser: Option<Span>,
    pub place: Place,
}

impl Variable {
    /// Whether it is the same for every object and every call.
    pub fn is_constant(&self) -> bool {
        self.is_const && (self.is_static || self.class.is_none())
    }
}

/// A `using` or a `typedef` that names a type.
#[derive(Clone, Debug)]
pub struct Alias {
    pub class: Option<String>,
    pub namespace: String,
    pub name: String,
    pub access: Access,
    pub meaning: String,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Enumeration {
    /// With its namespaces and classes.
    pub name: String,
    /// As for a class.
    pub keyword: Option<&'static str>,
    pub values: Vec<String>,
    pub access: Access,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub aliases: Vec<Alias>,
    pub enums: Vec<Enumeration>,
    /// The last part of the name of each.
    namespaces: Vec<String>,
}

impl Outline {
    pub fn of(sources: &Sources) -> Self {
        Self::with_records(sources, &[])
    }

    /// The same where the structs named in `records` are plain data, so that an operator on one is a free function.
    pub fn with_records(sources: &Sources, records: &[&str]) -> Self {
        let mut outline = Self::as_written(sources);
        outline.adopt_operators(records);
        outline
    }

    /// Here no operator is taken for a member unless it is declared as one.
    pub fn as_written(sources: &Sources) -> Self {
        let mut outline = Self::default();
        for (file, source) in sources {
            let sound = parse(source).filter(|tree| !tree.root_node().has_error());
            if let Some(tree) = sound.or_else(|| parse(&salvage::parseable(source))) {
                reader::read(file, source, tree.root_node(), &mut outline);
            }
        }
        outline.tell_namespaces_from_classes();
        outline
    }

    /// In `int a::f()`, only the other declarations tell what `a` is. A namespace may have a class of its own name.
    fn tell_namespaces_from_classes(&mut self) {
        for function in self.functions.iter_mut().filter(|function| function.access.is_none()) {
            let Some(qualifier) = function.class.as_ref().filter(|name| self.namespaces.contains(name)) else {
                continue;
            };
            let path = qualified(&function.namespace, qualifier);
            let is_class = |class: &Class| class.name == *qualifier && class.namespace() != path;
            if !self.classes.iter().any(is_class) {
                (function.class, function.namespace) = (None, path);
            }
        }
    }

    /// Makes `operator==(const A&, const A&)` a member of `A`, since either form serves its callers.
    fn adopt_operators(&mut self, records: &[&str]) {
        for function in self
            .functions
            .iter_mut()
            .filter(|function| function.name.starts_with("operator") && function.parameters.len() == 2)
        {
            let first = function.parameters[0].r#type.clone();
            let is_member = function.class.iter().any(|name| self.classes.iter().any(|class| class.name == *name));
            let outermost = outermost_words(&first);
            let owner = self.classes.iter().find(|class| outermost.contains(&class.name.as_str()));
            if let Some(owner) = owner.filter(|owner| !is_member && !records.contains(&owner.name.as_str())) {
                function.parameters.remove(0);
                function.access = (function.place.file == owner.place.file).then_some(Access::Public);
                (function.class, function.is_outside) = (Some(owner.name.clone()), true);
                function.is_const = first.contains("const") || !first.contains('&');
            }
        }
    }

    /// Whether any class declares a function of this name.
    pub fn declares_member(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.access.is_some() && function.name == name)
    }

    /// The declarations and definitions of a function and of its overloads.
    pub fn namesakes<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Function> {
        self.functions.iter().filter(|other| {
            let is_in_scope = function.class.is_some() || other.namespace == function.namespace;
            other.class == function.class && other.name == function.name && is_in_scope
        })
    }

    /// Whether the compiler checks the function's code only when it is used.
    pub fn is_templated(&self, function: &Function) -> bool {
        self.template_of(function).is_some()
    }

    /// The template parameters of a function, or else those of its class.
    pub fn template_of<'a>(&'a self, function: &'a Function) -> Option<&'a str> {
        function.template.as_deref().or_else(|| self.class(function.class.as_ref()?)?.template.as_deref())
    }

    /// The functions that stand inside a class.
    pub fn declared_in<'a>(&'a self, class: &'a Class) -> impl Iterator<Item = &'a Function> + Clone {
        self.functions.iter().filter(|it| it.access.is_some() && it.class.as_ref() == Some(&class.name))
    }

    /// The variables that each object of a class has.
    pub fn fields_of(&self, class: &str) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |it| it.class.as_deref() == Some(class) && !it.is_static)
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(source: &str) -> Outline {
        Outline::of(&Sources::from([("a.hpp".to_owned(), source.to_owned())]))
    }

    #[test]
    fn an_empty_body_before_a_semicolon_is_a_body() {
        let found = outline("struct A { void f() {}; virtual ~A() {}; const int& g() const { }; };").functions;
        assert_eq!(found.iter().filter(|it| matches!(it.body, Body::Block(_))).count(), 3);
    }

    #[test]
    fn a_type_loses_its_attributes_and_keeps_its_brackets() {
        let found = outline("struct A { std::unique_ptr<int[]> cells; [[nodiscard]] static Box<char[2]> f(); };");
        assert_eq!(found.variables[0].r#type, "std::unique_ptr<int[]>");
        assert_eq!(found.functions[0].returns, "Box<char[2]>");
    }

    #[test]
    fn a_conversion_to_a_string_has_one_name() {
        assert_eq!(outline("A::operator string() const { return {}; }").functions[0].name, "operator std::string");
    }

    #[test]
    fn a_function_is_known_by_its_class_or_its_namespace() {
        let source = "namespace a { int f(int); class a { int g(); operator std::string() const; };
                int a::g() { return 1; } namespace { void h() {} } }
            int a::f(int) { return 0; }
            a::a::operator std::string() const { return {}; }
            template <class K, class V> V Map<K, V>::at(K) { return {}; }";
        let found: Vec<_> =
            outline(source).functions.iter().map(|it| (it.class.is_some(), it.qualified_name())).collect();
        let wanted = [
            (false, "a::f"),
            (true, "a::g"),
            (true, "a::operator std::string"),
            (true, "a::g"),
            (false, "a::(unnamed)::h"),
            (false, "a::f"),
            (true, "a::operator std::string"),
            (true, "Map::at"),
        ];
        assert_eq!(found, wanted.map(|(is_member, name)| (is_member, name.to_owned())));
    }

    #[test]
    fn a_typedef_names_a_struct_or_an_enum_that_has_no_name() {
        let found =
            outline("typedef struct { int x; } Point; typedef enum { ON, OFF = 3 } Mode; typedef struct node* Link;");
        assert_eq!((found.classes[0].name.as_str(), found.variables[0].class.as_deref()), ("Point", Some("Point")));
        assert_eq!((found.enums[0].name.as_str(), found.enums[0].values.join(" ").as_str()), ("Mode", "ON OFF"));
        let aliases: Vec<_> = found.aliases.iter().map(|it| (it.name.as_str(), it.meaning.as_str())).collect();
        assert_eq!(aliases, [("Link", "struct node*")]);
    }
}
