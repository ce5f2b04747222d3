//! C and C++ as languages of the grader of calls.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use index_vec::IndexVec;

use super::assignment::{ClassAssignment, Member, Reference};
use super::author::handout;
use super::build::tools::BuildOptions;
use super::files::{self, OwnFiles, Selection};
use super::grader::Grader;
use super::mutation::mutants;
use super::survey;
use super::syntax::outline::{Access, Body, Function, Outline};
use super::syntax::private_names;
use super::toolchain::Compiler;
use crate::calls::{Backend, Graded, Interface, Language, Request, Survey, Tools, Work};
use crate::intake::Submission;
use crate::manifest::Files;
use crate::manifest::calls::Calls;
use crate::manifest::constraint::Constraint;
use crate::model::CallableId;
use crate::points::Points;
use crate::source::mutants::Mutant;
use crate::source::repair::{Error, Repair};
use crate::source::{Sources, Syntax, kinds, lexer};
use crate::text;

pub struct Dialect {
    is_c: bool,
}

pub static C: Dialect = Dialect { is_c: true };
pub static CPP: Dialect = Dialect { is_c: false };

fn sources(files: &Files) -> Sources {
    files
        .iter()
        .filter(|(path, _)| kinds::is_source(path))
        .map(|(path, bytes)| (path.clone(), text::decode(bytes)))
        .collect()
}

impl Syntax for Dialect {
    fn owns(&self, path: &str) -> bool {
        kinds::is_source(path)
    }

    fn code(&self, path: &str, bytes: &[u8]) -> Option<String> {
        self.owns(path).then(|| text::decode(bytes))
    }

    fn tokens<'a>(&self, source: &'a str) -> Vec<crate::source::tokens::Token<'a>> {
        super::syntax::tokens::of(source)
    }

    fn mutants(&self, file: &str, source: &str) -> Vec<Mutant> {
        mutants::of(file, source)
    }

    fn repairs(&self, error: &Error<'_>) -> Vec<Vec<Repair>> {
        super::typos::repairs(error)
    }

    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources {
        private_names::rename(sources, names)
    }
}

impl Language for Dialect {
    fn name(&self) -> &'static str {
        if self.is_c { "c" } else { "cpp" }
    }

    fn command(&self) -> &'static str {
        "g++"
    }

    fn has_written(&self, files: &Files) -> bool {
        let has = |is_kind: fn(&str) -> bool| files.keys().any(|file| is_kind(file));
        if self.is_c { has(kinds::is_c_unit) && !has(kinds::is_cpp_unit) } else { has(kinds::is_source) }
    }

    fn functions(&self, files: &Files) -> BTreeMap<String, Option<String>> {
        let sources = sources(files);
        let mut all: BTreeMap<String, Option<String>> = BTreeMap::new();
        let is_public = |it: &&Function| !it.is_main() && it.access.is_none_or(|access| access == Access::Public);
        for function in Outline::as_written(&sources).functions.iter().filter(is_public) {
            let code = all.entry(function.qualified_name()).or_default();
            if function.body != Body::None {
                code.get_or_insert_default().push_str(&lexer::join(&lexer::code(function.code(&sources))));
            }
        }
        all
    }

    fn definitions(&self, sources: &Sources) -> Vec<(String, String, crate::source::Span)> {
        let defined = Outline::as_written(sources).functions.into_iter().filter(|it| it.body != Body::None);
        defined.map(|it| (it.qualified_name(), it.place.file, it.place.span)).collect()
    }

    fn survey(&self, request: &Request<'_>) -> Result<Survey> {
        survey::propose(if self.is_c { &C } else { &CPP }, request)
    }

    fn checkers(&self, files: &Files) -> BTreeMap<String, String> {
        Outline::as_written(&sources(files))
            .functions
            .iter()
            .map(|it| (it.name.clone(), survey::declaration(it)))
            .collect()
    }

    fn interface(&self, calls: &Calls) -> Result<Box<dyn Interface>> {
        Ok(Box::new(survey::load(calls)?))
    }
}

impl Interface for ClassAssignment {
    fn graded(&self) -> IndexVec<CallableId, Graded> {
        let graded = |it: &Member| {
            let is_overloaded = self.members.iter().filter(|other| other.subject == it.subject).count() > 1;
            let names: Vec<&str> = it.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            let overload = (is_overloaded && it.id == it.subject).then(|| format!("{}({})", it.id, names.join(", ")));
            Graded {
                id: it.id.clone(),
                subject: it.subject.clone(),
                name: overload.clone().unwrap_or(it.id.clone()),
                overload,
                rule: Some(it.rule.clone()).filter(|rule| !rule.is_empty()),
                points: it.points,
                entry: it.entry,
            }
        };
        self.members.iter().map(graded).collect()
    }

    fn rubric(&self) -> Vec<(String, Points)> {
        self.points_by_part()
    }

    fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    fn page(&self) -> String {
        handout::page(self)
    }

    fn wanted_files(&self) -> Option<Vec<&str>> {
        Some(ClassAssignment::wanted_files(self))
    }

    fn select(&self, submission: &Submission) -> Result<Work> {
        // The course of the built-in assignment compiles its own list of files, and no other.
        let own_files =
            (!self.is_built_in()).then(|| OwnFiles { known: self.files(), include_folders: self.include_folders() });
        let optional = self.optional_sources().collect();
        let submitted = files::select(submission, &Selection { wanted: self.wanted_files(), optional, own_files })?;
        Ok(Work { hash: submitted.hash(), submitted, folders: BTreeMap::new(), refusal: None })
    }

    /// There are none where the assignment prescribes the fields.
    fn private_names(&self, sources: &Sources) -> BTreeSet<String> {
        let mut names = private_names::find(sources, |file| self.is_header(file));
        names.retain(|name| self.fields.is_empty() && self.constants.iter().all(|constant| constant.name != *name));
        names.retain(|name| self.members.iter().all(|member| member.name != *name));
        names
    }

    fn is_built_in(&self) -> bool {
        self.reference == Reference::Library
    }

    fn with_backend(&self, tools: Tools<'_>, work: &mut dyn FnMut(&dyn Backend) -> Result<()>) -> Result<()> {
        let compiler = Compiler::find(tools.sandbox, tools.cache, self.compile_limits)?;
        let options = BuildOptions { is_plain: tools.is_plain_build, is_side_by_side: tools.is_side_by_side };
        work(&Grader::new(self, &compiler, options))
    }
}
