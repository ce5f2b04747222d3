//! The text that a program's source holds in quotes, in any language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::building::{LIKE_C, QUOTED, Quoting};
use crate::files::extension;
use crate::languages::PROGRAM_LANGUAGES;
use crate::text::pattern;

/// The text in a program's source. A kit stores the part of it that the solution's runs print.
#[derive(Default, Serialize, Deserialize)]
pub struct Literals {
    #[serde(rename = "wording")]
    pub pieces: Vec<String>,
    /// Those that it prints just before it reads.
    #[serde(default)]
    pub prompts: Vec<String>,
}

impl Literals {
    /// `sources` are its files' names and texts.
    pub fn of(sources: &[(&str, &str)]) -> Self {
        let all = |read: fn(&str, &str) -> Vec<String>| sources.iter().flat_map(|it| read(it.0, it.1)).collect();
        Self { pieces: all(pieces), prompts: all(prompts) }
    }
}

fn quoting(file: &str) -> &'static Quoting {
    let mut all = PROGRAM_LANGUAGES.iter().map(|language| language.about());
    all.find(|it| (it.is_needed_for)(file)).map_or(&LIKE_C, |it| it.quoting)
}

/// Each literal: where it stands with its quotes, and its text.
pub fn literals<'a>(file: &str, source: &'a str) -> Vec<(Range<usize>, &'a str)> {
    static SHELL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r#"\$#|#.*|{QUOTED}|echo +(?:-\w +)?([^-"';|&\n][^"';|&\n]*)"#)));
    let syntax = if extension(file) == "sh" { &SHELL } else { &quoting(file).literal };
    let literal = |found: Captures<'a>| Some((found.get(0)?.range(), found.iter().skip(1).flatten().next()?.as_str()));
    syntax.captures_iter(source).filter_map(literal).collect()
}

/// What lies between the newlines and the placeholders of a literal.
fn stretches(literal: &str) -> impl Iterator<Item = String> {
    static BREAK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\n|\\[nrt]|%[-+#0-9.*]*[hlLz]*[a-zA-Z]|\$?\{[^{}]*\}|\$\w+"));
    let written = BREAK.split(literal).filter(|piece| !piece.trim().is_empty());
    written.map(|piece| piece.replace("\\\"", "\"").replace("\\'", "'").replace("%%", "%"))
}

/// Each stretch of a literal that is printed as it stands.
fn pieces(file: &str, source: &str) -> Vec<String> {
    literals(file, source).into_iter().flat_map(|(_, literal)| stretches(literal)).collect()
}

/// The text of each statement that prints and is followed by a read, with a placeholder between its literals.
fn printed_before_reads(file: &str, source: &str) -> Vec<String> {
    static IN_INPUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\binput\s*\([^()]*(\([^()]*\)[^()]*)*$"));
    static PRINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(f?print\w*|cout|puts|write|input)\b"));
    let Quoting { statement_end, before_read, .. } = quoting(file);
    let mut prompts = Vec::new();
    let mut statement = String::new();
    let mut previous_end = 0;
    for (span, literal) in literals(file, source) {
        // A literal in the condition before a call is not printed by it.
        let between = &source[previous_end..span.start];
        if between.contains(*statement_end) || PRINTS.is_match(between) {
            statement.clear();
        }
        previous_end = span.end;
        statement += &format!("{{}}{literal}");
        let line = source[..span.start].rsplit('\n').next().unwrap_or_default();
        let after = &source[span.end..];
        let is_argument = after.starts_with(')') && IN_INPUT.is_match(line);
        if is_argument || before_read.is_match(after) {
            prompts.push(statement.clone());
        }
    }
    prompts
}

/// The stretches of the prompts. Only the last clause of one counts, since `Too high, try again: ` holds an answer.
fn prompts(file: &str, source: &str) -> Vec<String> {
    static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\n|[.!,;] | - "));
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)invalid|error|wrong"));
    let mut prompts = Vec::new();
    for text in printed_before_reads(file, source) {
        let clause = CLAUSE_END.split(&text).filter(|clause| !clause.trim().is_empty()).last().unwrap_or_default();
        if clause.trim_end_matches([' ', '\t', '$', '£', '€', '#']).ends_with([':', '?', '>', '='])
            && !COMPLAINT.is_match(clause)
        {
            prompts.extend(stretches(clause).filter(|piece| piece.contains(char::is_alphanumeric)));
        }
    }
    prompts
}

#[cfg(test)]
mod tests {
    use super::{pieces, prompts};

    #[test]
    fn comments_and_placeholders_are_not_text() {
        assert_eq!(pieces("a.c", "/* \"no\" */ printf(\"Sum: %5.2lf m\\n\"); // it's 'x'"), ["Sum: ", " m"]);
        assert_eq!(pieces("a.py", "print(a // b, f'{a} is \"odd\"') # 'no'"), [" is \"odd\""]);
        assert_eq!(pieces("run.sh", "test $# = 1; echo Total $n; echo 'a b'"), ["Total ", "a b"]);
    }

    #[test]
    fn a_prompt_is_what_is_printed_just_before_a_read() {
        for (file, source, wanted) in [
            ("a.c", r#"printf("Sum: %d\n", s); scanf("%d", &n); printf("Mean: ");"#, &[][..]),
            ("a.c", r#"printf("Score %d: ", i); scanf("%d", &n);"#, &["Score "]),
            ("a.c", r#"printf("Too high, again: "); fflush(stdout); if (scanf("%d", &n)) {}"#, &["again: "]),
            ("a.cpp", r#"cout << "Item " << i << " (kg): " << flush; cin >> kg;"#, &["Item ", " (kg): "]),
            ("A.java", r#"System.out.println("Age?"); int age = in.nextInt();"#, &["Age?"]),
            ("A.java", r#"out.print("Amount: $"); double a = parseDouble(in.nextLine());"#, &["Amount: $"]),
            ("A.java", r#"out.println("1. Add\n2. Quit"); out.print("Pick: "); s = in.nextLine();"#, &["Pick: "]),
            ("A.java", r#"if (s.equals("2")) { out.print("Sum: "); s = in.nextLine(); }"#, &["Sum: "]),
            ("a.py", "print('Total:', t)\nn = int(input('Row ' + str(i) + ': '))", &["Row "]),
            ("a.py", "print('Name:', end=' ')\nname = input()", &["Name:"]),
        ] {
            assert_eq!(prompts(file, source), wanted, "{source}");
        }
    }
}
