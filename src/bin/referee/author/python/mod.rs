//! Derives an assignment from a Python solution: drafts one, tries it, and drafts it again with what that showed.

mod clues;
mod draft;
mod edges;
mod forms;
mod inputs;
mod learn;
pub mod starter;
mod survey;
mod values;

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::derive::{Derived, Request, coverage, try_out};
use super::project::{Files, is_within};
use super::promises;
use crate::assignment::python::is_module;
use crate::assignment::{EXAMPLES, FOUND, MANIFEST};
use crate::exit::bad_input;
use crate::files::extension;
use crate::languages::python::outline::Outline;
use crate::languages::python::{self, examples, syntax};
use crate::model::Script;
use crate::text;
use inputs::Inputs;
use survey::Member;

/// A result may turn out to be an iterator, and then an endless one.
const MOST_DRAFTS: usize = 4;
const FOUND_HEADING: &str = "# Kept by `referee init`. Put your own in examples.calls.\n\n";

/// Whether the files are a solution in Python.
pub fn is_python(files: &Files) -> bool {
    files.keys().any(|file| extension(file) == "py")
        && !files.keys().any(|file| crate::languages::cpp::syntax::kinds::is_source(file))
}

struct Derivation<'a> {
    request: &'a Request<'a>,
    provided: &'a [String],
    sources: BTreeMap<String, String>,
    outline: Outline,
    files: Files,
    /// All that the solution offers.
    members: Vec<Member>,
}

pub fn derive(given: Files, provided: &[String], request: &Request<'_>) -> Result<Derived> {
    let mut sources = BTreeMap::new();
    let mut files = Files::new();
    let mut remarks = Vec::new();
    for (path, bytes) in given {
        let is_test = path.starts_with("test_") || path.ends_with("_test.py") || path == "conftest.py";
        if provided.iter().any(|named| is_within(&path, named)) {
            files.insert(format!("solution/{path}"), bytes);
        } else if is_module(&path) && !is_test {
            sources.insert(path.clone(), text::decode(&bytes)?);
            files.insert(format!("solution/{path}"), bytes);
        } else if extension(&path) == "py" {
            let cause = if is_test { "it holds tests" } else { "it is in a subfolder; give it with --provided" };
            remarks.push(format!("Not graded: {path}: {cause}"));
        }
    }
    for (file, source) in &sources {
        if let Some(line) = syntax::first_error(source) {
            return Err(bad_input(format!("{file}:{line}: this is not Python")));
        }
    }
    let outline = Outline::of(&sources);
    let members = survey::members(&outline, &|file| sources[file].clone());
    let mut derived = Derivation { request, provided, sources, outline, files, members }.run()?;
    derived.remarks.splice(0..0, remarks);
    Ok(derived)
}

