//! Finds the passages that two works share, for a person to read. The score does not depend on them.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::Tokenise;
use super::runs::{Code, Starter};
use crate::source::{Sources, Span};

/// Long passages are found first, so that a short match by chance does not break one up.
const LENGTHS: [usize; 3] = [48, 24, 10];
/// Of the places where a passage could start, only so many are tried, so that a table of numbers takes no longer.
const MOST_TRIED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The starter has it.
    Given,
    /// The other work has it too, under the same number. They count from 1, down the first work.
    Passage(usize),
}

pub struct Marked<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// In order, and none overlaps another.
    pub marks: Vec<(Span, Mark)>,
}

/// The tokens of one work, and those of them that are the starter's or in a passage.
struct Side {
    code: Code,
    is_taken: Vec<bool>,
}

impl Side {
    /// The tokens from `start` to the first that is taken or in another file.
    fn free_from(&self, start: usize) -> impl Iterator<Item = u64> {
        let places = &self.code.places;
        let is_free = move |at: &usize| !self.is_taken[*at] && places[*at].0 == places[start].0;
        (start..places.len()).take_while(is_free).map(|at| self.code.blanked[at])
    }

    fn runs(&self, length: usize) -> Vec<(usize, u64)> {
        self.code.runs(&self.code.blanked, length, &self.is_taken)
    }
}

/// Takes the passages of at least `least` tokens, and gives the tokens of each on both sides.
fn take_passages(one: &mut Side, other: &mut Side, least: usize) -> Vec<[Range<usize>; 2]> {
    let mut starts: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for (start, hash) in other.runs(least) {
        starts.entry(hash).or_default().push_back(start);
    }
    let mut passages = Vec::new();
    for (start, hash) in one.runs(least) {
        let Some(theirs) = starts.get_mut(&hash).filter(|_| !one.is_taken[start]) else { continue };
        while theirs.front().is_some_and(|at| other.free_from(*at).nth(least - 1).is_none()) {
            theirs.pop_front();
        }
        let length_at = |at: usize| one.free_from(start).zip(other.free_from(at)).take_while(|(x, y)| x == y).count();
        let longest = theirs.iter().take(MOST_TRIED).map(|at| (length_at(*at), *at)).rev().max_by_key(|it| it.0);
        if let Some((length, at)) = longest.filter(|(length, _)| *length >= least) {
            one.is_taken[start..start + length].fill(true);
            other.is_taken[at..at + length].fill(true);
            passages.push([start..start + length, at..at + length]);
        }
    }
    passages
}

/// `marks` has an item for each token.
fn files_with<'a>(files: &'a Sources, code: &Code, marks: &[Option<Mark>]) -> Vec<Marked<'a>> {
    let mut marked: Vec<_> = files.iter().map(|(name, text)| Marked { name, text, marks: Vec::new() }).collect();
    let tokens: Vec<_> = code.places.iter().zip(marks).collect();
    for alike in tokens.chunk_by(|(place, mark), (next, next_mark)| place.0 == next.0 && mark == next_mark) {
        let (((file, first), mark), ((_, last), _)) = (alike[0], alike[alike.len() - 1]);
        marked[*file].marks.extend(mark.map(|mark| (first.start..last.end, mark)));
    }
    marked
}

pub fn marked<'a>(works: [&'a Sources; 2], starter: &Starter, tokenise: Tokenise) -> [Vec<Marked<'a>>; 2] {
    let [mut one, mut other] = works.map(|files| {
        let code = Code::of(files, tokenise);
        Side { is_taken: code.given(starter), code }
    });
    let mut passages: Vec<_> = LENGTHS.iter().flat_map(|least| take_passages(&mut one, &mut other, *least)).collect();
    passages.sort_by_key(|[first, _]| first.start);
    [(0, one), (1, other)].map(|(place, side)| {
        let mut marks: Vec<_> = side.is_taken.iter().map(|is_taken| is_taken.then_some(Mark::Given)).collect();
        for (passage, number) in passages.iter().zip(1..) {
            marks[passage[place].clone()].fill(Some(Mark::Passage(number)));
        }
        files_with(works[place], &side.code, &marks)
    })
}
