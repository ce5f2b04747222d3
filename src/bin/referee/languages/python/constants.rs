//! The constants in the code that a function of the solution may run.

use tree_sitter::Node;

use super::assignment::Function;
use super::outline::Outline;
use super::{literal, syntax};
use crate::model::{Constants, Value};
use crate::source::Sources;

/// Beyond this a real number cannot tell two whole ones apart.
const LARGEST: f64 = 1e15;

/// Text that is raised, returned or a docstring is no argument.
fn is_message(node: Node<'_>) -> bool {
    let is_alone = node
        .parent()
        .is_some_and(|parent| ["expression_statement", "type", "return_statement"].contains(&parent.kind()));
    is_alone || syntax::ancestors(node).any(|outer| outer.kind() == "raise_statement")
}

pub fn in_code(code: &str) -> Constants {
    let mut found = Constants::default();
    let Some(tree) = syntax::parse(code) else { return found };
    let nodes = syntax::descendants(tree.root_node());
    for &node in nodes.iter().filter(|node| ["integer", "float", "string", "unary_operator"].contains(&node.kind())) {
        let literal = literal::plain(node, code).filter(|it| !matches!(it, Value::Text(_)) || !is_message(node));
        literal.iter().for_each(|literal| found.add(literal, LARGEST));
    }
    let mut leaves: Vec<&Node<'_>> = nodes.iter().filter(|node| node.child_count() == 0).collect();
    leaves.sort_by_key(|node| node.start_byte());
    found.add_radixes(&leaves.iter().map(|node| &code[node.byte_range()]).collect::<Vec<_>>());
    found
}

/// The code of a function, of its helpers, and of the constants that they use.
pub fn reached_code(function: &Function, outline: &Outline, sources: &Sources) -> String {
    let Some(definition) = outline.definition_of(function) else { return String::new() };
    let mut parts = outline.reach(definition, |_| true);
    parts.insert(0, definition);
    // What a constructor stores, the methods compare.
    if definition.name == "__init__" {
        parts.extend(outline.definitions.iter().filter(|other| other.class == definition.class));
    }
    let globals = outline.globals_of(&parts.iter().map(|it| &it.code).collect::<Vec<_>>());
    let codes = parts.iter().map(|it| (&it.file, &it.code)).chain(globals.iter().map(|it| (&it.file, &it.code)));
    codes.map(|(file, code)| format!("{}\n", &sources[file][code.span.clone()])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_no_constants_and_a_multiplier_is_a_radix() {
        let found = in_code(
            "def f(feet, inches, unit):\n    'Doc.'\n    if unit != 'in': raise ValueError('bad')\n    return feet * 12 + inches\n",
        );
        assert_eq!((found.texts, found.numbers), (vec!["in".to_owned()], vec![12.0]));
        assert_eq!(found.radixes, [("inches".to_owned(), 12)]);
    }
}
