//! Makes a kit for students: an assignment with which they can check their work, without its solution or its hidden checks.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::assignment::scripts::{ARGUMENTS, ScriptAssignment, name_of};
use crate::assignment::{Assignment, MANIFEST, console};
use crate::calls::derive::Derived;
use crate::calls::{self, Packed};
use crate::exit::bad_input;
use crate::grader::Grader;
use crate::manifest::kit::{Kit, PROVIDED, RECORDED};
use crate::manifest::{Files, PROGRAM, SOLUTION, STARTER};
use crate::model::Callables;

const HEADING: &str =
    "# Written by `referee kit`. To check your work, run `referee check -a THIS_FOLDER YOUR_FOLDER`.\n";

struct Maker<'a, 'h, 'g> {
    assignment: &'a Assignment,
    grader: &'a Grader<'h, 'g>,
    manifest: Table,
    files: Files,
    remarks: Vec<String>,
}

impl Maker<'_, '_, '_> {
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

    fn calls(&mut self, grader: &calls::Grader<'_>) -> Result<Kit> {
        let graded = grader.assignment.graded.iter_enumerated();
        let hidden: Callables = graded
            .filter(|(_, it)| self.assignment.hides_behaviour_of(&it.id, &it.subject))
            .map(|(id, _)| id)
            .collect();
        let Packed { kit, provided, files, remarks } = grader.kit(&hidden)?;
        for file in provided {
            self.provide(&file, &self.assignment.folder.bytes(&format!("{SOLUTION}/{file}"))?);
        }
        let tests = self.manifest.get("test").and_then(Value::as_array).into_iter().flatten();
        for file in tests.filter_map(|it| Some(format!("tests/{}", it.get("file")?.as_str()?))).collect::<Vec<_>>() {
            self.copy(&file)?;
        }
        self.files.extend(files);
        self.remarks.extend(remarks);
        // Python's format 1 lists the values of each function.
        if let Some(Value::Array(tables)) = self.manifest.get_mut("function") {
            let tables =
                tables.iter_mut().enumerate().filter(|(place, _)| hidden.iter().any(|id| id.index() == *place));
            let parameters = tables.filter_map(|(_, table)| table.get_mut("parameters")?.as_array_mut()).flatten();
            for values in parameters.filter_map(|it| it.get_mut("values")?.as_array_mut()) {
                values.truncate(1);
            }
        }
        Ok(kit)
    }

    fn scripts(&mut self, scripts: &ScriptAssignment) -> Result<Kit> {
        let recorded = self.grader.scripts().context("the assignment has no scripts")?.record()?;
        let listed = if self.manifest.contains_key(PROGRAM) {
            self.manifest[PROGRAM].get_mut("script")
        } else {
            self.manifest.get_mut("script")
        };
        let listed = listed.and_then(Value::as_array_mut).context("the assignment has no scripts")?;
        *listed =
            listed.drain(..).zip(&scripts.scripts).filter(|(_, it)| !it.is_hidden).map(|(table, _)| table).collect();
        let named: Vec<String> = listed.iter().filter_map(|it| Some(it.get("file")?.as_str()?.to_owned())).collect();
        for file in named {
            self.copy(&format!("scripts/{file}"))?;
            self.copy(&format!("scripts/{}.{ARGUMENTS}", name_of(&file)))?;
        }
        for file in &scripts.provided {
            self.provide(file, &scripts.solution[file]);
        }
        if let Some(Value::Array(hidden)) = self.manifest.get_mut("hidden") {
            let is_script =
                |name: &str| scripts.scripts.iter().any(|it| it.name == name.trim_start_matches("scenario/"));
            hidden.retain(|name| !name.as_str().is_some_and(is_script));
        }
        Kit::new(BTreeMap::new(), &recorded, scripts.scripts.iter().any(|it| it.is_hidden))
    }
}

/// `handout` is the page that students get.
pub fn make(assignment: &Assignment, grader: &Grader<'_, '_>, handout: String) -> Result<Derived> {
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
    let kit = match (grader.calls(), assignment.scripts()) {
        (Some(calls), Some(scripts)) => maker.calls(calls)?.with_program(maker.scripts(scripts)?),
        (Some(calls), None) => maker.calls(calls)?,
        (None, Some(scripts)) => maker.scripts(scripts)?,
        _ if assignment.has_hidden_checks() => {
            return Err(bad_input(
                "a game's scenarios cannot be kept from students; take `hidden` out of a copy, and make the kit of that",
            ));
        }
        _ => {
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
