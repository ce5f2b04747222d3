//! Python's values: how they are written, and how a literal is read.

pub mod chance;
pub mod tables;

use tree_sitter::Node;

use super::syntax;
use crate::model::{Tag, Value};

pub fn code(expression: &str) -> Value {
    Value::Tagged(Tag::Code, vec![Value::text(expression)])
}

pub fn has_code(value: &Value) -> bool {
    match value {
        Value::Tagged(Tag::Code, _) => true,
        Value::Tagged(_, items) | Value::List(items) => items.iter().any(has_code),
        _ => false,
    }
}

pub fn is_mutable(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Tagged(Tag::Set | Tag::Dict, _)) && !has_code(value)
}

/// The form in which values are compared: the order of a set or a dict does not count.
pub fn sorted(value: Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(sorted).collect()),
        Value::Tagged(tag, items) => {
            let mut items: Vec<Value> = items.into_iter().map(sorted).collect();
            if tag == Tag::Set || tag == Tag::Dict {
                items.sort();
            }
            Value::Tagged(tag, items)
        }
        plain => plain,
    }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            '\t' => quoted += "\\t",
            _ if character.is_control() => quoted += &format!("\\x{:02x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn joined(items: &[Value]) -> String {
    items.iter().map(spell).collect::<Vec<_>>().join(", ")
}

fn bare(value: &Value) -> String {
    if let Value::Text(bytes) = value { String::from_utf8_lossy(bytes).into_owned() } else { spell(value) }
}

pub fn spell(value: &Value) -> String {
    match value {
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Int(number) => number.to_string(),
        Value::Real(real) => match f64::from(*real) {
            number if number.is_finite() => format!("{number:?}"),
            number => format!("float(\"{}\")", number.to_string().to_lowercase()),
        },
        Value::Text(bytes) => quoted(&String::from_utf8_lossy(bytes)),
        Value::List(items) => format!("[{}]", joined(items)),
        Value::Tagged(Tag::Tuple, items) if items.len() == 1 => format!("({},)", joined(items)),
        Value::Tagged(Tag::Tuple, items) => format!("({})", joined(items)),
        Value::Tagged(Tag::Set, items) if items.is_empty() => "set()".to_owned(),
        Value::Tagged(Tag::Set, items) => format!("{{{}}}", joined(items)),
        Value::Tagged(Tag::Dict, pairs) => {
            let entry = |pair: &Value| pair.items().iter().map(spell).collect::<Vec<_>>().join(": ");
            format!("{{{}}}", pairs.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        Value::Tagged(Tag::Instance, items) => match items.split_first() {
            Some((class, [])) => format!("<a {}>", bare(class)),
            Some((class, seen)) => format!("<a {} with {}>", bare(class), joined(seen)),
            None => "<an object>".to_owned(),
        },
        Value::Tagged(Tag::Draws, draws) => chance::spelt(draws),
        Value::Tagged(Tag::Table, _) => tables::spelt(value).unwrap_or_default(),
        Value::Tagged(_, items) => items.iter().take(1).map(bare).collect(),
        Value::Null | Value::Char(_) | Value::Enumerator(_) | Value::Object(_) => "None".to_owned(),
    }
}

/// What the inside of a string literal stands for. There is nothing for an escape that is not known here.
fn unescaped(written: &str) -> Option<String> {
    let mut text = String::new();
    let mut rest = written.chars();
    while let Some(character) = rest.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let digits = match rest.next()? {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            escape => {
                text.push(['\n', '\t', '\r', '\\', '\'', '"']["ntr\\'\"".find(escape)?]);
                continue;
            }
        };
        let number = u32::from_str_radix(&rest.by_ref().take(digits).collect::<String>(), 16).ok()?;
        text.push(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    Some(text)
}

fn string(node: Node<'_>, source: &str) -> Option<String> {
    let start = node.child(0)?;
    let end = syntax::children(node).pop()?;
    let inside = source.get(start.end_byte()..end.start_byte())?;
    match source[start.byte_range()].trim_end_matches(['"', '\'']) {
        "" | "u" => unescaped(inside),
        "r" => Some(inside.to_owned()),
        _ => None,
    }
}

/// The value of a literal. It is `None` for any other expression.
pub fn plain(node: Node<'_>, source: &str) -> Option<Value> {
    let written = &source[node.byte_range()];
    let items = || syntax::children(node).into_iter().map(|item| read(item, source)).collect::<Vec<_>>();
    let is_spread = |item: &Node<'_>| item.kind().ends_with("_splat");
    if syntax::children(node).iter().any(is_spread) {
        return None;
    }
    Some(match node.kind() {
        "none" => Value::Null,
        "true" | "false" => Value::Bool(node.kind() == "true"),
        "integer" | "float" | "unary_operator" => {
            let digits = written.replace(['_', ' '], "");
            let is_number = digits.trim_start_matches(['-', '+', '.']).starts_with(|it: char| it.is_ascii_digit());
            match digits.parse() {
                Ok(whole) => Value::Int(whole),
                _ if is_number && digits.contains(['.', 'e']) => Value::Real(digits.parse::<f64>().ok()?.into()),
                _ => return None,
            }
        }
        "string" => Value::text(&string(node, source)?),
        "concatenated_string" => Value::text(
            &syntax::children(node).into_iter().map(|part| string(part, source)).collect::<Option<String>>()?,
        ),
        "parenthesized_expression" => return plain(*syntax::children(node).first()?, source),
        "list" | "pair" => Value::List(items()),
        "tuple" | "expression_list" => Value::Tagged(Tag::Tuple, items()),
        "set" => Value::Tagged(Tag::Set, items()),
        "dictionary" => Value::Tagged(Tag::Dict, items()),
        "call" if written == "set()" => Value::Tagged(Tag::Set, Vec::new()),
        _ => return None,
    })
}

/// The value of any expression.
pub fn read(node: Node<'_>, source: &str) -> Value {
    let on_one_line = || source[node.byte_range()].lines().map(str::trim).collect::<Vec<_>>().join(" ");
    plain(node, source).unwrap_or_else(|| code(&on_one_line().replace('\t', " ")))
}

pub fn parse(written: &str) -> Option<Value> {
    let tree = syntax::parse(written).filter(|tree| !tree.root_node().has_error())?;
    match syntax::children(tree.root_node())[..] {
        [statement] if statement.kind() == "expression_statement" => Some(read(statement.named_child(0)?, written)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_written_as_it_was_read() {
        for written in [r#"[("a\n\"é", -3), (1.5,), ()]"#, r#"{"b": {1, 2}, "a": set()}"#, "[None, True, date(1, 2)]"]
        {
            assert_eq!(spell(&parse(written).unwrap()), written);
        }
        assert_eq!(parse("[1,"), None);
    }

    #[test]
    fn values_compare_as_python_compares_them() {
        let are_equal = |a, b| {
            sorted(parse(a).unwrap()).is_close(&sorted(parse(b).unwrap()), crate::model::Tolerance::relative(1e-6))
        };
        assert!(are_equal("{'a': {1, 2}, 'b': 0.3}", "{'b': 0.30000001, 'a': {2, 1}}"));
        assert!(are_equal("[2.0, 1]", "[2, True]"));
        assert!(!are_equal("[1, 2]", "(1, 2)") && !are_equal("None", "False") && !are_equal("[1, 2]", "[2, 1]"));
    }
}
