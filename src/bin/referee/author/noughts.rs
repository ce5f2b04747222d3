//! Boards of noughts and crosses. On one that no game reaches, two right versions may name different winners.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pieces::Random;

const LINES: [[usize; 3]; 8] = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
const GAMES: usize = 1000;

/// Its cells in reading order: 0 for a blank, 1 for the first player and 2 for the second.
pub type Board = [usize; 9];

/// One board of each kind is kept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Won { line: usize, player: usize, has_blank_line: bool, is_full: bool },
    NotWon { turn: usize, is_odd_game: bool },
}

fn winning_line(board: &Board) -> Option<usize> {
    LINES.iter().position(|line| board[line[0]] != 0 && line.iter().all(|&cell| board[cell] == board[line[0]]))
}

/// Each line won by each player, wins on the last move, draws, and open games of each length. The emptiest come first.
pub fn boards() -> Vec<Board> {
    static BOARDS: LazyLock<Vec<Board>> = LazyLock::new(played);
    BOARDS.clone()
}

fn played() -> Vec<Board> {
    let mut random = Random::new(1);
    let mut kinds = BTreeMap::new();
    for game in 0..GAMES {
        let mut cells: Vec<usize> = (0..9).collect();
        random.shuffle(&mut cells);
        let mut board = [0; 9];
        for (turn, cell) in cells.into_iter().enumerate() {
            board[cell] = 1 + turn % 2;
            match winning_line(&board) {
                Some(line) => {
                    let has_blank_line = LINES[..6].iter().any(|other| other.iter().all(|&cell| board[cell] == 0));
                    kinds
                        .entry(Kind::Won { line, player: turn % 2, has_blank_line, is_full: turn == 8 })
                        .or_insert(board);
                    break;
                }
                None => {
                    _ = kinds.entry(Kind::NotWon { turn, is_odd_game: game % 2 == 1 && turn >= 3 }).or_insert(board)
                }
            }
        }
    }
    let mut boards: Vec<Board> = kinds.into_values().chain([[0; 9]]).collect();
    boards.sort_by_key(|board| board.iter().filter(|&&cell| cell != 0).count());
    boards
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_player_wins_on_each_line_and_never_both() {
        let boards = boards();
        let has_won = |board: &Board, player, line: &[usize; 3]| line.iter().all(|&cell| board[cell] == player);
        for (player, line) in [1, 2].into_iter().flat_map(|player| LINES.map(|line| (player, line))) {
            assert!(boards.iter().any(|board| has_won(board, player, &line)), "{player} {line:?}");
        }
        let both_win = |board: &Board| [1, 2].iter().all(|&it| LINES.iter().any(|line| has_won(board, it, line)));
        assert!(!boards.iter().any(both_win));
        assert!(boards.iter().any(|board| !board.contains(&0) && winning_line(board).is_none()));
    }
}
