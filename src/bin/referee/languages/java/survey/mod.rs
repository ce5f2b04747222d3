//! Reads a solution: what it offers its callers, and what its examples add to that.

mod classes;
mod members;
mod streams;

use std::collections::BTreeSet;

use anyhow::Result;

use super::description::{Description, Expression, Form, Member};
use super::operations::Operations;
use super::scripts;
use super::split::Split;
use super::syntax::{self, Kind, Outline};
use crate::calls::{Request, Survey};
use crate::exit::{BadLine, bad_input};
use crate::manifest::calls::Function;
use crate::manifest::{EXAMPLES, Files, is_within};
use crate::model::Value;
use crate::points::Points;
use crate::source::tree::first_error;
use crate::text;

const INTERFACE_POINTS: f64 = 5.0;

/// Notes what the examples show. Gives the first line of them that cannot be read, with the cause.
fn learn(description: &mut Description, examples: &str) -> Option<(usize, String)> {
    let operations = Operations::new(description.clone(), description.members.clone().into(), true);
    let read = scripts::read(&operations, examples);
    let mut expressions = BTreeSet::new();
    for (_, step) in read.scripts.iter().flatten() {
        let member = &mut description.members[operations.usages[step.operation].member.index()];
        member.is_wanted = true;
        for (input, value) in member.inputs.iter_mut().zip(&step.arguments) {
            input.is_in_an_example = true;
            input.may_be_null |= *value == Value::Null;
            expressions.extend(Expression::all_in(value));
        }
    }
    description.expressions = expressions.into_iter().collect();
    description.imports.extend(read.imports);
    read.errors.into_iter().next()
}

fn without_examples(split: &Split, outline: &Outline, examples: &str) -> Description {
    let offered = classes::offered(outline, &split.provided);
    let instances = classes::instances(outline, &offered, examples);
    let is_the_librarys =
        |import: &&String| !outline.classes.iter().any(|class| import.contains(&format!(" {}.", class.package)));
    Description {
        classes: offered.iter().map(|class| classes::described(class, &split.provided)).collect(),
        members: members::of(outline, split, &offered, &instances),
        instances: instances.iter().map(|instance| outline.supertypes(instance)).collect(),
        expressions: Vec::new(),
        imports: outline.imports.iter().map(|(_, text)| text).filter(is_the_librarys).cloned().collect(),
        thrown: outline.throws.iter().filter_map(|it| it.class.clone()).collect(),
    }
}

pub fn describe(split: &Split, outline: &Outline, examples: &str) -> Description {
    let mut description = without_examples(split, outline, examples);
    learn(&mut description, examples);
    description
}

/// Why no script can call a member.
fn obstacle(member: &Member, operations: &Operations) -> String {
    let way = member.ways.first().filter(|way| !member.has_receiver() || operations.object_type(&way.class).is_some());
    let lacking = way.and_then(|way| (0..way.inputs.len()).find(|at| operations.domain(member, way, *at).is_none()));
    match way.zip(lacking).map(|(way, place)| (way.inputs[place].kind(), &member.inputs[place].name)) {
        Some((Kind::Scanner, _)) if member.is_typed_to => {
            format!("it reads standard input, and no example ends in a comment such as {} \"yes\", 3", scripts::TYPED)
        }
        Some((_, name)) => format!("no example shows what `{name}` holds"),
        None => "it needs an object that cannot be made".to_owned(),
    }
}

/// The files that the assignment keeps, and what is left out.
fn kept_files(request: &Request<'_>) -> Result<(Files, Vec<String>)> {
    let (mut files, mut left_out) = (Files::new(), Vec::new());
    for (path, bytes) in &request.solutions[0] {
        let is_provided = request.provided.iter().any(|named| is_within(path, named));
        if !is_provided && !super::is_source(path) {
            continue;
        }
        let source = if is_provided { String::new() } else { text::decode(bytes) };
        if !is_provided && syntax::is_test(path, &source) {
            left_out.push(format!("{path}: it holds tests"));
            continue;
        }
        if let Some(line) = syntax::parse(&source).as_ref().and_then(first_error) {
            return Err(bad_input(format!("{path}:{line}: this is not Java")));
        }
        files.insert(path.clone(), bytes.clone());
    }
    Ok((files, left_out))
}

