//! Takes a member's rule from the comment at its declaration.

use crate::languages::cpp::syntax::Span;
use crate::languages::cpp::syntax::lexer::{self, Kind};

/// A line of a comment without its marks. Its indentation after them is kept.
fn unmarked(line: &str) -> &str {
    let inner = line.trim_end().strip_suffix("*/").map_or(line, |rest| rest.trim_end_matches('*')).trim_end();
    if inner.trim_start().starts_with(['/', '*']) {
        inner.trim_start().trim_start_matches(['/', '*', '!'])
    } else {
        inner
    }
}

/// The comment just above the declaration at `span`, or else the one that ends its line.
pub fn description(source: &str, span: &Span) -> Option<String> {
    let tokens = lexer::tokens(source);
    let start = tokens.iter().position(|token| token.end() > span.start)?;
    let mut first = start;
    while first > 0 && tokens[first - 1].kind == Kind::Comment {
        let comment = &tokens[first - 1];
        let ends_a_line =
            first > 1 && tokens[first - 2].line == comment.line && tokens[first - 2].kind != Kind::Comment;
        let is_apart = first < start && comment.line + comment.text.lines().count() < tokens[first].line;
        if ends_a_line || is_apart {
            break;
        }
        first -= 1;
    }
    let mut comments = &tokens[first..start];
    let last = tokens.iter().rposition(|token| token.end() <= span.end)?;
    if comments.is_empty()
        && tokens.get(last + 1).is_some_and(|it| it.kind == Kind::Comment && it.line == tokens[last].line)
    {
        comments = &tokens[last + 1..=last + 1];
    }
    let lines: Vec<_> = comments.iter().flat_map(|comment| comment.text.lines()).map(unmarked).collect();
    let text = match &lines[..] {
        // The lines of a block are indented to stand under the text that follows its opening.
        [first, rest @ ..] if comments.len() == 1 => format!("{first}\n{}", textwrap::dedent(&rest.join("\n"))),
        _ => textwrap::dedent(&lines.join("\n")),
    };
    let text = text.replacen("@brief ", "", 1);
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_pop(source: &str) -> Option<String> {
        let start = source.find("int pop();").unwrap();
        description(source, &(start..start + "int pop();".len()))
    }

    #[test]
    fn a_comment_keeps_its_lines_and_their_indentation() {
        let source = "// A heading.\n\n/**\n * @brief Takes the top.\n *\n *   - or throws\n */\nint pop();";
        assert_eq!(of_pop(source).unwrap(), "Takes the top.\n\n  - or throws");
        assert_eq!(of_pop("/** Takes\n    the top. */\nint pop();").unwrap(), "Takes\nthe top.");
    }

    #[test]
    fn a_comment_at_the_end_of_a_line_belongs_to_that_line() {
        assert_eq!(of_pop("int top(); // Looks.\nint pop(); // Takes.\n").unwrap(), "Takes.");
        assert_eq!(of_pop("int top(); // Looks.\nint pop();\n// Counts.\nint size();"), None);
    }
}
