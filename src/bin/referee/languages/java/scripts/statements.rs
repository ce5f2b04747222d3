//! Reads files of Java calls: examples and counterexamples.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::super::operations::Operations;
use super::super::syntax::{self, Type};
use super::reader::{Read, Reader, Term};
use super::values::Values;
use crate::calls::{Binder, Scripts, paragraphs};
use crate::model::Value;
use crate::source::tree::{children, fields};
use crate::source::{edit, lexer};
use crate::text::pattern;

/// What begins the comment that gives the lines which are typed to a call.
pub const TYPED: &str = "// input:";
/// The limits on one statement.
const DEEPEST_NESTING: isize = 20;
const MOST_TOKENS: usize = 40_000;
const MOST_OPERATORS: usize = 500;

/// A variable that holds no object of the script. It stands for its expression, and for what was added to that.
struct Plain {
    expression: String,
    added: Vec<String>,
}

struct ScriptReader<'a> {
    operations: &'a Operations,
    binder: Binder<'a>,
    plain: BTreeMap<String, Plain>,
    prefers_texts: bool,
}

/// Joins the lines of each statement, and gives it the number of its first. Its semicolon may be left out.
fn statements(lines: &[(usize, &str)]) -> Vec<(usize, String)> {
    let text: String = lines.iter().map(|(_, line)| format!("{line}\n")).collect();
    let tokens = lexer::code(&text);
    let mut all = Vec::new();
    let (mut first, mut depth) = (0, 0);
    for (at, token) in tokens.iter().enumerate() {
        depth += lexer::excess(&[*token], "(", ")") + lexer::excess(&[*token], "{", "}");
        let last_line = token.line + token.text.matches('\n').count();
        let goes_on = |next: &lexer::Token<'_>| {
            depth > 0 || next.line == last_line || "=+,".contains(token.text) || ".+=".contains(next.text)
        };
        if !tokens.get(at + 1).is_some_and(goes_on) {
            let own = &lines[tokens[first].line - 1..last_line.min(lines.len())];
            all.push((own[0].0, own.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n")));
            (first, depth) = (at + 1, 0);
        }
    }
    all
}

fn within_limits(statement: &str) -> Read<()> {
    let tokens = lexer::code(statement);
    if tokens.len() > MOST_TOKENS || tokens.iter().filter(|it| "+*!?".contains(it.text)).count() > MOST_OPERATORS {
        return Err("this statement is too long; write an expression that makes the value".to_owned());
    }
    let mut depth = 0;
    for token in &tokens {
        depth += lexer::excess(&[*token], "(", ")") + lexer::excess(&[*token], "{", "}");
        if depth > DEEPEST_NESTING {
            return Err(format!("its brackets are nested more than {DEEPEST_NESTING} deep"));
        }
    }
    Ok(())
}

impl<'a> ScriptReader<'a> {
    /// The statement with the expression of each plain variable in its place.
    fn expanded(&self, statement: &str) -> String {
        let tokens = lexer::code(statement);
        let edit = |(at, token): (usize, &lexer::Token<'_>)| {
            let is_a_member = at > 0 && tokens[at - 1].text == ".";
            let is_used = !is_a_member && tokens.get(at + 1).is_none_or(|next| !"=(".contains(next.text));
            let Plain { expression, added } = self.plain.get(token.text).filter(|_| is_used)?;
            let factory = if expression.contains("Map") { "Map.of" } else { "Arrays.asList" };
            let filled = expression.replacen("()", &format!("({factory}({}))", added.join(", ")), 1);
            Some((token.span(), if added.is_empty() { expression.clone() } else { filled }))
        };
        let mut expanded = statement.to_owned();
        edit::replace_all(&mut expanded, tokens.iter().enumerate().filter_map(edit).collect());
        expanded
    }

    /// Notes an item that is added to a new collection. Says whether the statement does that.
    fn add_item(&mut self, statement: &str) -> bool {
        static ADDITION: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?s)^\s*(\w+)\.(?:add|put|push)\((.*)\)\s*;?\s*$"));
        let Some(found) = ADDITION.captures(statement) else { return false };
        let item = self.expanded(&found[2]);
        let collection = self.plain.get_mut(&found[1]).filter(|it| it.expression.ends_with("()"));
        collection.filter(|_| within_limits(&item).is_ok()).map(|it| it.added.push(item)).is_some()
    }

    /// The values that a comment types to a statement.
    fn typed(&self, statement: &str) -> Read<Value> {
        let Some(comment) = lexer::tokens(statement).into_iter().find_map(|it| it.text.strip_prefix(TYPED)) else {
            return Ok(Value::List(Vec::new()));
        };
        let source = format!("List.of({comment});");
        within_limits(&source)?;
        let tree = syntax::parse(&source).filter(|tree| !tree.root_node().has_error());
        let list = tree.as_ref().and_then(|tree| tree.root_node().named_child(0)?.named_child(0));
        let values = Values { description: &self.operations.description, source: &source };
        let is_line = |it: &Value| matches!(it, Value::Text(_) | Value::Int(_) | Value::Real(_));
        let lines = list.and_then(|list| values.read(list, &Type::named("List")));
        let lines = lines.filter(|it| it.items().iter().all(is_line));
        lines.ok_or(format!("expected texts in quotes or numbers, as in {TYPED} \"yes\", 3"))
    }

    fn reader<'s>(&'s mut self, source: &'s str, typed: &Value) -> Reader<'a, 's> {
        Reader {
            operations: self.operations,
            binder: &mut self.binder,
            values: Values { description: &self.operations.description, source },
            declared: None,
            typed: typed.clone(),
            prefers_texts: self.prefers_texts,
        }
    }

    fn declaration(&mut self, node: Node<'_>, source: &str, typed: &Value) -> Read<()> {
        let part =
            |node: Node<'_>, field: &str| node.child_by_field_name(field).map_or("", |it| &source[it.byte_range()]);
        for declarator in fields(node, "declarator") {
            let value = declarator.child_by_field_name("value").ok_or("a variable needs a value")?;
            let (name, text) = (part(declarator, "name"), part(declarator, "value"));
            let mut reader = self.reader(source, typed);
            reader.declared = node.child_by_field_name("type").map(|it| reader.r#type(it));
            // A collection of new objects is made where it is passed.
            let term = if reader.values.items(value).is_some() { Term::Plain } else { reader.term(value)? };
            self.plain.remove(name);
            match term {
                Term::Object(slot) => self.binder.name(name, slot),
                Term::Result if lexer::code(text).iter().any(|word| self.binder.is_object(word.text)) => {}
                _ => {
                    let start = format!("new {}{} ", part(node, "type"), part(declarator, "dimensions"));
                    let expression = if value.kind() == "array_initializer" { start + text } else { text.to_owned() };
                    self.plain.insert(name.to_owned(), Plain { expression, added: Vec::new() });
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, written: &str) -> Read<()> {
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\w+\s*=[^=]"));
        if ASSIGNMENT.is_match(written) {
            return self.statement(&format!("var {written}"));
        }
        if self.add_item(written) {
            return Ok(());
        }
        let (source, typed) = (self.expanded(written) + "\n;", self.typed(written)?);
        within_limits(&source)?;
        let tree = syntax::parse(&source).filter(|tree| !tree.root_node().has_error()).ok_or("this is not Java")?;
        for node in children(tree.root_node()) {
            match (node.kind(), node.named_child(0)) {
                ("local_variable_declaration", _) => self.declaration(node, &source, &typed)?,
                ("expression_statement" | "assert_statement", Some(expression)) => {
                    let mut reader = self.reader(&source, &typed);
                    if reader.term(expression)? == Term::Plain {
                        let name = written.split('(').next().and_then(|it| it.rsplit(['.', ' ']).next());
                        return Err(format!(
                            "this calls nothing that is graded{}",
                            reader.suggestion(name.unwrap_or(""))
                        ));
                    }
                }
                _ => return Err("expected a call, or the declaration of a variable".to_owned()),
            }
        }
        Ok(())
    }

    /// A script as far as it can be read, and the line that cannot.
    fn script(mut self, statements: &[(usize, String)]) -> (Binder<'a>, Option<(usize, String)>) {
        for (line, statement) in statements {
            let before = self.binder.clone();
            self.binder.line = *line;
            if let Err(cause) = self.statement(statement) {
                return (before, Some((*line, cause)));
            }
        }
        (self.binder, None)
    }
}

/// A blank line starts a new script.
pub fn read(operations: &Operations, text: &str) -> Scripts {
    let api = operations.api();
    let mut examples = Scripts::new();
    for lines in paragraphs(text) {
        let (imports, statements): (Vec<_>, Vec<_>) =
            statements(&lines).into_iter().partition(|(_, text)| text.starts_with("import "));
        examples.imports.extend(imports.iter().map(|(_, it)| it.trim_end_matches([';', ' ']).to_owned() + ";"));
        let attempt = |prefers_texts| {
            let (binder, plain) = (Binder::new(&api), BTreeMap::new());
            ScriptReader { operations, binder, plain, prefers_texts }.script(&statements)
        };
        let has_texts = statements.iter().any(|(_, text)| text.contains('"'));
        let first = attempt(has_texts);
        let second = first.1.as_ref().map(|_| attempt(!has_texts)).filter(|(_, error)| error.is_none());
        let (binder, error) = second.unwrap_or(first);
        examples.scripts.push(binder.finish());
        examples.errors.extend(error);
    }
    examples
}

#[cfg(test)]
mod tests {
    use super::super::super::survey::tests::operations;
    use super::super::Spelling;
    use super::*;

    const SOLUTION: &str = "public class A<T> { public enum Side { LEFT, RIGHT }\n\
        A() {} void add(T item) {} A<T> copy() { return new A<>(); }\n\
        public boolean equals(Object other) { return true; } public int hashCode() { return 1; }\n\
        static int sum(long first, int... rest) { return 0; }\n\
        static void turn(Side side, Map<String, List<Double>> all) {}\n\
        static int ask(Runnable task) { return new Scanner(System.in).nextInt(); }\n\
        static void fill(char[][] cells, Stack<Integer> all) {} }";

    /// The scripts as they are written back, and the errors.
    fn rewritten(text: &str) -> (String, Vec<(usize, String)>) {
        let operations = operations(SOLUTION, text);
        let read = read(&operations, text);
        let spelt: Vec<_> = read.calls().iter().map(|script| Spelling::default().script(&operations, script)).collect();
        (spelt.join("\n"), read.errors)
    }

    #[test]
    fn a_script_is_written_as_it_was_read() {
        let text = "A<String> a = new A<>();\na.add(\"é\\n\");\nA<String> a2 = a.copy();\n\
            System.out.println(a.equals(a2) && a.hashCode() == a2.hashCode());\n\n\
            A.turn(A.Side.LEFT, new HashMap<>(Map.of(\"a\", new ArrayList<>(List.of(1.5, -2.0)))));\n\
            A.fill(new char[][] {{'\\''}, {}}, new Stack<>() {{ addAll(List.of(1)); }});\n\
            A.ask(() -> {});  // input: \"yes\", 3\nA.sum(5000000000L, new int[] {1});\n";
        assert_eq!(rewritten(text), (text.to_owned(), Vec::new()));
    }

    #[test]
    fn calls_are_found_in_what_people_write_around_them() {
        let text = "import java.util.*;\nint[] rest = {1,\n 2}\nassertEquals(3, sum(0x10, rest))\nsum(1)\n\n\
            var a = new A<>(); // New.\nList<Double> all = new ArrayList<>();\nall.add(2);\n\
            a.add(\"x\" + \"\"\"\n  y\"\"\");\nturn(RIGHT, Map.of(\"k\", all));";
        let wanted = "A.sum(16, new int[] {1, 2});\nA.sum(1, new int[] {});\n\nA<String> a = new A<>();\n\
            a.add(\"xy\");\nA.turn(A.Side.RIGHT, new HashMap<>(Map.of(\"k\", new ArrayList<>(List.of(2.0)))));\n";
        assert_eq!(rewritten(text), (wanted.to_owned(), Vec::new()));
    }

    #[test]
    fn a_mistake_has_its_line_and_its_cause() {
        let errors = rewritten("A.summ(1)\n\nA.sum(\"a\")\n\nnew A<>().clear()\n\nA.sum(1").1;
        assert_eq!(errors.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 3, 5, 7]);
        assert!(errors[0].1.contains("did you mean `sum`") && errors[1].1.contains("long first"), "{errors:?}");
    }
}
