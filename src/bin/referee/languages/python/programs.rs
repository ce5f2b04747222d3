//! Python, for whole programs.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{Interpreter, Python, lacks};
use crate::building::{
    About, Builder, Built, Compiled, Failure, Installed, Mode, ProgramLanguage, QUOTED, Quoting, Recipe, Supplier,
    Traceback, as_argument, words,
};
use crate::intake::Project;
use crate::sandbox::Sandbox;
use crate::source::Syntax;
use crate::source::diagnostics::{Diagnostic, ErrorKind};
use crate::source::paths::{file_name, is_test};
use crate::text::pattern;

const COMMAND: &str = "python3";
static QUOTING: Quoting = Quoting {
    literal: LazyLock::new(|| pattern(&format!("#.*|(?s:'''(.*?)''')|{QUOTED}"))),
    statement_end: '\n',
    before_read: LazyLock::new(|| pattern(r#"^(, *end *= *(" ?"|' ?'))?\)\s*[^\n"']*\binput\(\)"#)),
};
static TRACEBACK: Traceback = Traceback {
    signs: &["Traceback (most recent call last)", "SyntaxError", "IndentationError", "TabError"],
    message: r"(?m)^(?:Sorry: )?([\w.]*(?:Error|Exception)\b.*)",
    frame: r#"(?:File "|\()([^"()]+\.py)"?, line (\d+)"#,
    is_innermost_last: true,
    kind_of,
};

fn kind_of(error: &str) -> ErrorKind {
    static UNDEFINED: LazyLock<Regex> = LazyLock::new(|| pattern(r"NameError: name '(\w+)' is not defined"));
    match UNDEFINED.captures(error) {
        Some(found) => ErrorKind::UnknownName { name: found[1].to_owned(), suggestion: None },
        None if error.contains("EOFError") => ErrorKind::EndOfInput,
        None => ErrorKind::Other,
    }
}

fn main_module<'a>(sources: &[(&'a str, &str)]) -> Option<&'a str> {
    let named = sources.iter().filter(|(name, _)| file_name(name).eq_ignore_ascii_case("main.py"));
    let guarded: Vec<_> = sources.iter().filter(|(name, text)| text.contains("__main__") && !is_test(name)).collect();
    match (named.min_by_key(|(name, _)| name.len()), sources, &guarded[..]) {
        (Some((name, _)), ..) | (_, [(name, _)], _) | (.., [(name, _)]) => Some(name),
        _ => None,
    }
}

/// The program, and the modules that it may import, directly or not.
fn used<'a>(sources: &[(&'a str, &str)], main: &'a str) -> Vec<&'a str> {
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

static ABOUT: About = About {
    name: "Python",
    tool: "Python",
    commands: &[COMMAND],
    is_needed_for: |file| Python.owns(file),
    program_files: "`main.py` or a lone `.py` file",
    traceback: Some(&TRACEBACK),
    syntax: Some(&Python),
    quoting: &QUOTING,
    suppliers: &[Supplier {
        command: "python3",
        variable: None,
        apt: "python3",
        stock: &[3, 10],
        conda: "python pip",
        beside_conda: "",
        rank: 0,
    }],
    packages: Some(super::packages::PIP),
};

impl ProgramLanguage for Python {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn find(&self, sandbox: &Sandbox) -> Result<Installed> {
        let interpreter = Arc::new(Interpreter::find()?);
        let program = interpreter.home().join("bin").join(interpreter.program.file_name().unwrap_or_default());
        let packages = interpreter.modules.iter().cloned().collect();
        let own = Arc::clone(&interpreter);
        let python = Installed::new(&program, move |toolchain| own.added_to(toolchain).setting("PYTHONHASHSEED", "0"));
        let hold = Box::new(move |checks: &mut _, sources: &_| lacks::hold(checks, sources, &interpreter));
        Installed { packages, hold: Some(hold), ..python }.tried(sandbox, &words(&["--version"]))
    }

    fn recipe(&self, project: &Project) -> Option<Recipe> {
        let sources = project.sources(|file| self.owns(file));
        Recipe::of(&[COMMAND], words(&used(&sources, main_module(&sources)?)))
    }

    fn build(&self, builder: &Builder<'_>, plain: Built, files: &[String], _: Mode) -> Compiled<Built> {
        let python = &builder.installed(COMMAND)?.command;
        // It saves each start the compiling of modules. A file that is never imported need not compile.
        let compile = "\"$0\" -I -m py_compile \"$@\" && \"$0\" -I -m compileall -fqq \
            --invalidation-mode unchecked-hash . || true";
        let used = files.iter().map(|file| as_argument(file)).collect();
        let command = [words(&["/bin/sh", "-c", compile]), python.clone(), used].concat();
        let made = builder.step(&plain.toolchain, &plain.files, &command, |name, _| name.ends_with(".pyc"))?;
        Ok(made.and_then(|(said, compiled)| {
            let error = TRACEBACK.read(&said, &plain.files).filter(|error| !error.trail.is_empty());
            Failure::of(error.into_iter().collect(), |_| true).map_or(Ok(()), Err)?;
            let command = [python.clone(), vec![as_argument(&files[0])]].concat();
            Ok(Built { command, files: plain.files.into_iter().chain(compiled).collect(), ..plain })
        }))
    }

    fn errors(&self, _: &str) -> Vec<Diagnostic> {
        Vec::new()
    }
}
