//! Java as a language of whole programs.

use anyhow::Result;

use super::Java;
use super::toolchain::{self, Compiler, Jdk};
use crate::building::{
    About, Builder, Built, Compiled, Failure, Installed, LIKE_C, Mode, ProgramLanguage, Recipe, Supplier, jvm, words,
};
use crate::files::extension;
use crate::intake::Project;
use crate::sandbox::Sandbox;
use crate::source::diagnostics::Diagnostic;

/// The arguments by which `javac` starts its own JVM small, and then `more`.
fn small_jvm(more: &[&str]) -> Vec<String> {
    jvm::OPTIONS.iter().map(|option| format!("-J{option}")).chain(words(more)).collect()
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

    fn build(&self, builder: &Builder<'_>, mut built: Built, files: &[String], _: Mode) -> Compiled<Built> {
        // A JDK that is too old for the running compiler still builds programs, with a `javac` for each.
        let Ok(jdk) = Jdk::find() else {
            let flags = small_jvm(&["-J-Xmx1g", "-encoding", "UTF-8", "-proc:none"]);
            return jvm::build(
                builder,
                built,
                &[builder.installed(jvm::JAVAC)?.command.clone(), flags].concat(),
                files,
                "",
            );
        };
        let compiler = Compiler { jdk: &jdk, sandbox: builder.sandbox, cache: None, limits: builder.limits };
        let sources = files.iter().map(|file| (file.clone(), crate::text::decode(&built.files[file].0))).collect();
        match compiler.compile(&sources, &[])? {
            Ok(classes) => {
                built.files.extend(classes.into_iter().map(|(name, bytes)| (jvm::class_file(&name), (bytes, false))));
                jvm::started(builder, built, "")
            }
            Err(errors) => {
                let failure = Failure::of(errors, |file| built.files.contains_key(file));
                Ok(Err(failure.unwrap_or_else(|| Failure::new("does not build"))))
            }
        }
    }

    fn errors(&self, messages: &str) -> Vec<Diagnostic> {
        toolchain::errors(messages)
    }
}
