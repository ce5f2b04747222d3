//! Reads a solution: what it offers its callers, and what each parameter takes.

mod inputs;
mod learn;
mod members;
mod overheard;
mod propose;
mod types;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::assignment::{Function, Gives, Parameter, TYPED_LINES};
use super::examples;
use super::outline::Outline;
use crate::manifest::calls::{self, Calls};
use crate::manifest::checked::{Checked, made_up, mistake};
use crate::source::Sources;
use inputs::Inputs;
use members::{Input, Member};
pub use propose::propose;

/// The name and the declaration of each function.
pub fn declarations(sources: &Sources) -> Vec<(String, String)> {
    members::members(&Outline::of(sources), &|file| sources[file].clone())
        .iter()
        .map(|it| (it.subject.clone(), it.declaration()))
        .collect()
}

/// The first paragraph of its docstring.
fn rule(member: &Member) -> Option<String> {
    let lines = member.definition.as_ref()?.docstring.as_ref()?.trim().lines().map(str::trim);
    let first: Vec<&str> =
        lines.take_while(|line| !line.is_empty() && !line.starts_with(">>>") && !line.starts_with(':')).collect();
    Some(first.join(" ")).filter(|rule| !rule.is_empty())
}

fn function(member: Member, entry: &calls::Function, is_checker: bool) -> Checked<Function> {
    let result = match &entry.result {
        Some(name) => Gives::deserialize(StrDeserializer::<Error>::new(name.get_ref()))
            .map_err(|error| mistake(name, error.to_string()))?,
        None => member.result,
    };
    let parameter = |input: &Input| Parameter {
        name: toml::Spanned::new(entry.declaration.span(), input.declared.name.clone()),
        values: Vec::new(),
        made: input.shape.is_some() || is_checker,
        shape: input.shape.clone(),
        object: input.object.clone(),
        // Draws and checkers need the table itself.
        maker: input.maker.clone().filter(|_| !result.is_random() && entry.checker.is_none()),
        optional: input.is_optional(),
        keyword: input.is_by_name || input.declared.is_keyword_only,
        compare_after: !input.declared.name.starts_with('*') && input.declared.name != TYPED_LINES,
        at_least: None,
    };
    if let Some(input) = member
        .parameters
        .iter()
        .find(|it| it.shape.is_none() && it.object.is_none() && !it.is_optional() && !is_checker)
    {
        return Err(mistake(
            &entry.declaration,
            format!("nothing shows what `{}` holds; add a call to examples.calls", input.declared.name),
        ));
    }
    Ok(Function {
        rule: entry.rule.clone().or(rule(&member)),
        parameters: member.parameters.iter().map(parameter).collect(),
        name: made_up(member.subject),
        file: made_up(member.file),
        points: entry.points,
        form: member.form,
        classes: member.classes,
        creates: member.creates,
        prints: entry.prints,
        follow_ups: member.follow_ups,
        globals: member.globals,
        result,
    })
}

fn inputs<'a>(outline: &'a Outline, sources: &'a Sources, members: &'a [Member], examples: &str) -> Inputs<'a> {
    let signatures: Vec<_> = members.iter().map(Member::signature).collect();
    Inputs { outline, sources, members, calls: examples::read(&signatures, &[], examples).scripts.concat() }
}

/// The functions that an assignment lists, in its order.
pub fn describe(calls: &Calls, sources: &Sources) -> Checked<Vec<Function>> {
    let outline = Outline::of(sources);
    let mut members = members::members(&outline, &|file| sources[file].clone());
    let declarations: Vec<String> = members.iter().map(Member::declaration).collect();
    let mut listed = Vec::new();
    for entry in &calls.functions {
        let place = entry.find_in(&declarations)?;
        members[place].creates.clone_from(&entry.creates);
        listed.push((place, entry));
    }
    let inputs = inputs(&outline, sources, &members, &calls.examples);
    listed.into_iter().map(|(place, entry)| function(inputs.member(place), entry, calls.is_checker)).collect()
}
