//! Makes a kit for students: an assignment with which they can check their work, without its solution or its hidden checks.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use toml::{Table, Value};

use super::derive::Derived;
use super::project::Files;
use crate::assignment::kit::{Kit, PROVIDED, RECORDED};
use crate::assignment::python::PythonAssignment;
use crate::assignment::scripts::{ARGUMENTS, ScriptAssignment, name_of};
use crate::assignment::{Assignment, ClassAssignment, MANIFEST, Task, console, written_tests};
use crate::exit::bad_input;
use crate::grader::Grader;
use crate::languages::cpp;
use crate::model::Callables;

const STARTER: &str = "starter";
const HEADING: &str =
    "# Written by `referee kit`. To check your work, run `referee check -a THIS_FOLDER YOUR_FOLDER`.\n";

struct Maker<'a, 'g> {
    assignment: &'a Assignment,
    grader: &'a Grader<'g>,
    manifest: Table,
    files: Files,
    remarks: Vec<String>,
}

impl Maker<'_, '_> {
    fn copy(&mut self, file: &str) -> Result<()> {
        if self.assignment.folder.has(file) {
            self.files.insert(file.to_owned(), self.assignment.folder.bytes(file)?);
        }
        Ok(())
    }

    fn provide(&mut self, file: &str, bytes: &[u8]) {
        for folder in [PROVIDED, STARTER] {
            self.files.insert(format!("{folder}/{file}"), bytes.to_vec());
        }
    }

    /// Keeps the entries of an array of tables that are wanted, by their places.
    fn keep(&mut self, key: &str, is_wanted: impl Fn(usize) -> bool) {
        if let Some(Value::Array(tables)) = self.manifest.get_mut(key) {
            *tables = tables.drain(..).enumerate().filter(|(place, _)| is_wanted(*place)).map(|(_, it)| it).collect();
        }
    }

    fn classes(&mut self, classes: &ClassAssignment) -> Result<Kit> {
        let grader = self.grader.class_grader()?.context("there are no classes")?;
        let members = classes.members.iter_enumerated();
        let hidden: Callables = members
            .filter(|(_, it)| self.assignment.hides_behaviour_of(&it.id, &it.subject))
            .map(|(id, _)| id)
            .collect();
        let mut starter = cpp::starter::files(classes, !classes.fields.is_empty());
        if !grader.compiles(&starter)? {
            starter = cpp::starter::files(classes, true);
            self.remarks.push(
                "The starter files keep your private data and types, because they do not compile without.".into(),
            );
        }
        if !grader.compiles(&starter)? {
            return Err(bad_input(
                "the solution does not compile once its functions are emptied, so there can be no kit",
            ));
        }
        for file in &classes.provided {
            self.provide(file, &self.assignment.folder.bytes(&format!("solution/{file}"))?);
        }
        for (id, test) in classes.members.iter_enumerated().filter(|(_, it)| classes.classes[it.class].is_test()) {
            let file = classes.classes[test.class].source.replacen(
                written_tests::PREFIX,
                &format!("{}/", written_tests::FOLDER),
                1,
            );
            let text =
                if hidden.contains(&id) { b"int main() {}\n".to_vec() } else { self.assignment.folder.bytes(&file)? };
            self.files.insert(file, text);
        }
        starter.retain(|file, _| !classes.is_stand_in(file, &classes.solution));
        Kit::new(starter, &grader.record(&hidden)?, false)
    }

    fn python(&mut self, python: &PythonAssignment) -> Result<Kit> {
        let grader = self.grader.python_grader()?.context("there is no Python")?;
        let functions = python.functions.iter_enumerated();
        let hidden: Callables = functions
            .filter(|(_, it)| self.assignment.hides_behaviour_of(&it.id(), it.subject()))
            .map(|(id, _)| id)
            .collect();
        for (file, bytes) in &python.provided {
            self.provide(file, bytes);
        }
        if let Some(Value::Array(tables)) = self.manifest.get_mut("function") {
            let parameters =
                tables.iter_mut().enumerate().filter(|(place, _)| hidden.iter().any(|id| id.index() == *place));
            let parameters = parameters.filter_map(|(_, table)| table.get_mut("parameters")?.as_array_mut()).flatten();
            for values in parameters.filter_map(|it| it.get_mut("values")?.as_array_mut()) {
                values.truncate(1);
            }
        }
        Kit::new(super::python::starter::files(python).into_iter().collect(), &grader.record(&hidden)?, false)
    }

    fn scripts(&mut self, scripts: &ScriptAssignment) -> Result<Kit> {
        let advice = "a kit needs a [compare] table; run `referee init` again, and copy the one that it writes";
        let recorded = self.grader.scripts().ok_or_else(|| bad_input(advice))?.record()?;
        let visible: Vec<&String> = scripts.scripts.iter().filter(|it| !it.is_hidden).map(|it| &it.name).collect();
        self.keep("script", |place| !scripts.scripts[place].is_hidden);
        let named = self.manifest["script"].as_array().into_iter().flatten().filter_map(|it| it.get("file")?.as_str());
        for file in named.map(str::to_owned).collect::<Vec<_>>() {
            self.copy(&format!("scripts/{file}"))?;
            self.copy(&format!("scripts/{}.{ARGUMENTS}", name_of(&file)))?;
        }
        for file in &scripts.provided {
            self.provide(file, &scripts.solution[file]);
        }
        if let Some(Value::Array(hidden)) = self.manifest.get_mut("hidden") {
            hidden.retain(|name| name.as_str() == Some("build"));
        }
        Kit::new(BTreeMap::new(), &recorded, visible.len() < scripts.scripts.len())
    }
}

/// `handout` is the page that students get.
pub fn make(assignment: &Assignment, grader: &Grader<'_>, handout: String) -> Result<Derived> {
    if assignment.kit.is_some() {
        return Err(bad_input(format!("{} is a kit already", assignment.name)));
    }
    let mut manifest: Table = assignment.folder.read(MANIFEST)?.parse()?;
    // A dismissed mutant quotes the solution.
    manifest.remove("equivalent");
    if let Some(Value::Array(accepted)) = manifest.get_mut("accept") {
        accepted
            .retain(|it| !it.get("call").and_then(Value::as_str).is_some_and(|call| assignment.may_hide_call(call)));
    }
    let mut maker = Maker { assignment, grader, manifest, files: Files::new(), remarks: Vec::new() };
    let kit = match &assignment.task {
        Task::Classes(classes) => maker.classes(classes)?,
        Task::Python(python) => maker.python(python)?,
        Task::Scripts(scripts) => maker.scripts(scripts)?,
        Task::Console(_) if assignment.has_hidden_checks() => {
            return Err(bad_input(
                "a game's scenarios cannot be kept from students; take `hidden` out of a copy, and make the kit of that",
            ));
        }
        Task::Console(_) => {
            maker.copy(console::SCENARIOS)?;
            Kit::new(BTreeMap::new(), &(), false)?
        }
    };
    let Maker { manifest, mut files, remarks, .. } = maker;
    files.extend(kit.starter.iter().map(|(file, text)| (format!("{STARTER}/{file}"), text.clone().into_bytes())));
    files.insert(RECORDED.to_owned(), kit.to_bytes()?);
    files.insert(MANIFEST.to_owned(), format!("{HEADING}{manifest}").into_bytes());
    files.insert("handout.md".to_owned(), handout.into_bytes());
    Ok(Derived { files, remarks })
}
