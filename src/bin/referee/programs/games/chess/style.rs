//! Learns how a program draws its board from its opening position, and then reads its boards.

use std::collections::BTreeMap;

use super::squares::{EMPTY, Squares};

const WIDEST_CELL: usize = 8;
const TALLEST_CELL: usize = 4;
/// A board is still found with this many cells that hold something unknown.
const MOST_UNKNOWN: usize = 6;
const FIGURINES: &str = "♔♕♖♗♘♙♚♛♜♝♞♟";

/// Ways round, as what a square's index is xor-ed with: white at the bottom, at the top, and turned about.
const TURNS: [usize; 3] = [0, 56, 63];

#[derive(Clone, Copy)]
struct Geometry {
    left: usize,
    across: usize,
    down: usize,
    width: usize,
}

#[derive(Clone)]
pub struct BoardStyle {
    layout: Geometry,
    /// What stands before the first cell of a row, with every digit as 0.
    margins: Vec<String>,
    pieces: BTreeMap<u8, String>,
    empties: Vec<String>,
    /// Which way round it is when white is to move, and when black is.
    turns: [usize; 2],
    /// What the opening board has in each place, as drawn.
    opening: Vec<String>,
    /// Whether that board was shown before the first move.
    pub is_from_opening: bool,
}

/// A board on a screen.
pub struct Drawn {
    top: usize,
    layout: Geometry,
    turn: usize,
    cells: Vec<String>,
}

fn grid(lines: &[String]) -> Vec<Vec<char>> {
    lines.iter().map(|line| line.chars().take(200).collect()).collect()
}

fn text(line: &[char], start: usize, width: usize) -> String {
    (start..start + width).map(|column| line.get(column).unwrap_or(&' ')).collect()
}

fn distinct(cells: &[String]) -> usize {
    cells.iter().collect::<std::collections::BTreeSet<_>>().len()
}

fn commonest(cells: &[String]) -> (&String, usize) {
    let counted = cells.iter().map(|cell| (cell, cells.iter().filter(|other| *other == cell).count()));
    counted.max_by_key(|(_, count)| *count).unwrap_or((&cells[0], 1))
}

/// The letter of a symbol that is a piece's usual letter or figurine.
fn usual_kind(symbol: &str) -> Option<u8> {
    let [only] = symbol.chars().collect::<Vec<_>>()[..] else { return None };
    let figurine = FIGURINES.chars().position(|figurine| figurine == only).map(|index| b"kqrbnp"[index % 6]);
    figurine.or(u8::try_from(only.to_ascii_lowercase()).ok().filter(|letter| b"kqrbnp".contains(letter)))
}

/// The usual symbol for a kind of piece, on the side whose pawn is drawn as `pawn`.
fn usual_symbol(kind: u8, pawn: &str) -> Option<String> {
    let place = b"kqrbnp".iter().position(|&letter| letter == kind)?;
    let symbol = match pawn {
        "p" => char::from(kind),
        "P" => char::from(kind.to_ascii_uppercase()),
        "♙" => FIGURINES.chars().nth(place)?,
        "♟" => FIGURINES.chars().nth(place + 6)?,
        _ => return None,
    };
    Some(symbol.to_string())
}

impl Geometry {
    fn cells(self, screen: &[Vec<char>], top: usize) -> Option<Vec<String>> {
        screen.get(top + 7 * self.down)?;
        Some(
            (0..64)
                .map(|place| {
                    text(&screen[top + place / 8 * self.down], self.left + place % 8 * self.across, self.width)
                })
                .collect(),
        )
    }

    fn margin(self, line: &[char]) -> String {
        text(line, 0, self.left).replace(|symbol: char| symbol.is_ascii_digit(), "0")
    }

