//! Decides from a submission's files how to build and start it.

use std::sync::LazyLock;

use regex::Regex;

use crate::assignment::console::Build;
use crate::files;
use crate::intake::{Project, file_name};
use crate::languages::cpp::syntax::{kinds, lexer, preprocessor};
use crate::text::pattern;

/// The order of the search, as students are told it.
pub const SEARCH: &str = "`run.sh`; `Cargo.toml`; `.c` or `.cpp` files (all together, with `-Wall`); `.java` files; \
    `.scala` files (in an sbt project, only `src/main/scala`); `main.py` or a lone `.py` file";

#[derive(Debug, PartialEq)]
pub enum Recipe {
    Commands { build: Option<String>, run: String },
    Script,
    Cargo,
    Native(Vec<String>),
    Java(Vec<String>),
    Scala(Vec<String>),
    Python(String),
}

fn is_test(path: &str) -> bool {
    path.to_lowercase().contains("test")
}

/// The files to compile: not those that another includes, nor a second program.
fn units(project: &Project, repairs: &mut Vec<String>) -> Vec<String> {
    let all = project.sources(kinds::is_source);
    let included: Vec<_> = all.iter().flat_map(|(_, text)| preprocessor::includes(text)).collect();
    let mut units = project.sources(kinds::is_unit);
    units.retain(|(name, _)| !included.iter().any(|include| file_name(include.target) == file_name(name)));
    let mut programs: Vec<&str> =
        units.iter().filter(|(_, text)| lexer::defines_main(text)).map(|(name, _)| *name).collect();
    programs.sort_by_key(|name| (is_test(name), !file_name(name).to_lowercase().starts_with("main."), name.len()));
    for other in programs.iter().skip(1) {
        repairs.push(format!("left out {other}, since {} has a main function too", programs[0]));
        units.retain(|(name, _)| name != other);
    }
    units.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// The sources of a JVM language, without tests and build definitions, which need libraries.
fn jvm_sources(project: &Project, extension: &str) -> Vec<String> {
    static TEST_LIBRARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"import .*(org\.junit|org\.scalatest|munit)"));
    let sources = project.sources(|name| files::extension(name) == extension);
    let main = format!("src/main/{extension}/");
    let has_layout = sources.iter().any(|(name, _)| name.starts_with(&main));
    let is_wanted = |(name, text): &(&str, &str)| {
        if has_layout { name.starts_with(&main) } else { !TEST_LIBRARY.is_match(text) && !name.starts_with("project/") }
    };
    sources.into_iter().filter(is_wanted).map(|(name, _)| name.to_owned()).collect()
}

fn python_program(project: &Project) -> Option<String> {
    let sources = project.sources(|name| files::extension(name) == "py");
    let named = sources.iter().filter(|(name, _)| file_name(name).eq_ignore_ascii_case("main.py"));
    let guarded: Vec<_> = sources.iter().filter(|(name, text)| text.contains("__main__") && !is_test(name)).collect();
    match (named.min_by_key(|(name, _)| name.len()), &sources[..], &guarded[..]) {
        (Some((name, _)), ..) | (_, [(name, _)], _) | (.., [(name, _)]) => Some((*name).to_owned()),
        _ => None,
    }
}

impl Recipe {
    pub fn choose(build: &Build, project: &Project, repairs: &mut Vec<String>) -> Option<Self> {
        let has = |name| project.files.contains_key(name);
        let any = |names: Vec<String>| Some(names).filter(|names| !names.is_empty());
        (build.run.clone().map(|run| Self::Commands { build: build.command.clone(), run }))
            .or_else(|| has("run.sh").then_some(Self::Script))
            .or_else(|| has("Cargo.toml").then_some(Self::Cargo))
            .or_else(|| any(units(project, repairs)).map(Self::Native))
            .or_else(|| any(jvm_sources(project, "java")).map(Self::Java))
            .or_else(|| any(jvm_sources(project, "scala")).map(Self::Scala))
            .or_else(|| python_program(project).map(Self::Python))
    }

    /// What the record calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Commands { .. } => "the assignment's commands",
            Self::Script => "run.sh",
            Self::Cargo => "Rust",
            Self::Native(units) if units.iter().all(|unit| kinds::is_c_unit(unit)) => "C",
            Self::Native(_) => "C++",
            Self::Java(_) => "Java",
            Self::Scala(_) => "Scala",
            Self::Python(_) => "Python",
        }
    }
}
