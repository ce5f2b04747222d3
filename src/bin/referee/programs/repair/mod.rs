//! Repairs the typos that stop a C, C++, Java or Python program from building, so that the rest can be marked.
//!
//! The compiler's first error suggests a few edits, and the compiler tries each. A repair stands only if the program
//! then builds, and no other edit that is as likely makes it build.

mod braces;
mod headers;
mod names;
mod punctuation;
mod python;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use anyhow::Result;

use super::build::Attempt;
use crate::calls::{Compile, Sources};
use crate::files::extension;
use crate::intake::Project;
use crate::languages::cpp::syntax::{Span, accidents, edit, kinds};
use crate::record::{Finding, Location};

const MOST_REPAIRS: usize = 8;
const MOST_BUILDS: usize = 24;
/// Ends the directives that repairs put above a file, and gives its lines their numbers back.
const END_OF_ADDED: &str = "#line 1 /* The student's file starts here. */\n";

/// A project, and what was changed in it.
#[derive(Clone)]
pub struct Repaired {
    pub project: Project,
    repairs: Vec<Location>,
}

/// A file, and the error that the compiler found in it.
struct Error<'a> {
    file: &'a str,
    source: &'a str,
    line: usize,
    message: &'a str,
}

/// One way to repair a file. Its lines keep their numbers.
#[derive(Debug)]
struct Repair {
    line: usize,
    /// What was wrong, in words for the student.
    cause: String,
    source: String,
    /// Whole lines to put above the file.
    added: String,
}

impl Error<'_> {
    fn says(&self, phrase: &str) -> bool {
        self.message.contains(phrase)
    }

    fn is_java(&self) -> bool {
        extension(self.file) == "java"
    }

    fn rewritten(&self, line: usize, cause: impl Into<String>, source: String) -> Repair {
        Repair { line, cause: cause.into(), source, added: String::new() }
    }

    fn replacing(&self, span: Span, new: &str, cause: impl Into<String>) -> Repair {
        let mut source = self.source.to_owned();
        let line = source[..span.start].matches('\n').count() + 1;
        edit::replace(&mut source, span, new);
        self.rewritten(line, cause, source)
    }

    fn adding(&self, added: String, cause: impl Into<String>) -> Repair {
        Repair { added, ..self.rewritten(self.line, cause, self.source.to_owned()) }
    }

    fn accidents(&self) -> Vec<Repair> {
        let undone = accidents::undo(self.source);
        let first = undone.accidents.first().copied();
        first.map(|(accident, line)| self.rewritten(line, accident.describe(), undone.source)).into_iter().collect()
    }

    /// Groups of repairs, the likeliest group first. Those in one group are as likely as each other.
    fn repairs(&self) -> Vec<Vec<Repair>> {
        if extension(self.file) == "py" {
            return [self.accidents()].into_iter().chain(python::syntax(self)).collect();
        }
        if !self.is_java() && !kinds::is_source(self.file) {
            return Vec::new();
        }
        let first = [self.accidents(), headers::absent(self), headers::known(self), names::declaration(self)];
        let then = [names::unknown(self), braces::unbalanced(self), punctuation::parenthesis(self)];
        first.into_iter().chain(then).chain([punctuation::semicolon(self), headers::any(self)]).collect()
    }
}

/// What repairs have put above a file, and the file.
fn split(text: &str) -> (&str, &str) {
    text.split_once(END_OF_ADDED).unwrap_or(("", text))
}

impl Repaired {
    fn text(&self, file: &str) -> Option<&str> {
        str::from_utf8(self.project.files.get(file)?).ok()
    }

    fn with(&self, file: &str, repair: Repair) -> Self {
        let added = format!("{}{}", split(self.text(file).unwrap_or_default()).0, repair.added);
        let text = if added.is_empty() { repair.source } else { [&added, END_OF_ADDED, &repair.source].concat() };
        let mut next = self.clone();
        next.project.files.insert(file.to_owned(), text.into_bytes());
        next.repairs.push(Location { detail: repair.cause, ..Location::new(file, repair.line) });
        next
    }

