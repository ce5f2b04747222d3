//! Reads a solution: what it offers its callers, and what each parameter takes.

mod inputs;
mod learn;
mod members;
mod overheard;
mod propose;
mod types;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::assignment::{Function, Gives};
use super::examples;
use super::outline::Outline;
use crate::manifest::calls::{self, Calls};
use crate::manifest::checked::{Checked, mistake};
use crate::source::Sources;
use inputs::Inputs;
pub use members::members;
pub use propose::propose;

/// The first paragraph of its docstring.
fn rule(function: &Function, outline: &Outline) -> Option<String> {
    let lines = outline.definition_of(function)?.docstring.as_ref()?.trim().lines().map(str::trim);
    let first: Vec<&str> =
        lines.take_while(|line| !line.is_empty() && !line.starts_with(">>>") && !line.starts_with(':')).collect();
    Some(first.join(" ")).filter(|rule| !rule.is_empty())
}

/// Adds what the assignment's file says of a function.
fn with_entry(mut function: Function, entry: &calls::Function, is_checker: bool) -> Checked<Function> {
    if let Some(name) = &entry.result {
        function.result = Gives::deserialize(StrDeserializer::<Error>::new(name.get_ref()))
            .map_err(|error| mistake(name, error.to_string()))?;
    }
    for parameter in &mut function.parameters {
        parameter.made |= is_checker;
        if parameter.is_unknown() {
            let cause = format!("nothing shows what `{}` holds; add a call to examples.calls", parameter.name);
            return Err(mistake(&entry.declaration, cause));
        }
        // Draws and checkers need the table itself.
        parameter.maker.take_if(|_| function.result.is_random() || entry.checker.is_some());
    }
    Ok(Function { rule: entry.rule.clone().or(function.rule), points: entry.points, prints: entry.prints, ..function })
}

fn inputs<'a>(outline: &'a Outline, sources: &'a Sources, members: &'a [Function], examples: &str) -> Inputs<'a> {
    Inputs { outline, sources, members, calls: examples::read(members, &[], false, examples).calls().concat() }
}

/// The functions that an assignment lists, in its order.
pub fn describe(calls: &Calls, sources: &Sources) -> Checked<Vec<Function>> {
    let outline = Outline::of(sources);
    let mut members = members(&outline, sources);
    let declarations: Vec<String> = members.iter().map(Function::declaration).collect();
    let mut listed = Vec::new();
    for entry in &calls.functions {
        let place = entry.find_in(&declarations)?;
        members[place].creates.clone_from(&entry.creates);
        members[place].rule = rule(&members[place], &outline);
        listed.push((place, entry));
    }
    let inputs = inputs(&outline, sources, &members, &calls.examples);
    listed.into_iter().map(|(place, entry)| with_entry(inputs.member(place), entry, calls.is_checker)).collect()
}
