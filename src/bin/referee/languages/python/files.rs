//! Finds a student's modules among what was handed in.

use serde_json::Value;

use super::execute::Sources;
use crate::assignment::python::{PythonAssignment, is_module};
use crate::files::extension;
use crate::intake::{Project, file_name};

#[derive(Default)]
pub struct Chosen {
    /// By the names that the assignment gives them. A file that is missing is empty.
    pub sources: Sources,
    pub missing: Vec<String>,
    pub repairs: Vec<String>,
}

/// The code cells of a Jupyter notebook, one after the other.
fn code_of_notebook(bytes: &[u8]) -> Result<String, String> {
    let text = crate::text::decode(bytes).map_err(|error| error.to_string())?;
    let notebook: Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let mut code = String::new();
    for cell in notebook["cells"].as_array().ok_or("it has no cells")?.iter().filter(|it| it["cell_type"] == "code") {
        let source = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        let mut depth = 0;
        for line in source.lines() {
            let is_magic = depth == 0 && line.starts_with(['%', '!']);
            depth += line.matches(['(', '[', '{']).count() as isize - line.matches([')', ']', '}']).count() as isize;
            code += &format!("{}{line}\n", if is_magic { "# " } else { "" });
        }
        code.push('\n');
    }
    Ok(code)
}

fn stem(path: &str) -> String {
    file_name(path).split('.').next().unwrap_or_default().to_lowercase()
}

pub fn choose(assignment: &PythonAssignment, project: &Project) -> Chosen {
    let mut chosen = Chosen { repairs: project.repairs.clone(), ..Chosen::default() };
    let mut candidates: Vec<(&str, String)> = Vec::new();
    for (path, bytes) in project.files.iter().filter(|(path, _)| !assignment.provided.contains_key(file_name(path))) {
        match extension(path).as_str() {
            "py" => candidates.push((path, String::from_utf8_lossy(bytes).replace('\0', " "))),
            "ipynb" => match code_of_notebook(bytes) {
                Ok(code) => candidates.push((path, code)),
                Err(cause) => chosen.repairs.push(format!("left out {path}, which is no notebook: {cause}")),
            },
            _ => {}
        }
    }
    for file in assignment.graded_files() {
        let functions = assignment.functions.iter().filter(|function| function.file.get_ref() == file);
        let headings: Vec<String> = functions.map(|function| format!("def {}", function.own_name())).collect();
        let rank = |(path, text): &(&str, String)| {
            let defined = headings.iter().filter(|heading| text.contains(*heading)).count();
            (defined > 0 && stem(path) == stem(file), defined, *path == file, std::cmp::Reverse(path.len()))
        };
        let is_another = |path: &str| file_name(path) != file && assignment.solution.contains_key(file_name(path));
        let fitting = candidates.iter().enumerate().filter(|(_, it)| !is_another(it.0));
        let fitting = fitting.filter(|(_, it)| rank(it).1 > 0 || stem(it.0) == stem(file) || candidates.len() == 1);
        let Some((place, _)) = fitting.max_by_key(|(_, it)| rank(it)) else {
            chosen.missing.push(file.to_owned());
            chosen.sources.insert(file.to_owned(), String::new());
            continue;
        };
        let (path, text) = candidates.remove(place);
        if path != file {
            let part = if extension(path) == "ipynb" { "the code cells of " } else { "" };
            chosen.repairs.push(format!("used {part}{path} as {file}"));
        }
        chosen.sources.insert(file.to_owned(), text);
    }
    while let Some(place) = candidates.iter().position(|(path, _)| is_imported(file_name(path), &chosen.sources)) {
        let (path, text) = candidates.remove(place);
        chosen.sources.insert(file_name(path).to_owned(), text);
    }
    chosen
}

fn is_imported(file: &str, sources: &Sources) -> bool {
    let lines = sources.values().flat_map(|source| source.lines()).map(str::trim);
    let mut words = lines
        .filter(|line| line.starts_with("import ") || line.starts_with("from "))
        .flat_map(|line| line.split([' ', ',']));
    is_module(file) && !sources.contains_key(file) && words.any(|word| word == file.trim_end_matches(".py"))
}

#[cfg(test)]
mod tests {
    use super::code_of_notebook;

    #[test]
    fn a_notebook_is_its_code_cells_without_their_magics() {
        let notebook = r##"{"cells": [{"cell_type": "markdown", "source": "# A"},
            {"cell_type": "code", "source": ["%pip install x\n", "a = (1\n", "% 2)"]}]}"##;
        assert_eq!(code_of_notebook(notebook.as_bytes()).unwrap(), "# %pip install x\na = (1\n% 2)\n\n");
        assert!(code_of_notebook(b"{}").is_err());
    }
}
