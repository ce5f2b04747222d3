//! A first look at a submission, which lists its files and reads none of them.

use anyhow::Result;

use super::names::{could_be, could_be_as_text, without_txt};
use super::{Submission, Tree, is_code};

/// The files that an assignment grades.
pub enum Wanted<'a> {
    Named(Vec<&'a str>),
    /// A program in one of the languages that the grader knows.
    Code,
    /// The assignment has its own commands, so it may be in any language.
    Anything,
}

pub struct Inventory {
    pub has_graded_file: bool,
    /// Why none of it can be read.
    pub refusal: Option<String>,
    /// Why parts of it cannot be read.
    pub unread: Vec<String>,
}

impl Inventory {
    pub fn of(submission: &Submission, wanted: &Wanted<'_>) -> Result<Self> {
        let tree = match wanted {
            Wanted::Named(names) => Tree::holding(submission, |path| names.iter().any(|name| could_be(path, name)))?,
            Wanted::Code | Wanted::Anything => Tree::of(submission)?,
        };
        let has_graded_file = tree.files.keys().any(|path| match wanted {
            Wanted::Named(names) => names.iter().any(|name| could_be(path, name) || could_be_as_text(path, name)),
            Wanted::Code => is_code(without_txt(path).unwrap_or(path)),
            Wanted::Anything => true,
        });
        let unread = tree.unopened.into_iter().chain(tree.overflow).collect();
        Ok(Self { has_graded_file, refusal: tree.refusal, unread })
    }
}
