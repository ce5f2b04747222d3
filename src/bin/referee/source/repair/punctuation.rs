//! Repairs a semicolon or a parenthesis.

use super::{Error, Repair};
use crate::source::lexer::{self, Kind, Token};

const HEADS: [&str; 4] = ["if", "while", "for", "switch"];

/// The indices of the tokens on the error's line and on the line of code before it.
pub fn nearby(tokens: &[Token<'_>], line: usize) -> Vec<usize> {
    let previous = tokens.iter().map(|token| token.line).filter(|&other| other < line).max();
    (0..tokens.len()).filter(|&at| tokens[at].line == line || Some(tokens[at].line) == previous).collect()
}

fn follows(tokens: &[Token<'_>], at: usize, words: &[&str]) -> bool {
    words.contains(&lexer::beside(tokens, at, -1))
}

/// Whether a token closes the condition of an `if` or a loop, where a semicolon would cut off the body.
fn ends_a_head(tokens: &[Token<'_>], at: usize) -> bool {
    let opening = lexer::still_open(&tokens[..at], "(", ")").pop();
    let is_head = |opening: usize| {
        follows(tokens, opening, &HEADS)
            && !(follows(tokens, opening, &["while"]) && follows(tokens, opening - 1, &["}"]))
    };
    tokens[at].text == "else" || tokens[at].text == ")" && opening.is_some_and(is_head)
}

pub fn semicolon(error: &Error<'_>) -> Vec<Repair> {
    if !error.says("expected") && !error.says("not a statement") {
        return Vec::new();
    }
    let tokens = lexer::code(error.source);
    let mut repairs = Vec::new();
    for at in nearby(&tokens, error.line) {
        let token = tokens[at];
        let next = tokens.get(at + 1);
        let ends_its_line = next.is_none_or(|next| next.line > token.line);
        let is_before_named =
            next.is_some_and(|next| next.text == "}" || error.says(&format!("before '{}'", next.text)));
        let open = lexer::still_open(&tokens[..=at], "(", ")");
        let is_in_for = open.last().is_some_and(|&opening| follows(&tokens, opening, &["for"]));
        if matches!(token.text, ":" | ",") && (ends_its_line && open.is_empty() || is_in_for) {
            repairs.push(error.replacing(token.span(), ";", format!("`{}` should be `;`", token.text)));
        }
        let may_end = token.kind != Kind::Symbol || matches!(token.text, ")" | "]" | "}" | "+" | "-");
        if may_end && (ends_its_line || is_before_named) && (open.is_empty() || is_in_for) && !ends_a_head(&tokens, at)
        {
            repairs.push(error.replacing(token.end()..token.end(), ";", "a `;` is missing"));
        }
    }
    repairs
}

/// For a `;` between the head of a function and its body.
pub fn before_a_body(error: &Error<'_>) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let is_stray = |&at: &usize| {
        follows(&tokens, at, &[";"]) && tokens[at].text == "{" && lexer::excess(&tokens[..at], "{", "}") == 0
    };
    let near = (0..tokens.len()).filter(|&at| tokens[at].line.abs_diff(error.line) <= 1);
    near.filter(is_stray).map(|at| error.replacing(tokens[at - 1].span(), "", "there is a `;` too many")).collect()
}

/// For a `)` that is missing from the end of a call or a condition, or one too many there.
pub fn parenthesis(error: &Error<'_>) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let mut repairs = Vec::new();
    for at in nearby(&tokens, error.line) {
        let token = tokens[at];
        let next = tokens.get(at + 1);
        let line: Vec<_> = (0..tokens.len()).filter(|&other| tokens[other].line == token.line).collect();
        let excess = lexer::excess(&tokens[line[0]..][..line.len()], "(", ")");
        let is_last = next.is_none_or(|next| next.line > token.line || matches!(next.text, ";" | "{"));
        if !is_last || matches!(token.text, ";" | "{" | "}") {
            continue;
        }
        // In a sum with brackets, the missing one could belong anywhere.
        let is_grouping =
            |&other: &usize| tokens[other].text == "(" && other > 0 && tokens[other - 1].kind != Kind::Word;
        let is_condition = line.iter().any(|&other| HEADS.contains(&tokens[other].text));
        if line.iter().any(is_grouping) && !is_condition {
            continue;
        }
        if excess == 1 && (error.says("')'") || is_condition && error.says("expected")) {
            repairs.push(error.replacing(token.end()..token.end(), ")", "a `)` is missing"));
        } else if excess == -1 && token.text == ")" && follows(&tokens, at, &[")"]) {
            repairs.push(error.replacing(token.span(), "", "there is a `)` too many"));
        }
    }
    repairs
}
