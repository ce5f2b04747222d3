//! A student's file as HTML, with each finding and comment under its line. A template's loop would take far longer.

use std::collections::BTreeMap;

use minijinja::HtmlEscape;

use super::items::Item;
use crate::record::LineComment;

#[derive(Default)]
struct Remarks {
    html: String,
    /// The fault is in this very line.
    is_at_fault: bool,
}

fn remarks(file: &str, items: &[Item<'_>], comments: &[LineComment]) -> BTreeMap<usize, Remarks> {
    let mut all: BTreeMap<usize, Remarks> = BTreeMap::new();
    for (item, number) in items.iter().zip(1..) {
        for place in item.locations().filter(|place| place.file == file) {
            let remarks = all.entry(place.line).or_default();
            let class = if item.is_shown_at(place) { "remark here" } else { "remark" };
            let said = item.remark_at(place);
            remarks.is_at_fault |= item.is_shown_at(place);
            remarks.html +=
                &format!("<a class=\"{class}\" href=\"#finding-{number}\">{number}. {}</a>", HtmlEscape(&said));
        }
    }
    for comment in comments.iter().filter(|comment| comment.file == file) {
        let Some(line) = comment.line else { continue };
        all.entry(line).or_default().html +=
            &format!("<p class=\"remark comment\"><b>Comment:</b> {}</p>", HtmlEscape(&comment.text));
    }
    all
}

/// `number` tells this file's lines from those of the page's other files.
pub fn html(number: usize, file: &str, text: &str, items: &[Item<'_>], comments: &[LineComment]) -> String {
    let remarks = remarks(file, items, comments);
    let escaped = HtmlEscape(&text.replace('\t', "    ")).to_string();
    let mut html = String::with_capacity(2 * text.len());
    for (line, at) in escaped.lines().zip(1..) {
        let remarks = remarks.get(&at);
        match remarks {
            Some(it) if it.is_at_fault => html += &format!("<li id=\"line-{number}-{at}\" class=\"found\">"),
            Some(_) => html += &format!("<li id=\"line-{number}-{at}\">"),
            None => html += "<li>",
        }
        match line.len() - line.trim_start_matches(' ').len() {
            0 => html += "<code>",
            indent => html += &format!("<code style=\"--indent:{indent}\">"),
        }
        html += line;
        html += "</code>";
        html += remarks.map_or("", |it| &it.html);
        html += "</li>";
    }
    html
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Points;
    use crate::record::{Check, Finding, Judgement, Kind, Location, Record};
    use crate::report::items;

    #[test]
    fn a_wrong_answer_paints_no_line_and_a_build_error_paints_its_own() {
        let failed = |kind, line| {
            let finding = Finding::new("is wrong").at([Location::new("a.py", line)]);
            Check::new(kind, "f", "f", Points::ZERO, Judgement::Failed(0.0, finding))
        };
        let record = Record { checks: vec![failed(Kind::Behaviour, 1), failed(Kind::Build, 2)], ..Record::default() };
        let html = html(1, "a.py", "def f():\n\treturn (\n", &items::of(&record), &[]);
        assert!(html.starts_with("<li id=\"line-1-1\"><code>def f():</code><a class=\"remark\" "), "{html}");
        assert!(html.contains("<li id=\"line-1-2\" class=\"found\"><code style=\"--indent:4\">"), "{html}");
    }
}
