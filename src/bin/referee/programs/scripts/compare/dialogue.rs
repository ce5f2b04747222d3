//! Sets aside the wording of a program that talks with its user, which is printed more often on one script than on
//! another: its prompts, its menu, its headings, and what a student has put in other words.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::meaning;
use super::prompts::{self, MOST_PIECES};
use super::tokens::{self, SET_ASIDE, Token, set_aside};
use super::wording::{self, Wording};
use crate::text::pattern;

/// The two outputs without that wording. The solution's comes first, in both arrays.
pub fn without_wording(outputs: [&str; 2], wordings: [&Wording; 2]) -> [String; 2] {
    let mut texts = outputs.map(str::to_owned);
    for (text, lines) in texts.iter_mut().zip(menus(wordings)) {
        for line in lines {
            set_aside(text, places_of_line(text, line));
        }
    }
    set_aside_prompts(&mut texts, wordings);
    set_aside_rewordings(&mut texts, wordings);
    for heading in headings(wordings) {
        let places = places_of_line(&texts[1], heading);
        set_aside(&mut texts[1], places);
    }
    texts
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

/// The literals that a program prints as lines before its first prompt, each with whether it comes back with that prompt.
fn opening_lines(own: &Wording) -> Vec<(&str, bool)> {
    let Some(output) = own.outputs.values().next().filter(|_| own.varies()) else { return Vec::new() };
    let firsts = own.prompts.iter().take(MOST_PIECES).filter_map(|prompt| Some((output.find(prompt)?, prompt)));
    let Some((start, prompt)) = firsts.min_by_key(|(start, _)| *start) else { return Vec::new() };
    let comes_with_prompt =
        |line: &str| own.outputs.values().all(|it| places_of_line(it, line).len() == it.matches(prompt).count());
    let lines = output[..start].lines().take(MOST_PIECES);
    let literals = lines.filter(|line| own.pieces.iter().any(|piece| piece == line));
    literals.map(|line| (line, comes_with_prompt(line))).collect()
}

/// The lines of each program's menu. Where the solution repeats one, the student may have shown it only once.
fn menus([solution, student]: [&Wording; 2]) -> [Vec<&str>; 2] {
    let wanted: Vec<&str> = opening_lines(solution).into_iter().filter(|it| it.1).map(|it| it.0).collect();
    let is_shown_once = |line: &str| {
        let is_banner = solution.pieces.iter().any(|piece| piece == line) && !wanted.contains(&line);
        !wanted.is_empty() && !is_banner && student.prints_as_often(line)
    };
    let given = opening_lines(student).into_iter().filter(|&(line, comes_back)| comes_back || is_shown_once(line));
    let given = given.map(|(line, _)| line).collect();
    [wanted, given]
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

/// The lines that only the student prints, once on most scripts, and that hold no answer.
fn headings([solution, student]: [&Wording; 2]) -> Vec<&str> {
    let is_heading = |piece: &&String| {
        let words = words(piece);
        let counts: Vec<_> = student.outputs.values().map(|output| places_of_line(output, piece).len()).collect();
        let is_usual = counts.iter().all(|&count| count <= 1) && 2 * counts.iter().sum::<usize>() > counts.len();
        let is_shared =
            || solution.outputs.values().any(|output| tokens::phrase(output).contains(&tokens::phrase(piece)));
        is_usual && !words.is_empty() && !is_shared() && !words.iter().any(|word| solution.may_answer(word))
    };
    let pieces = student.pieces.iter().take(MOST_PIECES).filter(|_| solution.varies());
    pieces.filter(is_heading).map(String::as_str).collect()
}

/// A literal at one of the places where it is printed.
struct Phrase<'a> {
    piece: &'a str,
    place: Range<usize>,
    /// Something follows it on its line.
    is_label: bool,
}

impl Phrase<'_> {
    /// Its place without a sign at its end, such as `$`, that the other program prints apart from its own phrase.
    fn place_without_sign(&self, after_other: &str) -> Range<usize> {
        let sign = self.piece.chars().next_back().filter(|sign| !sign.is_alphanumeric() && !sign.is_whitespace());
        let shared = sign.filter(|&sign| after_other.trim_start_matches(' ').starts_with(sign));
        self.place.start..self.place.end - shared.map_or(0, char::len_utf8)
    }
}

