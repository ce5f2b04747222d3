//! Suggests repairs for a typo in C or C++: its headers and names, and the punctuation of any language with braces.

use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{preprocessor, salvage};
use super::toolchain::{ErrorKind, standard};
use crate::source::repair::names::{self, renaming, words};
use crate::source::repair::{Error, Repair, braces, punctuation};
use crate::source::{kinds, lexer};
use crate::spelling;
use crate::text::pattern;

const ONLY_ON_WINDOWS: [&str; 8] =
    ["conio.h", "windows.h", "stdafx.h", "pch.h", "process.h", "dos.h", "tchar.h", "io.h"];
/// What those headers are used for in a first course: a pause, and clearing the screen.
const STAND_INS: [(&str, &str); 6] = [
    ("system", "#include <stdlib.h>"),
    ("getch", "#define getch getchar"),
    ("_getch", "#define _getch getchar"),
    ("getche", "#define getche getchar"),
    ("clrscr", "#define clrscr() ((void)0)"),
    ("Sleep", "#define Sleep(time) ((void)0)"),
];
const C_HEADERS: [&str; 10] =
    ["stdio.h", "stdlib.h", "string.h", "math.h", "ctype.h", "stdbool.h", "limits.h", "float.h", "stdint.h", "time.h"];
const OF_C: &str = "printf scanf getchar putchar puts fgets strlen strcmp strcpy malloc sqrt pow main return int float \
    double bool char long void unsigned while for if else switch case break continue sizeof struct NULL true false cout cin \
    endl string vector getline namespace using";
/// The standard headers use these too, but an error about them is no sign that one is missing.
const BUILT_IN: [&str; 13] =
    ["auto", "bool", "char", "const", "double", "float", "int", "long", "short", "std", "this", "unsigned", "void"];

pub fn repairs(error: &Error<'_>) -> Vec<Vec<Repair>> {
    if let ErrorKind::Undefined(symbol) = &error.diagnostic.kind {
        return vec![undefined(error, symbol)];
    }
    let mut groups = vec![error.accidents(), absent_header(error)];
    groups.extend(braces::in_any_file(error, kinds::is_source));
    groups.push(declaration(error));
    // A name of the library is never taken for a misspelling of the student's own.
    groups.extend(forgotten_headers(error).into_iter().map(|repair| vec![repair]));
    groups.extend(misspelt_name(error).map(|name| names::unknown(error, name, OF_C, kinds::is_source)));
    groups.extend([names::keyword(error), punctuation::parenthesis(error), punctuation::semicolon(error)]);
    groups.push(punctuation::before_a_body(error));
    groups.extend(in_classes(error).into_iter().map(|repair| vec![repair]));
    groups
}

/// The first punctuation that a class lacks, in each file. The compiler may notice it anywhere later.
fn in_classes(error: &Error<'_>) -> Vec<Repair> {
    let first_gap = |(file, source): (&String, &String)| {
        let (at, missing) = *salvage::class_gaps(source).first().filter(|_| kinds::is_source(file))?;
        Some(Error { file, source, ..*error }.replacing(at..at, missing, format!("a `{missing}` is missing")))
    };
    error.sources.iter().filter_map(first_gap).collect()
}

/// The unknown name, or that of a definition which its class does not declare.
fn misspelt_name<'a>(error: &Error<'a>) -> Option<&'a str> {
    static UNMATCHED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:no declaration matches '[^(]*::|out-of-line definition of ')(\w+)"));
    let unmatched = || Some(UNMATCHED.captures(&error.diagnostic.message)?.get(1)?.as_str());
    error.diagnostic.kind.unknown_name().or_else(unmatched)
}

/// For an `#include` of a header that is not there.
fn absent_header(error: &Error<'_>) -> Vec<Repair> {
    let includes = preprocessor::includes(error.source);
    let is_absent = error.says("No such file") || error.says("file not found");
    let Some(include) = includes.iter().find(|include| is_absent && include.line == error.line) else {
        return Vec::new();
    };
    let span = include.span.clone();
    let name = include.target;
    if ONLY_ON_WINDOWS.contains(&name.to_lowercase().as_str()) {
        let repair = error.replacing(span, "#include <stdio.h>", format!("{name} exists only on Windows"));
        let used = STAND_INS.iter().filter(|(used, _)| error.sources.values().any(|source| source.contains(used)));
        return vec![Repair { directives: used.map(|(_, directive)| (*directive).to_owned()).collect(), ..repair }];
    }
    let of_cpp = standard::HEADERS.into_iter().filter(|_| !kinds::is_c_unit(error.file));
    let known = || C_HEADERS.into_iter().chain(of_cpp.clone());
    let plain = name.trim().to_lowercase();
    // `iostream.h` is from before the standard, and `stdio` lacks its ending.
    let meant = known().find(|known| known.trim_end_matches(".h") == plain.trim_end_matches(".h"));
    let meant = meant.or_else(|| spelling::only_near(&plain, known()));
    let repair =
        |meant| error.replacing(span, &format!("#include <{meant}>"), format!("the header {name} should be {meant}"));
    meant.filter(|&meant| meant != name).map(repair).into_iter().collect()
}

