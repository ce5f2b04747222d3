//! Weighs each run by how few have it, and scores each work against its nearest.

use super::Pair;
use super::runs::RUNS_PER_TOKEN;

/// The low bits of a hash give way to the place of a work, so that one sort brings a run's holders together.
const WORK_BITS: u32 = 20;
/// The weight of a run that at most two have. Whole numbers add up alike in any order.
const FULL_WEIGHT: u64 = 1 << 10;
const TOKEN_WEIGHT: u64 = FULL_WEIGHT * RUNS_PER_TOKEN as u64;
/// That all of a smaller class have a run does not show that anyone would write it.
const SMALLEST_CLASS: usize = 5;
/// Without this, a work of next to nothing would be wholly inside many others.
const LEAST_SIZE: u64 = 10 * TOKEN_WEIGHT;
/// Up to this many works, every pair is scored.
const MOST_COMPARED_IN_FULL: usize = 200;
/// Beyond that, each is scored against this many, which its rarest runs find.
const NEAREST: usize = 20;
/// That search stops when it has seen this many holders for each run that the work shares.
const HOLDERS_PER_RUN: usize = 8;

/// A run that several works have.
struct Run {
    weight: u64,
    /// Its part of `Index::holders`.
    holders: std::ops::Range<usize>,
}

pub struct Index {
    /// The rarest come first.
    runs: Vec<Run>,
    /// Each has a run's hash above the place of a work.
    holders: Vec<u64>,
    /// For each work, its places in `runs`, in order.
    runs_of: Vec<Vec<u32>>,
    /// The weight of all that each work has, shared or not.
    sizes: Vec<u64>,
}

fn work_of(holder: u64) -> usize {
    (holder & ((1 << WORK_BITS) - 1)) as usize
}

/// It falls with the logarithm of the number of holders, to nothing when everyone is one.
fn weight(holders: usize, works: usize) -> u64 {
    let rarity = |holders: usize| (works.max(SMALLEST_CLASS) as f64 / holders as f64).ln();
    (FULL_WEIGHT as f64 * rarity(holders.max(2)) / rarity(2)).round() as u64
}

impl Index {
    /// Takes the hashes of each work's runs.
    pub fn of(works: impl ExactSizeIterator<Item = Vec<u64>>) -> Self {
        let count = works.len();
        let mut holders = Vec::new();
        for (hashes, work) in works.zip(0..) {
            holders.extend(hashes.iter().map(|hash| hash >> WORK_BITS << WORK_BITS | work));
        }
        holders.sort_unstable();
        holders.dedup();
        let weights: Vec<u64> = (0..=count).map(|holders| weight(holders, count)).collect();
        let mut sizes = vec![0; count];
        let mut runs = Vec::new();
        let mut start = 0;
        for alike in holders.chunk_by(|one, other| one >> WORK_BITS == other >> WORK_BITS) {
            let weight = weights[alike.len()];
            alike.iter().for_each(|holder| sizes[work_of(*holder)] += weight);
            if alike.len() > 1 && weight > 0 {
                runs.push(Run { weight, holders: start..start + alike.len() });
            }
            start += alike.len();
        }
        runs.sort_by_key(|run| run.holders.len());
        let mut runs_of = vec![Vec::new(); count];
        for (run, place) in runs.iter().zip(0..) {
            holders[run.holders.clone()].iter().for_each(|holder| runs_of[work_of(*holder)].push(place));
        }
        Self { runs, holders, runs_of, sizes }
    }

    /// What a whole copy of a work would share with it.
    pub fn tokens_of(&self, work: usize) -> usize {
        (self.sizes[work] / TOKEN_WEIGHT) as usize
    }

    fn is_large(&self) -> bool {
        self.sizes.len() > MOST_COMPARED_IN_FULL
    }

    fn pair(&self, one: usize, other: usize, shared: u64) -> Pair {
        let score = shared as f64 / self.sizes[one].min(self.sizes[other]).max(LEAST_SIZE) as f64;
        Pair { a: one.min(other), b: one.max(other), score, tokens: (shared / TOKEN_WEIGHT) as usize }
    }

    /// Adds to `shared` what others have of a work's rarest runs. Gives those others, and the runs that are left.
    fn search(&self, work: usize, mut most_holders: usize, shared: &mut [u64]) -> (Vec<usize>, &[u32]) {
        let mut others = Vec::new();
        let mut left = &self.runs_of[work][..];
        while let (Some((&run, rest)), 1..) = (left.split_first(), most_holders) {
            let Run { weight, holders } = &self.runs[run as usize];
            for &holder in self.holders[holders.clone()].iter().rev() {
                let other = work_of(holder);
                // In a small class, each earlier work has found this one already.
                if other == work && !self.is_large() {
                    break;
                } else if other != work {
                    if shared[other] == 0 {
                        others.push(other);
                    }
                    shared[other] += weight;
                }
            }
            most_holders = most_holders.saturating_sub(holders.len());
            left = rest;
        }
        (others, left)
    }

    /// The pairs that have one of the first `class_size` works in them, the most alike first.
    pub fn pairs(&self, class_size: usize) -> Vec<Pair> {
        let is_large = self.is_large();
        let mut pairs = Vec::new();
        let mut shared = vec![0; self.sizes.len()];
        // The weight of each run that the search has left, and otherwise nothing.
        let mut left_weights = vec![0_u16; self.runs.len()];
        for work in 0..class_size {
            let most_holders = if is_large { HOLDERS_PER_RUN * self.runs_of[work].len() } else { usize::MAX };
            let (others, left) = self.search(work, most_holders, &mut shared);
            let so_far = |other: usize| (self.pair(work, other, shared[other]).score, other, shared[other]);
            let mut nearest: Vec<_> = others.iter().copied().map(so_far).collect();
            others.iter().for_each(|other| shared[*other] = 0);
            if is_large && nearest.len() > NEAREST {
                nearest.select_nth_unstable_by(NEAREST, |x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)));
                nearest.truncate(NEAREST);
            }
            left.iter().for_each(|run| left_weights[*run as usize] = self.runs[*run as usize].weight as u16);
            for (_, other, found) in nearest {
                let theirs = &self.runs_of[other];
                let from = theirs.partition_point(|run| left.first().is_none_or(|first| run < first));
                let rest: u64 = theirs[from..].iter().map(|run| u64::from(left_weights[*run as usize])).sum();
                pairs.push(self.pair(work, other, found + rest));
            }
            left.iter().for_each(|run| left_weights[*run as usize] = 0);
        }
        pairs
            .sort_unstable_by(|x, y| y.score.total_cmp(&x.score).then((y.tokens, x.a, x.b).cmp(&(x.tokens, y.a, y.b))));
        pairs.dedup();
        pairs
    }
}
