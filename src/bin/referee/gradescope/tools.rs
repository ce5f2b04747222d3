//! The tools that an assignment needs on Gradescope, at the versions of the machine that packs it.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::assignment::Task;
use crate::building::Builder;
use crate::text::pattern;

/// The languages that students may write an assignment in.
pub fn languages(task: &Task) -> Vec<&'static str> {
    match task {
        Task::Calls(calls) if calls.language.name() == "python" => vec!["Python"],
        Task::Calls(_) => vec!["C++"],
        Task::Console(_) | Task::Scripts(_) => SOURCES.iter().map(|source| source.language).collect(),
    }
}

/// Where a language's tool comes from.
pub struct Source {
    pub language: &'static str,
    pub command: &'static str,
    /// Where a language has several tools, this one's version line has this word.
    sign: &'static str,
    /// The variable that names it, with the instructor's flags.
    variable: Option<&'static str>,
    /// How many numbers of a version tell one release of the language from the next.
    numbers: usize,
    /// The packages of Ubuntu 22.04, and their release.
    apt: &'static str,
    stock: &'static [u32],
    /// The packages of conda-forge. The first is the one whose version counts.
    conda: &'static str,
    /// What those need from apt.
    beside_conda: &'static str,
}

/// In the order of the `PATH`, since one of conda-forge's packages may bring another's command with it.
#[rustfmt::skip]
const SOURCES: [Source; 8] = [
    Source { language: "Python", command: "python3", sign: "", variable: None, numbers: 2,
        apt: "python3", stock: &[3, 10], conda: "python pip", beside_conda: "" },
    Source { language: "C", command: "gcc", sign: "", variable: Some("CC"), numbers: 1,
        apt: "gcc libc6-dev", stock: &[11], conda: "gcc", beside_conda: "" },
    Source { language: "C", command: "clang", sign: "clang", variable: Some("CC"), numbers: 1,
        apt: "clang", stock: &[14], conda: "clang compiler-rt", beside_conda: "" },
    Source { language: "C++", command: "g++", sign: "", variable: Some("CXX"), numbers: 1,
        apt: "g++", stock: &[11], conda: "gxx", beside_conda: "" },
    Source { language: "C++", command: "clang++", sign: "clang", variable: Some("CXX"), numbers: 1,
        apt: "clang", stock: &[14], conda: "clangxx compiler-rt", beside_conda: "" },
    Source { language: "Rust", command: "cargo", sign: "", variable: None, numbers: 2,
        apt: "cargo gcc libc6-dev", stock: &[1, 58], conda: "rust", beside_conda: "gcc libc6-dev" },
    Source { language: "Java", command: "javac", sign: "", variable: None, numbers: 1,
        apt: "default-jdk-headless", stock: &[11], conda: "openjdk", beside_conda: "" },
    Source { language: "Scala", command: "scalac", sign: "", variable: None, numbers: 2,
        apt: "scala", stock: &[2, 11], conda: "scala3", beside_conda: "" },
];

/// The leading numbers of a version. With none, any version will do.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Release(Vec<u32>);

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("."))
    }
}

impl Source {
    fn release_in(&self, version_line: &str) -> Release {
        static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r" (\d+(?:\.\d+)+|\d+$)"));
        let version = VERSION.captures(version_line).and_then(|found| found.get(1)).map_or("", |it| it.as_str());
        Release(version.split('.').take(self.numbers).map_while(|number| number.parse().ok()).collect())
    }
}

/// What the zip records of one tool.
#[derive(Serialize, Deserialize)]
pub struct Tool {
    pub command: String,
    /// It is empty if the machine that packed the zip lacked the tool.
    pub release: Release,
    flags: Vec<String>,
}

