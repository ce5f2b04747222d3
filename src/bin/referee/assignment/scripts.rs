//! Assignments in which a console program must print what the instructor's does.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::comparison::{self, Comparison};
use super::console::{self, Build, Setup};
use super::{Folder, MANIFEST};
use crate::cache::Key;
use crate::exit::bad_input;
use crate::files;
use crate::manifest::checked::{AllLimits, Checked, Name, mistake, own_tables};
use crate::manifest::kit::Kit;
use crate::manifest::{Files, PROGRAM, SOLUTION, files_in};
use crate::points::Points;
use crate::sandbox::Limits;

/// The extension of the file, beside a script, that holds its arguments.
pub const ARGUMENTS: &str = "args";
pub const LARGEST_SCRIPT: u64 = 16 << 20;
/// The arguments reach the sandbox inside one argument of its own, which Linux limits to 128 KiB.
const LONGEST_ARGUMENTS: usize = 16 << 10;

pub struct ScriptAssignment {
    pub setup: Setup,
    /// Its files, by path.
    pub solution: BTreeMap<String, Vec<u8>>,
    /// Those of the solution's files that are laid over each submission.
    pub provided: Vec<String>,
    pub comparison: Comparison,
    pub scripts: Vec<Script>,
    /// With a kit, `solution` holds only the provided files.
    pub kit: Option<Arc<Kit>>,
}

#[derive(Clone, Default)]
pub struct Script {
    /// Its file's name, without the extension.
    pub name: String,
    /// The file's own bytes for a pipe. For a terminal, UTF-8 lines that can be typed.
    pub input: Vec<u8>,
    pub arguments: Vec<String>,
    /// The files that the program must write.
    pub writes: Vec<String>,
    pub points: Points,
    pub is_hidden: bool,
    /// It is typed on a terminal, and not piped.
    pub is_typed: bool,
}

impl Script {
    pub fn lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&self.input).lines().map(str::to_owned).collect()
    }

    /// The smaller of two scripts is the better one to show.
    pub fn size(&self) -> usize {
        self.input.len() + self.arguments.iter().map(String::len).sum::<usize>()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    provided: Vec<Name>,
    build: Spanned<Build>,
    compare: Option<comparison::Written>,
    #[serde(default)]
    limits: AllLimits,
    script: Vec<WrittenScript>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenScript {
    file: Name,
    points: Points,
    #[serde(default)]
    writes: Vec<Name>,
}

pub fn name_of(file: &str) -> String {
    Path::new(file).with_extension("").to_string_lossy().into_owned()
}

fn check_scripts(file: &File) -> Checked<()> {
    let mut names = Vec::new();
    for script in &file.script {
        let name = name_of(script.file.get_ref());
        if names.contains(&name) {
            return Err(mistake(&script.file, format!("another script is named `{name}`")));
        }
        names.push(name);
        for written in &script.writes {
            if file.compare.is_none() {
                return Err(mistake(written, "`writes` needs a [compare] table"));
            }
            if !Path::new(written.get_ref()).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(mistake(written, "a written file is named from the program's folder, without `.` or `..`"));
            }
        }
    }
    Ok(())
}

fn read_arguments(folder: &Folder, name: &str) -> Result<Vec<String>> {
    let file = format!("scripts/{name}.{ARGUMENTS}");
    if !folder.has(&file) {
        return Ok(Vec::new());
    }
    let text = folder.read(&file)?;
    let unusable = |cause: &str| bad_input(format!("{}:1: {cause}", folder.describe(&file)));
    if text.len() > LONGEST_ARGUMENTS || text.contains('\0') {
        return Err(unusable(&format!("arguments are text of at most {} KB", LONGEST_ARGUMENTS >> 10)));
    }
    shell_words::split(&text).map_err(|error| unusable(&error.to_string()))
}

fn read_typed(folder: &Folder, file: &str) -> Result<Vec<u8>> {
    let text = folder.read(file)?;
    for (line, number) in text.lines().zip(1..) {
        if let Some(cause) = console::untypable(line) {
            return Err(bad_input(format!("{}:{number}: {cause}", folder.describe(file))));
        }
    }
    Ok(text.into_bytes())
}

