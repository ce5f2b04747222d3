//! Rust, for whole programs that Cargo builds.

use std::path::PathBuf;

use anyhow::Result;

use crate::building::{
    self, About, Builder, Built, Compiled, Failure, Installed, LIKE_C, Mode, ProgramLanguage, Recipe, Supplier,
    Traceback, words,
};
use crate::files::extension;
use crate::intake::Project;
use crate::sandbox::{self, Sandbox};
use crate::source::diagnostics::{self, Diagnostic, ErrorKind};
use crate::text::pattern;

const MANIFEST: &str = "Cargo.toml";
static PANIC: Traceback = Traceback {
    signs: &["panicked at"],
    message: r"panicked at \S+:\n(.*)",
    frame: r"[( ]([\w/.]+\.rs):(\d+)",
    is_innermost_last: false,
    kind_of: |_| ErrorKind::Other,
};

pub struct Rust;

static ABOUT: About = About {
    name: "Rust",
    tool: "Rust",
    commands: &["cargo", "rustc"],
    is_needed_for: |file| extension(file) == "rs",
    program_files: "`Cargo.toml`",
    traceback: Some(&PANIC),
    syntax: None,
    quoting: &LIKE_C,
    suppliers: &[Supplier {
        command: "cargo",
        variable: None,
        apt: "cargo gcc libc6-dev",
        stock: &[1, 58],
        conda: "rust",
        beside_conda: "gcc libc6-dev",
        rank: 3,
    }],
    packages: None,
};

impl ProgramLanguage for Rust {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn find(&self, sandbox: &Sandbox) -> Result<Installed> {
        let home = PathBuf::from(sandbox::ask(&building::required("rustc", "Rust")?, &["--print", "sysroot"])?);
        let cargo = home.join("bin/cargo");
        let cargo = Installed::new(&cargo, move |it| it.with_prefix(&home).setting("CARGO_NET_OFFLINE", "true"));
        Installed { moves_files: true, ..cargo }.tried(sandbox, &words(&["--version"]))
    }

    fn recipe(&self, project: &Project) -> Option<Recipe> {
        Recipe::of(&["cargo"], words(&[MANIFEST])).filter(|_| project.files.contains_key(MANIFEST))
    }

    fn build(&self, builder: &Builder<'_>, plain: Built, _: &[String], _: Mode) -> Compiled<Built> {
        let cargo = builder.installed("cargo")?.command.clone();
        let arguments = words(&["build", "--release", "--quiet", "--message-format=short", "-j2"]);
        let is_binary = |name: &str, is_program: bool| {
            is_program && name.strip_prefix("target/release/").is_some_and(|name| !name.contains(['/', '.']))
        };
        Ok(builder.extend(plain, &[cargo, arguments].concat(), is_binary)?.and_then(|built| {
            let binary = built.files.iter().find(|(name, (_, is_program))| is_binary(name, *is_program));
            let binary = binary.ok_or_else(|| Failure::new("Cargo.toml describes no program; add src/main.rs"))?.0;
            Ok(Built { command: vec![building::as_argument(binary)], slowness: 1, ..built })
        }))
    }

    fn errors(&self, messages: &str) -> Vec<Diagnostic> {
        let without_codes = pattern(r"(?m)^(\S+:\d+:\d+: error)\[\w+\]").replace_all(messages, "$1");
        diagnostics::parse_in(&without_codes, ABOUT.is_needed_for, |_| ErrorKind::Other)
    }
}
