//! Code as a row of tokens that mean the same in every language, for comparing one submission with another.

use std::collections::HashSet;

use super::Span;
use super::lexer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word that could be changed for another.
    Name,
    Keyword,
    Number,
    Quoted,
    Symbol,
}

/// Whatever the language, a statement ends with the symbol `;`, and a block lies between `{` and `}`.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// It is empty for a token that only the layout implies.
    pub span: Span,
}

pub struct Keywords(HashSet<&'static str>);

impl Keywords {
    pub fn new(words: &'static str) -> Self {
        Self(words.split_whitespace().collect())
    }

    pub fn kind_of(&self, word: &str) -> Kind {
        if self.0.contains(word) { Kind::Keyword } else { Kind::Name }
    }

    /// A token of C, C++ or Java, unless it is a comment or a directive.
    pub fn token<'a>(&self, token: &lexer::Token<'a>) -> Option<Token<'a>> {
        let kind = match token.kind {
            lexer::Kind::Word => self.kind_of(token.text),
            lexer::Kind::Number => Kind::Number,
            lexer::Kind::Quoted => Kind::Quoted,
            lexer::Kind::Symbol => Kind::Symbol,
            lexer::Kind::Comment | lexer::Kind::Directive => return None,
        };
        Some(Token { kind, text: token.text, span: token.span() })
    }
}

/// The tokens with spaces between them, and with each name in angle brackets.
#[cfg(test)]
pub fn spelt(tokens: &[Token<'_>]) -> String {
    let spelt = |it: &Token<'_>| if it.kind == Kind::Name { format!("<{}>", it.text) } else { it.text.to_owned() };
    tokens.iter().map(spelt).collect::<Vec<_>>().join(" ")
}
