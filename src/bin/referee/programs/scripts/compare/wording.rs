//! Which of the text that a program prints is its own wording, and which may be an answer.
//!
//! What stands in its source and is printed whatever the input says nothing about the input. All else may.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::literals::Literals;
use super::small;
use super::tokens::{self, Kind, Token};

/// Languages print these without a literal.
const BUILT_IN: [&str; 7] = ["true", "false", "none", "null", "nan", "inf", "infinity"];
/// These turn an answer round, so they are never mere wording. The `t` is that of `isn't`.
const VERDICTS: [&str; 20] = [
    "yes",
    "no",
    "not",
    "non",
    "t",
    "never",
    "cannot",
    "true",
    "false",
    "none",
    "error",
    "invalid",
    "impossible",
    "minus",
    "negative",
    "nan",
    "inf",
    "infinity",
    "-inf",
    "-infinity",
];

pub type Counts = BTreeMap<String, usize>;

pub fn counts(tokens: &[tokens::Token<'_>]) -> Counts {
    let mut counts = Counts::new();
    for token in tokens.iter().filter(|token| token.kind != Kind::Number) {
        *counts.entry(token.key()).or_default() += 1;
    }
    counts
}

pub fn is_verdict(key: &str) -> bool {
    VERDICTS.contains(&key)
}

pub struct Wording {
    /// The stretches of its literals, the longest first.
    pub pieces: Vec<String>,
    /// The stretches of what it prints just before it reads, the longest first.
    pub prompts: Vec<String>,
    /// The words and symbols in its literals, in lower case.
    written: BTreeSet<String>,
    printed: BTreeSet<String>,
    /// Those that are printed as often on every script.
    fixed: BTreeSet<String>,
    /// What it prints on each script, by the script's place.
    pub outputs: BTreeMap<usize, String>,
    varies: bool,
    always_small: OnceLock<BTreeSet<String>>,
    /// On every script it prints the values of its input again, and no others.
    pub(super) passes_input_through: bool,
}

pub fn longest_first(mut pieces: Vec<String>) -> Vec<String> {
    pieces.sort_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
    pieces.dedup();
    pieces
}

impl Wording {
    pub fn new<'a>(literals: &Literals, outputs: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let [pieces, prompts] = [&literals.pieces, &literals.prompts].map(|texts| longest_first(texts.clone()));
        let mut written: BTreeSet<_> = BUILT_IN.map(str::to_owned).into();
        written.extend(pieces.iter().flat_map(|piece| counts(&tokens::of(piece, "")).into_keys()));
        let outputs: BTreeMap<_, _> = outputs.into_iter().map(|(script, text)| (script, text.to_owned())).collect();
        let distinct: BTreeSet<_> = outputs.values().collect();
        let varies = distinct.len() > 1;
        let all: Vec<_> = distinct.into_iter().map(|output| counts(&tokens::of(output, ""))).collect();
        let printed: BTreeSet<_> = all.iter().flat_map(Counts::keys).cloned().collect();
        let is_fixed = |key: &&String| written.contains(*key) && all.iter().all(|it| it.get(*key) == all[0].get(*key));
        let fixed = printed.iter().filter(is_fixed).cloned().collect();
        Self {
            pieces,
            prompts,
            written,
            printed,
            fixed,
            outputs,
            varies,
            always_small: OnceLock::new(),
            passes_input_through: false,
        }
    }

    /// Tells it what each script gave it to read. Spacing can be the task only for a solution that has been told.
    pub fn has_read(&mut self, inputs: &[String]) {
        let passes = |(&script, output): (&usize, &String)| self.passed_through(&inputs[script], output).is_some();
        self.passes_input_through = self.outputs.iter().all(passes);
    }

    /// The tokens of the input that the solution prints again, where it adds only its own wording. A count at the start
    /// may be left out.
    pub fn passed_through<'a>(&self, input: &'a str, expected: &str) -> Option<Vec<Token<'a>>> {
        let mut read = tokens::of(input, "");
        if tokens::repeated(expected, &read).is_none() && read.first()?.kind == Kind::Number {
            read.remove(0);
        }
        let mut copies = tokens::repeated(expected, &read)?.into_iter().map(|token| token.start).peekable();
        let is_known = |token: &Token<'_>| copies.next_if_eq(&token.start).is_some() || self.is_written(&token.key());
        tokens::of(expected, "").iter().all(is_known).then_some(read)
    }

    pub(super) fn always_small(&self) -> &BTreeSet<String> {
        self.always_small.get_or_init(|| small::always_small(self.outputs.values().map(String::as_str)))
    }

    /// The words of a text that its literals have too.
    pub fn written_in(&self, text: &str) -> BTreeSet<String> {
        tokens::words(text).into_iter().filter(|word| self.is_written(word)).collect()
    }

    /// Whether its outputs differ at all. Otherwise nothing tells its answers from its wording.
    pub fn varies(&self) -> bool {
        self.varies
    }

    pub fn is_written(&self, key: &str) -> bool {
        self.written.contains(key)
    }

    pub fn is_fixed(&self, key: &str) -> bool {
        self.fixed.contains(key) && !is_verdict(key)
    }

    /// Whether the program may give this word or symbol as an answer, on these scripts or on others.
    pub fn may_answer(&self, key: &str) -> bool {
        let is_known = self.printed.contains(key) || self.is_written(key) && !key.starts_with(tokens::is_punctuation);
        is_verdict(key) || is_known && !(self.varies() && self.is_fixed(key))
    }

    pub fn always_prints(&self, text: &str) -> bool {
        self.outputs.values().all(|output| output.contains(text))
    }

    pub fn prints_as_often(&self, text: &str) -> bool {
        let counts: BTreeSet<_> = self.outputs.values().map(|output| output.matches(text).count()).collect();
        counts.len() == 1 && !counts.contains(&0)
    }

    /// The lines that every output has, such as a menu. There are none unless the outputs vary.
    pub fn constant_lines(&self) -> BTreeSet<&str> {
        let each = self.outputs.values().map(|output| output.lines().collect::<BTreeSet<_>>());
        each.reduce(|one, other| &one & &other).filter(|_| self.varies()).unwrap_or_default()
    }

    /// Whether one literal has these words side by side.
    pub fn has_phrase(&self, text: &str) -> bool {
        let phrase = tokens::phrase(text);
        self.pieces.iter().any(|piece| tokens::phrase(piece).contains(&phrase))
    }
}
