//! Tells a starter file, or a first draft, from the finished copy beside it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::read;
use crate::intake::{Tree, file_name};
use crate::languages::cpp::syntax::outline::Outline;
use crate::source::{Sources, kinds, lexer};

const MOST_COPIES: usize = 8;
/// The words of a body that was put there only so that the file compiles.
const PLACEHOLDERS: [&str; 9] = ["return", "true", "false", "nullptr", "NULL", "this", "void", "std", "string"];

/// The functions that a file defines, each with whether its body does anything.
fn functions(text: &str) -> Vec<(String, bool)> {
    let sources = Sources::from([(String::new(), text.to_owned())]);
    let outline = Outline::of(&sources);
    let defined = outline.functions.iter().filter(|function| function.has_code());
    let does_work = |code: &str| lexer::words(code).iter().any(|word| !PLACEHOLDERS.contains(word));
    defined.map(|function| (function.qualified_name(), does_work(function.code(&sources)))).collect()
}

/// A file that is named like the one at `path`, and has more of the same functions written.
pub(super) fn finished_copy<'t>(tree: &'t Tree, path: &str) -> Result<Option<&'t str>> {
    let stem = file_name(path).split(['.', '-', ' ']).next().unwrap_or_default().to_lowercase();
    let is_like = |other: &&String| {
        let is_same_kind = kinds::is_source(other) && kinds::is_header(other) == kinds::is_header(path);
        *other != path && is_same_kind && file_name(other).to_lowercase().contains(&stem)
    };
    let copies: Vec<&String> = tree.files.keys().filter(is_like).take(MOST_COPIES).collect();
    if copies.is_empty() {
        return Ok(None);
    }
    let own = functions(&read(tree, path)?.unwrap_or_default());
    let written = |all: &[(String, bool)]| -> BTreeSet<String> {
        let is_own = |name: &String| own.iter().any(|(other, _)| other == name);
        all.iter().filter(|(name, is_written)| *is_written && is_own(name)).map(|(name, _)| name.clone()).collect()
    };
    let mut best = (written(&own).len(), None);
    for copy in copies {
        let count = written(&functions(&read(tree, copy)?.unwrap_or_default())).len();
        if count > best.0 {
            best = (count, Some(copy.as_str()));
        }
    }
    Ok(best.1)
}
