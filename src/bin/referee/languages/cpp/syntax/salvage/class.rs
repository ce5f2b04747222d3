//! Finds the declarations of a class whose punctuation is broken.

use super::{File, excess, extents};
use crate::source::Span;
use crate::source::lexer::{self, Kind, Token};

/// The declaration on a line of a class, going by indentation, for where its punctuation cannot be trusted.
pub fn declaration_on(source: &str, line: usize) -> Option<Span> {
    let file = File::new(source);
    let line_starts: Vec<_> = (0..file.tokens.len()).filter(|&index| file.starts_line(index)).collect();
    let mut at = line_starts.iter().rposition(|&index| file.tokens[index].line <= line)?;
    while at > 0
        && matches!(file.text(line_starts[at] - 1), "," | "(")
        && file.indent(line_starts[at]) > file.indent(line_starts[at - 1]).min(8)
    {
        at -= 1;
    }
    let mut first = line_starts[at];
    let own = file.indent(line_starts[at]);
    let is_label = |index: usize| matches!(file.text(index), "public" | "protected" | "private");
    let is_next = |&&index: &&usize| {
        is_label(index)
            || file.text(index + 1) == ";" && file.text(index) == "}"
            || (file.indent(index) <= own && !matches!(file.text(index), "{" | "}" | ":"))
    };
    let end = *line_starts[at + 1..].iter().find(is_next)?;
    first += if is_label(first) { 2 } else { 0 };
    (first < end && excess(&file.tokens[first..end]) == 0).then(|| file.tokens[first].start..file.tokens[end - 1].end())
}

/// Offsets at which a class is missing a `{`, a `}`, a `;` or the `:` of a label, each with what is missing.
pub fn class_gaps(source: &str) -> Vec<(usize, &'static str)> {
    let file = File::new(source);
    let mut gaps = Vec::new();
    let open = excess(&file.tokens);
    let bodies: Vec<Span> = extents(source).into_iter().map(|extent| extent.span).collect();
    let mut class_end = 0;
    for (index, token) in file.tokens.iter().enumerate() {
        let is_label = |index| matches!(file.text(index), "public" | "protected" | "private");
        let ends_line = file.tokens.get(index + 1).is_none_or(|next| next.line > token.line);
        if matches!(token.text, "class" | "struct") && file.starts_line(index) {
            let head_end =
                (index + 1..file.tokens.len()).find(|&at| matches!(file.text(at), "{" | ";") || file.starts_line(at));
            let Some(brace) = head_end.filter(|&at| file.text(at) != ";") else { continue };
            if file.text(brace) != "{" {
                if open < 0 {
                    gaps.push((file.tokens[brace - 1].end(), "{"));
                }
                continue;
            }
            let close = lexer::closing(&file.tokens, brace, "}");
            class_end = close.unwrap_or(file.tokens.len());
            match close {
                Some(close) if file.text(close + 1) != ";" && open == 0 => gaps.push((file.tokens[close].end(), ";")),
                None => gaps.extend(file.tokens.last().map(|last| (last.end(), "};"))),
                _ => {}
            }
        } else if index >= class_end || !ends_line || bodies.iter().any(|body| body.contains(&token.start)) {
            continue;
        } else if is_label(index) && file.text(index + 1) != ":" {
            gaps.push((token.end(), ":"));
        } else if file.ends_declaration(index) {
            gaps.push((token.end(), ";"));
        }
    }
    gaps
}

impl File<'_> {
    /// Whether the token at the end of a line looks like the end of a declaration, and the next like the start of one.
    fn ends_declaration(&self, index: usize) -> bool {
        let next_starts = self.tokens.get(index + 1).is_some_and(|next| match next.kind {
            Kind::Word => !matches!(next.text, "const" | "noexcept" | "override" | "final" | "try"),
            _ => matches!(next.text, "}" | "~"),
        });
        let line: Vec<_> =
            self.tokens[..=index].iter().rev().take_while(|token| token.line == self.tokens[index].line).collect();
        let has = |text: &str| line.iter().any(|token| token.text == text);
        let is_type = |token: &&&Token<'_>| {
            token.kind == Kind::Word && !matches!(token.text, "const" | "static" | "std" | "virtual" | "inline")
        };
        let is_variable = matches!(line[0].kind, Kind::Word | Kind::Number) && line.iter().filter(is_type).count() >= 2;
        next_starts
            && !has("class")
            && !has("enum")
            && !has("{")
            && (has(")") && matches!(line[0].text, ")" | "const" | "noexcept") || is_variable)
    }
}
