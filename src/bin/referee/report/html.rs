//! Self-contained pages: one for each student, and one for the class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, HtmlEscape, UndefinedBehavior};
use serde::Serialize;
use serde_json::json;

use super::attention::Attention;
use super::concerns::Topic;
use super::row::{Row, RowStatus, SharedFault};
use super::{gradebook, items};
use crate::points::Points;
use crate::record::Record;
use crate::{files, visible};

const BARS: usize = 10;
/// The class page names this many students for one fault, and lists this many faults and concerns of a kind.
const MOST_LISTED: usize = 100;
/// A student's page leaves out a file that is larger.
const LARGEST_SOURCE: usize = 200 << 10;

pub struct Pages(Environment<'static>);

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

/// A file as HTML, with a link to each finding under its line. A template's loop would take far longer.
fn listing(number: usize, file: &str, text: &str, items: &[items::Item<'_>]) -> String {
    let mut remarks: BTreeMap<usize, String> = BTreeMap::new();
    for (item, place) in items.iter().zip(1..) {
        for location in item.locations().filter(|location| location.file == file) {
            let said = if location.detail.is_empty() { &item.first().finding.message } else { &location.detail };
            *remarks.entry(location.line).or_default() +=
                &format!("<a href=\"#finding-{place}\">{place}. {}</a>", HtmlEscape(said));
        }
    }
    let escaped = HtmlEscape(&text.replace('\t', "    ")).to_string();
    let mut html = String::with_capacity(2 * text.len());
    for (line, at) in escaped.lines().zip(1..) {
        let remark = remarks.get(&at);
        match remark {
            Some(_) => html += &format!("<li id=\"line-{number}-{at}\" class=\"found\"><code>"),
            None => html += "<li><code>",
        }
        html += line;
        html += "</code>";
        html += remark.map_or("", String::as_str);
        html += "</li>";
    }
    html
}

fn item_context(item: &items::Item<'_>) -> serde_json::Value {
    json!({
        "title": item.title(), "lost": item.lost(), "messages": item.messages(), "rule": item.rule(),
        "kind": item.first().kind, "finding": item.first().finding,
    })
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

/// The students who share one fault.
#[derive(Serialize)]
struct FaultGroup<'a> {
    fault: &'a SharedFault,
    /// The first of them.
    students: Vec<Named<'a>>,
    count: usize,
    lost: Points,
}

#[derive(Serialize)]
struct Named<'a> {
    id: &'a str,
    name: &'a str,
}

/// The fault that costs the class most comes first.
fn fault_groups(rows: &[Row]) -> Vec<FaultGroup<'_>> {
    let mut by_fault = BTreeMap::new();
    for row in rows {
        for (fault, lost) in &row.faults {
            let empty = FaultGroup { fault, students: Vec::new(), count: 0, lost: Points::ZERO };
            let group = by_fault.entry(fault).or_insert(empty);
            group.count += 1;
            group.lost = group.lost + *lost;
            if group.students.len() < MOST_LISTED {
                group.students.push(Named { id: &row.id, name: &row.name });
            }
        }
    }
    let mut groups: Vec<_> = by_fault.into_values().collect();
    groups.sort_by_key(|group| Reverse((group.lost, group.count)));
    groups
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

impl Pages {
    pub fn new() -> Result<Self> {
        let mut pages = Environment::new();
        pages.set_undefined_behavior(UndefinedBehavior::Chainable);
        pages.add_template("layout.html", include_str!("pages/layout.html"))?;
        pages.add_template("student.html", include_str!("pages/student.html"))?;
        pages.add_template("class.html", include_str!("pages/class.html"))?;
        pages.add_global("style", Value::from_safe_string(include_str!("pages/style.css").to_owned()));
        pages.add_global("script", Value::from_safe_string(include_str!("pages/class.js").to_owned()));
        pages.add_filter("points", |points: f64| ((points * 100.0).round() / 100.0).to_string());
        pages.add_filter("link", |id: &str| link(id));
        Ok(Self(pages))
    }

    fn render(&self, template: &str, context: &serde_json::Value) -> Result<String> {
        Ok(visible::harmless(&self.0.get_template(template)?.render(Value::from(Serde(context)))?) + "\n")
    }

    /// `record` is already as the student may see it.
    pub fn student(&self, record: &Record) -> Result<String> {
        let found = items::of(record);
        let items: Vec<_> = found.iter().map(item_context).collect();
        let mut numbers = BTreeMap::new();
        let mut files = Vec::new();
        for (file, text) in record.sources.iter().filter(|(_, text)| text.len() <= LARGEST_SOURCE && !text.is_empty()) {
            let number = files.len() + 1;
            numbers.insert(file, number);
            files.push(json!({ "name": file, "html": listing(number, file, text, &found) }));
        }
        let context = json!({
            "record": {
                "submission": record.submission, "assignment": record.assignment, "student": record.student,
                "score": record.score, "error": record.error, "sections": record.sections, "manual": record.manual,
                "adjustments": record.adjustments, "comments": record.comments, "repairs": record.repairs, "notes": record.notes,
            },
            "out_of": record.marked_out_of(), "is_pending": record.is_pending(),
            "verdict": items::verdict(record, items.len()), "items": items,
            "withheld": record.withheld.map(|withheld| withheld.to_string()),
            "files": files, "numbers": numbers,
        });
        self.render("student.html", &context)
    }

    pub fn class(
        &self,
        heading: &Heading<'_>,
        rows: &[Row],
        strangers: &[String],
        attention: &Attention,
        questions: &[crate::questions::Question],
    ) -> Result<String> {
        let mut scores: Vec<f64> = rows.iter().filter_map(|row| row.score).map(f64::from).collect();
        scores.sort_by(f64::total_cmp);
        let groups = fault_groups(rows);
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let context = json!({
            "questions": questions, "disputes": attention.disputes, "topics": topics(attention),
            "pending": count(RowStatus::Pending), "manual": gradebook::manual_names(rows),
            "unlisted": groups.len().saturating_sub(MOST_LISTED),
            "assignment": heading.assignment, "max_score": heading.max_score, "shard": heading.shard,
            "marked": scores.len(), "median": median(&scores), "mean": scores.iter().sum::<f64>() / scores.len().max(1) as f64,
            "late": count(RowStatus::Late), "missing": count(RowStatus::Missing), "failed": count(RowStatus::GraderError),
            "bars": histogram(&scores, heading.max_score),
            "groups": groups[..groups.len().min(MOST_LISTED)],
            "sections": gradebook::section_ids(rows), "rows": rows, "strangers": strangers,
        });
        self.render("class.html", &context)
    }
}
