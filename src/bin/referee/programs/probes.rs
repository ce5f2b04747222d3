//! What is tried or built once on this machine, and then serves every submission.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::build::{Builder, Files, Fill, words};
use super::memory::{self, Checker};
use super::preloaded;
use super::toolchains::Language;
use crate::exit;

/// The arrays are for C and for C++.
#[derive(Default)]
pub struct Probes {
    checkers: [OnceLock<Result<(Checker, Files)>>; 2],
    fills: [OnceLock<bool>; 2],
    seeding: OnceLock<Option<PathBuf>>,
    moving: OnceLock<Result<Option<PathBuf>>>,
    /// It has refused objects that the usual linker took.
    pub(super) lacks_quicker_linker: AtomicBool,
}

impl Builder<'_> {
    /// The best memory checker that works here, and the objects to link for it.
    pub fn checker(&self, language: Language) -> Result<&(Checker, Files)> {
        let found = self.probes.checkers[language as usize].get_or_init(|| memory::instrument(self, language));
        found.as_ref().map_err(exit::again)
    }

    /// Whether the compiler can give unset variables a value, as GCC does from version 12.
    pub fn can_fill(&self, language: Language) -> bool {
        let compiles = || {
            let rest = words(&[Fill::Zero.flag(), "-fsyntax-only", "-xc", "empty.c"]);
            let command = [self.toolchains.get(language)?.command.clone(), rest].concat();
            let files = Files::from([("empty.c".to_owned(), (b"int a;".into(), false))]);
            self.step(&self.toolchains.of(&[language])?, &files, &command, |_, _| false)
        };
        *self.probes.fills[language as usize].get_or_init(|| matches!(compiles(), Ok(Ok(_))))
    }

    /// The library that seeds a program. It is absent if it cannot be built here.
    pub fn seeding(&self) -> Option<PathBuf> {
        self.probes.seeding.get_or_init(|| preloaded::build(self, preloaded::SEEDED).ok()).clone()
    }

    /// The library that lets a file move to another folder, if the sandbox does not.
    pub fn moving(&self) -> Result<Option<&Path>> {
        let find = || (!self.sandbox.allows_moves()?).then(|| preloaded::build(self, preloaded::MOVES)).transpose();
        self.probes.moving.get_or_init(find).as_ref().map(Option::as_deref).map_err(exit::again)
    }
}
