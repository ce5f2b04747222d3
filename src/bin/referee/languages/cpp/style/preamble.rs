//! Whether the comment at the top of a file gives a name, a date and a description, however it is laid out.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

const MONTH: &str = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,2}|\w*(?:ary|ber|ust))\.?";
/// Capitalised words that are common in preambles and are nobody's name.
const NOT_NAMES: &str = "project assignment homework lab class header source file implementation definition definitions \
                         declaration declarations interface college university course section spring fall summer winter \
                         todo the this your name author date description of for";

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let numeric = r"\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|\d{1,2}/\d{1,4}";
    let day = r"\d{1,2}(?:st|nd|rd|th)?";
    pattern(&format!(
        r"(?i)\b(?:{numeric}|{MONTH}[ ,-]*(?:{day}[ ,-]+)?\d{{1,4}}(?:st|nd|rd|th)?|{day}[ -]+(?:of )?{MONTH}[ ,-]*\d{{2,4}})\b"
    ))
});
static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\S+\.(?:[ch]pp|[ch]xx|cc|hh?)\b:?"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:^|\s)(?:[@\\](\w+)\s*:?|((?:(?:file|student|your|full|project|course|class) )?[a-z()]+)\s*:(?:\s|$|\b))|^(author|name|date|description)\s*(?:[-=]|\s|$)|\b(by)\s",
    )
});

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Name,
    Date,
    Description,
    Other,
    None,
}

fn label(written: &str) -> Label {
    let written = written.to_lowercase();
    let is = |words: &str| {
        let word = written.rsplit(' ').next().unwrap_or("").trim_end_matches("(s)");
        words.split(' ').any(|known| strsim::damerau_levenshtein(word, known) <= (known.len() + 1) / 4)
    };
    if ["file", "project", "course", "class"].iter().any(|other| written.starts_with(other)) {
        Label::Other
    } else if is("author authors name student programmer by creator") {
        Label::Name
    } else if is("date created modified updated") {
        Label::Date
    } else if is("description desc brief purpose summary about overview details") {
        Label::Description
    } else {
        Label::Other
    }
}

/// The pieces of a line, each with the label before it.
fn pieces(line: &str) -> Vec<(Label, &str)> {
    let mut pieces = Vec::new();
    let mut current = Label::None;
    let mut start = 0;
    for found in LABEL.captures_iter(line) {
        let whole = found.get_match();
        let word = found.iter().skip(1).flatten().next().map_or("", |word| word.as_str());
        let is_prose = word.eq_ignore_ascii_case("by")
            && line[..whole.start()].split_whitespace().count() > 1
            && !line[..whole.start()].contains(|symbol: char| symbol.is_ascii_digit());
        if is_prose || (whole.start() > 0 && label(word) == Label::Other && !whole.as_str().contains('@')) {
            continue;
        }
        pieces.push((current, &line[start..whole.start()]));
        (current, start) = (label(word), whole.end());
    }
    pieces.push((current, &line[start..]));
    pieces
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect()
}

/// `fixed` are the assignment's class names, in lower case.
fn could_be_name(text: &str, fixed: &str, must_be_capitalised: bool) -> bool {
    let words = words(text);
    let fits = |word: &&str| {
        let lower = word.trim_matches(|symbol: char| !symbol.is_alphanumeric()).to_lowercase();
        let is_particle = matches!(*word, "de" | "del" | "la" | "van" | "von" | "der" | "da" | "bin" | "al");
        !word.contains(|symbol: char| symbol.is_ascii_digit())
            && NOT_NAMES.split_whitespace().chain(fixed.split(' ')).all(|common| common != lower)
            && (!must_be_capitalised || is_particle || !word.starts_with(char::is_lowercase))
    };
    (1..=if must_be_capitalised { 4 } else { 2 }).contains(&words.len()) && words.iter().all(fits)
}

