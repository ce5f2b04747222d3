//! What the page is sent. `page/types.d.ts` has the same shapes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::reply::Refusal;
use super::students::{key_of, present, row_with};
use super::{assets, history};
use crate::course::decisions::{ADJUSTMENT, ByHand, Comment, Decision, Entry};
use crate::questions::{Part, Question};
use crate::record::{Finding, Kind, Location, Record};
use crate::report::concerns::Topic;
use crate::report::faults::Fault;
use crate::report::row::{Row, RowStatus};
use crate::report::{html, items, sharing};
use crate::results::live::Class;
use crate::visible;

/// A question shows this many of the different answers that students gave.
const MOST_ANSWERS: usize = 6;
/// More of a file is not shown.
const LONGEST_SOURCE: usize = 500_000;

/// A student's line in the list.
fn summary(class: &Class<'_>, row: &Row) -> Value {
    let by_hand = ByHand::of(&class.dir.log, &row.id);
    let rows = row.manual.iter().map(|row| row.name.as_str()).chain([""]);
    json!({
        "key": key_of(&row.id), "id": row.id, "name": row.name, "status": row.status.name(), "score": row.score,
        "marked": rows.filter(|name| by_hand.has_marked(name)).collect::<Vec<_>>(),
        "items": by_hand.items.iter().map(|item| &item.id).collect::<Vec<_>>(),
        "faults": row.faults.iter().map(|fault| &fault.key).collect::<Vec<_>>(),
        "isOutdated": row.concerns.iter().any(|concern| concern.topic == Topic::Outdated),
    })
}

/// The functions that are graded, in the assignment's order.
fn functions(class: &Class<'_>) -> Vec<String> {
    let graded = present(class).find(|row| row.status != RowStatus::GraderError);
    let checks = graded.and_then(|row| class.record(&row.id).ok()).map(|record| record.checks).unwrap_or_default();
    let mut seen = BTreeSet::new();
    let subjects = checks.into_iter().filter(|check| check.kind == Kind::Behaviour).map(|check| check.subject);
    subjects.filter(|subject| seen.insert(subject.clone())).collect()
}

pub fn class(class: &Class<'_>) -> Value {
    let (manifest, log) = (&class.dir.manifest, &class.dir.log);
    let rulings = log.rulings();
    let fault = |group: &sharing::Group<'_>| {
        let Fault { key, title, message, call, .. } = group.fault;
        let ruling = rulings.iter().find(|ruling| ruling.fault == *key);
        json!({
            "key": key, "title": title, "message": message, "call": call, "count": group.students.len(), "lost": group.lost,
            "comment": ruling.map_or("", |it| &it.comment), "cost": ruling.and_then(|it| it.cost),
        })
    };
    let mut view = json!({
        "version": class.version, "seen": log.entries().len(), "assignment": manifest.assignment,
        "rows": manifest.manual, "items": log.items(), "functions": functions(class),
        "questions": class.dir.questions.len(), "lapsed": sharing::lapsed(log.rulings(), &class.rows),
        "similar": class.dir.out.join(assets::SIMILAR).is_file().then_some(assets::SIMILAR),
    });
    // `json!` would copy these, and there may be thousands.
    view["students"] = present(class).map(|row| summary(class, row)).collect();
    view["faults"] = sharing::groups(&class.rows).iter().map(fault).collect();
    view
}

/// All that the grader found, hidden or not, and whatever it costs now.
fn findings(record: &Record) -> Vec<Value> {
    let finding = |item: &items::Item<'_>| {
        let fault = Fault::of(item, record);
        let place = |at: &Location| json!({ "file": at.file, "line": at.line, "text": item.remark_at(at), "isAtFault": item.is_shown_at(at) });
        let mut finding = html::item_context(item);
        finding["lost"] = json!(fault.lost);
        finding["fault"] = json!(fault.key);
        finding["subject"] = json!(item.first().subject);
        finding["isHidden"] = json!(item.first().is_hidden);
        finding["places"] = item.locations().map(place).collect();
        finding
    };
    items::of(&record.as_graded()).iter().map(finding).collect()
}