/// Whether the error names something that a standard header may declare.
fn may_lack_a_header(error: &Error<'_>) -> bool {
    let kind = &error.diagnostic.kind;
    let is_standard = |name: &str| error.library.is_none_or(|library| library.contains(name));
    let mut quoted = error.diagnostic.message.split('\'').skip(1).step_by(2).flat_map(lexer::words);
    match kind.unknown_name() {
        Some(name) => is_standard(name),
        None if kind.is_syntax() || kinds::is_c_unit(error.file) => false,
        None => quoted.any(|word| !BUILT_IN.contains(&word) && is_standard(word)),
    }
}

/// The ways to get at a standard name, the cheapest to try first. Only the compiler says which header declares what.
fn forgotten_headers(error: &Error<'_>) -> Vec<Repair> {
    if !may_lack_a_header(error) {
        return Vec::new();
    }
    let is_c = kinds::is_c_unit(error.file);
    let all: &[&str] = if is_c { &C_HEADERS } else { &standard::HEADERS };
    let with = |repair: Repair, headers: &[&str]| Repair {
        headers: headers.iter().map(|&header| header.to_owned()).collect(),
        ..repair
    };
    let including = |headers: &[&str]| with(error.editing(Vec::new(), "this line needs "), headers);
    let tokens = lexer::code(error.source);
    let is_bare = |name: &&str| {
        let is_qualified = |at: usize| matches!(lexer::beside(&tokens, at, -1), "::" | "." | "->");
        (0..tokens.len()).any(|at| tokens[at].line == error.line && tokens[at].text == *name && !is_qualified(at))
    };
    let bare = error.diagnostic.kind.unknown_name().filter(is_bare).filter(|_| !is_c && !has_using_above(error));
    let using = |more: &str| {
        let cause = format!("`{}` needs `std::`, or `using namespace std;`{more}", bare?);
        let start = tokens.first()?.start;
        Some(error.editing(vec![(start..start, "namespace std {} using namespace std; ".to_owned())], cause))
    };
    let noted = error.diagnostic.noted_header.as_deref().map(|header| including(&[header]));
    [noted, using(""), Some(including(all)), using(", and ").map(|using| with(using, all))]
        .into_iter()
        .flatten()
        .collect()
}

fn has_using_above(error: &Error<'_>) -> bool {
    error.source.lines().take(error.line).any(|line| line.trim_start().starts_with("using namespace std"))
}

/// For a function that the linker cannot find.
fn undefined(error: &Error<'_>, symbol: &str) -> Vec<Repair> {
    let name = symbol.split('(').next().unwrap_or(symbol);
    let tokens = lexer::code(error.source);
    let line_of = |name: &str| tokens.iter().find(|token| token.text == name).map(|token| token.line);
    let called: Vec<_> = tokens.windows(2).filter(|pair| pair[1].text == "(").map(|pair| pair[0]).collect();
    if name == "main" {
        let repair = |written| Some(renaming(error, line_of(written)?, written, name));
        return spelling::near(name, words(&called)).into_iter().filter_map(repair).collect();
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
    spelling::near(name, known).into_iter().map(|meant| renaming(error, line, name, meant)).collect()
}

/// For a function or a `main` that is declared as another compiler would have it.
fn declaration(error: &Error<'_>) -> Vec<Repair> {
    let clashes = error.says("conflicting types for") || error.says("redeclared as different kind");
    if let Some(name) = error.diagnostic.message.split('\'').nth(1).filter(|_| clashes) {
        let cause = format!("the library has a function `{name}` too; give yours another name");
        return vec![Repair { cause, ..renaming(error, error.line, name, &format!("{name}_")) }];
    }
    let void = lexer::code(error.source).into_iter().find(|token| token.line == error.line && token.text == "void");
    let void = void.filter(|_| error.says("main' must return 'int'"));
    void.map(|token| error.replacing(token.span(), "int", "`main` must return `int`")).into_iter().collect()
}
