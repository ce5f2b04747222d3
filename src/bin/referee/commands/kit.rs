use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Isolation, handout};
use crate::assignment::Assignment;
use crate::author::kit;
use crate::calls::derive::Derived;
use crate::exit::{self, Exit, bad_input};
use crate::files;
use crate::grader::with_grader;

/// Write a folder with which students check their own work; it has no solution and no hidden check
#[derive(clap::Args)]
#[command(after_help = "Example: referee kit stack -o stack-kit")]
pub struct Kit {
    /// A built-in assignment, or a folder that holds assignment.toml
    #[arg(value_name = "A")]
    assignment: String,
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// A wheel of referee from `make wheel`, for students to install with pip
    #[arg(long, value_name = "FILE")]
    wheel: Vec<PathBuf>,
    #[command(flatten)]
    isolation: Isolation,
}

/// The name and the contents of a wheel that holds the program.
fn read_wheel(path: &Path) -> Result<(String, Vec<u8>)> {
    let bytes = files::read(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let archive = zip::ZipArchive::new(io::Cursor::new(&bytes));
    let has_program =
        archive.is_ok_and(|it| it.file_names().flatten().any(|file| file.ends_with(".data/scripts/referee")));
    // pip goes by the name.
    if !has_program || !name.starts_with("referee-") || !name.ends_with(".whl") {
        return Err(bad_input(format!(
            "{} is no wheel of referee; `make wheel` builds one, whose name must stay",
            path.display()
        )));
    }
    Ok((name, bytes))
}

impl Kit {
    pub fn run(self) -> Result<Exit> {
        let out = self.out.display();
        // Whatever is in the folder would go to students with it.
        if self.out.exists() && !fs::read_dir(&self.out).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(bad_input(format!("{out} is not empty; remove it, or choose another folder")));
        }
        let wheels: Vec<_> = self.wheel.iter().map(|path| read_wheel(path)).collect::<Result<_>>()?;
        let assignment = Assignment::load(&self.assignment)?;
        let page = handout::page(&assignment)?;
        let Derived { mut files, remarks } =
            with_grader(&assignment, self.isolation.settings(), |grader| kit::make(&assignment, grader, page))?;
        files.extend(wheels);
        files::write_all(&self.out, &files)?;
        let mut summary: String = remarks.iter().map(|remark| format!("{remark}\n")).collect();
        summary += &format!(
            "Wrote {out}. Read its handout and starter files before you hand it out.\nStudents run `referee check -a {out} FOLDER`.\n"
        );
        if !self.wheel.is_empty() {
            summary += &format!("They install it first, with `pip install --no-index --find-links {out} referee`.\n");
        }
        summary += &super::on_open_questions(&assignment, &self.assignment);
        exit::print(&summary)?;
        Ok(Exit::Done)
    }
}
