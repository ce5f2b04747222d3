//! Finds the single words by which two outputs differ, where they only label an answer.

use std::collections::BTreeSet;

use super::tokens::{self, Kind, Token};
use super::wording::{self, Wording};

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const SHORTEST_MISSPELT: usize = 4;

fn is_misspelling(word: &str, meant: &str) -> bool {
    meant.len() >= SHORTEST_MISSPELT && word.len() <= meant.len() + 1 && strsim::damerau_levenshtein(word, meant) == 1
}

/// The words that follow the last number of a line whose other words are all fixed, as in `7 is prime` or `12 cm`.
/// They may be a verdict that the scripts happen not to vary.
fn trailing_words(expected: &str, solution: &Wording) -> BTreeSet<String> {
    let mut trailing = BTreeSet::new();
    for line in expected.lines() {
        let tokens = tokens::of(line, "");
        let Some(last) = tokens.iter().rposition(|token| token.kind == Kind::Number) else { continue };
        if tokens.iter().all(|token| token.kind != Kind::Word || solution.is_fixed(&token.key())) {
            trailing.extend(tokens[last + 1..].iter().map(Token::key));
        }
    }
    trailing
}

/// Whether a word is an article wherever it stands: in lower case, and between two words that are not single letters.
fn is_article(key: &str, tokens: &[Token<'_>]) -> bool {
    let is_word_at = |index: Option<usize>| {
        index.and_then(|index| tokens.get(index)).is_some_and(|token| token.kind == Kind::Word && token.text.len() > 1)
    };
    let mut uses = tokens.iter().enumerate().filter(|(_, token)| token.text.eq_ignore_ascii_case(key));
    ARTICLES.contains(&key)
        && uses.all(|(at, token)| token.text == key && is_word_at(at.checked_sub(1)) && is_word_at(Some(at + 1)))
}

pub struct Side<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token<'a>],
    pub wording: &'a Wording,
}

/// The words and symbols to leave out of both outputs. One that both print as often stays, so its order counts.
pub fn differing(solution: &Side<'_>, student: &Side<'_>, input: &str) -> BTreeSet<String> {
    let wanted = wording::counts(solution.tokens);
    let given = wording::counts(student.tokens);
    let lacking: Vec<_> = wanted.keys().filter(|key| wanted.get(*key) > given.get(*key)).collect();
    let extra: Vec<_> = given.keys().filter(|key| given.get(*key) > wanted.get(*key)).collect();
    let from_input = wording::counts(&tokens::of(input, ""));
    let trailing = trailing_words(solution.text, solution.wording);
    let is_spare_article = |key: &str, side: &Side<'_>| {
        side.wording.is_written(key) && !from_input.contains_key(key) && is_article(key, side.tokens)
    };
    let mut labels = BTreeSet::new();
    for key in lacking {
        if is_spare_article(key, solution) {
            labels.insert(key.clone());
        } else if solution.wording.varies() && solution.wording.is_fixed(key) {
            let is_own = |word: &str| student.wording.is_written(word) && !solution.wording.may_answer(word);
            if let Some(misspelt) = extra.iter().find(|word| is_own(word) && is_misspelling(word, key)) {
                labels.extend([key.clone(), (*misspelt).clone()]);
            } else if !trailing.contains(key) {
                labels.insert(key.clone());
            }
        }
    }
    for key in extra {
        if is_spare_article(key, student) || student.wording.is_fixed(key) && !solution.wording.may_answer(key) {
            labels.insert(key.clone());
        }
    }
    labels
}
