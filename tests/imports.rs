//! The binary's top-level modules import each other in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// Small modules of plumbing, which any module but the pure ones may import.
const PLUMBING: [&str; 7] = ["document", "exit", "files", "points", "spelling", "text", "visible"];
/// These know no language, process or file.
const PURE: [&str; 4] = ["model", "inputs", "engine", "similarity"];

/// What each module may import besides the plumbing. `commands` may import any, and none may import it.
const ALLOWED: &[(&str, &[&str])] = &[
    ("model", &[]),
    ("inputs", &["model"]),
    ("engine", &["inputs", "model"]),
    ("sandbox", &["model"]),
    ("record", &[]),
    ("games", &[]),
    ("cache", &["sandbox"]),
    ("driver", &["model", "sandbox"]),
    ("source", &["record"]),
    ("building", &["intake", "record", "sandbox", "source"]),
    ("course", &["record"]),
    ("questions", &["record"]),
    ("similarity", &["source"]),
    ("report", &["course", "questions", "record", "similarity"]),
    ("intake", &["cache", "record", "source"]),
    ("results", &["cache", "course", "intake", "languages", "questions", "record", "report", "similarity", "source"]),
    ("serve", &["course", "questions", "record", "report", "results"]),
    ("manifest", &["cache", "model", "record", "sandbox"]),
    (
        "calls",
        &["cache", "driver", "engine", "intake", "manifest", "model", "questions", "record", "sandbox", "source"],
    ),
    ("assignment", &["cache", "calls", "games", "languages", "manifest", "model", "record", "sandbox"]),
    (
        "languages",
        &[
            "building", "cache", "calls", "driver", "engine", "inputs", "intake", "manifest", "model", "record",
            "sandbox", "source",
        ],
    ),
    (
        "programs",
        &["assignment", "building", "cache", "games", "intake", "languages", "model", "record", "sandbox", "source"],
    ),
    ("grader", &["assignment", "cache", "calls", "intake", "languages", "programs", "record", "sandbox", "source"]),
    (
        "author",
        &[
            "assignment",
            "calls",
            "grader",
            "intake",
            "languages",
            "manifest",
            "model",
            "programs",
            "record",
            "source",
            "cache",
        ],
    ),
    (
        "gradescope",
        &[
            "assignment",
            "building",
            "course",
            "grader",
            "intake",
            "languages",
            "programs",
            "record",
            "report",
            "sandbox",
        ],
    ),
];

/// A path as it is written in the code, one segment to a string.
type Segments = Vec<String>;

/// Reads the path that starts at `tokens[0]`, or each of those in `a::{b, c::d}`. Returns how many tokens that took.
fn read_path(tokens: &[TokenTree], mut path: Segments, found: &mut Vec<Segments>) -> usize {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ':');
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let inside: Vec<_> = group.stream().into_iter().collect();
                for branch in inside.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty()) {
                    read_path(branch, path.clone(), found);
                }
                return at + 1;
            }
            _ => path.push(token.to_string()),
        }
        at += 1;
        if !tokens.get(at..at + 2).is_some_and(|next| next.iter().all(is_colon)) {
            break;
        }
        at += 2;
    }
    found.push(path);
    at
}

/// Finds every path in the code of `module`. One that starts with `super` is spelt from `crate` instead.
fn read_code(code: TokenStream, module: &[String], found: &mut Vec<Segments>) {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        match token {
            TokenTree::Ident(_) => {
                let mut paths = Vec::new();
                at += read_path(&tokens[at..], Vec::new(), &mut paths);
                for path in paths {
                    match path.iter().take_while(|segment| *segment == "super").count() {
                        0 => found.push(path),
                        ups => {
                            found.push([&["crate".to_owned()], &module[..module.len() - ups], &path[ups..]].concat())
                        }
                    }
                }
            }
            TokenTree::Group(group) => {
                let mut inner = module.to_vec();
                if at >= 2 && tokens[at - 2].to_string() == "mod" {
                    inner.push(tokens[at - 1].to_string());
                }
                read_code(group.stream(), &inner, found);
                at += 1;
            }
            _ => at += 1,
        }
    }
}

/// Each path that has two segments or more, cut down to two, such as `crate::model` and `std::fs`.
fn imports_in(source: &str, module: &[String]) -> BTreeSet<String> {
    let mut paths = Vec::new();
    read_code(source.parse().unwrap(), module, &mut paths);
    let mut imports = BTreeSet::new();
    for path in paths.iter().filter(|path| path.len() >= 2) {
        imports.insert(format!("{}::{}", path[0], path[1]));
    }
    imports
}

