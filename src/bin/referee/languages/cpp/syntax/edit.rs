//! Changes to a scratch copy of a source file. They keep its line numbers.

use super::Span;
use super::lexer::{self, Kind};
pub use crate::source::edit::{line_span, replace, replace_all};

/// Spaces in place of `text`, as long as it and with its newlines.
pub fn blank(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

/// Blanks the tokens inside `span` for which `unwanted` holds. No offset changes.
pub fn erase(source: &mut String, span: Span, unwanted: impl Fn(&lexer::Token<'_>) -> bool) {
    let Some(text) = source.get(span.clone()) else { return };
    let mut kept = text.to_owned();
    for token in lexer::tokens(text).iter().filter(|token| unwanted(token)) {
        kept.replace_range(token.span(), &blank(token.text));
    }
    source.replace_range(span, &kept);
}

/// Replaces each identifier for which `renamed` has another name.
pub fn rename(source: &str, renamed: impl Fn(&str) -> Option<String>) -> String {
    let words = lexer::tokens(source).into_iter().filter(|token| token.kind == Kind::Word);
    let edits = words.filter_map(|token| Some((token.span(), renamed(token.text)?))).collect();
    let mut source = source.to_owned();
    replace_all(&mut source, edits);
    source
}

/// Adds a directive above the code, on a blank line if there is one.
pub fn add_directive(source: &mut String, directive: &str) {
    let code = lexer::code(source).first().map_or(source.len(), |token| token.start);
    erase(source, 0..code, |token| token.kind == Kind::Comment);
    let lines = source[..code].split_inclusive('\n');
    let mut spans = lines.scan(0, |start, line| Some(std::mem::replace(start, *start + line.len())..*start));
    match spans.find(|span| source[span.clone()].trim().is_empty() && source[span.clone()].ends_with('\n')) {
        Some(span) => source.insert_str(span.start, directive),
        None => source.insert_str(0, &format!("{directive}\n")),
    }
}
