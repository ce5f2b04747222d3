//! Grades functions and classes, in whichever language. What a language must supply is in `language.rs`.

mod ask;
mod assignment;
mod binder;
mod checks;
mod connection;
pub mod derive;
mod findings;
mod found;
mod grader;
mod judge;
mod language;
mod mutants;
mod noise;
mod notation;
mod remembered;
mod replay;
mod settle;

pub use assignment::Assignment;
pub use binder::{Binder, Scripts, paragraphs};
pub use checks::{Readiness, Review};
pub use connection::{Code, Connection, LIFETIME_SECONDS, Replies, lasting};
pub use findings::{EACH_SLIP, Findings};
pub use grader::{Grader, with_grader};
pub use judge::{Judge, Lost};
pub use language::*;
pub use mutants::Mutants;
pub use noise::Noise;
pub use notation::{Contrast, Holder, Notation, Words, describe_fault, variable_names};
pub use remembered::Remembered;
pub use replay::{NO_OBJECT, Replayed, Transcript};

use anyhow::Result;
use rayon::prelude::*;

use crate::manifest::tables::Tables;

/// Is told of long work as it goes, from any thread.
pub trait Progress: Sync {
    /// The next stage has `count` steps.
    fn begin(&self, stage: &'static str, count: usize);
    fn advance(&self);
}

impl dyn Progress + '_ {
    /// Works on all items side by side, as one stage.
    pub fn each<Item: Sync, Done: Send>(
        &self,
        stage: &'static str,
        items: &[Item],
        work: impl Fn(&Item) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        self.begin(stage, items.len());
        items.par_iter().with_max_len(1).map(|item| work(item).inspect(|_| self.advance())).collect()
    }
}

/// The last name in a subject such as `Stack.push` or `Stack::push`.
fn own_name(subject: &str) -> &str {
    subject.rsplit(['.', ':']).next().unwrap_or(subject)
}

pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
}

/// The part of a handout that shows the starter's files, and names those that are given.
pub fn page_of_files(language: &str, files: impl IntoIterator<Item = (String, String)>, tables: &Tables) -> String {
    let mut page: Vec<_> =
        files.into_iter().map(|(file, text)| format!("## {file}\n\n```{language}\n{text}```\n")).collect();
    if !tables.provided.is_empty() {
        let names: Vec<_> = tables.provided.keys().map(|file| format!("`{file}`")).collect();
        page.push(format!("You are given {}, which you cannot alter.\n", names.join(", ")));
    }
    page.join("\n")
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_numeric()) && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}
