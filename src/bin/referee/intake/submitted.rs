//! The graded files of a submission, as its language has picked them.

use std::collections::BTreeMap;

use crate::cache::Key;

#[derive(Clone, Debug, Default)]
pub struct SubmittedFiles {
    /// By the name that the assignment gives them.
    pub files: BTreeMap<String, String>,
    /// Graded files that are absent, each with the reason.
    pub absent: BTreeMap<String, String>,
    /// Files that are graded, but were not handed in as asked, each with what is wrong.
    pub misnamed: BTreeMap<String, String>,
    /// What was done to get at the files.
    pub repairs: Vec<String>,
}

impl SubmittedFiles {
    /// Leaves out the repairs, so that the same work has one hash however it arrived.
    pub fn hash(&self) -> String {
        let maps = [&self.files, &self.absent, &self.misnamed];
        let key = maps.into_iter().fold(Key::default(), |key, map| key.with_all(map.iter().flat_map(|(a, b)| [a, b])));
        key.with("").hex()
    }
}
