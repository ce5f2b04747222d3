//! Gets as much of a submission to import as can be.

use std::collections::BTreeMap;

use anyhow::Result;

use super::execute::Sources;
use super::grader::Grader;
use super::outline::{Definition, Outline};
use super::session::Session;
use super::{Python, salvage};
use crate::calls::Notation;
use crate::languages::python::assignment::{Form, Function};
use crate::record::{Finding, Location};
use crate::source::diagnostics::Diagnostic;
use crate::source::repair::{Repaired, Search};
use crate::spelling;

/// After this many, the whole module is given up.
const MOST_REMOVALS: usize = 40;

#[derive(Default)]
pub struct Built {
    pub sources: Sources,
    pub outline: Outline,
    pub syntax_errors: Vec<Location>,
    /// The functions that were taken out, by their subjects.
    pub lost: BTreeMap<String, Finding>,
    /// The functions that were found under a name that is nearly right.
    pub misnamed: Vec<Location>,
    pub notes: Vec<String>,
}

impl Built {
    /// Says whether a function went with it.
    fn remove(&mut self, place: &Location, line: usize, count: usize, cause: &str) -> bool {
        let Some(source) = self.sources.get_mut(&place.file).filter(|_| count < MOST_REMOVALS) else {
            for source in self.sources.values_mut() {
                source.clear();
            }
            return false;
        };
        let salvaged = salvage::without(source, line);
        *source = salvaged.source;
        let finding = Finding::new(format!("{cause}: {}", place.detail)).at([Location::new(&place.file, place.line)]);
        salvaged.lost.map(|subject| _ = self.lost.entry(subject).or_insert(finding)).is_some()
    }

    /// Whether the student has something by a function's name. What cannot be told from the text is taken to be there.
    pub fn has(&self, function: &Function) -> bool {
        let outline = &self.outline;
        let is_bound = |name: &str| {
            outline.statements.iter().any(|it| it.binds.contains(name) || it.code.kinds.contains_key("wildcard_import"))
        };
        let Some(class) = function.class() else {
            return outline.definition_of(function).is_some() || is_bound(function.own_name());
        };
        let lineage = outline.lineage(class);
        let name = function.own_name();
        let is_open = lineage.iter().any(|it| {
            let has_other_base = it.bases.iter().any(|base| base != "object" && outline.class(base).is_none());
            has_other_base || !it.decorators.is_empty() || it.variables.iter().any(|variable| variable.name == name)
        });
        let is_data = function.form != Form::Call && function.form != Form::Static;
        let is_inherited =
            ["__init__", "__str__", "__ne__", "__gt__", "__ge__", "__bool__", "__contains__", "__iter__"]
                .contains(&name);
        let is_defined = outline.definition_of(function).is_some();
        is_bound(class) || !lineage.is_empty() && (is_open || is_data || is_inherited || is_defined)
    }
}

