//! Parses Python. It accepts any text, so it also serves files that do not compile.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

pub use crate::source::tree::{ancestors, children, descendants, is_field, line_of, lines_of};

pub fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_python::LANGUAGE.into()).ok()?;
    parser.parse(without_comment_lines(source), None)
}

/// The grammar looks past every later comment at each line, which takes quadratic time. Offsets stay as they are.
fn without_comment_lines(source: &str) -> String {
    let mut bare = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let may_end_a_text = line.contains("\"\"\"") || line.contains("'''");
        if line.trim_start().starts_with('#') && !may_end_a_text {
            bare.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            bare += line;
        }
    }
    bare
}

/// Takes out a statement, and keeps the numbers of the lines after it.
pub fn replace_by_pass(source: &mut String, statement: Range<usize>) {
    let newlines = "\n".repeat(source[statement.clone()].matches('\n').count());
    source.replace_range(statement, &format!("pass{newlines}"));
}

/// Every name in the import statements of a module. Any of them may be a module's.
pub fn imported(source: &str) -> Vec<String> {
    let Some(tree) = source.contains("import").then(|| parse(source)).flatten() else { return Vec::new() };
    let imports = descendants(tree.root_node()).into_iter().filter(|node| node.kind().starts_with("import_"));
    let names = imports.flat_map(descendants).filter(|node| node.kind() == "identifier");
    names.map(|name| source[name.byte_range()].to_owned()).collect()
}

/// One mention of a variable, a function or a module.
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// It is given a value here.
    pub is_bound: bool,
    /// The quote of the f-string that it stands in.
    pub quote: Option<char>,
}

pub fn is_bound(name: Node<'_>) -> bool {
    let Some(parent) = name.parent() else { return false };
    match parent.kind() {
        "assignment" | "for_statement" | "for_in_clause" => is_field(name, "left"),
        "function_definition"
        | "class_definition"
        | "default_parameter"
        | "typed_default_parameter"
        | "named_expression" => is_field(name, "name"),
        "pattern_list"
        | "tuple_pattern"
        | "list_pattern"
        | "list_splat_pattern"
        | "dictionary_splat_pattern"
        | "parameters"
        | "lambda_parameters"
        | "typed_parameter"
        | "as_pattern_target"
        | "dotted_name"
        | "aliased_import" => true,
        _ => false,
    }
}

/// The names in a file, without those of attributes and of keyword arguments.
pub fn names(source: &str) -> Vec<Name<'_>> {
    let Some(tree) = parse(source) else { return Vec::new() };
    let is_name = |node: &Node<'_>| {
        let is_keyword = node.parent().is_some_and(|it| it.kind() == "keyword_argument") && is_field(*node, "name");
        node.kind() == "identifier" && !is_field(*node, "attribute") && !is_keyword
    };
    let name = |node: Node<'_>| Name {
        text: &source[node.byte_range()],
        span: node.byte_range(),
        is_bound: is_bound(node),
        quote: ancestors(node).find(|it| it.kind() == "string").and_then(|it| source[it.byte_range()].chars().last()),
    };
    descendants(tree.root_node()).into_iter().filter(is_name).map(name).collect()
}

/// The function or method around a node, as `gcd` or `Stack.push`. An inner function counts as its outer one.
pub fn function_around(node: Node<'_>, source: &str) -> String {
    let around: Vec<_> = ancestors(node).collect();
    let mut names = Vec::new();
    for node in
        around.into_iter().rev().filter(|node| matches!(node.kind(), "class_definition" | "function_definition"))
    {
        names.extend(node.child_by_field_name("name").map(|name| &source[name.byte_range()]));
        if node.kind() == "function_definition" {
            break;
        }
    }
    names.join(".")
}

/// Whether a node is a statement that the calls of some function may run.
pub fn is_run_in_a_function(node: Node<'_>) -> bool {
    let is_text = node.kind() == "expression_statement"
        && node.named_child(0).is_some_and(|it| ["string", "ellipsis"].contains(&it.kind()));
    let is_silent = is_text || ["global_statement", "nonlocal_statement", "pass_statement"].contains(&node.kind());
    node.kind().ends_with("_statement")
        && !is_silent
        && ancestors(node).any(|outer| outer.kind() == "function_definition")
}

pub fn first_error(source: &str) -> Option<usize> {
    crate::source::tree::first_error(&parse(source)?)
}

pub fn module_docstring(source: &str) -> Option<String> {
    let tree = parse(source)?;
    let string = children(tree.root_node()).first()?.named_child(0).filter(|it| it.kind() == "string")?;
    Some(source[string.byte_range()].trim_matches(['"', '\'']).to_owned())
}

/// The source with another name for every variable, function and attribute that has this one.
pub fn renamed(source: &str, old: &str, new: &str) -> String {
    renamed_where(source, &[(old.to_owned(), new.to_owned())], |node| node.kind() == "identifier")
}

/// The names that begin with one underscore, and so are a module's or an object's own affair.
pub fn private_names(source: &str) -> Vec<String> {
    let Some(tree) = parse(source) else { return Vec::new() };
    let is_given = |node: &Node<'_>| {
        let is_set = is_field(*node, "attribute") && node.parent().is_some_and(|it| is_field(it, "left"));
        let is_imported = ancestors(*node).any(|it| it.kind().starts_with("import_"));
        node.kind() == "identifier" && (is_set || is_bound(*node)) && !is_imported
    };
    let names = descendants(tree.root_node()).into_iter().filter(is_given).map(|node| &source[node.byte_range()]);
    names.filter(|name| name.starts_with('_') && !name.ends_with('_')).map(str::to_owned).collect()
}

/// Each attribute that a constructor sets, with what it is first set to, in which a parameter is known by its place.
pub fn initial_fields(constructor: &str, parameters: &[&str]) -> Vec<(String, String)> {
    let Some(tree) = parse(constructor) else { return Vec::new() };
    let text = |node: Node<'_>| &constructor[node.byte_range()];
    let word = |node: Node<'_>| match parameters.iter().position(|name| *name == text(node)) {
        Some(place) => place.to_string() + "$",
        None => text(node).replace('\'', "\""),
    };
    let mut fields: Vec<(String, String)> = Vec::new();
    for assignment in descendants(tree.root_node()).into_iter().filter(|node| node.kind() == "assignment") {
        let name = assignment.child_by_field_name("left").and_then(|left| left.child_by_field_name("attribute"));
        let Some((name, value)) = name.zip(assignment.child_by_field_name("right")) else { continue };
        if fields.iter().all(|(known, _)| known != text(name)) {
            let leaves = descendants(value).into_iter().filter(|node| node.child_count() == 0);
            fields.push((text(name).to_owned(), leaves.map(word).collect()));
        }
    }
    fields
}

/// The source with other names for some attributes.
pub fn with_attributes(source: &str, renaming: &[(String, String)]) -> String {
    renamed_where(source, renaming, |node| is_field(*node, "attribute"))
}

fn renamed_where(source: &str, renaming: &[(String, String)], is_wanted: fn(&Node<'_>) -> bool) -> String {
    let Some(tree) = parse(source) else { return source.to_owned() };
    let names = descendants(tree.root_node()).into_iter().filter(is_wanted);
    let edit = |node: Node<'_>| {
        let (_, new) = renaming.iter().find(|(old, _)| *old == source[node.byte_range()])?;
        Some((node.byte_range(), new.clone()))
    };
    let mut renamed = source.to_owned();
    crate::source::edit::replace_all(&mut renamed, names.filter_map(edit).collect());
    renamed
}
