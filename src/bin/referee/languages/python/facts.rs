//! What the source says of each function, for the blame.

use super::assignment::{Form, Function};
use super::grader::Grader;
use super::outline::{Code, Definition, Outline};
use crate::model::{Body, CallableId, SourceFacts};
use crate::points::Points;
use crate::source::Sources;

pub fn of(grader: &Grader<'_>, modules: &Sources, outline: &Outline, function: &Function) -> SourceFacts {
    let Some(definition) = outline.definition_of(function) else {
        // Data holds no fault of its own, and neither does what a dataclass writes.
        let is_data = function.form == Form::Attribute;
        let is_generated =
            function.class().and_then(|class| outline.class(class)).is_some_and(|it| !it.decorators.is_empty());
        let body = if is_data { Body::PlainGetter } else { Body::Logic };
        return SourceFacts { body, equals_solution: is_data || is_generated, ..SourceFacts::default() };
    };
    let mut source = SourceFacts { fields: definition.fields.clone(), ..SourceFacts::default() };
    for callee in outline.reach(definition, |_| true).into_iter().filter(|it| !std::ptr::eq(*it, definition)) {
        let functions = grader.interface.assignment.functions.iter_enumerated();
        let is_it = |other: &Function| outline.definition_of(other).is_some_and(|it| std::ptr::eq(it, callee));
        let graded: Vec<CallableId> = functions.filter(|(_, other)| is_it(other)).map(|(id, _)| id).collect();
        if graded.is_empty() {
            source.helpers.insert(callee.subject());
        }
        source.calls.extend(graded);
        source.fields.extend(callee.fields.iter().cloned());
    }
    source.calls.extend(grader.interface.makers_of_arguments(function));
    // Equal text may mean something else on other fields, so it clears only what was handed out.
    let code = |sources: &Sources, it: &Definition| it.text(sources).split_whitespace().collect::<String>();
    source.equals_solution = function.points == Points::ZERO
        && grader
            .outline
            .definition_of(function)
            .is_some_and(|own| code(&grader.solution, own) == code(modules, definition));
    let kinds = &definition.code.kinds;
    let has_logic = kinds.keys().any(|kind| {
        kind.ends_with("_operator") || ["call", "assignment", "augmented_assignment", "subscript"].contains(kind)
    });
    if definition.is_stub {
        source.body = Body::Stub;
    } else if definition.fields.len() == 1 && !has_logic && !kinds.contains_key("if_statement") {
        source.body = Body::PlainGetter;
    }
    source
}

/// The subjects that may fairly pay for a fault at a place in the solution: the function that holds it, or else those
/// that use the helper or the variable that does.
pub fn holders(functions: &[Function], outline: &Outline, file: &str, offset: usize) -> Vec<String> {
    let is_graded = |subject: &str| functions.iter().any(|it| it.subject() == subject && it.points > Points::ZERO);
    let holds = |other: &str, code: &Code| other == file && code.span.contains(&offset);
    let is_in_a_function = outline.definitions.iter().any(|it| holds(&it.file, &it.code));
    let class = outline.classes.iter().rfind(|it| it.file == file && it.span.contains(&offset) && !is_in_a_function);
    let uses_it = |definition: &Definition| {
        let parts = outline.with_helpers(definition, |it| !is_graded(&it.subject()));
        let globals = outline.globals_of(&parts.iter().map(|it| &it.code).collect::<Vec<_>>());
        parts.iter().any(|it| holds(&it.file, &it.code)) || globals.iter().any(|it| holds(&it.file, &it.code))
    };
    let pays = |function: &&Function| {
        class.is_some_and(|class| function.class() == Some(&class.name))
            || outline.definition_of(function).is_some_and(uses_it)
    };
    functions.iter().filter(|it| is_graded(it.subject())).filter(pays).map(|it| it.name.to_string()).collect()
}
