//! Finds the global variable whose initialisation stops the program before `main`, and takes it out.

use anyhow::Result;

use super::drop::without_code;
use super::error::Error;
use super::{BuildFault, MOST_BUILDS, Repairer};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::CallableId;
use crate::languages::cpp::build::{Executable, Problem};
use crate::languages::cpp::syntax::outline::{Body, Place};
use crate::record::{Finding, Location};
use crate::source::{Sources, edit, lexer};

const ARITHMETIC: [&str; 12] =
    ["bool", "char", "const", "double", "float", "inline", "int", "long", "short", "size_t", "static", "unsigned"];

/// A variable that is initialised before `main`. Taking out another moves its text, but not its line.
struct Global {
    name: String,
    location: Location,
}

/// Sources that compile without a global.
struct TakenOut {
    sources: Sources,
    /// The members that used it, each with a line that did.
    users: Vec<(CallableId, Location)>,
}

/// The name and the place of whatever may declare a global.
fn declarations<'a>(binding: &'a Binding<'_>) -> Vec<(&'a str, &'a Place)> {
    let mut found = Vec::new();
    for variable in &binding.outline.variables {
        if variable.class.is_none() || variable.is_static {
            found.push((variable.name.rsplit("::").next().unwrap_or(&variable.name), &variable.place));
        }
    }
    // Without knowing the types, `Board board(SIZE);` reads as the declaration of a function.
    let functions = &binding.outline.functions;
    for function in functions.iter().filter(|function| function.access.is_none() && !function.parameters.is_empty()) {
        if functions.iter().all(|other| other.name != function.name || other.body == Body::None) {
            found.push((function.name.as_str(), &function.place));
        }
    }
    found
}

/// The globals whose initialisation may run code, each before those that it could be made from.
fn candidates(binding: &Binding<'_>) -> Vec<Global> {
    let mut found = declarations(binding);
    found.sort_by_key(|(_, place)| (binding.is_header(&place.file), std::cmp::Reverse(place.span.start)));
    let mut globals = Vec::new();
    for (name, place) in found {
        let words = lexer::words(place.text(&binding.sources));
        let is_plain_number = words.iter().all(|word| *word == name || ARITHMETIC.contains(word));
        if !is_plain_number && !words.contains(&"constexpr") {
            globals.push(Global { name: name.to_owned(), location: place.location() });
        }
    }
    globals
}

/// Erases a global with its declarations in the headers, so that the compiler points at each use of it.
fn erase(binding: &Binding<'_>, sources: &mut Sources, name: &str, file: &str) {
    for (other, place) in declarations(binding) {
        let is_same = other == name && (place.file == file || binding.is_header(&place.file));
        if let Some(source) = sources.get_mut(&place.file).filter(|_| is_same) {
            edit::erase(source, place.span.clone(), |token| token.is_code());
        }
    }
}

impl<'a> Repairer<'a> {
    /// Charges the build for a program that does not start, and takes out the global that stops it, if one does.
    /// Says whether the sources have changed.
    pub(super) fn repair_start(&mut self, executable: &Executable<'_>) -> Result<bool> {
        let Some(failure) = self.checks.failure_to_start(executable)? else { return Ok(false) };
        let mut found = None;
        if let Some(global) = self.find_stopper()? {
            found = self.take_out(self.repaired.sources.clone(), &global)?.map(|taken_out| (global, taken_out));
        }
        let Some((Global { name, location }, taken_out)) = found else {
            self.repaired.add_fault(Finding::new(format!("before `main` begins, the program {failure}")));
            return Ok(false);
        };
        let place = format!("{}:{}", location.file, location.line);
        let detail = format!("before `main` begins, the initialisation of the global `{name}` {failure}");
        self.repaired.faults.push(BuildFault::at(&location.file, location.line, detail));
        for (member, location) in taken_out.users {
            let message = format!("it uses the global `{name}`, whose initialisation at {place} stops the program");
            self.repaired.lost.entry(member).or_insert(Finding::new(message).at([location]));
        }
        self.repaired.sources = taken_out.sources;
        Ok(true)
    }

    /// Takes out one global after another until the program starts. The last to go must have stopped it.
    fn find_stopper(&mut self) -> Result<Option<Global>> {
        let mut sources = self.repaired.sources.clone();
        for global in candidates(&Binding::new(self.builder.assignment, sources.clone())) {
            let Some(taken_out) = self.take_out(sources.clone(), &global)? else { continue };
            sources = taken_out.sources;
            if let Some(executable) = self.builder.try_build(&sources)?
                && self.checks.failure_to_start(&executable)?.is_none()
            {
                return Ok(Some(global));
            }
        }
        Ok(None)
    }

    /// Erases a global, and then each function and global that no longer compiles.
    fn take_out(&mut self, mut sources: Sources, global: &Global) -> Result<Option<TakenOut>> {
        let assignment = self.builder.assignment;
        erase(&Binding::new(assignment, sources.clone()), &mut sources, &global.name, &global.location.file);
        let mut users = Vec::new();
        while self.builds < MOST_BUILDS && !self.builder.budget.is_spent() {
            let (unit, errors) = match self.compile(&sources)? {
                Ok(_) => return Ok(Some(TakenOut { sources, users })),
                Err(Problem::Compile { unit, errors }) => (unit, errors),
                Err(_) => break,
            };
            let binding = Binding::new(assignment, sources.clone());
            let error = Error::new(&binding, &unit, &errors[0]);
            let is_here = |place: &Place| place.file == error.file && place.line == error.line;
            if let Some((name, _)) = declarations(&binding).into_iter().find(|(_, place)| is_here(place)) {
                erase(&binding, &mut sources, name, error.file);
            } else if let Some(extent) = error.extent() {
                sources = error.with_edits(&[without_code(&error, &extent)]);
                if let Some(member) = error.member_of(&extent) {
                    users.push((member, Location::new(error.file, error.line)));
                }
            }
            if sources == binding.sources {
                break;
            }
        }
        Ok(None)
    }
}
