//! Makes a copy of a solution that tells which of its statements and decisions each call reaches.
//!
//! A counter is a call of the runtime's `referee_count(first, outcome)`, which counts the number `first + outcome`. It is
//! put into the source, so that it needs no other tool, and the code of the standard library has none.

use tree_sitter::Node;

use crate::languages::cpp::syntax::tree;
use crate::record::Location;
use crate::source::{Sources, lexer};

const DECLARATION: &str = "int referee_count(int, int) __asm__(\"referee_count\");\n";
/// Each counter has this many numbers, one for each of its outcomes.
const OUTCOMES: usize = 4;
const TESTS: [&str; 8] = ["==", "!=", "<", "<=", ">", ">=", "&&", "||"];
/// No call may stand in these, or none would be made.
const CONSTANT_PARTS: [&str; 6] = [
    "template_argument_list",
    "template_parameter_list",
    "static_assert_declaration",
    "array_declarator",
    "decltype",
    "enum_specifier",
];
const WITH_BODIES: [&str; 6] =
    ["if_statement", "else_clause", "for_statement", "for_range_loop", "while_statement", "do_statement"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Which way each test went, and whether its operands were equal or nearly so. Odd types may not allow that.
    Decisions,
    Statements,
}

#[derive(Default)]
pub struct Instrumented {
    pub sources: Sources,
    /// For each counter, the line of its statement, unless it counts a decision.
    lines: Vec<Option<Location>>,
    /// The counters that tell how near a comparison was.
    nearness: Vec<usize>,
}

/// A counter as the runtime reports it, with its count rounded to one of a few sizes.
pub fn rounded(reported: u32) -> u32 {
    let count = match reported & 0xff {
        few @ 0..=3 => few,
        more => more.ilog2().min(4) + 2,
    };
    reported & !0xff | count
}

impl Instrumented {
    /// Only the files for which `is_wanted` holds get counters.
    pub fn of(sources: &Sources, detail: Detail, is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut instrumented = Self { sources: sources.clone(), ..Self::default() };
        for (file, source) in sources.iter().filter(|(file, _)| is_wanted(file)) {
            if let Some(tree) = tree::parse(source) {
                let text = Writer { file, source, detail, counters: &mut instrumented }.write(tree.root_node(), false);
                instrumented.sources.insert(file.clone(), format!("{DECLARATION}{text}\n"));
            }
        }
        instrumented
    }

    /// The statement or the outcome of a test that a reported counter stands for, however often it was reached.
    pub fn branch(&self, reported: u32) -> Option<u32> {
        Some(reported >> 8).filter(|number| !self.nearness.contains(&(*number as usize / OUTCOMES)))
    }

    /// The line of the statement that a reported counter stands for, if it stands for one.
    pub fn line(&self, reported: u32) -> Option<Location> {
        self.lines.get((reported >> 8) as usize / OUTCOMES)?.clone()
    }
}

/// Whether no call may stand in a node.
fn is_constant(node: Node<'_>, source: &str) -> bool {
    let head = node.child_by_field_name("body").or(node.child_by_field_name("condition"));
    let head = &source[node.start_byte()..head.map_or(node.end_byte(), |part| part.start_byte())];
    let has = |word: &str| lexer::words(head).contains(&word);
    match node.kind() {
        "function_definition" => has("constexpr") || lexer::defines_main(head),
        "if_statement" => has("constexpr"),
        "declaration" | "field_declaration" => has("constexpr") || has("static"),
        kind => CONSTANT_PARTS.contains(&kind),
    }
}

/// Whether a node is the one statement of a branch or a loop.
fn is_body(node: Node<'_>) -> bool {
    node.parent()
        .is_some_and(|it| WITH_BODIES.contains(&it.kind()) && it.child_by_field_name("initializer") != Some(node))
}

/// Whether a node is a statement before which another can be put.
fn takes_a_counter(node: Node<'_>) -> bool {
    let kind = node.kind();
    let is_statement = kind.ends_with("_statement") || matches!(kind, "declaration" | "for_range_loop");
    let is_listed = node.parent().is_some_and(|it| matches!(it.kind(), "compound_statement" | "case_statement"));
    is_statement
        && !matches!(kind, "compound_statement" | "case_statement" | "labeled_statement")
        && (is_listed || is_body(node))
}

/// The nearest statement whose counter is passed whenever a node is run.
pub fn statement_around<'t>(node: Node<'t>, source: &str) -> Option<Node<'t>> {
    let around = || std::iter::successors(Some(node), Node::parent);
    around().find(|it| takes_a_counter(*it)).filter(|_| !around().any(|it| is_constant(it, source)))
}

struct Writer<'a> {
    file: &'a str,
    source: &'a str,
    detail: Detail,
    counters: &'a mut Instrumented,
}

