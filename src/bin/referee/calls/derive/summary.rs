//! The few lines with which `init` ends.

use super::trials::Strength;
use crate::calls::Survey;
use crate::points::Points;
use crate::text;

pub const ON_EXAMPLES: &str = "To give examples, write the calls in a file, and derive again with --examples FILE.";
const MOST_NAMED: usize = 6;
const MOST_REASONS: usize = 4;

fn listed(mut names: Vec<String>, most: usize) -> String {
    names.dedup();
    text::at_most(most, &names)
}

/// A line for each reason, with all that it keeps from being graded.
pub fn not_graded(survey: &Survey) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    let untested = survey.functions.iter().filter(|(_, it)| it.points > Points::ZERO);
    let untested = untested.filter_map(|(subject, it)| Some((subject.as_str(), it.untested.as_deref()?)));
    let others = survey.left_out.iter().map(|line| line.split_once(": ").unwrap_or((line, "")));
    for (subject, reason) in untested.chain(others) {
        match groups.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, subjects)) => subjects.push(subject.to_owned()),
            None => groups.push((reason, vec![subject.to_owned()])),
        }
    }
    let rest = groups.split_off(MOST_REASONS.min(groups.len()));
    let line = |(reason, subjects)| format!("Not graded: {}: {reason}.", listed(subjects, MOST_NAMED));
    let mut lines: Vec<String> = groups.into_iter().map(line).collect();
    if !rest.is_empty() {
        let subjects = rest.into_iter().flat_map(|(_, subjects)| subjects).collect();
        lines.push(format!("Not graded, for other reasons: {}.", listed(subjects, MOST_NAMED)));
    }
    lines
}

fn on_mutants(strength: &Strength) -> Option<String> {
    let Strength { caught, survived, open, untried, .. } = strength;
    let Some(share) = (100 * caught).checked_div(caught + survived) else {
        return (*untried > 0).then(|| "There was no time for a test of the tests; see --budget.".to_owned());
    };
    let mut line =
        format!("The tests catch {caught} of {} small changes to your solution ({share}%).", caught + survived);
    if *open > 0 {
        line += &format!(" A further {open} would show only in calls that you will be asked about.");
    }
    if *untried > 0 {
        line += &format!(" There was no time for {untried} more; see --budget.");
    }
    Some(line)
}

/// `unsized_tables` are the functions that take a table whose size no example shows.
pub fn lines(survey: &Survey, strength: &Strength, unsized_tables: Vec<String>) -> Vec<String> {
    let with_points = || survey.functions.iter().filter(|(_, it)| it.points > Points::ZERO);
    let graded = with_points().filter(|(_, it)| it.untested.is_none());
    let mut names: Vec<String> = Vec::new();
    for (subject, _) in graded {
        // Overloads have one name.
        if !names.contains(subject) {
            names.push(subject.clone());
        }
    }
    let mut lines = vec![format!("Graded: {}.", listed(names, MOST_NAMED))];
    lines.extend(not_graded(survey));
    let slow: Vec<String> = with_points().filter(|(_, it)| it.effort.is_some()).map(|it| it.0.clone()).collect();
    lines.extend((!slow.is_empty()).then(|| format!("Slow, and so given fewer tests: {}.", listed(slow, MOST_NAMED))));
    lines.extend(on_mutants(strength));
    let mut wishes = Vec::new();
    if !unsized_tables.is_empty() {
        wishes.push(format!("shows the size of the table in {}", listed(unsized_tables, MOST_NAMED)));
    }
    if !strength.unreached.is_empty() {
        let places = strength.unreached.iter().map(|(function, at)| format!("{}:{} in {function}", at.file, at.line));
        wishes.push(format!("reaches {}", listed(places.collect(), MOST_REASONS)));
    }
    lines.extend(wishes.iter().map(|wish| format!("Please give an example that {wish}.")));
    if !wishes.is_empty() || with_points().any(|(_, it)| it.untested.is_some()) {
        lines.push(ON_EXAMPLES.to_owned());
    }
    lines
}
