//! Walks a syntax tree of any language.

use std::ops::RangeInclusive;

use tree_sitter::{Node, Tree};

pub fn line_of(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

pub fn lines_of(node: Node<'_>) -> RangeInclusive<usize> {
    line_of(node)..=node.end_position().row + 1
}

/// The line of the first syntax error.
pub fn first_error(tree: &Tree) -> Option<usize> {
    descendants(tree.root_node()).into_iter().find(|node| node.is_error() || node.is_missing()).map(line_of)
}

/// A node and all below it, in the order of the text.
pub fn descendants(root: Node<'_>) -> Vec<Node<'_>> {
    descendants_where(root, |_| true)
}

/// The same without the nodes that are not `wanted`, and without what they hold.
pub fn descendants_where<'t>(root: Node<'t>, wanted: impl Fn(Node<'t>) -> bool) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        found.push(node);
        let children: Vec<_> = node.children(&mut node.walk()).filter(|child| wanted(*child)).collect();
        waiting.extend(children.into_iter().rev());
    }
    found
}

/// The named children of a node, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// The children that are the named part of a node, such as its `declarator`.
pub fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Whether a node is the named part of its parent, such as its `left`.
pub fn is_field(node: Node<'_>, field: &str) -> bool {
    node.parent().and_then(|parent| parent.child_by_field_name(field)) == Some(node)
}
