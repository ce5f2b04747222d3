//! Reads grids and announcements from a screen, and writes the handout's.

use std::sync::LazyLock;

use regex::Regex;

use super::super::screen;
use super::fleet::{self, Effect, SHIPS, SIDE};
use crate::text::pattern;

const GRID_WIDTH: usize = 26;

/// Each cell's mark, with its line and column.
pub type Grid = Vec<(char, (usize, usize))>;

pub struct View {
    pub lines: Vec<String>,
    /// The last two on the screen.
    pub grids: Option<[Grid; 2]>,
    /// The lines outside the grids, in lower case.
    pub said: Vec<String>,
}

/// The single characters of a line, with their columns. An empty cell between two bars is a space.
fn cells(line: &str) -> Vec<(char, usize)> {
    let symbols: Vec<char> = line.chars().collect();
    let is_bar = |symbol: char| matches!(symbol, '|' | '│' | '║' | '[' | ']');
    let is_empty_cell = |column: usize| {
        let rest = &symbols[column + 1..];
        let gap = rest.iter().take_while(|symbol| **symbol == ' ').count();
        symbols[column] != ']' && (1..=3).contains(&gap) && rest.get(gap).is_some_and(|next| is_bar(*next))
    };
    let cell = |(column, &symbol): (usize, &char)| match symbol {
        ' ' => None,
        _ if is_bar(symbol) => is_empty_cell(column).then_some((' ', column + 1)),
        _ => Some((symbol, column)),
    };
    symbols.iter().enumerate().filter_map(cell).collect()
}

impl View {
    pub fn of(printed: &str) -> Self {
        let lines = screen::lines(printed);
        let (mut grids, mut unfinished, mut said): (Vec<Grid>, Vec<Grid>, _) = (Vec::new(), Vec::new(), Vec::new());
        for (index, line) in lines.iter().enumerate() {
            let mut found = cells(line);
            // A bar or a colon may part two grids.
            if found.len() == 2 * SIDE + 3 {
                found.remove(SIDE + 1);
            }
            let rows: Vec<_> = found.chunks(SIDE + 1).collect();
            let is_row = |number: usize| {
                let label = char::from(b'A' + number as u8);
                let is_spaced = found.windows(2).all(|pair| pair[0].1 + 1 < pair[1].1)
                    || !line.contains(|symbol: char| symbol.is_lowercase() && symbol != 'o' && symbol != 'x');
                (1..=2).contains(&rows.len())
                    && is_spaced
                    && rows.iter().all(|row| row.len() == SIDE + 1 && row[0].0.eq_ignore_ascii_case(&label))
            };
            if is_row(0) {
                unfinished = vec![Vec::new(); rows.len()];
            }
            if unfinished.len() == rows.len() && !rows.is_empty() && is_row(unfinished[0].len() / SIDE) {
                for (grid, row) in unfinished.iter_mut().zip(&rows) {
                    grid.extend(row[1..].iter().map(|&(mark, column)| (mark, (index, column))));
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
    let ship = SHIPS.iter().position(|(name, ..)| name.to_lowercase().split(' ').any(|word| text.contains(word)));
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

/// Both grids as the handout draws them.
pub fn draw(marks: &[Vec<char>; 2]) -> String {
    let columns: String = (1..=SIDE).map(|number| format!(" {number}")).collect();
    let row = |grid: &[char], row: usize| {
        grid[row * SIDE..][..SIDE]
            .iter()
            .fold(fleet::name(row * SIDE)[..1].to_owned(), |line, mark| format!("{line} {mark}"))
    };
    let heads = [["  Your fleet", "  Your shots"].map(str::to_owned), [format!(" {columns}"), format!(" {columns}")]];
    let rows = (0..SIDE).map(|index| [row(&marks[0], index), row(&marks[1], index)]);
    let lines: String =
        heads.into_iter().chain(rows).map(|[left, right]| format!("{left:GRID_WIDTH$}{right}\n")).collect();
    format!("\n{lines}\n")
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
