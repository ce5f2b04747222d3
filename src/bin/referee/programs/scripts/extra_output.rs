//! Finds what a program prints of its own beside its answers, such as a debugging line or a count of its steps.
//!
//! A remark has a number, and is known by its first word that neither the solution nor an input has. So a value too
//! many, in the solution's own words or in none, is never one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::judge::{self, Outcome};
use super::run::Channel;
use super::{Runs, Scripts, sources};
use crate::intake::Project;
use crate::text::pattern;

/// Each set of them costs a comparison of every script.
const MOST_KINDS: usize = 4;
const LONGEST_OUTPUT: usize = 64 * 1024;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\p{Alphabetic}+\b"));
/// The end of a prompt, or of an answer that a remark follows on its line.
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?<prompt>[:?>] +)|[0-9][,;.]? +|\S +\("));

/// The words that mark a student's remarks, in small letters.
struct OwnWords(BTreeSet<String>);

fn words<'t>(texts: impl Iterator<Item = &'t str>) -> BTreeSet<String> {
    texts.flat_map(|text| WORD.find_iter(text)).map(|word| word.as_str().to_lowercase()).collect()
}

/// Whether an output is worth searching.
fn may_hold_some(expected: &str, actual: &str) -> bool {
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    actual.len() <= LONGEST_OUTPUT && digits(actual) > digits(expected)
}

impl OwnWords {
    /// `known` is all that the solution reads and prints.
    fn new<'t>(sources: &[(&str, &str)], known: impl Iterator<Item = &'t str>) -> Self {
        // In `\ntried`, the escape is no part of the word.
        let code: Vec<String> = sources.iter().map(|(_, text)| text.replace("\\n", " ").replace("\\t", " ")).collect();
        Self(&words(code.iter().map(String::as_str)) - &words(known))
    }

    /// The kind of a line's remark, and what is left of the line without it.
    fn remark_in(&self, line: &str) -> Option<(String, String)> {
        let word = WORD.find_iter(line).find(|word| self.0.contains(&word.as_str().to_lowercase()))?;
        let (left, start) = match CLAUSE_END.captures_iter(&line[..word.start()]).last() {
            None => (String::new(), 0),
            Some(found) => {
                let end = found.get_match().end();
                let left = match found.name("prompt") {
                    Some(_) => line[..end].to_owned(),
                    None => format!("{}\n", line[..end].trim_end_matches([' ', '(', ',', ';'])),
                };
                (left, end)
            }
        };
        line[start..].contains(|it: char| it.is_ascii_digit()).then(|| (word.as_str().to_lowercase(), left))
    }

    /// The sets of kinds that may be remarks, the smallest first. A student's own label for an answer looks like one too.
    fn guesses<'t>(&self, outputs: impl Iterator<Item = &'t str>) -> Vec<Vec<String>> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for (kind, _) in outputs.flat_map(str::lines).filter_map(|line| self.remark_in(line)) {
            *counts.entry(kind).or_default() += 1;
        }
        let mut kinds: Vec<_> = counts.into_iter().collect();
        kinds.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut sets: Vec<Vec<String>> = vec![Vec::new()];
        for (kind, _) in kinds.into_iter().take(MOST_KINDS) {
            let with_it: Vec<_> = sets.iter().map(|set| [&set[..], std::slice::from_ref(&kind)].concat()).collect();
            sets.extend(with_it);
        }
        sets.sort_by_key(Vec::len);
        sets.split_off(1)
    }

    fn without(&self, kinds: &[String], output: &str) -> String {
        let rest = |line: &str| match self.remark_in(line) {
            Some((kind, left)) if kinds.contains(&kind) => left,
            _ => line.to_owned(),
        };
        output.split_inclusive('\n').map(rest).collect()
    }
}

