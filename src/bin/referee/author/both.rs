//! Makes one assignment of a solution's functions and of the scripts for its `main`.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use crate::calls::derive::Derived;
use crate::manifest::calls::Calls;
use crate::manifest::{Files, Folder, MANIFEST, PROGRAM, SOLUTION, is_within};

/// Of 100. The functions have the rest, with the points for the build.
pub const SCRIPT_POINTS: f64 = 40.0;
const HEADING: &str =
    "\n# The whole program is run on each file in scripts/. The `total` above is that of the functions.\n";

/// The tables of a program's own manifest, each under `[program]`.
fn nested(manifest: &[u8]) -> Result<String> {
    let mut own = str::from_utf8(manifest)?.parse::<DocumentMut>()?.into_table();
    own.retain(|key, _| !["format", "name", "kind", "hidden"].contains(&key));
    let build = own["build"].as_table_mut().context("the program has no build")?;
    build.clear();
    build["points"] = toml_edit::value(0);
    own.set_implicit(false);
    own.decor_mut().set_prefix(HEADING);
    let mut document = DocumentMut::new();
    document[PROGRAM] = Item::Table(own);
    Ok(document.to_string())
}

/// The files that students are given for their functions.
pub fn provided(functions: &Derived) -> Result<Files> {
    let calls = Calls::read(&Folder::InMemory(functions.files.clone()), None)?;
    let is_given = |(file, _): &(String, Vec<u8>)| calls.provided.iter().any(|named| is_within(file, named.get_ref()));
    Ok(calls.solutions[0].clone().into_iter().filter(is_given).collect())
}

pub fn joined(mut functions: Derived, mut program: Derived) -> Result<Derived> {
    let tables = nested(&program.files.remove(MANIFEST).unwrap_or_default())?;
    let manifest = String::from_utf8(functions.files.remove(MANIFEST).unwrap_or_default())?;
    let manifest = manifest.replacen("# total = 100", &format!("total = {}", 100.0 - SCRIPT_POINTS), 1) + &tables;
    for (path, bytes) in program.files {
        match path.strip_prefix(SOLUTION) {
            Some(_) if functions.files.get(&path) == Some(&bytes) => None,
            Some(inside) => functions.files.insert(format!("{PROGRAM}{inside}"), bytes),
            None => functions.files.insert(path, bytes),
        };
    }
    functions.files.insert(MANIFEST.to_owned(), manifest.into_bytes());
    functions.remarks.extend(program.remarks);
    Ok(functions)
}
