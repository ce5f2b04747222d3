//! Repairs a name that is misspelt, or that was never declared.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Error, Repair};
use crate::languages::cpp::syntax::edit;
use crate::languages::cpp::syntax::lexer::{self, Kind, Token};
use crate::languages::cpp::toolchain::ErrorKind;
use crate::text::pattern;

const OF_C: &str = "printf scanf getchar putchar puts fgets strlen strcmp strcpy malloc sqrt pow main return int float \
    double char long void unsigned while for if else switch case break continue sizeof struct NULL true false cout cin \
    endl string vector getline namespace using";
const OF_JAVA: &str = "System String Scanner Math Integer Double println print printf out nextInt nextDouble nextLine \
    hasNext hasNextInt parseInt length equals charAt substring int double boolean true false null";

pub(super) fn unknown_name(message: &str) -> Option<String> {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^'(\w+)' undeclared|cannot find symbol '(\w+)'|^package (\w+) does not|(?:declaration of|undeclared) function '(\w+)'",
        )
    });
    if let ErrorKind::UnknownName { name, .. } = ErrorKind::of(message) {
        return Some(name);
    }
    UNKNOWN.captures(message)?.iter().skip(1).flatten().next().map(|name| name.as_str().to_owned())
}

pub(super) fn is_unknown(message: &str) -> bool {
    unknown_name(message).is_some()
}

/// Whether one name may be a slip of the fingers for another. `n1` for `n2`, or `i` for `j`, is a different name.
fn is_near(written: &str, meant: &str) -> bool {
    let letters = |name: &str| name.replace(|symbol: char| symbol.is_ascii_digit(), "");
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let allowed =
        if written.len().min(meant.len()) >= 7 { 2 } else { usize::from(written.len().max(meant.len()) >= 3) };
    letters(written) != letters(meant) && strsim::damerau_levenshtein(&plain(written), &plain(meant)) <= allowed
}

fn near<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let near: BTreeSet<_> = known.into_iter().filter(|meant| is_near(written, meant)).collect();
    let in_case: BTreeSet<_> = near.iter().copied().filter(|meant| meant.eq_ignore_ascii_case(written)).collect();
    if in_case.is_empty() { near } else { in_case }
}

pub(super) fn only_near<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = near(written, known);
    near.first().copied().filter(|_| near.len() == 1)
}

fn renaming(error: &Error<'_>, line: usize, written: &str, meant: &str) -> Repair {
    let source = edit::rename(error.source, |word| (word == written).then(|| meant.to_owned()));
    error.rewritten(line, format!("`{written}` should be `{meant}`"), source)
}

fn words<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text)
}

/// The type that the first use of an undeclared variable shows it to have.
fn evident_type(tokens: &[Token<'_>], at: usize) -> Option<&'static str> {
    static CONVERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"%\d*([a-z]+)"));
    let text = |offset: isize| at.checked_add_signed(offset).and_then(|at| tokens.get(at)).map_or("", |it| it.text);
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

/// The brace that opens the body of the function around a token. A Java method is inside a class.
fn body_around<'a>(tokens: &[Token<'a>], at: usize) -> Option<Token<'a>> {
    let mut open = Vec::new();
    for (index, token) in tokens[..at].iter().enumerate() {
        match token.text {
            "{" => open.push(index),
            "}" => drop(open.pop()),
            _ => {}
        }
    }
    let is_body = |&index: &usize| {
        let head = tokens[..index].iter().rev().take_while(|token| !matches!(token.text, ";" | "{" | "}"));
        head.into_iter().any(|token| token.text == ")")
    };
    open.into_iter().find(is_body).map(|index| tokens[index])
}

/// For a name that the compiler does not know.
pub(super) fn unknown(error: &Error<'_>) -> Vec<Repair> {
    let Some(name) = unknown_name(error.message) else { return keyword(error) };
    let tokens = lexer::code(error.source);
    let library = if error.is_java() { OF_JAVA } else { OF_C };
    let near = near(&name, words(&tokens).chain(library.split_whitespace()));
    // A variable that is declared and never used is what was meant.
    let has_unused = near.iter().any(|meant| words(&tokens).filter(|word| word == meant).count() == 1);
    if let Some(at) = tokens.iter().position(|token| token.text == name && token.line == error.line)
        && let Some((kind, body)) = evident_type(&tokens, at).zip(body_around(&tokens, at))
        && !has_unused
    {
        let cause = format!("`{name}` is not declared; it was taken to be of type {kind}");
        let repair = error.replacing(body.end()..body.end(), &format!(" {kind} {name};"), cause);
        return vec![Repair { line: error.line, ..repair }];
    }
    near.into_iter().map(|meant| renaming(error, error.line, &name, meant)).collect()
}

/// For a keyword with a capital, such as `If`, which reads as a call and gives an error of syntax.
fn keyword(error: &Error<'_>) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let nearby = tokens.iter().filter(|token| (error.line.saturating_sub(1)..=error.line).contains(&token.line));
    let meant = |token: &Token<'_>| {
        let keywords = ["if", "else", "for", "while", "switch", "return", "else if"];
        let is_meant =
            |keyword: &&str| *keyword != token.text && keyword.replace(' ', "").eq_ignore_ascii_case(token.text);
        keywords.into_iter().find(is_meant).map(|keyword| renaming(error, token.line, token.text, keyword))
    };
    nearby.filter_map(meant).take(1).collect()
}

/// For a function that the linker cannot find.
pub(super) fn undefined(error: &Error<'_>) -> Vec<Repair> {
    let Some((_, symbol)) = error.message.split_once("undefined reference to ") else { return Vec::new() };
    let name = symbol.split('(').next().unwrap_or(symbol);
    let tokens = lexer::code(error.source);
    let line_of = |name: &str| tokens.iter().find(|token| token.text == name).map(|token| token.line);
    let called: Vec<_> = tokens.windows(2).filter(|pair| pair[1].text == "(").map(|pair| pair[0]).collect();
    if name == "main" {
        let repair = |written| Some(renaming(error, line_of(written)?, written, name));
        return near(name, words(&called)).into_iter().filter_map(repair).collect();
    }
    let Some(line) = line_of(name) else { return Vec::new() };
    if let Some((_, meant)) = [("scanf_s", "scanf"), ("getch", "getchar")].iter().find(|(written, _)| *written == name)
    {
        return vec![Repair {
            cause: format!("`{name}` exists only on Windows"),
            ..renaming(error, line, name, meant)
        }];
    }
    let known = words(&called).chain(OF_C.split_whitespace());
    near(name, known).into_iter().map(|meant| renaming(error, line, name, meant)).collect()
}

/// For a function, a `main` or a class that is declared as another compiler would have it.
pub(super) fn declaration(error: &Error<'_>) -> Vec<Repair> {
    let clashes = error.says("conflicting types for") || error.says("redeclared as different kind");
    if let Some(name) = error.message.split('\'').nth(1).filter(|_| clashes) {
        let cause = format!("the library has a function `{name}` too; give yours another name");
        return vec![Repair { cause, ..renaming(error, error.line, name, &format!("{name}_")) }];
    }
    let (written, meant, cause) = if error.says("main' must return 'int'") {
        ("void", "int", "`main` must return `int`")
    } else if error.says("is public, should be declared in a file named") {
        ("public", "", "a public class must be in a file of its own name")
    } else {
        return Vec::new();
    };
    let token = lexer::code(error.source).into_iter().find(|token| token.line == error.line && token.text == written);
    token.map(|token| error.replacing(token.span(), meant, cause)).into_iter().collect()
}
