//! C and C++, for whole programs.

mod build;
mod fill;
mod memory;
mod unset;

use anyhow::Result;

use super::syntax::preprocessor;
use super::toolchain::diagnostics::{self, Diagnostic};
use super::toolchain::dialect::{self, Leniency};
use super::toolchain::{ErrorKind, symbols, tool};
use crate::building::{About, Builder, Built, Compiled, Installed, LIKE_C, Mode, ProgramLanguage, Recipe, Supplier};
use crate::intake::Project;
use crate::sandbox::Sandbox;
use crate::source::paths::{file_name, is_test};
use crate::source::{kinds, lexer};
use crate::text::pattern;
use build::Native;
pub use build::{C, CPP};
use fill::Fill;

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

const GCC: Supplier = Supplier {
    command: "gcc",
    variable: Some("CC"),
    apt: "gcc libc6-dev",
    stock: &[11],
    conda: "gcc",
    beside_conda: "",
    rank: 1,
};
const CLANG: Supplier = Supplier { command: "clang", apt: "clang", stock: &[14], conda: "clang compiler-rt", ..GCC };
static ABOUT_C: About = About {
    name: "C",
    tool: "C compiler",
    commands: &["gcc", "cc"],
    is_needed_for: kinds::is_c_unit,
    program_files: "`.c` or `.cpp` files (all together, with `-Wall`)",
    traceback: None,
    syntax: Some(&super::CPP),
    quoting: &LIKE_C,
    suppliers: &[GCC, CLANG],
    packages: None,
};
static ABOUT_CPP: About = About {
    name: "C++",
    tool: "C++ compiler",
    commands: &["g++", "c++"],
    is_needed_for: kinds::is_cpp_unit,
    suppliers: &[
        Supplier { command: "g++", variable: Some("CXX"), apt: "g++", conda: "gxx", rank: 2, ..GCC },
        Supplier { command: "clang++", variable: Some("CXX"), conda: "clangxx compiler-rt", rank: 2, ..CLANG },
    ],
    packages: None,
    ..ABOUT_C
};

impl ProgramLanguage for Native {
    fn about(&self) -> &'static About {
        if self.is_c() { &ABOUT_C } else { &ABOUT_CPP }
    }

    fn find(&self, sandbox: &Sandbox) -> Result<Installed> {
        let tool = tool::find(sandbox, if self.is_c() { "CC" } else { "CXX" }, self.command)?;
        let dialect =
            if self.is_c() { dialect::of_c(&tool, sandbox, &[], &Leniency::new())? } else { dialect::of_cpp(&tool) };
        Ok(Installed { dialect, ..tool })
    }

    fn recipe(&self, project: &Project) -> Option<Recipe> {
        let mut repairs = Vec::new();
        let units = units(project, &mut repairs);
        let used =
            [&C, &CPP].into_iter().filter(|language| units.iter().any(|unit| (language.about().is_needed_for)(unit)));
        let tools: Vec<_> = used.map(|language| language.command).collect();
        // A program that has both is in C++.
        tools.last().filter(|last| **last == self.command)?;
        let is_void = |(_, text): &(&str, &str)| pattern(r"(?m)^\s*void\s+main\s*\(").is_match(text);
        let lacks_status = self.is_c() && project.sources(kinds::is_source).iter().any(is_void);
        Some(Recipe { repairs, lacks_status, memory: Some(&unset::Checks), ..Recipe::of(&tools, units)? })
    }

    fn build(&self, builder: &Builder<'_>, plain: Built, files: &[String], mode: Mode) -> Compiled<Built> {
        build::program(builder, plain, files, (mode == Mode::Zeroed).then_some(Fill::Zero), mode == Mode::LeakChecked)
    }

    fn errors(&self, messages: &str) -> Vec<Diagnostic> {
        let readable = |found: Diagnostic| Diagnostic { message: diagnostics::readable(&found.message), ..found };
        let compiled =
            diagnostics::parse(messages).into_iter().filter(|found| found.location(kinds::is_source).is_some());
        let mut errors: Vec<_> = compiled.map(readable).collect();
        let link = diagnostics::parse_link(&symbols::as_written(messages));
        if !link.undefined.is_empty() || !link.duplicated.is_empty() {
            let kind = link.undefined.first().cloned().map_or(ErrorKind::Other, ErrorKind::Undefined);
            errors.push(Diagnostic { kind, ..Diagnostic::new(format!("does not link: {}", link.first()), Vec::new()) });
        }
        errors
    }
}
