//! Splits C, C++ and Java into tokens. It accepts any text, so it also serves files that do not compile.

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Number,
    /// A string or character literal.
    Quoted,
    Comment,
    /// A preprocessor line, up to any comment on it.
    Directive,
    /// `::`, `->`, or any other single character.
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub line: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        self.start..self.end()
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, Kind::Comment | Kind::Directive)
    }
}

fn is_word_part(symbol: char) -> bool {
    symbol.is_alphanumeric() || symbol == '_'
}

/// Up to the first newline that no backslash continues.
fn line_length(rest: &str) -> usize {
    rest.match_indices('\n').map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len())
}

/// A literal that is never closed ends with its line.
fn quoted_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' if !escaped => return at,
            _ if byte == bytes[0] && !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    rest.len()
}

/// The straight quote that `quote` is or stands for, and then the smart ones that stand for it.
pub fn quotes_like(quote: char) -> Option<[char; 3]> {
    [['"', '“', '”'], ['\'', '‘', '’']].into_iter().find(|quotes| quotes.contains(&quote))
}

/// A literal that a smart quote opens ends at any quote of its kind, or else is that quote alone.
fn smart_quoted_length(rest: &str, opening: char) -> usize {
    let quotes = quotes_like(opening).unwrap_or_default();
    let mut escaped = false;
    for (at, symbol) in rest.char_indices().skip(1).take_while(|(_, symbol)| *symbol != '\n') {
        if quotes.contains(&symbol) && !escaped {
            return at + symbol.len_utf8();
        }
        escaped = symbol == '\\' && !escaped;
    }
    opening.len_utf8()
}

fn raw_string_length(rest: &str) -> Option<usize> {
    let open = rest.bytes().take(18).position(|byte| byte == b'(')?;
    let closing = format!("){}\"", &rest[1..open]);
    Some(rest[open..].find(&closing).map_or(rest.len(), |at| open + at + closing.len()))
}

/// Java's, which three quotes open at the end of a line.
fn text_block_length(rest: &str) -> Option<usize> {
    const QUOTES: &str = "\"\"\"";
    let inside = rest.strip_prefix(QUOTES).filter(|it| it.trim_start_matches([' ', '\t', '\r']).starts_with('\n'))?;
    let (end, _) = inside.match_indices(QUOTES).find(|(at, _)| !inside[..*at].ends_with('\\'))?;
    Some(end + 2 * QUOTES.len())
}

fn directive_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut at = 0;
    loop {
        match bytes[at..] {
            [] | [b'\n', ..] | [b'/', b'/' | b'*', ..] => return at,
            [b'"', ..] => at += quoted_length(&rest[at..]),
            [b'\\', b'\n', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn measure(rest: &str, first: char, starts_line: bool) -> (Kind, usize) {
    let run = |part: fn(char) -> bool| rest.find(|symbol| !part(symbol)).unwrap_or(rest.len());
    match first {
        '/' if rest.starts_with("//") => (Kind::Comment, line_length(rest)),
        '/' if rest.starts_with("/*") => (Kind::Comment, rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
        '#' if starts_line => (Kind::Directive, directive_length(rest)),
        '"' | '\'' => (Kind::Quoted, text_block_length(rest).unwrap_or_else(|| quoted_length(rest))),
        '“' | '”' | '‘' | '’' => (Kind::Quoted, smart_quoted_length(rest, first)),
        '0'..='9' => (Kind::Number, run(|symbol| is_word_part(symbol) || symbol == '.' || symbol == '\'')),
        _ if is_word_part(first) => {
            let (word, after) = rest.split_at(run(is_word_part));
            let is_raw = matches!(word, "R" | "LR" | "uR" | "UR" | "u8R") && after.starts_with('"');
            match is_raw.then(|| raw_string_length(after)).flatten() {
                Some(length) => (Kind::Quoted, word.len() + length),
                None => (Kind::Word, word.len()),
            }
        }
        _ if rest.starts_with("::") || rest.starts_with("->") => (Kind::Symbol, 2),
        _ => (Kind::Symbol, first.len_utf8()),
    }
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line = 1;
    let mut starts_line = true;
    while let Some(first) = source[start..].chars().next() {
        if first.is_ascii_whitespace() {
            line += usize::from(first == '\n');
            starts_line |= first == '\n';
            start += 1;
            continue;
        }
        let (kind, length) = measure(&source[start..], first, starts_line);
        let text = &source[start..start + length];
        tokens.push(Token { kind, text, start, line });
        starts_line &= kind == Kind::Comment;
        line += text.matches('\n').count();
        start += length;
    }
    tokens
}

/// The tokens that are neither comments nor directives.
pub fn code(source: &str) -> Vec<Token<'_>> {
    tokens(source).into_iter().filter(Token::is_code).collect()
}

/// The identifiers and keywords of some code.
pub fn words(source: &str) -> Vec<&str> {
    tokens(source).into_iter().filter(|token| token.kind == Kind::Word).map(|token| token.text).collect()
}

/// The text of the token that stands `offset` after the one at `index`, or nothing.
pub fn beside<'a>(tokens: &[Token<'a>], index: usize, offset: isize) -> &'a str {
    tokens.get(index.wrapping_add_signed(offset)).map_or("", |token| token.text)
}

