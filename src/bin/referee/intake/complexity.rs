//! Limits on the shape of a source file, far above what students send, so that analysing one stays quick.

use crate::languages::cpp::syntax::lexer::{self, Kind};

const DEEPEST_NESTING: usize = 200;
const MOST_TOKENS: usize = 10_000;
const MOST_FUNCTIONS: usize = 200;

/// The limit that a file is past, if any, to follow its name.
pub fn excess(source: &str) -> Option<String> {
    let (mut depth, mut functions) = (0_usize, 0);
    let tokens = lexer::tokens(source);
    for (index, token) in tokens.iter().enumerate() {
        let follows_name = || {
            index > 1
                && tokens[index - 1].kind == Kind::Word
                && (tokens[index - 2].kind == Kind::Word || tokens[index - 2].text == "::")
        };
        functions += usize::from(
            token.text == "("
                && depth <= 1
                && follows_name()
                && !matches!(tokens[index - 2].text, "return" | "else")
                && (depth == 0 || tokens[index - 2].text != "::"),
        );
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
