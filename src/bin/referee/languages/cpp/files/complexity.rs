//! Limits on the shape of a source file, far above what students send, so that analysing one stays quick.

use crate::source::lexer::{self, Kind, Token};

const DEEPEST_NESTING: usize = 200;
const MOST_TOKENS: usize = 10_000;
const MOST_FUNCTIONS: usize = 200;

/// Whether the last of `tokens` looks like the `(` of a function's declaration, inside `depth` brackets.
fn opens_parameters(tokens: &[Token<'_>], depth: usize) -> bool {
    let [.., before, name, last] = tokens else { return false };
    let follows_type = before.kind == Kind::Word && !matches!(before.text, "return" | "else");
    let follows_class = before.text == "::" && depth == 0;
    last.text == "(" && depth <= 1 && name.kind == Kind::Word && (follows_type || follows_class)
}

/// The limit that a file is past, if any, to follow its name.
pub fn excess(source: &str) -> Option<String> {
    let tokens = lexer::tokens(source);
    let mut depth = 0_usize;
    let mut functions = 0;
    for (index, token) in tokens.iter().enumerate() {
        if opens_parameters(&tokens[..=index], depth) {
            functions += 1;
        }
        let directive = if token.kind == Kind::Directive { token.text[1..].trim_start() } else { "" };
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if directive.starts_with("if") => depth += 1,
            _ if directive.starts_with("endif") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST_NESTING {
            return Some(format!("is nested deeper than the limit of {DEEPEST_NESTING} levels on line {}", token.line));
        }
    }
    if functions > MOST_FUNCTIONS {
        return Some(format!("has more than the limit of {MOST_FUNCTIONS} functions"));
    }
    let code = tokens.iter().filter(|token| token.kind != Kind::Comment).count();
    (code > MOST_TOKENS).then(|| format!("has more code than the limit of {MOST_TOKENS} tokens"))
}
