//! Chooses which combinations of values to try.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use pieces::Random;

/// Rows of indices, one below each of `sizes`: every combination if `budget` allows, and otherwise
/// enough to hold every pair of values, topped up to the budget at random.
pub fn cover(sizes: &[usize], budget: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let total = sizes.iter().fold(1_usize, |total, &size| total.saturating_mul(size));
    if total <= budget || sizes.len() <= 2 {
        return (0..total).map(|number| digits(number, sizes)).collect();
    }
    let mut columns: Vec<(usize, usize)> = Vec::new();
    for first in 0..sizes.len() {
        columns.extend((0..first).map(|second| (first, second)));
    }
    columns.sort_by_key(|&(first, second)| Reverse(sizes[first] * sizes[second]));
    let mut rows = BTreeSet::new();
    for (first, second) in columns {
        let seen: BTreeSet<Vec<usize>> = rows.iter().map(|row: &Vec<usize>| vec![row[first], row[second]]).collect();
        for number in 0..sizes[first] * sizes[second] {
            let pair = digits(number, &[sizes[first], sizes[second]]);
            if !seen.contains(&pair) {
                let mut row = any_row(sizes, random);
                row[first] = pair[0];
                row[second] = pair[1];
                rows.insert(row);
            }
        }
    }
    while rows.len() < budget {
        rows.insert(any_row(sizes, random));
    }
    rows.into_iter().collect()
}

/// `number` written with one digit below each of `sizes`, the lowest first.
fn digits(mut number: usize, sizes: &[usize]) -> Vec<usize> {
    let mut row = Vec::new();
    for size in sizes {
        row.push(number % size);
        number /= size;
    }
    row
}

fn any_row(sizes: &[usize], random: &mut Random) -> Vec<usize> {
    sizes.iter().map(|&size| random.below(size)).collect()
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
