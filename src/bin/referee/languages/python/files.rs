//! Finds a student's modules among what was handed in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use super::{notebook, syntax};
use crate::files::extension;
use crate::intake::{Project, file_name};
use crate::languages::python::assignment::{Function, PythonAssignment};
use crate::source::Sources;

#[derive(Default)]
pub struct Chosen {
    /// A graded file goes by the assignment's name for it, and is empty if it is missing. Others go by their paths.
    pub sources: Sources,
    /// The folder in which each graded file was found, from which its imports are looked for.
    pub folders: BTreeMap<String, String>,
    pub missing: Vec<String>,
    pub repairs: Vec<String>,
}

/// A module or a notebook that was handed in.
struct Candidate<'p> {
    path: &'p str,
    text: String,
    /// The subjects of the graded functions that it defines.
    defined: BTreeSet<String>,
    /// Those of them that hold more than a starter file does.
    written: BTreeSet<String>,
}

impl<'p> Candidate<'p> {
    fn new(path: &'p str, text: String, assignment: &PythonAssignment) -> Self {
        let outline = Outline::of(&[(path.to_owned(), text.clone())].into());
        let mut candidate = Self { path, text, defined: BTreeSet::new(), written: BTreeSet::new() };
        for function in &assignment.functions {
            let definition = outline.definition_of(function);
            // A syntax error can keep a function out of the outline.
            if definition.is_some() || candidate.text.contains(&format!("def {}(", function.own_name())) {
                candidate.defined.insert(function.subject().to_owned());
                if definition.is_none_or(|it| !it.is_stub && !it.is_empty) {
                    candidate.written.insert(function.subject().to_owned());
                }
            }
        }
        candidate
    }

    fn description(&self) -> String {
        if extension(self.path) == "ipynb" { format!("the code cells of {}", self.path) } else { self.path.to_owned() }
    }
}

fn stem(path: &str) -> String {
    file_name(path).split('.').next().unwrap_or_default().to_lowercase()
}

fn count_among(subjects: &BTreeSet<String>, functions: &[&Function]) -> usize {
    functions.iter().filter(|function| subjects.contains(function.subject())).count()
}

struct Chooser<'a, 'p> {
    assignment: &'a PythonAssignment,
    candidates: Vec<Candidate<'p>>,
    chosen: Chosen,
}

impl Chooser<'_, '_> {
    /// The file with the most work stands for `file`. Its name only breaks a tie.
    fn take(&mut self, file: &str) {
        let functions: Vec<_> = self.assignment.functions.iter().filter(|it| it.file.get_ref() == file).collect();
        let rank = |it: &Candidate<'_>| {
            let defined = count_among(&it.defined, &functions);
            let has_its_name = defined > 0 && stem(it.path) == stem(file);
            (count_among(&it.written, &functions), has_its_name, defined, it.path == file, Reverse(it.path.len()))
        };
        let fits = |it: &Candidate<'_>| {
            let is_another = file_name(it.path) != file && self.assignment.solution.contains_key(file_name(it.path));
            let is_only = self.candidates.len() == 1;
            !is_another && (count_among(&it.defined, &functions) > 0 || stem(it.path) == stem(file) || is_only)
        };
        let fitting = self.candidates.iter().enumerate().filter(|(_, it)| fits(it));
        let Some((place, _)) = fitting.max_by_key(|(_, it)| rank(it)) else {
            self.chosen.missing.push(file.to_owned());
            self.chosen.sources.insert(file.to_owned(), String::new());
            return;
        };
        let mut best = self.candidates.remove(place);
        if best.path != file {
            self.chosen.repairs.push(format!("used {} as {file}", best.description()));
        }
        self.gather(&mut best, &functions);
        for rival in self.candidates.iter().filter(|it| count_among(&it.defined, &functions) > 0) {
            if rival.text != best.text && !self.chosen.sources.values().any(|text| *text == rival.text) {
                self.chosen.repairs.push(format!("graded {}, and not {}", best.path, rival.path));
            }
        }
        self.chosen.folders.insert(file.to_owned(), best.path[..best.path.len() - file_name(best.path).len()].into());
        self.chosen.sources.insert(file.to_owned(), best.text);
    }

    /// Imports into `best` the functions and classes that are written only in other files.
    fn gather(&mut self, best: &mut Candidate<'_>, functions: &[&Function]) {
        let top_name = |function: &Function| function.class().unwrap_or(function.own_name()).to_owned();
        for name in functions.iter().map(|function| top_name(function)).collect::<BTreeSet<_>>() {
            let parts: Vec<_> = functions.iter().copied().filter(|function| top_name(function) == name).collect();
            let work = |it: &Candidate<'_>| (count_among(&it.written, &parts), count_among(&it.defined, &parts).min(1));
            let Some(holder) = self.candidates.iter().max_by_key(|it| work(it)) else { continue };
            if work(best).0 == 0 && work(holder) > work(best) {
                let module: String = stem(holder.path).replace(|it: char| !it.is_alphanumeric(), "_");
                let is_taken = self.assignment.solution.contains_key(&format!("{module}.py"));
                let module =
                    if is_taken || module.starts_with(char::is_numeric) { format!("_{module}") } else { module };
                best.text += &format!("from {module} import {name}\n");
                self.chosen.sources.insert(format!("{module}.py"), holder.text.clone());
                self.chosen.repairs.push(format!("took {name} from {}", holder.description()));
            }
        }
    }

    /// Adds the student's own modules that those so far import.
    fn add_imported(&mut self) {
        while !self.candidates.is_empty() {
            let words: BTreeSet<String> = self.chosen.sources.values().flat_map(|it| syntax::imported(it)).collect();
            let is_imported = |it: &Candidate<'_>| {
                let module = it.path.trim_end_matches(".py").trim_end_matches("/__init__");
                extension(it.path) == "py"
                    && words.contains(file_name(module))
                    && !self.chosen.sources.contains_key(it.path)
            };
            let Some(place) = self.candidates.iter().position(is_imported) else { return };
            let Candidate { path, text, .. } = self.candidates.remove(place);
            self.chosen.sources.insert(path.to_owned(), text);
        }
    }
}

pub fn choose(assignment: &PythonAssignment, project: &Project) -> Chosen {
    let mut chosen = Chosen { repairs: project.repairs.clone(), ..Chosen::default() };
    let mut candidates = Vec::new();
    for (path, bytes) in
        project.files.iter().filter(|(path, _)| !assignment.tables.provided.contains_key(file_name(path)))
    {
        let text = match extension(path).as_str() {
            "py" => Ok(String::from_utf8_lossy(bytes).replace('\0', " ")),
            "ipynb" => notebook::code(bytes),
            _ => continue,
        };
        match text {
            Ok(text) => candidates.push(Candidate::new(path, text, assignment)),
            Err(cause) => chosen.repairs.push(format!("left out {path}, which is no notebook: {cause}")),
        }
    }
    let mut chooser = Chooser { assignment, candidates, chosen };
    for file in assignment.graded_files() {
        chooser.take(file);
    }
    chooser.add_imported();
    chooser.chosen
}
