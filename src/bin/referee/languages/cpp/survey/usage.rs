//! What a function of the solution does, as far as its words tell: what it reads, writes, frees and compares with.

use std::collections::BTreeSet;

use super::{Survey, literals};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::ClassAssignment;
use crate::languages::cpp::syntax::outline::{Body, Function, Outline};
use crate::model::Constants;
use crate::source::{Sources, lexer};
use crate::text::pattern;

const WRITING_MODES: [&str; 5] = ["\"w\"", "\"a\"", "\"wb\"", "\"w+\"", "\"a+\""];
const INPUT_NAMES: [&str; 4] = ["cin", "stdin", "scanf", "getchar"];

/// The words of some functions and of the others that they name, and the code of them all.
fn reached<'s>(
    mut unread: Vec<&'s Function>,
    outline: &'s Outline,
    sources: &'s Sources,
) -> (BTreeSet<&'s str>, String) {
    let mut seen = BTreeSet::new();
    let mut code = String::new();
    while let Some(function) = unread.pop() {
        code += &format!("{}\n", function.code(sources));
        // Literals count too, since one says whether `fopen` writes.
        let tokens = lexer::code(function.code(sources));
        for word in tokens.iter().map(|token| token.text).filter(|word| seen.insert(*word)) {
            unread.extend(outline.functions.iter().filter(|other| other.name == word && other.body != Body::None));
        }
    }
    (seen, code)
}

/// The constants in the code that a function may run, also those that have names. What one member stores, others compare.
fn constants(function: &Function, outline: &Outline, sources: &Sources) -> Constants {
    let is_beside = |other: &&Function| {
        function.class.is_some() && !function.is_const && other.class == function.class && other.body != Body::None
    };
    let (words, mut code) =
        reached(outline.functions.iter().filter(is_beside).chain([function]).collect(), outline, sources);
    let named = pattern(
        r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(.*)$|\b(?:const|constexpr)\b[^;=(){}]*?\b(\w+)(?:\[[^=;]*\])?\s*=([^;]*);",
    );
    for found in sources.values().flat_map(|source| named.captures_iter(source)) {
        let (_, [name, value]) = found.extract();
        code.extend(words.contains(name).then(|| format!("{value};\n")));
    }
    literals::constants(&code)
}

pub fn add_constants(assignment: &mut ClassAssignment) {
    let binding = Binding::new(assignment, assignment.solution.clone());
    let of =
        |id| binding.definition(id).map(|it| constants(it, &binding.outline, &binding.sources)).unwrap_or_default();
    let all: Vec<Constants> = assignment.members.indices().map(of).collect();
    drop(binding);
    for (member, constants) in assignment.members.iter_mut().zip(all) {
        member.constants = constants.into();
    }
}

impl Survey<'_> {
    pub fn words_reached(&self, declared: &Function) -> BTreeSet<&str> {
        reached(Vec::from_iter(self.definition(declared)), &self.outline, &self.project.sources).0
    }

    pub fn constants(&self, declared: &Function) -> Constants {
        self.definition(declared).map(|it| constants(it, &self.outline, &self.project.sources)).unwrap_or_default()
    }

    /// A solution that only stores a pointer puts up with null by chance.
    pub fn expects_null(&self, function: &Function, place: usize) -> bool {
        let Some(definition) = self.definition(function) else { return false };
        let name = definition.parameters[place].name.as_deref().unwrap_or_default();
        let tests_it = |three: &[&str]| match three {
            ["!", it, _] | ["if" | "while", "(", it] | [it, "?", _] | [it, "&", "&"] => *it == name,
            _ => three.contains(&"nullptr") || three.contains(&"NULL"),
        };
        self.words_of(definition).windows(3).any(tests_it) || function.parameters[place].default.is_some()
    }

    /// The same for the items of a list, which go by another name.
    pub fn expects_null_items(&self, function: &Function) -> bool {
        let Some(definition) = self.definition(function) else { return false };
        let words = self.words_of(definition);
        let is_pointer = |name: &str| words.windows(2).any(|pair| pair == [name, "->"]);
        words.windows(3).any(|three| match three {
            ["!", it, ")" | "|"] | ["(", it, ")"] | [it, "?", _] | [it, "&", "&"] if is_pointer(it) => true,
            _ => three.contains(&"nullptr") || three.contains(&"NULL"),
        })
    }

    /// Whether a member is taken to own the objects that it is handed, because its class deletes something.
    pub fn takes_over(&self, function: &Function) -> bool {
        let mut of_class = self.outline.functions.iter().filter(|it| it.class == function.class);
        function.class.is_some() && !function.is_const && of_class.any(|it| self.words_of(it).contains(&"delete"))
    }

    pub fn reads_input(&self, declared: &Function) -> bool {
        let words = self.words_reached(declared);
        INPUT_NAMES.iter().any(|name| words.contains(name))
    }

    pub fn opens_files(&self) -> bool {
        self.project.sources.values().any(|source| source.contains("fstream") || source.contains("fopen"))
    }

    pub fn writes_a_file(&self, declared: &Function) -> bool {
        let words = self.words_reached(declared);
        let has = |wanted: &[&str]| wanted.iter().any(|word| words.contains(word));
        has(&["ofstream"]) || has(&["fstream"]) && has(&["out", "app"]) || has(&["fopen"]) && has(&WRITING_MODES)
    }

    pub fn writes_files(&self) -> bool {
        self.outline.functions.iter().any(|it| !it.is_main() && self.writes_a_file(it))
            || self.outline.variables.iter().any(|it| it.r#type.contains("ofstream"))
    }

    /// Whether files are written, and closed by the same call. When a stream in a field is flushed is a matter of taste.
    pub fn can_compare_files(&self) -> bool {
        let keeps_a_stream =
            self.outline.variables.iter().any(|it| it.r#type.contains("fstream") || it.r#type.contains("FILE"));
        !keeps_a_stream && self.writes_files()
    }
}
