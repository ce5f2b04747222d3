//! Holds any bytes as text, so that output which is not UTF-8 can be read without different bytes becoming equal.
//!
//! Each stray byte becomes a character of its own, from the end of Unicode's last private-use plane.

/// The character that would stand for the byte 0.
const FIRST: u32 = 0x10_fe00;

fn stand_in(byte: u8) -> char {
    char::from_u32(FIRST + u32::from(byte)).expect("the 256 characters from FIRST are valid")
}

/// The stray byte that a character stands for.
pub fn byte_of(symbol: char) -> Option<u8> {
    u8::try_from(u32::from(symbol).checked_sub(FIRST)?).ok()
}

pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for symbol in chunk.valid().chars() {
            match byte_of(symbol) {
                // A program that prints a stand-in itself has not printed the byte.
                Some(_) => text.extend(symbol.to_string().bytes().map(stand_in)),
                None => text.push(symbol),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    text
}

pub fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for symbol in text.chars() {
        match byte_of(symbol) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(symbol.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// The text as a terminal shows it, with `�` for each stray byte.
pub fn printable(text: &str) -> String {
    text.replace(|symbol| byte_of(symbol).is_some(), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    #[test]
    fn any_bytes_come_back_and_utf8_is_unchanged() {
        assert_eq!(decode("Grüß ♔".as_bytes()), "Grüß ♔");
        assert_eq!(printable(&decode(b"caf\xe9")), "caf\u{fffd}");
        let own = stand_in(0xe9).to_string();
        let parts: [&[u8]; 7] = [b"a", b"\xe9", b"\xff", b"\xc3", b"\xa9", "\u{fffd}".as_bytes(), own.as_bytes()];
        let mut random = Random::new(1);
        for _ in 0..1000 {
            let bytes: Vec<u8> = (0..6).flat_map(|_| parts[random.below(parts.len())]).copied().collect();
            assert_eq!(encode(&decode(&bytes)), bytes);
        }
    }
}
