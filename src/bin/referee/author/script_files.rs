//! Tells the inputs in a folder of scripts from what else people keep there.

use std::sync::LazyLock;

use regex::Regex;

use crate::assignment::scripts::{ARGUMENTS, name_of};
use crate::files::extension;
use crate::intake::{file_name, is_code};
use crate::manifest::Files;
use crate::text::{at_most, pattern};

const EXPECTED: [&str; 2] = ["out", "ans"];
const INPUT: &str = "in";
const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct ScriptFiles<'a> {
    /// Each input, with the files of its expected output. Arguments with no input beside them are a script too.
    pub scripts: Vec<(&'a str, Vec<&'a str>)>,
    /// What is not an input, its arguments or its expected output.
    pub left: Vec<&'a str>,
}

/// Whether a file is there to build, test or explain, by the look of it.
fn is_tool_or_notes(file: &str, bytes: &[u8]) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^((gnu)?makefile|dockerfile|readme|licen[cs]e|cmakelists)(\.|$)|\.(mk|md|bat|ps1|pdf|docx?|o|class|bak)$|~$",
        )
    });
    is_code(file) || NAME.is_match(file_name(file)) || bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF")
}

/// The input of which a file is the expected output, as `in3.txt` is of `out3.txt`, and `3.txt` of `3.expected`.
fn input_of<'a>(file: &str, files: &'a Files) -> Option<&'a str> {
    static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)(?<before>^|[^a-z])(expected[-_]?out(put)?|out(put)?s?|expected|exp|ans(wer)?s?)(?<after>[^a-z]|$)",
        )
    });
    if !OUTPUT.is_match(file) {
        return None;
    }
    let named = |word: &str| OUTPUT.replace_all(file, format!("${{before}}{word}${{after}}")).to_lowercase();
    let names = ["in", "input", "inputs"].map(named);
    let is_by_extension = OUTPUT.is_match(&extension(file));
    let fits = |other: &&String| {
        let is_beside = is_by_extension && name_of(other) == name_of(file) && !OUTPUT.is_match(&extension(other));
        is_beside || names.contains(&other.to_lowercase())
    };
    // Arguments stand for the script only where there is no input.
    files.keys().filter(fits).min_by_key(|other| extension(other) == ARGUMENTS).map(String::as_str)
}

impl<'a> ScriptFiles<'a> {
    pub fn of(files: &'a Files) -> Self {
        let names = || files.keys().map(String::as_str);
        let outputs: Vec<_> = names().filter_map(|file| Some((file, input_of(file, files)?))).collect();
        let outputs_of = |file: &str| outputs.iter().filter(|it| it.1 == file).map(|it| it.0).collect::<Vec<_>>();
        let is_output = |file: &str| outputs.iter().any(|(output, _)| *output == file);
        let (arguments, mut rest): (Vec<_>, Vec<_>) =
            names().filter(|file| !is_output(file)).partition(|file| extension(file) == ARGUMENTS);
        let mut left: Vec<_> = rest.extract_if(.., |file| EXPECTED.contains(&extension(file).as_str())).collect();
        let has_arguments = |file: &str| arguments.iter().any(|other| name_of(other) == name_of(file));
        let is_sure = |file: &str| extension(file) == INPUT || has_arguments(file) || !outputs_of(file).is_empty();
        let is_tool = |file: &str| is_tool_or_notes(file, &files[file]);
        // A program may read code or Markdown, so what most of the files are is an input whatever it looks like.
        let is_usual = |file: &str| {
            let alike = rest.iter().filter(|other| extension(other) == extension(file));
            let count = alike.clone().count();
            !extension(file).is_empty()
                && (alike.copied().any(is_sure) || count > 1 && 2 * count > rest.len() + arguments.len())
        };
        let is_marked = rest.iter().any(|file| extension(file) == INPUT);
        let has_plain_input = !arguments.is_empty() || rest.iter().any(|file| !is_tool(file));
        let is_input = |file: &&str| match is_tool(file) {
            _ if is_sure(file) || !has_plain_input && rest.len() == 1 => true,
            true => is_usual(file) && extension(file) != "txt",
            false => !is_marked || is_usual(file),
        };
        let (mut inputs, others): (Vec<_>, Vec<_>) = rest.iter().copied().partition(is_input);
        left.extend(others);
        left.sort_unstable();
        let alone: Vec<_> =
            arguments.iter().filter(|file| inputs.iter().all(|input| name_of(input) != name_of(file))).collect();
        inputs.extend(alone);
        inputs.sort_unstable();
        Self { scripts: inputs.into_iter().map(|file| (file, outputs_of(file))).collect(), left }
    }

    pub fn inputs(&self) -> Vec<&'a str> {
        self.scripts.iter().map(|(input, _)| *input).collect()
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = vec![format!("Taken for inputs: {}.", at_most(MOST_NAMED, &self.inputs()))];
        let outputs: Vec<_> = self.scripts.iter().flat_map(|(_, outputs)| outputs).copied().collect();
        if !outputs.is_empty() {
            remarks.push(format!("Taken for expected outputs: {}.", at_most(MOST_NAMED, &outputs)));
        }
        if !self.left.is_empty() {
            remarks
                .push(format!("Left out: {}. A file that is named NAME.in is always an input.", self.left.join(", ")));
        }
        remarks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_notes_and_expected_outputs_are_not_inputs() {
        for (folder, inputs, left) in [
            ("Makefile a.in a.out b.in notes.txt", "a.in b.in", "Makefile notes.txt"),
            ("README.txt one.txt run.sh three.dat two", "one.txt three.dat two", "README.txt run.sh"),
            ("README.txt one.txt two.txt", "one.txt two.txt", "README.txt"),
            ("input1.txt output1.txt in.2.txt out.2.txt", "in.2.txt input1.txt", ""),
            ("expected/1.txt input/1.txt 2.txt 2.expected sold-out.txt", "2.txt input/1.txt sold-out.txt", ""),
            ("a.args a.out b.args b.txt check.py", "a.args b.txt", "check.py"),
            ("Makefile loop.c nested.c", "loop.c nested.c", "Makefile"),
            ("a.in a.ans b.txt b.ans c.txt stray.out", "a.in b.txt c.txt", "stray.out"),
            ("page.md", "page.md", ""),
        ] {
            let files = folder.split(' ').map(|name| (name.to_owned(), Vec::new())).collect();
            let found = ScriptFiles::of(&files);
            assert_eq!([found.inputs().join(" "), found.left.join(" ")], [inputs, left], "{folder}");
        }
    }
}
