//! Puts the solution's definitions of some members into a student's source, where they can work on the student's fields.

use std::collections::BTreeMap;
use std::ptr;

use super::super::assignment::JavaAssignment;
use super::super::build::Program;
use super::super::matcher::Matcher;
use super::super::syntax::{Class, Definition, Field, Outline};
use super::facts::helpers;
use crate::model::Callables;
use crate::source::edit::{self, Edit};
use crate::source::{Sources, Span, lexer};

/// It ends the name of whatever comes from the solution, so that none clashes with one of the student's.
const SUFFIX: &str = "_of_the_solution";

/// What tells a field from the others of its class, whatever it is called: its type, and the place of the constructor's
/// parameter that it is given.
fn role(field: &Field, class: &Class, outline: &Outline) -> (String, Option<usize>) {
    let mut constructors: Vec<&Definition> = outline.definitions_in(class).filter(|it| it.is_constructor).collect();
    constructors.sort_by_key(|it| it.parameters.len());
    let place = constructors.last().and_then(|constructor| {
        let (_, value) = constructor.code.stored.iter().find(|(name, _)| *name == field.name)?;
        constructor.parameters.iter().position(|parameter| parameter.name == *value)
    });
    (field.r#type.to_string(), place)
}

/// The student's name for each field of the solution's class. There are none unless each has just one match.
fn matching(model: (&Class, &Outline), own: (&Class, &Outline)) -> Option<BTreeMap<String, String>> {
    let roles = |(class, outline): (&Class, &Outline)| -> Vec<_> {
        class.instance_fields().map(|field| (field.name.clone(), role(field, class, outline))).collect()
    };
    let (mut models, mut others) = (roles(model), roles(own));
    let mut names = BTreeMap::new();
    for same in models.extract_if(.., |it| others.contains(it)).collect::<Vec<_>>() {
        others.retain(|other| *other != same);
        names.insert(same.0.clone(), same.0);
    }
    for (name, role) in &models {
        let [(own_name, _)] = others.iter().filter(|(_, other)| other == role).collect::<Vec<_>>()[..] else {
            return None;
        };
        names.insert(name.clone(), own_name.clone());
    }
    let mut roles: Vec<_> = models.iter().map(|(_, role)| role).collect();
    roles.sort();
    roles.dedup();
    (roles.len() == models.len() && models.len() == others.len()).then_some(names)
}

/// New names for what some code of the solution mentions.
#[derive(Default)]
struct Renaming {
    variables: BTreeMap<String, String>,
    methods: BTreeMap<String, String>,
}

impl Renaming {
    fn applied(&self, code: &str, definition: Option<&Definition>) -> String {
        let tokens = lexer::code(code);
        let edit = |(at, token): (usize, &lexer::Token<'_>)| {
            let before = at.checked_sub(1).map_or("", |before| tokens[before].text);
            let is_a_method = before == "::" || tokens.get(at + 1).is_some_and(|next| next.text == "(");
            let is_local =
                before != "." && !is_a_method && definition.is_some_and(|it| it.code.local(token.text).is_some());
            let new = if is_a_method { &self.methods } else { &self.variables }.get(token.text).cloned();
            Some((token.span(), new.or_else(|| is_local.then(|| format!("{}{SUFFIX}", token.text)))?))
        };
        let mut renamed = code.to_owned();
        edit::replace_all(&mut renamed, tokens.iter().enumerate().filter_map(edit).collect());
        renamed
    }
}

struct Substitution<'a> {
    assignment: &'a JavaAssignment,
    solution: Sources,
    program: &'a Program,
    edits: Vec<Edit>,
}

