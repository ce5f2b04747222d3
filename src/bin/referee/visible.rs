//! Makes invisible characters visible.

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

fn is_harmful(symbol: char) -> bool {
    let reorders = matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    symbol != '\n' && (symbol.is_control() || reorders || matches!(symbol, '\u{fffe}' | '\u{ffff}'))
}

/// How many bytes at the start of a text are printable ASCII or newlines.
fn plain_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    while length < bytes.len() && matches!(bytes[length], b' '..=b'~' | b'\n') {
        length += 1;
    }
    length
}

/// Escapes what a terminal would obey, what would reorder the text around it, or what XML cannot hold.
/// Newlines stay.
pub fn harmless(mut text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    loop {
        // Whole pages pass through here, so what is plain is copied in one piece.
        let (plain, rest) = text.split_at(plain_length(text));
        shown.push_str(plain);
        let Some(symbol) = rest.chars().next() else { return shown };
        if is_harmful(symbol) {
            shown.extend(symbol.escape_default());
        } else {
            shown.push(symbol);
        }
        text = &rest[symbol.len_utf8()..];
    }
}

/// At most `most` characters of `text`, with a mark where it was cut.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::harmless;

    #[test]
    fn only_what_could_act_is_escaped() {
        assert_eq!(harmless("é\x1b[0m\ta\n\u{202e}¶\u{85}"), "é\\u{1b}[0m\\ta\n\\u{202e}¶\\u{85}");
    }
}
