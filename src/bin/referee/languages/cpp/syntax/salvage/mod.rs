//! Finds the functions of a file whose syntax is broken.
//!
//! With one `}` missing, the syntax tree merges every later function into that one, and the compiler
//! points at the next. But a function's head cannot be mistaken for a statement, so heads are found
//! from tokens alone, and indentation tells where each function was meant to end.

mod class;

use super::{Signature, signature};
use crate::source::lexer::{self, Kind, Token};
use crate::source::{Span, edit};
pub use class::{class_gaps, declaration_on};

/// A function's definition, as far as tokens can tell.
#[derive(Clone, Debug)]
pub struct Extent {
    pub signature: Signature,
    pub span: Span,
    /// What follows the signature: initialisers and the body.
    pub code: Span,
    /// From `{` to `}`, if the braces match.
    pub body: Option<Span>,
}

const STATEMENT_WORDS: [&str; 14] = [
    "if", "else", "for", "while", "do", "switch", "case", "return", "new", "delete", "throw", "catch", "sizeof",
    "class",
];

struct File<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    is_balanced: bool,
}

/// Indices of a head's tokens.
struct Head {
    first: usize,
    /// The `(` of the parameter list.
    open: usize,
    /// The first token after the signature.
    code: usize,
}

fn excess(tokens: &[Token<'_>]) -> isize {
    lexer::excess(tokens, "{", "}")
}

impl<'a> File<'a> {
    fn new(source: &'a str) -> Self {
        let tokens = lexer::code(source);
        Self { source, is_balanced: excess(&tokens) == 0, tokens }
    }

    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.tokens[index - 1].line < self.tokens[index].line
    }

    /// The indentation of the line that a token is on.
    fn indent(&self, index: usize) -> usize {
        lexer::indent(self.source[..self.tokens[index].start].rsplit('\n').next().unwrap_or(""))
    }

    fn head_at(&self, first: usize) -> Option<Head> {
        let before = |back: isize| lexer::beside(&self.tokens, first, -back);
        if !self.starts_line(first)
            || (before(1) == "," && self.indent(first) > 0)
            || (before(1) == ":" && matches!(before(2), ")" | "noexcept"))
        {
            return None;
        }
        let in_type = |token: &&Token<'_>| match token.kind {
            Kind::Word => !STATEMENT_WORDS.contains(&token.text),
            _ => matches!(token.text, "::" | "&" | "*" | "<" | ">" | "~" | "[" | "]"),
        };
        let mut depth = 0;
        let in_head = |token: &&Token<'_>| {
            depth += i32::from(token.text == "<") - i32::from(token.text == ">");
            in_type(token) || depth > 0 && (matches!(token.text, "," | "class") || token.kind == Kind::Number)
        };
        let mut open = first + self.tokens[first..].iter().take(60).take_while(in_head).count();
        if let Some(word) = (first..open).find(|&index| self.text(index) == "operator") {
            open = (word + 2..word + 5).find(|&index| self.text(index) == "(")?;
        }
        let name = signature::name_start(&self.tokens, open).filter(|&name| name >= first && self.text(open) == "(")?;
        let near = &self.tokens[..self.tokens.len().min(open + 200)];
        let close = lexer::closing(near, open, ")").filter(|&close| (open..close).all(|index| self.text(index) != ";"));
        let mut code = close.unwrap_or(open) + 1;
        while matches!(self.text(code), "const" | "noexcept" | "override" | "final") {
            code += 1;
        }
        if self.text(code) == "->" {
            code += 1 + self.tokens[code + 1..].iter().take_while(in_type).count();
        }
        let opens_body = close.is_some() && matches!(self.text(code), "{" | ":");
        let is_qualified = name >= first + 2 && self.text(name - 1) == "::" && self.text(name - 2) != "std";
        let is_typed = is_qualified && (name > first + 2 || self.text(name) == self.text(name - 2));
        (opens_body || (is_typed && self.indent(first) == 0)).then_some(Head { first, open, code })
    }

    fn heads(&self) -> Vec<Head> {
        let mut heads: Vec<Head> = Vec::new();
        for index in 0..self.tokens.len() {
            if heads.last().is_none_or(|last| index >= last.code) {
                heads.extend(self.head_at(index));
            }
        }
        heads
    }

    /// The braces of the body, if they match and the closing one stands where a function's would.
    fn sound_body(&self, head: &Head, limit: usize) -> Option<(usize, usize)> {
        let opens = |&index: &usize| {
            self.text(index) == "{" && (index == head.code || matches!(self.text(index - 1), ")" | "}"))
        };
        let open = (head.code..limit).take_while(|&index| self.text(index) != ";").find(opens)?;
        let close = lexer::closing(&self.tokens[..limit], open, "}");
        let close = close.filter(|_| matches!(self.text(head.code), "{" | ":"))?;
        let ends_class = self.text(close + 1) == ";" && !self.starts_line(open + 1);
        let in_line = self.is_balanced
            || self.tokens[open].line == self.tokens[close].line
            || (self.indent(close) == self.indent(head.first) && !ends_class);
        in_line.then_some((open, close))
    }

    /// The last token of a function whose braces do not tell.
    fn likely_end(&self, head: &Head, limit: usize) -> usize {
        let own = self.indent(head.first);
        let mut line_starts = (head.code..limit).filter(|&index| self.starts_line(index));
        let is_last_brace =
            |&index: &usize| self.text(index) == "}" && self.indent(index) == own && self.text(index + 1) != ";";
        let is_outside = |&index: &usize| {
            self.indent(index) < own || (self.indent(index) == own && !matches!(self.text(index), "{" | ":"))
        };
        let is_indented = line_starts.clone().any(|index| self.indent(index) > own);
        let brace = if is_indented {
            line_starts.clone().find(is_last_brace)
        } else {
            line_starts.clone().rfind(is_last_brace)
        };
        brace.unwrap_or_else(|| line_starts.find(is_outside).unwrap_or(limit) - 1)
    }
}