pub fn student(class: &Class<'_>, key: &str) -> Result<Value, Refusal> {
    let row = row_with(class, key)?;
    let (record, log) = (class.record(&row.id)?, &class.dir.log);
    let by_hand = ByHand::of(log, &row.id);
    let file = |(name, text): (&String, &String)| json!({ "name": name, "text": visible::harmless(&visible::clipped(text, LONGEST_SOURCE).replace('\t', "    ")) });
    let comment = |(entry, comment): (&Entry, &Comment)| {
        json!({
            "id": comment.id, "file": comment.file, "line": comment.line_in(&record), "source": comment.source,
            "text": comment.text, "who": entry.who,
        })
    };
    let columns = record.manual.iter().map(|row| row.name.as_str()).chain([ADJUSTMENT]);
    let reviewed = by_hand.standing.iter().filter_map(|entry| match &entry.decision {
        Decision::Review { row, .. } => Some(row),
        _ => None,
    });
    let held = record.held().into_iter().map(|(_, cause)| format!("The mark is held, because {cause}."));
    let notes =
        held.chain(record.for_student().notes.clone()).chain(record.repairs.clone()).chain(record.unread.clone());
    Ok(json!({
        "summary": summary(class, row), "seen": log.entries().len(), "work": row.code, "error": record.error,
        "score": record.score, "outOf": record.marked_out_of(), "rows": record.manual, "open": record.open,
        "numbers": columns.filter_map(|name| Some((name, by_hand.number(name)?))).collect::<BTreeMap<_, _>>(),
        "reviewed": reviewed.collect::<Vec<_>>(), "comment": record.comments.join("\n"),
        "comments": by_hand.line_comments().map(comment).collect::<Vec<_>>(),
        "adjustments": record.adjustments, "notes": notes.collect::<Vec<_>>(), "findings": findings(&record),
        "files": record.sources.iter().filter(|(_, text)| !text.is_empty()).map(file).collect::<Vec<_>>(),
        "history": log.about(Some(&row.id)).rev().map(|entry| history::line(log, entry)).collect::<Vec<_>>(),
    }))
}

/// What students gave where they differ on a part, the commonest first.
fn answers_given(class: &Class<'_>, part: &Part) -> Vec<Value> {
    let mut groups: BTreeMap<_, Vec<&String>> = BTreeMap::new();
    for id in &part.students {
        let finding = class.row(id).and_then(|row| row.standing.finding_on(&part.topic));
        let Some(Finding { counterexample, expected, actual, message, .. }) = finding else { continue };
        if !message.is_empty() {
            groups.entry((counterexample, expected, actual.as_ref().unwrap_or(message))).or_default().push(id);
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    let shown = groups.into_iter().take(MOST_ANSWERS).map(|((call, expected, actual), students)| {
        json!({ "call": call, "expected": expected, "actual": actual, "count": students.len(), "student": key_of(students[0]) })
    });
    shown.collect()
}

pub fn questions(class: &Class<'_>) -> Value {
    let part = |part: &Part| {
        json!({
            "id": part.id, "text": part.text(), "subject": part.subject, "call": part.example, "solution": part.solution,
            "cause": part.cause, "comment": part.comment, "suggested": part.suggested, "count": part.students.len(),
            "student": part.students.first().map(|id| key_of(id)), "given": answers_given(class, part),
        })
    };
    let question = |it: &Question| {
        json!({
            "id": it.id, "kind": it.kind, "text": it.text, "count": it.students.len(), "suggested": it.suggested,
            "parts": it.parts.iter().map(part).collect::<Vec<_>>(),
        })
    };
    class.dir.questions.iter().map(question).collect()
}
