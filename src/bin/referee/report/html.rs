//! Self-contained pages: one for each student, and one for the class.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, HtmlEscape, UndefinedBehavior};
use serde_json::json;

use super::attention::Attention;
use super::concerns::Topic;
use super::faults::Fault;
use super::row::{Row, RowStatus};
use super::{gradebook, items, listing, sharing};
use crate::points::Points;
use crate::record::{Record, RubricItem};
use crate::{files, visible};

const BARS: usize = 10;
/// The class page lists this many concerns of a kind.
const MOST_LISTED: usize = 100;
/// A student's page leaves out a file that is larger.
const LARGEST_SOURCE: usize = 200 << 10;

/// The marking page shares these with the pages here.
pub const STYLE: &str = include_str!("pages/style.css");
pub const FILTER: &str = include_str!("pages/filter.js");

const TEMPLATES: [(&str, &str); 5] = [
    ("layout.html", include_str!("pages/layout.html")),
    ("student.html", include_str!("pages/student.html")),
    ("class.html", include_str!("pages/class.html")),
    ("similar.html", include_str!("pages/similar.html")),
    ("pair.html", include_str!("pages/pair.html")),
];

/// What the class page says above its rows.
pub struct Heading<'a> {
    pub assignment: &'a str,
    pub max_score: Points,
    /// Such as `2 of 4`, if the page covers only part of the class.
    pub shard: Option<String>,
}

pub fn escaped(text: &str) -> String {
    HtmlEscape(&visible::harmless(text)).to_string()
}

/// A student's own page, from the class page.
fn link(id: &str) -> String {
    let name = files::safe_name(id);
    let encoded = name
        .bytes()
        .map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") });
    format!("feedback/{}.html", encoded.collect::<String>())
}

/// What a page shows of one finding.
pub fn item_context(item: &items::Item<'_>) -> serde_json::Value {
    json!({
        "title": item.title(), "lost": item.lost(), "messages": item.messages(), "rule": item.rule(),
        "kind": item.first().kind, "finding": item.first().finding, "comments": item.comments().collect::<Vec<_>>(),
    })
}

/// The class page is one file, so its script holds the module that it imports.
fn class_script() -> String {
    let own = include_str!("pages/class.js").lines().filter(|line| !line.starts_with("import "));
    FILTER.lines().chain(own).flat_map(|line| [line, "\n"]).collect()
}

fn median(sorted: &[f64]) -> Option<f64> {
    let last = sorted.len().checked_sub(1)?;
    Some((sorted[last / 2] + sorted[last.div_ceil(2)]) / 2.0)
}

fn histogram(scores: &[f64], max_score: Points) -> Vec<serde_json::Value> {
    let most = f64::from(max_score).max(0.01);
    let mut counts = [0_usize; BARS];
    for score in scores {
        counts[((score * BARS as f64 / most) as usize).min(BARS - 1)] += 1;
    }
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    let mut bars = Vec::new();
    for (index, count) in counts.into_iter().enumerate() {
        let from = most * index as f64 / BARS as f64;
        bars.push(json!({ "from": from, "count": count, "height": 100 * count / tallest }));
    }
    bars
}

/// A card for each fault that still costs somebody something, and a line for each student with the numbers of theirs.
fn cards_and_lines(rows: &[Row]) -> (Vec<serde_json::Value>, Vec<serde_json::Value>) {
    let mut groups = sharing::groups(rows);
    groups.retain(|it| {
        it.students.iter().flat_map(|row| &row.faults).any(|own| own.key == it.fault.key && !own.is_forgiven)
    });
    let numbers: HashMap<&String, usize> = groups.iter().map(|group| &group.fault.key).zip(1..).collect();
    let card = |group: &sharing::Group<'_>| {
        let Fault { title, message, call, example, .. } = group.fault;
        json!({
            "title": title, "message": message, "call": call, "example": example,
            "count": group.students.len(), "lost": group.lost,
        })
    };
    let line = |row: &Row| {
        let cards: Vec<_> = row.faults.iter().filter_map(|fault| Some(numbers.get(&fault.key)?.to_string())).collect();
        json!({
            "id": row.id, "name": row.name, "status": row.status.name(), "score": row.score,
            "sections": row.sections, "manual": row.manual, "cards": cards.join(" "),
        })
    };
    (groups.iter().map(card).collect(), rows.iter().map(line).collect())
}