impl<'a> Writer<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn counter(&mut self, line: Option<Location>, outcome: &str) -> String {
        self.counters.lines.push(line);
        format!("referee_count({}, {outcome})", (self.counters.lines.len() - 1) * OUTCOMES)
    }

    /// The text of a node, with counters in whatever it holds of the bodies of functions.
    fn write(&mut self, node: Node<'_>, is_in_body: bool) -> String {
        if is_constant(node, self.source) {
            return self.text(node).to_owned();
        }
        let is_in_body = is_in_body || matches!(node.kind(), "compound_statement" | "field_initializer_list");
        let mut text = String::new();
        let mut written = node.start_byte();
        for child in node.named_children(&mut node.walk()).collect::<Vec<_>>() {
            text += &self.source[written..child.start_byte()];
            text += &self.write_child(child, is_in_body);
            written = child.end_byte();
        }
        text += &self.source[written..node.end_byte()];
        if is_in_body && self.detail == Detail::Decisions { self.as_decision(node, text) } else { text }
    }

    fn write_child(&mut self, child: Node<'_>, is_in_body: bool) -> String {
        if !takes_a_counter(child) {
            return self.write(child, is_in_body);
        }
        let counter = self.counter(Some(Location::new(self.file, child.start_position().row + 1)), "0");
        let statement = self.write(child, is_in_body);
        if is_body(child) { format!("{{ {counter}; {statement} }}") } else { format!("{counter}; {statement}") }
    }

    /// `text` is the node's own, with its counters.
    fn as_decision(&mut self, node: Node<'_>, text: String) -> String {
        let operator = node.child_by_field_name("operator").map_or("", |operator| self.text(operator));
        let is_choice = node.parent().is_some_and(|outer| {
            outer.kind() == "conditional_expression" && outer.child_by_field_name("condition") == Some(node)
        });
        if !is_choice && (node.kind() != "binary_expression" || !TESTS.contains(&operator)) {
            return text;
        }
        let decision = self.counter(None, &format!("({text}) ? 1 : 0"));
        match self.nearness(node, operator) {
            Some(outcome) => {
                self.counters.nearness.push(self.counters.lines.len());
                format!("({}, {decision} != 0)", self.counter(None, &outcome))
            }
            None => format!("({decision} != 0)"),
        }
    }

    /// An expression that tells whether the operands of a comparison are at its boundary, if they can be read twice.
    fn nearness(&self, node: Node<'_>, operator: &str) -> Option<String> {
        let left = node.child_by_field_name("left")?;
        let right = node.child_by_field_name("right")?;
        if !operator.starts_with(['<', '>']) || !is_pure(self.text(left)) || !is_pure(self.text(right)) {
            return None;
        }
        let is_literal = matches!(right.kind(), "number_literal" | "char_literal");
        let left = self.text(left);
        let right = self.text(right);
        let beside = format!("({left}) == {right} - 1 ? 2 : ({left}) == {right} + 1 ? 3 : 0");
        Some(format!("({left}) == ({right}) ? 1 : {}", if is_literal { &beside } else { "0" }))
    }
}

/// Whether an expression changes nothing, as far as its tokens tell.
fn is_pure(expression: &str) -> bool {
    let tokens = lexer::code(expression);
    let is_call = |pair: &[lexer::Token<'_>]| {
        pair[1].text == "(" && pair[0].kind == lexer::Kind::Word && !matches!(pair[0].text, "size" | "length" | "abs")
    };
    !["++", "--", "=", ">>"].iter().any(|part| expression.contains(part)) && !tokens.windows(2).any(is_call)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn instrumented(source: &str, detail: Detail) -> Instrumented {
        Instrumented::of(&Sources::from([("a.c".to_owned(), source.to_owned())]), detail, |_| true)
    }

    #[test]
    fn each_statement_gets_a_counter_and_main_gets_none() {
        let instrumented =
            instrumented("int f(int n) {\nif (n) return 1;\nreturn 2; }\nint main() { f(0); }", Detail::Statements);
        let wanted = "int f(int n) {\nreferee_count(0, 0); if (n) { referee_count(4, 0); return 1; }\n\
            referee_count(8, 0); return 2; }\nint main() { f(0); }\n";
        assert_eq!(instrumented.sources["a.c"], format!("{DECLARATION}{wanted}"));
        assert_eq!(instrumented.line(rounded(8 << 8 | 1)).map(|at| at.line), Some(3));
    }

    #[test]
    fn an_operand_that_changes_something_is_not_read_twice() {
        let text = &instrumented("int f(int n) { return n++ < 3 || n > 9; }", Detail::Decisions).sources["a.c"];
        assert_eq!((text.matches("n++").count(), text.matches("(n) == 9 + 1").count()), (1, 1));
    }
}
