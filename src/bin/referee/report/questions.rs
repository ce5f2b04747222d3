//! Questions, as the instructor reads them in a terminal.

use crate::questions::{Kind, Part, Question};
use crate::text::some_of;
use crate::visible::clipped;

const WIDTH: usize = 80;
const INDENT: &str = "    ";
/// Further parts are only named.
const MOST_PARTS: usize = 3;
const LONGEST_COMMENT: usize = 200;

fn labelled(label: &str, text: &str) -> String {
    let line = |(index, line): (usize, &str)| format!("{INDENT}{:11}{line}\n", if index == 0 { label } else { "" });
    text.lines().enumerate().map(line).collect()
}

fn part(part: &Part, is_alone: bool) -> String {
    let comment = part.comment.as_ref().map(|it| {
        textwrap::fill(&clipped(&it.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_COMMENT), WIDTH - 15)
    });
    let lines = [
        ("part:", Some(part.id.clone()).filter(|_| !is_alone)),
        ("try:", part.example.clone()),
        ("solution:", part.solution.clone()),
        ("student:", part.student.clone()),
        ("cause:", part.cause.clone()),
        ("comment:", comment),
        ("decides:", Some(some_of(&part.students))),
        ("suggested:", part.suggested.map(|answer| answer.name().to_owned())),
    ];
    lines.into_iter().filter_map(|(label, text)| Some(labelled(label, &text?))).collect()
}

pub fn question(number: usize, question: &Question) -> String {
    let first = format!("{:4}", format!("{number}."));
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(&first)
        .subsequent_indent(INDENT)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut parts: Vec<String> =
        question.parts.iter().take(MOST_PARTS).map(|it| part(it, question.parts.len() == 1)).collect();
    if question.parts.len() > MOST_PARTS {
        parts.push(question.parts[MOST_PARTS..].iter().map(|it| labelled("part:", &it.id)).collect());
    }
    if question.kind == Kind::Answer {
        parts.push(labelled("or:", "If many answers are right, derive again with --checker FILE."));
    }
    format!("{}\n{}", textwrap::fill(&format!("{} [{}]", question.text, question.id), options), parts.join("\n"))
}

/// `assignment` is what `-a` takes.
pub fn list(questions: &[Question], assignment: &str) -> String {
    let Some(first) = questions.first() else { return "No question is open.\n".to_owned() };
    let all: String = questions.iter().zip(1..).map(|(it, number)| question(number, it) + "\n").collect();
    format!(
        "{all}`required` means that it counts, and `free` that it does not. Answer like this:\n{INDENT}referee answer -a {} {}=required\n",
        shell_words::quote(assignment),
        first.id
    )
}
