//! Java, for whole programs.

mod tokens;
mod typos;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::building::{
    About, Builder, Built, Compiled, Installed, LIKE_C, Mode, ProgramLanguage, Recipe, Supplier, jvm, words,
};
use crate::files::extension;
use crate::intake::Project;
use crate::sandbox::Sandbox;
use crate::source::diagnostics::{self, Diagnostic, ErrorKind};
use crate::source::mutants::Mutant;
use crate::source::repair::{Error, Repair};
use crate::source::{Sources, Syntax, edit};
use crate::text::pattern;

pub struct Java;

fn is_source(file: &str) -> bool {
    extension(file) == "java"
}

/// The arguments by which `javac` starts its own JVM small, and then `more`.
fn small_jvm(more: &[&str]) -> Vec<String> {
    jvm::OPTIONS.iter().map(|option| format!("-J{option}")).chain(words(more)).collect()
}

fn kind_of(message: &str) -> ErrorKind {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"cannot find symbol '(\w+)'|^package (\w+) does not"));
    let name = UNKNOWN.captures(message).and_then(|found| found.get(1).or(found.get(2)));
    name.map_or(ErrorKind::Other, |name| ErrorKind::UnknownName { name: name.as_str().to_owned(), suggestion: None })
}

static ABOUT: About = About {
    name: "Java",
    tool: "Java",
    commands: &["java", jvm::JAVAC],
    is_needed_for: |file| matches!(extension(file).as_str(), "java" | "jar"),
    program_files: "`.java` files",
    traceback: Some(&jvm::TRACEBACK),
    syntax: Some(&Java),
    quoting: &LIKE_C,
    suppliers: &[Supplier {
        command: "javac",
        variable: None,
        apt: "default-jdk-headless",
        stock: &[11],
        conda: "openjdk",
        beside_conda: "",
        rank: 4,
    }],
    packages: None,
};

impl ProgramLanguage for Java {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn find(&self, sandbox: &Sandbox) -> Result<Installed> {
        let home = jvm::home()?;
        let javac = home.join("bin/javac");
        Installed::new(&javac, move |toolchain| jvm::enable(toolchain, &home)).tried(sandbox, &small_jvm(&["-version"]))
    }

    fn recipe(&self, project: &Project) -> Option<Recipe> {
        Recipe::of(&[jvm::JAVAC], jvm::sources(project, "java"))
    }

    fn build(&self, builder: &Builder<'_>, plain: Built, files: &[String], _: Mode) -> Compiled<Built> {
        let flags = small_jvm(&["-J-Xmx1g", "-encoding", "UTF-8", "-proc:none"]);
        jvm::build(builder, plain, &[builder.installed(jvm::JAVAC)?.command.clone(), flags].concat(), files, "")
    }

    fn errors(&self, messages: &str) -> Vec<Diagnostic> {
        // javac names the symbol under the quoted line and its caret.
        static SYMBOL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(error: cannot find symbol)\n.*\n.*\n *symbol: +\w+ (\w+).*"));
        diagnostics::parse_in(&SYMBOL.replace_all(messages, "$1 '$2'"), is_source, kind_of)
    }
}

impl Syntax for Java {
    fn owns(&self, path: &str) -> bool {
        is_source(path)
    }

    fn code(&self, path: &str, bytes: &[u8]) -> Option<String> {
        self.owns(path).then(|| crate::text::decode(bytes))
    }

    fn tokens<'a>(&self, source: &'a str) -> Vec<crate::source::tokens::Token<'a>> {
        tokens::of(source)
    }

    /// Nothing is planted in Java.
    fn mutants(&self, _: &str, _: &str) -> Vec<Mutant> {
        Vec::new()
    }

    fn repairs(&self, error: &Error<'_>) -> Vec<Vec<Repair>> {
        typos::repairs(error)
    }

    fn renamed(&self, sources: &Sources, names: &BTreeSet<String>) -> Sources {
        let renamed = |source| edit::rename(source, |word| names.contains(word).then(|| format!("{word}_own")));
        sources.iter().map(|(file, source)| (file.clone(), renamed(source))).collect()
    }
}
