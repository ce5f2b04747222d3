//! Finds the members of the classes that a solution offers, and each way to call them.

use std::ptr;

use super::super::description::{Form, Input, Member, Way};
use super::super::split::Split;
use super::super::syntax::{Class, ClassKind, Definition, Field, Kind, Origin, Outline, Type, Variable};
use super::classes::{is_visible, type_arguments};
use super::streams::Streams;
use crate::source::Sources;

/// The last input of a method that reads standard input has this name.
const TYPED_LINES: &str = "typed_lines";
const BRANCHES: [&str; 6] = [
    "if_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "switch_expression",
    "try_statement",
];

struct Finder<'a> {
    outline: &'a Outline,
    sources: Sources,
    provided: &'a Sources,
    /// Each with the definition that it stands for, unless it is a field.
    found: Vec<(Option<&'a Definition>, Member)>,
}

/// The first paragraph of a Javadoc comment.
fn rule(comment: &str) -> Option<String> {
    let lines = comment.trim_end_matches("*/").lines().map(|line| line.trim().trim_start_matches(['/', '*']).trim());
    let first = lines.skip_while(|it| it.is_empty()).take_while(|it| !it.is_empty() && !it.starts_with(['@', '<']));
    Some(first.collect::<Vec<_>>().join(" ")).filter(|rule| !rule.is_empty())
}

impl<'a> Finder<'a> {
    /// A longer method earns more, within bounds.
    fn weight(&self, definition: &Definition) -> u32 {
        let class = self.outline.class_of(definition);
        let branches = BRANCHES.iter().filter(|kind| definition.code.kinds.contains_key(*kind)).count();
        match definition.is_implicit {
            _ if self.provided.contains_key(&class.file) => 0,
            true => self.outline.lineage(class).iter().any(|it| it.instance_fields().next().is_some()).into(),
            false => 2 + branches.min(2) as u32,
        }
    }

    /// Whether what a definition returns is a new object of the assignment's, and not one that was put in earlier.
    fn creates(&self, reach: &[&Definition], form: Form) -> bool {
        let Definition { result, code, .. } = reach[0];
        let made = self.outline.class(&result.name).filter(|it| result.origin == Origin::Own && it.is_concrete());
        let makes = |class| reach.iter().any(|it| it.is_constructor && ptr::eq(self.outline.class_of(it), class));
        made.is_some_and(|class| form == Form::Static || makes(class)) && !code.returns_this
    }

    fn member(&self, definition: &Definition, form: Form) -> Member {
        let reach = self.outline.reach(definition, |_| true);
        let Streams { is_typed_to, reads, prints } = Streams::of(&reach, self.outline, &self.sources);
        let input = |name: &str| Input { name: name.to_owned(), ..Input::default() };
        let parameter = |it: &Variable| Input {
            may_be_null: !it.r#type.is_primitive() && reach.iter().any(|part| part.code.null_tested.contains(&it.name)),
            ..input(&it.name)
        };
        let mut member = Member {
            class: self.outline.class_of(definition).path.clone(),
            name: definition.name.clone(),
            form,
            parameters: definition.parameters.clone(),
            result: definition.result.clone(),
            has_rest: definition.has_rest,
            inputs: definition.parameters.iter().map(parameter).collect(),
            ways: Vec::new(),
            is_typed_to,
            reads,
            creates: self.creates(&reach, form),
            returns_this: definition.code.returns_this,
            is_observer: false,
            prints,
            is_wanted: true,
            weight: self.weight(definition),
            rule: definition.comment.as_deref().and_then(rule),
        };
        if member.is_equals() {
            member.inputs[0].may_be_null = true;
        }
        member.inputs.splice(..0, (form == Form::OnConstant).then(|| input("the constant")));
        member.inputs.extend(member.is_hash().then(|| input("other")));
        member.inputs.extend(is_typed_to.then(|| input(TYPED_LINES)));
        let changes = reach.iter().any(|it| it.code.has_effects && !it.is_constructor);
        let gives_data = member.result.kind() != Kind::Void && !member.creates && !member.returns_this;
        member.is_observer = form == Form::Method && member.inputs.is_empty() && gives_data && !changes && !prints;
        member
    }

