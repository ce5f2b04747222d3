//! Printed texts that say the same thing, and differ only in how they present it.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::{Step, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slip {
    Spacing,
    Case,
    Punctuation,
}

impl Slip {
    const ALL: [Self; 3] = [Self::Punctuation, Self::Case, Self::Spacing];

    /// The text without what this slip changes. The spaces within a drawing or a table are part of the answer.
    fn undone(self, text: &[u8], is_one_line: bool) -> Vec<u8> {
        static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[.,:;!?]+(\s|$)").expect("it is valid"));
        let words = |line: &[u8]| {
            line.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(&b' ')
        };
        match self {
            Self::Case => text.to_ascii_lowercase(),
            Self::Punctuation if text.iter().any(u8::is_ascii_alphanumeric) => {
                MARK.replace_all(text, &b"$1"[..]).into_owned()
            }
            Self::Punctuation => text.to_vec(),
            Self::Spacing if is_one_line && !text.trim_ascii().contains(&b'\n') => words(text),
            Self::Spacing => text
                .trim_ascii_end()
                .split(|byte| *byte == b'\n')
                .map(<[u8]>::trim_ascii_end)
                .collect::<Vec<_>>()
                .join(&b'\n'),
        }
    }
}

fn texts_of<'v>(value: &'v Value, found: &mut Vec<&'v [u8]>) {
    match value {
        Value::Text(text) if !text.is_empty() => found.push(text),
        _ => value.items().iter().for_each(|item| texts_of(item, found)),
    }
}

/// Whether only one of the two holds a text of the script as it was passed. Changing that text may be the very task.
fn differ_in_a_copy(script: &[Step], expected: &[u8], actual: &[u8]) -> bool {
    let mut texts = Vec::new();
    script.iter().flat_map(|step| &step.arguments).for_each(|argument| texts_of(argument, &mut texts));
    let holds = |whole: &[u8], text: &[u8]| whole.windows(text.len()).any(|part| part == text);
    texts.iter().any(|text| !text.trim_ascii().is_empty() && holds(expected, text) != holds(actual, text))
}

/// The slips that account for all that differs between two texts. There are none if they say different things.
pub fn between(expected: &[u8], actual: &[u8]) -> Vec<Slip> {
    let is_one_line = !expected.trim_ascii().contains(&b'\n') && expected.iter().any(u8::is_ascii_alphanumeric);
    let agree_without = |slips: &[Slip]| {
        let undone = |text: &[u8]| slips.iter().fold(text.to_vec(), |text, slip| slip.undone(&text, is_one_line));
        undone(expected) == undone(actual)
    };
    let mut slips = Slip::ALL.to_vec();
    if expected.trim_ascii().is_empty() || !agree_without(&slips) {
        return Vec::new();
    }
    for slip in Slip::ALL {
        let others: Vec<Slip> = slips.iter().copied().filter(|other| *other != slip).collect();
        if agree_without(&others) {
            slips = others;
        }
    }
    slips
}

/// Whether a function that has a slip already differs by no more than that. Two blank texts say the same.
pub fn are_all(expected: &[u8], actual: &[u8]) -> bool {
    let are_blank = [expected, actual].iter().all(|text| text.trim_ascii().is_empty());
    are_blank || !between(expected, actual).is_empty()
}

/// The slips in what the last step of a script printed.
pub fn in_script(script: &[Step], expected: &[u8], actual: &[u8]) -> Vec<Slip> {
    if differ_in_a_copy(script, expected, actual) { Vec::new() } else { between(expected, actual) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::OperationId;

    #[test]
    fn each_kind_is_named() {
        assert_eq!(between(b"1 2\n", b"1 2 \n"), [Slip::Spacing]);
        assert_eq!(between(b"Total: 3\n", b"total:  3"), [Slip::Case, Slip::Spacing]);
        assert_eq!(between(b"Done.\n", b"Done!\n"), [Slip::Punctuation]);
        assert_eq!(between(b" *\n***\n", b" * \n***\n\n"), [Slip::Spacing]);
    }

    #[test]
    fn a_function_that_never_ends_its_line_may_print_nothing_for_an_empty_one() {
        assert!(are_all(b"\n", b"") && between(b"\n", b"").is_empty());
    }

    #[test]
    fn values_and_drawings_are_no_slips() {
        for (expected, actual) in [
            ("1 2", "12"),
            ("1.5", "15"),
            ("-1", "1"),
            (" *\n***", "*\n***"),
            ("1\n2", "1 2"),
            ("", " "),
            ("...", ".."),
        ] {
            assert_eq!(between(expected.as_bytes(), actual.as_bytes()), [], "{expected:?}");
        }
    }

    #[test]
    fn echoing_a_text_that_was_to_be_changed_is_no_slip() {
        let arguments = vec![Value::Text("a  b".into())];
        let script = [Step { operation: OperationId::new(0), receiver: None, arguments, result: None }];
        assert_eq!(in_script(&script, b"a b\n", b"a  b\n"), []);
        assert_eq!(in_script(&script, b"a  b\n", b"a  b \n"), [Slip::Spacing]);
    }
}