pub fn propose(request: &Request<'_>) -> Result<Survey> {
    let (solution, left_out) = kept_files(request)?;
    let split = Split::of(&solution, &request.provided)?;
    let mut description = without_examples(&split, &Outline::of(&split.all()), &request.examples);
    if let Some((line, cause)) = learn(&mut description, &request.examples) {
        return Err(BadLine { file: EXAMPLES.to_owned(), line, cause }.into());
    }
    let wanted = description.members.iter().filter(|member| member.is_wanted).cloned().collect();
    let operations = Operations::new(description, wanted, false);
    let mut functions = Vec::new();
    for (id, member) in operations.members.iter_enumerated() {
        let is_tested = operations.usages.iter().any(|usage| usage.member == id);
        let weight = Points::try_from(f64::from(member.weight)).unwrap_or_default();
        let function = Function {
            prints: member.prints && is_tested,
            untested: (!is_tested).then(|| obstacle(member, &operations)),
            ..Function::new(&member.declaration(), weight)
        };
        if is_tested || member.weight > 0 && member.form != Form::Field {
            functions.push((member.subject(), function));
        }
    }
    Ok(Survey {
        functions,
        solution,
        provided: request.provided.clone(),
        examples: request.examples.clone(),
        build_keys: String::new(),
        behaviour_keys: String::new(),
        optional_tables: include_str!("optional.toml"),
        interface_points: INTERFACE_POINTS,
        left_out,
    })
}

#[cfg(test)]
pub mod tests {
    use super::super::operations::Usage;
    use super::*;

    /// The operations of a solution of one file.
    pub fn operations(source: &str, examples: &str) -> Operations {
        let split = Split::of(&[("A.java".to_owned(), source.into())].into(), &[]).unwrap();
        let description = describe(&split, &Outline::of(&split.all()), examples);
        let wanted = description.members.iter().filter(|member| member.is_wanted).cloned().collect();
        Operations::new(description, wanted, false)
    }

    fn ways(source: &str, examples: &str) -> Vec<String> {
        let operations = operations(source, examples);
        let way = |it: &Usage| {
            let inputs: Vec<String> = it.way.inputs.iter().map(ToString::to_string).collect();
            format!("{} {}({})", it.way.class, operations.members[it.member].subject(), inputs.join(", "))
        };
        operations.usages.iter().map(way).collect()
    }

    #[test]
    fn an_inherited_method_is_one_member_of_each_class_that_can_be_made() {
        let source = "public abstract class A<T> { abstract T get(); boolean has(T it) { return get() == it; }\n\
            private void help() {} static class Node { int value; } public static void main(String[] words) {} }\n\
            class B extends A<String> { String get() { return \"\"; } } class Bad extends Exception {}";
        assert_eq!(ways(source, ""), ["B B.B()", "B B.get()", "B A.has(String)"]);
    }

    #[test]
    fn a_generic_class_is_tried_with_numbers_with_texts_and_as_the_examples_have_it() {
        let source = "class A<T extends Comparable<T>> { A(T first) {} int size() { return 1; } }";
        let made: Vec<_> = ways(source, "new A<Double>(1.5)").into_iter().filter(|it| it.contains("A.A")).collect();
        assert_eq!(made, ["A<Integer> A.A(Integer)", "A<String> A.A(String)", "A<Double> A.A(Double)"]);
    }

    #[test]
    fn a_class_is_made_by_its_builder() {
        let source =
            "class A { private A() {} int size() { return 1; } static class B { A build() { return new A(); } } }";
        assert!(ways(source, "").contains(&"A A.size()".to_owned()));
    }

    #[test]
    fn a_parameter_of_the_librarys_needs_an_example() {
        let source = "class A { static <T> int count(List<T> all, Predicate<T> test) { return 0; } }";
        assert!(ways(source, "").is_empty());
        assert_eq!(ways(source, "A.count(List.of(\"a\"), it -> true)"), ["A A.count(List<String>, Predicate<String>)"]);
    }
}
