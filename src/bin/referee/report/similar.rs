//! What the staff are shown of submissions that are alike. None of it is for a student.

use anyhow::Result;
use minijinja::HtmlEscape;
use serde::Serialize;
use serde_json::json;

use super::concerns::Answer;
use super::html::render;
use crate::similarity::{Comparison, Group, Mark, Marked, Pair};
use crate::visible;

pub const INDEX: &str = "index.html";
pub const TOO_SHORT: &str = "This task is too short to tell whether submissions are alike by chance.";
/// As many as similar.css has.
const COLOURS: usize = 6;

/// A wrong answer that both of a pair give, and hardly anyone else.
#[derive(Serialize)]
pub struct RareAnswer<'a> {
    #[serde(flatten)]
    pub answer: &'a Answer,
    /// How many submissions give it.
    pub count: usize,
}

pub fn percent(score: f64) -> String {
    format!("{:.0}%", (100.0 * score).floor())
}

fn compared(comparison: &Comparison<'_>) -> String {
    format!("{} submission{}", comparison.class_size, if comparison.class_size == 1 { "" } else { "s" })
}

/// The page of a pair, beside the index. Both count from 0.
fn page_name(group: usize, pair: usize) -> String {
    format!("pair-{}-{}.html", group + 1, pair + 1)
}

pub fn is_page_name(name: &str) -> bool {
    name.starts_with("pair-") && name.ends_with(".html")
}

/// The reason that attention.csv gives for one member of a group. `folder` holds the pages.
pub fn reason(comparison: &Comparison<'_>, group: usize, work: usize, folder: &str) -> String {
    let Group { members, pairs } = &comparison.groups[group];
    let place = pairs.iter().position(|pair| pair.a == work || pair.b == work).unwrap_or_default();
    let Pair { a, b, score, .. } = pairs[place];
    let nearest = comparison.id(if a == work { b } else { a });
    let among = if members.len() > 2 { format!(", in a group of {}", members.len()) } else { String::new() };
    format!("{} alike with {nearest}{among}; see {folder}/{}", percent(score), page_name(group, place))
}

pub fn text(comparison: &Comparison<'_>) -> String {
    let mut text = String::new();
    let id = |work: usize| comparison.id(work).replace('\n', "\\n");
    for (group, number) in comparison.groups.iter().zip(1..) {
        text += &format!("Group {number}, of {}:\n", group.members.len());
        for pair in &group.pairs {
            text += &format!("{:>6}  {} and {}\n", percent(pair.score), id(pair.a), id(pair.b));
        }
    }
    text += &format!("Compared {}. ", compared(comparison));
    text += match comparison.groups.len() {
        0 => "No pair stands out from the class.\n",
        _ => "Work may be alike for good reasons, so read it before you judge.\n",
    };
    if comparison.is_too_short {
        text += &format!("{TOO_SHORT}\n");
    }
    visible::harmless(&text)
}

/// A file as the items of a list. Each passage begins with a link to itself on the other side.
fn listing(file: &Marked<'_>, side: usize) -> String {
    let mut html = "<li><code>".to_owned();
    let mut add = |text: &str, opening: &str, closing: &str, link: &str| {
        html += link;
        for (number, line) in text.split('\n').enumerate() {
            let line = line.replace('\t', "    ");
            let code = if number == 0 { &line } else { line.trim_start() };
            html += if number == 0 { "" } else { "</code></li><li><code>" };
            html += &line[..line.len() - code.len()];
            if !code.is_empty() {
                html += &format!("{opening}{}{closing}", HtmlEscape(code));
            }
        }
    };
    let mut done = 0;
    for (span, mark) in &file.marks {
        add(&file.text[done..span.start], "", "", "");
        let text = &file.text[span.clone()];
        match mark {
            Mark::Given => add(text, "<span class=\"given\">", "</span>", ""),
            Mark::Passage(number) => {
                let link = format!("<a id=\"s{side}-{number}\" href=\"#s{}-{number}\">{number}</a>", 1 - side);
                add(text, &format!("<mark class=\"c{}\">", number % COLOURS), "</mark>", &link);
            }
        }
        done = span.end;
    }
    add(file.text[done..].trim_end(), "", "", "");
    html + "</code></li>"
}

/// Gives `write` the name and the text of each page, the index last.
pub fn pages<'r>(
    comparison: &Comparison<'_>,
    rare_answers: impl Fn(&Pair) -> Vec<RareAnswer<'r>>,
    mut write: impl FnMut(&str, &str) -> Result<()>,
) -> Result<()> {
    let mut groups = Vec::new();
    for (group_place, group) in comparison.groups.iter().enumerate() {
        let mut pairs = Vec::new();
        for (place, pair) in group.pairs.iter().enumerate() {
            let page = page_name(group_place, place);
            let about = json!({
                "page": page, "a": comparison.id(pair.a), "b": comparison.id(pair.b), "score": percent(pair.score),
                "is_past": comparison.is_past(pair.b), "answers": rare_answers(pair),
            });
            let side = |(side, files): (usize, &Vec<Marked<'_>>)| -> Vec<_> {
                let is_shared = |file: &Marked<'_>| file.marks.iter().any(|(_, mark)| *mark != Mark::Given);
                let html = |file| is_shared(file).then(|| listing(file, side));
                files.iter().map(|file| json!({ "name": file.name, "html": html(file) })).collect()
            };
            let sides: Vec<_> = comparison.side_by_side(pair).iter().enumerate().map(side).collect();
            let context = json!({ "pair": about, "sides": sides, "class_size": comparison.class_size });
            write(&page, &render("pair.html", &context)?)?;
            pairs.push(about);
        }
        groups.push(json!({ "size": group.members.len(), "pairs": pairs }));
    }
    let context = json!({
        "groups": groups, "compared": compared(comparison),
        "usual": (comparison.usual > 0.0).then(|| percent(comparison.usual)),
        "too_short": comparison.is_too_short.then_some(TOO_SHORT),
    });
    write(INDEX, &render("similar.html", &context)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_is_marked_on_each_of_its_lines_and_code_stays_text() {
        let file = Marked { name: "a.c", text: "x <b>\n\ty; z\n", marks: vec![(2..9, Mark::Passage(7))] };
        let expected = "<li><code>x <a id=\"s0-7\" href=\"#s1-7\">7</a><mark class=\"c1\">&lt;b&gt;</mark></code></li>\
                        <li><code>    <mark class=\"c1\">y;</mark> z</code></li>";
        assert_eq!(listing(&file, 0), expected);
    }
}
