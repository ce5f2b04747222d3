//! Compiles a solution, or as much of a submission as can be.

mod expressions;
pub mod files;

mod salvage;

use std::collections::BTreeMap;

use anyhow::Result;

use super::Java;
use super::description::{Description, Expression};
use super::grader::Grader;
use super::syntax::counters::{self, Codes};
use super::syntax::{self, Definition, Outline};
use super::toolchain::Classes;
use crate::exit::bad_input;
use crate::model::Value;
use crate::record::Location;
use crate::source::diagnostics::{Diagnostic, LONGEST_MESSAGE};
use crate::source::repair::{Repaired, Search};
use crate::source::{Sources, edit};
use crate::text::line_of;
use crate::visible;
use expressions::Expressions;

use salvage::{Cut, Salvage};

/// After this many rounds of cuts, all of the code is given up.
const MOST_ROUNDS: usize = 40;

/// Code that is ready to be run.
pub struct Program {
    /// With the provided ones, and without counters.
    pub sources: Sources,
    pub outline: Outline,
    pub classes: Classes,
    /// For the driver: where each argument that is no literal is worked out.
    pub expressions: Value,
    /// The first of those that does not compile with this code, and why.
    pub failed_expression: Option<String>,
}

/// What a submission's build has cost.
#[derive(Default)]
pub struct Damage {
    pub errors: Vec<Location>,
    /// The first error in each method that was taken out, by its file and its name.
    pub lost: BTreeMap<(String, String), Location>,
}

impl Program {
    /// Whether a definition only stands in for one that does not compile.
    pub fn is_lost(&self, definition: &Definition) -> bool {
        self.outline.text(definition, &self.sources).contains(&salvage::stand_in())
    }
}

fn place_of(error: &Diagnostic) -> Location {
    let place = error.trail.first().cloned().unwrap_or(Location::new("", 0));
    Location { detail: visible::clipped(&error.message, LONGEST_MESSAGE), ..place }
}

/// Cuts out what is wrong. After an error of syntax, only the first of a file is sure to be real.
fn cut_out(sources: &mut Sources, errors: &[Diagnostic], damage: &mut Damage) {
    let outline = &Outline::of(sources);
    let mut cuts: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (error, place) in errors.iter().map(|error| (error, place_of(error))) {
        let Some(source) = sources.get(&place.file) else { continue };
        let earlier = cuts.entry(place.file.clone()).or_default();
        if !earlier.is_empty() && syntax::parse(source).is_none_or(|tree| tree.root_node().has_error()) {
            continue;
        }
        let Cut { edits, lost } = Salvage { sources, outline, file: &place.file, line: place.line, error }.cut();
        if edits.iter().all(|edit| !earlier.contains(edit)) {
            earlier.extend(edits);
            lost.into_iter()
                .for_each(|name| _ = damage.lost.entry((place.file.clone(), name)).or_insert(place.clone()));
            damage.errors.extend(Some(place).filter(|new| !damage.errors.contains(new)));
        }
    }
    if cuts.is_empty() {
        damage.errors.push(place_of(&errors[0]));
        sources.clear();
    }
    for (file, edits) in cuts {
        sources.entry(file).and_modify(|source| edit::replace_all(source, edits));
    }
}

