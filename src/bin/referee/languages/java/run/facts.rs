//! What the source says of each member, for the blame.

use std::ptr;

use super::super::assignment::JavaAssignment;
use super::super::build::Program;
use super::super::description::Member;
use super::super::matcher::{Found, Matcher};
use super::super::syntax::{Definition, Field, Kind, Outline};
use crate::model::{AllSourceFacts, Body, CallableId, SourceFacts};
use crate::points::Points;
use crate::source::graph::has;

/// Each definition that stands for a member. A class may override what the assignment has it inherit.
fn definitions<'o>(assignment: &JavaAssignment, matcher: &Matcher<'o>) -> Vec<(CallableId, &'o Definition)> {
    let operations = &assignment.operations;
    let mut found = Vec::new();
    for usage in &operations.usages {
        if let Found::Definition(it) = matcher.find_on(&operations.members[usage.member], &usage.way.class.name) {
            found.push((usage.member, it));
        }
    }
    found.dedup_by(|one, other| one.0 == other.0 && ptr::eq(one.1, other.1));
    found
}

/// A definition, and then those that it may call and that are graded nowhere else.
pub fn helpers<'o>(assignment: &JavaAssignment, matcher: &Matcher<'o>, start: &'o Definition) -> Vec<&'o Definition> {
    let with_points =
        definitions(assignment, matcher).into_iter().filter(|(id, _)| assignment.points[*id] > Points::ZERO);
    let graded: Vec<&Definition> = with_points.map(|(_, definition)| definition).collect();
    let mut reach = matcher.outline.reach(start, |it| !has(&graded, it));
    reach.retain(|it| ptr::eq(*it, start) || !has(&graded, it));
    reach
}

/// The members that the driver calls for one: `equals` beside `hashCode`, and those that show a result.
fn called_beside(assignment: &JavaAssignment, member: &Member) -> Vec<CallableId> {
    let operations = &assignment.operations;
    let shown = member
        .result
        .parts()
        .into_iter()
        .filter(|it| it.kind() == Kind::Own && !member.creates && !member.returns_this);
    let looks: Vec<&Member> = shown.flat_map(|it| operations.looks(&it.name)).collect();
    let is_called = |other: &Member| {
        let shares_a_class = || other.ways.iter().any(|way| member.ways.iter().any(|own| own.class == way.class));
        has(&looks, other) && !ptr::eq(other, member) || member.is_hash() && other.is_equals() && shares_a_class()
    };
    operations.members.iter_enumerated().filter(|(_, other)| is_called(other)).map(|(id, _)| id).collect()
}

fn of_definition(outline: &Outline, all: &[(CallableId, &Definition)], id: CallableId, facts: &mut SourceFacts) {
    for (_, definition) in all.iter().filter(|(own, _)| *own == id) {
        for part in outline.reach(definition, |_| true) {
            let members: Vec<CallableId> = all.iter().filter(|(_, it)| ptr::eq(*it, part)).map(|(id, _)| *id).collect();
            facts.helpers.extend(members.is_empty().then(|| outline.subject(part)));
            facts.calls.extend(members.into_iter().filter(|_| !ptr::eq(part, *definition)));
            let fields = outline.fields_used(part).into_iter().filter(|it| !it.is("static") || it.is_global());
            facts.fields.extend(fields.map(|field| field.name.clone()));
        }
        facts.body = match &definition.code {
            _ if definition.is_constructor => Body::Logic,
            code if code.is_plain_getter || definition.is_implicit => Body::PlainGetter,
            code if code.is_stub => Body::Stub,
            _ => Body::Logic,
        };
    }
    facts.calls.remove(&id);
}

pub fn of(assignment: &JavaAssignment, program: &Program) -> AllSourceFacts {
    let description = &assignment.operations.description;
    let matcher = Matcher::new(description, &program.outline);
    let all = definitions(assignment, &matcher);
    let facts = |(id, member): (CallableId, &Member)| {
        let mut facts = SourceFacts::default();
        of_definition(&program.outline, &all, id, &mut facts);
        facts.calls.extend(called_beside(assignment, member));
        // Data holds no fault of its own, and neither does what was provided or what the language supplies.
        facts.equals_solution = match matcher.find(member) {
            Found::Definition(it) if it.is_implicit && !it.is_constructor => true,
            Found::Definition(it) => assignment.solution.provided.contains_key(&program.outline.class_of(it).file),
            Found::Field(field) => {
                (facts.body, facts.fields) = (Body::PlainGetter, [field.name.clone()].into());
                true
            }
            _ => false,
        };
        facts
    };
    assignment.operations.members.iter_enumerated().map(facts).collect()
}

/// The subjects that may fairly pay for a fault at a place in the solution: the member that holds it, or else those
/// that use the helper or the field that does.
pub fn holders(assignment: &JavaAssignment, file: &str, offset: usize) -> Vec<String> {
    let (outline, matcher) = (&assignment.outline, assignment.matcher());
    let in_file = outline.classes.iter().filter(|class| class.file == file);
    let field = in_file.clone().flat_map(|class| &class.fields).find(|field| field.span.contains(&offset));
    let is_there = |it: &Definition| outline.class_of(it).file == file && it.span.contains(&offset);
    let is_in_a_definition = outline.definitions.iter().any(is_there);
    // A block of initialisers, or the constants of an enum, may serve whatever uses their class.
    let class =
        in_file.clone().rfind(|it| it.span.contains(&offset)).filter(|_| field.is_none() && !is_in_a_definition);
    let holds = |it: &Definition| {
        let sets = |field: &Field| {
            outline.fields_used(it).iter().any(|used| ptr::eq(*used, field) && (used.is("static") || it.is_constructor))
        };
        is_there(it) || field.is_some_and(sets) || class.is_some_and(|class| ptr::eq(class, outline.class_of(it)))
    };
    let members =
        assignment.operations.members.iter_enumerated().filter(|(id, _)| assignment.points[*id] > Points::ZERO);
    let pays =
        |it: &Member| matcher.definition(it).is_some_and(|it| helpers(assignment, &matcher, it).into_iter().any(holds));
    members.filter(|(_, member)| pays(member)).map(|(_, member)| member.subject()).collect()
}
