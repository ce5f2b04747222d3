//! Which of a solution's classes are part of the task, and with which type arguments they are tried.

use super::super::description::OfferedClass;
use super::super::syntax::{self, Class, Definition, Kind, Origin, Outline, Type, TypeVariable};
use crate::source::Sources;
use crate::source::graph::{has, reachable};
use crate::source::paths::{file_name, without_extension};
use crate::source::tree::descendants;

/// Whether other classes may call it.
pub fn is_visible(definition: &Definition) -> bool {
    !definition.is("private") && !definition.is("protected") && !definition.is_main()
}

/// The types that the callers of a class see.
fn shown_types<'o>(outline: &'o Outline, class: &'o Class) -> Vec<&'o Type> {
    let definitions = outline.definitions_in(class).filter(|it| is_visible(it));
    let declared = definitions.flat_map(|it| it.parameters.iter().map(|it| &it.r#type).chain([&it.result]));
    let fields = class.instance_fields().filter(|it| it.is("public") || it.is("final") && !it.is("private"));
    declared.chain(&class.bases).chain(fields.map(|it| &it.r#type)).flat_map(Type::parts).collect()
}

/// The class that each file is named after, and those that their declarations lead to. Any other is a helper, unless it
/// only shares its file with a `main`.
pub fn offered<'o>(outline: &'o Outline, provided: &Sources) -> Vec<&'o Class> {
    let gives_its_name = |class: &Class| class.path == without_extension(file_name(&class.file));
    let is_a_task = |class: &Class| outline.definitions_in(class).any(|it| is_visible(it) && !it.is_implicit);
    let is_first = |class: &&Class| {
        let has_rival = outline.classes.iter().any(|it| it.file == class.file && gives_its_name(it) && is_a_task(it));
        let leads_its_file = class.outer().is_none() && (gives_its_name(class) || class.is("public") || !has_rival);
        leads_its_file && !provided.contains_key(&class.file)
    };
    let next = |class: &'o Class| {
        let shown = shown_types(outline, class).into_iter().filter(|it| it.origin == Origin::Own);
        let is_heir = |other: &&Class| other.outer().is_none() && other.bases.iter().any(|it| it.name == class.path);
        let is_its_builder = |other: &&Class| {
            let makes_it = |it: &Definition| is_visible(it) && !it.is_constructor && it.result.name == class.path;
            other.outer() == Some(class.path.as_str())
                && other.is("static")
                && outline.definitions_in(other).any(makes_it)
        };
        let related = outline.classes.iter().filter(|it| is_heir(it) || is_its_builder(it));
        let all = shown.filter_map(|it| outline.class(&it.name)).chain(related);
        all.filter(|it| !it.is("private")).collect()
    };
    let found = reachable(outline.classes.iter().filter(is_first), next);
    outline.classes.iter().filter(|class| has(&found, class) && !outline.is_exception(class)).collect()
}

pub fn described(class: &Class, provided: &Sources) -> OfferedClass {
    let is_provided = provided.contains_key(&class.file);
    OfferedClass { path: class.path.clone(), is_provided, constants: class.constants.clone() }
}

/// Numbers and then texts, as far as the bounds allow. With `alternates`, a second variable gets the other of the two.
pub fn type_arguments(variables: &[TypeVariable], alternates: bool) -> Vec<Vec<Type>> {
    let argument = |first: usize, place: usize, variable: &TypeVariable| match &variable.bound {
        Some(bound) if bound.name == "Number" => Type::named("Integer"),
        Some(bound) if bound.kind() == Kind::Text => Type::named("String"),
        Some(bound) if bound.kind() != Kind::Any => bound.substituted(variables, &[]),
        _ => Type::named(["Integer", "String"][(first + if alternates { place } else { 0 }) % 2]),
    };
    let list = |first| variables.iter().enumerate().map(|(place, it)| argument(first, place, it)).collect();
    let mut lists: Vec<Vec<Type>> = (0..2).map(list).collect();
    lists.dedup();
    lists
}

fn named_in_examples(outline: &Outline, examples: &str) -> Vec<Type> {
    let paths: Vec<String> = outline.classes.iter().map(|class| class.path.clone()).collect();
    let text = examples.replace('\n', "\n;") + ";";
    let Some(tree) = syntax::parse(&text) else { return Vec::new() };
    let generic = descendants(tree.root_node()).into_iter().filter(|node| node.kind() == "generic_type");
    generic.map(|node| Outline::type_in(&paths, node, &text)).collect()
}

/// The types of which there can be objects.
pub fn instances(outline: &Outline, offered: &[&Class], examples: &str) -> Vec<Type> {
    let is_generic = offered.iter().any(|class| !class.variables.is_empty());
    let mut named = if is_generic { named_in_examples(outline, examples) } else { Vec::new() };
    named.extend(offered.iter().flat_map(|class| shown_types(outline, class)).cloned());
    let mut instances: Vec<Type> = Vec::new();
    for class in offered.iter().filter(|class| class.is_concrete()) {
        let is_its = |it: &&Type| {
            let is_plain = it.parts().iter().all(|part| part.kind() != Kind::Any);
            it.name == class.path && it.arguments.len() == class.variables.len() && is_plain
        };
        let usual = type_arguments(&class.variables, true).into_iter().map(|arguments| class.with(arguments));
        for instance in usual.chain(named.iter().filter(is_its).cloned()) {
            if !instances.contains(&instance) {
                instances.push(instance);
            }
        }
    }
    instances
}
