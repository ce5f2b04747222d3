//! A twin is a submission with other private names. It must get the same marks.

use std::collections::BTreeSet;

use regex::{Captures, Regex};
use serde_json::Value;
use walkdir::WalkDir;

use super::TestDir;

pub fn twin_of(name: &str) -> String {
    format!("{name}.renamed")
}

/// Copies `folder` to its twin, in which each of `names` has a new name that says nothing of the old one.
pub fn write(dir: &TestDir, folder: &str, names: &[impl AsRef<str>]) {
    // Strings and comments are matched whole, so that the words inside them stay.
    let token = Regex::new(r#""(\\.|[^"\\\n])*"|//.*|\w+"#).unwrap();
    let mut unseen: BTreeSet<&str> = names.iter().map(AsRef::as_ref).collect();
    for entry in WalkDir::new(dir.path(folder)).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
        let file = entry.path().strip_prefix(dir.path(folder)).unwrap().display();
        let source = dir.read(&format!("{folder}/{file}"));
        let renamed = token.replace_all(&source, |found: &Captures<'_>| {
            unseen.remove(&found[0]);
            match names.iter().position(|name| name.as_ref() == &found[0]) {
                Some(index) => format!("own{index}"),
                None => found[0].to_owned(),
            }
        });
        dir.write(&format!("{}/{file}", twin_of(folder)), renamed.as_bytes());
    }
    assert!(unseen.is_empty(), "{folder} does not use {unseen:?}");
}

/// The id, status and score of every check.
fn marks(record: &Value) -> BTreeSet<String> {
    let checks = record["checks"].as_array().unwrap();
    checks
        .iter()
        .map(|check| format!("{} {} {}", check["id"], check["status"], check["score"]).replace('"', ""))
        .collect()
}

/// The marks that only one of the records has, with `-` before the original's and `+` before the twin's.
pub fn differences(original: &Value, twin: &Value) -> Vec<String> {
    let before = marks(original);
    let after = marks(twin);
    let gone = before.difference(&after).map(|mark| format!("-{mark}"));
    gone.chain(after.difference(&before).map(|mark| format!("+{mark}"))).collect()
}
