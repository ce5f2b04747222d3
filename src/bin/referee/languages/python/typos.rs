//! Suggests repairs for a typo in Python: its punctuation and indentation, and a name that is misspelt or was not imported.

use std::sync::LazyLock;

use regex::Regex;

use super::syntax;
use crate::source::lexer::margin;
use crate::source::repair::{Error, Repair};
use crate::source::{Span, edit};
use crate::spelling;
use crate::text::pattern;

const MODULES: &str =
    "math sys os re random string time itertools collections functools json csv datetime statistics heapq";
const OF_MATH: &str = "sqrt floor ceil pi factorial gcd log sin cos tan";
const BUILT_IN: &str = "print input int float str len range list dict set tuple sum min max abs round sorted reversed \
    enumerate zip map open True False None";

/// The error's line without its indentation and its comment.
fn code_of(error: &Error<'_>) -> Span {
    static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:[^#"']|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*"#));
    let line = edit::line_span(error.source, error.line);
    let code = CODE.find(&error.source[line.clone()]).map_or("", |found| found.as_str()).trim_end();
    line.start + code.len() - code.trim_start().len()..line.start + code.len()
}

fn tabs_as(error: &Error<'_>, width: usize) -> Vec<Repair> {
    let spaced = |line: &str| margin(line).replace('\t', &" ".repeat(width)) + line.trim_start();
    let source = error.source.split('\n').map(spaced).collect::<Vec<_>>().join("\n");
    let is_mixed = error.says("TabError") || error.says("IndentationError") && source != error.source;
    is_mixed.then(|| error.rewriting(source, "the indentation mixes tabs and spaces")).into_iter().collect()
}

fn indentation(error: &Error<'_>) -> Vec<Repair> {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let before: Vec<_> = error.source.lines().take(error.line - 1).filter(is_code).collect();
    let (line, previous) = (edit::line_span(error.source, error.line), before.last().map_or("", |line| margin(line)));
    let own = margin(&error.source[line.clone()]);
    let levels = if error.says("unexpected indent") {
        vec![previous.to_owned()]
    } else if error.says("expected an indented block") {
        // If the next line stands as this one does, it may belong to the block too.
        let next = error.source.lines().skip(error.line).find(is_code);
        let is_alone = next.is_none_or(|next| margin(next) != own || next.trim_start().starts_with("el"));
        let deeper = next.map(margin).filter(|next| next.len() > previous.len());
        is_alone.then(|| deeper.map_or(format!("{previous}    "), str::to_owned)).into_iter().collect()
    } else if error.says("unindent does not match") {
        let mut near: Vec<_> = before.iter().map(|line| margin(line).to_owned()).collect();
        near.retain(|level| level.len().abs_diff(own.len()) == 1);
        near.sort();
        near.dedup();
        near
    } else {
        Vec::new()
    };
    let span = line.start..line.start + own.len();
    levels
        .iter()
        .map(|level| error.replacing(span.clone(), level, "this line is not indented as its block is"))
        .collect()
}

fn punctuation(error: &Error<'_>) -> Vec<Repair> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(if|elif|else|for|while|def|class|try|except|with)\b"));
    static GROUPING: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-+*/%=(,] *\("));
    static ONE_EQUALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^=<>!])=([^=])"));
    let span = code_of(error);
    let code = &error.source[span.clone()];
    let (body, colon) = code.strip_suffix(':').map_or((code, ""), |body| (body, ":"));
    let (new, cause) = if let Some(rest) = code.strip_prefix("else if") {
        (format!("elif{rest}"), "`else if` should be `elif`")
    } else if let Some(printed) = code.strip_prefix("print").filter(|_| error.says("Missing parentheses")) {
        (format!("print({})", printed.trim()), "`print` needs parentheses")
    } else if error.says("'(' was never closed") && !GROUPING.is_match(code) {
        (format!("{body}){colon}"), "a `)` is missing")
    } else if error.says("unmatched ')'") && body.ends_with("))") && !GROUPING.is_match(code) {
        (format!("{}{colon}", &body[..body.len() - 1]), "there is a `)` too many")
    } else if HEAD.is_match(code) && error.says("'=='") {
        (ONE_EQUALS.replace(code, "$1==$2").into_owned(), "`=` should be `==` in a condition")
    } else if HEAD.is_match(code) && colon.is_empty() {
        (format!("{}:", code.trim_end_matches(';')), "a `:` is missing")
    } else {
        return Vec::new();
    };
    vec![error.replacing(span, &new, cause)]
}

pub fn repairs(error: &Error<'_>) -> Vec<Vec<Repair>> {
    match error.diagnostic.kind.unknown_name() {
        Some(written) => vec![name(error, written).into_iter().collect()],
        None => vec![error.accidents(), tabs_as(error, 4), tabs_as(error, 8), indentation(error), punctuation(error)],
    }
}

/// For a name that is not defined anywhere.
fn name(error: &Error<'_>, written: &str) -> Option<Repair> {
    let names = syntax::names(error.source);
    if names.iter().any(|name| name.is_bound && name.text == written) {
        return None;
    }
    let is_in = |list: &str| list.split_whitespace().any(|name| name == written);
    let bound = names.iter().filter(|name| name.is_bound).map(|name| name.text);
    let (new, cause) = if is_in(MODULES) && error.source.contains(&format!("{written}.")) {
        (format!("__import__('{written}')"), format!("`import {written}` is missing"))
    } else if is_in(OF_MATH) {
        (format!("__import__('math').{written}"), format!("`from math import {written}` is missing"))
    } else {
        let meant = spelling::only_near(written, bound.chain(BUILT_IN.split_whitespace()))?;
        (meant.to_owned(), format!("`{written}` should be `{meant}`"))
    };
    // Before Python 3.12, a field of an f-string cannot hold that string's own quote.
    let quoted = |name: &syntax::Name<'_>| if name.quote == Some('\'') { new.replace('\'', "\"") } else { new.clone() };
    let uses = names.iter().filter(|name| name.text == written).map(|name| (name.span.clone(), quoted(name)));
    Some(error.editing(uses.collect(), cause)).filter(|repair| !repair.edits.is_empty())
}
