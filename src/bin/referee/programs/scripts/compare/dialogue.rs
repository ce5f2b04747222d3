//! Sets aside the wording of a program that talks with its user, which is printed more often on one script than on
//! another: its prompts, its menu, and the labels that a student has put in other words.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::prompts::{self, MOST_PIECES};
use super::tokens::{self, SET_ASIDE};
use super::wording::{self, Wording};
use crate::text::pattern;

/// The two outputs without that wording. The solution's comes first, in both arrays.
pub fn without_wording(outputs: [&str; 2], wordings: [&Wording; 2]) -> [String; 2] {
    let mut texts = outputs.map(str::to_owned);
    for (text, own) in texts.iter_mut().zip(wordings) {
        for line in menu(own) {
            set_aside(text, places_of_line(text, line));
        }
    }
    set_aside_prompts(&mut texts, wordings);
    set_aside_reworded_labels(&mut texts, wordings);
    texts
}

fn set_aside(text: &mut String, places: Vec<Range<usize>>) {
    for place in places {
        tokens::set_aside(text, place);
    }
}

/// Where a piece stands, unless it is the end of a longer phrase there.
fn places(text: &str, piece: &str) -> Vec<Range<usize>> {
    let begins_phrase = |start: &usize| !text[..*start].trim_end_matches(' ').ends_with(char::is_alphabetic);
    let starts = text.match_indices(piece).map(|(start, _)| start).filter(begins_phrase);
    starts.map(|start| start..start + piece.len()).collect()
}

fn places_of_line(text: &str, line: &str) -> Vec<Range<usize>> {
    places(text, line).into_iter().filter(|place| text[place.end..].starts_with(['\n', '\r'])).collect()
}

fn places_of_prompt(text: &str, prompt: &str) -> Vec<Range<usize>> {
    let with_counter = |at: Range<usize>| at.start..at.end + prompts::counter_length(prompt, &text[at.end..]);
    places(text, prompt).into_iter().map(with_counter).collect()
}

/// The literals that a program prints as lines before its first prompt, and again only with that prompt.
fn menu(own: &Wording) -> Vec<&str> {
    let Some(output) = own.outputs.values().next().filter(|_| own.varies()) else { return Vec::new() };
    let firsts = own.prompts.iter().take(MOST_PIECES).filter_map(|prompt| Some((output.find(prompt)?, prompt)));
    let Some((start, prompt)) = firsts.min_by_key(|(start, _)| *start) else { return Vec::new() };
    let comes_with_prompt =
        |line: &&str| own.outputs.values().all(|it| places_of_line(it, line).len() == it.matches(prompt).count());
    let lines = output[..start].lines().take(MOST_PIECES);
    lines.filter(|line| own.pieces.iter().any(|piece| piece == line)).filter(comes_with_prompt).collect()
}

/// One of the solution's prompts stays if the student prints it at least as often, so that its place still counts.
fn set_aside_prompts(texts: &mut [String; 2], [solution, student]: [&Wording; 2]) {
    let all = wording::longest_first([&solution.prompts[..], &student.prompts].concat());
    for prompt in all.iter().take(MOST_PIECES) {
        let [wanted, given] = texts.each_ref().map(|text| places_of_prompt(text, prompt));
        let is_solutions = solution.prompts.contains(prompt);
        if !is_solutions || given.len() < wanted.len() {
            set_aside(&mut texts[1], given);
        }
        if is_solutions && places_of_prompt(&texts[1], prompt).is_empty() {
            set_aside(&mut texts[0], wanted);
        }
    }
}

/// A literal that stands before a value on its line.
struct Label<'a> {
    piece: &'a str,
    place: Range<usize>,
}

/// The labels in a text that the `other` program never prints, in their order.
fn own_labels<'a>(text: &str, own: &'a Wording, other: &Wording) -> Vec<Label<'a>> {
    let mut rest = text.to_owned();
    let mut labels = Vec::new();
    for piece in own.pieces.iter().take(MOST_PIECES).filter(|piece| piece.contains(char::is_alphabetic)) {
        let mut found = places(&rest, piece);
        found.retain(|place| {
            let after = &rest[place.end..];
            let is_whole = !piece.ends_with(char::is_alphabetic) || after.starts_with(' ');
            is_whole && !after.trim_start_matches(' ').starts_with(['\n', '\r', SET_ASIDE])
        });
        if !found.is_empty() && other.outputs.values().all(|output| places(output, piece).is_empty()) {
            labels.extend(found.iter().map(|place| Label { piece, place: place.clone() }));
        }
        set_aside(&mut rest, found);
    }
    labels.sort_by_key(|label| label.place.start);
    labels
}

fn words(piece: &str) -> BTreeSet<String> {
    prompts::words(piece).into_iter().collect()
}

/// Whether the student's label `given` only says in other words what the solution's `wanted` does.
fn rewords(wanted: &str, given: &str, [solution, student]: [&Wording; 2]) -> bool {
    static NAMES_A_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([:=]|\bis|\bare)\W*$"));
    let [wanted_words, given_words] = [wanted, given].map(words);
    let shared = |piece: &str| words(piece).intersection(&given_words).count();
    let mut rivals = solution.pieces.iter().take(MOST_PIECES).filter(|it| !solution.prompts.contains(it));
    let changes_verdict = wanted_words.symmetric_difference(&given_words).any(|word| wording::is_verdict(word));
    if changes_verdict
        || !NAMES_A_VALUE.is_match(wanted) && !NAMES_A_VALUE.is_match(given)
        || rivals.any(|rival| !solution.always_prints(rival) && shared(rival) > shared(wanted))
    {
        return false;
    }
    // A label that depends on the input is an answer, so the student's must follow the solution's on most scripts.
    let (mut printed, mut alike) = (0, 0);
    for (script, expected) in &solution.outputs {
        let Some(actual) = student.outputs.get(script) else { continue };
        let counts = [places(expected, wanted).len(), places(actual, given).len()];
        printed += usize::from(counts != [0, 0]);
        alike += usize::from(counts != [0, 0] && counts[0] == counts[1]);
    }
    solution.varies() && 2 * alike > printed
}

fn set_aside_reworded_labels(texts: &mut [String; 2], wordings: [&Wording; 2]) {
    let [solution, student] = wordings;
    let given = own_labels(&texts[1], student, solution);
    let mut unused = &given[..];
    let mut verdicts = BTreeMap::new();
    for wanted in own_labels(&texts[0], solution, student).into_iter().take(MOST_PIECES) {
        let fits = |label: &Label<'_>| {
            *verdicts
                .entry((wanted.piece, label.piece.to_owned()))
                .or_insert_with(|| rewords(wanted.piece, label.piece, wordings))
        };
        let Some(at) = unused.iter().take(MOST_PIECES).position(fits) else { continue };
        tokens::set_aside(&mut texts[0], wanted.place);
        tokens::set_aside(&mut texts[1], unused[at].place.clone());
        unused = &unused[at + 1..];
    }
}
