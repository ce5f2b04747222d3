//! The classes, functions and variables that files declare, from their syntax trees.

mod reader;

use std::fmt;

use serde::Deserialize;

pub use super::parameters::Parameter;
use super::tree::parse;
use super::{Signature, Sources, Span, lexer, salvage};
use crate::record::Location;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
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
    pub bases: Vec<String>,
    /// From `{` to `}`.
    pub body: Span,
    pub place: Place,
}

impl Class {
    /// With its namespaces.
    pub fn qualified_name(&self) -> &str {
        self.path.trim_start_matches("::")
    }

    /// The empty span before the closing brace.
    pub fn end_of_body(&self) -> Span {
        self.body.end - 1..self.body.end - 1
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
    pub name: String,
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
        let (qualifier, name, parameters) = (self.class.clone(), self.name.clone(), self.parameters.clone());
        Signature { qualifier, name, parameters, is_const: self.is_const }
    }
}

/// A data member, or a variable outside every class and function.
#[derive(Clone, Debug)]
pub struct Variable {
    pub class: Option<String>,
    pub name: String,
    pub access: Access,
    pub r#type: String,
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

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

impl Outline {
    pub fn of(sources: &Sources) -> Self {
        let mut outline = Self::default();
        for (file, source) in sources {
            let sound = parse(source).filter(|tree| !tree.root_node().has_error());
            if let Some(tree) = sound.or_else(|| parse(&salvage::parseable(source))) {
                reader::read(file, source, tree.root_node(), &mut outline);
            }
        }
        outline.adopt_operators();
        outline
    }

    /// Makes `operator==(const A&, const A&)` a member of `A`, since either form serves its callers.
    fn adopt_operators(&mut self) {
        for function in self
            .functions
            .iter_mut()
            .filter(|function| function.name.starts_with("operator") && function.parameters.len() == 2)
        {
            let first = function.parameters[0].r#type.clone();
            let is_member = function.class.iter().any(|name| self.classes.iter().any(|class| class.name == *name));
            let owner =
                self.classes.iter().find(|class| lexer::code(&first).iter().any(|token| token.text == class.name));
            if let Some(owner) = owner.filter(|_| !is_member) {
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
        self.functions.iter().filter(|other| other.class == function.class && other.name == function.name)
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }
}
