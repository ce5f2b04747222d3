//! Compiles Python ahead of its runs.

use anyhow::Result;

use super::{Attempt, Builder, Built, Files, as_argument, words};
use crate::files::extension;
use crate::intake::{Project, file_name};
use crate::programs::toolchains::Language;
use crate::programs::traceback;
use crate::record::{Finding, Location};

/// The program, and the modules that it may import, directly or not.
fn used<'a>(project: &'a Project, main: &'a str) -> Vec<&'a str> {
    let sources = project.sources(|name| extension(name) == "py");
    let imports = |text: &str, module: &str| {
        let name = file_name(module).trim_end_matches(".py");
        let mut lines =
            text.lines().map(str::trim).filter(|line| line.starts_with("import ") || line.starts_with("from "));
        lines.any(|line| line.split([' ', ',', '.']).any(|word| word == name))
    };
    let mut used = vec![main];
    while let Some((next, _)) = sources.iter().find(|(module, _)| {
        !used.contains(module) && sources.iter().any(|(name, text)| used.contains(name) && imports(text, module))
    }) {
        used.push(next);
    }
    used
}

impl Builder<'_> {
    pub(super) fn python(&self, plain: Built, program: &str) -> Attempt<Built> {
        let python = &self.toolchains.get(Language::Python)?.command;
        let built = Built { command: [python.clone(), vec![as_argument(program)]].concat(), ..plain };
        // Saves each start the compiling of modules. A file that is never imported need not compile.
        let compile = "\"$0\" -I -m compileall -qq --invalidation-mode unchecked-hash . || true";
        self.extend(built, &[words(&["/bin/sh", "-c", compile]), python.clone()].concat(), |name, _| {
            name.ends_with(".pyc")
        })
    }

    /// The first syntax error in the files that the program uses.
    pub fn python_syntax(&self, project: &Project, main: &str) -> Result<Option<Finding>> {
        let used = used(project, main);
        let files: Files = used.iter().map(|&name| (name.to_owned(), (project.files[name].clone(), false))).collect();
        let mut command = words(&["/bin/sh", "-c", "\"$0\" -I -m py_compile \"$@\" || true"]);
        command.extend(self.toolchains.get(Language::Python)?.command.clone());
        command.extend(used.into_iter().map(as_argument));
        let said = match self.step(&self.toolchains.of(&[Language::Python])?, &files, &command, |_, _| false)? {
            Ok((said, _)) => said,
            Err(finding) => return Ok(Some(finding)),
        };
        Ok(traceback::read(&said, &files).and_then(|error| {
            let place = Location { detail: error.message, ..error.place? };
            Some(Finding::new(format!("{}:{}: {}", place.file, place.line, place.detail)).at([place]))
        }))
    }
}
