//! Takes a member's rule from the comment at its declaration.

use crate::source::Span;
use crate::source::lexer::{self, Kind, Token};

/// A line of a comment without its marks. Its indentation after them is kept.
fn unmarked(line: &str) -> &str {
    let inner = line.trim_end().strip_suffix("*/").map_or(line, |rest| rest.trim_end_matches('*')).trim_end();
    if inner.trim_start().starts_with(['/', '*']) {
        inner.trim_start().trim_start_matches(['/', '*', '!'])
    } else {
        inner
    }
}

/// Whether no blank line parts two tokens.
fn touches(upper: &Token<'_>, lower: &Token<'_>) -> bool {
    lower.line <= upper.line + upper.text.lines().count()
}

fn indentation(source: &str, token: &Token<'_>) -> usize {
    let line = source[..token.start].rsplit('\n').next().unwrap_or_default();
    line.chars().take_while(|symbol| symbol.is_whitespace()).map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}

/// The comments that follow the declaration which ends at `last`: the one on its line, and the block that stands under
/// it. A block that touches the next declaration too belongs to that one, unless it is indented further.
fn following<'t, 's>(source: &str, tokens: &'t [Token<'s>], last: usize) -> &'t [Token<'s>] {
    let after = &tokens[last + 1..];
    let on_its_line = after.iter().take_while(|it| it.kind == Kind::Comment && it.line == tokens[last].line).count();
    let goes_on = |pair: &&[Token<'_>]| pair[1].kind == Kind::Comment && touches(&pair[0], &pair[1]);
    let count = tokens[last..].windows(2).take_while(goes_on).count();
    let next =
        after.get(count).filter(|next| next.is_code() && !["}", "public", "protected", "private"].contains(&next.text));
    let leads_next = next.is_some_and(|next| {
        let comment = &tokens[last + count];
        touches(comment, next) && indentation(source, comment) <= indentation(source, next)
    });
    &after[..if leads_next || tokens[last].text != ";" { on_its_line } else { count }]
}

/// The last block of comments before the token at `start`, unless it belongs to the declaration before that.
fn preceding<'t, 's>(source: &str, tokens: &'t [Token<'s>], start: usize) -> &'t [Token<'s>] {
    let before = tokens[..start].iter().rposition(|token| token.kind != Kind::Comment);
    let free = &tokens[before.map_or(0, |last| last + 1 + following(source, tokens, last).len())..start];
    free.chunk_by(touches).next_back().unwrap_or_default()
}

/// The comment that touches the declaration at `span`, above it or after it, or else the one further above.
pub fn description(source: &str, span: &Span) -> Option<String> {
    let tokens = lexer::tokens(source);
    let start = tokens.iter().position(|token| token.end() > span.start)?;
    let above = preceding(source, &tokens, start);
    let after = following(source, &tokens, tokens.iter().rposition(|token| token.end() <= span.end)?);
    let touches_it = above.last().is_some_and(|comment| touches(comment, &tokens[start]));
    let comments = if touches_it || after.is_empty() { above } else { after };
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
    fn a_comment_under_a_declaration_belongs_to_it() {
        for source in [
            "int top();\n/* Looks. */\n\nint pop();\n/* Takes. */\n\nint size();",
            "int top();\n  // Looks.\nint pop();\n  // Takes.\nint size();",
            "// A heading.\n\nint pop();\n// Takes.\n#endif",
            "class Stack {\n  int pop();\n  // Takes.\nprivate:\n};",
            "class Stack {\npublic:\n  // Takes.\n\n  int pop();\n};",
            "int top();\n// Takes.\nint pop();\n// Counts.\nint size();",
            "int top();\n\n// Takes.\n\nint pop();",
        ] {
            assert_eq!(of_pop(source).unwrap(), "Takes.", "{source}");
        }
        assert_eq!(of_pop("int top();\n// Looks.\n\nint pop();"), None);
    }

    #[test]
    fn a_comment_at_the_end_of_a_line_belongs_to_that_line() {
        assert_eq!(of_pop("int top(); // Looks.\nint pop(); // Takes.\n").unwrap(), "Takes.");
        assert_eq!(of_pop("int top(); // Looks.\nint pop();\n// Counts.\nint size();"), None);
    }
}
