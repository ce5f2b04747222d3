//! Reads a Jupyter notebook as a module. What only IPython understands is left out, and every line keeps its place.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::syntax;
use crate::source::lexer::margin;
use crate::text::{self, pattern};

/// The cell magics whose bodies are Python.
const PYTHON_CELLS: [&str; 7] = ["time", "timeit", "capture", "prun", "writefile", "file", "python"];

/// A magic, a shell command, the result of either, or a request for help.
static IPYTHON: LazyLock<Regex> = LazyLock::new(|| {
    let bare_magics = "pip|conda|cd|ls|pwd|cat|run|time|timeit|matplotlib|load_ext|mkdir";
    pattern(&format!(r"^(?:[%!?]|[\w., ]+=\s*[%!]|[\w.*]+\?+$|(?:{bare_magics}) +[\w.~]|(?:ls|pwd)$)"))
});

/// Tells the lines that begin a statement from those inside a bracket or a text.
#[derive(Default)]
struct Continuation {
    depth: usize,
    quote: Option<&'static str>,
    has_backslash: bool,
}

impl Continuation {
    fn is_open(&self) -> bool {
        self.depth > 0 || self.quote.is_some() || self.has_backslash
    }

    fn read(&mut self, line: &str) {
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let opening = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
            let mut length = first.len_utf8();
            match (self.quote, first) {
                (Some(_), '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                (Some(quote), _) if rest.starts_with(quote) => (self.quote, length) = (None, quote.len()),
                (Some(_), _) => {}
                (None, '#') => break,
                (None, '(' | '[' | '{') => self.depth += 1,
                (None, ')' | ']' | '}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => (self.quote, length) = (opening, opening.map_or(length, str::len)),
            }
            rest = &rest[length..];
        }
        self.has_backslash = rest.is_empty() && line.ends_with('\\');
        self.quote.take_if(|quote| quote.len() == 1 && !line.ends_with('\\'));
    }
}

fn python_of_cell(cell: &str) -> String {
    let first = cell.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let magic = first.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    if magic.is_some_and(|name| !PYTHON_CELLS.contains(&name)) {
        return cell.lines().map(|line| format!("# {line}\n")).collect();
    }
    let mut continuation = Continuation::default();
    let mut code = String::new();
    for line in cell.lines() {
        // IPython takes the first line's indentation off every line.
        let line = line.strip_prefix(margin(first)).unwrap_or(line);
        if !continuation.is_open() && IPYTHON.is_match(line.trim()) {
            code += &format!("{}pass  # {}\n", margin(line), line.trim());
        } else {
            continuation.read(line);
            code += &format!("{line}\n");
        }
    }
    code
}

/// A notebook may wait outside any function, and a module may not.
fn without_top_level_waits(mut code: String) -> String {
    let Some(tree) = code.contains("await ").then(|| syntax::parse(&code)).flatten() else { return code };
    for statement in syntax::children(tree.root_node()).into_iter().rev() {
        let waits = syntax::descendants(statement).iter().any(|node| node.kind() == "await");
        if waits && !statement.kind().ends_with("_definition") && !statement.has_error() {
            syntax::replace_by_pass(&mut code, statement.byte_range());
        }
    }
    code
}

/// The file of the module that a notebook stands for. One in a subfolder stands for none.
pub fn module(path: &str) -> Option<String> {
    path.strip_suffix(".ipynb").filter(|stem| !stem.contains('/')).map(|stem| format!("{stem}.py"))
}

/// The code cells, one after the other.
pub fn code(bytes: &[u8]) -> Result<String, String> {
    let json = text::decode(bytes);
    let notebook: Value = serde_json::from_str(&json).map_err(|error| error.to_string())?;
    let mut code = String::new();
    for cell in notebook["cells"].as_array().ok_or("it has no cells")?.iter().filter(|it| it["cell_type"] == "code") {
        let source = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        code += &python_of_cell(&source);
        code.push('\n');
    }
    Ok(without_top_level_waits(code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notebook_is_its_code_cells() {
        let notebook = r##"{"cells": [{"cell_type": "markdown", "source": "# A"},
            {"cell_type": "code", "source": ["a = 1\n", "await f(\n", "a)"]}]}"##;
        assert_eq!(code(notebook.as_bytes()).unwrap(), "a = 1\npass\n\n\n");
        assert!(code(b"{}").is_err());
    }

    #[test]
    fn what_only_ipython_understands_is_left_out() {
        for line in ["%pip install x", "!ls (", "a, b = !ls", "t = %timeit f()", "len?", "??len", "pip install x", "ls"]
        {
            assert_eq!(python_of_cell(&format!("# 1) it's\n{line}")), format!("# 1) it's\npass  # {line}\n"));
        }
        assert_eq!(python_of_cell("if a:\n  %time f()"), "if a:\n  pass  # %time f()\n");
        assert_eq!(python_of_cell("%%bash\nls -l"), "# %%bash\n# ls -l\n");
        assert_eq!(python_of_cell("%%time\na = 1"), "pass  # %%time\na = 1\n");
        assert_eq!(python_of_cell(" def f():\n     return 1"), "def f():\n    return 1\n");
    }

    #[test]
    fn python_that_looks_like_a_magic_is_kept() {
        for cell in
            ["a = (1\n% 2)\n", "a = 1 \\\n% 2\n", "s = '''\n!x\nwhy?\n'''\n", "time -= 3\n", "a != b\n", "run (1)\n"]
        {
            assert_eq!(python_of_cell(cell), cell);
        }
    }
}
