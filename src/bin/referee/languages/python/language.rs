//! Python as a language of the grader of calls.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use index_vec::IndexVec;

use super::assignment::{Form, Function, PythonAssignment, modules};
use super::grader::Grader;
use super::outline::{Definition, Outline};
use super::session::Runtime;
use super::{Interpreter, files, interface, mutants, starter, survey, syntax};
use crate::cache::Key;
use crate::calls::{Backend, Graded, Interface, Language, Request, Sources, Survey, Tools, Work};
use crate::files::extension;
use crate::intake::{Project, Submission, SubmittedFiles, Tree};
use crate::manifest::Files;
use crate::manifest::calls::Calls;
use crate::manifest::constraint::Constraint;
use crate::model::CallableId;
use crate::points::Points;
use crate::source::Syntax;
use crate::source::mutants::Mutant;
use crate::source::repair::{Error, Repair};

pub struct Python;

impl Syntax for Python {
    fn owns(&self, path: &str) -> bool {
        extension(path) == "py"
    }

    fn code(&self, path: &str, bytes: &[u8]) -> Option<String> {
        if extension(path) == "ipynb" {
            return super::notebook::code(bytes).ok();
        }
        self.owns(path).then(|| crate::text::decode(bytes))
    }

    fn tokens<'a>(&self, source: &'a str) -> Vec<crate::source::tokens::Token<'a>> {
        super::tokens::of(source)
    }

    fn mutants(&self, file: &str, source: &str) -> Vec<Mutant> {
        mutants::of(file, source)
    }

    fn repairs(&self, error: &Error<'_>) -> Vec<Vec<Repair>> {
        super::typos::repairs(error)
    }

    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources {
        let renamed = |source: &String| {
            let numbered = names.iter().enumerate();
            numbered.fold(source.clone(), |text, (number, name)| syntax::renamed(&text, name, &format!("_own{number}")))
        };
        sources.iter().map(|(file, source)| (file.clone(), renamed(source))).collect()
    }
}

impl Language for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn command(&self) -> &'static str {
        "python3"
    }

    fn has_written(&self, files: &Files) -> bool {
        files.keys().any(|file| self.owns(file) || extension(file) == "ipynb")
    }

    fn functions(&self, files: &Files) -> BTreeMap<String, Option<String>> {
        let sources = modules(files);
        let code = |it: &Definition| it.text(&sources).split_whitespace().collect();
        Outline::of(&sources).definitions.iter().map(|it| (it.subject(), Some(code(it)))).collect()
    }

    fn definitions(&self, sources: &Sources) -> Vec<(String, String, crate::source::Span)> {
        Outline::of(sources)
            .definitions
            .iter()
            .map(|it| (it.subject(), it.file.clone(), it.code.span.clone()))
            .collect()
    }

    fn survey(&self, request: &Request<'_>) -> Result<Survey> {
        survey::propose(request)
    }

    fn checkers(&self, files: &Files) -> BTreeMap<String, String> {
        let sources = modules(files);
        survey::members(&Outline::of(&sources), &sources)
            .iter()
            .map(|it| (it.name.to_string(), it.declaration()))
            .collect()
    }

    fn interface(&self, calls: &Calls) -> Result<Box<dyn Interface>> {
        Ok(Box::new(PythonAssignment::load(calls, survey::describe)?))
    }
}

impl Interface for PythonAssignment {
    fn graded(&self) -> IndexVec<CallableId, Graded> {
        let graded = |(place, it): (usize, &Function)| Graded {
            id: it.id(),
            subject: it.subject().to_owned(),
            name: it.subject().to_owned(),
            overload: (it.form == Form::Setter).then(|| "its setter".to_owned()),
            rule: it.rule.clone(),
            points: it.points,
            entry: Some(place).filter(|_| !self.is_listed),
        };
        self.functions.iter().enumerate().map(graded).collect()
    }

    fn rubric(&self) -> Vec<(String, Points)> {
        let mut rows = vec![
            ("No syntax errors".to_owned(), self.tables.build_points),
            ("Names".to_owned(), self.tables.interface_points),
        ];
        rows.extend(self.functions.iter().map(|function| (format!("`{}`", function.id()), function.points)));
        rows.extend(self.constraints.iter().map(|constraint| (constraint.rule(), constraint.points)));
        rows.extend([
            ("Docstrings".to_owned(), self.tables.documentation_points),
            ("PEP 8 names".to_owned(), self.tables.naming_points),
        ]);
        rows
    }

    fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    fn page(&self) -> String {
        starter::page(self)
    }

    fn wanted_files(&self) -> Option<Vec<&str>> {
        None
    }

    fn select(&self, submission: &Submission) -> Result<Work> {
        let project = Project::read(&Tree::of(submission)?)?;
        let files::Chosen { sources, folders, missing, repairs } = files::choose(self, &project);
        let texts = sources.iter().flat_map(|(file, text)| [file, text]);
        let hash = Key::default().with_all(texts).with_all(&missing).with_all(&project.refusal).hex();
        let absent = missing.into_iter().map(|file| (file, String::new())).collect();
        Ok(Work {
            hash,
            submitted: SubmittedFiles { files: sources, absent, repairs, ..SubmittedFiles::default() },
            folders,
            refusal: project.refusal,
        })
    }

    fn private_names(&self, sources: &Sources) -> BTreeSet<String> {
        let is_graded = |name: &String| self.functions.iter().any(|function| function.own_name() == name);
        sources.values().flat_map(|source| syntax::private_names(source)).filter(|name| !is_graded(name)).collect()
    }

    fn is_built_in(&self) -> bool {
        false
    }

    fn with_backend(&self, tools: Tools<'_>, work: &mut dyn FnMut(&dyn Backend) -> Result<()>) -> Result<()> {
        let interpreter = &Interpreter::find()?;
        let runtime = Runtime { sandbox: tools.sandbox, interpreter };
        work(&Grader::new(interface::Interface::new(self, &[])?, runtime)?)
    }
}
