//! What a file's directives say.

use std::collections::BTreeSet;

pub use crate::source::lexer::parts;
use crate::source::lexer::{self, Kind};
use crate::source::paths::{self, file_name};
use crate::source::{Sources, Span};

pub struct Include<'a> {
    /// Without its quotes or angle brackets. Empty when a macro names it.
    pub target: &'a str,
    pub is_angled: bool,
    pub span: Span,
    pub line: usize,
}

pub fn includes(source: &str) -> Vec<Include<'_>> {
    let mut found = Vec::new();
    for token in lexer::tokens(source) {
        if let Some(("include", rest)) = parts(&token) {
            let target = rest.strip_prefix(['"', '<']).and_then(|rest| rest.split(['"', '>']).next()).unwrap_or("");
            found.push(Include { target, is_angled: rest.starts_with('<'), span: token.span(), line: token.line });
        }
    }
    found
}

/// The directive with which `file` includes `header`.
pub fn include_of(file: &str, header: &str) -> String {
    format!("#include \"{}\"", paths::relative(file, header))
}

/// `unit` and those of `sources` that it may include, directly or not.
pub fn reachable<'a>(sources: &'a Sources, unit: &'a str) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::from([unit]);
    let mut unread = vec![unit];
    while let Some(file) = unread.pop() {
        for include in sources.get(file).map(|text| includes(text)).unwrap_or_default() {
            // Which folder is meant is for the compiler to say.
            let named = |name: &&str| include.target.is_empty() || file_name(include.target) == file_name(name);
            unread.extend(sources.keys().map(String::as_str).filter(named).filter(|name| found.insert(name)));
        }
    }
    found
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard<'a> {
    PragmaOnce,
    Macro(&'a str),
}

/// The guard that covers all of a header's code, if it has one that works.
pub fn guard(source: &str) -> Option<Guard<'_>> {
    let tokens = lexer::tokens(source);
    if tokens.iter().filter_map(parts).any(|directive| directive == ("pragma", "once")) {
        return Some(Guard::PragmaOnce);
    }
    let mut name = None;
    let mut defined = false;
    let mut depth = 0;
    for token in &tokens {
        match parts(token) {
            Some((opener @ ("if" | "ifdef" | "ifndef"), condition)) => {
                let negated = condition.strip_prefix('!').and_then(|rest| rest.trim().strip_prefix("defined"));
                if depth == 0 && name.is_none() {
                    let tested = if opener == "ifndef" { Some(condition) } else { negated };
                    name = tested.map(|name| name.trim_matches([' ', '(', ')']));
                }
                depth += 1;
            }
            Some(("endif", _)) => depth -= 1,
            Some(("define", rest)) => defined |= depth > 0 && rest.split_whitespace().next() == name,
            None if token.is_code() && depth == 0 && token.text != ";" => return None,
            _ => {}
        }
    }
    name.filter(|_| defined).map(Guard::Macro)
}

/// Whether macros or conditions may make the code differ from what it seems to be.
pub fn has_macros(source: &str) -> bool {
    let tokens = lexer::tokens(source);
    let count = |names: &[&str]| tokens.iter().filter_map(parts).filter(|(name, _)| names.contains(name)).count();
    let of_guard = usize::from(matches!(guard(source), Some(Guard::Macro(_))));
    count(&["if", "ifdef", "ifndef", "else", "elif"]) > of_guard || count(&["define"]) > of_guard
}

/// `source` with its code as the preprocessor left it in `output`. Directives and line numbers stay.
pub fn expanded(file: &str, source: &str, output: &str) -> String {
    let mut lines = vec![String::new(); source.lines().count()];
    let mut current = 0;
    let mut inside = false;
    for line in output.lines() {
        let marker = line.strip_prefix("# ").and_then(|rest| rest.split_once(" \""));
        if let Some((number, rest)) = marker {
            current = number.parse::<usize>().unwrap_or(0).saturating_sub(1);
            inside = rest.split('"').next() == Some(file);
            continue;
        }
        if let Some(kept) = lines.get_mut(current).filter(|_| inside && !line.starts_with('#')) {
            kept.push_str(line);
        }
        current = current.saturating_add(1);
    }
    for directive in lexer::tokens(source).iter().filter(|token| token.kind == Kind::Directive) {
        for (kept, text) in lines.iter_mut().skip(directive.line - 1).zip(directive.text.lines()) {
            text.clone_into(kept);
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_guard_that_works_is_a_guard() {
        assert_eq!(guard("// c\n#ifndef A\n#define A\nint x;\n#endif // A\n"), Some(Guard::Macro("A")));
        assert_eq!(guard("#if !defined(A)\n#define A 1\nint x;\n#endif\n"), Some(Guard::Macro("A")));
        assert_eq!(guard("#  pragma once\nint x;\n"), Some(Guard::PragmaOnce));
        assert_eq!(guard("#ifndef A\n#define B\nint x;\n#endif\n"), None);
        assert_eq!(guard("#ifndef A\n#define A\n#endif\nint x;\n"), None);
        assert_eq!(guard("// #pragma once\nint x;\n"), None);
    }
}
