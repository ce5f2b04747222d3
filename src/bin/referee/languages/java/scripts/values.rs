//! Reads an argument as a value of a declared type.

use tree_sitter::Node;

use super::super::description::{Description, Expression};
use super::super::syntax::{Kind, Type, literal};
use crate::model::{Tag, Value};
use crate::source::lexer;
use crate::source::tree::{children, descendants};

const FACTORIES: &str = "List.of Set.of Map.of Map.ofEntries Optional.of Optional.empty asList emptyList emptySet \
    emptyMap singletonList singleton singletonMap";

pub struct Values<'a> {
    pub description: &'a Description,
    pub source: &'a str,
}

pub fn arguments(node: Node<'_>) -> Vec<Node<'_>> {
    node.child_by_field_name("arguments").map(children).unwrap_or_default()
}

/// Without the brackets and casts around it.
pub fn bare(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "parenthesized_expression" | "cast_expression" => children(node).pop().map_or(node, bare),
        _ => node,
    }
}

/// What a scanner would read from some text. A line that is a whole number is varied as one.
fn lines(text: &str) -> Value {
    let number = |line: &str| line.parse().ok().filter(|it: &i128| it.to_string() == line).map(Value::Int);
    Value::List(text.lines().map(|line| number(line).unwrap_or(Value::text(line))).collect())
}

impl<'a> Values<'a> {
    pub fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    /// The class that is constructed or the method that is called, without type arguments or a library's prefix.
    fn maker(&self, node: Node<'_>) -> String {
        let part = |field: &str| node.child_by_field_name(field).map(|it| self.text(it));
        let name = match (part("type"), part("object"), part("name")) {
            (Some(class), ..) => class.split('<').next().unwrap_or_default().to_owned(),
            (_, Some(class), Some(name)) => format!("{class}.{name}"),
            (_, _, name) => name.unwrap_or_default().to_owned(),
        };
        ["java.util.", "Arrays.", "Collections."].iter().fold(name, |name, prefix| name.replace(prefix, ""))
    }

