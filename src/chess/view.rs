//! The board and the prompts that both dialects print.

use cozy_chess::{Color, File, Rank, Square};

use super::Position;

const RULE: &str = "  +---+---+---+---+---+---+---+---+\n";
pub const SMALL_FILES: &str = "    a   b   c   d   e   f   g   h\n";
pub const CAPITAL_FILES: &str = "    A   B   C   D   E   F   G   H\n";

/// An empty line, the board between two rows of `files`, and an empty line.
pub fn view(position: &Position, files: &str) -> String {
    let board = &position.board;
    let mut text = format!("\n{files}{RULE}");
    for rank in Rank::ALL.into_iter().rev() {
        text.extend([rank.into(), ' ', '|']);
        for square in File::ALL.map(|file| Square::new(file, rank)) {
            let letter = board.piece_on(square).map_or(' ', char::from);
            let is_white = board.colors(Color::White).has(square);
            text.extend([' ', if is_white { letter.to_ascii_uppercase() } else { letter }, ' ', '|']);
        }
        text.extend([' ', rank.into(), '\n']);
        text.push_str(RULE);
    }
    text + files + "\n"
}

pub fn prompt(position: &Position) -> &'static str {
    if position.white_to_move() { "white> " } else { "black> " }
}
