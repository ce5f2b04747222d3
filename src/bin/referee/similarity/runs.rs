//! Turns code into the hashes of its runs of tokens, apart from what the starter holds.

use std::collections::HashSet;

use super::Tokenise;
use crate::source::tokens::{Kind, Token};
use crate::source::{Sources, Span};

/// A run that is spelt out notices names and texts that were kept.
const SPELT_RUN: usize = 3;
/// The others have every name and literal blanked. A short one fits between inserted lines.
const SHORT_RUN: usize = 8;
/// A long one is seldom written twice by chance.
const LONG_RUN: usize = 16;
/// How many runs start at each token.
pub const RUNS_PER_TOKEN: usize = 3;

/// The tokens of some files, one file after the other. Each list has an item for each token.
#[derive(Default)]
pub struct Code {
    spelt: Vec<u64>,
    pub blanked: Vec<u64>,
    /// The place of its file among the files, and its own in that.
    pub places: Vec<(usize, Span)>,
}

/// FNV-1a.
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn blanked<'a>(token: &Token<'a>) -> &'a str {
    match token.kind {
        Kind::Name => "a name",
        Kind::Number => "a number",
        Kind::Quoted => "a text",
        Kind::Keyword | Kind::Symbol => token.text,
    }
}

impl Code {
    pub fn of(files: &Sources, tokenise: Tokenise) -> Self {
        let mut code = Self::default();
        for (file, (name, text)) in files.iter().enumerate() {
            for token in tokenise(name, text) {
                code.spelt.push(hash(token.text));
                code.blanked.push(hash(blanked(&token)));
                code.places.push((file, token.span));
            }
        }
        code
    }

    /// The rolling hash of each run of `length` tokens that lies in one file and has none `left_out`, with its start.
    pub fn runs(&self, tokens: &[u64], length: usize, left_out: &[bool]) -> Vec<(usize, u64)> {
        const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
        let oldest_factor = BASE.wrapping_pow(length as u32);
        let mut runs = Vec::with_capacity(tokens.len());
        let mut hash = 0_u64;
        let mut start = 0;
        for at in 0..tokens.len() {
            if left_out[at] {
                (start, hash) = (at + 1, 0);
                continue;
            }
            if self.places[at].0 != self.places[start].0 {
                (start, hash) = (at, 0);
            }
            if at - start == length {
                hash = hash.wrapping_sub(tokens[start].wrapping_mul(oldest_factor));
                start += 1;
            }
            hash = hash.wrapping_add(tokens[at]).wrapping_mul(BASE);
            if at + 1 - start == length {
                runs.push((start, hash));
            }
        }
        runs
    }

    fn all_runs(&self, left_out: &[bool]) -> Vec<u64> {
        let kinds: [_; RUNS_PER_TOKEN] =
            [(&self.spelt, SPELT_RUN), (&self.blanked, SHORT_RUN), (&self.blanked, LONG_RUN)];
        let mut all = Vec::with_capacity(RUNS_PER_TOKEN * left_out.len());
        for (tokens, length) in kinds {
            all.extend(self.runs(tokens, length, left_out).iter().map(|(_, hash)| hash));
        }
        all
    }

    /// For each token, whether it is in a long run of the starter's, whatever its names are now.
    pub fn given(&self, starter: &Starter) -> Vec<bool> {
        let mut given = vec![false; self.places.len()];
        if !starter.0.is_empty() {
            for (start, hash) in self.runs(&self.blanked, LONG_RUN, &given) {
                if starter.0.contains(&hash) {
                    given[start..start + LONG_RUN].fill(true);
                }
            }
        }
        given
    }

    pub fn own_runs(&self, starter: &Starter) -> Vec<u64> {
        let mut runs = self.all_runs(&self.given(starter));
        if !starter.0.is_empty() {
            runs.retain(|hash| !starter.0.contains(hash));
        }
        runs
    }
}

/// The runs of the files that were handed out.
pub struct Starter(HashSet<u64>);

impl Starter {
    pub fn of(code: &Code) -> Self {
        Self(code.all_runs(&vec![false; code.places.len()]).into_iter().collect())
    }
}
