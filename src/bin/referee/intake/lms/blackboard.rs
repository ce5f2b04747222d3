//! Blackboard's names: `TITLE_USERNAME_attempt_TIME_FILE`, and for each attempt a receipt that ends in `TIME.txt`.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use super::{Label, Upload};
use crate::intake::Entries;
use crate::text::{self, pattern};

const LARGEST_RECEIPT: u64 = 1 << 20;

/// The id is `TITLE_USERNAME` until `identify` has seen the whole export, since both parts may hold underscores.
pub fn label(entry: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<id>.+?_.+?)_attempt_(?<time>\d{4}(-\d\d){5})(\.txt|_(?<file>.+))$"));
    let found = NAME.captures(entry)?;
    Some(Label {
        id: found["id"].to_owned(),
        attempt: Some(DateTime::strptime("%Y-%m-%d-%H-%M-%S", &found["time"]).ok()?),
        file: found.name("file").map_or("", |file| file.as_str()).to_owned(),
        ..Label::default()
    })
}

pub fn is_receipt(label: &Label) -> bool {
    label.file.is_empty()
}

/// Refuses a receipt with its files that is named in some other way, which could pass for a Canvas export.
pub fn refuse_unknown(entries: &Entries) -> Result<(), String> {
    static RECEIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<stem>.+_.+_\d{4}(-\d\d){5})\.txt$"));
    for (entry, _) in entries.iter().filter(|(entry, _)| label(entry).is_none()) {
        let Some(found) = RECEIPT.captures(entry) else { continue };
        let prefix = format!("{}_", &found["stem"]);
        if entries.iter().any(|(other, _)| other.starts_with(&prefix)) {
            return Err(format!(
                "{entry} looks like Blackboard's, but is not named TITLE_USERNAME_attempt_TIME; download it in English"
            ));
        }
    }
    Ok(())
}

/// The name and the username in a receipt, whose first line is `Name: Pat Example (pexample)` in some language.
fn signature(receipt: &Upload) -> Option<(String, String)> {
    let text = text::decode(&receipt.node.read(LARGEST_RECEIPT).ok()??);
    let (_, person) = text.lines().next()?.split_once([':', '：'])?;
    let (name, username) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim().to_owned(), username.to_owned()))
}

/// The longest start, ending in an underscore, that all of the ids share.
fn shared_title(uploads: &[Upload]) -> String {
    let Some(Upload { label: first, .. }) = uploads.first() else { return String::new() };
    let mut starts = first.id.rmatch_indices('_').map(|(at, _)| &first.id[..=at]);
    let is_shared =
        |start: &&str| uploads.iter().all(|upload| upload.label.id.starts_with(start) && upload.label.id != *start);
    starts.find(is_shared).unwrap_or_default().to_owned()
}

/// Takes the title off each id, and adds the names that the receipts give.
pub fn identify(uploads: &mut [Upload]) -> Result<(), String> {
    let mut titles = BTreeSet::new();
    let mut names = HashMap::new();
    for receipt in uploads.iter().filter(|upload| is_receipt(&upload.label)) {
        let Some((name, username)) = signature(receipt) else { continue };
        if let Some(title) = receipt.label.id.strip_suffix(&username).filter(|title| title.ends_with('_')) {
            titles.insert(title.to_owned());
            names.insert(username, name);
        }
    }
    let title = titles.pop_first().unwrap_or_else(|| shared_title(uploads));
    for Upload { entry, label, .. } in uploads {
        let Some(username) = label.id.strip_prefix(&title).filter(|_| !title.is_empty()) else {
            return Err(format!("this Blackboard export holds more than one assignment, as {entry} shows"));
        };
        label.id = username.to_owned();
        label.name = names.get(&label.id).cloned().unwrap_or_default();
    }
    match titles.first() {
        Some(other) => Err(format!("this Blackboard export holds more than one assignment: {title} and {other}")),
        None => Ok(()),
    }
}