/// The concerns by their kind. Answers that most of the class disputes have a section of their own.
fn topics(attention: &Attention) -> Vec<serde_json::Value> {
    let mut topics = Vec::new();
    for all in attention.concerns.chunk_by(|one, other| one.topic == other.topic) {
        if all[0].topic != Topic::Outvoted {
            let listed = &all[..all.len().min(MOST_LISTED)];
            topics.push(json!({ "title": all[0].topic, "count": all.len(), "concerns": listed }));
        }
    }
    topics
}

fn environment() -> Environment<'static> {
    let mut pages = Environment::new();
    pages.set_undefined_behavior(UndefinedBehavior::Chainable);
    for (name, template) in TEMPLATES {
        pages.add_template(name, template).expect("the template is a valid constant");
    }
    pages.add_global("style", Value::from_safe_string(STYLE.to_owned()));
    pages.add_global("similar_style", Value::from_safe_string(include_str!("pages/similar.css").to_owned()));
    pages.add_global("script", Value::from_safe_string(class_script()));
    pages.add_filter("points", |points: f64| ((points * 100.0).round() / 100.0).to_string());
    pages.add_filter("link", |id: &str| link(id));
    pages
}

pub(super) fn render(template: &str, context: &serde_json::Value) -> Result<String> {
    static PAGES: LazyLock<Environment<'_>> = LazyLock::new(environment);
    Ok(visible::harmless(&PAGES.get_template(template)?.render(Value::from(Serde(context)))?) + "\n")
}

/// `record` is already as the student may see it.
pub fn student(record: &Record) -> Result<String> {
    let found = items::of(record);
    let items: Vec<_> = found.iter().map(item_context).collect();
    let mut numbers = BTreeMap::new();
    let mut files = Vec::new();
    for (file, text) in record.sources.iter().filter(|(_, text)| text.len() <= LARGEST_SOURCE && !text.is_empty()) {
        let number = files.len() + 1;
        numbers.insert(file, number);
        files.push(json!({ "name": file, "html": listing::html(number, file, text, &found, &record.line_comments) }));
    }
    let comments: Vec<_> = record.comments.iter().cloned().chain(record.comments_on_faults(false)).collect();
    let on_lines: Vec<_> =
        record.line_comments.iter().map(|it| json!({ "comment": it, "sentence": it.sentence() })).collect();
    let context = json!({
        "comments": comments, "on_lines": on_lines,
        "rubric_items": record.rubric_items.iter().map(RubricItem::sentence).collect::<Vec<_>>(),
        "record": {
            "submission": record.submission, "assignment": record.assignment, "student": record.student,
            "score": record.score, "error": record.error, "sections": record.sections, "manual": record.manual,
            "adjustments": record.adjustments, "repairs": record.repairs, "notes": record.notes,
        },
        "out_of": record.marked_out_of(), "is_pending": record.is_pending(),
        "verdict": items::verdict(record, items.len()), "items": items,
        "withheld": record.withheld.map(|withheld| withheld.to_string()),
        "files": files, "numbers": numbers,
    });
    render("student.html", &context)
}

pub fn class(
    heading: &Heading<'_>,
    rows: &[Row],
    strangers: &[String],
    attention: &Attention,
    questions: &[crate::questions::Question],
) -> Result<String> {
    let mut scores: Vec<f64> = rows.iter().filter_map(|row| row.score).map(f64::from).collect();
    scores.sort_by(f64::total_cmp);
    let (cards, lines) = cards_and_lines(rows);
    let count = |status| rows.iter().filter(|row| row.status == status).count();
    let context = json!({
        "questions": questions, "disputes": attention.disputes, "topics": topics(attention),
        "pending": count(RowStatus::Pending), "manual": gradebook::manual_names(rows),
        "assignment": heading.assignment, "max_score": heading.max_score, "shard": heading.shard,
        "marked": scores.len(), "median": median(&scores), "mean": scores.iter().sum::<f64>() / scores.len().max(1) as f64,
        "late": count(RowStatus::Late), "missing": count(RowStatus::Missing), "failed": count(RowStatus::GraderError),
        "bars": histogram(&scores, heading.max_score),
        "sections": gradebook::section_ids(rows), "cards": cards, "rows": lines, "strangers": strangers,
    });
    render("class.html", &context)
}
