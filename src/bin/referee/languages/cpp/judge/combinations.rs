//! Chooses which combinations of values to try.

use std::collections::BTreeSet;

use pieces::Random;

/// Rows of indices, one below each of `sizes`: every combination if `budget` allows, and otherwise
/// enough to hold every pair of values, topped up to the budget at random.
pub fn cover(sizes: &[usize], budget: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let total = sizes.iter().fold(1_usize, |total, &size| total.saturating_mul(size));
    if total <= budget || sizes.len() <= 2 {
        let digits = |mut rest: usize| {
            let digit = |&size: &usize| {
                let digit = rest % size;
                rest /= size;
                digit
            };
            sizes.iter().map(digit).collect()
        };
        return (0..total).map(digits).collect();
    }
    let mut pairs: Vec<_> = (0..sizes.len()).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    pairs.sort_by_key(|&(a, b)| std::cmp::Reverse(sizes[a] * sizes[b]));
    let mut any_row = || sizes.iter().map(|&size| random.below(size)).collect::<Vec<_>>();
    let mut rows: BTreeSet<Vec<usize>> = BTreeSet::new();
    for (a, b) in pairs {
        let seen: BTreeSet<_> = rows.iter().map(|row| (row[a], row[b])).collect();
        for pair in (0..sizes[a]).flat_map(|x| (0..sizes[b]).map(move |y| (x, y))).filter(|pair| !seen.contains(pair)) {
            let mut row = any_row();
            (row[a], row[b]) = pair;
            rows.insert(row);
        }
    }
    while rows.len() < budget {
        rows.insert(any_row());
    }
    rows.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_space_is_covered_whole_and_a_large_one_in_pairs() {
        let distinct = |rows: Vec<Vec<usize>>| rows.into_iter().collect::<BTreeSet<_>>().len();
        assert_eq!(distinct(cover(&[2, 3, 4], 24, &mut Random::new(1))), 24);
        let sizes = [9, 4, 9, 2];
        let rows = cover(&sizes, 0, &mut Random::new(1));
        assert!(rows.len() < 120);
        for (a, b) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            assert_eq!(distinct(rows.iter().map(|row| vec![row[a], row[b]]).collect()), sizes[a] * sizes[b]);
        }
    }
}
