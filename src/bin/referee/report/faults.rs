//! What students share when they have the same thing wrong.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::items::{self, Item};
use crate::points::Points;
use crate::record::{Kind, Record, Verdict};
use crate::text::pattern;
use crate::visible;

const LONGEST_CALL: usize = 100;

#[derive(Clone)]
pub struct Fault {
    /// The same for all who share it, on every run.
    pub key: String,
    pub title: String,
    pub message: String,
    pub example: Option<String>,
    /// The example in one short line.
    pub call: String,
    /// The ids of the checks that it took points from. The first explains it.
    pub checks: Vec<String>,
    /// What it costs this student now.
    pub lost: Points,
    /// The staff have given all of its points back.
    pub is_forgiven: bool,
}

/// The line of an excerpt that a `^` points to, or else its first.
fn telling_line(excerpt: &str) -> &str {
    let lines: Vec<&str> = excerpt.lines().collect();
    let marked = lines.windows(2).find(|pair| pair[1].trim() == "^").map(|pair| pair[0]);
    marked.or(lines.first().copied()).unwrap_or_default()
}

/// `0.0` as `0`, unless the message is about texts.
fn with_plain_numbers(message: &str) -> Cow<'_, str> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9])\.0+\b"));
    if message.contains(['"', '\'', '∎', '¶']) { message.into() } else { WHOLE.replace_all(message, "$1") }
}

/// A long script is cut at its start, since its last call is the one that goes wrong.
fn in_one_line(script: &str, is_calls: bool) -> String {
    let lines: Vec<&str> = script.lines().map(|line| line.trim().trim_end_matches(';')).collect();
    let whole = lines.join(if is_calls { "; " } else { " ¶ " });
    match lines[..] {
        [_, .., last] if is_calls && whole.len() > LONGEST_CALL => {
            format!("… {}", visible::clipped(last, LONGEST_CALL))
        }
        _ => visible::clipped(&whole, LONGEST_CALL),
    }
}

impl Fault {
    /// `item` is from `record` as it was graded.
    pub fn of(item: &Item<'_>, record: &Record) -> Self {
        let check = item.first();
        let finding = &check.finding;
        let is_call = check.kind == Kind::Behaviour;
        let is_answer = is_call || finding.script.is_some();
        let example = finding.counterexample.clone().filter(|_| is_answer);
        // A place in a file differs from student to student, and so do the counts in a review.
        let message = match (check.kind, finding.actual.as_ref().zip(finding.expected.as_ref())) {
            (Kind::Documentation | Kind::Style, _) => String::new(),
            (_, Some((actual, expected))) if is_answer && !check.id.starts_with("scenario/slip/") => {
                format!("gives {}, and not {}", telling_line(actual), telling_line(expected))
            }
            (Kind::Scenario, _) => finding.rule.clone().unwrap_or(finding.message.clone()),
            (Kind::Interface, _) if item.is_of_several_subjects() => item.messages().concat(),
            _ => finding.after_its_place().unwrap_or(&finding.message).to_owned(),
        };
        let title = item.title();
        let compared = if is_call { with_plain_numbers(&message) } else { message.as_str().into() };
        let identity = [&title, &*compared, example.as_deref().unwrap_or_default()].join("\0");
        let checks: Vec<String> = item.ids().map(str::to_owned).collect();
        let now = || record.checks.iter().filter(|check| checks.contains(&check.id));
        Self {
            key: blake3::hash(identity.as_bytes()).to_hex()[..12].to_owned(),
            call: example.as_deref().map(|script| in_one_line(script, is_call)).unwrap_or_default(),
            lost: now().map(|check| check.lost()).sum(),
            is_forgiven: now().all(|check| check.status == Verdict::Passed),
            title,
            message,
            example,
            checks,
        }
    }
}

/// Those that the grader found, whatever the staff have since made them cost.
pub fn of(record: &Record) -> Vec<Fault> {
    items::of(&record.as_graded()).iter().map(|item| Fault::of(item, record)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Check, Finding, Judgement};

    fn fault(call: &str, actual: &str) -> Fault {
        let (counterexample, expected, actual) = (Some(call.into()), Some("1".into()), Some(actual.into()));
        let judgement = Judgement::Failed(0.0, Finding { counterexample, expected, actual, ..Finding::default() });
        let checks = vec![Check::new(Kind::Behaviour, "f", "f", Points::ZERO, judgement)];
        of(&Record { checks, ..Record::default() }).remove(0)
    }

    #[test]
    fn equal_numbers_are_one_fault_and_another_call_or_text_is_another() {
        assert_eq!(fault("f(1)\n", "[0, 20]").key, fault("f(1)\n", "[0.0, 20.00]").key);
        for (one, other) in [("0", "0.05"), ("'0'", "'0.0'")] {
            assert_ne!(fault("f(1)\n", one).key, fault("f(1)\n", other).key);
        }
        assert_ne!(fault("f(1)\n", "0").key, fault("f(2)\n", "0").key);
    }

    #[test]
    fn a_long_script_is_named_by_its_last_call() {
        assert_eq!(fault("Stack a;\na.pop();\n", "0").call, "Stack a; a.pop()");
        assert_eq!(fault(&("a.push(1);\n".repeat(20) + "a.pop();\n"), "0").call, "… a.pop()");
    }
}
