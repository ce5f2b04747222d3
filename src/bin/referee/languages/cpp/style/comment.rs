//! The comment that belongs to a function, and what it says.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::Span;
use crate::source::lexer::{Kind, Token};
use crate::text::pattern;

/// A comment's lines without their slashes, stars and rules.
pub fn plain_lines<'a>(comments: &[Token<'a>]) -> Vec<&'a str> {
    let is_decoration = |symbol: char| symbol.is_whitespace() || "/*!<=-#~|_+".contains(symbol);
    comments.iter().flat_map(|comment| comment.text.lines()).map(|line| line.trim_matches(is_decoration)).collect()
}

pub struct Comment {
    pub has_description: bool,
    /// The tags that have text, in lower case.
    tags: Vec<String>,
}

impl Comment {
    /// The comments between a function and the code before it, or else one that trails its first line.
    pub fn of(tokens: &[Token<'_>], function: &Span) -> Option<Self> {
        let first = tokens.partition_point(|token| token.start < function.start);
        let run = tokens[..first].iter().rev().take_while(|token| token.kind == Kind::Comment).count();
        let previous_line = (first - run).checked_sub(1).map(|previous| tokens[previous].line);
        let mut own: Vec<_> =
            tokens[first - run..first].iter().filter(|token| Some(token.line) != previous_line).copied().collect();
        if own.is_empty() {
            let line = tokens.get(first)?.line;
            let on_line = tokens[first..].iter().take_while(|token| token.line == line);
            own.extend(on_line.filter(|token| token.kind == Kind::Comment && token.start >= function.end));
        }
        (!own.is_empty()).then(|| Self::read(&plain_lines(&own).join("\n")))
    }

    fn read(text: &str) -> Self {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\s)(?:@ ?|\\)([A-Za-z]+)(?:\[[a-z, ]*\])?"));
        let filled: Vec<bool> = TAG.split(text).map(|part| part.contains(char::is_alphanumeric)).collect();
        let tags = TAG.captures_iter(text).zip(&filled[1..]).filter(|(_, filled)| **filled);
        Self { has_description: filled.contains(&true), tags: tags.map(|(tag, _)| tag[1].to_lowercase()).collect() }
    }

    /// Counts `@returns` as `@return`, `@postcondition` as `@post`, and so on.
    pub fn count(&self, tag: &str) -> usize {
        self.tags.iter().filter(|written| written.starts_with(tag)).count()
    }
}