    /// Two rows of pawns, five rows apart, each behind a row of several kinds of piece.
    fn find(screen: &[Vec<char>]) -> Option<(Self, usize)> {
        let is_army = |back: &[String], pawns: &[String]| {
            let (pawn, count) = commonest(pawns);
            count >= 7
                && pawn != " "
                && (3..=6).contains(&distinct(back))
                && back.iter().filter(|cell| *cell == " ").count() <= 1
        };
        let fits = |&(layout, top): &(Self, usize)| {
            let row = &screen[top + layout.down];
            let alike = (0..8)
                .filter(|file| row.get(layout.left + file * layout.across) == row.get(layout.left + 3 * layout.across));
            alike.count() >= 7
                && layout
                    .cells(screen, top)
                    .is_some_and(|at| is_army(&at[..8], &at[8..16]) && is_army(&at[56..], &at[48..56]))
        };
        let heights = (0..screen.len()).flat_map(|top| (1..=TALLEST_CELL).map(move |down| (top, down)));
        let candidates = heights.filter(|(top, down)| top + 7 * down < screen.len()).flat_map(|(top, down)| {
            let lefts = 0..screen[top + down].len().saturating_sub(7);
            lefts
                .flat_map(move |left| (1..=WIDEST_CELL).map(move |across| (Self { left, across, down, width: 1 }, top)))
        });
        // A row that is one cell off, with a label for a rook, fits too, but less well.
        let pawns = |&(layout, top): &(Self, usize)| {
            layout.cells(screen, top).map(|at| commonest(&at[8..16]).1 + commonest(&at[48..56]).1)
        };
        let (mut layout, top) = candidates.filter(fits).max_by_key(pawns)?;
        // Such as `wP`: the side is told by a letter next to the piece's.
        let tells_side = |column: usize| {
            let [near, far] = [1, 6].map(|row| screen[top + row * layout.down].get(column));
            near != far && layout.across > 1
        };
        let before = layout.left.checked_sub(1).is_some_and(|column| tells_side(column) && layout.across > 2);
        let after = tells_side(layout.left + 1);
        let is_label = screen[top + layout.down].get(layout.left.wrapping_sub(1)).is_some_and(char::is_ascii_digit);
        layout.left -= usize::from(before && !is_label);
        layout.width += usize::from(before && !is_label) + usize::from(after);
        Some((layout, top))
    }
}

impl BoardStyle {
    /// `moved` is the screen after a first move, which led to `after`.
    pub fn learn(opening: &[String], moved: &[String], after: &Squares) -> Option<Self> {
        let screens = [grid(opening), grid(moved)];
        let (index, (layout, top)) =
            screens.iter().enumerate().find_map(|(index, screen)| Some((index, Geometry::find(screen)?)))?;
        let cells = layout.cells(&screens[index], top)?;
        let margins: Vec<_> = (0..8).map(|row| layout.margin(&screens[index][top + row * layout.down])).collect();
        let ways = TURNS.iter().flat_map(|&white| TURNS.map(|black| [white, black]));
        let styles = ways.map(|turns| Self::with_symbols(layout, &cells, turns, index == 0, margins.clone()));
        let faults =
            |style: &Self| style.read(moved, after, false).map(|drawn| style.wrong_squares(&drawn, after).len());
        let styles: Vec<_> = styles.collect();
        // A board that shows the move in no way round is taken to have white at the bottom.
        let best =
            styles.iter().filter(|style| faults(style) == Some(0)).min_by_key(|style| style.wrong_at_opening().len());
        best.or(styles.first()).cloned()
    }

    fn with_symbols(
        layout: Geometry,
        cells: &[String],
        turns: [usize; 2],
        is_from_opening: bool,
        margins: Vec<String>,
    ) -> Self {
        let start = Squares::start();
        let at = |square: usize| cells[square ^ turns[0]].clone();
        let mut pieces = BTreeMap::new();
        for (back, pawns) in [(0..8, 8..16), (56..64, 48..56)] {
            let pawn = commonest(&pawns.clone().map(at).collect::<Vec<_>>()).0.clone();
            let is_usual = back.clone().filter(|&square| usual_kind(&at(square)).is_some()).count() >= 7;
            for square in back {
                let usual = usual_symbol(start.0[square].to_ascii_lowercase(), &pawn).filter(|_| is_usual);
                pieces.insert(start.0[square], usual.unwrap_or_else(|| at(square)));
            }
            pieces.insert(start.0[pawns.start], pawn);
        }
        let empties = cells[16..48].iter().filter(|cell| !pieces.values().any(|piece| piece == *cell)).cloned();
        let empties = empties.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        Self { layout, margins, pieces, empties, turns, opening: cells.to_vec(), is_from_opening }
    }

    fn shows(&self, cell: &String, piece: u8) -> bool {
        if piece == EMPTY { self.empties.contains(cell) } else { self.pieces.get(&piece) == Some(cell) }
    }

    /// The squares that the opening board has wrong.
    pub fn wrong_at_opening(&self) -> Vec<usize> {
        let start = Squares::start();
        let is_wrong = |&square: &usize| !self.shows(&self.opening[square ^ self.turns[0]], start.0[square]);
        (0..64).filter(|_| self.is_from_opening).filter(is_wrong).collect()
    }

