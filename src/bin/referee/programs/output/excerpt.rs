//! The part of an output around one place, with its invisible characters shown.

use textwrap::core::display_width;

use super::lossless;

/// The most characters that are shown of one line.
const WIDEST: usize = 100;
const CUT: &str = "…";

/// A character as itself if it can be seen, and otherwise as an escape.
fn spelt(symbol: char) -> String {
    // After a letter, a combining accent counts as printable.
    let is_printable = format!("a{symbol}").escape_debug().count() == 2;
    match lossless::byte_of(symbol) {
        Some(byte) => format!("\\x{byte:02x}"),
        None if matches!(symbol, '"' | '\'') => symbol.to_string(),
        None if symbol.is_ascii() => (symbol as u8).escape_ascii().to_string(),
        None if is_printable && !matches!(symbol, '\u{fe00}'..='\u{fe0f}') => symbol.to_string(),
        None => symbol.escape_unicode().to_string(),
    }
}

/// How each character of a line is shown, from the one at `first`: `¶` is the newline, and `·` a space before it.
fn cells(line: &str, first: usize) -> impl Iterator<Item = String> {
    let text_ends = line.trim_end_matches([' ', '\n']).len();
    line.char_indices().skip(first).map(move |(offset, symbol)| match symbol {
        '\n' => "¶".to_owned(),
        ' ' if offset >= text_ends => "·".to_owned(),
        _ => spelt(symbol),
    })
}

/// `context` lines on each side of `offset`, with `^` under it. `∎` is the end of the text.
pub fn around(text: &str, offset: usize, context: usize) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    if lines.is_empty() {
        lines.push("");
    }
    let row = text[..offset].matches('\n').count().min(lines.len() - 1);
    let start: usize = lines[..row].iter().map(|line| line.len()).sum();
    let column = text[start..offset].chars().count();
    let first = if column < WIDEST * 3 / 4 { 0 } else { column - WIDEST / 2 };
    let lead = if first > 0 { CUT } else { "" };
    let rows = row.saturating_sub(context)..lines.len().min(row + context + 1);
    let mut shown = Vec::new();
    if rows.start > 0 {
        shown.push(CUT.to_owned());
    }
    for index in rows.clone() {
        let mut cells: Vec<_> = cells(lines[index], first).take(WIDEST + 1).collect();
        if cells.len() > WIDEST {
            cells[WIDEST] = CUT.to_owned();
        } else if index + 1 == lines.len() {
            cells.push("∎".to_owned());
        }
        shown.push(format!("{lead}{}", cells.concat()));
        if index == row {
            let width = display_width(lead) + display_width(&cells[..column - first].concat());
            shown.push(format!("{}^", " ".repeat(width)));
        }
    }
    if rows.end < lines.len() {
        shown.push(CUT.to_owned());
    }
    shown.join("\n")
}

/// The offset of the first character that differs.
pub fn first_difference(one: &str, other: &str) -> usize {
    let same = one.chars().zip(other.chars()).take_while(|(one, other)| one == other);
    same.map(|(symbol, _)| symbol.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    #[test]
    fn printable_unicode_is_itself_and_the_caret_follows_its_width() {
        assert_eq!(around("Grüß 世界!\n", 13, 3), "Grüß 世界!¶∎\n         ^");
        assert_eq!(around(&lossless::decode(b"a\xe9\t\x1b \n"), 0, 3), "a\\xe9\\t\\x1b·¶∎\n^");
        assert_eq!(around("1\u{a0}2", 1, 3), "1\\u{a0}2∎\n ^");
        assert_eq!(around("", 0, 3), "∎\n^");
    }

    #[test]
    fn a_far_difference_is_in_the_middle() {
        let text: String = (1..=200).map(|number| format!("{number}\n")).collect();
        assert_eq!(around(&text, text.find("100").unwrap(), 1), "…\n99¶\n100¶\n^\n101¶\n…");
        let shown = around(&format!("{0}X{0}", "-".repeat(500)), 500, 1);
        assert_eq!(shown, format!("…{}X{}…\n{}^", "-".repeat(50), "-".repeat(49), " ".repeat(51)));
    }

    #[test]
    fn two_texts_that_differ_never_look_the_same() {
        let parts = ["a", " ", "\n", "é", "\t", "\\t", "\r", "\u{200b}", &"x".repeat(90)].map(str::to_owned);
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let mut text = |length| (0..length).map(|_| parts[random.below(parts.len())].as_str()).collect::<String>();
            let shared = text(12);
            let [one, other] = [text(2), text(1)].map(|end| shared.clone() + &end);
            let offset = first_difference(&one, &other);
            assert_eq!(around(&one, offset, 2) == around(&other, offset, 2), one == other, "{one:?} {other:?}");
        }
    }
}
