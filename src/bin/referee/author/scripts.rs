//! Derives an assignment from a whole program and its inputs.

use std::time::Duration;

use anyhow::{Context, Result};
use toml::Value;

use super::script_files::ScriptFiles;
use super::strength;
use crate::assignment::scripts::ARGUMENTS;
use crate::assignment::{Assignment, MANIFEST};
use crate::calls::Progress;
use crate::calls::derive::Derived;
use crate::exit::bad_input;
use crate::files::extension;
use crate::grader::{Settings, with_grader};
use crate::intake::{file_name, is_code};
use crate::manifest::{Files, Folder, is_within};
use crate::points::Points;
use crate::programs::scripts::{ProgramSurvey, Scripts};

/// Of 100. The build has the rest.
pub const SCRIPT_POINTS: f64 = 90.0;
/// Files that start with these are not UTF-8, or have a mark that a program reads as input.
const BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];

pub struct ProgramRequest<'a> {
    pub name: &'a str,
    pub solution: Files,
    pub provided: Vec<String>,
    /// The folder of scripts, with their arguments and expected outputs.
    pub inputs: Files,
    /// Of all the scripts together.
    pub points: f64,
    pub settings: Settings,
    /// For testing the scripts.
    pub budget: Duration,
    pub progress: &'a dyn Progress,
}

/// Lends a grader of an assignment that is not yet written anywhere.
fn try_out<T>(files: &Files, settings: Settings, work: impl FnOnce(&Scripts<'_>) -> Result<T>) -> Result<T> {
    let assignment = Assignment::in_folder(Folder::InMemory(files.clone()))?;
    with_grader(&assignment, settings, |grader| work(grader.scripts().context("the draft has no scripts")?))
}

/// The lines of a text without the spaces that editors take from their ends.
fn trimmed(bytes: &[u8]) -> Vec<String> {
    crate::text::decode(bytes).trim_end().lines().map(|line| line.trim_end().to_owned()).collect()
}

impl ProgramRequest<'_> {
    fn files(&self, found: &ScriptFiles<'_>, survey: &ProgramSurvey) -> Files {
        let scripts = found.inputs();
        let mut manifest = include_str!("scripts.toml")
            .replace("@LAYOUT@", &survey.is_laid_out.to_string())
            .replace("@ERROR@", &survey.answers_on_error.to_string())
            .replacen("@PROVIDED@", &Value::from(self.provided.clone()).to_string(), 1)
            .replacen("@NAME@", &Value::from(self.name).to_string(), 1);
        for (index, points) in
            Points::try_from(self.points).unwrap_or_default().split(&vec![1; scripts.len()]).into_iter().enumerate()
        {
            manifest += &format!("\n[[script]]\nfile = {}\npoints = {points}\n", Value::from(scripts[index]));
            if let Some(writes) = survey.writes.get(index).filter(|writes| !writes.is_empty()) {
                manifest += &format!("writes = {}\n", Value::from(writes.clone()));
            }
        }
        let solution = self.solution.iter().map(|(name, bytes)| (format!("solution/{name}"), bytes.clone()));
        let inputs = self
            .inputs
            .iter()
            .filter(|(name, _)| !found.left.contains(&name.as_str()))
            .map(|(name, bytes)| (format!("scripts/{name}"), bytes.clone()));
        solution.chain(inputs).chain([(MANIFEST.to_owned(), manifest.into_bytes())]).collect()
    }

    fn on_scripts(&self, found: &ScriptFiles<'_>, survey: &ProgramSurvey) -> Result<Vec<String>> {
        let mut remarks = found.remarks();
        for ((_, files), output) in found.scripts.iter().zip(&survey.outputs).filter(|_| !survey.is_random) {
            for &file in files {
                let expected = trimmed(&self.inputs[file]);
                let printed = trimmed(output);
                let line = 1 + expected.iter().zip(&printed).take_while(|(one, other)| one == other).count();
                let remark = format!(
                    "Warning: the solution disagrees with {file} at line {line}. Students are held to the solution."
                );
                if expected != printed {
                    remarks.push(remark);
                }
            }
        }
        let is_odd = |file: &&str| {
            let bytes = &self.inputs[*file];
            extension(file) != ARGUMENTS
                && (bytes.contains(&b'\r') || BYTE_ORDER_MARKS.iter().any(|mark| bytes.starts_with(mark)))
        };
        let odd: Vec<_> = found.inputs().into_iter().filter(is_odd).collect();
        if !odd.is_empty() {
            remarks.push(format!(
                "Warning: programs will read the Windows line ends or the byte order mark in {}. Unless that is meant, save as plain UTF-8 with LF line ends.",
                odd.join(", ")
            ));
        }
        if survey.outputs.len() > 1
            && survey.outputs.iter().all(|it| *it == survey.outputs[0])
            && !survey.is_random
            && survey.writes.concat().is_empty()
        {
            remarks.push(
                "Warning: the solution prints the same on every script, so a constant output earns full marks.".into(),
            );
        }
        Ok(remarks)
    }

    fn on_solution(&self, survey: &ProgramSurvey) -> Vec<String> {
        let code: Vec<_> =
            self.solution.iter().filter(|(name, _)| is_code(name)).map(|(_, it)| String::from_utf8_lossy(it)).collect();
        let mut written = survey.writes.concat();
        written.sort();
        written.dedup();
        let is_needed = |file: &&String| {
            let is_given = self.provided.iter().any(|provided| is_within(file, provided));
            !is_code(file)
                && !is_given
                && !written.contains(file)
                && code.iter().any(|text| text.contains(file_name(file)))
        };
        let advice = |file| {
            format!(
                "The solution names {file}, which students must then hand in. To give it to them, add it to `provided`."
            )
        };
        let mut remarks: Vec<_> = self.solution.keys().filter(is_needed).map(advice).collect();
        if !written.is_empty() {
            remarks.push(format!("Programs must write {}, as the solution does.", written.join(", ")));
        }
        if survey.is_laid_out {
            remarks.push("The output has a picture or a table, so its layout is part of the answer.".into());
        }
        if survey.uses_error && survey.answers_on_error {
            remarks.push("The solution answers on standard error too, so programs must write the same there.".into());
        } else if survey.uses_error {
            remarks.push("What the solution writes to standard error is not demanded.".into());
        }
        remarks
    }

    pub fn derive(&self) -> Result<Derived> {
        let found = &ScriptFiles::of(&self.inputs);
        if found.scripts.is_empty() {
            let left = found.left.join(", ");
            return Err(bad_input(format!(
                "the folder of scripts holds no input, only {left}; name each input NAME.in"
            )));
        }
        self.progress.begin("running the solution", 0);
        let finish = |scripts: &Scripts<'_>| Ok((scripts.gaps()?, strength::of(scripts, self.budget, self.progress)?));
        let (survey, finished) = try_out(&self.files(found, &ProgramSurvey::default()), self.settings, |scripts| {
            let survey = scripts.survey()?;
            let demands_more = survey.is_laid_out || survey.answers_on_error || !survey.writes.concat().is_empty();
            Ok((survey, (!demands_more).then(|| finish(scripts)).transpose()?))
        })?;
        let mut files = self.files(found, &survey);
        // The files and the errors that are now demanded must be the same on every run, and they catch more mutants.
        let (gaps, strength) = finished.map_or_else(|| try_out(&files, self.settings, finish), Ok)?;
        files.extend(strength.files);
        let remarks = [gaps, self.on_solution(&survey), self.on_scripts(found, &survey)?, strength.remarks].concat();
        Ok(Derived { files, remarks })
    }
}
