//! Shows that files mean the same after more standard headers than they include, and when they share one unit.
//!
//! It is cautious: whatever it cannot vouch for is built as the course builds it.

mod file;
mod library;

use std::collections::{BTreeMap, BTreeSet};

use super::Sources;
use super::lexer::Kind;
use super::preprocessor::{self, Guard};
use file::{File, Names};

#[rustfmt::skip]
const KEYWORDS: [&str; 57] = [
    "auto", "bool", "break", "case", "catch", "char", "class", "const", "constexpr", "continue", "default", "delete",
    "do", "double", "else", "enum", "explicit", "false", "final", "float", "for", "friend", "if", "inline", "int",
    "long", "mutable", "namespace", "new", "noexcept", "nullptr", "operator", "override", "private", "protected",
    "public", "return", "short", "signed", "sizeof", "static", "static_cast", "std", "struct", "switch", "this",
    "throw", "true", "try", "typedef", "unsigned", "using", "virtual", "void", "volatile", "while", "nodiscard",
];
const OPERATOR_WORDS: [&str; 3] = ["and", "or", "not"];
/// C's headers that add nothing to what their C++ namesakes declare. Others bring overloads of `abs`, or macros.
const HARMLESS_C_HEADERS: [&str; 3] = ["ctype.h", "stdio.h", "string.h"];

/// What the compiler can say about its standard headers. In doubt, each answer is the one that allows less.
pub trait Headers {
    /// Whether including `header` brings in `file`.
    fn brings(&self, header: &str, file: &str) -> bool;
    /// Whether `word` stands anywhere in the precompiled headers, or in `more`.
    fn mention(&self, more: &BTreeSet<&str>, word: &str) -> bool;
}

pub struct Unity<'a> {
    files: BTreeMap<&'a str, File<'a>>,
}

/// What one unit has seen so far.
#[derive(Default)]
struct Sight<'a> {
    headers: Vec<&'a str>,
    read: Vec<&'a str>,
    entered: Names<'a>,
}