/// A directive's name, and what follows it.
pub fn parts<'a>(token: &Token<'a>) -> Option<(&'a str, &'a str)> {
    let text = token.text.strip_prefix('#').filter(|_| token.kind == Kind::Directive)?.trim_start();
    let (name, rest) = text.split_at(text.find(|symbol: char| !symbol.is_ascii_alphabetic()).unwrap_or(text.len()));
    Some((name, rest.trim()))
}

/// Spaces in place of `text`, as long as it and with its newlines.
pub fn blank(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

/// The source with what `#if 0` switches off blanked.
pub fn without_disabled_code(source: &str) -> String {
    let mut kept = source.to_owned();
    let mut disabled: Option<(usize, usize)> = None;
    for token in tokens(source) {
        disabled = match (parts(&token), disabled) {
            (Some(("if", "0")), None) => Some((token.end(), 0)),
            (Some(("if" | "ifdef" | "ifndef", _)), Some((start, depth))) => Some((start, depth + 1)),
            (Some(("endif" | "else" | "elif", _)), Some((start, 0))) => {
                kept.replace_range(start..token.start, &blank(&source[start..token.start]));
                None
            }
            (Some(("endif", _)), Some((start, depth))) => Some((start, depth - 1)),
            (_, unchanged) => unchanged,
        };
    }
    kept
}

/// How many more of `opening` than of `closing` some tokens have.
pub fn excess(tokens: &[Token<'_>], opening: &str, closing: &str) -> isize {
    tokens.iter().map(|token| isize::from(token.text == opening) - isize::from(token.text == closing)).sum()
}

/// The place of the token that closes the bracket at `open`.
pub fn closing(tokens: &[Token<'_>], open: usize, closer: &str) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        depth += excess(&tokens[index..=index], tokens[open].text, closer);
        depth == 0
    })
}

/// The places of the brackets that are still open after some tokens, the outermost first.
pub fn still_open(tokens: &[Token<'_>], opening: &str, closing: &str) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.text == opening {
            open.push(index);
        } else if token.text == closing {
            open.pop();
        }
    }
    open
}

/// The width of a line's indentation.
pub fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| b" \t".contains(byte)).map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}

/// The white space with which a line begins.
pub fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

pub fn defines_main(source: &str) -> bool {
    code(source).windows(3).any(|at| matches!(at[0].text, "int" | "void") && at[1].text == "main" && at[2].text == "(")
}

/// The tokens on one line, with a space wherever the source had a gap.
pub fn join(tokens: &[Token<'_>]) -> String {
    let mut joined = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0 && tokens[index - 1].end() < token.start {
            joined.push(' ');
        }
        joined.push_str(&token.text.replace('\n', " "));
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn comments_and_strings_hide_what_is_inside_them() {
        let source = "#include \"a//b\" // c\nx = \"/* \\\" */\" + R\"(\")\" /* \"\n */ '\\''";
        let texts: Vec<_> = tokens(source).iter().map(|token| token.text).collect();
        let expected =
            ["#include \"a//b\" ", "// c", "x", "=", "\"/* \\\" */\"", "+", "R\"(\")\"", "/* \"\n */", "'\\''"];
        assert_eq!(texts, expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_is_lost(source in "[R\"'()/*#\\\\\n é1a:>-]{0,60}") {
            let kept: String = tokens(&source).iter().map(|token| token.text).collect();
            prop_assert_eq!(kept.replace([' ', '\n'], ""), source.replace([' ', '\n'], ""));
        }
    }
}
