//! Self-contained pages: one for each student, and one for the class.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, HtmlEscape, UndefinedBehavior};
use serde_json::json;

use super::attention::{Attention, Topic};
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
    let mut html = String::with_capacity(2 * text.len());
    for (line, at) in text.replace('\t', "    ").lines().zip(1..) {
        let remark = remarks.get(&at);
        match remark {
            Some(_) => html += &format!("<li id=\"line-{number}-{at}\" class=\"found\"><code>"),
            None => html += "<li><code>",
        }
        let _ = write!(html, "{}", HtmlEscape(line));
        html += "</code>";
        html += remark.map_or("", String::as_str);
        html += "</li>";
    }
    html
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
        let item = |item: &items::Item<'_>| {
            let check = item.first();
            json!({ "title": item.title(), "lost": item.lost(), "messages": item.messages(), "kind": check.kind, "finding": check.finding, "rule": item.rule() })
        };
        let found = items::of(record);
        let items: Vec<_> = found.iter().map(item).collect();
        let sources: Vec<_> =
            record.sources.iter().filter(|(_, text)| text.len() <= LARGEST_SOURCE && !text.is_empty()).collect();
        let numbers: BTreeMap<_, _> = sources.iter().map(|(file, _)| file).zip(1..).collect();
        let file = |((file, text), number): (&(&String, &String), usize)| json!({ "name": file, "html": listing(number, file, text, &found) });
        let context = json!({
            "record": {
                "submission": record.submission, "assignment": record.assignment, "student": record.student,
                "score": record.score, "error": record.error, "sections": record.sections, "manual": record.manual,
                "adjustments": record.adjustments, "comments": record.comments, "repairs": record.repairs, "notes": record.notes,
            },
            "out_of": record.marked_out_of(), "is_pending": record.pending().next().is_some(),
            "verdict": items::verdict(record, items.len()), "items": items,
            "withheld": record.withheld.map(|withheld| withheld.to_string()),
            "files": sources.iter().zip(1..).map(file).collect::<Vec<_>>(), "numbers": numbers,
        });
        self.render("student.html", &context)
    }

    pub fn class(
        &self,
        heading: &Heading<'_>,
        rows: &[Row],
        strangers: &[String],
        attention: &Attention,
    ) -> Result<String> {
        let most = f64::from(heading.max_score).max(0.01);
        let mut scores: Vec<f64> = rows.iter().filter_map(|row| row.score).map(f64::from).collect();
        scores.sort_by(f64::total_cmp);
        let mut counts = [0_usize; BARS];
        scores.iter().for_each(|score| counts[((score * BARS as f64 / most) as usize).min(BARS - 1)] += 1);
        let tallest = counts.into_iter().max().unwrap_or(0).max(1);
        let bar = |(index, count): (usize, usize)| json!({ "from": most * index as f64 / BARS as f64, "count": count, "height": 100 * count / tallest });
        let mut sharing: BTreeMap<&SharedFault, Vec<(&Row, Points)>> = BTreeMap::new();
        rows.iter().for_each(|row| {
            row.faults.iter().for_each(|(fault, lost)| sharing.entry(fault).or_default().push((row, *lost)))
        });
        let mut sharing: Vec<_> = sharing.into_iter().collect();
        let lost = |students: &[(&Row, Points)]| students.iter().map(|(_, lost)| *lost).sum::<Points>();
        sharing.sort_by_key(|(_, students)| std::cmp::Reverse((lost(students), students.len())));
        let group = |(fault, students): &(&SharedFault, Vec<(&Row, Points)>)| {
            let names: Vec<_> =
                students.iter().take(MOST_LISTED).map(|(row, _)| json!({ "id": row.id, "name": row.name })).collect();
            json!({ "fault": fault, "students": names, "count": students.len(), "lost": lost(students) })
        };
        let middle =
            |scores: &[f64]| Some((scores.get(scores.len().checked_sub(1)? / 2)? + scores[scores.len() / 2]) / 2.0);
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let topics = attention
            .concerns
            .chunk_by(|one, other| one.topic == other.topic)
            .filter(|it| it[0].topic != Topic::Outvoted);
        let topics = topics.map(
            |all| json!({ "title": all[0].topic, "count": all.len(), "concerns": all[..all.len().min(MOST_LISTED)] }),
        );
        let context = json!({
            "disputes": attention.disputes, "topics": topics.collect::<Vec<_>>(),
            "pending": count(RowStatus::Pending), "manual": gradebook::manual_names(rows),
            "unlisted": sharing.len().saturating_sub(MOST_LISTED),
            "assignment": heading.assignment, "max_score": heading.max_score, "shard": heading.shard,
            "marked": scores.len(), "median": middle(&scores), "mean": scores.iter().sum::<f64>() / scores.len().max(1) as f64,
            "late": count(RowStatus::Late), "missing": count(RowStatus::Missing), "failed": count(RowStatus::GraderError),
            "bars": counts.into_iter().enumerate().map(bar).collect::<Vec<_>>(),
            "groups": sharing.iter().take(MOST_LISTED).map(group).collect::<Vec<_>>(),
            "sections": gradebook::section_ids(rows), "rows": rows, "strangers": strangers,
        });
        self.render("class.html", &context)
    }
}
