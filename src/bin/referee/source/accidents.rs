//! Undoes what an editor, a word processor or a merge did to a whole file. Line numbers stay.

use super::edit;
use super::lexer::{self, Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accident {
    ConflictMarkers,
    OddSpaces,
    SmartQuotes,
    Dashes,
}

impl Accident {
    pub fn describe(self) -> &'static str {
        match self {
            Self::ConflictMarkers => {
                "the markers of a merge conflict (<<<<<<<, =======, >>>>>>>) were left in the file; \
                 where they enclose two versions, the first was graded"
            }
            Self::OddSpaces => {
                "the file has no-break spaces or other invisible characters, as text pasted from a page often does; \
                 retype them as ordinary spaces"
            }
            Self::SmartQuotes => "the file has curly \"smart\" quotes; retype them as straight ones",
            Self::Dashes => "the file has typographic dashes; retype them as minus signs",
        }
    }
}

pub struct Undone {
    pub source: String,
    /// Each kind of accident, with the first line that has it.
    pub accidents: Vec<(Accident, usize)>,
}

/// Comments and literals are left as they are.
pub fn undo(source: &str) -> Undone {
    let mut undone = Undone { source: source.to_owned(), accidents: Vec::new() };
    undone.keep_first_versions();
    let mut edits = Vec::new();
    let source = undone.source.clone();
    for mut token in lexer::tokens(&source) {
        let mut parts = vec![token];
        if token.kind == Kind::Directive {
            token.start += 1;
            parts = lexer::tokens(&token.text[1..]);
            for part in &mut parts {
                part.start += token.start;
            }
        }
        for part in parts {
            if let Some((accident, plain)) = plain_form(&part) {
                undone.note(accident, token.line);
                edits.push((part.span(), plain));
            }
        }
    }
    edit::replace_all(&mut undone.source, edits);
    undone
}

/// What a token was meant to be, if it is an accident.
fn plain_form(token: &Token<'_>) -> Option<(Accident, String)> {
    let first = token.text.chars().next()?;
    match (token.kind, first) {
        (Kind::Symbol, '\u{200b}' | '\u{2060}' | '\u{feff}') => Some((Accident::OddSpaces, String::new())),
        (Kind::Symbol, '–' | '−') => Some((Accident::Dashes, "-".to_owned())),
        (Kind::Symbol, _) if first.is_whitespace() && !first.is_ascii() => Some((Accident::OddSpaces, " ".to_owned())),
        (Kind::Quoted, _) if !token.text.contains('\n') => {
            straightened(token.text, first).map(|plain| (Accident::SmartQuotes, plain))
        }
        _ => None,
    }
}

/// A literal that a smart quote opens or closes, with straight ones.
fn straightened(literal: &str, opening: char) -> Option<String> {
    let [straight, smart @ ..] = lexer::quotes_like(opening)?;
    let inside = &literal[opening.len_utf8()..];
    if inside.ends_with(straight) {
        return (opening != straight).then(|| format!("{straight}{inside}"));
    }
    let (text, after) = inside.rsplit_once(smart)?;
    Some(format!("{straight}{text}{straight}{after}"))
}

#[derive(Clone, Copy)]
enum Marker {
    Start,
    /// It begins the other version, or the one that both came from.
    Divider,
    End,
}

fn marker(line: &str) -> Option<Marker> {
    match line.split_whitespace().next().filter(|word| line.starts_with(word))? {
        "<<<<<<<" => Some(Marker::Start),
        "=======" | "|||||||" => Some(Marker::Divider),
        ">>>>>>>" => Some(Marker::End),
        _ => None,
    }
}

impl Undone {
    fn note(&mut self, accident: Accident, line: usize) {
        if self.accidents.iter().all(|(known, _)| *known != accident) {
            self.accidents.push((accident, line));
        }
    }

    fn keep_first_versions(&mut self) {
        let lines: Vec<&str> = self.source.split_inclusive('\n').collect();
        if lines.iter().all(|line| marker(line).is_none()) {
            return;
        }
        let enabled = lexer::without_disabled_code(&self.source);
        let mut code_lines = lexer::code(&enabled).into_iter().map(|token| token.line);
        let Some(first) = code_lines.find(|line| marker(lines[line - 1]).is_some()) else { return };
        let last_end = lines.iter().rposition(|line| matches!(marker(line), Some(Marker::End))).unwrap_or(0);
        let mut kept = String::new();
        let mut is_in_conflict = false;
        let mut is_in_other_version = false;
        for (index, line) in lines.into_iter().enumerate() {
            match marker(line) {
                Some(Marker::Start) => is_in_conflict = index < last_end,
                Some(Marker::Divider) => is_in_other_version = is_in_conflict,
                Some(Marker::End) => (is_in_conflict, is_in_other_version) = (false, false),
                None if is_in_other_version => {}
                None => {
                    kept.push_str(line);
                    continue;
                }
            }
            kept.push('\n');
        }
        self.source = kept;
        self.note(Accident::ConflictMarkers, first);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_accident_is_undone_and_placed() {
        for (source, meant, accident, line) in [
            ("a;\n\u{a0}b;\n#if\u{a0}1\nc\u{200b}d", "a;\n b;\n#if 1\ncd", Accident::OddSpaces, 2),
            ("#include “a.h”\nf(“it's //”, ‘x’);", "#include \"a.h\"\nf(\"it's //\", 'x');", Accident::SmartQuotes, 1),
            ("f(\"a”);\nf(“b\");", "f(\"a\");\nf(\"b\");", Accident::SmartQuotes, 1),
            ("a = –1;", "a = -1;", Accident::Dashes, 1),
            (
                "a\n<<<<<<< HEAD\nb\n||||||| 1\nc\n=======\nd\n>>>>>>> 2\n",
                "a\n\nb\n\n\n\n\n\n",
                Accident::ConflictMarkers,
                2,
            ),
            ("<<<<<<< HEAD\na\n=======\nb\n", "\na\n\nb\n", Accident::ConflictMarkers, 1),
        ] {
            let undone = undo(source);
            assert_eq!((undone.source.as_str(), undone.accidents), (meant, vec![(accident, line)]));
        }
    }

    #[test]
    fn comments_literals_and_disabled_code_hold_no_accident() {
        let source = "// “a”\u{a0}\nf(\"“a” –\u{a0}\");\n/*\n=======\n*/\n#if 0\n>>>>>>> 2\n#endif\n";
        let undone = undo(source);
        assert_eq!((undone.source.as_str(), undone.accidents), (source, vec![]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_line_moves(source in "(([\"'“”‘’\u{a0}#\\\\/*a ]{0,8}|<<<<<<<|=======|>>>>>>>)\n){0,9}") {
            prop_assert_eq!(undo(&source).source.lines().count(), source.lines().count());
        }
    }
}
