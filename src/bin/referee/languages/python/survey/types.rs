//! The shape that a type hint gives.

use crate::languages::python::literal;
use crate::model::{Shape, Tag, Value};

/// The parts of a hint that lie between its outermost separators.
fn split(hint: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == separator && depth == 0
    };
    hint.split(is_separator).map(str::trim).collect()
}

fn all(hints: &[&str]) -> Option<Vec<Shape>> {
    hints.iter().map(|hint| shape_of(hint)).collect()
}

/// There is none for a hint that says too little, such as a bare `list`.
pub fn shape_of(hint: &str) -> Option<Shape> {
    let hint = hint.trim().trim_matches(['"', '\'']);
    if let options @ [_, _, ..] = &split(hint, '|')[..] {
        return Some(Shape::Either(all(options)?));
    }
    let (name, inside) = hint.strip_suffix(']').and_then(|it| it.split_once('[')).unwrap_or((hint, ""));
    let parts = split(inside, ',');
    let part = |at: usize| shape_of(parts.get(at).filter(|it| !it.is_empty())?).map(Box::new);
    Some(match name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str() {
        "int" => Shape::Int { is_signed: true },
        "float" => Shape::Real,
        "bool" => Shape::Bool,
        "str" => Shape::Text,
        "none" => Shape::OneOf(vec![Value::Null]),
        _ if inside.is_empty() => return None,
        "literal" => Shape::OneOf(parts.iter().map(|part| literal::parse(part)).collect::<Option<_>>()?),
        "optional" => part(0)?.or_null(),
        "union" => Shape::Either(all(&parts)?),
        "list" | "sequence" | "iterable" => Shape::list_of(*part(0)?),
        "set" => Shape::Set { item: part(0)?, tag: Some(Tag::Set) },
        "dict" | "mapping" => Shape::Map { key: part(0)?, value: part(1)?, tag: Some(Tag::Dict) },
        "tuple" if parts.contains(&"...") => Shape::List { item: part(0)?, tag: Some(Tag::Tuple), length: None },
        "tuple" => Shape::Record {
            fields: all(&parts)?.into_iter().map(|it| (String::new(), it)).collect(),
            tag: Some(Tag::Tuple),
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_gives_a_shape_only_if_it_says_what_is_inside() {
        assert_eq!(shape_of("List[float] | None"), Some(Shape::list_of(Shape::Real).or_null()));
        assert_eq!(shape_of("typing.Optional[str]"), Some(Shape::Text.or_null()));
        for vague in ["list", "dict[str]", "list[Any]", "Callable[[int], int]", ""] {
            assert_eq!(shape_of(vague), None, "{vague}");
        }
    }
}
