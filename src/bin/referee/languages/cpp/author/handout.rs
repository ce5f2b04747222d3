//! The part of a handout that says what to hand in, and what it must declare.

use crate::languages::cpp::assignment::{ClassAssignment, Member, Template};
use crate::model::ClassId;

fn template_head(template: Option<&Template>) -> String {
    template.map_or(String::new(), |template| format!("template <{}> ", template.parameters))
}

fn files(assignment: &ClassAssignment) -> String {
    let (optional, needed): (Vec<_>, Vec<_>) =
        assignment.wanted_files().into_iter().partition(|file| assignment.is_optional(file));
    let provided: Vec<_> = assignment.provided.iter().map(String::as_str).collect();
    let sentences = [("Hand in", needed), ("You may add", optional), ("You are given, and cannot change,", provided)];
    let sentences = sentences.into_iter().filter(|(_, files)| !files.is_empty());
    sentences.map(|(start, files)| format!("{start} {}.\n", files.join(", "))).collect()
}

/// A rule of several lines keeps them, in a block of its own.
fn member(member: &Member) -> String {
    let start = template_head(member.template.as_ref()) + if member.is_virtual { "virtual " } else { "" };
    let item = format!("- `{start}{}`", member.signature());
    match member.rule.trim() {
        _ if member.is_implicit => format!("{item} must work. You need not write it if the compiler's own does.\n"),
        "" => item + "\n",
        rule if rule.contains('\n') => format!("{item}\n\n{}\n\n", textwrap::indent(rule, "      ")),
        rule => format!("{item} {rule}\n"),
    }
}

fn section(assignment: &ClassAssignment, id: ClassId) -> String {
    let class = &assignment.classes[id];
    let base = class.base.map_or(String::new(), |base| format!(" : public {}", assignment.classes[base].name));
    let title = if class.has_objects() { format!("class {}{base}", class.name) } else { "Functions".to_owned() };
    let mut text = format!("\n## {title}\n\nIn {}", class.header);
    if !class.namespace.is_empty() {
        text += &format!(", in the namespace `{}`", class.namespace);
    }
    text.extend(class.template().map(|it| format!(", as a `{}class {}`", template_head(Some(it)), class.name)));
    text += ":\n\n";
    if !class.rule.trim().is_empty() {
        text += &format!("{}\n\n", class.rule.trim());
    }
    for alias in assignment.aliases.iter().filter(|alias| alias.class == id) {
        let place = if class.has_objects() && !alias.is_nested { " before the class" } else { "" };
        text += &format!("- `using {} = {}`{place}\n", alias.name, alias.meaning);
    }
    let constants = assignment.constants.iter().filter(|constant| constant.class == id);
    text.extend(constants.map(|constant| format!("- `{}`\n", constant.declaration())));
    let is_asked_for = |it: &&Member| it.class == id && (!it.is_implicit || f64::from(it.points) > 0.0);
    text.extend(assignment.members.iter().filter(is_asked_for).map(member));
    text.trim_end().to_owned() + "\n"
}

fn types(assignment: &ClassAssignment) -> String {
    let mut text = String::new();
    for known in &assignment.types.enums {
        text += &format!("\nThe enum `{}` has {}.\n", known.name, known.values.join(", "));
    }
    for record in &assignment.types.records {
        let fields: Vec<_> = record.fields.iter().map(|it| format!("`{} {}`", it.r#type, it.name)).collect();
        text += &format!("\nThe struct `{}` has {}.\n", record.name, fields.join(", "));
    }
    for class in assignment.classes.iter().filter(|class| class.is_opaque()) {
        text +=
            &format!("\nThe struct `{}` is used only through these functions, so you choose its fields.\n", class.name);
    }
    for (name, meaning) in &assignment.types.aliases {
        if assignment.aliases.iter().all(|alias| alias.name != *name) {
            text += &format!("\n`{name}` stands for `{meaning}`.\n");
        }
    }
    text
}

pub fn page(assignment: &ClassAssignment) -> String {
    let graded = assignment
        .classes
        .indices()
        .filter(|&id| !assignment.classes[id].is_test() && !assignment.classes[id].is_opaque());
    let mut text =
        files(assignment) + &graded.map(|id| section(assignment, id)).collect::<String>() + &types(assignment);
    text.extend(assignment.constraints.first().map(|_| "\n## Rules\n\n"));
    text.extend(assignment.constraints.iter().map(|constraint| format!("- {}\n", constraint.rule())));
    text
}
