//! Arguments for a function that takes a list of rows to be a matrix or a grid.
//!
//! On rows of different lengths, two right versions may give different answers.

use std::sync::LazyLock;

use pieces::Random;
use regex::Regex;
use toml::Value as Literal;

use super::literals;
use crate::text::pattern;

const FEW_SYMBOLS: usize = 4;
const SQUARES: [(usize, usize); 4] = [(1, 1), (2, 2), (3, 3), (4, 4)];
const OBLONGS: [(usize, usize); 5] = [(1, 3), (3, 1), (2, 3), (3, 2), (3, 4)];
/// Matrices that are symmetric or magic, and ones that nearly are.
const ORDERLY: [[[i64; 3]; 3]; 6] = [
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[1, 2, 3], [2, 5, 6], [3, 6, 9]],
    [[1, 2, 3], [2, 5, 6], [7, 6, 9]],
    [[2, 7, 6], [9, 5, 1], [4, 3, 8]],
    [[1, 2, 3], [2, 3, 1], [3, 1, 2]],
    [[3, 2, 1], [1, 3, 2], [2, 1, 3]],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Matrix {
    pub is_square: bool,
    pub has_bits: bool,
    pub may_be_empty: bool,
}

impl Matrix {
    /// By the words of the whole solution, and by one function's comment and code.
    pub fn expected(solution: &str, rule: &str, code: &str) -> Option<Self> {
        static SAYS_SO: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)matri[xc]|grid|board|maze|image|rectangular|transpose|\[0\]\.size\(\)"));
        static UNEVEN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)jagged|ragged|adjacency list|different length"));
        static SQUARE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)\b(the|of an?|must be|given an?) (square|n ?x ?n)\b"));
        static BITS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)\b0'?s (and|or) 1'?s|zeros and ones|binary (grid|matrix)"));
        (SAYS_SO.is_match(solution) && !UNEVEN.is_match(rule)).then(|| Self {
            is_square: SQUARE.is_match(rule),
            has_bits: BITS.is_match(rule),
            may_be_empty: code.contains("empty()") || rule.to_lowercase().contains("empty"),
        })
    }

    /// A name for its list of values, after that of its cells.
    pub fn name(self, cell: &str) -> String {
        let cell = if self.has_bits { "bit" } else { cell };
        format!(
            "{cell}_{}{}",
            if self.is_square { "square" } else { "matrix" },
            if self.may_be_empty { "_or_empty" } else { "" }
        )
    }

    /// The plainest first.
    pub fn values(self, cells: &[Literal]) -> Vec<Literal> {
        let bits = [0, 1].map(Literal::Integer);
        let cells =
            if self.has_bits && cells.iter().all(Literal::is_integer) { &bits } else { &cells[..cells.len().min(8)] };
        let negatives: Vec<Literal> = [-2, -1, -5].map(Literal::Integer).into();
        let mut sizes: Vec<_> = SQUARES.into_iter().chain(OBLONGS.into_iter().filter(|_| !self.is_square)).collect();
        sizes.sort_by_key(|(height, width)| height * width);
        let mut random = Random::new(1);
        let mut table = |(height, width): (usize, usize), cells: &[Literal]| {
            let mut row = |_| Literal::Array((0..width).filter_map(|_| random.pick(cells).cloned()).collect());
            Literal::Array((0..height).map(&mut row).collect())
        };
        let mut values: Vec<Literal> =
            sizes.iter().flat_map(|&size| [size; 3]).map(|size| table(size, cells)).collect();
        values.extend(self.may_be_empty.then_some(Literal::Array(Vec::new())));
        values.push(table((3, 3), &cells[..cells.len().min(1)]));
        if cells.contains(&Literal::Integer(-1)) {
            values.push(table((2, 2), &negatives));
            values.extend(ORDERLY.map(|rows| Literal::Array(rows.map(|row| row.to_vec().into()).into())));
        }
        // Paths and regions that wind need room.
        if cells.len() <= FEW_SYMBOLS {
            values.extend([(5, 5); 12].map(|size| table(size, cells)));
        }
        literals::distinct(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(rule: &str) -> Vec<Vec<usize>> {
        let values = Matrix::expected("using Grid;", rule, "").unwrap().values(&[1, 2, -1].map(Literal::Integer));
        let rows = |table: &Literal| table.as_array().unwrap().iter().map(|it| it.as_array().unwrap().len()).collect();
        values.iter().map(rows).collect()
    }

    #[test]
    fn a_matrix_is_rectangular_and_square_only_where_that_is_promised() {
        let any = sizes("Whether it is square.");
        assert!(any.iter().all(|rows| rows.iter().all(|width| *width == rows[0])) && any.contains(&vec![3, 3]));
        assert!(sizes("The trace of a square matrix.").iter().all(|rows| rows[0] == rows.len()));
        assert!(Matrix::expected("int total(vector<vector<int>> groups);", "", "").is_none());
    }
}