fn read_script(folder: &Folder, written: &WrittenScript, comparison: &Comparison) -> Result<Script> {
    let file = format!("scripts/{}", written.file);
    let name = name_of(written.file.get_ref());
    let takes_arguments = !comparison.is_output_only;
    let input = if takes_arguments && files::extension(&file) == ARGUMENTS {
        folder.bytes(&file).map(|_| Vec::new())?
    } else if comparison.terminal {
        read_typed(folder, &file)?
    } else {
        folder.bytes(&file)?
    };
    if input.len() as u64 > LARGEST_SCRIPT {
        return Err(bad_input(format!(
            "{}: a script holds at most {} MB",
            folder.describe(&file),
            LARGEST_SCRIPT >> 20
        )));
    }
    let arguments = if takes_arguments { read_arguments(folder, &name)? } else { Vec::new() };
    let writes = written.writes.iter().map(Name::to_string).collect();
    Ok(Script {
        name,
        input,
        arguments,
        writes,
        points: written.points,
        is_hidden: false,
        is_typed: comparison.terminal,
    })
}

impl ScriptAssignment {
    pub(super) fn load(folder: &Folder) -> Result<Self> {
        Self::of(folder, folder.parse(MANIFEST, |text| own_tables(text, &[]))?)
    }

    /// The whole program that an assignment of functions asks for too, if it does.
    pub(super) fn beside_functions(folder: &Folder) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Nested {
            program: Option<File>,
        }
        let Nested { program } = folder.parse(MANIFEST, |text| Ok(toml::from_str(text)?))?;
        program.map(|file| Self::of(folder, file)).transpose()
    }

    fn of(folder: &Folder, file: File) -> Result<Self> {
        let all: Files = folder.files()?.into_iter().collect();
        let solution = files_in(&all, SOLUTION).into_iter().chain(files_in(&all, PROGRAM)).collect();
        let (mut assignment, written) = folder.parse(MANIFEST, |_| Self::from_manifest(file, solution))?;
        for script in &written {
            assignment.scripts.push(read_script(folder, script, &assignment.comparison)?);
        }
        Ok(assignment)
    }

    /// The scripts are still to be read.
    fn from_manifest(file: File, solution: Files) -> Checked<(Self, Vec<WrittenScript>)> {
        check_scripts(&file)?;
        let total = file.build.get_ref().points + file.script.iter().map(|script| script.points).sum();
        let comparison =
            file.compare.map_or(Ok(Comparison::all_or_nothing()), |table| Comparison::new(table, total))?;
        let run_limits = if comparison.terminal { Limits::ANSWER } else { Limits::SCRIPT };
        let setup = Setup::new(file.build, &file.limits, run_limits)?;
        let provided = crate::manifest::provided_files(&file.provided, &solution)?;
        Ok((Self { setup, solution, provided, comparison, scripts: Vec::new(), kit: None }, file.script))
    }

    /// Leaves out what editors and Python add, so that two machines agree.
    fn solution_hash(&self) -> String {
        let is_clutter = |path: &str| path.split('/').any(|name| name.starts_with('.') || name == "__pycache__");
        let files = self.solution.iter().filter(|(path, _)| !is_clutter(path));
        // Stored results have a hash that ends with an empty list.
        Key::default().with_all(files.flat_map(|(path, bytes)| [path.as_bytes(), bytes])).with_all([""; 0]).hex()
    }

    /// Adds the solution and the scripts to the assignment's hash.
    pub(super) fn hashed(&self, key: Key) -> Key {
        let mut key = key.with(self.solution_hash());
        for script in &self.scripts {
            key = if self.comparison.is_output_only {
                key.with_all(script.lines())
            } else {
                key.with(&script.input).with_all(&script.arguments)
            };
        }
        key
    }

    pub fn max_score(&self) -> Points {
        self.scripts.iter().map(|script| script.points).sum::<Points>() + self.setup.build.points
    }
}