/// Each file of the binary but `main.rs`: its name, its module and its code.
fn files() -> Vec<(String, Segments, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin/referee");
    let mut files = Vec::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let file = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(stem) = file.strip_suffix(".rs").filter(|stem| *stem != "main") else { continue };
        let module = stem.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
        files.push((file.to_owned(), module, fs::read_to_string(entry.path()).unwrap()));
    }
    files
}

/// What each top-level module imports, each with a file that does so.
fn imports() -> BTreeMap<String, BTreeMap<String, String>> {
    let mut modules: BTreeMap<String, BTreeMap<String, String>> = BTreeMap::new();
    for (file, module, code) in files() {
        let imported = imports_in(&code, &module).into_iter().map(|it| (it, file.clone()));
        modules.entry(module[0].clone()).or_default().extend(imported);
    }
    modules
}

/// The languages other than its own that the code of `module` names.
fn other_languages_in(source: &str, module: &[String]) -> BTreeSet<String> {
    let mut paths = Vec::new();
    read_code(source.parse().unwrap(), module, &mut paths);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin/referee/languages");
    let named = paths.into_iter().filter(|path| path.len() > 2 && path[..2] == ["crate", "languages"]);
    let others = named.filter(|path| !module.starts_with(&path[1..3])).map(|path| path[2].clone());
    others.filter(|name| folder.join(name).is_dir()).collect()
}

fn may_import(module: &str, import: &str) -> bool {
    let is_pure = PURE.contains(&module);
    match import.split_once("::").unwrap() {
        ("crate", other) if other == module || module == "commands" => true,
        ("crate", other) if PLUMBING.contains(&other) => !is_pure,
        ("crate", other) => ALLOWED.iter().any(|(name, allowed)| *name == module && allowed.contains(&other)),
        ("std", "process" | "fs") => !is_pure,
        ("pieces", item) => !is_pure || item == "Random",
        ("clap", _) => ["commands", "games", "assignment"].contains(&module),
        _ => true,
    }
}

#[test]
fn each_module_imports_only_what_it_may() {
    let mut forbidden = Vec::new();
    for (module, imported) in imports() {
        for (import, file) in imported {
            if !may_import(&module, &import) {
                forbidden.push(format!("{file} imports {import}"));
            }
        }
    }
    assert!(forbidden.is_empty(), "{}", forbidden.join("\n"));
}

#[test]
fn only_the_list_of_languages_names_a_language() {
    for (file, module, code) in files() {
        if !["languages/mod.rs", "languages/tests.rs"].contains(&file.as_str()) {
            assert_eq!(other_languages_in(&code, &module), BTreeSet::new(), "{file}");
        }
    }
    let module = ["languages", "java"].map(str::to_owned);
    let found = other_languages_in("use super::{cpp::syntax, java::Java, LANGUAGES};", &module);
    assert_eq!(found, BTreeSet::from(["cpp".to_owned()]));
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left["commands"].contains_key("crate::grader"));
    // Modules that import none of the others are taken away, until none is left or a circle is.
    while !left.is_empty() {
        let is_leaf = |module: &&String| {
            left.keys().all(|other| other == *module || !left[*module].contains_key(&format!("crate::{other}")))
        };
        let Some(leaf) = left.keys().find(is_leaf).cloned() else { panic!("a circle among {:?}", left.keys()) };
        left.remove(&leaf);
    }
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let source = r#"
        use crate::{a, b::{c, d}};
        use std::{fs, process::Command};
        // crate::comment
        fn f() { super::e::g("crate::text", vec![pieces::chess::Game]); }
        mod tests { use super::inner; use super::super::h; }
    "#;
    let found = imports_in(source, &["top".to_owned()]).into_iter().collect::<Vec<_>>().join(" ");
    assert_eq!(found, "crate::a crate::b crate::e crate::h crate::top pieces::chess std::fs std::process");
    for import in ["crate::sandbox", "crate::text", "std::fs", "std::process", "pieces::chess"] {
        assert!(!may_import("engine", import), "{import}");
    }
    assert!(!may_import("model", "crate::engine") && !may_import("record", "clap::ValueEnum"));
}