/// Which of the three parts the lines lack.
pub fn missing_parts(lines: &[&str], class_names: &str) -> Vec<&'static str> {
    let mut name = false;
    let mut date = false;
    let mut description = false;
    let mut awaited = Label::None;
    let mut has_blank_name = false;
    for line in lines {
        date |= DATE.is_match(line);
        let line = FILE.replace_all(line, "").into_owned();
        for (label, value) in pieces(line.trim()) {
            let undated = DATE.replace_all(value, ",");
            if words(value).is_empty() {
                has_blank_name |= label == Label::Name;
                awaited = if label == Label::None { awaited } else { label };
                continue;
            }
            // A label with nothing after it may have its value on the next line.
            let continues =
                label == Label::None && (awaited != Label::Name || could_be_name(&undated, class_names, false));
            match if continues { awaited } else { label } {
                Label::Name => {
                    name |= undated.contains(char::is_alphabetic) && !undated.to_lowercase().contains("your name")
                }
                Label::Description => description |= undated.contains(char::is_alphabetic),
                Label::Date if !continues => date |= value.contains(|symbol: char| symbol.is_ascii_digit()),
                Label::Other if !continues => {
                    description |=
                        words(&undated).len() >= 4 && !undated.contains(|symbol: char| symbol.is_ascii_digit())
                }
                _ => {
                    for part in undated.split([',', ';', '|', '(']).flat_map(|part| part.split(" - ")) {
                        let is_plain_name = could_be_name(part, class_names, false)
                            && words(part).len() == 2
                            && part.trim() == line.trim();
                        let is_name =
                            !name && !has_blank_name && (could_be_name(part, class_names, true) || is_plain_name);
                        let is_prose =
                            words(part).iter().filter(|word| word.contains(char::is_alphabetic)).count() >= 2;
                        name |= is_name;
                        description |= !is_name && is_prose && !matches!(words(part)[..], [_, "on" | "by"]);
                    }
                }
            }
            awaited = Label::None;
        }
    }
    [("a name", name), ("a date", date), ("a description", description)]
        .into_iter()
        .filter(|(_, found)| !found)
        .map(|(part, _)| part)
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn preambles_are_read_as_people_write_them() {
        let cases: [(&str, &[&str]); 17] = [
            ("Author: Pat Example\nDate: 2/14/25\nDescription: A rook.", &[]),
            ("@Name: pat\n@Date: 02/14/2025\n@brief rooks", &[]),
            ("@file Rook.cpp\n@author Pat\n@date 2025-02-11\n@brief Rooks", &[]),
            ("Pat Example\nFeb 11 2025\nImplements the rook", &[]),
            ("pat example\n11th of February, 2025\nRook class implementation", &[]),
            ("Auther: Pat\nDtae: February 11, 2025\nDiscription:\n  The rook.", &[]),
            ("Pat Example, 2/14/25, declares the rook", &[]),
            ("Rook.hpp: a piece that castles\nCreated by Pat Example on 2/14/25.", &[]),
            ("Author: Pat  Date: 2/14/25  Purpose: rooks", &[]),
            ("Author:\nPat Example\nDate:\n2/14/25\nA piece that castles", &[]),
            ("Author:\nDate:\nDescription:", &["a name", "a date", "a description"]),
            ("Author:\nDate: 2/14/25\nImplements the Rook class", &["a name"]),
            ("File name: Rook.cpp\nCSCI 235\n2/14/25\nA rook, which is used by Pawn too", &["a name"]),
            ("Pat Example\nDate:\nA rook may castle 3 times", &["a date"]),
            ("Rook.cpp\nPat Example\n2/14/25", &["a description"]),
            ("Name: Pat Example\nDate: 2/14/25\nDescription:\nCourse: CSCI 235", &["a description"]),
            ("Rook.cpp\nCreated by Pat Example on 2/14/25.", &["a description"]),
        ];
        for (text, missing) in cases {
            assert_eq!(super::missing_parts(&text.lines().collect::<Vec<_>>(), "rook pawn"), missing, "{text}");
        }
    }
}
