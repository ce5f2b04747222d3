//! Limits on the shape of a source file, far above what students send, so that analysing one stays quick.

use crate::cpp::lexer::{self, Kind};

const DEEPEST_NESTING: usize = 200;
const MOST_TOKENS: usize = 20_000;

/// The limit that a file is past, if any, to follow its name.
pub fn excess(source: &str) -> Option<String> {
    let mut depth = 0_usize;
    let tokens = lexer::tokens(source);
    for token in &tokens {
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
    let code = tokens.iter().filter(|token| token.kind != Kind::Comment).count();
    (code > MOST_TOKENS).then(|| format!("has more code than the limit of {MOST_TOKENS} tokens"))
}
