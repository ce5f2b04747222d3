//! Syntax trees.

use std::cell::RefCell;
use std::collections::VecDeque;

use tree_sitter::{Node, Parser, Tree};

/// How many syntax trees a thread keeps, since each stage of grading reads the same few files.
const KEPT_TREES: usize = 16;

thread_local! {
    static RECENT: RefCell<VecDeque<(String, Tree)>> = RefCell::default();
}

pub fn parse(source: &str) -> Option<Tree> {
    RECENT.with_borrow_mut(|recent| {
        let known = recent.iter().position(|(text, _)| text == source).and_then(|index| recent.remove(index));
        let (text, tree) = known.or_else(|| {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).ok()?;
            Some((source.to_owned(), parser.parse(source, None)?))
        })?;
        recent.truncate(KEPT_TREES - 1);
        recent.push_front((text, tree.clone()));
        Some(tree)
    })
}

/// The declarators inside `node`, down to the name.
pub fn layers(node: Node<'_>) -> Vec<Node<'_>> {
    let inner = |node: &Node<'_>| node.kind().ends_with("_declarator") || node.kind() == "operator_cast";
    let mut layers = vec![node];
    while let Some(layer) = layers.last().filter(|layer| inner(layer)) {
        let Some(next) = layer.child_by_field_name("declarator").or_else(|| layer.named_child(0)) else { break };
        layers.push(next);
    }
    layers
}