    /// `owner` is the type that declares the definition, and `on` the one that it is called on.
    fn add(&mut self, definition: &'a Definition, form: Form, owner: &Type, on: &Type) {
        let place = self.found.iter().position(|(known, _)| known.is_some_and(|it| ptr::eq(it, definition)));
        let place = place.unwrap_or_else(|| {
            self.found.push((Some(definition), self.member(definition, form)));
            self.found.len() - 1
        });
        let member = &mut self.found[place].1;
        let of_class = &self.outline.class_of(definition).variables;
        for arguments in type_arguments(&definition.variables, false) {
            let actual =
                |it: &Type| it.substituted(&definition.variables, &arguments).substituted(of_class, &owner.arguments);
            let mut inputs: Vec<Type> = definition.parameters.iter().map(|it| actual(&it.r#type)).collect();
            inputs.splice(..0, (form == Form::OnConstant).then(|| on.clone()));
            inputs.extend(member.is_hash().then(|| on.clone()));
            inputs.extend(member.is_typed_to.then(|| Type::named("Scanner")));
            let way = Way { class: on.clone(), inputs, result: actual(&definition.result) };
            if member.is_equals() && form == Form::Method && !member.is_typed_to {
                let others = [owner.clone(), Type::named("String")];
                member.ways.extend(others.map(|other| Way { inputs: vec![other], ..way.clone() }));
            } else {
                member.ways.push(way);
            }
        }
    }

    fn add_field(&mut self, class: &Class, field: &Field, way: Way, is_wanted: bool) {
        let is_it = |it: &Member| it.form == Form::Field && it.class == class.path && it.name == field.name;
        if let Some((_, member)) = self.found.iter_mut().find(|(_, member)| is_it(member)) {
            return member.ways.push(way);
        }
        let member = Member {
            class: class.path.clone(),
            name: field.name.clone(),
            form: Form::Field,
            result: field.r#type.clone(),
            ways: vec![way],
            is_observer: true,
            is_wanted,
            weight: (!self.provided.contains_key(&class.file)).into(),
            ..Member::default()
        };
        self.found.push((None, member));
    }

    /// The classes of the code's own that a type is one of, the nearest first, each with its type arguments.
    fn owners(&self, instance: &Type) -> Vec<(&'a Class, Type)> {
        let own = self.outline.supertypes(instance).into_iter().filter(|it| it.origin == Origin::Own);
        own.filter_map(|owner| Some((self.outline.class(&owner.name)?, owner))).collect()
    }

    /// The methods that the objects of a type have, inherited ones too, each with the type that declares it.
    fn methods_of(&self, instance: &Type) -> Vec<(&'a Definition, Type)> {
        let mut methods = Vec::new();
        let mut hidden: Vec<(&String, Vec<String>)> = Vec::new();
        let is_a_method = |it: &&Definition| !it.is_constructor && !it.is("static") && it.body.is_some();
        for (class, owner) in self.owners(instance) {
            for definition in self.outline.definitions_in(class).filter(is_a_method) {
                let erased = |it: &Variable| it.r#type.substituted(&class.variables, &owner.arguments).erased();
                let signature = (&definition.name, definition.parameters.iter().map(erased).collect());
                if is_visible(definition) && !hidden.contains(&signature) {
                    methods.push((definition, owner.clone()));
                }
                hidden.push(signature);
            }
        }
        methods
    }

    /// A class that only holds static methods needs no objects, unless one of those `is_passed`.
    fn add_objects(&mut self, class: &'a Class, instance: &Type, is_passed: bool) {
        let methods = self.methods_of(instance);
        let mut fields = Vec::new();
        for (holder, owner) in self.owners(instance) {
            let visible = holder.instance_fields().filter(|field| !field.is("private") && !field.is("protected"));
            fields.extend(visible.map(|it| (holder, it, it.r#type.substituted(&holder.variables, &owner.arguments))));
        }
        let needs_an_outer_object = class.outer().is_some() && class.kind == ClassKind::Class && !class.is("static");
        if !needs_an_outer_object && (!methods.is_empty() || !fields.is_empty() || is_passed) {
            for constructor in self.outline.definitions_in(class).filter(|it| it.is_constructor && is_visible(it)) {
                self.add(constructor, Form::Constructor, instance, instance);
            }
        }
        let shows = |it: &Definition| it.result.kind() != Kind::Void && it.name != "equals" && it.name != "hashCode";
        let is_shown_otherwise = methods.iter().any(|(it, _)| shows(it) || it.code.calls("println"));
        for (definition, owner) in methods {
            self.add(definition, Form::Method, &owner, instance);
        }
        for (holder, field, result) in fields {
            let way = Way { class: instance.clone(), inputs: Vec::new(), result };
            self.add_field(holder, field, way, !is_shown_otherwise);
        }
    }
}

pub fn of(outline: &Outline, split: &Split, offered: &[&Class], instances: &[Type]) -> Vec<Member> {
    let mut finder = Finder { outline, sources: split.all(), provided: &split.provided, found: Vec::new() };
    let parameters = outline.definitions.iter().filter(|it| is_visible(it)).flat_map(|it| &it.parameters);
    let passed: Vec<&Type> = parameters.flat_map(|it| it.r#type.parts()).collect();
    for class in offered {
        let is_passed = outline.lineage(class).iter().any(|base| passed.iter().any(|it| it.name == base.path));
        for instance in instances.iter().filter(|instance| instance.name == class.path) {
            finder.add_objects(class, instance, is_passed);
        }
        let bare = class.with(Vec::new());
        for definition in outline.definitions_in(class).filter(|it| is_visible(it) && !it.is_constructor) {
            if definition.is("static") {
                finder.add(definition, Form::Static, &bare, &bare);
            } else if class.kind == ClassKind::Enum && definition.body.is_some() {
                finder.add(definition, Form::OnConstant, &bare, &bare);
            }
        }
    }
    finder.found.into_iter().map(|(_, member)| member).collect()
}
