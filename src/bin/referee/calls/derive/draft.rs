//! An assignment that is being derived, and the files that it becomes.

use anyhow::Result;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, ser};

use crate::calls::{Assignment, Language, Request, Survey};
use crate::manifest::calls::{Calls, Function};
use crate::manifest::{CHECKER, EXAMPLES, FOUND, Files, Folder, MANIFEST, STARTER, solution_folder};
use crate::points::Points;

const TOTAL: f64 = 100.0;
const BUILD_POINTS: f64 = 5.0;

pub struct Draft<'a> {
    pub language: &'static dyn Language,
    pub request: &'a Request<'a>,
    pub survey: &'a Survey,
    pub found: &'a str,
}

impl Draft<'_> {
    fn manifest(&self) -> Result<String> {
        let survey = self.survey;
        let text = include_str!("assignment.toml")
            .replace("@BUILD@\n", &survey.build_keys)
            .replace("@BEHAVIOUR@\n", &survey.behaviour_keys)
            .replace("@OPTIONAL@\n", survey.optional_tables);
        let mut document: DocumentMut = text.parse()?;
        document["name"] = toml_edit::value(self.request.name);
        document["language"] = toml_edit::value(self.language.name());
        document["provided"] = toml_edit::value(Array::from_iter(&survey.provided));
        document["interface"]["points"] = toml_edit::value(survey.interface_points as i64);
        let weights: Vec<u32> = survey.functions.iter().map(|(_, it)| f64::from(it.points) as u32).collect();
        let shares =
            Points::try_from(TOTAL - BUILD_POINTS - survey.interface_points).unwrap_or_default().split(&weights);
        let mut tables = ArrayOfTables::new();
        for ((_, function), points) in survey.functions.iter().zip(shares) {
            tables.push(ser::to_document(&Function { points, ..function.clone() })?.into_table());
        }
        let mut functions = DocumentMut::new();
        functions["function"] = Item::ArrayOfTables(tables);
        Ok(format!("{document}\n{functions}"))
    }

    pub fn files(&self) -> Result<Files> {
        let mut files = Files::from([(MANIFEST.to_owned(), self.manifest()?.into_bytes())]);
        let solutions = [&self.survey.solution].into_iter().chain(&self.request.solutions[1..]);
        let folders = solutions.enumerate().map(|(place, files)| (solution_folder(place), files));
        for (folder, inside) in
            folders.chain([(STARTER.to_owned(), &self.request.starter), (CHECKER.to_owned(), &self.request.checker)])
        {
            files.extend(inside.iter().map(|(path, bytes)| (format!("{folder}/{path}"), bytes.clone())));
        }
        let scripts = [(EXAMPLES, self.survey.examples.as_str()), (FOUND, self.found)];
        files.extend(
            scripts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(file, text)| (file.to_owned(), text.into())),
        );
        Ok(files)
    }

    pub fn calls(&self) -> Result<Calls> {
        Calls::read(&Folder::InMemory(self.files()?), None)
    }

    pub fn assignment(&self) -> Result<Assignment> {
        Assignment::new(self.language, self.calls()?)
    }
}
