//! The tools that an assignment needs on Gradescope, at the versions of the machine that packs it.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::assignment::Assignment;
use crate::building::{About, Builder, Supplier};
use crate::languages::PROGRAM_LANGUAGES;
use crate::text::pattern;

/// What the zip records of one tool.
#[derive(Default, Serialize, Deserialize)]
pub struct Tool {
    command: String,
    /// The leading numbers of its version. There are none if the machine that packed the zip lacked the tool.
    release: Vec<u32>,
    flags: Vec<String>,
    #[serde(default)]
    packages: Vec<String>,
}

fn release_in(version_line: &str, supplier: &Supplier) -> Vec<u32> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r" (\d+(?:\.\d+)+|\d+$)"));
    let version = VERSION.captures(version_line).and_then(|found| found.get(1)).map_or("", |it| it.as_str());
    version.split('.').take(supplier.stock.len()).map_while(|number| number.parse().ok()).collect()
}

/// This machine's tools for the languages that students may write an assignment in, in the order of the `PATH`.
pub fn needed(assignment: &Assignment, builder: &Builder<'_>) -> Result<Vec<Tool>> {
    let is_used = |about: &&About| {
        assignment.build().is_some()
            || assignment.calls().is_some_and(|it| about.commands.contains(&it.language.command()))
    };
    let mut tools = Vec::new();
    for about in PROGRAM_LANGUAGES.iter().map(|language| language.about()).filter(is_used) {
        let installed = builder.installed(about.commands[0]).ok();
        let version = installed.map_or("", |installed| &installed.version);
        let is_named = |other: &&Supplier| version.contains(other.command.trim_end_matches('+'));
        let supplier = about.suppliers[1..].iter().find(is_named).unwrap_or(&about.suppliers[0]);
        let mut tool =
            Tool { command: supplier.command.into(), release: release_in(version, supplier), ..Tool::default() };
        if let Some(installed) = installed {
            tool.flags = installed.command[1..].to_vec();
            if let Some(packages) = &about.packages {
                tool.packages = (packages.wanted)(&assignment.folder.solution()?)?;
            }
        }
        tools.push((supplier.rank, tool));
    }
    tools.sort_by_key(|(rank, _)| *rank);
    Ok(tools.into_iter().map(|(_, tool)| tool).collect())
}

impl Tool {
    fn source(&self) -> Result<(&'static About, &'static Supplier)> {
        let mut all = PROGRAM_LANGUAGES.iter().map(|language| language.about());
        let found = all.find_map(|about| Some((about, about.suppliers.iter().find(|it| it.command == self.command)?)));
        found.with_context(|| format!("the zip asks for `{}`, which this referee does not know", self.command))
    }

    fn version(&self) -> String {
        self.release.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
    }

    fn lacking_package(&self, about: &About) -> Option<&String> {
        let installed = (about.packages.as_ref().filter(|_| !self.packages.is_empty())?.installed)();
        self.packages.iter().find(|wanted| !installed.iter().any(|it| it.eq_ignore_ascii_case(wanted)))
    }

    /// Fails unless this machine has the tool, at this release or a later one, and its packages.
    pub fn check(&self, builder: &Builder<'_>) -> Result<()> {
        let (about, supplier) = self.source()?;
        let version = &builder.installed(about.commands[0])?.version;
        ensure!(release_in(version, supplier) >= self.release, "{self} is needed, and this is {version}");
        match self.lacking_package(about) {
            Some(package) => bail!("the {} package {package} is not installed", about.name),
            None => Ok(()),
        }
    }

    /// The lines that tell `setup.sh` to install it.
    pub fn orders(&self) -> Result<Vec<String>> {
        let (about, supplier) = self.source()?;
        // Packages go into a tool of the grader's own, of the release for which they were chosen.
        let packages = about.packages.as_ref().filter(|_| !self.packages.is_empty());
        if packages.is_none() && self.release.as_slice() <= supplier.stock {
            return Ok(vec![format!("apt {}", supplier.apt)]);
        }
        let beside = (!supplier.beside_conda.is_empty()).then(|| format!("apt {}", supplier.beside_conda));
        let conda = format!("conda {} {} {}", self.command, self.version(), supplier.conda);
        let packages = packages.map(|it| format!("{} {}", it.installer, self.packages.join(" ")));
        Ok([beside, Some(conda), packages].into_iter().flatten().collect())
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.command, if self.release.is_empty() { "of the image".into() } else { self.version() })?;
        self.packages.iter().try_for_each(|package| write!(f, ", {package}"))
    }
}

/// The shell commands after which the tools in `$root/tools` are the ones that are used.
pub fn environment(tools: &[Tool]) -> Result<String> {
    let folders: String = tools.iter().map(|tool| format!("$root/tools/{}/bin:", tool.command)).collect();
    let mut text = format!("export PATH=\"{folders}$PATH\"\nexport REFEREE_CACHE=\"$root/source/cache\"\n");
    for tool in tools {
        if let Some(variable) = tool.source()?.1.variable {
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
        let unknown = Tool { command: command.to_owned(), ..Tool::default() };
        Tool { release: release_in(version_line, unknown.source().unwrap().1), ..unknown }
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
            assert_eq!(tool(command, version_line).orders().unwrap().join("; "), orders);
        }
    }

    #[test]
    fn every_language_has_a_source() {
        for about in PROGRAM_LANGUAGES.map(|language| language.about()) {
            assert!(about.commands.contains(&about.suppliers[0].command), "{}", about.name);
        }
    }
}
