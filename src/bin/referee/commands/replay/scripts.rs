//! Finds the scripts that the command line names.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::assignment::Assignment;
use crate::exit::{bad_input, unreadable};
use crate::games::GameName;
use crate::text::Lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Calls,
    /// One typed line for each line.
    Typed(GameName),
    Pgn,
}

/// A line of a script, with its number.
pub type Line = Result<(usize, String)>;

const EXTENSIONS: [(&str, Notation); 5] = [
    ("calls", Notation::Calls),
    ("moves", Notation::Typed(GameName::ConsoleChess)),
    ("san", Notation::Typed(GameName::SanChess)),
    ("pgn", Notation::Pgn),
    ("ships", Notation::Typed(GameName::Battleships)),
];

impl Notation {
    pub fn of(assignment: &Assignment) -> Result<Self> {
        match (assignment.calls(), assignment.game()) {
            (Some(_), _) => Ok(Self::Calls),
            (_, Some(console)) => Ok(Self::Typed(console.game)),
            _ => Err(bad_input(format!(
                "{} is a program with scripts of its own; run its solution to see what one prints",
                assignment.name
            ))),
        }
    }

    /// Whether a script in this notation is for the assignment that `-a` chose.
    fn suits(self, chosen: Option<Self>) -> bool {
        chosen.is_none_or(|chosen| chosen == self || (self, chosen) == (Self::Pgn, Self::Typed(GameName::SanChess)))
    }

    fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, notation)| notation)
    }
}

pub struct Script {
    /// As the user wrote it.
    pub name: String,
    /// Absent for standard input.
    path: Option<PathBuf>,
    /// Its path below the folder that was given.
    relative: PathBuf,
    pub notation: Notation,
}

impl Script {
    fn new(path: &Path, relative: &Path, notation: Notation) -> Self {
        Self { name: path.display().to_string(), path: Some(path.to_owned()), relative: relative.to_owned(), notation }
    }

    /// One whose lines the caller already has.
    pub fn named(name: &str, notation: Notation) -> Self {
        Self::new(Path::new(name), Path::new(name), notation)
    }

    pub fn error(&self, line: usize, cause: impl Display) -> anyhow::Error {
        bad_input(format!("{}:{line}: {cause}", self.name))
    }

    pub fn has_known_extension(&self) -> bool {
        Notation::of_path(&self.relative).is_some()
    }

    pub fn lines(&self) -> Result<impl Iterator<Item = Line>> {
        let opened =
            self.path.as_ref().map_or_else(|| Lines::new(io::stdin()), |path| File::open(path).and_then(Lines::new));
        let lines = opened.map_err(|error| unreadable(self.name.as_ref(), error))?;
        Ok(lines
            .zip(1..)
            .map(|(line, number)| line.map(|line| (number, line)).map_err(|error| self.error(number, error))))
    }
}

fn known_extensions() -> String {
    EXTENSIONS.map(|(extension, _)| format!(".{extension}")).join(", ")
}

fn in_folder(folder: &Path, chosen: Option<Notation>) -> Result<Vec<Script>> {
    let mut scripts = Vec::new();
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(folder).into_iter().filter_entry(visible) {
        let path = entry.map_err(|error| unreadable(folder, error))?.into_path();
        let notation = Notation::of_path(&path).filter(|&found| path.is_file() && found.suits(chosen));
        scripts
            .extend(notation.map(|notation| Script::new(&path, path.strip_prefix(folder).unwrap_or(&path), notation)));
    }
    if scripts.is_empty() {
        return Err(bad_input(format!("{} holds no script to replay ({})", folder.display(), known_extensions())));
    }
    scripts.sort_by(|a, b| a.relative.cmp(&b.relative));
    Ok(scripts)
}

pub fn find(paths: &[PathBuf], chosen: Option<Notation>) -> Result<Vec<Script>> {
    let mut scripts = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            let notation = chosen.unwrap_or(Notation::Calls);
            scripts.push(Script { name: "<stdin>".to_owned(), path: None, relative: "stdin".into(), notation });
        } else if path.is_dir() {
            scripts.extend(in_folder(path, chosen)?);
        } else {
            let notation = Notation::of_path(path).filter(|found| found.suits(chosen)).or(chosen).ok_or_else(|| {
                match path.metadata() {
                    Err(error) => unreadable(path, error),
                    Ok(_) => bad_input(format!(
                        "{}: the extension is none of {}; name the assignment with -a",
                        path.display(),
                        known_extensions()
                    )),
                }
            })?;
            scripts.push(Script::new(path, Path::new(path.file_name().unwrap_or_default()), notation));
        }
    }
    Ok(scripts)
}

/// `NAME.txt`, made longer where two scripts would otherwise share it, or where it is the script's own name.
pub fn transcript_name(script: &Script, all: &[Script]) -> PathBuf {
    let short = |script: &Script| script.relative.with_extension("txt");
    if short(script) != script.relative && all.iter().filter(|other| short(other) == short(script)).count() == 1 {
        return short(script);
    }
    let earlier = all.iter().take_while(|other| !std::ptr::eq(*other, script));
    let mut name = script.relative.clone().into_os_string();
    match earlier.filter(|other| other.relative == script.relative).count() {
        0 => name.push(".txt"),
        repeats => name.push(format!(".{}.txt", repeats + 1)),
    }
    name.into()
}
