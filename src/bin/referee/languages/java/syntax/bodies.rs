//! Finds the methods of a file from its tokens, since a parser loses its way at an error.

use crate::source::Span;
use crate::source::lexer::{self, Kind, Token};

const NO_NAMES: [&str; 10] = ["if", "for", "while", "switch", "catch", "synchronized", "try", "return", "new", "else"];

/// A method or a constructor that has a body.
#[derive(Debug, PartialEq)]
pub struct Method<'a> {
    pub name: &'a str,
    /// From its first modifier to its body.
    pub heading: Span,
    /// With its braces, as far as it has them.
    pub body: Span,
    pub is_balanced: bool,
}

/// The place of the brace that opens the body, if a heading has its name at `at`.
fn opening(tokens: &[Token<'_>], at: usize) -> Option<usize> {
    let (before, name) = (tokens.get(at.checked_sub(1)?)?, tokens[at]);
    let follows_a_type =
        before.kind == Kind::Word && !["new", "record"].contains(&before.text) || [">", "]"].contains(&before.text);
    let may_be_constructor = [";", "{", "}"].contains(&before.text) && name.text.starts_with(char::is_uppercase);
    if name.kind != Kind::Word
        || NO_NAMES.contains(&name.text)
        || tokens.get(at + 1)?.text != "("
        || !(follows_a_type || may_be_constructor)
    {
        return None;
    }
    let end = at + tokens[at..].iter().position(|token| ["{", ";", "=", "}"].contains(&token.text))?;
    (tokens[end].text == "{").then_some(end)
}

/// The place of a body's last token. Where the file's braces do not match, the indentation says which that is.
fn closing(tokens: &[Token<'_>], name: usize, open: usize, indents: Option<&[usize]>) -> usize {
    let Some(indents) = indents else { return lexer::closing(tokens, open, "}").unwrap_or(tokens.len() - 1) };
    let margin = indents[tokens[name].line - 1];
    let is_outside = |at: &usize| tokens[*at].line > tokens[at - 1].line && indents[tokens[*at].line - 1] <= margin;
    let next = (open + 1..tokens.len()).find(is_outside).unwrap_or(tokens.len());
    let is_its_brace = tokens.get(next).is_some_and(|it| it.text == "}" && indents[it.line - 1] == margin);
    if is_its_brace { next } else { next - 1 }
}

/// Those of anonymous and local classes count as part of the method around them.
pub fn methods(source: &str) -> Vec<Method<'_>> {
    let tokens = lexer::code(source);
    let indents: Vec<usize> = source.split('\n').map(lexer::indent).collect();
    let indents = Some(&indents[..]).filter(|_| lexer::excess(&tokens, "{", "}") != 0);
    let mut found = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        if let Some(open) = opening(&tokens, at) {
            let close = closing(&tokens, at, open, indents);
            let first =
                tokens[..at].iter().rposition(|token| [";", "{", "}"].contains(&token.text)).map_or(0, |it| it + 1);
            found.push(Method {
                name: tokens[at].text,
                heading: tokens[first].start..tokens[open].start,
                body: tokens[open].start..tokens[close].end(),
                is_balanced: lexer::excess(&tokens[open..=close], "{", "}") == 0,
            });
            at = close;
        }
        at += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_found_by_its_braces_or_else_by_its_indentation() {
        let whole = "class A {\n  A() { f(); }\n  int f() throws E {\n    if (a) {\n      new B() { void g() {} };\n    }\n  }\n  void h() {\n  }\n}\n";
        for (source, is_balanced) in [(whole.to_owned(), true), (whole.replace("    }\n", ""), false)] {
            let found = methods(&source);
            assert_eq!(found.iter().map(|it| it.name).collect::<Vec<_>>(), ["A", "f", "h"]);
            assert_eq!(found[1].is_balanced, is_balanced);
            assert!(source[found[1].body.end..].starts_with("\n  void h"));
            assert_eq!(&source[found[1].heading.clone()], "int f() throws E ");
        }
    }
}