impl Derivation<'_> {
    /// The instructor's examples, and after them the doctests, as far as each can be read.
    fn examples(&self) -> Result<(String, examples::Examples)> {
        let signatures: Vec<_> = self.members.iter().map(Member::signature).collect();
        let mut text = self.request.examples.clone().unwrap_or_default();
        if let Some((line, cause)) = examples::read(&signatures, &text).errors.first() {
            return Err(bad_input(format!("{EXAMPLES}:{line}: {cause}")));
        }
        let of_classes = self.outline.classes.iter().map(|class| &class.docstring);
        let docstrings = self.outline.definitions.iter().map(|it| &it.docstring).chain(of_classes).flatten();
        for docstring in docstrings.cloned().chain(self.sources.values().filter_map(|it| syntax::module_docstring(it)))
        {
            let code = examples::of_docstring(&docstring);
            let read = examples::read(&signatures, &code);
            let good_lines = read.errors.first().map_or(usize::MAX, |(line, _)| line - 1);
            if !read.scripts.is_empty() {
                text += "\n\n# From a docstring.\n";
                text.extend(code.lines().take(good_lines).map(|line| format!("{line}\n")));
            }
        }
        let text = if self.request.examples.is_some() { text } else { text.trim_start().to_owned() };
        let read = examples::read(&signatures, &text);
        Ok((text, read))
    }

    fn write(&mut self, graded: &[Member]) {
        self.files.insert(MANIFEST.to_owned(), draft::manifest(self.request.name, self.provided, graded).into_bytes());
    }

    fn try_out<T>(&self, work: impl FnOnce(&python::Grader<'_>) -> Result<T>) -> Result<T> {
        try_out(&self.files, self.request.settings, |grader| {
            work(grader.python_grader()?.context("the draft is not of Python")?)
        })
    }

    fn keep(&mut self, scripts: String) {
        if !scripts.is_empty() {
            self.files.entry(FOUND.to_owned()).or_insert_with(|| FOUND_HEADING.into()).extend(scripts.bytes());
        }
    }

    fn run(mut self) -> Result<Derived> {
        let mut graded = Vec::new();
        let mut remarks = Vec::new();
        for draft in 1..=MOST_DRAFTS {
            let (text, read) = self.examples()?;
            (graded, remarks) =
                Inputs { outline: &self.outline, sources: &self.sources, scripts: &read.scripts }.choose(&self.members);
            if graded.is_empty() {
                let advice = "it has no function or class that can be graded yet; for a console program, give its inputs with --scripts DIR";
                return Err(bad_input([vec![advice.to_owned()], remarks].concat().join("\n")));
            }
            if !text.is_empty() {
                self.files.insert(EXAMPLES.to_owned(), text.into_bytes());
            }
            self.write(&graded);
            let has_changed = self.try_out(|grader| {
                let has_changed =
                    draft < MOST_DRAFTS && learn::results(&mut graded, grader.suite()?, &grader.interface);
                if !has_changed {
                    learn::effects(&mut graded, grader.suite()?, &grader.interface);
                    learn::drop_refused_values(&mut graded, grader.suite()?, &grader.interface);
                }
                Ok(has_changed)
            })?;
            if !has_changed {
                break;
            }
            for member in &mut self.members {
                if let Some(learnt) = graded.iter().find(|it| (&it.subject, it.form) == (&member.subject, member.form))
                {
                    (member.result, member.creates) = (learnt.result, learnt.creates.clone());
                }
            }
        }
        self.write(&graded);
        let inputs = Inputs { outline: &self.outline, sources: &self.sources, scripts: &[] };
        let spell = |grader: &python::Grader<'_>, scripts: &[Script]| -> String {
            scripts.iter().map(|script| grader.interface.script_with_variable(script, None) + "\n").collect()
        };
        let near = self
            .try_out(|grader| Ok(spell(grader, &grader.answered(inputs.near_examples(&grader.interface, &graded))?)))?;
        self.keep(near);
        let (found, lines) =
            self.try_out(|grader| grader.explore().map(|(scripts, lines)| (spell(grader, &scripts), lines)))?;
        self.keep(found);
        let (gaps, unobserved) = self.try_out(|grader| Ok((grader.gaps()?, grader.suite()?.unobserved())))?;
        for (place, member) in graded.iter_mut().enumerate() {
            member.is_unobserved = unobserved.iter().any(|id| id.index() == place);
            if member.is_unobserved {
                remarks.push(format!("No call shows what {} does, so it carries no points.", member.subject));
            }
        }
        remarks.extend(gaps);
        for definition in graded.iter().filter_map(|member| member.definition.as_ref()) {
            let code = &self.sources[&definition.file][definition.code.span.clone()];
            remarks.extend(
                definition.docstring.as_ref().and_then(|it| promises::unchecked(&definition.subject(), it, code)),
            );
        }
        if graded.iter().all(|member| member.is_unobserved) {
            return Err(bad_input(
                [vec!["none of its functions can be tested".to_owned()], remarks].concat().join("\n"),
            ));
        }
        self.write(&graded);
        remarks.extend(coverage(&lines));
        Ok(Derived { files: self.files, remarks })
    }
}
