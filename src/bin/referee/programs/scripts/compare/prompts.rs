//! Sets aside prompts and banners, which are found as literals of the program that printed them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::tokens::{self, SET_ASIDE, words};
use super::wording::{self, Wording};
use crate::text::pattern;

/// Each is looked for in the whole output.
pub const MOST_PIECES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It asks for input in so many words.
    Request,
    Question,
    /// Only marks, such as `> `.
    Cursor,
    /// It ends in `:` or `=`, so it may be a prompt or name the answer that follows.
    Label,
    /// It counts only as a whole line.
    Banner,
}

fn role(piece: &str) -> Option<Role> {
    static REQUEST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^\W*(please|enter|type|input|choose|select|give|press|provide)\b"));
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\W*(input|type) (is|was|error|invalid)\b"));
    let trimmed = piece.trim();
    if !trimmed.contains(char::is_alphabetic) {
        return trimmed.chars().all(|mark| ">?$".contains(mark)).then_some(Role::Cursor);
    }
    Some(match trimmed.chars().next_back()? {
        _ if REQUEST.is_match(piece) && !STATEMENT.is_match(piece) => Role::Request,
        '?' | '？' => Role::Question,
        ':' | '：' | '=' | '>' => Role::Label,
        _ => Role::Banner,
    })
}

fn starts_line(before: &str) -> bool {
    before.is_empty() || before.ends_with(['\n', SET_ASIDE])
}

/// The length of the rest of a prompt that counts, as in `Enter number 2: `.
pub fn counter_length(piece: &str, after: &str) -> usize {
    static COUNTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#?[0-9]+( of [0-9]+)? ?[:?] ?"));
    let counter = COUNTER.find(after).filter(|_| !piece.trim_end().ends_with([':', '?']));
    counter.map_or(0, |counter| counter.len())
}

/// Sets aside each place where `piece` stands in its role.
fn set_aside(text: &mut String, piece: &str, role: Role) {
    let starts: Vec<_> = text.match_indices(piece).map(|(start, _)| start).collect();
    for start in starts {
        let mut end = start + piece.len();
        let before = &text[..start];
        let after = &text[end..];
        let fits = match role {
            Role::Request | Role::Question => true,
            Role::Cursor => starts_line(before),
            Role::Label => !before.ends_with(char::is_alphabetic),
            Role::Banner => starts_line(before) && after.starts_with(['\n', '\r']),
        };
        if role == Role::Request {
            end += counter_length(piece, after);
        }
        if fits {
            tokens::set_aside(text, std::iter::once(start..end));
        }
    }
}

/// The lines of one mark, such as `-----`, that a program prints whatever the input.
fn rules<'a>(output: &'a str, own: &Wording) -> BTreeSet<&'a str> {
    static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(={5,}|-{5,}|\*{5,}|_{5,}|~{5,}|#{5,})$"));
    let all: BTreeSet<_> = RULE.find_iter(output).map(|rule| rule.as_str()).collect();
    all.into_iter().take(MOST_PIECES).filter(|rule| own.prints_as_often(rule)).collect()
}

fn printed_pieces<'a>(output: &str, own: &'a Wording) -> Vec<(&'a str, Role)> {
    let printed = own.pieces.iter().take(MOST_PIECES).filter(|piece| output.contains(*piece));
    printed.filter_map(|piece| Some((piece.as_str(), role(piece)?))).collect()
}

/// An output without what asks for input.
pub fn without_requests(output: &str, own: &Wording) -> String {
    let mut text = output.to_owned();
    for (piece, role) in printed_pieces(output, own) {
        if matches!(role, Role::Request | Role::Question) || own.prompts.iter().any(|prompt| prompt == piece) {
            set_aside(&mut text, piece, role);
        }
    }
    text
}

/// The solution's output without its prompts, and without the labels and banners that the student's lacks.
pub fn of_solution(expected: &str, actual: &str, solution: &Wording) -> String {
    let mut text = expected.to_owned();
    let other = tokens::phrase(actual);
    for (piece, role) in printed_pieces(expected, solution) {
        let is_own = !other.contains(&tokens::phrase(piece)) && !words(piece).iter().any(|it| wording::is_verdict(it));
        let is_wording = match role {
            Role::Request => solution.always_prints(piece) || piece.trim_end().ends_with([':', '?']),
            Role::Question => solution.always_prints(piece),
            Role::Cursor => solution.always_prints(piece) && piece.ends_with(' '),
            Role::Label => is_own && solution.always_prints(piece),
            Role::Banner => is_own && solution.varies() && solution.prints_as_often(piece),
        };
        if is_wording {
            set_aside(&mut text, piece, role);
        }
    }
    for rule in rules(expected, solution).into_iter().filter(|_| solution.varies()) {
        set_aside(&mut text, rule, Role::Banner);
    }
    text
}

/// The same for a student's output. `expected` has had its own prompts set aside, and what is left in it stays here.
pub fn of_student(actual: &str, expected: &str, student: &Wording, solution: &Wording) -> String {
    let mut text = actual.to_owned();
    let other = tokens::phrase(expected);
    for (piece, role) in printed_pieces(actual, student) {
        if other.contains(&tokens::phrase(piece)) {
            continue;
        }
        let words = words(piece);
        let is_answer =
            words.iter().all(|word| solution.may_answer(word)) || words.iter().any(|word| wording::is_verdict(word));
        let is_wording = match role {
            Role::Request | Role::Question => true,
            Role::Cursor => student.always_prints(piece) && piece.ends_with(' '),
            Role::Label => !is_answer,
            Role::Banner => !is_answer && student.prints_as_often(piece),
        };
        if is_wording {
            set_aside(&mut text, piece, role);
        }
    }
    for rule in rules(actual, student) {
        if !other.contains(&tokens::phrase(&rule[..1])) {
            set_aside(&mut text, rule, Role::Banner);
        }
    }
    text
}
