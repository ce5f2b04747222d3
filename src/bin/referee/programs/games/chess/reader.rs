//! Reads the essentials from one program's screens.

use super::notices::Said;
use super::squares::{Squares, describe, name};
use super::style::{BoardStyle, Drawn};
use crate::programs::output::screen;

const LINES_OF_A_BOARD: usize = 8;

/// What was learnt from the opening and from a first move.
pub struct BoardReader {
    pub style: Option<BoardStyle>,
    /// Lines that it prints after every board, which are no notices.
    constant: Vec<String>,
    /// Lines that it prints only when white is to move, and only when black is.
    turn_lines: [Vec<String>; 2],
}

pub struct Seen {
    pub lines: Vec<String>,
    pub board: Option<Drawn>,
    pub said: Said,
    pub white_to_move: Option<bool>,
}

impl BoardReader {
    pub fn learn(opening: &str, moved: &str, after: &Squares) -> Self {
        let screens = [opening, moved].map(screen::lines);
        let style = BoardStyle::learn(&screens[0], &screens[1], after);
        let [white, black] = [(0, Squares::start()), (1, *after)].map(|(index, squares)| {
            let lines = &screens[index];
            let board = style.as_ref().and_then(|style| style.read(lines, &squares, index == 0));
            let first = board.map_or(lines.len().saturating_sub(1), |board| board.lines().end() + 1);
            lines[first..].iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect::<Vec<_>>()
        });
        let names_a_side =
            |line: &&String| ["white", "black", "player"].iter().any(|side| line.to_lowercase().contains(side));
        let only = |own: &[String], other: &[String]| -> Vec<String> {
            own.iter().filter(|line| !other.contains(line)).filter(names_a_side).cloned().collect()
        };
        let turn_lines = Some([only(&white, &black), only(&black, &white)])
            .filter(|both| both.iter().all(|lines| !lines.is_empty()));
        let in_both = screens[0].iter().filter(|line| screens[1].contains(line)).map(|line| line.trim().to_owned());
        Self { style, constant: in_both.collect(), turn_lines: turn_lines.unwrap_or_default() }
    }

    pub fn see(&self, printed: &str, expected: &Squares, white_to_move: bool) -> Seen {
        let lines = screen::lines(printed);
        let board = self.style.as_ref().and_then(|style| {
            // A program that turns its board shows the other way round when it has the turn wrong.
            let ways =
                [white_to_move, !white_to_move].into_iter().filter_map(|side| style.read(&lines, expected, side));
            ways.min_by_key(|drawn| style.wrong_squares(drawn, expected).len())
        });
        let is_board = |index: &usize| board.as_ref().is_some_and(|board| board.lines().contains(index));
        let beside: Vec<String> =
            (0..lines.len()).filter(|index| !is_board(index)).map(|index| lines[index].trim().to_owned()).collect();
        let side_of =
            |line: &String| self.turn_lines.iter().position(|known| known.iter().any(|known| line.ends_with(known)));
        let is_notice =
            |line: &&String| !self.constant.contains(line) && !self.turn_lines.iter().any(|known| known.contains(line));
        let said = beside.iter().filter(is_notice).map(|line| line.to_lowercase() + "\n").collect();
        let white_to_move = beside.iter().rev().find_map(side_of).map(|side| side == 0);
        Seen { lines, board, said: Said(said), white_to_move }
    }

    /// How the board that was seen differs from `squares`, if one was seen.
    pub fn wrong_squares(&self, seen: &Seen, squares: &Squares) -> Option<Vec<usize>> {
        Some(self.style.as_ref()?.wrong_squares(seen.board.as_ref()?, squares))
    }

    /// Whether a move was made on `board`. Where no board can be read, the notices and the turn tell.
    pub fn has_moved(&self, seen: &Seen, board: &Squares, mover_is_white: bool) -> bool {
        if self.style.is_some() {
            return self.wrong_squares(seen, board).is_some_and(|wrong| !wrong.is_empty());
        }
        let passes_turn = seen.white_to_move == Some(!mover_is_white);
        !seen.said.refusal() && (passes_turn || seen.said.0.lines().count() >= LINES_OF_A_BOARD)
    }

    /// What is wrong with a square of the board that was seen.
    pub fn misdrawn(&self, seen: &Seen, expected: &Squares, square: usize) -> String {
        let shown = self.style.as_ref().zip(seen.board.as_ref()).and_then(|(style, it)| style.piece_on(it, square));
        let shown = shown.map_or("something else".to_owned(), describe);
        format!("the board should have {} on {}, but shows {shown}", describe(expected.0[square]), name(square))
    }
}