    /// The projects that may be free of a build's first error, in groups as for `Error::repairs`.
    fn candidates(&self, failure: &Finding) -> Vec<Vec<Self>> {
        let Some(Location { file, line, detail, .. }) = failure.locations.first() else {
            let sources = self.project.sources(kinds::is_source).into_iter();
            let repairs = sources.flat_map(|(file, text)| {
                let error = Error { file, source: split(text).1, line: 1, message: &failure.message };
                names::undefined(&error).into_iter().map(|repair| self.with(file, repair))
            });
            return vec![repairs.collect()];
        };
        let source = split(self.text(file).unwrap_or_default()).1;
        let line = (*line).clamp(1, source.lines().count().max(1));
        let groups = Error { file, source, line, message: detail }.repairs().into_iter();
        groups.map(|group| group.into_iter().map(|repair| self.with(file, repair)).collect()).collect()
    }

    /// Absent if nothing was repaired.
    pub fn finding(&self) -> Option<Finding> {
        let Location { file, line, detail, .. } = self.repairs.first()?;
        let message = format!("{file}:{line}: {detail}. The rest was marked with this repaired");
        Some(Finding::new(message).at(self.repairs.clone()))
    }
}

/// Whether a repair got the compiler past its first error.
fn is_further(before: &Finding, after: &Finding) -> bool {
    match (before.locations.first(), after.locations.first()) {
        (Some(old), Some(new)) if old.file == new.file && new.line < old.line => {
            // An error of syntax hides those of names, wherever they are.
            !names::is_unknown(&old.detail) && names::is_unknown(&new.detail)
        }
        (None, Some(_)) => false,
        _ => before.message != after.message,
    }
}

struct Search<'a, T> {
    build: &'a dyn Fn(&Project) -> Attempt<T>,
    builds_left: Cell<usize>,
}

impl<T> Search<'_, T> {
    /// The one way of making a project build, if there is just one.
    fn from(&self, project: &Repaired, failure: &Finding) -> Result<Option<(Repaired, T)>> {
        if project.repairs.len() == MOST_REPAIRS {
            return Ok(None);
        }
        for group in project.candidates(failure) {
            let mut found = Vec::new();
            for candidate in group {
                let Some(left) = self.builds_left.get().checked_sub(1) else { return Ok(None) };
                self.builds_left.set(left);
                match (self.build)(&candidate.project)? {
                    Ok(built) => found.push((candidate, built)),
                    Err(next) if is_further(failure, &next) => found.extend(self.from(&candidate, &next)?),
                    Err(_) => {}
                }
            }
            match found.len() {
                0 => {}
                1 => return Ok(found.pop()),
                _ => return Ok(None),
            }
        }
        Ok(None)
    }
}

/// Builds a project, repaired if need be. If it cannot be repaired, the error is that of the project as it came.
pub fn until_it_builds<T>(project: &Project, build: impl Fn(&Project) -> Attempt<T>) -> Attempt<(Repaired, T)> {
    let given = Repaired { project: project.clone(), repairs: Vec::new() };
    Ok(match build(project)? {
        Ok(built) => Ok((given, built)),
        Err(failure) => {
            Search { build: &build, builds_left: Cell::new(MOST_BUILDS) }.from(&given, &failure)?.ok_or(failure)
        }
    })
}

/// The repair of the misspelt or unimported name with which a Python program crashed.
pub fn after_crash(project: &Repaired, crash: &Finding) -> Option<Repaired> {
    let Location { file, line, .. } = crash.locations.first().filter(|_| project.repairs.len() < MOST_REPAIRS)?;
    let error = Error { file, source: project.text(file)?, line: *line, message: &crash.message };
    Some(project.with(file, python::name(&error)?))
}

/// Python modules with their typos repaired, and the repairs, if they then compile.
pub fn python_modules(sources: &Sources, compile: Compile<'_>) -> Result<Option<(Sources, Vec<Location>)>> {
    let files = sources.iter().map(|(file, text)| (file.clone(), text.clone().into_bytes())).collect();
    let build = |project: &Project| {
        let texts = project.sources(|_| true).into_iter();
        let sources: Sources = texts.map(|(file, text)| (file.to_owned(), text.to_owned())).collect();
        Ok(match compile(&sources)? {
            Some(error) => Err(Finding::new(format!("{}:{}: {}", error.file, error.line, error.detail)).at([error])),
            None => Ok(sources),
        })
    };
    let built = until_it_builds(&Project { files, ..Project::default() }, build)?;
    Ok(built.ok().map(|(repaired, sources)| (sources, repaired.repairs)))
}
