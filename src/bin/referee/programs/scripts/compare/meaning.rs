//! Finds a right value under a label that says something else, as in `Largest: 1` for `Min: 1`.

use std::collections::{BTreeMap, BTreeSet};

use super::tokens::{self, Kind, Token};
use super::wording::Wording;
use super::{Offsets, numbers, prompts};

/// A label with a word of one side does not stand for a label with a word of the other.
const OPPOSITES: [[&str; 2]; 8] = [
    [
        "low lower lowest min minimum small smaller smallest least",
        "high higher highest max maximum large larger largest big biggest greater greatest most",
    ],
    ["pass passed passing", "fail failed failing"],
    ["even evens", "odd odds"],
    ["first", "last"],
    ["shortest", "longest"],
    ["ascending increasing", "descending decreasing"],
    ["win wins won winner", "lose loses lost loser losses"],
    ["upper uppercase", "lower lowercase"],
];
/// These name nothing.
const LINKING_WORDS: [&str; 14] =
    ["a", "an", "and", "are", "for", "in", "is", "of", "s", "the", "to", "was", "you", "your"];
/// Each label is held against every other.
const MOST_LABELS: usize = 100;

type Words = BTreeSet<String>;

fn has(words: &Words, side: &str) -> bool {
    side.split(' ').any(|word| words.contains(word))
}

fn both_ways() -> impl Iterator<Item = [&'static str; 2]> {
    OPPOSITES.into_iter().flat_map(|[one, other]| [[one, other], [other, one]])
}

pub fn are_opposed(wanted: &Words, given: &Words) -> bool {
    both_ways().any(|[one, other]| has(wanted, one) && !has(wanted, other) && has(given, other))
}

/// All the words with which an output names some values, and where it first does.
struct Label {
    words: Words,
    start: usize,
}

/// The labels of an output, by their values. A label comes before its values, unless its line begins with one.
fn labels(output: &str, own: &Wording) -> BTreeMap<Vec<String>, Label> {
    // A label may end its line.
    let text = prompts::without_requests(output, own).replace(":\n", ": ");
    let is_wording = |token: &Token<'_>| token.kind == Kind::Word && own.is_written(&token.key());
    let mut labels = BTreeMap::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let mut tokens = tokens::of(line, "");
        tokens.retain(|token| token.kind != Kind::Symbol);
        let runs: Vec<_> = tokens.chunk_by(|one, next| is_wording(one) == is_wording(next)).collect();
        for pair in runs.chunks_exact(2) {
            let [words, values] = if is_wording(&pair[0][0]) { [pair[0], pair[1]] } else { [pair[1], pair[0]] };
            let values = values.iter().map(numbers::key).collect();
            let label =
                labels.entry(values).or_insert(Label { words: Words::new(), start: line_start + words[0].start });
            label.words.extend(words.iter().map(Token::key).filter(|word| !LINKING_WORDS.contains(&word.as_str())));
        }
        line_start += line.len();
    }
    labels
}

/// The first label that is the opposite of the solution's, or that has changed places with another.
pub fn mislabelled([expected, actual]: [&str; 2], [solution, student]: [&Wording; 2]) -> Option<Offsets> {
    let [wanted, given] = [labels(expected, solution), labels(actual, student)];
    let mut pairs: Vec<_> = wanted.iter().filter_map(|(values, label)| Some((label, given.get(values)?))).collect();
    pairs.sort_by_key(|(label, _)| label.start);
    pairs.dedup_by(|one, other| one.0.words == other.0.words && one.1.words == other.1.words);
    pairs.truncate(MOST_LABELS);
    // Whether `given` has a word that tells `other` from `own`, and none that tells `own` from `other`.
    let names_instead = |given: &Label, own: &Label, other: &Label| {
        let tells =
            |one: &Label, from: &Label| one.words.difference(&from.words).any(|word| given.words.contains(word));
        tells(other, own) && !tells(own, other)
    };
    let is_wrong = |&&(wanted, given): &&(&Label, &Label)| {
        let is_swapped =
            |&(other, its): &(&Label, &Label)| names_instead(given, wanted, other) && names_instead(its, other, wanted);
        are_opposed(&wanted.words, &given.words) && are_opposed(&given.words, &wanted.words)
            || pairs.iter().any(is_swapped)
    };
    pairs.iter().find(is_wrong).map(|(wanted, given)| Offsets { expected: wanted.start, actual: given.start })
}
