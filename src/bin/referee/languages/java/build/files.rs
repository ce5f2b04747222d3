//! Finds a student's classes among what was handed in, in whichever layout and package.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::super::assignment::JavaAssignment;
use super::super::description::simple_name;
use super::super::is_source;
use super::super::split::{Split, is_provided};
use super::super::syntax::{self, bodies, declared_classes, package_of};
use crate::intake::{Project, SubmittedFiles};
use crate::source::paths::{file_name, folder, without_extension};
use crate::source::{Sources, lexer};
use crate::spelling;

/// As in `{ return 0; }`.
const TOKENS_OF_A_STUB: usize = 5;

/// A source file that was handed in.
struct Candidate<'p> {
    path: &'p str,
    source: &'p str,
    classes: Vec<&'p str>,
}

impl Candidate<'_> {
    /// How many of some methods it has, and how many of those hold more than a starter file does.
    fn work_on(&self, names: &[&str]) -> (usize, usize) {
        let methods = bodies::methods(self.source);
        let own: Vec<_> = methods.iter().filter(|method| names.contains(&method.name)).collect();
        let is_written = |method: &&&bodies::Method<'_>| {
            let body = &self.source[method.body.clone()];
            lexer::code(body).len() > TOKENS_OF_A_STUB && !body.contains("UnsupportedOperationException")
        };
        (own.iter().filter(is_written).count(), own.len())
    }
}

/// The file that holds a class of the assignment, or else one whose class has been misnamed.
fn holder<'c, 'p>(
    candidates: &'c [Candidate<'p>],
    class: &str,
    assignment: &JavaAssignment,
    repairs: &mut Vec<String>,
) -> Option<&'c Candidate<'p>> {
    let description = &assignment.operations.description;
    let members = description.members.iter().filter(|member| simple_name(&member.class) == class);
    let names: Vec<&str> = members.map(|member| member.name.as_str()).collect();
    let named: Vec<&Candidate<'_>> = candidates.iter().filter(|it| it.classes.contains(&class)).collect();
    if let [only] = named[..] {
        return Some(only);
    }
    let rank = |it: &&Candidate<'_>| {
        let has_its_name = without_extension(file_name(it.path)) == class;
        (!syntax::is_test(it.path, ""), it.work_on(&names), has_its_name, Reverse(it.path.len()))
    };
    if let Some(best) = named.iter().copied().max_by_key(rank) {
        let rivals = named.iter().filter(|it| it.source != best.source);
        repairs.extend(rivals.map(|rival| format!("graded {}, and not {}", best.path, rival.path)));
        return Some(best);
    }
    let is_taken = |name: &&str| description.classes.iter().any(|it| simple_name(&it.path) == *name);
    let is_like = |it: &&Candidate<'_>| {
        let is_near = !spelling::near(class, it.classes.iter().copied()).is_empty();
        let is_spare = !it.classes.iter().any(is_taken) && !syntax::is_test(it.path, it.source);
        is_spare && (is_near || 2 * it.work_on(&names).1 >= names.len().max(1))
    };
    candidates.iter().filter(is_like).max_by_key(rank)
}

/// Adds to some sources those of `others` whose classes they mention, directly or not. Of namesakes, the nearest counts.
fn add_mentioned(chosen: &mut Sources, others: &[(&str, &str)]) {
    // A nested class is reached only through the class around it.
    let others: Vec<_> = others.iter().map(|&(path, source)| (path, source, top_level_classes(source))).collect();
    let mut waiting: Vec<String> = chosen.keys().filter(|_| !others.is_empty()).cloned().collect();
    while let Some(path) = waiting.pop() {
        let source = chosen[&path].clone();
        let (mentioned, package): (BTreeSet<&str>, _) =
            (lexer::words(&source).into_iter().collect(), package_of(&source));
        for name in mentioned {
            let holders = others.iter().filter(|(.., classes)| classes.contains(&name));
            let nearest =
                holders.min_by_key(|(at, text, _)| (folder(at) != folder(&path), package_of(text) != package));
            let is_known = || chosen.values().any(|text| declared_classes(text).contains(&name));
            if let Some((other, text, _)) = nearest.filter(|_| !is_known()) {
                chosen.insert((*other).to_owned(), (*text).to_owned());
                waiting.push((*other).to_owned());
            }
        }
    }
}

fn top_level_classes(source: &str) -> Vec<&str> {
    let tokens = lexer::code(source);
    let is_top_level = |name: &&str| {
        let place = tokens.iter().position(|token| std::ptr::eq(token.text, *name)).unwrap_or(0);
        lexer::excess(&tokens[..place], "{", "}") <= 0
    };
    declared_classes(source).into_iter().filter(is_top_level).collect()
}

/// The files that hold the graded classes, and those that they need. Tests and other programs are left out.
pub fn choose(assignment: &JavaAssignment, project: &Project) -> SubmittedFiles {
    let mut sources = project.sources(is_source);
    sources.retain(|(path, _)| !is_provided(path, &assignment.solution.provided));
    let candidate = |&(path, source)| Candidate { path, source, classes: declared_classes(source) };
    let candidates: Vec<Candidate<'_>> = sources.iter().map(candidate).collect();
    let mut chosen = SubmittedFiles { repairs: project.repairs.clone(), ..SubmittedFiles::default() };
    let mut classes: Vec<_> = assignment.operations.description.classes.iter().filter(|it| !it.is_provided).collect();
    classes.sort_by_key(|class| class.path.contains('.'));
    for class in classes {
        let name = simple_name(&class.path);
        let is_graded = |path: &String| assignment.operations.members.iter().any(|member| member.class == *path);
        let is_needed = is_graded(&class.path) || assignment.operations.objects.iter().any(|it| it.name == class.path);
        let is_there = chosen.files.values().any(|source| declared_classes(source).contains(&name));
        if is_needed
            && !is_there
            && let Some(found) = holder(&candidates, name, assignment, &mut chosen.repairs)
        {
            chosen.files.insert(found.path.to_owned(), found.source.to_owned());
        }
    }
    sources.retain(|(path, source)| !syntax::is_test(path, source) && !chosen.files.contains_key(*path));
    add_mentioned(&mut chosen.files, &sources);
    chosen
}

/// A submission's sources with the provided ones that they need. Those follow the student into their own package.
pub fn with_provided(assignment: &JavaAssignment, own: &Sources) -> Sources {
    let Split { own: solution, provided } = &assignment.solution;
    let package = |sources: &Sources| sources.values().next().map(|source| package_of(source)).unwrap_or_default();
    let (given, chosen) = (package(solution), package(own));
    let is_imported = own.values().any(|source| source.contains(&format!("import {given}.")));
    let moved = |source: &String| {
        if given == chosen || is_imported || package_of(source) != given {
            return source.clone();
        }
        let declaration = if chosen.is_empty() { String::new() } else { format!("package {chosen};") };
        declaration + &source.replacen(&format!("package {given};"), "", 1)
    };
    let moved: Sources = provided.iter().map(|(path, source)| (path.clone(), moved(source))).collect();
    let declared: Vec<&str> = own.values().flat_map(|source| top_level_classes(source)).collect();
    let is_needed = |source: &str| {
        let is_offered = |name: &&str| assignment.operations.description.class(name).is_some();
        let classes = top_level_classes(source);
        classes.iter().any(is_offered) && !classes.iter().any(|name| declared.contains(name))
    };
    let mut all = own.clone();
    all.extend(moved.iter().filter(|(_, source)| is_needed(source)).map(|(path, text)| (path.clone(), text.clone())));
    add_mentioned(&mut all, &moved.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    all
}
