//! The board and the prompts that both dialects print.

use cozy_chess::{File, Rank};

use super::Position;

const RULE: &str = "  +---+---+---+---+---+---+---+---+\n";
pub const SMALL_FILES: &str = "    a   b   c   d   e   f   g   h\n";
pub const CAPITAL_FILES: &str = "    A   B   C   D   E   F   G   H\n";

/// An empty line, the board between two rows of `files`, and an empty line.
pub fn view(position: &Position, files: &str) -> String {
    let mut text = format!("\n{files}{RULE}");
    for (rank, letters) in Rank::ALL.into_iter().rev().zip(position.letters().chunks(File::NUM)) {
        text.extend([rank.into(), ' ', '|']);
        for letter in letters {
            text.extend([' ', letter.map_or(' ', char::from), ' ', '|']);
        }
        text.extend([' ', rank.into(), '\n']);
        text.push_str(RULE);
    }
    text + files + "\n"
}

pub fn prompt(position: &Position) -> &'static str {
    if position.white_to_move() { "white> " } else { "black> " }
}