impl Grader<'_> {
    /// A typo is repaired only in what the student wrote, and not in what is left of it.
    fn fix_syntax(&self, session: &Session<'_>, built: &mut Built, is_as_written: bool) -> Result<()> {
        let compile = |sources: &Sources| session.syntax_error(sources);
        let diagnostic = |error: Location| Diagnostic::new(error.detail.clone(), vec![error]);
        let build = |tried: &Repaired| Ok(compile(&tried.sources)?.map(diagnostic).map_or(Ok(()), Err));
        let search = Search { languages: &[&Python], library: None };
        for count in 0..=MOST_REMOVALS {
            let Some(error) = compile(&built.sources)? else { break };
            let given = Repaired::new(built.sources.clone());
            if is_as_written && let Some((repaired, ())) = search.run(&given, &diagnostic(error.clone()), &build)? {
                built.sources = repaired.sources;
                built.syntax_errors.extend(repaired.repairs);
                break;
            }
            built.remove(&error, salvage::holder(&error), count, "has a syntax error");
            built.syntax_errors.push(error);
        }
        Ok(())
    }

    fn fix_imports(&self, session: &Session<'_>, built: &mut Built) -> Result<bool> {
        for count in 0..=MOST_REMOVALS {
            let Some(raised) = session.import_error(&built.sources)? else { return Ok(count > 0) };
            let frame = raised.frames.iter().rfind(|it| !it.is_in_function && built.sources.contains_key(&it.file));
            let place = frame.map_or(Location::new("", 1), |frame| Location::new(&frame.file, frame.line));
            let place = Location { detail: self.interface.fault(&raised.fault), ..place };
            if !built.remove(&place, place.line, count, "cannot be defined, because its first line fails") {
                let what = if place.file.is_empty() {
                    "All code".to_owned()
                } else {
                    format!("{}:{}", place.file, place.line)
                };
                built
                    .notes
                    .push(format!("{what} was left out, because it {} when the file was imported.", place.detail));
            }
            // What is left of a statement may not compile.
            self.fix_syntax(session, &mut *built, false)?;
        }
        Ok(true)
    }

    /// The one function of the student's that could be a missing one: it takes as many arguments, and is no helper.
    fn only_one_like<'b>(&self, built: &'b Built, wanted: &Function) -> Option<&'b str> {
        let functions = &self.interface.assignment.functions;
        let declared = |function: &Function| function.parameter_names().len();
        let count = declared(wanted);
        let mut missing = functions.iter().filter(|it| it.class().is_none() && declared(it) == count && !built.has(it));
        if wanted.class().is_some() || missing.nth(1).is_some() {
            return None;
        }
        let is_own_test = |it: &Definition| it.name == "main" || it.name.starts_with("test");
        let own = || built.outline.definitions.iter().filter(|it| !is_own_test(it));
        let is_helper = |name: &String| own().any(|other| other.name != *name && other.code.names.contains_key(name));
        let mut spare = own().filter(|it| {
            let is_graded = functions.iter().any(|function| function.subject() == it.name);
            it.class.is_none() && it.parameters.len() == count && !is_graded && !is_helper(&it.name)
        });
        spare.next().filter(|_| spare.next().is_none()).map(|it| it.name.as_str())
    }

    /// Gives each function or class that is missing the one of the student's whose name is nearly its own.
    fn fix_names(&self, built: &mut Built) {
        let functions = &self.interface.assignment.functions;
        let is_spare = |name: &&str| functions.iter().all(|it| it.own_name() != *name && it.class() != Some(name));
        for function in functions.iter().filter(|function| !built.lost.contains_key(function.subject())) {
            let outline = &built.outline;
            let lacks_class = function.class().is_some_and(|class| outline.class(class).is_none());
            // A subclass inherits a constructor where its own is misspelt.
            let own = outline.definition_of(function).filter(|it| it.class.as_deref() == function.class());
            let lacks_constructor = function.is_constructor() && own.is_none();
            if built.has(function) && !lacks_constructor {
                continue;
            }
            let siblings = outline.definitions.iter().filter(|it| it.class.as_deref() == function.class());
            let (wanted, candidates): (_, Vec<_>) = match function.class().filter(|_| lacks_class) {
                Some(class) => {
                    (class, outline.classes.iter().map(|it| (it.name.as_str(), &it.file, it.line)).collect())
                }
                None => (function.own_name(), siblings.map(|it| (it.name.as_str(), &it.file, it.line)).collect()),
            };
            let near = spelling::near(wanted, candidates.iter().map(|it| it.0).filter(is_spare)).pop_first();
            let near = near.or_else(|| self.only_one_like(built, function));
            let Some(&(written, file, line)) = candidates.iter().find(|it| Some(it.0) == near) else { continue };
            let place = Location { detail: format!("`{written}` should be `{wanted}`"), ..Location::new(file, line) };
            if let Some(source) = built.sources.get_mut(file) {
                *source = super::syntax::renamed(source, written, wanted);
            }
            built.misnamed.push(place);
            built.outline = Outline::of(&built.sources);
        }
    }

    pub(super) fn build(&self, session: &Session<'_>, sources: &Sources) -> Result<Built> {
        let mut built = Built { sources: sources.clone(), ..Built::default() };
        self.fix_syntax(session, &mut built, true)?;
        built.outline = Outline::of(&built.sources);
        self.fix_names(&mut built);
        let had_tests = salvage::remove_own_tests(&mut built.sources, &built.outline, self.interface.assignment);
        self.fix_syntax(session, &mut built, false)?;
        if self.fix_imports(session, &mut built)? || had_tests {
            built.outline = Outline::of(&built.sources);
        }
        Ok(built)
    }
}
