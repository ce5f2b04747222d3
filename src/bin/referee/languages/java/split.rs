//! Tells a solution's own sources from those that students are given.

use anyhow::Result;

use super::{is_source, syntax};
use crate::intake::Project;
use crate::manifest::{Files, is_within};
use crate::source::Sources;
use crate::source::paths::file_name;
use crate::text;

/// The sources of a solution.
pub struct Split {
    /// By the paths that they would have in a submission.
    pub own: Sources,
    pub provided: Sources,
}

impl Split {
    pub fn of(files: &Files, named: &[String]) -> Result<Self> {
        let given = files.iter().filter(|(path, _)| is_source(path) && named.iter().any(|it| is_within(path, it)));
        let mut provided: Sources = given.map(|(path, bytes)| (path.clone(), text::decode(bytes))).collect();
        let project = Project::in_memory(files.clone())?;
        let is_own = |(path, source): &(&str, &str)| !is_provided(path, &provided) && !syntax::is_test(path, source);
        let own = project.sources(is_source).into_iter().filter(is_own);
        let own = own.map(|(path, source)| (path.to_owned(), source.to_owned())).collect();
        provided.retain(|path, source| !syntax::is_test(path, source));
        Ok(Self { own, provided })
    }

    pub fn all(&self) -> Sources {
        self.own.clone().into_iter().chain(self.provided.clone()).collect()
    }
}

pub fn is_provided(path: &str, provided: &Sources) -> bool {
    provided.keys().any(|other| file_name(other) == file_name(path))
}
