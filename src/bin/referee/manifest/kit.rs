//! A kit for students: an assignment with recorded answers in place of its solution.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Folder;
use crate::exit::bad_input;
use crate::files;
use crate::record::{Check, Kind};

pub const RECORDED: &str = "recorded.json.gz";
pub const PROVIDED: &str = "provided";
const FORMAT: u32 = 2;
const LARGEST: u64 = 1 << 30;
const LESS_SURE: &str = "This kit has recorded answers and no solution. Where a fault takes several calls to show, the \
    course's grader may find a shorter script, and may charge another function in it.";

#[derive(Serialize, Deserialize)]
pub struct Kit {
    format: u32,
    /// The starter files as they were written. Students change their own copies.
    pub starter: BTreeMap<String, String>,
    /// What the reference answered, in the form that its kind of assignment has.
    answers: Box<RawValue>,
    /// Those of the whole program, beside those of its functions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    program: Option<Box<RawValue>>,
    /// Checks that the course has, and the kit does not.
    pub has_hidden_checks: bool,
    /// What its language found in the solution, which the starter files no longer show.
    #[serde(default)]
    pub description: String,
}

fn parsed<T: DeserializeOwned>(answers: &RawValue) -> Result<T> {
    serde_json::from_str(answers.get()).map_err(|error| bad_input(format!("{RECORDED}:1: {error}")))
}

impl Kit {
    pub fn new(starter: BTreeMap<String, String>, answers: &impl Serialize, has_hidden_checks: bool) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            starter,
            answers: serde_json::value::to_raw_value(answers)?,
            program: None,
            has_hidden_checks,
            description: String::new(),
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::default());
        packed.write_all(&serde_json::to_vec(self)?)?;
        Ok(packed.finish()?)
    }

    pub fn with_program(self, program: Self) -> Self {
        let has_hidden_checks = self.has_hidden_checks || program.has_hidden_checks;
        Self { program: Some(program.answers), has_hidden_checks, ..self }
    }

    pub fn answers<T: DeserializeOwned>(&self) -> Result<T> {
        parsed(&self.answers)
    }

    pub fn answers_to_scripts<T: DeserializeOwned>(&self) -> Result<T> {
        parsed(self.program.as_ref().unwrap_or(&self.answers))
    }

    /// If the folder is a kit: the assignment that it stands for, with the starter files as its solution, and the kit.
    pub fn open(folder: Folder) -> Result<(Folder, Option<Arc<Self>>)> {
        if !folder.has(RECORDED) {
            return Ok((folder, None));
        }
        let name = folder.describe(RECORDED);
        let mut text = Vec::new();
        let unpacked = GzDecoder::new(&folder.bytes(RECORDED)?[..]).take(LARGEST).read_to_end(&mut text);
        unpacked.map_err(|error| bad_input(format!("cannot read {name}: {error}; download the kit again")))?;
        let kit: Self = files::parse_versioned(Path::new(&name), &text, "format", FORMAT)?;
        let mut files = BTreeMap::new();
        for (path, bytes) in folder.files()? {
            files.insert(path.strip_prefix(PROVIDED).map_or(path.clone(), |rest| format!("solution{rest}")), bytes);
        }
        files.extend(kit.starter.iter().map(|(path, text)| (format!("solution/{path}"), text.clone().into_bytes())));
        Ok((Folder::InMemory(files), Some(Arc::new(kit))))
    }

    /// What a student should know of a result that came from this kit.
    pub fn notes(&self, checks: &[Check]) -> Vec<String> {
        let takes_several_calls = |check: &Check| {
            check.kind == Kind::Behaviour
                && !check.is_hidden
                && check.finding.counterexample.as_ref().is_some_and(|it| it.lines().count() > 1)
        };
        let mut notes = Vec::new();
        if checks.iter().any(takes_several_calls) {
            notes.push(LESS_SURE.to_owned());
        }
        if self.has_hidden_checks {
            notes.push("The course has further checks, which are not in this kit.".to_owned());
        }
        notes
    }
}
