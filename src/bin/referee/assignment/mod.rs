//! `assignment.toml`, validated once into types.

mod checked;
mod classes;
pub mod comparison;
pub mod console;
mod folder;
pub mod kit;
pub mod python;
pub mod scripts;
mod staff;

use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::cache::Key;
use crate::points::Points;
use crate::record::{Check, Kind, ManualRow};
use checked::{Checked, Name, find, mistake};
pub use classes::model::*;
pub use classes::order::Links;
pub use classes::types::{Enumeration, Handle, Passing, Record, Returns, Types};
pub use classes::{EXAMPLES, FOUND, written_tests};
use console::ConsoleAssignment;
pub use folder::Folder;
use kit::Kit;
use python::PythonAssignment;
use scripts::ScriptAssignment;

pub const MANIFEST: &str = "assignment.toml";
const FORMAT: u32 = 1;

pub struct Assignment {
    pub name: String,
    /// Of every file that decides a mark.
    pub hash: String,
    pub seed: u64,
    pub folder: Folder,
    pub task: Task,
    pub manual: Vec<ManualRow>,
    accepted: Vec<staff::Accepted>,
    /// Only a kit for students has this. Its solution is then the starter files.
    pub kit: Option<Arc<Kit>>,
    /// Checks that students are not shown, by id, by the start of an id, or by subject.
    hidden: Vec<Name>,
}

/// What students write.
pub enum Task {
    Classes(Arc<ClassAssignment>),
    Console(Box<ConsoleAssignment>),
    Python(Box<PythonAssignment>),
    Scripts(Box<ScriptAssignment>),
}

/// The keys that every kind has.
#[derive(Deserialize)]
struct Heading {
    name: String,
    kind: Name,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    hidden: Vec<Name>,
    #[serde(default)]
    manual: Vec<staff::Manual>,
    #[serde(default)]
    accept: Vec<staff::Accepted>,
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
    find("kind of assignment", &heading.kind, ["classes", "console", "python", "scripts"].into_iter().enumerate())?;
    Ok(heading)
}

fn is_hidden(hidden: &[Name], id: &str, subject: &str) -> bool {
    let is_under = |name: &str| id.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    hidden.iter().any(|name| name.get_ref() == subject || is_under(name.get_ref()))
}

impl Assignment {
    /// Loads a built-in assignment by name, or the one in a folder.
    pub fn load(name_or_path: &str) -> Result<Self> {
        Self::in_folder(Folder::find(name_or_path)?)
    }

    pub fn in_folder(folder: Folder) -> Result<Self> {
        let Heading { name, kind, seed, hidden, manual, accept } = folder.parse(MANIFEST, heading)?;
        let manual = folder.parse(MANIFEST, |_| staff::manual_rows(&manual))?;
        let mut key = Key::default().with(folder.read(MANIFEST)?);
        if folder.has(kit::RECORDED) {
            key = key.with(folder.bytes(kit::RECORDED)?);
        }
        let (folder, kit) = Kit::open(folder)?;
        let (key, task) = if kind.get_ref() == "classes" {
            let classes = ClassAssignment { kit: kit.clone(), ..classes::load(&folder)? };
            let examples = classes.examples.values().map(String::as_bytes);
            let code = classes.solution.values().map(String::as_bytes);
            let key = key.with_all(code.chain(classes.data.values().map(Vec::as_slice)).chain(examples));
            (key, Task::Classes(Arc::new(classes)))
        } else if kind.get_ref() == "python" {
            let mut python = PythonAssignment::load(&folder)?;
            python.kit.clone_from(&kit);
            (python.hashed(key), Task::Python(Box::new(python)))
        } else if kind.get_ref() == "scripts" {
            let mut scripts = ScriptAssignment::load(&folder)?;
            scripts.kit.clone_from(&kit);
            for script in &mut scripts.scripts {
                script.is_hidden = is_hidden(&hidden, &format!("scenario/{}", script.name), &script.name);
            }
            (scripts.hashed(key), Task::Scripts(Box::new(scripts)))
        } else {
            (key.with(folder.read(console::SCENARIOS)?), Task::Console(Box::new(console::load(&folder)?)))
        };
        let assignment = Self { name, hash: key.hex(), seed, folder, task, hidden, manual, accepted: accept, kit };
        let known = assignment.names_of_checks();
        let is_known =
            |name| find("check, kind or subject", name, known.iter().map(String::as_str).enumerate()).map(drop);
        assignment.folder.parse(MANIFEST, |_| assignment.hidden.iter().try_for_each(is_known))?;
        Ok(assignment)
    }

