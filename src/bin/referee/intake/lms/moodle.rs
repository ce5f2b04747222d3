//! Moodle's names: `NAME_NUMBER_assignsubmission_file[_FILE]`. For a team, the name and the number are the group's.

use std::sync::LazyLock;

use regex::Regex;

use super::{Label, Upload};
use crate::text::pattern;

pub fn label(entry: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<name>.*?)(_(?<id>\d+))?_assignsubmission_(file|onlinetext)_?(?<file>.*)$"));
    let found = NAME.captures(entry)?;
    // The group of those who are in no team has no number.
    let id = found.name("id").map_or(&found["name"], |id| id.as_str());
    let label =
        Label { id: id.to_owned(), name: found["name"].to_owned(), file: found["file"].to_owned(), ..Label::default() };
    Some(label).filter(|label| !label.id.is_empty())
}

/// Under blind marking everyone is called `Participant`, in the teacher's language, which is nobody's name.
pub fn drop_blind_names(uploads: &mut [Upload]) {
    let Some(Upload { label: first, .. }) = uploads.first() else { return };
    let is_shared = uploads.iter().all(|upload| upload.label.name == first.name);
    let are_several = uploads.iter().any(|upload| upload.label.id != first.id);
    if is_shared && (first.name == "Participant" || are_several && !first.name.contains(' ')) {
        for upload in uploads {
            upload.label.name.clear();
        }
    }
}
