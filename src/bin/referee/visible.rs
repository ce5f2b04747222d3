//! Makes invisible characters visible.

use std::fmt::Write;

/// Renders bytes one to one: `¶` ends each line, `∎` ends the whole, a space at the end of a line
/// is `·`, and whatever is not printable ASCII is an escape.
pub fn exact(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        let trailing = content.iter().rev().take_while(|&&byte| byte == b' ').count();
        for &byte in &content[..content.len() - trailing] {
            match byte {
                b'"' | b'\'' => shown.push(byte.into()),
                _ => shown.extend(byte.escape_ascii().map(char::from)),
            }
        }
        shown.push_str(&"·".repeat(trailing));
        if content.len() < line.len() {
            shown.push_str("¶\n");
        }
    }
    shown + "∎"
}

/// Escapes what a terminal would obey, what would reorder the text around it, or what XML cannot hold.
/// Newlines stay.
pub fn harmless(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        let reorders = matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if symbol != '\n' && (symbol.is_control() || reorders || matches!(symbol, '\u{fffe}' | '\u{ffff}')) {
            let _ = write!(shown, "{}", symbol.escape_default());
        } else {
            shown.push(symbol);
        }
    }
    shown
}

/// At most `most` characters of `text`, with a mark where it was cut.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
