//! The constants in the code that a method of the solution may run.

use tree_sitter::Node;

use super::outline::{Definition, Outline};
use super::{literal, parse};
use crate::model::{Constants, Value};
use crate::source::tree::{ancestors, descendants};
use crate::source::{Sources, lexer};

/// The neighbours of a larger number are no `int`.
const LARGEST: f64 = 1e9;

/// Text that is thrown, returned, printed or joined to other text is no argument.
fn is_message(node: Node<'_>, code: &str) -> bool {
    let is_joined = |parent: Node<'_>| parent.child_by_field_name("operator").is_some_and(|it| it.kind().contains('+'));
    let is_shown = |outer: Node<'_>| {
        let name = outer.child_by_field_name("name").map_or("", |name| &code[name.byte_range()]);
        outer.kind() == "throw_statement"
            || outer.kind() == "method_invocation" && (name.starts_with("print") || name == "format")
    };
    node.parent().is_some_and(|it| it.kind() == "return_statement" || is_joined(it)) || ancestors(node).any(is_shown)
}

fn in_code(code: &str) -> Constants {
    let mut found = Constants::default();
    let Some(tree) = parse(code) else { return found };
    for node in descendants(tree.root_node()) {
        match literal::read(node, code) {
            Some(Value::Text(_) | Value::Char(_)) if is_message(node, code) => {}
            Some(Value::Bool(_)) | None => {}
            Some(literal) => found.add(&literal, LARGEST),
        }
    }
    found.add_radixes(&lexer::code(code).iter().map(|token| token.text).collect::<Vec<_>>());
    found
}

pub fn of(definition: &Definition, outline: &Outline, sources: &Sources) -> Constants {
    let mut parts = outline.reach(definition, |_| true);
    // What a constructor stores, the methods compare.
    if definition.is_constructor {
        parts.extend(outline.definitions_in(outline.class_of(definition)).filter(|it| !it.is_main()));
    }
    let mut code = String::new();
    for part in parts {
        code += &sources[&outline.class_of(part).file][part.code.span.clone()];
        for field in outline.fields_used(part) {
            let holder = outline.classes.iter().find(|class| class.fields.iter().any(|it| std::ptr::eq(it, field)));
            code += &format!(
                "Object it[] = {{{}}};\n",
                holder.map_or("", |it| &sources[&it.file][field.code.span.clone()])
            );
        }
    }
    in_code(&code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_constant_counts_and_a_message_does_not() {
        let source = "class A { static final int MOST = 0x10; int f(String unit, int feet, int inches) {\n\
            if (!unit.equals(\"in\")) throw new Error(\"bad\"); return feet * 12 + inches + MOST; } }";
        let outline = Outline::of_text(source);
        let found = of(outline.named("A.f"), &outline, &[("A.java".to_owned(), source.to_owned())].into());
        assert_eq!((found.texts, found.numbers), (vec!["in".to_owned()], vec![12.0, 16.0]));
        assert_eq!(found.radixes, [("inches".to_owned(), 12)]);
    }
}