pub fn extents(source: &str) -> Vec<Extent> {
    let file = File::new(source);
    let heads = file.heads();
    let extent = |(index, head): (usize, &Head)| {
        let limit = heads.get(index + 1).map_or(file.tokens.len(), |next| next.first);
        let body = file.sound_body(head, limit);
        let last = &file.tokens[body.map_or_else(|| file.likely_end(head, limit), |(_, close)| close)];
        Some(Extent {
            signature: Signature::at(&file.tokens, head.open)?,
            span: file.tokens[head.first].start..last.end(),
            code: file.tokens[head.code - 1].end().min(last.end())..last.end(),
            body: body.map(|(open, _)| file.tokens[open].start..last.end()),
        })
    };
    heads.iter().enumerate().filter_map(extent).collect()
}

/// How many more `{` than `}` the code has.
pub fn open_braces(source: &str) -> isize {
    excess(&lexer::code(source))
}

/// The functions whose braces are the reason why those of the file do not match.
pub fn unbalanced(source: &str) -> Vec<Extent> {
    let sign = open_braces(source).signum();
    let is_cause =
        |extent: &Extent| extent.body.is_none() && open_braces(&source[extent.span.clone()]).signum() == sign;
    if sign == 0 { Vec::new() } else { extents(source).into_iter().filter(is_cause).collect() }
}

/// The source with the code of each function blanked, so that no mistake in one misleads the parser.
/// Comments, lines and offsets stay.
pub fn hollow(source: &str) -> String {
    let mut hollowed = source.to_owned();
    let broken: Vec<Span> = unbalanced(source).into_iter().map(|extent| extent.span).collect();
    for extent in extents(source) {
        let rest = &source[extent.code.clone()];
        let stray_semicolon = rest.starts_with(';') && rest.ends_with('}');
        if extent.body.is_none() && !broken.contains(&extent.span) && !stray_semicolon {
            continue;
        }
        edit::erase(&mut hollowed, extent.code.clone(), |token| token.is_code());
        let open = extent.body.map_or(extent.code.start, |body| body.start);
        for (at, brace) in [(open, "{"), (extent.code.end - 1, "}")] {
            if matches!(hollowed.get(at..=at), Some(" ")) {
                hollowed.replace_range(at..=at, brace);
            }
        }
    }
    hollowed
}

/// The source as the parser should see it when it has errors. Lines and offsets stay.
pub fn parseable(source: &str) -> String {
    let mut text = hollow(source);
    for (at, missing) in class_gaps(&text) {
        // There is no room to insert, so the nearest blank after the gap is overwritten.
        let next = lexer::code(&text[at..]).first().map_or(text.len(), |token| at + token.start);
        edit::erase(&mut text, at..next, |token| token.kind == Kind::Comment);
        if let Some(room) =
            text[at..next].find(&" ".repeat(missing.len())).filter(|room| !text[at..at + room].contains('#'))
        {
            text.replace_range(at + room..at + room + missing.len(), missing);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn the_function_that_lacks_a_brace_is_found_and_not_the_next() {
        let source = "int A::f() {\n  if (x) {\n    y();\n  return 1;\n}\n\nA::A()\n  : x(1) {}\nvoid g() {\n}\n";
        let names = |extents: Vec<Extent>| extents.into_iter().map(|extent| extent.signature.name).collect::<Vec<_>>();
        assert_eq!(names(extents(source)), ["f", "A", "g"]);
        assert_eq!(names(unbalanced(source)), ["f"]);
        assert_eq!(open_braces(&hollow(source)), 0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_keeps_its_offsets(source in r#"(class A|public|int A::f\(|A::A|[(){};:"é\n ]|\n  |->|const|//|x|operator|=){0,30}"#) {
            let parseable = parseable(&source);
            prop_assert_eq!((parseable.len(), parseable.lines().count()), (source.len(), source.lines().count()));
        }
    }
}
