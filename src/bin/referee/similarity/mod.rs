//! Finds the submissions that are more alike than the rest of their class. docs/similarity.md has the method.

mod groups;
mod index;
mod passages;
mod runs;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::source::Sources;
use crate::source::tokens::Token;
pub use groups::Group;
use index::Index;
pub use passages::{Mark, Marked};
use runs::{Code, Starter};

/// Takes a file's name and its text. A file of no known language has no tokens.
pub type Tokenise = for<'a> fn(&str, &'a str) -> Vec<Token<'a>>;

/// What a class is compared with, besides itself.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub starter: Sources,
    /// Earlier years' work and known solutions, by where they were found.
    pub past: BTreeMap<String, Sources>,
}

/// One submission, however many wrote it.
pub struct Work {
    pub id: String,
    pub files: Sources,
}

/// Two works, by their places: those of the class come first, and then the past ones. `a` is the earlier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    /// The share of the smaller work that the other has too, from 0 to 1.
    pub score: f64,
    /// How much they share. A token counts as less the more of the class has it there.
    pub tokens: usize,
}

pub struct Comparison<'a> {
    /// The most alike come first. In a large class, each work has only its nearest.
    pub pairs: Vec<Pair>,
    /// Those that stand out.
    pub groups: Vec<Group>,
    /// A renamed copy of a typical submission would share too little to stand out.
    pub is_too_short: bool,
    /// The score that is common between independent work in this class.
    pub usual: f64,
    pub class_size: usize,
    works: Vec<(&'a str, &'a Sources)>,
    starter: Starter,
    tokenise: Tokenise,
}

impl<'a> Comparison<'a> {
    pub fn of(class: &'a [Work], known: &'a Known, tokenise: Tokenise) -> Self {
        let past = known.past.iter().map(|(id, files)| (id.as_str(), files));
        let works: Vec<_> = class.iter().map(|work| (work.id.as_str(), &work.files)).chain(past).collect();
        let starter = Starter::of(&Code::of(&known.starter, tokenise));
        let index = Index::of(works.iter().map(|(_, files)| Code::of(files, tokenise).own_runs(&starter)));
        let pairs = index.pairs(class.len());
        let usual = groups::usual_score(&pairs, class.len());
        Self {
            groups: groups::standing_out(&pairs, usual, works.len()),
            is_too_short: groups::is_too_short((0..class.len()).map(|work| index.tokens_of(work)), works.len()),
            class_size: class.len(),
            pairs,
            usual,
            works,
            starter,
            tokenise,
        }
    }

    pub fn id(&self, work: usize) -> &'a str {
        self.works[work].0
    }

    pub fn is_past(&self, work: usize) -> bool {
        work >= self.class_size
    }

    /// The files of `a` and those of `b`, with the passages that match.
    pub fn side_by_side(&self, pair: &Pair) -> [Vec<Marked<'a>>; 2] {
        passages::marked([pair.a, pair.b].map(|work| self.works[work].1), &self.starter, self.tokenise)
    }
}
