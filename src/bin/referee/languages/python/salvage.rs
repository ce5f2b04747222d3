//! Takes out of a module what keeps the rest from running. Every line keeps its number.

use std::ops::Range;

use super::execute::Sources;
use super::outline::{Outline, Statement};
use crate::languages::python::assignment::PythonAssignment;
use crate::record::Location;
use crate::source::lexer::{indent, margin};

/// Those whose names beginners give to variables.
const BUILT_IN_FUNCTIONS: &str = "abs all any bin chr dict filter float format hex id input int len list map max min next \
    ord pow range reversed round set sorted str sum tuple type zip";

/// A module without one of its parts.
pub struct Salvaged {
    pub source: String,
    /// The function that was taken out, as `gcd` or `Stack.push`.
    pub lost: Option<String>,
}

fn is_code(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// The name that a line defines, if it begins with `keyword`.
fn defined<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = line.trim_start().trim_start_matches("async ").strip_prefix(keyword)?.strip_prefix(' ')?.trim_start();
    rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().filter(|name| !name.is_empty())
}

/// The lines that begin the blocks around a line, the innermost first, after the line itself.
fn enclosing(lines: &[&str], at: usize) -> Vec<usize> {
    let mut found = vec![at];
    let mut depth = indent(lines[at]);
    for above in (0..at).rev().filter(|&above| is_code(lines[above])) {
        let is_definition = defined(lines[above], "def").or(defined(lines[above], "class")).is_some();
        // A text or a bracket may go on at the margin, so only a definition is sure to begin a block there.
        if indent(lines[above]) < depth
            && (is_definition || lines[above].trim_end().ends_with(':') && !lines[above].trim_start().starts_with(')'))
        {
            depth = indent(lines[above]);
            found.push(above);
        }
    }
    found
}

/// The lines of the statement that begins at `start`. It includes the line `inside`.
fn extent(lines: &[&str], start: usize, inside: usize) -> Range<usize> {
    let goes_on = |line: &str| {
        let first_word = line.trim_start().split([' ', ':']).next().unwrap_or_default();
        let is_clause = ["else", "elif", "except", "finally"].contains(&first_word);
        !is_code(line)
            || indent(line) > indent(lines[start])
            || is_clause
            || line.trim_start().starts_with([')', ']', '}'])
    };
    start..(inside.max(start) + 1..lines.len()).find(|&at| !goes_on(lines[at])).unwrap_or(lines.len())
}

fn replaced(lines: &[&str], span: Range<usize>, first: &str) -> String {
    let margin = margin(lines[span.start]);
    let line = |at: usize| match at {
        _ if at == span.start => format!("{margin}{first}\n"),
        _ if span.contains(&at) => "\n".to_owned(),
        _ => format!("{}\n", lines[at]),
    };
    (0..lines.len()).map(line).collect()
}

/// The module without the function, or else the statement, that holds a line. The text need not parse.
pub fn without(source: &str, line: usize) -> Salvaged {
    let mut lines: Vec<&str> = source.lines().collect();
    let Some(mut at) = lines.iter().take(line.max(1)).rposition(|line| is_code(line)) else {
        return Salvaged { source: String::new(), lost: None };
    };
    while lines[at].trim_start().starts_with('@') && at + 1 < lines.len() {
        at += 1;
    }
    let around = enclosing(&lines, at);
    let class = around.iter().rev().find_map(|&start| Some((start, defined(lines[start], "class")?)));
    if let Some((start, name)) = around.iter().rev().find_map(|&start| Some((start, defined(lines[start], "def")?))) {
        let lost =
            class.filter(|(above, _)| *above < start).map_or(name.to_owned(), |(_, class)| format!("{class}.{name}"));
        let stub = format!("def {name}(*_, **__): raise __lost__");
        if lines[start].trim() == stub {
            return Salvaged { source: replaced(&lines, extent(&lines, start, at), ""), lost: Some(lost) };
        }
        for above in lines[..start].iter_mut().rev().take_while(|line| line.trim_start().starts_with('@')) {
            *above = "";
        }
        return Salvaged { source: replaced(&lines, extent(&lines, start, at), &stub), lost: Some(lost) };
    }
    let source = match class {
        Some((start, name)) if start == at && lines[at].trim() != format!("class {name}:") => {
            replaced(&lines, at..at + 1, &format!("class {name}:"))
        }
        _ => {
            let start = around.iter().rev().find(|&&start| class.is_none_or(|(class, _)| class < start)).unwrap_or(&at);
            let stands_in = if indent(lines[*start]) > 0 && lines[*start].trim() != "pass" { "pass" } else { "" };
            replaced(&lines, extent(&lines, *start, at), stands_in)
        }
    };
    Salvaged { source, lost: None }
}