impl Grader<'_> {
    fn compile_as_written(&self, sources: &Sources) -> Result<Result<Classes, Vec<Diagnostic>>> {
        self.compiler.compile(sources, &self.class_path()?)
    }

    /// With `codes`, the program is traced. The errors are those of the sources as they are written.
    pub fn compile(
        &self,
        sources: &Sources,
        description: &Description,
        mut codes: Option<&mut Codes>,
    ) -> Result<Result<Program, Vec<Diagnostic>>> {
        let outline = Outline::of(sources);
        let mut expressions = Expressions::new(description, &outline);
        let counted =
            |(file, source): (&String, &String)| (file.clone(), counters::added(file, source, codes.as_deref_mut()));
        let mut tried: Sources = sources.iter().map(counted).collect();
        loop {
            let helper = expressions.source().map(|source| (expressions::FILE.to_owned(), source));
            let errors = match self.compile_as_written(&tried.clone().into_iter().chain(helper).collect())? {
                Err(errors) => errors,
                Ok(classes) => {
                    let failure =
                        |(it, cause): &(&Expression, String)| format!("`{}` is no {}: {cause}", it.text, it.r#type);
                    let (failed_expression, expressions) =
                        (expressions.failed.first().map(failure), expressions.table());
                    return Ok(Ok(Program {
                        sources: sources.clone(),
                        outline,
                        classes,
                        expressions,
                        failed_expression,
                    }));
                }
            };
            let is_in_the_code = |error: &Diagnostic| error.location(|file| file == expressions::FILE).is_none();
            if !errors.iter().any(is_in_the_code) && expressions.leave_out(&errors) {
                continue;
            }
            if tried == *sources {
                let (own, others): (Vec<_>, Vec<_>) = errors.into_iter().partition(is_in_the_code);
                return Ok(Err(if own.is_empty() { others } else { own }));
            }
            tried.clone_from(sources);
        }
    }

    /// A solution must compile as it stands, and so must its examples.
    pub fn compile_solution(
        &self,
        own: &Sources,
        description: &Description,
        codes: Option<&mut Codes>,
    ) -> Result<Program> {
        match self.compile(&files::with_provided(self.assignment, own), description, codes)? {
            Ok(Program { failed_expression: Some(cause), .. }) => Err(bad_input(format!("in an example, {cause}"))),
            Ok(program) => Ok(program),
            Err(errors) => {
                let Location { file, line, detail, .. } = place_of(&errors[0]);
                Err(bad_input(if file.is_empty() { detail } else { format!("{file}:{line}: {detail}") }))
            }
        }
    }

    /// Repairs the first error, if it is a typo. It is enough that the compiler gets past its method, so that a mistake
    /// elsewhere does not raise a typo's price.
    fn repair(&self, sources: &Sources, error: &Diagnostic) -> Result<Option<Repaired>> {
        let place = place_of(error);
        let Some(source) = sources.get(&place.file) else { return Ok(None) };
        let lines = match salvage::method_at(source, place.line) {
            Some(method) if method.is_balanced => {
                line_of(source, method.heading.start)..=line_of(source, method.body.end)
            }
            None if syntax::parse(source).is_some_and(|tree| !tree.root_node().has_error()) => place.line..=place.line,
            _ => 0..=usize::MAX,
        };
        let is_there =
            |it: &Diagnostic| it.trail.first().is_none_or(|at| at.file == place.file && lines.contains(&at.line));
        let build = |tried: &Repaired| {
            let errors = self.compile_as_written(&tried.sources)?.err().unwrap_or_default();
            Ok(errors.into_iter().find(is_there).map_or(Ok(()), Err))
        };
        let found =
            Search { languages: &[&Java], library: None }.run(&Repaired::new(sources.clone()), error, &build)?;
        Ok(found.map(|(repaired, ())| repaired))
    }

    pub fn build(&self, own: &Sources) -> Result<(Program, Damage)> {
        let own = own.iter().map(|(file, source)| (file.clone(), salvage::without_tests(source))).collect();
        let mut sources = files::with_provided(self.assignment, &own);
        let mut damage = Damage::default();
        for round in 0.. {
            let errors = match self.compile(&sources, &self.assignment.operations.description, None)? {
                Ok(program) => return Ok((program, damage)),
                Err(errors) if !sources.is_empty() => errors,
                Err(_) => break,
            };
            // A call of a method that was taken out is no typo.
            let is_an_echo = damage.lost.keys().any(|(_, name)| errors[0].kind.unknown_name() == Some(name));
            if round >= MOST_ROUNDS {
                sources.clear();
            } else if !is_an_echo && let Some(repaired) = self.repair(&sources, &errors[0])? {
                sources = repaired.sources;
                damage.errors.extend(repaired.repairs);
            } else {
                cut_out(&mut sources, &errors, &mut damage);
            }
        }
        anyhow::bail!("the Java compiler fails even with no code of the student's")
    }
}
