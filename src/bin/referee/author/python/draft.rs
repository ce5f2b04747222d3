//! Writes the `assignment.toml` of a Python assignment.

use super::survey::{Input, Member};
use crate::assignment::python::{Form, Gives};
use crate::author::draft::{quoted, shares};
use crate::languages::python::literal;

const BEHAVIOUR_POINTS: f64 = 90.0;
const WIDTH: usize = 116;

fn list(names: &[String]) -> String {
    format!("[{}]", names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", "))
}

/// A longer function earns more, within bounds.
fn weight(member: &Member) -> u32 {
    let Some(definition) = &member.definition else {
        return u32::from(member.form != Form::Attribute && !member.is_unobserved);
    };
    let branches = ["if_statement", "for_statement", "while_statement", "for_in_clause", "try_statement"];
    let count = branches.iter().filter(|kind| definition.code.kinds.contains_key(*kind)).count() as u32;
    if member.is_unobserved { 0 } else { 2 + count.min(2) }
}

fn parameter(input: &Input) -> String {
    let mut text = format!("\n[[function.parameters]]\nname = {}\n", quoted(&input.declared.name));
    let is_compared = input.is_compared_after && input.values.iter().any(literal::is_mutable);
    let is_by_name = input.is_by_name || input.declared.is_keyword_only;
    for (key, is_set) in [("optional", input.is_optional()), ("keyword", is_by_name), ("compare_after", is_compared)] {
        if is_set {
            text += &format!("{key} = true\n");
        }
    }
    text.extend(input.at_least.map(|least| format!("at_least = {least}\n")));
    if let Some(class) = &input.object {
        text += &format!("object = {}\n", quoted(class));
    }
    if input.values.is_empty() {
        return text;
    }
    let mut lines = String::new();
    let mut line = String::new();
    for value in input.values.iter().map(literal::spell) {
        let value = if value.contains(['\'', '\u{7f}']) { quoted(&value) } else { format!("'{value}'") };
        if line.len() + value.len() > WIDTH && !line.is_empty() {
            lines += &format!("   {}\n", std::mem::take(&mut line));
        }
        line += &format!(" {value},");
    }
    format!("{text}values = [\n{lines}   {line}\n]\n")
}

/// The first paragraph of its docstring.
fn rule(member: &Member) -> Option<String> {
    let lines = member.definition.as_ref()?.docstring.as_ref()?.trim().lines().map(str::trim);
    let first: Vec<&str> =
        lines.take_while(|line| !line.is_empty() && !line.starts_with(">>>") && !line.starts_with(':')).collect();
    Some(first.join(" ")).filter(|rule| !rule.is_empty())
}

pub fn manifest(name: &str, provided: &[String], members: &[Member]) -> String {
    let head = include_str!("manifest.toml").replacen("@PROVIDED@", &list(provided), 1);
    let mut text = head.replacen("@NAME@", &quoted(name), 1);
    for (member, points) in
        members.iter().zip(shares(BEHAVIOUR_POINTS, &members.iter().map(weight).collect::<Vec<_>>()))
    {
        text += &format!(
            "\n[[function]]\nname = {}\nfile = {}\npoints = {points}\n",
            quoted(&member.subject),
            quoted(&member.file)
        );
        let form = match member.form {
            Form::Call => None,
            Form::Static => Some("static"),
            Form::Property => Some("property"),
            Form::Setter => Some("setter"),
            Form::Attribute => Some("attribute"),
        };
        let result = match member.result {
            Gives::Value => None,
            Gives::Nothing => Some("nothing"),
            Gives::Items => Some("items"),
            Gives::FirstItems => Some("first-items"),
            Gives::ItemsInAnyOrder => Some("items-in-any-order"),
        };
        let rule = rule(member);
        for (key, value) in
            [("form", form), ("result", result), ("creates", member.creates.as_deref()), ("rule", rule.as_deref())]
        {
            text.extend(value.map(|value| format!("{key} = {}\n", quoted(value))));
        }
        if member.classes.iter().any(|class| !member.subject.starts_with(&format!("{class}."))) {
            text += &format!("classes = {}\n", list(&member.classes));
        }
        if member.prints {
            text += "prints = true\n";
        }
        text.extend(member.parameters.iter().map(parameter));
    }
    text
}
