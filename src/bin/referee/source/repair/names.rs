//! Repairs a name that is misspelt, or that was never declared.

use std::sync::LazyLock;

use regex::Regex;

use super::{Error, Repair};
use crate::source::lexer::{self, Kind, Token};
use crate::spelling;
use crate::text::pattern;

const KEYWORDS: [&str; 14] = [
    "if",
    "else",
    "for",
    "while",
    "switch",
    "return",
    "else if",
    "class",
    "struct",
    "public",
    "protected",
    "private",
    "const",
    "static",
];

fn renaming_among(error: &Error<'_>, tokens: &[Token<'_>], written: &str, meant: &str) -> Repair {
    let uses = tokens.iter().filter(|token| token.text == written).map(|token| (token.span(), meant.to_owned()));
    error.editing(uses.collect(), format!("`{written}` should be `{meant}`"))
}

/// Changes a name in all of the error's file.
pub fn renaming(error: &Error<'_>, line: usize, written: &str, meant: &str) -> Repair {
    Repair { line, ..renaming_among(error, &lexer::code(error.source), written, meant) }
}

pub fn words<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text)
}

/// The type that the first use of an undeclared variable shows it to have.
fn evident_type(tokens: &[Token<'_>], at: usize) -> Option<&'static str> {
    static CONVERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"%\d*([a-z]+)"));
    let text = |offset: isize| lexer::beside(tokens, at, offset);
    let is_counter = text(-2) == "for" && text(-1) == "(" && text(1) == "=" && !text(2).contains('.');
    if is_counter {
        return Some("int");
    }
    let call = tokens[..at].iter().rposition(|token| matches!(token.text, "scanf" | ";"))?;
    let format = tokens.get(call + 2).filter(|_| tokens[call].text == "scanf" && text(-1) == "&" && text(1) != "[")?;
    let place = tokens[call..at].iter().filter(|token| token.text == ",").count().checked_sub(1)?;
    let conversion = CONVERSION.captures_iter(format.text).nth(place)?;
    [("d", "int"), ("f", "float"), ("lf", "double"), ("c", "char"), ("ld", "long"), ("lld", "long long")]
        .into_iter()
        .find_map(|(letters, kind)| (letters == &conversion[1]).then_some(kind))
}

/// The body of the function around a token, from its brace on. A Java method is inside a class.
fn body_around<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> Option<&'t [Token<'a>]> {
    let is_body = |&index: &usize| {
        let head = tokens[..index].iter().rev().take_while(|token| !matches!(token.text, ";" | "{" | "}"));
        head.into_iter().any(|token| token.text == ")")
    };
    let open = lexer::still_open(&tokens[..at], "{", "}").into_iter().find(is_body)?;
    Some(&tokens[open..=lexer::closing(tokens, open, "}").unwrap_or(tokens.len() - 1)])
}

/// For a name that the compiler does not know. `library` has the names that a first course takes from the language.
pub fn unknown(error: &Error<'_>, name: &str, library: &str, is_read: fn(&str) -> bool) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let read = error.sources.iter().filter(|(file, _)| is_read(file));
    let known = read.flat_map(|(_, source)| lexer::words(source)).chain(library.split_whitespace());
    let near = spelling::near(name, known);
    // A variable that is declared and never used is what was meant.
    let has_unused = near.iter().any(|meant| words(&tokens).filter(|word| word == meant).count() == 1);
    let at = tokens.iter().position(|token| token.text == name && token.line == error.line);
    let body = at.and_then(|at| body_around(&tokens, at));
    if let Some((kind, body)) = at.and_then(|at| evident_type(&tokens, at)).zip(body)
        && !has_unused
    {
        let cause = format!("`{name}` is not declared; it was taken to be of type {kind}");
        return vec![error.editing(vec![(body[0].end()..body[0].end(), format!(" {kind} {name};"))], cause)];
    }
    // Another function may have a variable of this name, which must keep it.
    let is_type = |token: &Token<'_>| token.kind == Kind::Word && token.text != "return" || "*&>".contains(token.text);
    let is_declared = tokens.windows(2).any(|pair| pair[1].text == name && is_type(&pair[0]));
    let scope = body.filter(|_| is_declared).unwrap_or(&tokens);
    near.into_iter().map(|meant| renaming_among(error, scope, name, meant)).collect()
}

/// For a keyword with a capital, such as `If`, which reads as a name.
pub fn keyword(error: &Error<'_>) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let nearby = tokens.iter().filter(|token| (error.line.saturating_sub(1)..=error.line).contains(&token.line));
    let meant = |token: &Token<'_>| {
        let is_meant =
            |keyword: &&str| *keyword != token.text && keyword.replace(' ', "").eq_ignore_ascii_case(token.text);
        KEYWORDS.into_iter().find(is_meant).map(|keyword| renaming(error, token.line, token.text, keyword))
    };
    nearby.filter_map(meant).take(1).collect()
}
