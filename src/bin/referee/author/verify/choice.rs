//! Chooses what is graded a second time: some mutants with other names, and some pairs.

use std::collections::BTreeSet;

use anyhow::Result;
use pieces::Random;

use crate::author::found::Subjects;

const MUTANTS_PER_RENAMED: usize = 3;
const MUTANTS_PER_PAIR: usize = 4;
const MOST_PAIRS: usize = 40;

/// A seeded third of the indices below `count`, in order.
pub fn to_rename(count: usize, seed: u64) -> Vec<usize> {
    let mut chosen: Vec<_> = (0..count).collect();
    Random::new(seed).shuffle(&mut chosen);
    chosen.truncate(count.div_ceil(MUTANTS_PER_RENAMED));
    chosen.sort_unstable();
    chosen
}

/// Seeded pairs of indices into `holders`. The two of a pair have no holder in common.
pub fn pairs(holders: &[&Subjects], seed: u64) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for second in 0..holders.len() {
        for first in 0..second {
            if holders[first].is_disjoint(holders[second]) {
                pairs.push([first, second]);
            }
        }
    }
    Random::new(seed).shuffle(&mut pairs);
    pairs.truncate(holders.len().div_ceil(MUTANTS_PER_PAIR).min(MOST_PAIRS));
    pairs.sort_unstable();
    pairs
}

/// Those of `names` that can be changed together. One that the code shares with a library, such as `size`, cannot.
pub fn changeable(
    names: &BTreeSet<String>,
    compiles_renamed: impl Fn(&BTreeSet<String>) -> Result<bool>,
) -> Result<BTreeSet<String>> {
    if names.is_empty() || compiles_renamed(names)? {
        return Ok(names.clone());
    }
    let mut changeable = BTreeSet::new();
    for name in names {
        changeable.insert(name.clone());
        if !compiles_renamed(&changeable)? {
            changeable.remove(name);
        }
    }
    Ok(changeable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(words: &str) -> BTreeSet<String> {
        words.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn a_third_is_renamed_and_the_seed_says_which() {
        assert_eq!([0, 1, 3, 4, 60].map(|count| to_rename(count, 1).len()), [0, 1, 1, 2, 20]);
        assert_eq!(to_rename(60, 1), to_rename(60, 1));
        assert_ne!(to_rename(60, 1), to_rename(60, 2));
    }

    #[test]
    fn a_pair_shares_no_holder_and_is_chosen_once() {
        let kinds = [set("a"), set("b"), set("a b"), set("c")];
        for (count, wanted) in [(0, 0), (1, 0), (4, 1), (40, 10), (400, MOST_PAIRS)] {
            let holders: Vec<_> = kinds.iter().cycle().take(count).collect();
            for seed in 0..5 {
                let chosen = pairs(&holders, seed);
                assert_eq!(chosen.iter().collect::<BTreeSet<_>>().len(), wanted);
                assert!(chosen.iter().all(|&[first, second]| holders[first].is_disjoint(holders[second])));
            }
        }
    }

    #[test]
    fn mutants_of_one_member_make_no_pair() {
        assert!(pairs(&[&set("a"); 20], 1).is_empty());
    }

    #[test]
    fn a_name_that_cannot_change_does_not_keep_the_others_from_changing() {
        let found = changeable(&set("head size tail"), |names| Ok(!names.contains("size"))).unwrap();
        assert_eq!(found, set("head tail"));
    }
}
