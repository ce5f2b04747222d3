//! The sentence of a question.

use std::collections::HashSet;

use super::{Kind, Part};
use crate::record::SLIPS;

const MOST_NAMED: usize = 3;

fn listed(mut items: Vec<String>, last_word: &str) -> String {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    if items.len() > MOST_NAMED + 1 {
        let more = items.split_off(MOST_NAMED).len();
        items.push(format!("{more} more"));
    }
    match &items[..] {
        [others @ .., last] if !others.is_empty() => format!("{} {last_word} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// There is at least one part, and all are of one question.
pub fn sentence(parts: &[Part]) -> String {
    let subjects = listed(parts.iter().map(|part| part.subject.clone()).collect(), "and");
    match Kind::of(&parts[0].topic.question) {
        Kind::Input => format!(
            "Do calls of {subjects} count when {}?",
            listed(parts.iter().map(|part| part.topic.key.clone()).collect(), "or")
        ),
        Kind::Order => format!("Must {subjects} give items in the same order as your solution?"),
        Kind::SideEffect => format!("Must {subjects} leave each argument as your solution does?"),
        Kind::Exception => format!("Must {subjects} fail with the same class of exception as your solution?"),
        Kind::Answer if parts.iter().all(|part| part.only_with.as_deref() == Some(SLIPS)) => {
            format!("Must {subjects} print your very spacing, case and punctuation, where most of the class differs?")
        }
        Kind::Answer if parts.iter().all(|part| part.only_with.is_some()) => {
            let traits = listed(parts.iter().filter_map(|part| part.only_with.clone()).collect(), "or");
            format!("Is yours the only right answer of {subjects} when {traits}, where many differ?")
        }
        Kind::Answer => format!("Is yours the only right answer where most of the class differs, in {subjects}?"),
        Kind::Untried => format!("Must {subjects} be shown to work, where another fault kept that from being tried?"),
        Kind::Untested => format!("No test can judge {subjects}. Will you mark that by hand?"),
        Kind::ExtraOutput => "Must a program print only its answers, with no debugging lines or remarks?".to_owned(),
        Kind::Member => format!("Did you ask for {subjects}, which hardly anyone has?"),
    }
}