/// The literals in a text that the `other` program does not have, in their order.
fn own_phrases<'a>(text: &str, own: &'a Wording, other: &Wording) -> Vec<Phrase<'a>> {
    let mut rest = text.to_owned();
    let mut phrases = Vec::new();
    for piece in own.pieces.iter().take(MOST_PIECES).filter(|piece| piece.contains(char::is_alphabetic)) {
        let mut found = places(&rest, piece);
        found.retain(|at| !(piece.ends_with(char::is_alphabetic) && rest[at.end..].starts_with(char::is_alphabetic)));
        for place in found.iter().filter(|_| !other.pieces.contains(piece)) {
            let next = rest[place.end..].trim_start_matches(' ').chars().next();
            let is_label = next.is_some_and(|next| !['\n', '\r', SET_ASIDE].contains(&next));
            phrases.push(Phrase { piece, place: place.clone(), is_label });
        }
        set_aside(&mut rest, found);
    }
    phrases.sort_by_key(|phrase| phrase.place.start);
    phrases
}

/// With any numbers, which a literal may hold too.
fn words(piece: &str) -> BTreeSet<String> {
    tokens::of(piece, "").iter().filter(|token| token.text.contains(char::is_alphanumeric)).map(Token::key).collect()
}

fn turns_round(wanted: &BTreeSet<String>, given: &BTreeSet<String>) -> bool {
    wanted.symmetric_difference(given).any(|word| wording::is_verdict(word) || !word.starts_with(char::is_alphabetic))
        || meaning::are_opposed(wanted, given)
}

/// A label that depends on the input is an answer, so the student's must follow the solution's on most scripts.
fn follows(wanted: &str, given: &str, [solution, student]: [&Wording; 2]) -> bool {
    let (mut printed, mut alike) = (0, 0);
    for (script, expected) in &solution.outputs {
        let Some(actual) = student.outputs.get(script) else { continue };
        let counts = [places(expected, wanted).len(), places(actual, given).len()];
        printed += usize::from(counts != [0, 0]);
        alike += usize::from(counts != [0, 0] && counts[0] == counts[1]);
    }
    2 * alike > printed
}

/// Whether the student's `given` says what the solution's `wanted` does: in more words, or as a label in other words.
fn rewords(wanted: &Phrase<'_>, given: &Phrase<'_>, wordings: [&Wording; 2]) -> bool {
    static NAMES_A_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([:=]|\bis|\bare)\W*$"));
    let [solution, _] = wordings;
    let [wanted_words, given_words] = [wanted.piece, given.piece].map(words);
    if !solution.varies() || turns_round(&wanted_words, &given_words) {
        return false;
    }
    let is_answer = |piece: &&String| !solution.prompts.contains(piece) && !solution.always_prints(piece);
    let mut rivals = solution.pieces.iter().take(MOST_PIECES).filter(is_answer).map(|piece| words(piece));
    if wanted_words.is_subset(&given_words) {
        return !rivals.any(|rival| rival.is_subset(&given_words) && !rival.is_subset(&wanted_words));
    }
    let shared = |words: &BTreeSet<String>| words.intersection(&given_words).count();
    wanted.is_label
        && given.is_label
        && (NAMES_A_VALUE.is_match(wanted.piece) || NAMES_A_VALUE.is_match(given.piece))
        && !rivals.any(|rival| shared(&rival) > shared(&wanted_words))
        && follows(wanted.piece, given.piece, wordings)
}

fn set_aside_rewordings(texts: &mut [String; 2], wordings: [&Wording; 2]) {
    let [solution, student] = wordings;
    let all_given = own_phrases(&texts[1], student, solution);
    let mut unused = &all_given[..];
    let mut known = BTreeMap::new();
    for wanted in own_phrases(&texts[0], solution, student).into_iter().take(MOST_PIECES) {
        let mut candidates = unused.iter().take(MOST_PIECES);
        let found = candidates.position(|given| {
            let pair = (wanted.piece, wanted.is_label, given.piece, given.is_label);
            *known.entry(pair).or_insert_with(|| rewords(&wanted, given, wordings))
        });
        let Some(at) = found else { continue };
        let given = &unused[at];
        let wanted_place = wanted.place_without_sign(&texts[1][given.place.end..]);
        let given_place = given.place_without_sign(&texts[0][wanted.place.end..]);
        set_aside(&mut texts[0], [wanted_place]);
        set_aside(&mut texts[1], [given_place]);
        unused = &unused[at + 1..];
    }
}