impl Scripts<'_> {
    /// The outcomes once the program's own remarks are set aside, if that makes more of its scripts right.
    pub(super) fn without_remarks(
        &self,
        project: &Project,
        runs: &Runs<'_>,
        strict: &[Outcome],
    ) -> Result<Option<Vec<Outcome>>> {
        let solution = self.solution()?;
        let printed = |index: usize| runs[index].map_or("", |run| run.text(&Channel::Output));
        let wanted = |index: usize| solution.runs[index].text(&Channel::Output);
        let is_suspect = |&index: &usize| !strict[index].is_right() && may_hold_some(wanted(index), printed(index));
        let suspects: Vec<usize> = (0..runs.len()).filter(is_suspect).collect();
        if suspects.is_empty() || self.comparison.allows_extra_output == Some(false) {
            return Ok(None);
        }
        let inputs: Vec<String> = self.assignment.scripts.iter().map(judge::input_of).collect();
        let own =
            OwnWords::new(&sources(project), (0..runs.len()).map(wanted).chain(inputs.iter().map(String::as_str)));
        let mut best: Option<Vec<Outcome>> = None;
        for kinds in own.guesses(suspects.iter().map(|&index| printed(index))) {
            let cut: Vec<_> =
                runs.iter().map(|it| it.map(|run| run.printing(&|output| own.without(&kinds, output)))).collect();
            let cut: Vec<_> = cut.iter().map(Option::as_ref).collect();
            let outcomes = self.outcomes(project, &cut)?;
            let is_changed =
                |&index: &usize| cut[index].is_some_and(|run| run.text(&Channel::Output) != printed(index));
            let changed: Vec<usize> = (0..runs.len()).filter(is_changed).collect();
            // A wrong answer may be the line that was cut, and a step on the way to it right here and there by chance.
            let is_usually_right =
                2 * changed.iter().filter(|&&index| outcomes[index].is_right()).count() > changed.len();
            let spoils_none =
                strict.iter().zip(&outcomes).all(|(before, after)| after.is_right() || !before.is_right());
            let right = |outcomes: &[Outcome]| outcomes.iter().filter(|it| it.is_right()).count();
            if is_usually_right && spoils_none && right(&outcomes) > right(best.as_deref().unwrap_or(strict)) {
                best = Some(outcomes);
            }
        }
        // What is still wrong is shown as it was printed.
        let shown = |(after, before): (Outcome, &Outcome)| if after.is_right() { after } else { before.clone() };
        Ok(best.map(|outcomes| outcomes.into_iter().zip(strict).map(shown).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own() -> OwnWords {
        let code = r#"print("\nDEBUG", "Sum", "took steps", "Total", "pear")"#;
        OwnWords::new(&[("main.py", code)], ["Number: Sum: 5\n", "pear 2"].into_iter())
    }

    #[test]
    fn a_remark_is_cut_from_its_clause_to_the_end_of_its_line() {
        let kinds = ["debug", "took"].map(str::to_owned);
        for (printed, left) in [
            ("DEBUG i=1\nDEBUG i=2\nSum: 5\n", "Sum: 5\n"),
            ("Number: DEBUG 3\nSum: 5\n", "Number: Sum: 5\n"),
            ("Sum: 5 (took 3 steps)\n", "Sum: 5\n"),
            ("Sum: 5, took 3 steps\n", "Sum: 5\n"),
            ("Total: 5\n", "Total: 5\n"),
        ] {
            assert_eq!(own().without(&kinds, printed), left);
        }
    }

    #[test]
    fn a_value_too_many_is_no_remark() {
        for printed in ["Sum: 5\nSum: 6\n", "5\n6\n", "pear 2\n", "plum 2\n", "DEBUG\n"] {
            assert_eq!(own().guesses([printed].into_iter()), Vec::<Vec<String>>::new(), "{printed}");
        }
    }

    #[test]
    fn each_set_of_kinds_is_guessed_once() {
        let guesses = own().guesses(["DEBUG 1\nDEBUG 2\nTotal 3\n"].into_iter());
        assert_eq!(guesses, [&["debug"][..], &["total"], &["debug", "total"]]);
    }
}
