//! Reads grids and announcements from a screen, and writes the handout's.

use std::sync::LazyLock;

use regex::Regex;

use super::fleet::{self, Effect, SHIPS, SIDE};
use crate::programs::output::screen;
use crate::text::pattern;

/// A row has its letter, and then its squares.
const ROW_LENGTH: usize = SIDE + 1;

/// A square's mark, and where it stands on the screen.
#[derive(Clone, Copy)]
pub struct Cell {
    pub mark: char,
    pub line: usize,
    pub column: usize,
}

pub type Grid = Vec<Cell>;

pub struct View {
    pub lines: Vec<String>,
    /// The last two on the screen.
    pub grids: Option<[Grid; 2]>,
    /// The lines outside the grids, in lower case.
    pub said: Vec<String>,
}

fn is_bar(symbol: char) -> bool {
    matches!(symbol, '|' | '│' | '║' | '[' | ']')
}

/// Whether `symbols`, which begin with a bar, have a few spaces before the next.
fn opens_empty_cell(symbols: &[char]) -> bool {
    let gap = symbols[1..].iter().take_while(|symbol| **symbol == ' ').count();
    symbols[0] != ']' && (1..=3).contains(&gap) && symbols.get(gap + 1).is_some_and(|next| is_bar(*next))
}

/// The single characters of the screen's line with the number `line`. An empty cell between two bars is a space.
fn cells(text: &str, line: usize) -> Vec<Cell> {
    let symbols: Vec<char> = text.chars().collect();
    let mut cells = Vec::new();
    for (column, &mark) in symbols.iter().enumerate() {
        if is_bar(mark) && opens_empty_cell(&symbols[column..]) {
            cells.push(Cell { mark: ' ', line, column: column + 1 });
        } else if !is_bar(mark) && mark != ' ' {
            cells.push(Cell { mark, line, column });
        }
    }
    // A bar or a colon may part two grids.
    if cells.len() == 2 * ROW_LENGTH + 1 {
        cells.remove(ROW_LENGTH);
    }
    cells
}

/// Whether the `cells` of a line are the row with this number, of one grid or of two.
fn is_row(text: &str, cells: &[Cell], number: usize) -> bool {
    let label = char::from(b'A' + number as u8);
    let is_spaced = cells.windows(2).all(|pair| pair[0].column + 1 < pair[1].column);
    let has_words = text.contains(|symbol: char| symbol.is_lowercase() && symbol != 'o' && symbol != 'x');
    [ROW_LENGTH, 2 * ROW_LENGTH].contains(&cells.len())
        && (is_spaced || !has_words)
        && cells.chunks(ROW_LENGTH).all(|row| row[0].mark.eq_ignore_ascii_case(&label))
}

impl View {
    pub fn of(printed: &str) -> Self {
        let lines = screen::lines(printed);
        let mut grids: Vec<Grid> = Vec::new();
        let mut unfinished: Vec<Grid> = Vec::new();
        let mut said = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let found = cells(line, index);
            let rows: Vec<_> = found.chunks(ROW_LENGTH).collect();
            if is_row(line, &found, 0) {
                unfinished = vec![Vec::new(); rows.len()];
            }
            if unfinished.len() == rows.len() && !rows.is_empty() && is_row(line, &found, unfinished[0].len() / SIDE) {
                for (grid, row) in unfinished.iter_mut().zip(&rows) {
                    grid.extend(&row[1..]);
                }
                if unfinished[0].len() == fleet::SQUARES {
                    grids.append(&mut unfinished);
                }
            } else if !line.trim().is_empty() {
                said.push(line.trim().to_lowercase());
            }
        }
        Self { grids: grids.last_chunk().cloned(), lines, said }
    }

    /// Whether a line outside the grids holds these words, which are in lower case.
    pub fn says(&self, words: &str) -> bool {
        self.said.iter().any(|line| line.contains(words))
    }

    /// The screen with a pointer under some squares, which are numbered through the first grid and then the second.
    pub fn marked(&self, squares: &[usize]) -> String {
        let cells: Vec<&Cell> = self.grids.iter().flatten().flatten().collect();
        let places: Vec<_> = squares.iter().filter_map(|&it| cells.get(it)).map(|it| (it.line, it.column)).collect();
        screen::marked(&self.lines, &places)
    }
}

