//! What students must define, as Python with empty bodies.

use crate::languages::python::assignment::{Form, Function, PythonAssignment};
use crate::languages::python::outline::{Class, Definition, Outline};

const INDENT: &str = "    ";

fn docstring(text: Option<&String>, margin: &str) -> String {
    text.map_or(String::new(), |text| format!("{margin}\"\"\"{text}\"\"\"\n"))
}

fn definition(definition: &Definition, margin: &str) -> String {
    let is_part_of_the_call = |name: &&String| {
        ["property", "staticmethod", "classmethod"].contains(&name.as_str()) || name.ends_with(".setter")
    };
    let decorators: String =
        definition.decorators.iter().filter(is_part_of_the_call).map(|it| format!("{margin}@{it}\n")).collect();
    let inside = format!("{margin}{INDENT}");
    format!(
        "{decorators}{margin}{}\n{}{inside}pass\n",
        definition.heading,
        docstring(definition.docstring.as_ref(), &inside)
    )
}

fn class(class: &Class, functions: &[&Function], outline: &Outline) -> String {
    let members = functions.iter().filter(|function| function.class() == Some(&class.name));
    let is_record = class.is_record();
    let mut text: String = class.decorators.iter().map(|it| format!("@{it}\n")).collect();
    let bases = if class.bases.is_empty() { String::new() } else { format!("({})", class.bases.join(", ")) };
    text += &format!("class {}{bases}:\n{}", class.name, docstring(class.docstring.as_ref(), INDENT));
    let mut parts = Vec::new();
    for variable in class.variables.iter().filter(|_| is_record || class.bases.iter().any(|it| it.ends_with("Enum"))) {
        let hint = variable.hint.as_ref().map_or(String::new(), |hint| format!(": {hint}"));
        let default = variable
            .default
            .as_ref()
            .map_or(String::new(), |it| format!(" = {}", crate::languages::python::literal::spell(it)));
        text += &format!("{INDENT}{}{hint}{default}\n", variable.name);
    }
    for function in members {
        if function.form == Form::Attribute && !is_record {
            text += &format!("{INDENT}# Each object has the attribute `{}`.\n", function.own_name());
        }
        parts.extend(
            outline
                .definition_of(function)
                .filter(|it| it.class.as_ref() == Some(&class.name))
                .map(|it| definition(it, INDENT)),
        );
    }
    if parts.is_empty()
        && text.lines().next_back().is_some_and(|last| last.contains(" = ") || is_record && last.starts_with(INDENT))
    {
        text
    } else if parts.is_empty() {
        format!("{text}{INDENT}pass\n")
    } else {
        format!("{text}\n{}", parts.join("\n"))
    }
}

/// Each graded file, with its name.
pub fn files(assignment: &PythonAssignment) -> Vec<(String, String)> {
    let outline = Outline::of(&assignment.solution);
    let functions: Vec<&Function> = assignment.functions.iter().collect();
    let mut files = Vec::new();
    for file in assignment.graded_files() {
        let is_used = |class: &&Class| {
            let is_base = |it: &&Function| {
                it.class().is_some_and(|own| outline.lineage(own).iter().any(|it| it.name == class.name))
            };
            class.file == file
                && (functions.iter().any(is_base)
                    || outline.raised.contains(&class.name)
                    || class.bases.iter().any(|it| it.ends_with("Enum")))
        };
        let mut parts: Vec<(usize, String)> =
            outline.classes.iter().filter(is_used).map(|it| (it.line, class(it, &functions, &outline))).collect();
        let plain = functions.iter().filter(|function| function.class().is_none() && function.file.get_ref() == file);
        parts.extend(
            plain.filter_map(|function| outline.definition_of(function)).map(|it| (it.line, definition(it, ""))),
        );
        parts.sort();
        let text = parts.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n\n");
        let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let is_for_headings = |module: &str| {
            ["typing", "dataclasses", "abc", "enum", "collections.abc"].contains(&module)
                || assignment.tables.provided.contains_key(&format!("{module}.py"))
        };
        let imports = outline.statements.iter().filter(|it| {
            let is_named = it.binds.iter().any(|name| words.contains(&name.as_str()));
            it.file == file
                && it.is_import
                && (is_named && it.module.as_ref().is_none_or(|it| is_for_headings(it))
                    || it.code.kinds.contains_key("future_import_statement"))
        });
        let imports: String =
            imports.map(|it| format!("{}\n", &assignment.solution[file][it.code.span.clone()])).collect();
        files.push((file.to_owned(), if imports.is_empty() { text } else { format!("{imports}\n\n{text}") }));
    }
    files
}

/// The part of a handout that says what to write.
pub fn page(assignment: &PythonAssignment) -> String {
    crate::calls::page_of_files("python", files(assignment), &assignment.tables)
}