    /// What `hidden` may name. A misspelling there would show what was meant to be secret.
    fn names_of_checks(&self) -> Vec<String> {
        let mut names = vec!["build".to_owned()];
        match &self.task {
            Task::Classes(classes) => {
                names.extend(["interface", "behaviour", "constraint", "documentation", "style"].map(str::to_owned));
                names.extend(classes.constraints.iter().map(|constraint| format!("constraint/{}", constraint.id)));
                for Member { id, subject, .. } in &classes.members {
                    names.extend([subject.clone(), format!("behaviour/{id}"), format!("interface/{id}")]);
                }
            }
            Task::Python(python) => {
                names.extend(["interface", "behaviour", "constraint", "documentation", "style"].map(str::to_owned));
                names.extend(python.constraints.iter().map(|constraint| format!("constraint/{}", constraint.id)));
                for function in &python.functions {
                    names.extend([function.subject().to_owned(), format!("behaviour/{}", function.id())]);
                }
            }
            Task::Scripts(scripts) => names.extend(
                scripts.scripts.iter().flat_map(|script| [script.name.clone(), format!("scenario/{}", script.name)]),
            ),
            Task::Console(console) => {
                let features = console.features.iter().map(console::Feature::name).chain(["wording"]);
                names.extend(features.flat_map(|name| [name.to_owned(), format!("scenario/{name}")]));
            }
        }
        names
    }

    /// Whether an id names a member or a feature that there is, where it names one at all.
    pub fn may_have_check(&self, id: &str) -> bool {
        let is_deduction = id.starts_with("scenario/slip/") || id.starts_with("scenario/memory/");
        if is_deduction && matches!(&self.task, Task::Scripts(scripts) if scripts.comparison.is_some()) {
            return true;
        }
        let is_named =
            id.starts_with("behaviour/") || id.starts_with("scenario/") && !id.starts_with("scenario/wording/");
        let wanted =
            if is_named { id } else { id.split('/').next().filter(|kind| *kind != "scenario").unwrap_or("wording") };
        self.names_of_checks().iter().any(|name| name == wanted)
    }

    pub fn hides(&self, check: &Check) -> bool {
        // The subject of a slip is the script that shows it.
        let shows_a_hidden_script = matches!(&self.task, Task::Scripts(assignment)
            if assignment.scripts.iter().any(|script| script.is_hidden && script.name == check.subject));
        is_hidden(&self.hidden, &check.id, &check.subject) || shows_a_hidden_script && check.kind == Kind::Scenario
    }

    /// Passes the checks that failed only for an answer that the course accepts, and gives a note on each.
    pub fn accept_answers(&self, checks: &mut [Check]) -> Vec<String> {
        staff::accept(&self.accepted, checks)
    }

    pub fn hides_behaviour_of(&self, id: &str, subject: &str) -> bool {
        is_hidden(&self.hidden, &format!("behaviour/{id}"), subject)
    }

    /// Whether a script, as a finding shows it, may be about a hidden check.
    pub fn may_hide_call(&self, script: &str) -> bool {
        let words: Vec<&str> = script.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let is_named = |name: &Name| {
            name.get_ref().rsplit(['/', ':', '.']).next().is_some_and(|it| it == "behaviour" || words.contains(&it))
        };
        let has_hidden_scripts = matches!(&self.task, Task::Scripts(it) if it.scripts.iter().any(|it| it.is_hidden && it.input.trim_ascii() == script.trim().as_bytes()));
        has_hidden_scripts || self.hidden.iter().any(is_named)
    }

    pub fn has_hidden_checks(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub fn max_score(&self) -> Points {
        self.graded_points() + self.manual.iter().map(|row| row.max_score).sum()
    }

    fn graded_points(&self) -> Points {
        match &self.task {
            Task::Classes(classes) => classes.max_score(),
            Task::Console(console) => console.max_score(),
            Task::Python(python) => python.max_score(),
            Task::Scripts(scripts) => scripts.max_score(),
        }
    }
}