/// What a program announced in one round.
#[derive(Debug, Default, PartialEq)]
pub struct Announced {
    pub yours: Option<Effect>,
    /// Each shot's square as it was written, and its effect.
    pub computers: Vec<(String, Effect)>,
    pub you_win: Option<bool>,
    /// The numbers of the summary.
    pub numbers: Vec<usize>,
}

fn effect(text: &str) -> Option<Effect> {
    static SUNK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(s[uai]nks?|destroy(ed|s))\b"));
    static MISS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmiss(ed|es)?\b"));
    static HIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bhits?\b"));
    let ship = SHIPS.iter().position(|ship| ship.name.to_lowercase().split(' ').any(|word| text.contains(word)));
    let found = [(&SUNK, Effect::Sunk(ship)), (&MISS, Effect::Miss), (&HIT, Effect::Hit)];
    found.into_iter().find(|(keyword, _)| keyword.is_match(text)).map(|(_, effect)| effect)
}

impl Announced {
    /// `said` holds no line that is on every screen.
    pub fn read(said: &[&str]) -> Self {
        static SQUARE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b([a-z])[ ,-]{0,2}(\d{1,2})\b"));
        static WINNER: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\b(wins?|won|winner|victory|(?<lost>lose|lost|defeat))\b"));
        static COMPUTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(computer|cpu|enemy|opponent|ai|i)\b"));
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+"));
        let ending = said.iter().enumerate().find_map(|(index, line)| Some((index, WINNER.captures(line)?)));
        let (shots, summary) = said.split_at(ending.as_ref().map_or(said.len(), |(index, _)| *index));
        let you_win = ending.map(|(index, found)| {
            let (before, after) = said[index].split_at(found.get_match().start());
            let names_computer = COMPUTER.is_match(before) || !before.contains("you") && COMPUTER.is_match(after);
            names_computer == found.name("lost").is_some()
        });
        let yours_end = shots.iter().position(|line| effect(line).is_some()).map_or(shots.len(), |index| index + 1);
        let computers_start =
            (yours_end..shots.len()).find(|&index| SQUARE.is_match(shots[index])).unwrap_or(shots.len());
        let square_in =
            |text: &str| SQUARE.captures(text).map(|found| format!("{}{}", found[1].to_uppercase(), &found[2]));
        let computers = shots[computers_start..]
            .chunk_by(|line, next| square_in(next).is_none_or(|next| Some(next) == square_in(line)));
        let shot = |text: &str| square_in(text).zip(effect(text));
        let counts = summary.iter().filter(|line| line.contains("shot") || line.contains("hit"));
        Self {
            yours: effect(&shots[..computers_start].join("\n")),
            computers: computers.filter_map(|lines| shot(&lines.join("\n"))).collect(),
            you_win,
            numbers: counts
                .flat_map(|line| NUMBER.find_iter(line))
                .filter_map(|number| number.as_str().parse().ok())
                .collect(),
        }
    }
}

pub fn part_of(line: &str) -> &'static str {
    const BY_START: [(&str, &str); 13] = [
        ("1) Place", "setup-menu"),
        ("2) Place", "setup-menu"),
        ("BATTLESHIPS", "menu"),
        ("Choose", "menu-refusal"),
        ("Enter a square and", "placement-refusal"),
        ("That ship", "placement-refusal"),
        ("Ships may", "placement-refusal"),
        ("Enter a square,", "shot-refusal"),
        ("You already", "shot-refusal"),
        ("You fire", "shot-announcement"),
        ("Computer fires", "shot-announcement"),
        ("You", "summary"),
        ("Computer:", "summary"),
    ];
    match BY_START.iter().find(|(start, _)| line.starts_with(start)) {
        Some((_, part)) => part,
        None if line.ends_with("> ") => "prompt",
        None if line.contains("wins") => "summary",
        None if line.contains(") ") => "menu",
        None => "grids",
    }
}