impl<'a> Unity<'a> {
    /// Reads the files that `roots` include. Those that are not among `units` are headers.
    pub fn of(sources: &'a Sources, roots: &[&'a str], units: &[&str]) -> Option<Self> {
        let names: Names<'a> = roots.iter().flat_map(|root| preprocessor::reachable(sources, root)).collect();
        let texts = || names.iter().filter_map(|&name| Some((name, sources.get(name)?)));
        let read = |(name, text): (&'a str, &'a String)| Some((name, File::read(text, !units.contains(&name))?));
        let files: BTreeMap<_, _> = texts().map(read).collect::<Option<_>>()?;
        let guards: Vec<_> = texts()
            .filter_map(|(_, text)| if let Guard::Macro(name) = preprocessor::guard(text)? { Some(name) } else { None })
            .collect();
        let is_library = |target: &str| {
            !target.contains(['/', '\\'])
                && (!target.contains('.') || HARMLESS_C_HEADERS.contains(&target))
                && !files.contains_key(target)
        };
        let is_known = |file: &File<'_>| {
            file.includes.iter().all(|it| is_library(it) || files.contains_key(it) && !units.contains(it))
                && file.late_includes.iter().all(|include| is_library(include.target))
        };
        let are_distinct = guards.iter().collect::<BTreeSet<_>>().len() == guards.len()
            && guards.iter().all(|guard| !guard.starts_with("_G") && !guard.starts_with("REFEREE"));
        (files.values().all(is_known) && are_distinct).then_some(Self { files })
    }

    pub fn may_share_a_unit(&self) -> bool {
        self.files.values().all(|file| !file.needs_own_unit)
    }

    /// The standard headers that any of the files includes.
    pub fn library_headers(&self) -> Names<'a> {
        let targets = self.files.values().flat_map(|file| {
            file.includes.iter().copied().chain(file.late_includes.iter().map(|include| include.target))
        });
        targets.filter(|target| !self.files.contains_key(target)).collect()
    }

    /// Whether a unit that includes `names`, in order, gets by on what it includes itself.
    pub fn stands_alone(&self, names: &[&'a str], library: &impl Headers) -> bool {
        let mut sight = Sight::default();
        names.iter().all(|name| self.enter(name, &mut sight, library))
    }

    fn enter(&self, name: &'a str, sight: &mut Sight<'a>, library: &impl Headers) -> bool {
        let Some(file) = self.files.get(name) else {
            sight.headers.push(name);
            return true;
        };
        if !sight.entered.insert(name) {
            // Entered and not yet read is a cycle, where the order decides.
            return sight.read.contains(&name);
        }
        let are_sound = file.includes.iter().all(|target| self.enter(target, sight, library));
        let is_sound = are_sound && self.is_self_sufficient(name, sight, library);
        sight.read.push(name);
        sight.headers.extend(file.late_includes.iter().map(|include| include.target));
        is_sound
    }

    fn is_unknown_to(&self, library: &impl Headers, name: &str) -> bool {
        // Only their macros have capitals, and a clash with one does not compile.
        name.contains(char::is_uppercase) || !library.mention(&self.library_headers(), name)
    }

    fn is_self_sufficient(&self, name: &str, sight: &Sight<'a>, library: &impl Headers) -> bool {
        let file = &self.files[name];
        let others = |are_seen: bool| {
            let fits = move |other: &str| other != name && sight.read.contains(&other) == are_seen;
            self.files.iter().filter(move |(other, _)| fits(other)).map(|(_, other)| other)
        };
        let all_imports = || self.files.values().flat_map(|other| &other.imports);
        let is_sound = |index: usize| {
            let (token, beside) = (file.tokens[index], |offset| file.beside(index, offset));
            let word = token.text;
            // An arrow after a parameter list leads to a type.
            let is_member =
                beside(-1) == "." || beside(-1) == "->" && !matches!(beside(-2), ")" | "const" | "noexcept");
            let is_strings_own = beside(-1) == "::" && beside(-2) == "string";
            if token.kind != Kind::Word {
                // A literal's suffix needs a `using` too.
                return token.kind != Kind::Number || !word.ends_with(['s', 'h', 'n']);
            } else if is_member || is_strings_own || KEYWORDS.contains(&word) || OPERATOR_WORDS.contains(&word) {
                return true;
            }
            let is_storeless =
                self.files.values().any(|other| other.constants.contains(word)) && file.may_be_bound(index);
            if is_storeless || others(false).any(|other| other.global.contains(word)) {
                return false;
            }
            let is_qualified = beside(-1) == "::" && beside(-2) == "std";
            let is_own = !is_qualified && others(true).chain([file]).any(|other| other.declared.contains(word));
            let own_imports = file.imports.iter().filter(|import| import.end <= token.start);
            let mut imports = others(true).flat_map(|other| &other.imports).chain(own_imports);
            let can_see_std = is_qualified || imports.any(|import| import.covers(word));
            let may_leak = all_imports().any(|import| import.covers(word));
            // A call may reach a function of std by its arguments, whatever else has that name.
            let is_call = beside(1) == "(";
            let providers = match library::providers(word, can_see_std || is_own) {
                Some(providers) if is_call || !is_own => providers,
                _ => {
                    let is_member = || others(true).chain([file]).any(|other| other.members.contains(word));
                    return is_own && (!is_call || is_member() || self.is_unknown_to(library, word));
                }
            };
            let late = file.late_includes.iter().filter(|include| include.span.start < token.start);
            let headers = || sight.headers.iter().copied().chain(late.clone().map(|include| include.target));
            let is_provided = |brings: &dyn Fn(&str, &str) -> bool| {
                providers.clone().any(|wanted| headers().any(|header| brings(header, wanted)))
            };
            // C's `abs` drops a fraction, and the one in std does not.
            let may_change = word == "abs" && may_leak && !can_see_std;
            !may_change
                && (is_provided(&|header, wanted| header == wanted)
                    || is_provided(&|header, wanted| library.brings(header, wanted)))
        };
        // What more headers declare may overload a function, or clash through a `using`.
        let is_safe = |name: &&str| {
            let is_exposed = file.functions.contains(name) || all_imports().any(|import| import.covers(name));
            !is_exposed || self.is_unknown_to(library, name)
        };
        file.global.iter().all(is_safe) && (0..file.tokens.len()).all(is_sound)
    }
}
