//! Compares people's names, which come in either order, with or without accents, and sometimes run together.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// No more of a name is compared.
const LONGEST: usize = 200;

fn words(name: &str) -> Vec<String> {
    let plain: String = name.to_lowercase().nfd().filter(|&symbol| !is_combining_mark(symbol)).take(LONGEST).collect();
    plain.split(|symbol: char| !symbol.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Its letters and digits alone, in lower case.
pub fn letters(name: &str) -> String {
    words(name).concat()
}

/// Whether two titles differ only in case, accents and punctuation. `Lab 1.1` is not `Lab 11`.
pub fn is_same_title(one: &str, other: &str) -> bool {
    let numbers = |title| str::split(title, |symbol: char| !symbol.is_numeric()).filter(|number| !number.is_empty());
    letters(one) == letters(other) && numbers(one).eq(numbers(other))
}

/// The same for `Pat Example`, `Example, Pat` and `examplepat`, but not for anagrams such as Amy Lee and May Lee.
pub fn key(name: &str) -> String {
    let letters = letters(name);
    let rotations = letters.char_indices().map(|(at, _)| format!("{}{}", &letters[at..], &letters[..at]));
    rotations.min().unwrap_or_default()
}

/// Whether both names are known, and have no word in common.
pub fn contradict(one: &str, other: &str) -> bool {
    let has_word_in = |name: &str, whole: &str| {
        let whole = letters(whole);
        words(name).iter().any(|word| word.chars().count() > 1 && whole.contains(word))
    };
    let are_known = !letters(one).is_empty() && !letters(other).is_empty();
    are_known && key(one) != key(other) && !has_word_in(one, other) && !has_word_in(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_and_accents_do_not_count_but_spelling_does() {
        for same in ["Example, Zoé Ann", "examplezoeann", "zoe\u{301}_ann-example"] {
            assert_eq!(key(same), key("Zoe Ann Example"), "{same}");
        }
        assert_ne!(key("Amy Lee"), key("May Lee"));
    }

    #[test]
    fn a_nickname_is_no_contradiction() {
        assert!(!contradict("examplebob", "Robert Example"));
        assert!(!contradict("", "Cy Cedar"));
        assert!(contradict("Team Red", "Cy Cedar"));
    }

    #[test]
    fn titles_differ_by_their_numbers() {
        assert!(is_same_title("Lab 1", "lab1") && is_same_title("Lab 1.2: Café", "lab-1-2-cafe"));
        assert!(!is_same_title("Lab 1.1", "lab-11") && !is_same_title("Lab 1", "Lab 1 report"));
    }
}
