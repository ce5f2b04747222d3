//! The mutants of a solution, and how one is shown.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::languages::syntax_of;
use crate::source::Sources;
use crate::source::mutants::{Change, Kind, Mutant};

pub type Subjects = BTreeSet<String>;

pub fn mutants_of(sources: &Sources) -> Vec<Mutant> {
    sources.iter().filter_map(|(file, text)| Some(syntax_of(file)?.mutants(file, text))).flatten().collect()
}

#[derive(Clone, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub change: Change,
    pub line: usize,
    pub kind: Kind,
    pub diff: String,
    /// The subjects that lost points.
    pub charged: Subjects,
}

impl Found {
    pub fn new(mutant: &Mutant, sources: &Sources, charged: Subjects) -> Self {
        let (change, line) = (mutant.change(sources), mutant.line(sources));
        let Change { file, function, from, to } = &change;
        let diff = format!("--- {file}\n+++ {file}\n@@ -{line} +{line} @@ {function}\n-{from}\n+{to}\n");
        Self { change, line, kind: mutant.kind, diff, charged }
    }
}
