//! Finds spacing that is the task itself, as where a program must squeeze spaces or put each word on a line.
//!
//! The solution of such a task prints the values of its input again, and changes only what lies between them.

use super::Offsets;
use super::layout::line_start;
use super::tokens::{Token, repeated};
use super::wording::Wording;
use crate::programs::output::screen;

const BLANKS: [char; 2] = [' ', '\t'];

/// What lies before each token, and after the last, each with its offset.
fn gaps<'a>(text: &'a str, tokens: &[Token<'_>]) -> Vec<(usize, &'a str)> {
    let starts = [0].into_iter().chain(tokens.iter().map(Token::end));
    let ends = tokens.iter().map(|token| token.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| (start, &text[start..end])).collect()
}

fn ends_line_with_blanks(gap: &str) -> bool {
    gap.lines().next().is_some_and(|end| end.ends_with(BLANKS))
}

/// One gap in the input, in the solution's output and in the student's.
struct Spacing<'a> {
    read: &'a str,
    wanted: &'a str,
    given: &'a str,
}

impl Spacing<'_> {
    fn keeps_blanks_at_line_end(&self) -> bool {
        ends_line_with_blanks(self.read) && !ends_line_with_blanks(self.wanted) && ends_line_with_blanks(self.given)
    }

    fn keeps_indentation(&self) -> bool {
        let [read, wanted, given] = [self.read, self.wanted, self.given].map(line_start);
        let is_copied = given == read && wanted.trim().is_empty();
        let follows_label = given.strip_suffix(read) == Some(wanted);
        given != wanted && read.trim().is_empty() && (is_copied || follows_label)
    }

    /// Between two values. Beside a label, one space or line break for another is presentation.
    fn is_undone(&self, has_labels: bool, is_text: bool) -> bool {
        let [read, wanted, given] = [self.read, self.wanted, self.given].map(screen::trimmed_lines);
        let is_irregular = is_text && read != " " && read != "\n";
        read != wanted && given != wanted && (is_irregular || given == read && !has_labels)
    }
}

/// The first place at which the solution changes the input's spacing, and the student has not done that.
pub fn undone(input: &str, [expected, actual]: [&str; 2], solution: &Wording) -> Option<Offsets> {
    let read = solution.passed_through(input, expected).filter(|read| !read.is_empty())?;
    let wanted = gaps(expected, &repeated(expected, &read)?);
    let given = gaps(actual, &repeated(actual, &read)?);
    let is_label =
        |gap: &str| !gap.trim().is_empty() && !solution.prompts.iter().any(|prompt| prompt.trim() == gap.trim());
    let has_labels = wanted.iter().any(|(_, gap)| is_label(gap) && gap.contains(char::is_alphabetic));
    let is_text = input.contains(char::is_alphabetic);
    for (index, (_, between)) in gaps(input, &read).into_iter().enumerate() {
        let gap = Spacing { read: between, wanted: wanted[index].1, given: given[index].1 };
        let (is_first, is_last) = (index == 0, index == read.len());
        let breaks_line = gap.read.contains('\n') && gap.wanted.contains('\n');
        let is_inside = !is_first && !is_last && !is_label(gap.wanted) && !is_label(gap.given);
        if is_text && (is_last || !is_first && breaks_line) && gap.keeps_blanks_at_line_end()
            || is_text && (is_first || !is_last && breaks_line) && gap.keeps_indentation()
            || is_inside && gap.is_undone(has_labels, is_text)
        {
            return Some(Offsets { expected: wanted[index].0, actual: given[index].0 });
        }
    }
    None
}
