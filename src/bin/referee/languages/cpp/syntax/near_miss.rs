//! Searches for the one piece of punctuation that keeps a line from parsing.

use tree_sitter::{Node, Tree};

use super::{salvage, tree};
use crate::source::Span;
use crate::source::lexer::{self, Kind};
use crate::source::repair::punctuation;

const PUNCTUATION: [&str; 5] = [";", ")", "(", ",", ":"];
/// Each try parses the file again.
const MOST_TRIES: usize = 400;
const MOST_TOKENS: usize = 3000;

/// The line, counted from 1, of the first syntax error.
fn first_error(tree: &Tree) -> Option<usize> {
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error).filter(|_| !node.is_error()) {
        node = inner;
    }
    Some(node.start_position().row + 1)
}

/// Edits of one token, on `line` or the line of code before it, after which the file parses past there.
/// Function bodies are not searched.
pub fn edits(source: &str, line: usize) -> impl Iterator<Item = (Span, &'static str)> {
    let hollow = salvage::hollow(source);
    let parses =
        move |text: &str| tree::parse(text).is_some_and(|tree| first_error(&tree).is_none_or(|error| error > line + 2));
    let tokens = lexer::code(&hollow);
    let near: Vec<_> = punctuation::nearby(&tokens, line).into_iter().rev().map(|at| tokens[at]).collect();
    let symbols = || near.iter().filter(|token| token.kind == Kind::Symbol);
    let inserted =
        PUNCTUATION.into_iter().flat_map(|new| near.iter().map(move |token| (token.end()..token.end(), new)));
    let replaced = PUNCTUATION.into_iter().chain([""]).flat_map(|new| symbols().map(move |token| (token.span(), new)));
    let is_worth_trying = tokens.len() <= MOST_TOKENS && !parses(&hollow);
    let tries: Vec<_> = inserted.chain(replaced).take(if is_worth_trying { MOST_TRIES } else { 0 }).collect();
    tries.into_iter().filter(move |(span, new)| parses(&[&hollow[..span.start], new, &hollow[span.end..]].concat()))
}
