//! Assignments in which a console program must print what the instructor's does.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::checked::{AllLimits, Checked, Name, mistake};
use super::console::{self, Build, Setup};
use super::{Folder, MANIFEST};
use crate::cache::Key;
use crate::exit::bad_input;
use crate::points::Points;

pub struct ScriptAssignment {
    pub setup: Setup,
    /// Its files, by path.
    pub solution: BTreeMap<String, Vec<u8>>,
    pub scripts: Vec<Script>,
}

pub struct Script {
    /// Its file's name, without the extension.
    pub name: String,
    pub lines: Vec<String>,
    pub points: Points,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "name")]
    _name: IgnoredAny,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(default, rename = "hidden")]
    _hidden: IgnoredAny,
    #[serde(default, rename = "equivalent")]
    _equivalent: IgnoredAny,
    build: Spanned<Build>,
    #[serde(default)]
    limits: AllLimits,
    script: Vec<WrittenScript>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenScript {
    file: Name,
    points: Points,
}

fn name_of(script: &WrittenScript) -> String {
    Path::new(script.file.get_ref()).with_extension("").to_string_lossy().into_owned()
}

fn manifest(text: &str) -> Checked<(Setup, Vec<WrittenScript>)> {
    let File { build, limits, script, .. } = toml::from_str(text)?;
    match script
        .iter()
        .enumerate()
        .find(|(index, later)| script[..*index].iter().any(|earlier| name_of(earlier) == name_of(later)))
    {
        Some((_, later)) => Err(mistake(&later.file, format!("another script is named `{}`", name_of(later)))),
        None => Ok((Setup::new(build, &limits)?, script)),
    }
}

impl ScriptAssignment {
    pub(super) fn load(folder: &Folder) -> Result<Self> {
        let (setup, written) = folder.parse(MANIFEST, manifest)?;
        let script = |written: &WrittenScript| {
            let file = format!("scripts/{}", written.file);
            let lines: Vec<_> = folder.read(&file)?.lines().map(str::to_owned).collect();
            match lines.iter().zip(1..).find_map(|(line, number)| Some((number, console::untypable(line)?))) {
                Some((number, cause)) => Err(bad_input(format!("{}:{number}: {cause}", folder.describe(&file)))),
                None => Ok(Script { name: name_of(written), lines, points: written.points }),
            }
        };
        Ok(Self { setup, solution: folder.solution()?, scripts: written.iter().map(script).collect::<Result<_>>()? })
    }

    /// Leaves out what editors and Python add, so that two machines agree.
    pub(super) fn solution_hash(&self) -> String {
        let is_clutter = |path: &str| path.split('/').any(|name| name.starts_with('.') || name == "__pycache__");
        let files = self.solution.iter().filter(|(path, _)| !is_clutter(path));
        // Stored results have a hash that ends with an empty list.
        Key::default().with_all(files.flat_map(|(path, bytes)| [path.as_bytes(), bytes])).with_all([""; 0]).hex()
    }

    pub fn max_score(&self) -> Points {
        self.scripts.iter().map(|script| script.points).sum::<Points>() + self.setup.build.points
    }
}
