//! Scala, for whole programs.

mod style;

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::building::{
    self, About, Builder, Built, Compiled, Installed, LIKE_C, Mode, ProgramLanguage, Recipe, Supplier, jvm,
};
use crate::files::extension;
use crate::intake::Project;
use crate::sandbox::Sandbox;
use crate::source::diagnostics::{self, Diagnostic, ErrorKind};
use crate::text::pattern;

pub struct Scala;

static ABOUT: About = About {
    name: "Scala",
    tool: "Scala",
    commands: &["scala", "scalac"],
    is_needed_for: |file| extension(file) == "scala",
    program_files: "`.scala` files (in an sbt project, only `src/main/scala`)",
    traceback: Some(&jvm::TRACEBACK),
    syntax: None,
    quoting: &LIKE_C,
    suppliers: &[Supplier {
        command: "scalac",
        variable: None,
        apt: "scala",
        stock: &[2, 11],
        conda: "scala3",
        beside_conda: "",
        rank: 5,
    }],
    packages: None,
};

impl ProgramLanguage for Scala {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn find(&self, sandbox: &Sandbox) -> Result<Installed> {
        let jdk = jvm::home()?;
        let home =
            building::home_of(&building::required("scalac", "Scala (on Debian or Ubuntu, `apt install scala`)")?)?;
        // conda's `scalac` is a wrapper that needs an activated environment to find this folder.
        let home = Some(home.join("libexec/scala3")).filter(|wrapped| wrapped.is_dir()).unwrap_or(home);
        let scalac = home.join("bin/scalac");
        let enable = move |toolchain| {
            // From Scala 3.5, the jars in lib/ only point to those in maven2/.
            let toolchain = jvm::enable(toolchain, &jdk).reading([home.join("maven2")]);
            toolchain.with_prefix(&home).setting("JAVA_OPTS", &format!("-Xmx1g {}", jvm::OPTIONS.join(" ")))
        };
        Installed::new(&scalac, enable).tried(sandbox, &["-version".to_owned()])
    }

    fn recipe(&self, project: &Project) -> Option<Recipe> {
        let recipe = Recipe::of(&[jvm::JAVAC, "scalac"], jvm::sources(project, "scala"))?;
        let style_notes = style::notes(&project.sources(|name| recipe.files.iter().any(|file| file == name)));
        Some(Recipe { style_notes, ..recipe })
    }

    fn build(&self, builder: &Builder<'_>, plain: Built, files: &[String], _: Mode) -> Compiled<Built> {
        let scalac = &builder.installed("scalac")?.command;
        let home = Path::new(&scalac[0]).ancestors().nth(2).unwrap_or(Path::new("/"));
        jvm::build(builder, plain, scalac, files, &format!(":{}/lib/*", home.display()))
    }

    fn errors(&self, messages: &str) -> Vec<Diagnostic> {
        // A heading with the place, the quoted code, a line of carets, and then the message.
        static OF_SCALA_3: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?m)^-- .*Error: (?<place>.+:\d+:\d+)[ -]*\n(?: *\d* *\|.*\n)*? *\| *\^+ *\n *\| *(?<message>.*)")
        });
        let messages = OF_SCALA_3.replace_all(messages, "$place: error: $message");
        diagnostics::parse_in(&messages, ABOUT.is_needed_for, |_| ErrorKind::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_of_scala_3_is_placed_and_its_warnings_are_not() {
        let messages = "\
-- [E129] Potential Issue Warning: ./Main.scala:2:2 ----------------------------
2 |  1
  |  ^
  |  A pure expression does nothing in statement position
-- [E006] Not Found Error: ./Main.scala:3:10 -----------------------------------
3 |  println(total)
  |          ^^^^^
  |          Not found: total
  |
  | longer explanation available when compiling with `-explain`
1 error found
";
        let finding = building::Failure::of(Scala.errors(messages), |file| file == "Main.scala").unwrap().finding();
        assert_eq!(finding.message, "Main.scala:3: Not found: total");
        assert_eq!(finding.locations.len(), 1);
    }
}
