//! Writes calls of runtime/Hooks.java into a copy of a source file. No line moves.
//!
//! Every copy counts its steps, so that an endless loop can be stopped without ending the JVM. A traced copy also tells
//! which statements it reaches, and which way its decisions go.

use tree_sitter::Node;

use super::{line_of, parse};
use crate::record::Location;
use crate::source::tree::{children, descendants, is_field};

pub const HOOKS: &str = "referee_runtime.Hooks";
const LOOPS: [&str; 4] = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];

/// What each code of a traced copy stands for: a statement's place, or nothing for a decision.
pub type Codes = Vec<Option<Location>>;

fn is_in_a_list_of_statements(node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| ["block", "constructor_body", "switch_block_statement_group"].contains(&it.kind()))
}

/// Whether a node is the statement that a loop repeats or an `if` chooses. A declaration there is an error, which
/// braces would hide.
fn is_governed(node: Node<'_>, parents: &[&str]) -> bool {
    node.parent().is_some_and(|parent| parents.contains(&parent.kind()))
        && ["body", "consequence", "alternative"].iter().any(|field| is_field(node, field))
        && !node.kind().ends_with("_declaration")
}

/// Whether a traced copy tells that it has reached a node.
pub fn is_counted(node: Node<'_>) -> bool {
    let kind = node.kind();
    let is_statement =
        kind.ends_with("_statement") || ["local_variable_declaration", "switch_expression"].contains(&kind);
    is_statement
        && (is_in_a_list_of_statements(node) || is_governed(node, &LOOPS) || is_governed(node, &["if_statement"]))
}

/// Whether a node is tested for its truth. The compiler must still see a test that binds or sets a variable.
fn is_decision(node: Node<'_>) -> bool {
    let Some(parent) = node.parent().filter(|_| node.is_named() && !node.is_extra()) else { return false };
    let is_tested = match parent.kind() {
        "parenthesized_expression" => {
            parent.parent().is_some_and(|it| ["if_statement", "while_statement"].contains(&it.kind()))
        }
        "binary_expression" => {
            parent.child_by_field_name("operator").is_some_and(|it| ["&&", "||"].contains(&it.kind()))
        }
        kind => kind == "ternary_expression" && is_field(node, "condition"),
    };
    let binds =
        |it: &Node<'_>| ["instanceof_expression", "assignment_expression", "true", "false"].contains(&it.kind());
    is_tested && !descendants(node).iter().any(binds)
}

/// Whether a lambda's body can only be a value, so that a block which returns it means the same.
fn is_a_value(node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| it.kind() == "lambda_expression")
        && is_field(node, "body")
        && ["binary_expression", "ternary_expression", "unary_expression"].contains(&node.kind())
}

/// Each insertion has its offset and a rank. What closes comes before what opens, and the outermost opens first.
#[derive(Default)]
struct Insertions(Vec<(usize, isize, String)>);

impl Insertions {
    fn at(&mut self, offset: usize, text: String) {
        self.0.push((offset, self.0.len() as isize + 1, text));
    }

    fn around(&mut self, node: Node<'_>, opening: String, closing: &str) {
        self.at(node.start_byte(), opening);
        self.0.push((node.end_byte(), -(self.0.len() as isize), closing.to_owned()));
    }

    fn count_steps(&mut self, node: Node<'_>, source: &str) {
        let step = format!("{HOOKS}.step();");
        let is_a_body =
            node.parent().is_some_and(|it| ["method_declaration", "lambda_expression"].contains(&it.kind()));
        match node.kind() {
            _ if is_governed(node, &LOOPS) => self.around(node, format!("{{{step}"), "}"),
            _ if is_a_value(node) => self.around(node, format!("{{{step}return "), ";}"),
            "block" if is_a_body => self.at(node.start_byte() + 1, step),
            "constructor_body" => {
                let first = children(node).into_iter().find(|it| it.kind() == "explicit_constructor_invocation");
                self.at(first.map_or(node.start_byte() + 1, |it| it.end_byte()), step);
            }
            "method_invocation" if source[node.byte_range()].starts_with("System.exit(") => {
                self.at(node.start_byte(), format!("{HOOKS}/*"));
                self.at(node.start_byte() + "System".len(), "*/".to_owned());
            }
            _ => {}
        }
    }

    fn trace(&mut self, node: Node<'_>, file: &str, codes: &mut Codes) {
        let code = codes.len();
        if is_counted(node) {
            codes.push(Some(Location::new(file, line_of(node))));
            match is_in_a_list_of_statements(node) {
                true => self.at(node.start_byte(), format!("{HOOKS}.at({code});")),
                false => self.around(node, format!("{{{HOOKS}.at({code});"), "}"),
            }
        } else if is_decision(node) {
            codes.extend([None, None]);
            self.around(node, format!(" {HOOKS}.decided({code}, "), ")");
        }
    }
}

/// With `codes`, the copy is traced, and its codes are added to those.
pub fn added(file: &str, source: &str, mut codes: Option<&mut Codes>) -> String {
    let Some(tree) = parse(source).filter(|tree| !tree.root_node().has_error()) else { return source.to_owned() };
    let mut insertions = Insertions::default();
    for node in descendants(tree.root_node()) {
        if let Some(codes) = codes.as_deref_mut() {
            insertions.trace(node, file, codes);
        }
        insertions.count_steps(node, source);
    }
    insertions.0.sort();
    let mut copy = String::new();
    let mut copied = 0;
    for (offset, _, text) in insertions.0 {
        copy += &source[copied..offset];
        copy += &text;
        copied = offset;
    }
    copy + &source[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_with_counters_still_parses_and_no_line_moves() {
        let source = "class A { A() { this(1); }\n int f(int n) { while (n > 0 && g(x -> x + 1)) if (n == 2) System.exit(0); else n--;\n\
            for (;;); } }";
        let mut codes = Codes::new();
        let copy = added("A.java", source, Some(&mut codes));
        assert!(!parse(&copy).unwrap().root_node().has_error(), "{copy}");
        assert_eq!((copy.lines().count(), copy.matches(".step()").count()), (3, 5), "{copy}");
        assert_eq!(codes.iter().flatten().map(|it| it.line).collect::<Vec<_>>(), [2, 2, 2, 2, 3]);
        assert!(copy.contains("Hooks/*System*/.exit(0)"), "{copy}");
    }
}
