//! Changes to a scratch copy of a source file. They keep its line numbers.

use super::Span;

/// Puts `new`, which is one line, in place of `span`.
pub fn replace(source: &mut String, span: Span, new: &str) {
    if let Some(old) = source.get(span.clone()) {
        let newlines = "\n".repeat(old.matches('\n').count());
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