    /// The last board on a screen. Where that could begin on more than one line, `expected` decides.
    pub fn read(&self, lines: &[String], expected: &Squares, white_to_move: bool) -> Option<Drawn> {
        let screen = grid(lines);
        let layout = self.layout;
        let at = |top: usize| {
            screen.get(top + 7 * layout.down)?;
            let is_framed = (0..8).all(|row| self.margins.contains(&layout.margin(&screen[top + row * layout.down])));
            let cells = is_framed.then(|| layout.cells(&screen, top))??;
            let pieces = cells.iter().filter(|cell| self.pieces.values().any(|piece| piece == *cell)).count();
            let empties = cells.iter().filter(|cell| self.empties.contains(cell)).count();
            let turn = self.turns[usize::from(!white_to_move)];
            (pieces > 0 && pieces + empties + MOST_UNKNOWN >= 64).then_some(Drawn { top, layout, turn, cells })
        };
        let found: Vec<_> = (0..screen.len()).rev().filter_map(at).collect();
        let last = found.first()?.top;
        let overlapping = found.into_iter().filter(|drawn| last - drawn.top <= 7 * layout.down);
        overlapping.min_by_key(|drawn| self.wrong_squares(drawn, expected).len())
    }

    /// Leaves out a square that is still as wrong as it was at the opening.
    pub fn wrong_squares(&self, drawn: &Drawn, expected: &Squares) -> Vec<usize> {
        let is_wrong = |&square: &usize| {
            let cell = &drawn.cells[square ^ drawn.turn];
            let is_as_it_began = || {
                *cell == self.opening[square ^ self.turns[0]]
                    && self.wrong_at_opening().contains(&square)
                    && expected.0[square] == Squares::start().0[square]
            };
            !self.shows(cell, expected.0[square]) && !is_as_it_began()
        };
        (0..64).filter(is_wrong).collect()
    }

    /// The piece that is drawn on a square, if it is one that this style knows.
    pub fn piece_on(&self, drawn: &Drawn, square: usize) -> Option<u8> {
        self.pieces.keys().copied().chain([EMPTY]).find(|&piece| self.shows(&drawn.cells[square ^ drawn.turn], piece))
    }
}

impl Drawn {
    /// The line and the column of a square.
    pub fn place(&self, square: usize) -> (usize, usize) {
        let place = square ^ self.turn;
        (self.top + place / 8 * self.layout.down, self.layout.left + place % 8 * self.layout.across)
    }

    pub fn lines(&self) -> std::ops::RangeInclusive<usize> {
        self.top..=self.top + 7 * self.layout.down
    }
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    #[test]
    fn any_mix_of_conventions_is_learnt_and_a_misplaced_piece_is_then_seen() {
        let mut random = Random::new(1);
        for _ in 0..300 {
            let mut choose = |count| random.below(count);
            let empties = [[".", "."], ["-", "*"], [" ", " "], [" ", "#"]][choose(4)];
            let bar = [" ", "|", " | ", "  "][choose(4)];
            let label = choose(3);
            let rules = choose(2) == 1;
            let symbols = choose(4);
            let turns = [[0, 0], [0, 63], [56, 56]][choose(3)];
            let draw = |squares: &Squares, white_to_move: bool| -> Vec<String> {
                let cell = |square: usize| match (squares.0[square], symbols) {
                    (EMPTY, 3) => empties[(square + square / 8) % 2].repeat(2),
                    (EMPTY, _) => empties[(square + square / 8) % 2].to_owned(),
                    (piece, 0) => char::from(piece).to_string(),
                    (piece, 1) => char::from(piece ^ 32).to_string(),
                    (piece, 2) => usual_symbol(piece | 32, if piece < b'a' { "♙" } else { "♟" }).unwrap(),
                    (piece, _) => format!("{}{}", if piece < b'a' { 'w' } else { 'b' }, char::from(piece & !32)),
                };
                let row = |row: usize| {
                    let cells: Vec<_> =
                        (0..8).map(|file| cell((row * 8 + file) ^ turns[usize::from(!white_to_move)])).collect();
                    let [left, right] =
                        [1, 2].map(|sides| if label >= sides { format!(" {} ", 8 - row) } else { String::new() });
                    [format!("{left}{bar}{}{bar}{right}", cells.join(bar))]
                        .into_iter()
                        .chain(rules.then(|| "-".repeat(40)))
                };
                ["Chess".to_owned()].into_iter().chain((0..8).flat_map(row)).chain(["Move: ".to_owned()]).collect()
            };
            let start = Squares::start();
            let moved = start.moved(52, 36);
            let opening = draw(&start, true);
            let style =
                BoardStyle::learn(&opening, &draw(&moved, false), &moved).unwrap_or_else(|| panic!("{opening:#?}"));
            assert_eq!(style.wrong_at_opening(), [0; 0], "{opening:#?}");
            let later = moved.moved(3, 39).moved(62, 45);
            for white_to_move in [true, false] {
                let drawn = style.read(&draw(&later, white_to_move), &later, white_to_move).unwrap();
                assert_eq!(style.wrong_squares(&drawn, &later), [0; 0], "{opening:#?}");
                assert_eq!(style.wrong_squares(&drawn, &later.moved(39, 31)), [31, 39], "{opening:#?}");
            }
        }
    }
}
