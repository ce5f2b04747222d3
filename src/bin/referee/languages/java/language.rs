//! Java as a language of the grader of calls.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use index_vec::IndexVec;

use super::assignment::JavaAssignment;
use super::build::files;
use super::description::Form;
use super::grader::Grader;
use super::split::Split;
use super::syntax::{Definition, Outline};
use super::toolchain::{Compiler, Jdk};
use super::{Java, is_source, starter, survey};
use crate::building::jvm;
use crate::cache::Key;
use crate::calls::{Backend, Graded, Interface, Language, Request, Sources, Survey, Tools, Work};
use crate::intake::{Project, Submission, Tree};
use crate::manifest::Files;
use crate::manifest::calls::Calls;
use crate::manifest::constraint::Constraint;
use crate::model::CallableId;
use crate::points::Points;
use crate::source::{Span, lexer};
use crate::text;

fn sources(files: &Files) -> Sources {
    files.iter().filter(|(path, _)| is_source(path)).map(|(path, bytes)| (path.clone(), text::decode(bytes))).collect()
}

impl Language for Java {
    fn name(&self) -> &'static str {
        "java"
    }

    fn command(&self) -> &'static str {
        jvm::JAVAC
    }

    fn has_written(&self, files: &Files) -> bool {
        files.keys().any(|file| is_source(file))
    }

    fn functions(&self, files: &Files) -> BTreeMap<String, Option<String>> {
        let sources = sources(files);
        let outline = Outline::of(&sources);
        let mut functions: BTreeMap<String, Option<String>> = BTreeMap::new();
        for definition in outline.definitions.iter().filter(|it| !it.is_implicit || !it.parameters.is_empty()) {
            let code = functions.entry(outline.subject(definition)).or_default();
            // Overloads share their subject.
            if definition.body.is_some() {
                code.get_or_insert_default()
                    .extend(lexer::code(outline.text(definition, &sources)).iter().map(|it| it.text));
            }
        }
        functions
    }

    fn definitions(&self, sources: &Sources) -> Vec<(String, String, Span)> {
        let outline = Outline::of(sources);
        let written = outline.definitions.iter().filter(|it| !it.is_implicit && it.body.is_some());
        written.map(|it| (outline.subject(it), outline.class_of(it).file.clone(), it.span.clone())).collect()
    }

    fn survey(&self, request: &Request<'_>) -> Result<Survey> {
        survey::propose(request)
    }

    fn checkers(&self, files: &Files) -> BTreeMap<String, String> {
        let split = Split { own: sources(files), provided: Sources::new() };
        let members = survey::describe(&split, &Outline::of(&split.own), "").members;
        members.iter().filter(|it| it.form == Form::Static).map(|it| (it.name.clone(), it.declaration())).collect()
    }

    fn interface(&self, calls: &Calls) -> Result<Box<dyn Interface>> {
        Ok(Box::new(JavaAssignment::load(calls)?))
    }
}

impl Interface for JavaAssignment {
    fn graded(&self) -> IndexVec<CallableId, Graded> {
        let graded = |id: CallableId| Graded {
            id: self.operations.id(id),
            subject: self.operations.members[id].subject(),
            name: self.operations.id(id),
            overload: None,
            rule: self.operations.members[id].rule.clone(),
            points: self.points[id],
            entry: Some(id.index()),
        };
        self.points.indices().map(graded).collect()
    }

    fn rubric(&self) -> Vec<(String, Points)> {
        let tables = &self.tables;
        let mut rows =
            vec![("Compiles".to_owned(), tables.build_points), ("Names".to_owned(), tables.interface_points)];
        rows.extend(self.graded().into_iter().map(|it| (format!("`{}`", it.id), it.points)));
        rows.extend(self.constraints.iter().map(|constraint| (constraint.rule(), constraint.points)));
        rows.push(("Javadoc".to_owned(), tables.documentation_points));
        rows.push(("Names as Java's conventions have them".to_owned(), tables.naming_points));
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
        let submitted = files::choose(self, &project);
        let hash = Key::default().with(submitted.hash()).with_all(&project.refusal).hex();
        Ok(Work { hash, submitted, folders: BTreeMap::new(), refusal: project.refusal })
    }

    fn private_names(&self, sources: &Sources) -> BTreeSet<String> {
        let outline = Outline::of(sources);
        let fields = outline.classes.iter().flat_map(|it| &it.fields).filter(|it| it.is("private")).map(|it| &it.name);
        let is_a_helper = |it: &&Definition| it.is("private") && !it.is_constructor;
        let helpers = outline.definitions.iter().filter(is_a_helper).map(|it| &it.name);
        // A name that also follows a dot may be the library's, as `length` is.
        let is_taken = |name: &&String| {
            let is_anothers = |three: &[lexer::Token<'_>]| {
                three[2].text == *name && ".::".contains(three[1].text) && three[0].text != "this"
            };
            self.operations.description.members.iter().any(|member| member.name == **name)
                || sources.values().any(|source| lexer::code(source).windows(3).any(is_anothers))
        };
        fields.chain(helpers).filter(|name| !is_taken(name)).cloned().collect()
    }

    fn is_built_in(&self) -> bool {
        false
    }

    fn with_backend(&self, tools: Tools<'_>, work: &mut dyn FnMut(&dyn Backend) -> Result<()>) -> Result<()> {
        let Tools { sandbox, cache, .. } = tools;
        let compiler = Compiler { jdk: &Jdk::find()?, sandbox, cache: Some(cache), limits: self.tables.compile_limits };
        work(&Grader::new(self, compiler))
    }
}