impl Tool {
    /// This machine's tools for some languages.
    pub fn record(languages: &[&str], builder: &Builder<'_>) -> Vec<Self> {
        let mut tools = Vec::new();
        for source in SOURCES.iter().filter(|source| languages.contains(&source.language)) {
            let installed = builder.installed(source.language).ok();
            let version = installed.map_or("", |installed| &installed.version);
            let fits = |other: &&Source| other.language == source.language && version.contains(other.sign);
            if SOURCES.iter().rfind(fits).is_some_and(|best| best.command == source.command) {
                let flags = installed.map_or(Vec::new(), |installed| installed.command[1..].to_vec());
                tools.push(Self { command: source.command.to_owned(), release: source.release_in(version), flags });
            }
        }
        tools
    }

    pub fn source(&self) -> Result<&'static Source> {
        let found = SOURCES.iter().find(|source| source.command == self.command);
        found.with_context(|| format!("the zip asks for `{}`, which this referee does not know", self.command))
    }

    /// Fails unless this machine has the tool, at this release or a later one.
    pub fn check(&self, builder: &Builder<'_>) -> Result<()> {
        let source = self.source()?;
        let version = &builder.installed(source.language)?.version;
        anyhow::ensure!(source.release_in(version) >= self.release, "{self} is needed, and this is {version}");
        Ok(())
    }

    /// The lines that tell `setup.sh` to install it.
    pub fn orders(&self, may_be_stock: bool) -> Result<Vec<String>> {
        let source = self.source()?;
        if may_be_stock && self.release.0.as_slice() <= source.stock {
            return Ok(vec![format!("apt {}", source.apt)]);
        }
        let beside = Some(source.beside_conda).filter(|packages| !packages.is_empty());
        let conda = format!("conda {} {} {}", self.command, self.release, source.conda);
        Ok(beside.map(|packages| format!("apt {packages}")).into_iter().chain([conda]).collect())
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}",
            self.command,
            if self.release.0.is_empty() { "of the image".into() } else { self.release.to_string() }
        )
    }
}

/// The shell commands after which the tools in `$root/tools` are the ones that are used.
pub fn environment(tools: &[Tool]) -> Result<String> {
    let folders: String = tools.iter().map(|tool| format!("$root/tools/{}/bin:", tool.command)).collect();
    let mut text = format!("export PATH=\"{folders}$PATH\"\nexport REFEREE_CACHE=\"$root/source/cache\"\n");
    for tool in tools {
        if let Some(variable) = tool.source()?.variable {
            let command = [std::slice::from_ref(&tool.command), &tool.flags].concat().join(" ");
            text += &format!("export {variable}={}\n", shell_words::quote(&command));
        }
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(command: &str, version_line: &str) -> Tool {
        let unknown = Tool { command: command.to_owned(), release: Release::default(), flags: Vec::new() };
        Tool { release: unknown.source().unwrap().release_in(version_line), ..unknown }
    }

    #[test]
    fn a_tool_comes_from_apt_only_if_the_stock_release_is_new_enough() {
        for (command, version_line, orders) in [
            ("g++", "g++ (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0", "apt g++"),
            ("g++", "x86_64-linux-gnu-g++-12 (Debian 12.2.0-14) 12.2.0", "conda g++ 12 gxx"),
            ("python3", "Python 3.9.2", "apt python3"),
            ("python3", "Python 3.12.3", "conda python3 3.12 python pip"),
            ("javac", "javac 21", "conda javac 21 openjdk"),
            ("javac", "", "apt default-jdk-headless"),
            ("scalac", "Scala compiler version 2.11.12", "apt scala"),
            ("cargo", "cargo 1.95.0 (f2d3ce0bd 2026-03-21)", "apt gcc libc6-dev; conda cargo 1.95 rust"),
        ] {
            assert_eq!(tool(command, version_line).orders(true).unwrap().join("; "), orders);
        }
    }

    #[test]
    fn every_language_has_a_source() {
        for language in crate::languages::PROGRAM_LANGUAGES.map(|language| language.name()) {
            assert!(SOURCES.iter().any(|source| source.language == language && source.sign.is_empty()), "{language:?}");
        }
    }
}