impl Substitution<'_> {
    fn add(&mut self, file: &str, span: Span, text: String) {
        self.edits.extend(Some(Edit::new(file, span, text)).filter(|new| !self.edits.contains(new)));
    }

    fn replace(&mut self, model: &Definition, own: &Definition) -> Option<()> {
        let (outline, own_outline) = (&self.assignment.outline, &self.program.outline);
        let (class, own_class) = (outline.class_of(model), own_outline.class_of(own));
        let parts = helpers(self.assignment, &self.assignment.matcher(), model);
        let is_offered =
            |it: &Class| self.assignment.operations.description.class(&it.path).is_some() || outline.is_exception(it);
        let parts: Vec<&Definition> =
            parts.into_iter().filter(|it| ptr::eq(*it, model) || !outline.is_exception(outline.class_of(it))).collect();
        let fields: Vec<&Field> = parts.iter().flat_map(|it| outline.fields_used(it)).collect();
        let is_own = |field: &&Field| class.fields.iter().any(|it| ptr::eq(it, *field));
        let names_a_helper = |it: &&Definition| {
            outline.classes.iter().any(|other| !is_offered(other) && it.code.names.contains_key(other.name()))
        };
        // A constructor shares its work with the initialisers, which would stay the student's.
        let has_initialisers = |it: &Class| it.instance_fields().any(|field| !field.code.span.is_empty());
        let fits = !model.is_implicit
            && !own.is_implicit
            && model.name == own.name
            && class.name() == own_class.name()
            && parts.iter().all(|it| it.class == model.class && (ptr::eq(*it, model) || !it.is_constructor))
            && !parts.iter().any(names_a_helper)
            && fields.iter().all(|field| is_own(field) && (!field.is("static") || field.is("final")))
            && !(model.is_constructor && (has_initialisers(class) || has_initialisers(own_class)));
        if !fits {
            return None;
        }
        let mut renaming = Renaming::default();
        if model.is_constructor || fields.iter().any(|field| !field.is("static")) {
            renaming.variables = matching((class, outline), (own_class, own_outline))?;
        }
        let constants: Vec<&&Field> = fields.iter().filter(|field| field.is("static")).collect();
        let apart = |name: &String| (name.clone(), format!("{name}{SUFFIX}"));
        renaming.variables.extend(constants.iter().map(|field| apart(&field.name)));
        renaming
            .variables
            .extend(class.variables.iter().zip(&own_class.variables).map(|(a, b)| (a.name.clone(), b.name.clone())));
        renaming.methods.extend(parts[1..].iter().map(|helper| apart(&helper.name)));
        let (source, file, end) = (self.solution[&class.file].clone(), &own_class.file, own_class.body.end - 1);
        self.add(file, own.span.clone(), renaming.applied(&source[model.span.clone()], Some(model)));
        for helper in &parts[1..] {
            self.add(file, end..end, renaming.applied(&source[helper.span.clone()], Some(helper)));
        }
        for constant in constants {
            self.add(file, end..end, renaming.applied(&source[constant.span.clone()], None));
        }
        let start = own_outline.classes.iter().filter(|it| it.file == *file).map(|it| it.span.start).min()?;
        self.add(file, start..start, self.assignment.operations.description.imports.concat());
        Some(())
    }
}

/// There are none if a definition cannot be made to fit. Only the compiler can tell that they all do.
pub fn sources(assignment: &JavaAssignment, program: &Program, callables: &Callables) -> Option<Sources> {
    let (models, own) = (assignment.matcher(), Matcher::new(&assignment.operations.description, &program.outline));
    let mut substitution = Substitution { assignment, solution: assignment.solution.all(), program, edits: Vec::new() };
    for member in callables.iter().map(|id| &assignment.operations.members[*id]) {
        substitution
            .replace(models.definition(member).filter(|_| assignment.kit.is_none())?, own.definition(member)?)?;
    }
    Some(edit::applied(&program.sources, &substitution.edits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_match_by_name_or_else_by_type_and_by_what_the_constructor_gives_them() {
        let model = Outline::of_text("class A { int most; int count; String name; A(int most) { this.most = most; } }");
        let names = |fields: &str| {
            let own = Outline::of_text(&format!("class A {{ {fields} A(int n) {{ limit = n; }} }}"));
            matching((&model.classes[0], &model), (&own.classes[0], &own)).map(|it| Vec::from_iter(it.into_values()))
        };
        assert_eq!(names("int used, limit; String title;").unwrap(), ["used", "limit", "title"]);
        assert_eq!(
            [names("int used, free, limit; String name;"), names("long used; int limit; String name;")],
            [None, None]
        );
    }
}
