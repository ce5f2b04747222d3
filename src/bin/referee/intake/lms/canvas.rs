//! Canvas's names: `NAME[_LATE]_USER_ATTACHMENT_FILE`, or `[LATE_]anon_ID_ATTACHMENT_FILE`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Label;
use crate::intake::archive::is_archive;
use crate::text::pattern;

/// Canvas's ids have at least this many digits, as a rule. Numbers in a name or a file are often shorter.
const USUAL_DIGITS: usize = 3;

pub fn label(entry: &str) -> Option<Label> {
    static ANONYMOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<late>LATE_)?anon_(?<id>[[:alnum:]]+)_\d+_(?<file>.+)$"));
    if let Some(found) = ANONYMOUS.captures(entry) {
        let is_late = found.name("late").is_some();
        return Some(Label { id: found["id"].to_owned(), is_late, file: found["file"].to_owned(), ..Label::default() });
    }
    let readings = entry.rmatch_indices('_').filter_map(|(at, _)| reading(&entry[..at], &entry[at + 1..]));
    readings.max_by_key(|(label, digits)| (label.is_late, *digits)).map(|(label, _)| label)
}

/// The label if the name ends before `rest`, and how many digits speak for that.
fn reading(name: &str, rest: &str) -> Option<(Label, usize)> {
    let [id, attachment, file] = rest.splitn(3, '_').collect::<Vec<_>>()[..] else { return None };
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if !is_number(id) || !is_number(attachment) || file.is_empty() {
        return None;
    }
    let on_time = name.strip_suffix("_LATE").or(name.strip_suffix("_late"));
    let label = Label {
        id: id.to_owned(),
        name: on_time.unwrap_or(name).to_owned(),
        is_late: on_time.is_some(),
        attempt: None,
        file: file.to_owned(),
    };
    Some((label, id.len().min(attachment.len()).min(USUAL_DIGITS)))
}

/// Whether these are several students' files, such as `hw_1_00123_final.zip`, that would be read as one user's.
pub fn is_lookalike(labels: &[Label]) -> bool {
    let mut names = HashMap::new();
    if labels.iter().any(|label| *names.entry(&label.id).or_insert(&label.name) != &label.name) {
        return true;
    }
    let files: HashSet<_> = labels.iter().map(|label| &label.file).collect();
    let is_one_user = names.len() == 1 && labels.len() > 1;
    is_one_user && (files.len() < labels.len() || labels.iter().all(|label| is_archive(&label.file)))
}
