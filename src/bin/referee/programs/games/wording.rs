//! The bytes, against the reference's. Each distinct difference is charged once.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::assignment::console::WordingPrice;
use crate::points::Points;
use crate::programs::output::screen::{self, trimmed_lines};
use crate::programs::running::session::{self, Session};
use crate::record::{Check, Finding, Judgement, Kind};

const SUBJECT: &str = "wording";
/// Parts that every step prints, so that no one feature's fault explains them.
const EVERYWHERE: [&str; 6] = ["board", "grids", "prompt", "escapes", "line-endings", "empty-lines"];

/// One part of the output that is not as the reference prints it.
pub struct Misprint {
    pub part: &'static str,
    /// The feature whose step printed it.
    pub feature: &'static str,
    /// How many lines had been typed.
    typed: usize,
    finding: Finding,
}

/// What a line of the reference's output is, such as `board` or `check-notice`.
pub type PartOf = fn(&str) -> &'static str;

/// Each differing part, with its expected and its actual text.
fn parts(expected: &str, actual: &str, part_of: PartOf) -> Vec<(&'static str, String, String)> {
    let mut found = Vec::new();
    // A habit that touches every line is one difference, so it is taken out before the lines are compared.
    let mut actual = actual.to_owned();
    for (part, without) in [("escapes", screen::without_escapes as fn(&str) -> String), ("line-endings", trimmed_lines)]
    {
        if let Some(line) = actual.split_inclusive('\n').find(|line| without(line) != *line) {
            found.push((part, without(line), line.to_owned()));
            actual = without(&actual);
        }
    }
    let prompt = expected.rsplit('\n').next().filter(|prompt| actual.ends_with(prompt)).unwrap_or("");
    let [wanted, given] =
        [expected, &actual].map(|text| text[..text.len() - prompt.len()].split_inclusive('\n').collect::<Vec<_>>());
    let is_empty = |line: &&str| *line == "\n";
    let [wanted_text, given_text] =
        [&wanted, &given].map(|lines| lines.iter().copied().filter(|line| !is_empty(line)).collect::<Vec<_>>());
    let before = found.len();
    for change in capture_diff_slices(Algorithm::Myers, &wanted_text, &given_text) {
        let (tag, old, new) = change.as_tag_tuple();
        let old = &wanted_text[old];
        let new = &given_text[new];
        if tag == DiffTag::Insert {
            found.push(("extra-text", String::new(), new.concat()));
        } else if tag != DiffTag::Equal {
            // Lines are paired from the end, where notices and the prompt are.
            let mut unpaired = new;
            let runs: Vec<_> = old.chunk_by(|a, b| part_of(a) == part_of(b)).collect();
            for (index, run) in runs.iter().enumerate().rev() {
                let (rest, own) =
                    unpaired.split_at(if index == 0 { 0 } else { unpaired.len().saturating_sub(run.len()) });
                found.push((part_of(run[0]), run.concat(), own.concat()));
                unpaired = rest;
            }
        }
    }
    if found.len() == before && wanted != given {
        found.push(("empty-lines", expected.to_owned(), actual.clone()));
    }
    found
}

/// Adds to `known` the new parts in which the answer to the first `typed` lines differs. `accepted` has the
/// reference's text with its prompt, and then the other spellings that earn the points.
pub fn compare(
    session: &Session<'_>,
    typed: usize,
    accepted: &[String],
    feature: &'static str,
    part_of: PartOf,
    known: &mut Vec<Misprint>,
) {
    let printed = &session.printed[typed];
    let all = accepted.iter().filter(|_| !accepted.contains(printed)).map(|it| parts(it, printed, part_of));
    for (part, expected, actual) in all.min_by_key(Vec::len).unwrap_or_default() {
        if known.iter().all(|other| (other.part, other.feature) != (part, feature)) {
            let [expected, actual] = screen::first_difference(&expected, &actual).map(Some);
            let counterexample = (typed > 0).then(|| session::script(&session.typed[..typed]));
            let finding = Finding { counterexample, expected, actual, ..Finding::new(describe(part)) };
            known.push(Misprint { part, feature, typed, finding });
        }
    }
}

impl Misprint {
    /// Whether a fault in its step's feature may be all there is to it.
    pub fn is_particular(&self) -> bool {
        !EVERYWHERE.contains(&self.part)
    }
}

fn describe(part: &str) -> String {
    match part {
        "escapes" => "the output holds colour or clear-screen codes".to_owned(),
        "line-endings" => "lines end in a space or a carriage return".to_owned(),
        "empty-lines" => "the empty lines are not where the handout has them".to_owned(),
        "extra-text" => "your program prints text that the handout does not have".to_owned(),
        part => format!("your program does not print the {} as the handout does", part.replace('-', " ")),
    }
}

/// One check for each distinct difference, and one that holds the points that are left.
pub fn checks(wording: &WordingPrice, mut differences: Vec<&Misprint>) -> Vec<Check> {
    differences.sort_by_key(|difference| (difference.part, difference.typed));
    differences.dedup_by_key(|difference| difference.part);
    differences.sort_by_key(|difference| difference.typed);
    let mut left = wording.points;
    let charge = |difference: &Misprint| {
        let cost = left.min(wording.each_difference);
        left = left - cost;
        let name = format!("{SUBJECT}/{}", difference.part);
        Check::new(Kind::Scenario, &name, SUBJECT, cost, Judgement::Failed(0.0, difference.finding.clone()))
    };
    let mut checks: Vec<_> = differences.into_iter().map(charge).collect();
    if left > Points::ZERO || checks.is_empty() {
        checks.push(whole(left, Judgement::Passed));
    }
    checks.into_iter().map(|check| check.in_section(SUBJECT)).collect()
}

pub fn whole(points: Points, judgement: Judgement) -> Check {
    Check::new(Kind::Scenario, SUBJECT, SUBJECT, points, judgement).in_section(SUBJECT)
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn one_habit_is_one_difference() {
        let part_of = |line: &str| {
            if line.starts_with('|') {
                "board"
            } else if line.ends_with('\n') {
                "notice"
            } else {
                "prompt"
            }
        };
        for (actual, wanted) in [
            ("\n|a|\n|b|\n\nCheck!\nw> ", &[][..]),
            ("\r\n|a| \r\n|b|\r\n\r\nCheck!\r\nw> ", &["line-endings"]),
            ("\x1b[2J\n|\x1b[1ma|\n|b|\n\nCheck!\nw> ", &["escapes"]),
            ("|a|\n|b|\nCheck!\nw> ", &["empty-lines"]),
            ("\n|a|\n|b|\n\nCheck!w> ", &["notice"]),
            ("a\nb\nc\nCheck!\nw> ", &["board"]),
            ("\n|a|\n|b|\n\nCHECK\nW: ", &["prompt", "notice"]),
            ("\n|a|\n|b|\ntaken: p\n\nCheck!\nw> ", &["extra-text"]),
        ] {
            let found = parts("\n|a|\n|b|\n\nCheck!\nw> ", actual, part_of);
            assert_eq!(found.iter().map(|(part, ..)| *part).collect::<Vec<_>>(), wanted, "{actual:?}");
        }
    }
}
