//! Preambles, comments on functions, and comments inside them.

use std::collections::BTreeMap;

use super::comment::{self, Comment};
use super::{Review, preamble};
use crate::languages::cpp::assignment::{DocumentationRubric, Member};
use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::points::Points;
use crate::record::{Cause, Check, Finding, Judgement, Kind, Location};
use crate::source::lexer::{self, Kind as TokenKind, Token};

/// The files or functions that a rule applies to.
#[derive(Default)]
struct Tally {
    total: usize,
    faulty: usize,
    faults: Vec<Location>,
}

impl Tally {
    fn add(&mut self, count: usize, fault: Option<Location>) {
        self.total += count;
        self.faulty += if fault.is_some() { count } else { 0 };
        self.faults.extend(fault.filter(|_| count > 0));
    }

    fn share(&self) -> f64 {
        (self.total - self.faulty) as f64 / self.total.max(1) as f64
    }

    fn check(&self, name: &str, points: Points, problem: &str, rule: &str) -> Check {
        let subject = self.faults.first().map_or("all files", |place| &place.file);
        let message = if self.total == 0 {
            "there is no function to comment on".to_owned()
        } else {
            format!("{} of {} {problem}", self.faulty, self.total)
        };
        let is_absent = |place: &Location| *place == Location::of_absent(&place.file);
        let cause = (self.faulty > 0 && self.faults.iter().all(is_absent)).then_some(Cause::AbsentFile);
        let finding = Finding { rule: Some(rule.to_owned()), cause, ..Finding::new(message).at(self.faults.clone()) };
        let judgement = if self.share() == 1.0 { Judgement::Passed } else { Judgement::Failed(self.share(), finding) };
        Check::new(Kind::Documentation, name, subject, points, judgement)
    }
}

fn listed(parts: &[impl std::borrow::Borrow<str>]) -> String {
    match parts {
        [others @ .., last] if !others.is_empty() => format!("{} and {}", others.join(", "), last.borrow()),
        _ => parts.concat(),
    }
}

/// What a function's comment lacks.
fn lacks(function: &Function, comment: Option<&Comment>, all_tags: bool) -> Option<String> {
    let Some(comment) = comment else { return Some("has no comment".to_owned()) };
    let have = comment.count("param");
    let want = function.parameters.len();
    let returns_value = !matches!(function.returns.as_str(), "" | "void");
    let parts = [
        (!comment.has_description, "a description".to_owned()),
        (have < want, format!("{} of its {want} @param", want.saturating_sub(have))),
        (returns_value && comment.count("return") == 0, "@return".to_owned()),
        (all_tags && comment.count("pre") == 0, "@pre".to_owned()),
        (all_tags && comment.count("post") == 0, "@post".to_owned()),
    ];
    let missing: Vec<_> = parts.into_iter().filter(|(is_missing, _)| *is_missing).map(|(_, part)| part).collect();
    (!missing.is_empty()).then(|| format!("has a comment that lacks {}", listed(&missing)))
}

