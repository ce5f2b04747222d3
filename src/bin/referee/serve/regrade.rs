//! Answers a question and grades again, by running the commands that a person would. So the server itself never runs
//! a student's code, and a run outlasts it.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::reply::Refusal;
use crate::course::decisions::Answers;
use crate::record::Compare;
use crate::results::live::Class;
use crate::results::manifest;
use crate::{files, text};

pub struct Regrader {
    /// What `-a` gave.
    pub assignment: Option<String>,
    pub no_sandbox: bool,
}

impl Regrader {
    fn assignment<'c>(&'c self, class: &'c Class<'_>) -> Result<&'c str> {
        let stored = class.dir.manifest.graded_with.as_ref().map(|it| it.assignment.as_str());
        let assignment = self.assignment.as_deref().or(stored);
        assignment.context("these results do not say where their assignment is; start `referee serve` with -a")
    }

    fn run(&self, class: &Class<'_>, name: &str, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(env::current_exe()?);
        command.args([name, &format!("--assignment={}", self.assignment(class)?), "--out"]).arg(class.dir.out);
        command.args(self.no_sandbox.then_some("--no-sandbox")).args(arguments);
        let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output().context("cannot run referee")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("{}", said.split_once("error: ").map_or(&*said, |(_, cause)| cause).trim());
        }
        Ok(())
    }

    pub fn answer(&self, class: &Class<'_>, who: &str, id: &str, answer: &str) -> Result<()> {
        self.run(class, "answer", &[&format!("--by={who}"), "--", &format!("{id}={answer}")])
    }

    /// The work comes from the cache. Other submissions than those that were graded are never taken in unasked.
    pub fn grade(&self, class: &Class<'_>) -> Result<()> {
        let known = class.dir.manifest.graded_with.as_ref();
        let known = known.context("these results do not say where the submissions are; run `referee grade` again")?;
        if manifest::fingerprint(known.submissions.as_ref(), class.dir.out) != known.fingerprint {
            bail!("{} is no longer as it was graded; run `referee grade` again", known.submissions);
        }
        let compare = if known.compare == Compare::Exact { "--compare=exact" } else { "--compare=essentials" };
        self.run(class, "grade", &[compare, "--", &known.submissions])
    }

    /// Puts the assignment's files back as they were before some answers, or else as they were after them.
    pub fn restore(&self, class: &Class<'_>, answers: &Answers, is_redone: bool) -> Result<(), Refusal> {
        let given = Path::new(self.assignment(class)?);
        let folder: PathBuf = if given.is_file() { given.with_file_name("") } else { given.into() };
        let (now, wanted) =
            if is_redone { (&answers.before, &answers.after) } else { (&answers.after, &answers.before) };
        for name in wanted.keys() {
            let path = folder.join(name);
            let is_own = Path::new(name).file_name().is_some_and(|own| own == name.as_str());
            if !is_own || now.get(name) != Some(&text::decode(&fs::read(&path).unwrap_or_default())) {
                return Err(Refusal::conflict(format_args!(
                    "{} has changed since; undo any later answer first, or edit that file",
                    path.display()
                )));
            }
        }
        for (name, text) in wanted {
            let path = folder.join(name);
            if text.is_empty() { files::remove(&path)? } else { files::write(&path, text.as_bytes())? }
        }
        Ok(())
    }
}
