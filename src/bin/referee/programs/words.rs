//! What is left of a script's output under `--compare essentials`.

use std::sync::LazyLock;

use regex::Regex;

use super::screen;
use crate::text::pattern;

/// Each number, word and other mark, in lower case. Spacing counts only where it parts two numbers or two words.
pub fn of(printed: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(\.\d+)*|\p{Alphabetic}+|\S"));
    WORD.find_iter(&screen::without_escapes(printed)).map(|word| word.as_str().to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::super::lossless;
    use super::of;

    #[test]
    fn spacing_case_and_colour_do_not_count() {
        for (one, other) in [
            ("Sum = 7\n", "sum=7"),
            ("1, 2, 3\n", "1,2,3 \r\n\n"),
            ("3 - 5", "3-5"),
            ("\x1b[1mW\x1b[0mon 12 kg", "won\t12kg"),
        ] {
            assert_eq!(of(one), of(other));
        }
    }

    #[test]
    fn values_are_never_joined_or_split() {
        for (one, other) in
            [("12 3", "1 23"), ("12 3", "123"), ("1\n2", "12"), ("1.5", "1 .5"), ("-5", "5"), ("now here", "no where")]
        {
            assert_ne!(of(one), of(other));
        }
        assert_ne!(of(&lossless::decode(b"\xe0")), of(&lossless::decode(b"\xff")));
    }
}
