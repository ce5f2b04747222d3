//! How a value is written: as code where it is an argument, and briefly where it is only shown.

use std::collections::BTreeMap;

use super::super::syntax::{Kind, Type};
use crate::model::{Slot, Tag, Value};

/// `Map.of` takes no more.
const MOST_PAIRS: usize = 10;

fn quoted(text: &str, quote: char) -> String {
    let mut quoted = String::from(quote);
    for character in text.chars() {
        match character {
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            '\r' => quoted += "\\r",
            _ if character == quote || character == '\\' => quoted.extend(['\\', character]),
            _ if character.is_control() => quoted += &format!("\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted.push(quote);
    quoted
}

fn joined(items: &[Value], spell: impl Fn(&Value) -> String) -> String {
    items.iter().map(spell).collect::<Vec<_>>().join(", ")
}

fn bare(value: &Value) -> String {
    value.characters().unwrap_or_else(|| shown(value))
}

pub fn shown(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Real(real) => format!("{:?}", f64::from(*real)).replace("inf", "Infinity"),
        Value::Char(byte) => quoted(&char::from(*byte).to_string(), '\''),
        Value::Text(bytes) => quoted(&String::from_utf8_lossy(bytes), '"'),
        Value::List(items) => format!("[{}]", joined(items, shown)),
        Value::Tagged(Tag::Set, items) => format!("{{{}}}", joined(items, shown)),
        Value::Tagged(Tag::Dict, pairs) => {
            format!("{{{}}}", joined(pairs, |pair| pair.items().iter().map(shown).collect::<Vec<_>>().join("=")))
        }
        Value::Tagged(Tag::Tuple, items) if items.is_empty() => "Optional.empty()".to_owned(),
        Value::Tagged(Tag::Tuple, items) => format!("Optional.of({})", joined(items, shown)),
        Value::Tagged(Tag::Instance, items) => match items.split_first() {
            Some((class, seen @ [_, ..])) => format!("<{} with {}>", bare(class), joined(seen, shown)),
            _ => format!("<{}>", joined(items, bare)),
        },
        Value::Tagged(_, items) => items.iter().take(1).map(bare).collect(),
        Value::Object(slot) => format!("object {}", slot.index() + 1),
        Value::Enumerator(place) => place.to_string(),
    }
}

/// The class to construct for a declared collection.
fn concrete(r#type: &Type) -> &str {
    match r#type.simple_name() {
        "List" | "Collection" | "Iterable" => "ArrayList",
        "Queue" | "Deque" => "LinkedList",
        "Set" => "HashSet",
        "SortedSet" | "NavigableSet" => "TreeSet",
        "Map" => "HashMap",
        "SortedMap" | "NavigableMap" => "TreeMap",
        name => name,
    }
}

/// The type of a container that was passed as an `Object`.
fn evident_type(value: &Value) -> Type {
    Type::named(match value {
        Value::Tagged(Tag::Set, _) => "Set",
        Value::Tagged(Tag::Dict, _) => "Map",
        Value::Tagged(Tag::Tuple, _) => "Optional",
        _ => "List",
    })
}

/// No array is made with type arguments.
fn raw(r#type: &Type) -> String {
    if r#type.kind() == Kind::Array { raw(&r#type.argument(0)) + "[]" } else { r#type.name.clone() }
}

pub struct Speller<'a> {
    /// The names of the script's objects.
    pub names: &'a BTreeMap<Slot, String>,
    /// Each text is a new object, as it was in the test.
    pub has_new_texts: bool,
}

impl Speller<'_> {
    fn initialiser(&self, value: &Value, item: &Type) -> String {
        let spell = |it: &Value| match item.kind() {
            Kind::Array if it.is_container() => self.initialiser(it, &item.argument(0)),
            _ => self.code(it, item),
        };
        format!("{{{}}}", joined(value.items(), spell))
    }

    fn container(&self, value: &Value, r#type: &Type) -> String {
        let (items, class) = (value.items(), concrete(r#type));
        let list = || joined(items, |it| self.code(it, &r#type.argument(0)));
        let lines = || items.iter().map(|it| bare(it) + "\n").collect::<String>();
        let pair = |pair: &Value| {
            let parts = pair.items().iter().enumerate().map(|(place, it)| self.code(it, &r#type.argument(place)));
            parts.collect::<Vec<_>>().join(", ")
        };
        let entry = |it: &Value| format!("Map.entry({})", pair(it));
        match r#type.kind() {
            Kind::Array => format!("new {} {}", raw(r#type), self.initialiser(value, &r#type.argument(0))),
            Kind::Scanner => format!("new Scanner({})", quoted(&lines(), '"')),
            Kind::Optional if items.is_empty() => "Optional.empty()".to_owned(),
            Kind::Optional => format!("Optional.of({})", list()),
            _ if items.is_empty() => format!("new {class}<>()"),
            Kind::Map if items.len() <= MOST_PAIRS => format!("new {class}<>(Map.of({}))", joined(items, pair)),
            Kind::Map => format!("new {class}<>(Map.ofEntries({}))", joined(items, entry)),
            _ if class == "Stack" => format!("new Stack<>() {{{{ addAll(List.of({})); }}}}", list()),
            _ if items.contains(&Value::Null) => format!("new {class}<>(Arrays.asList({}))", list()),
            _ => format!("new {class}<>(List.of({}))", list()),
        }
    }

    /// An expression that gives the value as a `r#type`.
    pub fn code(&self, value: &Value, r#type: &Type) -> String {
        let plain = || shown(value);
        match (value, r#type.simple_name()) {
            (Value::Object(slot), _) => self.names.get(slot).cloned().unwrap_or_default(),
            (Value::Int(_) | Value::Tagged(Tag::Number, _), "BigInteger") => format!("new BigInteger(\"{}\")", plain()),
            (Value::Int(number), name) if name == "Long" || i32::try_from(*number).is_err() => plain() + "L",
            (Value::Int(_), name @ ("byte" | "Byte" | "short" | "Short")) => {
                format!("({}) {}", name.to_lowercase(), plain())
            }
            (Value::Real(_), "float" | "Float") => plain() + "f",
            (Value::Text(_), "char" | "Character") => quoted(&bare(value), '\''),
            (Value::Text(_), "StringBuilder") => format!("new StringBuilder({})", plain()),
            (Value::Text(_), _) if self.has_new_texts => format!("new String({})", plain()),
            (Value::Tagged(Tag::Code, parts), _) if parts.len() == 1 && r#type.kind() == Kind::Own => {
                format!("{}.{}", r#type.name, plain().rsplit('.').next().unwrap_or_default())
            }
            _ if value.is_container() && r#type.kind() == Kind::Any => self.container(value, &evident_type(value)),
            _ if value.is_container() => self.container(value, r#type),
            _ => plain(),
        }
    }
}
