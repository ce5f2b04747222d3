//! The grader's own libraries, which are loaded before a program.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Builder, words, workspace};
use crate::exit;

impl Builder<'_> {
    /// Builds a library, and puts it where a job can read it.
    fn library(&self, file: &str, source: &str) -> Result<PathBuf> {
        let arguments = words(&["-shared", "-fPIC", "-O1", "library.c"]);
        let library = self.make("cc", &workspace([("library.c", source)]), &arguments, file)??;
        self.sandbox.lend_bytes(&library, file)
    }

    /// The library that gives a program a clock and random numbers which follow from `$REFEREE_SEED`, so that the
    /// same work gets the same mark. It is absent if it cannot be built here.
    pub fn seeding(&self) -> Option<PathBuf> {
        self.seeding.get_or_init(|| self.library("referee_seeded.so", include_str!("referee_seeded.c")).ok()).clone()
    }

    /// The library that lets a file move to another folder, if the sandbox does not.
    pub(super) fn moving(&self) -> Result<Option<&Path>> {
        let build = || self.library("referee_moves.so", include_str!("referee_moves.c"));
        let find = || (!self.sandbox.allows_moves()?).then(build).transpose();
        self.moving.get_or_init(find).as_ref().map(Option::as_deref).map_err(exit::again)
    }
}
