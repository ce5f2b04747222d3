//! The planted faults of the fixtures.

use std::fs;

use serde::Deserialize;

use super::fixture;

#[derive(Deserialize)]
pub struct Sample {
    pub name: String,
    /// The folder of the student's version that it changes, if it is not the solution.
    #[serde(default)]
    pub version: String,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Edit {
    file: String,
    find: String,
    replace: String,
}

pub fn load(path: &str) -> Vec<Sample> {
    #[derive(Deserialize)]
    struct File {
        sample: Vec<Sample>,
    }
    toml::from_str::<File>(&fs::read_to_string(fixture(path)).unwrap()).unwrap().sample
}

impl Sample {
    pub fn applied(&self, file: &str, text: String) -> String {
        self.edits
            .iter()
            .filter(|edit| edit.file == file)
            .fold(text, |text, edit| text.replace(&edit.find, &edit.replace))
    }
}
