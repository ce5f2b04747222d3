//! The tokens by which Python is compared. Any text has them, and they take far less time than a syntax tree.

use std::sync::LazyLock;

use crate::source::lexer::indent;
use crate::source::tokens::{Keywords, Kind, Token};

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    Keywords::new(
        "False None True and as assert async await break class continue def del elif else except finally for from \
         global if import in is lambda nonlocal not or pass raise return try while with yield",
    )
});

/// A short text that is never closed ends with its line.
fn quoted_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let quote = if bytes.starts_with(&[bytes[0]; 3]) { &bytes[..3] } else { &bytes[..1] };
    let mut at = quote.len();
    while at < bytes.len() {
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return at,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

/// A comment, a space and a backslash that continues its line have no kind.
fn measure(rest: &str, first: char) -> (Option<Kind>, usize) {
    let is_word_part = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let up_to = |end: Option<usize>| end.unwrap_or(rest.len());
    match first {
        '#' => (None, up_to(rest.find('\n'))),
        '\\' if rest.starts_with("\\\n") => (None, 2),
        '"' | '\'' => (Some(Kind::Quoted), quoted_length(rest)),
        '0'..='9' => (Some(Kind::Number), up_to(rest.find(|symbol| !is_word_part(symbol) && symbol != '.'))),
        _ if is_word_part(first) => {
            let (word, after) = rest.split_at(up_to(rest.find(|symbol| !is_word_part(symbol))));
            if word.len() <= 2 && after.starts_with(['"', '\'']) && word.chars().all(|it| "rRbBfFuU".contains(it)) {
                (Some(Kind::Quoted), word.len() + quoted_length(after))
            } else {
                (Some(KEYWORDS.kind_of(word)), word.len())
            }
        }
        _ => (Some(Kind::Symbol).filter(|_| !first.is_whitespace()), first.len_utf8()),
    }
}

/// A line goes on while a bracket is open, but not into the next definition.
fn logical_lines(source: &str) -> Vec<Vec<Token<'_>>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let (kind, length) = measure(&source[start..], first);
        let text = &source[start..start + length];
        match text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            "def" => depth = 0,
            "\n" if depth == 0 && !line.is_empty() => lines.push(std::mem::take(&mut line)),
            _ => {}
        }
        line.extend(kind.map(|kind| Token { kind, text, span: start..start + length }));
        start += length;
    }
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    lines
}

/// Imports and docstrings are left out.
pub fn of(source: &str) -> Vec<Token<'_>> {
    let is_left_out =
        |line: &[Token<'_>]| matches!(line[0].text, "import" | "from") || line.iter().all(|it| it.kind == Kind::Quoted);
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let imply = |tokens: &mut Vec<Token<'_>>, text: &'static str| {
        let end = tokens.last().map_or(0, |last| last.span.end);
        tokens.push(Token { kind: Kind::Symbol, text, span: end..end });
    };
    let mut margins = Vec::new();
    for mut line in logical_lines(source).into_iter().filter(|line| !is_left_out(line)) {
        let margin = indent(source[..line[0].span.start].rsplit('\n').next().unwrap_or_default());
        while margins.pop_if(|opened_at| margin <= *opened_at).is_some() {
            imply(&mut tokens, "}");
        }
        let colon = line.pop_if(|last| last.text == ":");
        tokens.append(&mut line);
        match colon {
            Some(colon) => {
                margins.push(margin);
                tokens.push(Token { text: "{", ..colon });
            }
            None => imply(&mut tokens, ";"),
        }
    }
    for _ in margins {
        imply(&mut tokens, "}");
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tokens::spelt;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn layout_becomes_blocks_and_ends_of_statements() {
        let source = "import os\ndef f(a,\n b):\n  '''It's\n  # why'''\n  if a:  # no\n\treturn f'{b}\\'#'\n\n  b = \\\n1.5\nf()";
        let expected = "def <f> ( <a> , <b> ) { if <a> { return f'{b}\\'#' ; } <b> = 1.5 ; } <f> ( ) ;";
        assert_eq!(spelt(&of(source)), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_tokens_of_any_text_are_in_order_and_within_it(source in "[rf\"'():#\\\\\n é1.]{0,60}") {
            let tokens = of(&source);
            prop_assert!(tokens.iter().all(|token| source.get(token.span.clone()).is_some()));
            prop_assert!(tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        }
    }
}
