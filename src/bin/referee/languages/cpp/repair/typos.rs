//! Gives an error to the search for typos, which whole programs share.

use std::collections::BTreeSet;

use anyhow::Result;

use super::error::Error;
use super::names::prescribed_names;
use super::{BuildFault, MOST_BUILDS, Repairer, is_further};
use crate::languages::cpp::CPP;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::build::Problem;
use crate::languages::cpp::toolchain::diagnostics::Diagnostic;
use crate::languages::cpp::toolchain::with;
use crate::record::Location;
use crate::source::repair::{Repaired, Search};
use crate::source::{Sources, edit, lexer};

fn search(library: &BTreeSet<String>) -> Search<'_> {
    Search { languages: const { &[&CPP] }, library: Some(library) }
}

/// Whether a change takes away a name that the assignment or a class declares. Such a name is no typo, and what
/// cannot see it has some other mistake.
fn renames_a_declaration(binding: &Binding<'_>, changed: &Sources) -> bool {
    let outline = &binding.outline;
    let mut declared: BTreeSet<_> = prescribed_names(binding).into_iter().map(|(name, _)| name.as_str()).collect();
    declared.extend(outline.functions.iter().filter(|it| it.access.is_some()).map(|it| it.name.as_str()));
    declared.extend(outline.variables.iter().filter(|it| it.class.is_some()).map(|it| it.name.as_str()));
    let uses = |source: &str, name: &str| lexer::code(source).iter().filter(|token| token.text == name).count();
    let mut pairs = binding.sources.values().zip(changed.values()).filter(|(before, after)| before != after);
    pairs.any(|(before, after)| declared.iter().any(|name| uses(after, name) < uses(before, name)))
}

impl Error<'_> {
    /// The error for the search. One in the driver comes of how the last of the headers ends.
    fn placed(&self) -> Diagnostic {
        let last_header = self.binding.sources.keys().rfind(|file| self.binding.is_header(file));
        let place = match last_header {
            Some(header) if self.line == 0 => Location::new(header, usize::MAX),
            _ => Location::new(self.file, self.line),
        };
        Diagnostic { trail: vec![place], ..self.diagnostic.clone() }
    }

    pub fn may_be_a_typo(&self, library: &BTreeSet<String>) -> bool {
        !search(library).suggestions(&self.binding.sources, &self.placed()).is_empty()
    }
}

impl Repairer<'_> {
    /// Why a unit does not compile, if it does not.
    fn problem_in(&self, unit: &str, tried: &Repaired) -> Result<Option<Problem>> {
        if !tried.sources.contains_key(unit) {
            return self.problem_with_the_driver(tried);
        }
        let (builder, sources) = (self.builder, &tried.files());
        // A list of headers that is only tried is not worth precompiling.
        let built = builder.budget.pay_for(if tried.directives.is_empty() {
            builder.tools.compile_unit(sources, unit)?
        } else {
            builder.tools.compiler.compile(sources, unit, &with(&builder.assignment.flags, &["-c"]))?
        });
        Ok((!built.succeeded).then(|| Problem::of(unit, &built)))
    }

    /// The builder looks an error's line up in the text, which a `#line` would mislead. So the lines are put back after.
    fn problem_with_the_driver(&self, tried: &Repaired) -> Result<Option<Problem>> {
        let mut sources = tried.sources.clone();
        for (file, directives) in &tried.directives {
            sources.insert(file.clone(), format!("{}\n{}", directives.join("\n"), tried.sources[file]));
        }
        let mut problem = self.builder.compile(&sources)?.err();
        if let Some(Problem::Compile { errors, .. }) = &mut problem {
            for place in errors.iter_mut().flat_map(|error| &mut error.trail) {
                let added = tried.directives.get(&place.file).map_or(0, Vec::len);
                place.line = place.line.saturating_sub(added).max(1);
            }
        }
        Ok(problem)
    }

    /// Says whether the error had one repair. That need only get the compiler out of the error's function, so that
    /// a mistake in another member does not raise its price.
    pub(super) fn repair_typo(&mut self, error: &Error<'_>, library: &BTreeSet<String>) -> Result<bool> {
        let Error { binding, unit, .. } = *error;
        if self.builds >= MOST_BUILDS || binding.assignment.is_provided(error.file) {
            return Ok(false);
        }
        let function = error.extent().map(|extent| extent.span);
        let build = |tried: &Repaired| {
            if self.builder.budget.is_spent() || renames_a_declaration(binding, &tried.sources) {
                return Ok(Err(error.placed()));
            }
            let Some(problem) = self.problem_in(unit, tried)? else { return Ok(Ok(())) };
            let Problem::Compile { unit, errors } = &problem else { return Ok(Err(error.placed())) };
            let next = Error::new(binding, unit, &errors[0]);
            let is_inside =
                next.file == error.file && function.is_some() && next.extent().map(|it| it.span) == function;
            Ok(if is_further(error, &problem) && !is_inside { Ok(()) } else { Err(next.placed()) })
        };
        let given = Repaired::new(binding.sources.clone());
        let Some((found, ())) = search(library).run(&given, &error.placed(), &build)? else { return Ok(false) };
        self.repaired.sources = found.sources;
        for (file, source) in &mut self.repaired.sources {
            found.directives.get(file).into_iter().flatten().for_each(|line| edit::add_directive(source, line));
        }
        self.repaired.faults.extend(found.repairs.into_iter().map(|it| BuildFault::at(&it.file, it.line, it.detail)));
        Ok(true)
    }
}
