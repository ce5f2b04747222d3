//! Changes to a scratch copy of a source file. They keep its line numbers.

use super::lexer::{self, Kind, blank};
use super::{Sources, Span};

/// New text for a span of a file.
#[derive(Clone, PartialEq)]
pub struct Edit {
    file: String,
    span: Span,
    new: String,
}

impl Edit {
    pub fn new(file: &str, span: Span, new: impl Into<String>) -> Self {
        Self { file: file.to_owned(), span, new: new.into() }
    }

    pub fn insert(file: &str, at: usize, new: impl Into<String>) -> Self {
        Self::new(file, at..at, new)
    }
}

/// A copy of the sources with the edits, whose spans all refer to the sources as they are now.
pub fn applied(sources: &Sources, edits: &[Edit]) -> Sources {
    let mut edited = sources.clone();
    for (file, source) in &mut edited {
        let own = edits.iter().filter(|edit| edit.file == *file);
        replace_all(source, own.map(|edit| (edit.span.clone(), edit.new.clone())).collect());
    }
    edited
}

/// Puts `new`, which has no more lines than it, in place of `span`.
pub fn replace(source: &mut String, span: Span, new: &str) {
    if let Some(old) = source.get(span.clone()) {
        let newlines = "\n".repeat(old.matches('\n').count().saturating_sub(new.matches('\n').count()));
        source.replace_range(span, &format!("{new}{newlines}"));
    }
}

/// Applies replacements whose spans all refer to `source` as it is now. One that overlaps a later one is dropped.
pub fn replace_all(source: &mut String, mut edits: Vec<(Span, String)>) {
    edits.sort_by_key(|(span, _)| std::cmp::Reverse((span.start, span.end)));
    let mut untouched = source.len();
    for (span, new) in edits {
        if span.end <= untouched {
            untouched = span.start;
            replace(source, span, &new);
        }
    }
}

/// The bytes of a line, counted from 1, without its newline.
pub fn line_span(source: &str, line: usize) -> Span {
    let start: usize = source.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    start..source[start..].find('\n').map_or(source.len(), |length| start + length)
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
