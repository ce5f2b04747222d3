//! The edits in `fixtures/faults`, applied to the solution.

use std::fs;

use serde::Deserialize;

use super::{SOLUTION, TestDir, fixture};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub name: String,
    /// The kind of check that must fail. A correct sample has none.
    pub kind: Option<String>,
    /// The member or the feature that holds the fault, where one does.
    pub holder: Option<String>,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    file: String,
    find: Option<String>,
    replace: Option<String>,
    #[serde(default)]
    all: bool,
    #[serde(default)]
    delete: bool,
    rename: Option<String>,
    content: Option<String>,
}

/// The kings-gambit samples in the named files.
pub fn load(files: &[&str]) -> Vec<Sample> {
    load_for("kings-gambit", files)
}

pub fn load_for(assignment: &str, files: &[&str]) -> Vec<Sample> {
    #[derive(Deserialize)]
    struct File {
        sample: Vec<Sample>,
    }
    let read = |name| fs::read_to_string(fixture(&format!("faults/{assignment}/{name}.toml"))).unwrap();
    files.iter().flat_map(|name| toml::from_str::<File>(&read(name)).unwrap().sample).collect()
}

pub const FAULTS: [&str; 4] = ["build", "interface", "behaviour", "runtime"];

/// Writes the solution to `folder`, with the edits of each named sample.
pub fn plant(dir: &TestDir, folder: &str, names: &[&str]) {
    dir.copy(SOLUTION, folder);
    let all = load(&[&FAULTS[..], &["files", "correct"]].concat());
    for name in names {
        all.iter().find(|sample| sample.name == *name).expect(name).apply(dir, folder);
    }
}

impl Sample {
    pub fn apply(&self, dir: &TestDir, folder: &str) {
        for edit in &self.edits {
            edit.apply(dir, folder);
        }
    }
}

impl Edit {
    pub fn apply(&self, dir: &TestDir, folder: &str) {
        let file = format!("{folder}/{}", self.file);
        match self {
            Self { delete: true, .. } => fs::remove_file(dir.path(&file)).unwrap(),
            Self { rename: Some(name), .. } => fs::rename(dir.path(&file), dir.path(folder).join(name)).unwrap(),
            Self { content: Some(text), .. } => drop(dir.write(&file, text)),
            Self { find: Some(find), replace: Some(replace), all: true, .. } => {
                assert!(dir.read(&file).contains(find), "{file} should hold {find:?}");
                dir.write(&file, dir.read(&file).replace(find, replace));
            }
            Self { find: Some(find), replace: Some(replace), .. } => dir.edit(&file, find, replace),
            _ => panic!("an edit of {file} does nothing"),
        }
    }
}