/// The line that holds a syntax error. An empty block is reported at whatever follows it.
pub fn holder(error: &Location) -> usize {
    let named = error.detail.split("expected an indented block").nth(1).and_then(|rest| rest.rsplit(' ').next());
    named.and_then(|number| number.parse().ok()).unwrap_or(error.line)
}

/// `earlier` are the tests above it, whose variables are gone with them.
fn is_own_test(
    statement: &Statement,
    earlier: &[&Statement],
    outline: &Outline,
    assignment: &PythonAssignment,
) -> bool {
    let is_graded = |name: &str| assignment.functions.iter().any(|it| it.subject() == name || it.class() == Some(name));
    let talks = |code: &super::outline::Code| {
        code.called.iter().any(|name| {
            ["print", "input", "exit", "quit", ".exit", ".main"].contains(&name.as_str()) || is_graded(name)
        })
    };
    let helpers =
        outline.definitions.iter().filter(|it| it.class.is_none() && statement.code.called.contains(&it.name));
    let mut reached = helpers.flat_map(|helper| outline.reach(helper, |_| true).into_iter().chain([helper]));
    let is_needed = |name: &String| outline.definitions.iter().any(|it| it.code.names.contains_key(name));
    let mut used = statement
        .binds
        .iter()
        .chain(statement.code.names.keys().filter(|_| statement.code.kinds.contains_key("for_statement")));
    let fills_a_global = used
        .any(|name| is_needed(name) && outline.statements.iter().any(|it| !it.is_import && it.binds.contains(name)));
    // The functions were written for what the name meant before.
    let hides_a_name = statement.binds.iter().any(|name| {
        let above = outline
            .statements
            .iter()
            .filter(|it| it.file == statement.file && it.code.span.end <= statement.code.span.start);
        let is_bound_above =
            above.filter(|it| !earlier.iter().any(|test| std::ptr::eq(*test, *it))).any(|it| it.binds.contains(name));
        let is_function = BUILT_IN_FUNCTIONS.split_whitespace().any(|it| it == name)
            && outline.definitions.iter().any(|it| it.code.called.contains(name))
            || outline.definitions.iter().any(|it| it.class.is_none() && it.name == *name);
        is_needed(name)
            && (is_function
                || is_bound_above
                    && !statement.code.names.contains_key(name)
                    && !statement.code.kinds.contains_key("for_statement"))
    });
    let defines =
        ["function_definition", "class_definition"].iter().any(|kind| statement.code.kinds.contains_key(kind));
    let mut variables = earlier.iter().filter(|test| test.file == statement.file).flat_map(|test| &test.binds);
    let goes_on_with_a_test = variables.any(|name| statement.code.names.contains_key(name));
    let is_plain_data = statement.code.called.is_empty()
        && statement.code.names.is_empty()
        && !statement.code.kinds.contains_key("lambda");
    let hides_a_function = is_plain_data
        && statement.binds.iter().any(|name| outline.definitions.iter().any(|it| it.code.called.contains(name)));
    let tries = goes_on_with_a_test || talks(&statement.code) || reached.any(|it| talks(&it.code));
    !defines && (tries && (hides_a_name || !fills_a_global) || hides_a_name && hides_a_function)
}

/// Leaves out the statements that only try the functions, print or read. Says whether there were any.
pub fn remove_own_tests(sources: &mut Sources, outline: &Outline, assignment: &PythonAssignment) -> bool {
    let mut tests = Vec::new();
    for statement in &outline.statements {
        let is_for_examples =
            assignment.functions.iter().flat_map(|it| &it.globals).any(|it| statement.binds.contains(it));
        if !statement.is_import && !is_for_examples && is_own_test(statement, &tests, outline, assignment) {
            tests.push(statement);
        }
    }
    for statement in tests.iter().rev() {
        if let Some(source) = sources.get_mut(&statement.file) {
            super::syntax::replace_by_pass(source, statement.code.span.clone());
        }
    }
    !tests.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "class A(Missing):\n    @property\n    def f(self:\n        def inner():\n            x = = 1\n\n    def g(self):\n        pass\nif x:\n    y = input(\nelse:\n    pass\nz = 1\n";

    #[test]
    fn an_error_costs_its_outermost_function_and_no_line_moves() {
        for line in 2..=6 {
            let Salvaged { source, lost } = without(SOURCE, line);
            assert_eq!(lost.as_deref(), Some("A.f"));
            assert!(
                source.starts_with("class A(Missing):\n\n    def f(*_, **__): raise __lost__\n\n\n\n    def g"),
                "{source}"
            );
        }
    }

    #[test]
    fn outside_a_function_only_the_statement_or_the_bases_go() {
        assert!(without(SOURCE, 10).source.ends_with("        pass\n\n\n\n\nz = 1\n"));
        assert_eq!(without(SOURCE, 1).source, SOURCE.replace("(Missing)", ""));
    }
}
