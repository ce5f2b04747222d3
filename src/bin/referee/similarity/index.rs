//! Weighs each run by how few have it, and scores each work against its nearest.

use super::Pair;
use super::runs::RUNS_PER_TOKEN;

/// The low bits of a hash give way to the place of a work, so that one sort brings a run's holders together.
const WORK_BITS: u32 = 20;
/// Hashes are sorted in buckets, which stay small enough for the processor's cache.
const BUCKET_BITS: u32 = 8;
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
const HOLDERS_PER_RUN: usize = 4;

/// It has only the runs that several works share, numbered from the rarest.
pub struct Index {
    /// Of each run.
    weights: Vec<u16>,
    /// The works that have each run, in order, one run after the other.
    holders: Vec<u32>,
    /// Where each run's holders start, and where the last one's end.
    starts: Vec<usize>,
    /// For each work, its runs in order.
    runs_of: Vec<Vec<u32>>,
    /// The weight of all that each work has, shared or not.
    sizes: Vec<u64>,
}

/// It falls with the logarithm of the number of holders, to nothing when everyone is one.
fn weight(holders: usize, works: usize) -> u64 {
    let rarity = |holders: usize| (works.max(SMALLEST_CLASS) as f64 / holders as f64).ln();
    (FULL_WEIGHT as f64 * rarity(holders.max(2)) / rarity(2)).round() as u64
}

/// For each number of holders, the holders of all the runs that have so many, one run after the other.
fn holders_by_number(works: impl ExactSizeIterator<Item = Vec<u64>>) -> Vec<Vec<u32>> {
    let mut by_number = vec![Vec::new(); works.len() + 1];
    let mut buckets = vec![Vec::new(); 1 << BUCKET_BITS];
    for (hashes, work) in works.zip(0..) {
        for hash in hashes {
            buckets[(hash >> (u64::BITS - BUCKET_BITS)) as usize].push(hash >> WORK_BITS << WORK_BITS | work);
        }
    }
    for mut bucket in buckets {
        bucket.sort_unstable();
        bucket.dedup();
        for alike in bucket.chunk_by(|one, other| one >> WORK_BITS == other >> WORK_BITS) {
            by_number[alike.len()].extend(alike.iter().map(|entry| (entry & ((1 << WORK_BITS) - 1)) as u32));
        }
    }
    by_number
}

impl Index {
    /// Takes the hashes of each work's runs.
    pub fn of(works: impl ExactSizeIterator<Item = Vec<u64>>) -> Self {
        let count = works.len();
        let by_number = holders_by_number(works);
        let mut holders = Vec::with_capacity(by_number.iter().skip(2).map(Vec::len).sum());
        let (mut weights, mut starts) = (Vec::new(), vec![0]);
        let (mut runs_of, mut sizes) = (vec![Vec::new(); count], vec![0; count]);
        for (number, all) in by_number.into_iter().enumerate() {
            let weight = weight(number, count);
            all.iter().for_each(|work| sizes[*work as usize] += weight);
            if number < 2 || weight == 0 {
                continue;
            }
            for run in all.chunks(number) {
                run.iter().for_each(|work| runs_of[*work as usize].push(weights.len() as u32));
                weights.push(weight as u16);
                holders.extend_from_slice(run);
                starts.push(holders.len());
            }
        }
        Self { weights, holders, starts, runs_of, sizes }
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

    /// Gives the weight that each work has of this one's rarest runs, and the runs that the search has left.
    fn search(&self, work: usize) -> (Vec<u64>, &[u32]) {
        let mut shared = vec![0; self.sizes.len()];
        let mut left = &self.runs_of[work][..];
        let mut most_holders = if self.is_large() { HOLDERS_PER_RUN * left.len() } else { usize::MAX };
        while let (Some((&run, rest)), 1..) = (left.split_first(), most_holders) {
            let mut holders = &self.holders[self.starts[run as usize]..self.starts[run as usize + 1]];
            if !self.is_large() {
                // Each earlier work has found this one already.
                holders = &holders[holders.partition_point(|holder| *holder as usize <= work)..];
            }
            let weight = u64::from(self.weights[run as usize]);
            for &holder in holders {
                shared[holder as usize] += weight;
            }
            most_holders = most_holders.saturating_sub(holders.len());
            left = rest;
        }
        shared[work] = 0;
        (shared, left)
    }

    /// The pairs that have one of the first `class_size` works in them, the most alike first.
    pub fn pairs(&self, class_size: usize) -> Vec<Pair> {
        let mut pairs = Vec::new();
        // The weight of each run that the search has left, and otherwise nothing.
        let mut left_weights = vec![0_u16; self.weights.len()];
        for work in 0..class_size {
            let (shared, left) = self.search(work);
            let others = shared.into_iter().enumerate().filter(|(_, found)| *found > 0);
            let so_far = |(other, found)| (self.pair(work, other, found).score, other, found);
            let mut nearest: Vec<_> = others.map(so_far).collect();
            if self.is_large() && nearest.len() > NEAREST {
                nearest.select_nth_unstable_by(NEAREST, |x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)));
                nearest.truncate(NEAREST);
            }
            left.iter().for_each(|run| left_weights[*run as usize] = self.weights[*run as usize]);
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