    /// The kind of the container that an expression writes out, and its items.
    pub fn items<'t>(&self, node: Node<'t>) -> Option<(Kind, Vec<Node<'t>>)> {
        let node = bare(node);
        let maker = self.maker(node);
        match node.kind() {
            "array_initializer" => Some((Kind::Array, children(node))),
            "array_creation_expression" => match node.child_by_field_name("value") {
                Some(initialiser) => self.items(initialiser),
                None => self.text(node).split_once('[')?.1.starts_with("0]").then_some((Kind::Array, Vec::new())),
            },
            "method_invocation" if FACTORIES.split_whitespace().any(|it| it == maker) => {
                let kinds = [("Map", Kind::Map), ("Set", Kind::Set), ("Optional", Kind::Optional)];
                let kind = kinds.iter().find(|(word, _)| maker.contains(word)).map_or(Kind::List, |it| it.1);
                Some((if maker == "singleton" { Kind::Set } else { kind }, arguments(node)))
            }
            "object_creation_expression" => {
                let kind = Some(Type::named(&maker).kind()).filter(|_| self.description.class(&maker).is_none());
                let kind = kind.filter(|it| matches!(it, Kind::List | Kind::Set | Kind::Map))?;
                let body = children(node).pop().filter(|last| last.kind() == "class_body");
                let filling = body.map(|it| descendants(it).into_iter().find(|it| self.maker(*it) == "addAll"));
                match arguments(filling.unwrap_or(Some(node))?)[..] {
                    [] => Some((kind, Vec::new())),
                    [inner] => Some((kind, self.items(inner)?.1)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn expression(&self, node: Node<'_>, r#type: &Type) -> Value {
        Expression { text: lexer::join(&lexer::code(self.text(node))), r#type: r#type.to_string() }.value()
    }

    /// Whether only an expression can give a value of a type.
    pub fn needs_code(&self, r#type: &Type) -> bool {
        matches!(r#type.kind(), Kind::Own | Kind::Other) && self.description.enumeration(r#type).is_none()
    }

    pub fn item(&self, node: Node<'_>, r#type: &Type) -> Option<Value> {
        self.read(node, r#type).or_else(|| self.needs_code(r#type).then(|| self.expression(node, r#type)))
    }

    fn pairs(&self, items: &[Node<'_>], r#type: &Type) -> Option<Vec<Value>> {
        let parts = |it: &Node<'_>| self.maker(*it).ends_with("entry");
        let all: Vec<Node<'_>> =
            items.iter().flat_map(|it| if parts(it) { arguments(*it) } else { vec![*it] }).collect();
        let pair = |pair: &[Node<'_>]| {
            let key = self.item(pair[0], &r#type.argument(0))?;
            Some(Value::List(vec![key, self.item(*pair.get(1)?, &r#type.argument(1))?]))
        };
        all.chunks(2).map(pair).collect()
    }

    fn container(&self, node: Node<'_>, r#type: &Type) -> Option<Value> {
        let (written, items) = self.items(node)?;
        let values = || items.iter().map(|it| self.item(*it, &r#type.argument(0))).collect::<Option<Vec<_>>>();
        let takes_a_set = ["Collection", "Iterable"].contains(&r#type.simple_name());
        match (if r#type.kind() == Kind::Any { written } else { r#type.kind() }, written) {
            (Kind::Array, Kind::Array) | (Kind::List, Kind::List) => Some(Value::List(values()?)),
            (Kind::List, Kind::Set) if takes_a_set => Some(Value::List(values()?)),
            (Kind::Set, Kind::Set) => Some(Value::Tagged(Tag::Set, values()?)),
            (Kind::Optional, Kind::Optional) => Some(Value::Tagged(Tag::Tuple, values()?)),
            (Kind::Map, Kind::Map) => Some(Value::Tagged(Tag::Dict, self.pairs(&items, r#type)?)),
            _ => None,
        }
    }

    /// A literal, texts that are joined, or a literal that is wrapped in a class of the library.
    fn scalar(&self, node: Node<'_>, r#type: &Type) -> Option<Value> {
        let inner = || self.scalar(bare(*arguments(node).first().filter(|_| arguments(node).len() == 1)?), r#type);
        match (node.kind(), self.maker(node).as_str()) {
            ("binary_expression", _) if self.text(node.child_by_field_name("operator")?) == "+" => {
                let texts = children(node).into_iter().map(|it| match self.scalar(bare(it), r#type)? {
                    Value::Text(bytes) => Some(bytes),
                    _ => None,
                });
                Some(Value::Text(texts.collect::<Option<Vec<_>>>()?.concat()))
            }
            (_, "String" | "StringBuilder" | "Integer.valueOf" | "BigInteger.valueOf") if !r#type.is_primitive() => {
                inner()
            }
            (_, "BigInteger") => inner()?.characters()?.parse().ok().map(Value::Int),
            (_, "Scanner") if r#type.kind() == Kind::Scanner => Some(lines(&inner()?.characters()?)),
            _ => literal::read(node, self.source),
        }
    }

    /// Whether an expression is a value that is written out, of whichever type.
    pub fn is_literal(&self, node: Node<'_>) -> bool {
        self.read(node, &Type::named("Object")).is_some()
    }

    /// There is none unless it is written out, and is of that type.
    pub fn read(&self, node: Node<'_>, r#type: &Type) -> Option<Value> {
        let node = bare(node);
        if let Some(class) = self.description.enumeration(r#type).filter(|_| node.kind() != "null_literal") {
            let name = self.text(node).rsplit('.').next()?;
            return class.constants.iter().any(|it| it == name).then(|| class.constant(name));
        }
        let Some(value) = self.scalar(node, r#type) else { return self.container(node, r#type) };
        let is_a_character = node.kind() == "character_literal";
        match (r#type.kind(), value) {
            (_, Value::Null) => (!r#type.is_primitive()).then_some(Value::Null),
            (Kind::Real, Value::Int(number)) => Some(Value::Real((number as f64).into())),
            (Kind::Char, value) => is_a_character.then_some(value),
            (Kind::Text, value @ Value::Text(_)) => (!is_a_character).then_some(value),
            (Kind::Any, value)
            | (Kind::Bool, value @ Value::Bool(_))
            | (Kind::Whole, value @ Value::Int(_))
            | (Kind::Real, value @ Value::Real(_))
            | (Kind::Scanner, value @ Value::List(_)) => Some(value),
            _ => None,
        }
    }
}
