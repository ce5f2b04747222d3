//! Java's types, as declarations write them.

use std::fmt;

use serde::{Deserialize, Serialize};

const ARRAY: &str = "[]";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    /// A class of the code's own has those around it before its name, and no package.
    pub name: String,
    /// An array has one, which is the type of its items.
    pub arguments: Vec<Type>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Library,
    Own,
    Variable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeVariable {
    pub name: String,
    pub bound: Option<Type>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub r#type: Type,
}

/// What the values of a type are to the grader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    Bool,
    Whole,
    Real,
    Char,
    Text,
    Array,
    List,
    Set,
    Map,
    Optional,
    /// It holds lines to read.
    Scanner,
    /// Any value fits it.
    Any,
    Own,
    /// Only the expressions of examples make its values.
    Other,
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn array_of(item: Self) -> Self {
        Self { arguments: vec![item], ..Self::named(ARRAY) }
    }

    /// Without its package, or the classes around it.
    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn is_primitive(&self) -> bool {
        self.origin == Origin::Library && self.simple_name().starts_with(char::is_lowercase)
    }

    pub fn kind(&self) -> Kind {
        match (self.origin, self.simple_name()) {
            (Origin::Own, _) => Kind::Own,
            (Origin::Variable, _) | (_, "Object" | "Comparable" | "Number") => Kind::Any,
            (_, "void") => Kind::Void,
            (_, "boolean" | "Boolean") => Kind::Bool,
            (_, "int" | "long" | "short" | "byte" | "Integer" | "Long" | "Short" | "Byte" | "BigInteger") => {
                Kind::Whole
            }
            (_, "double" | "float" | "Double" | "Float") => Kind::Real,
            (_, "char" | "Character") => Kind::Char,
            (_, "String" | "CharSequence" | "StringBuilder") => Kind::Text,
            (_, ARRAY) => Kind::Array,
            (_, "List" | "ArrayList" | "LinkedList" | "Vector" | "Stack" | "Collection" | "Iterable") => Kind::List,
            (_, "Queue" | "Deque" | "ArrayDeque") => Kind::List,
            (_, "Set" | "HashSet" | "TreeSet" | "LinkedHashSet" | "SortedSet" | "NavigableSet") => Kind::Set,
            (_, "Map" | "HashMap" | "TreeMap" | "LinkedHashMap" | "SortedMap" | "NavigableMap") => Kind::Map,
            (_, "Optional") => Kind::Optional,
            (_, "Scanner") => Kind::Scanner,
            _ => Kind::Other,
        }
    }

    /// A raw type's is `Object`.
    pub fn argument(&self, place: usize) -> Self {
        self.arguments.get(place).cloned().unwrap_or_else(|| Self::named("Object"))
    }

    /// Whether a callee could change a value of it.
    pub fn is_mutable(&self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::List | Kind::Set | Kind::Map) || self.name == "StringBuilder"
    }

    /// It and all the types within it.
    pub fn parts(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.arguments.iter().flat_map(Self::parts)).collect()
    }

    /// With `types` in the places of `variables`.
    pub fn substituted(&self, variables: &[TypeVariable], types: &[Self]) -> Self {
        let place = variables.iter().position(|it| self.origin == Origin::Variable && it.name == self.name);
        match place {
            Some(place) => types.get(place).cloned().unwrap_or_else(|| Self::named("Object")),
            None => {
                let arguments = self.arguments.iter().map(|it| it.substituted(variables, types)).collect();
                Self { arguments, ..self.clone() }
            }
        }
    }

    /// The simple name by which reflection knows it.
    pub fn erased(&self) -> String {
        match (self.origin, self.kind()) {
            (Origin::Variable, _) => "Object".to_owned(),
            (_, Kind::Array) => self.argument(0).erased() + ARRAY,
            _ => self.simple_name().to_owned(),
        }
    }

    /// Whether what is made for a parameter of this type can be passed for one that is declared as `other`.
    pub fn suits(&self, other: &Self) -> bool {
        match (self.kind(), other.kind()) {
            (Kind::Any, _) | (_, Kind::Any) | (Kind::Whole | Kind::Real, Kind::Whole | Kind::Real) => true,
            (Kind::Own | Kind::Other, Kind::Own | Kind::Other) => true,
            (Kind::Array | Kind::List | Kind::Set, Kind::Array | Kind::List) => {
                self.argument(0).suits(&other.argument(0))
            }
            (own, others) => own == others,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(Self::to_string).collect();
        match self.kind() {
            Kind::Array => write!(f, "{}{ARRAY}", arguments.concat()),
            _ if arguments.is_empty() => f.write_str(&self.name),
            _ => write!(f, "{}<{}>", self.name, arguments.join(", ")),
        }
    }
}