impl Review<'_> {
    fn preambles(&self, tokens: &BTreeMap<&str, Vec<Token<'_>>>) -> Tally {
        let classes: Vec<_> = self.assignment.classes.iter().map(|class| class.name.to_lowercase()).collect();
        let mut tally = Tally::default();
        for file in self.files() {
            let fault = tokens.get(file).map_or(Some(Location::of_absent(file)), |tokens| {
                let top: Vec<_> = tokens.iter().take_while(|token| !token.is_code()).copied().collect();
                // A later comment belongs to the first class or function, and cannot lend its description.
                let runs = top.split(|token| token.kind != TokenKind::Comment).filter(|run| !run.is_empty());
                let missing = runs
                    .map(|run| preamble::missing_parts(&comment::plain_lines(run), &classes.join(" ")))
                    .min_by_key(Vec::len);
                match missing {
                    None => Some(Location::with_detail(file, 1, "there is no comment at the top")),
                    Some(parts) => (!parts.is_empty())
                        .then(|| Location::with_detail(file, 1, format!("the preamble lacks {}", listed(&parts)))),
                }
            });
            tally.add(1, fault);
        }
        tally
    }

    /// `main`, and special members that the assignment does not ask for and that have no code, need no comment.
    fn needs_comment(&self, function: &Function) -> bool {
        let is_same =
            |member: &Member| member.name == function.name && member.parameters.len() == function.parameters.len();
        let has_code = lexer::words(function.code(&self.sources)).iter().any(|it| !matches!(*it, "default" | "delete"));
        let is_special = function.name.starts_with('~') || matches!(function.body, Body::Defaulted | Body::Deleted);
        function.name != "main" && (self.assignment.members.iter().any(is_same) || has_code || !is_special)
    }

    fn is_non_trivial(tokens: &[Token<'_>], rubric: &DocumentationRubric) -> bool {
        let count = |words: &[&str]| tokens.iter().filter(|token| words.contains(&token.text)).count();
        count(&["for", "while"]) > 0 || count(&["if", "case"]) >= rubric.non_trivial_branches
    }

    pub(super) fn documentation(&self, rubric: &DocumentationRubric) -> (Vec<Check>, Vec<String>) {
        let tokens: BTreeMap<_, _> =
            self.sources.iter().map(|(file, text)| (file.as_str(), lexer::tokens(text))).collect();
        let mut declarations = Tally::default();
        let mut definitions = Tally::default();
        let mut inline = Tally::default();
        let mut untagged = 0;
        for function in self.outline.functions.iter().filter(|function| self.needs_comment(function)) {
            let file = &function.place.file;
            let remark = |lack: &str| function.place.with_detail(format!("{} {lack}", function.name));
            let comment = Comment::of(&tokens[file.as_str()], &function.place.span);
            let fault = lacks(function, comment.as_ref(), rubric.require_all_tags).map(|lack| remark(&lack));
            untagged +=
                usize::from(comment.is_some_and(|comment| comment.count("pre") == 0 || comment.count("post") == 0));
            if function.access.is_some() || (function.body == Body::None && self.assignment.is_header(file)) {
                declarations.add(1, fault.clone());
            }
            if function.body != Body::None {
                definitions.add(1, fault);
            }
            let inside = lexer::tokens(function.code(&self.sources));
            if Self::is_non_trivial(&inside, rubric) {
                let is_commented = inside
                    .iter()
                    .any(|token| token.kind == TokenKind::Comment && token.text.contains(char::is_alphanumeric));
                inline.add(1, (!is_commented).then(|| remark("has no comment inside")));
            }
        }
        let has_non_trivial = inline.total > 0;
        for file in self.absent() {
            let in_file = |member: &&Member| {
                !member.is_implicit
                    && [&self.assignment.classes[member.class].header, &self.assignment.classes[member.class].source]
                        .iter()
                        .any(|own| *own == file)
            };
            let is_undefined = |member: &&Member| {
                self.outline.functions.iter().all(|found| found.name != member.name || found.body == Body::None)
            };
            let members = self.assignment.members.iter().filter(in_file);
            if self.assignment.is_header(file) {
                declarations.add(members.count(), Some(Location::of_absent(file)));
            } else {
                let undefined = members.filter(is_undefined).count();
                definitions.add(undefined, Some(Location::of_absent(file)));
                inline.add(undefined.min(1), Some(Location::of_absent(file)));
            }
        }
        let tags = if rubric.require_all_tags { ", @pre, @post" } else { "" };
        let rule = format!(
            "Above each function, write a description{tags}, one @param for each parameter, and @return if it returns a value."
        );
        let inline_rule = format!(
            "A function with a loop, or with {} or more `if` or `case`, needs a comment inside its body.",
            rubric.non_trivial_branches
        );
        let of_definitions =
            |name, points, rule| definitions.check(name, points, "definitions lack a complete comment", rule);
        let preamble = "Begin each file with a comment that gives your name, the date and what the file is for.";
        let trivial = "With no non-trivial function, these points follow the comments on definitions.";
        let bare = "non-trivial functions have no comment inside";
        let checks = vec![
            self.preambles(&tokens).check("preambles", rubric.preambles, "files lack a complete preamble", preamble),
            // One file may have nothing but definitions, and a provided header is not the student's.
            match declarations.total {
                0 => of_definitions("declarations", rubric.declarations, &rule),
                _ => declarations.check(
                    "declarations",
                    rubric.declarations,
                    "declarations lack a complete comment",
                    &rule,
                ),
            },
            of_definitions("definitions", rubric.definitions, &rule),
            if has_non_trivial {
                inline.check("inline-comments", rubric.inline_comments, bare, &inline_rule)
            } else {
                of_definitions("inline-comments", rubric.inline_comments, trivial)
            },
        ];
        let note = format!("@pre or @post is missing from {untagged} of the comments, which costs nothing.");
        (checks, (untagged > 0 && !rubric.require_all_tags).then_some(note).into_iter().collect())
    }
}
