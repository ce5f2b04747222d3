//! Finds examples of a function among the calls that the solution itself makes while the other examples run.

use anyhow::Result;

use crate::calls::Grader;
use crate::languages::python::assignment::Function;
use crate::languages::python::outline::{Definition, Outline};
use crate::languages::python::{examples, literal};
use crate::model::RunOptions;
use crate::source::Sources;

const MOST_CALLS: usize = 3;
const DECORATOR: &str = include_str!("../runtime/overheard.py");

/// The sources in which some functions print their calls, each after a NUL.
fn printing_calls(sources: &Sources, wanted: &[&Function]) -> Sources {
    let outline = Outline::of(sources);
    let mut definitions: Vec<_> = wanted.iter().filter_map(|it| outline.definition_of(it)).collect();
    definitions.sort_by_key(|it| std::cmp::Reverse(it.code.span.start));
    let mut sources = sources.clone();
    for definition in definitions {
        let source = sources.entry(definition.file.clone()).or_default();
        source.insert_str(definition.code.span.start, &format!("{DECORATOR}@_overheard\n"));
    }
    sources
}

/// Whether a function may return another, which no example calls.
pub fn may_hide_a_function(member: &Function, outline: &Outline) -> bool {
    let makes_one = |it: &Definition| it.has_inner_function || it.code.kinds.contains_key("lambda");
    member.follow_ups.is_empty() && outline.definition_of(member).is_some_and(makes_one)
}

/// Text for the file of examples, with a few calls of each `wanted` function whose arguments are literals. Of one that
/// can be called already, only the calls of what it returns are taken.
pub fn examples(grader: &Grader<'_>, sources: &Sources, wanted: &[&Function]) -> Result<String> {
    let Some(traced) = grader.backend.traced(&printing_calls(sources, wanted))? else { return Ok(String::new()) };
    let scripts: Vec<_> = grader.promises().examples.iter().map(Vec::as_slice).collect();
    let run = traced.subject.run(&scripts, &RunOptions { is_persistent: true, ..RunOptions::default() })?;
    let printed: Vec<u8> = run.traces.into_iter().flatten().flat_map(|seen| seen.printed).collect();
    let printed = String::from_utf8_lossy(&printed);
    let mut text = String::new();
    for member in wanted {
        let has_inputs = !member.parameters.iter().any(|it| it.is_unknown());
        let is_plain = |line: &&str| match &examples::read(&[(*member).clone()], &[], false, line).calls().concat()[..]
        {
            [call] if !has_inputs || !call.follow_ups.is_empty() => {
                call.arguments.values().all(|it| !literal::has_code(&it.value))
            }
            _ => false,
        };
        let mut calls = Vec::new();
        for line in printed.split('\0').skip(1).filter_map(|it| it.lines().next()) {
            if calls.len() < MOST_CALLS && !calls.contains(&line) && is_plain(&line) {
                calls.push(line);
            }
        }
        text.extend(calls.iter().map(|call| format!("\n\n# As the solution calls it.\n{call}\n")));
    }
    Ok(text)
}
