//! `assignment.toml`, validated once into types.

mod checked;
mod classes;
pub mod console;
mod folder;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::cache::Key;
use crate::points::Points;
use checked::{Checked, Name, find, mistake};
pub use classes::model::*;
use console::ConsoleAssignment;
pub use folder::Folder;

pub const MANIFEST: &str = "assignment.toml";
const FORMAT: u32 = 1;

pub struct Assignment {
    pub name: String,
    /// Of every file that decides a mark.
    pub hash: String,
    pub seed: u64,
    pub folder: Folder,
    pub task: Task,
}

/// What students write.
pub enum Task {
    Classes(Box<ClassAssignment>),
    Console(Box<ConsoleAssignment>),
}

/// The keys that every kind has.
#[derive(Deserialize)]
struct Heading {
    name: String,
    kind: Name,
    #[serde(default)]
    seed: u64,
}

fn heading(text: &str) -> Checked<Heading> {
    /// Read first, so that a file from a later release is refused for its version and not for a key.
    #[derive(Deserialize)]
    struct Version {
        format: Spanned<u32>,
    }
    let Version { format } = toml::from_str(text)?;
    if *format.get_ref() != FORMAT {
        return Err(mistake(&format, format!("this release reads format {FORMAT}, not {format}; upgrade referee")));
    }
    let heading: Heading = toml::from_str(text)?;
    find("kind of assignment", &heading.kind, ["classes", "console"].into_iter().enumerate())?;
    Ok(heading)
}

impl Assignment {
    /// Loads a built-in assignment by name, or the one in a folder.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let folder = Folder::find(name_or_path)?;
        let Heading { name, kind, seed } = folder.parse(MANIFEST, heading)?;
        let key = Key::default().with(folder.read(MANIFEST)?);
        let (key, task) = if kind.get_ref() == "classes" {
            let classes = classes::load(&folder)?;
            (key.with_all(classes.solution.values()), Task::Classes(Box::new(classes)))
        } else {
            (key.with(folder.read(console::SCENARIOS)?), Task::Console(Box::new(console::load(&folder)?)))
        };
        Ok(Self { name, hash: key.hex(), seed, folder, task })
    }

    pub fn max_score(&self) -> Points {
        match &self.task {
            Task::Classes(classes) => classes.max_score(),
            Task::Console(console) => console.max_score(),
        }
    }
}
