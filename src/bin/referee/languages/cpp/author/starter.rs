//! Makes the files that students start from: the solution's declarations, with no body and no private design.

use std::ops::Range;

use anyhow::Result;
use tree_sitter::Node;

use crate::calls::{Backend, Packed};
use crate::engine::Recorded;
use crate::exit::bad_input;
use crate::languages::cpp::assignment::{ClassAssignment, last_part, written_tests};
use crate::languages::cpp::syntax::tree;
use crate::manifest::Files;
use crate::manifest::kit::Kit;
use crate::model::Callables;
use crate::source::{Sources, kinds, lexer};

type Edits = Vec<(Range<usize>, String)>;

struct Starter<'a> {
    assignment: &'a ClassAssignment,
    source: &'a str,
    is_header: bool,
    /// The private data and types stay, because the assignment prescribes them or the declarations need them.
    keeps_private_parts: bool,
    edits: Edits,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

impl Starter<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        &self.source[node.byte_range()]
    }

    /// With the comments above it, and the `;` after a class.
    fn remove(&mut self, node: Node<'_>) {
        let mut start = node;
        while let Some(above) = start.prev_sibling().filter(|it| it.kind() == "comment") {
            start = above;
        }
        let end = node.next_sibling().filter(|next| next.kind() == ";").unwrap_or(node).end_byte();
        let start = self.source[..start.start_byte()].trim_end().len();
        self.edits.retain(|(span, _)| span.end <= start);
        self.edits.push((start..end, String::new()));
    }

    /// The name of the function that a node declares or defines, without its class.
    fn function_name(&self, node: Node<'_>) -> Option<String> {
        let layers = tree::layers(node.child_by_field_name("declarator")?);
        let is_function = |layer: &&Node<'_>| ["function_declarator", "operator_cast"].contains(&layer.kind());
        let whole = self
            .text(*layers.iter().find(is_function).or(layers.last().filter(|_| node.kind() == "function_definition"))?);
        let (before, operator) =
            whole.split_once("operator").map_or((whole.split('(').next()?, ""), |_| ("", "operator"));
        Some(format!("{}{operator}", before.rsplit("::").next()?.split('<').next()?.trim()))
    }

    fn is_graded(&self, name: &str) -> bool {
        let is_special = name == "operator"
            || self.assignment.classes.iter().any(|class| class.name == name.trim_start_matches('~'));
        is_special || self.assignment.members.iter().any(|member| member.name == name)
    }

    fn empty_body(&mut self, function: Node<'_>, name: &str) {
        let Some(body) = function.child_by_field_name("body") else { return };
        let is_base = |part: &Node<'_>| {
            let first = part.named_child(0).map_or("", |first| self.text(first));
            self.assignment
                .classes
                .iter()
                .any(|class| first.split('<').next() == Some(&class.name) && class.name != name)
        };
        let initialisers = children(function).into_iter().find(|child| child.kind() == "field_initializer_list");
        let bases: Vec<&str> = initialisers
            .map(children)
            .unwrap_or_default()
            .into_iter()
            .filter(is_base)
            .map(|it| self.text(it))
            .collect();
        let start = self.source[..initialisers.unwrap_or(body).start_byte()].trim_end().len();
        let line = &self.source[self.source[..function.start_byte()].rfind('\n').map_or(0, |at| at + 1)..];
        let margin = lexer::margin(line);
        let returns = function
            .child_by_field_name("type")
            .is_some_and(|it| self.text(it) != "void" || self.source[it.end_byte()..].trim_start().starts_with('*'));
        let statement = match (returns || name == "operator", self.assignment.is_in_c()) {
            (false, _) => "// Write this.",
            (true, false) => "throw \"Write this.\";",
            (true, true) => "__builtin_trap(); /* Write this. */",
        };
        let bases = if bases.is_empty() { String::new() } else { format!(" : {}", bases.join(", ")) };
        self.edits.push((start..body.end_byte(), format!("{bases} {{\n{margin}    {statement}\n{margin}}}")));
    }

    fn class(&mut self, node: Node<'_>) {
        let mut is_public = node.kind() != "class_specifier";
        for member in node.child_by_field_name("body").map(children).unwrap_or_default() {
            if member.kind() == "access_specifier" {
                is_public = self.text(member) == "public";
            } else if member.kind() == "comment" && !is_public && !self.keeps_private_parts {
                self.remove(member);
            } else {
                self.part(member, member, is_public, true);
            }
        }
    }

    /// `whole` is the node with its template head, if it has one.
    fn part(&mut self, whole: Node<'_>, node: Node<'_>, is_public: bool, is_member: bool) {
        let name = self.function_name(node);
        let is_named = |word: &str| self.assignment.constants.iter().any(|constant| constant.name == word);
        let is_constant = self.text(node).split(|it: char| !it.is_alphanumeric() && it != '_').any(is_named);
        match (node.kind(), name) {
            ("template_declaration" | "friend_declaration", _) => {
                let is_public = is_public || node.kind() == "friend_declaration";
                if let Some(inner) = children(node).pop() {
                    self.part(whole, inner, is_public, is_member);
                }
            }
            ("function_definition", Some(name)) if self.is_graded(&name) || is_public && is_member => {
                self.empty_body(node, &name)
            }
            ("function_definition", _) => self.remove(whole),
            (_, Some(name)) if !self.is_graded(&name) && (!is_public || !self.is_header) => self.remove(whole),
            (_, Some(_)) => {}
            _ if !is_public && !self.keeps_private_parts && !is_constant && !node.kind().starts_with("preproc") => {
                self.remove(whole)
            }
            ("class_specifier" | "struct_specifier", _) => {
                let name = node.child_by_field_name("name").map_or("", |name| self.text(name));
                let types = &self.assignment.types;
                let mut known = types.classes.iter().chain(types.records.iter().map(|it| &it.name));
                let is_opaque = self.assignment.classes.iter().any(|class| class.is_opaque() && class.name == name);
                // One with no name is that of a typedef.
                let is_given =
                    if is_opaque || name.is_empty() { self.is_header } else { known.any(|it| last_part(it) == name) };
                let is_exception = self.text(node).split('{').next().is_some_and(|head| head.contains("std::"));
                if is_given || is_exception || self.keeps_private_parts { self.class(node) } else { self.remove(whole) }
            }
            ("declaration", None)
                if !is_constant && !self.keeps_private_parts && (!self.is_header || self.text(node).contains('{')) =>
            {
                self.remove(whole)
            }
            _ => {
                for inner in children(node) {
                    self.part(inner, inner, is_public, is_member);
                }
            }
        }
    }
}

