//! The log in words.

use serde_json::{Value, json};

use super::students::key_of;
use crate::course::decisions::{Decision, Entry, Given, Log};
use crate::results::live::Class;
use crate::visible::clipped;

const PAGE: usize = 200;
const LONGEST_QUOTE: usize = 200;

fn quoted(text: &str) -> String {
    format!("“{}”", clipped(text, LONGEST_QUOTE))
}

fn item_named(log: &Log, id: &str) -> String {
    let text = log.about(None).rev().find_map(|entry| match &entry.decision {
        Decision::Item(item) if item.id == id && !item.text.is_empty() => Some(item.text.as_str()),
        _ => None,
    });
    quoted(text.unwrap_or(id))
}

pub fn sentence(log: &Log, entry: &Entry) -> String {
    let row_named = |row: &str| if row.is_empty() { "the work".to_owned() } else { row.to_owned() };
    match &entry.decision {
        Decision::Mark(mark) => {
            let sheet = mark.sheet.as_ref().map(|_| format!(", in {}", entry.source())).unwrap_or_default();
            match &mark.value {
                Given::Number(number) => format!("gave {number} for {}{sheet}", mark.column),
                Given::Text(text) => format!("commented {}{sheet}", quoted(text)),
                Given::Withdrawn => format!("took back the {}{sheet}", mark.column),
            }
        }
        Decision::Review { row, is_done: true } => format!("marked {} as read", row_named(row)),
        Decision::Review { row, is_done: false } => format!("marked {} as not read", row_named(row)),
        Decision::Apply { item, is_applied: true } => format!("gave {}", item_named(log, item)),
        Decision::Apply { item, is_applied: false } => format!("took off {}", item_named(log, item)),
        Decision::Comment(it) if it.text.is_empty() => format!("deleted a comment on line {}", it.line),
        Decision::Comment(it) => format!("commented {} on line {}", quoted(&it.text), it.line),
        Decision::Override { name } => format!("passed a policy with the override {}", name.trim_end()),
        Decision::Confirm => "confirmed the marks for the new work".to_owned(),
        Decision::FirstGraded => "graded the work for the first time".to_owned(),
        Decision::Item(item) if item.text.is_empty() => format!("deleted the item {}", item_named(log, &item.id)),
        Decision::Item(item) => format!("set the item {} to {:+}", quoted(&item.text), item.points),
        Decision::Fault(ruling) => {
            let cost = ruling.cost.map(|cost| format!("a cost of {cost}"));
            let comment = (!ruling.comment.is_empty()).then(|| format!("the comment {}", quoted(&ruling.comment)));
            match cost.into_iter().chain(comment).collect::<Vec<_>>().join(" and ") {
                given if given.is_empty() => format!("left a fault in {} as it was graded", ruling.title),
                given => format!("gave a fault in {} {given}", ruling.title),
            }
        }
        Decision::Answer(it) => {
            let answers: Vec<_> = it.answers.iter().map(|(id, answer)| format!("{id}={answer}")).collect();
            format!("answered {}", answers.join(", "))
        }
        Decision::Undo { entry: undone } => match log.get(undone).filter(|undone| undone.at < entry.at) {
            Some(undone) => format!("undid: {}", sentence(log, undone)),
            None => "undid an entry that is not in this log".to_owned(),
        },
    }
}

pub fn can_be_undone(entry: &Entry) -> bool {
    !matches!(entry.decision, Decision::Override { .. } | Decision::FirstGraded)
}

pub fn line(log: &Log, entry: &Entry) -> Value {
    json!({
        "id": entry.id, "at": entry.at, "who": entry.who, "student": entry.student.as_deref().map(key_of),
        "text": sentence(log, entry), "isUndone": log.is_undone(entry), "canBeUndone": can_be_undone(entry),
    })
}

/// One page of it, the latest first.
pub fn of_all(class: &Class<'_>, skipped: usize) -> Value {
    let log = &class.dir.log;
    let lines: Vec<_> = log.entries().iter().rev().skip(skipped).take(PAGE).map(|entry| line(log, entry)).collect();
    json!({ "lines": lines, "count": log.entries().len() })
}
