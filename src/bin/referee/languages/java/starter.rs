//! What students must define, as Java whose bodies are yet to be written.

use super::assignment::JavaAssignment;
use super::description::Form;
use super::syntax::{Class, ClassKind, Definition, Kind, Origin, Type};
use crate::source::graph::has;
use crate::source::{Sources, lexer};

const INDENT: &str = "    ";
const UNWRITTEN: &str = "throw new UnsupportedOperationException(\"not written yet\");";

struct Writer<'a> {
    assignment: &'a JavaAssignment,
    /// The definitions that are asked for.
    wanted: Vec<&'a Definition>,
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{INDENT}{line}\n") }).collect()
}

fn comment(text: Option<&String>) -> String {
    let lines = text.into_iter().flat_map(|text| text.lines()).map(str::trim);
    lines.map(|line| format!("{}{line}\n", if line.starts_with('*') { " " } else { "" })).collect()
}

/// Some value of a type.
fn any_value(r#type: &Type) -> String {
    match r#type.kind() {
        Kind::Bool if r#type.is_primitive() => "false".to_owned(),
        _ if r#type.is_primitive() => format!("({type}) 0"),
        _ if r#type.origin == Origin::Variable => "null".to_owned(),
        _ => format!("({type}) null"),
    }
}

impl Writer<'_> {
    fn heading(&self, class: &Class, span: std::ops::Range<usize>) -> String {
        lexer::join(&lexer::code(&self.assignment.solution.own[&class.file][span]))
    }

    /// A constructor must call one of its base's, and the solution's arguments for that are not to be shown.
    fn call_of_base(&self, class: &Class) -> Option<String> {
        let outline = &self.assignment.outline;
        let base = *outline.lineage(class).get(1)?;
        let constructors = outline.definitions_in(base).filter(|it| it.is_constructor && !it.is("private"));
        let shortest = constructors.min_by_key(|it| it.parameters.len()).filter(|it| !it.parameters.is_empty())?;
        let arguments: Vec<String> = shortest.parameters.iter().map(|it| any_value(&it.r#type)).collect();
        Some(format!("{INDENT}super({});\n", arguments.join(", ")))
    }

    fn definition(&self, class: &Class, definition: &Definition) -> String {
        let end = definition.body.as_ref().map_or(definition.span.end, |body| body.start);
        let heading = comment(definition.comment.as_ref()) + &self.heading(class, definition.span.start..end);
        let first =
            if definition.is_constructor { self.call_of_base(class).unwrap_or_default() } else { String::new() };
        let is_needed_by_others = definition.is_constructor && !has(&self.wanted, definition);
        match &definition.body {
            None => heading + "\n",
            Some(_) if is_needed_by_others => format!("{heading} {{\n{first}}}\n"),
            Some(_) => format!("{heading} {{\n{first}{INDENT}{UNWRITTEN}\n}}\n"),
        }
    }

    fn is_shown(&self, class: &Class) -> bool {
        let outline = &self.assignment.outline;
        let is_named = |it: &&Definition| {
            let declared = &self.assignment.solution.own[&outline.class_of(it).file]
                [it.span.start..it.code.span.start.max(it.span.start)];
            let is_thrown =
                || outline.reach(it, |_| true).iter().any(|part| part.code.names.contains_key(class.name()));
            declared.contains(class.name()) || outline.is_exception(class) && is_thrown()
        };
        let is_a_base = |it: &&Definition| has(&outline.lineage(outline.class_of(it)), class);
        let is_around = |it: &&Definition| outline.class_of(it).outer() == Some(&class.path);
        let has_members = self.assignment.operations.members.iter().any(|member| member.class == class.path);
        !class.is("private")
            && (has_members || self.wanted.iter().any(|it| is_named(it) || is_a_base(it) || is_around(it)))
    }

    fn class(&self, class: &Class) -> String {
        let outline = &self.assignment.outline;
        let mut parts = Vec::from_iter((class.kind == ClassKind::Enum).then(|| class.constants.join(", ") + ";\n"));
        let fields =
            self.assignment.operations.members.iter().filter(|it| it.form == Form::Field && it.class == class.path);
        parts.extend(fields.map(|field| format!("public {} {};\n", field.result, field.name)));
        let needs_constructors = outline.is_exception(class) || class.is("abstract");
        let is_shown = |it: &&Definition| {
            let is_needed = it.body.is_none() || it.is_constructor && needs_constructors && !it.is("private");
            !it.is_implicit && (has(&self.wanted, it) || is_needed)
        };
        parts.extend(outline.definitions_in(class).filter(is_shown).map(|it| self.definition(class, it)));
        let nested = outline.classes.iter().filter(|it| it.outer() == Some(&class.path) && it.file == class.file);
        parts.extend(nested.filter(|it| self.is_shown(it)).map(|it| self.class(it)));
        let heading = self.heading(class, class.span.start..class.body.start);
        format!("{}{heading} {{\n{}}}\n", comment(class.comment.as_ref()), indented(&parts.join("\n")))
    }

    fn file(&self, file: &str) -> Option<String> {
        let outline = &self.assignment.outline;
        let classes: Vec<&Class> =
            outline.classes.iter().filter(|it| it.file == file && it.outer().is_none() && self.is_shown(it)).collect();
        let text = classes.iter().map(|class| self.class(class)).collect::<Vec<_>>().join("\n");
        let package = Some(&classes.first()?.package).filter(|it| !it.is_empty()).map(|it| format!("package {it};\n"));
        // Any other import would tell how the solution works.
        let is_needed = |import: &&String| {
            let name = import.trim_end_matches(';').rsplit('.').next().unwrap_or_default();
            !import.contains("static ") && (name == "*" || crate::calls::mentions(&text, name))
        };
        let imports = outline.imports.iter().filter(|(own, _)| own == file).map(|(_, import)| import).filter(is_needed);
        let imports = Some(imports.map(|import| format!("{import}\n")).collect::<String>()).filter(|it| !it.is_empty());
        Some(package.into_iter().chain(imports).chain([text.clone()]).collect::<Vec<_>>().join("\n"))
    }
}

/// Each file that students write, by its path.
pub fn files(assignment: &JavaAssignment) -> Sources {
    let (matcher, own) = (assignment.matcher(), &assignment.solution.own);
    let wanted = assignment.operations.members.iter().filter_map(|member| matcher.definition(member));
    let writer = Writer {
        assignment,
        wanted: wanted.filter(|it| own.contains_key(&matcher.outline.class_of(it).file)).collect(),
    };
    own.keys().filter_map(|file| Some((file.clone(), writer.file(file)?))).collect()
}

/// The part of a handout that says what to write.
pub fn page(assignment: &JavaAssignment) -> String {
    crate::calls::page_of_files("java", files(assignment), &assignment.tables)
}