/// The files that students hand in.
fn files(assignment: &ClassAssignment, keeps_private_parts: bool) -> Sources {
    let mut files = Sources::new();
    for file in assignment.wanted_files() {
        let source = &assignment.solution[file];
        let Some(tree) = tree::parse(source) else { continue };
        let mut starter =
            Starter { assignment, source, is_header: kinds::is_header(file), keeps_private_parts, edits: Edits::new() };
        starter.part(tree.root_node(), tree.root_node(), true, false);
        let mut text = source.clone();
        for (span, new) in starter.edits.into_iter().rev() {
            text.replace_range(span, &new);
        }
        files.insert(file.to_owned(), text);
    }
    files
}

pub fn kit(
    assignment: &ClassAssignment,
    backend: &dyn Backend,
    recorded: Option<Recorded>,
    hidden: &Callables,
) -> Result<Packed> {
    let mut remarks = Vec::new();
    let mut starter = files(assignment, !assignment.fields.is_empty());
    if !backend.compiles(&starter)? {
        starter = files(assignment, true);
        remarks.push("The starter files keep your private data and types, because they do not compile without.".into());
    }
    if !backend.compiles(&starter)? {
        return Err(bad_input("the solution does not compile once its functions are emptied, so there can be no kit"));
    }
    starter.retain(|file, _| !assignment.is_stand_in(file, &assignment.solution));
    let mut tests = Files::new();
    for id in hidden.iter().filter(|id| assignment.classes[assignment.members[**id].class].is_test()) {
        let source = &assignment.classes[assignment.members[*id].class].source;
        tests.insert(written_tests::as_written(source), b"int main() {}\n".to_vec());
    }
    let mut kit = Kit::new(starter, &recorded, false)?;
    kit.description.clone_from(&assignment.description);
    Ok(Packed { kit, provided: assignment.provided.clone(), files: tests, remarks })
}
