//! What the image must have: recorded as the zip is packed, and installed and proved as `setup.sh` runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::packages::{self, Pins};
use super::tools::{self, Tool};
use super::{load_assignment, protect, record_of};
use crate::assignment::Assignment;
use crate::intake::Submission;
use crate::programs;
use crate::record::{Kind, Verdict};
use crate::sandbox::Sandbox;

pub const NEEDS: &str = "needs.json";

#[derive(Serialize, Deserialize)]
pub struct Needs {
    pub tools: Vec<Tool>,
    python_packages: Pins,
}

impl Needs {
    /// Going by this machine.
    pub fn of(assignment: &Assignment) -> Result<Self> {
        let sandbox = Sandbox::disabled()?;
        let builder = programs::builder(&sandbox);
        let languages = tools::languages(&assignment.task);
        let has_python = languages.contains(&"Python") && builder.installed("Python").is_ok();
        let installed = if has_python { packages::installed()? } else { Vec::new() };
        let python_packages = packages::pins(&assignment.folder.solution()?, &installed)?;
        Ok(Self { tools: Tool::record(&languages, &builder), python_packages })
    }

    fn read(root: &Path) -> Result<Self> {
        let path = root.join("source").join(NEEDS);
        let needs = fs::read(&path).map_err(anyhow::Error::from).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        needs.with_context(|| format!("cannot read {}", path.display()))
    }

    fn requirements(&self) -> impl Iterator<Item = String> {
        self.python_packages.iter().map(packages::requirement)
    }

    pub fn summary(&self) -> String {
        self.tools.iter().map(Tool::to_string).chain(self.requirements()).collect::<Vec<_>>().join(", ")
    }
}

/// The lines that tell `setup.sh` what this machine lacks, and where to get it.
pub fn orders(root: &Path) -> Result<Vec<String>> {
    let needs = Needs::read(root)?;
    let sandbox = Sandbox::disabled()?;
    let builder = programs::builder(&sandbox);
    let mut orders = Vec::new();
    for tool in &needs.tools {
        let is_python = tool.source()?.language == "Python";
        // Packages go into a Python of the grader's own, of the release for which they were chosen.
        if is_python && packages::first_lacking(&needs.python_packages).is_some() {
            orders.extend(tool.orders(false)?);
            orders.push(format!("pip {}", needs.requirements().collect::<Vec<_>>().join(" ")));
        } else if tool.check(&builder).is_err() {
            orders.extend(tool.orders(true)?);
        }
    }
    Ok(orders)
}

/// Fails unless the tools are there, and the solution earns all that depends on them. Gives what was shown.
pub fn prove(root: &Path) -> Result<&'static str> {
    let needs = Needs::read(root)?;
    protect(root)?;
    let sandbox = Sandbox::probe()?;
    let builder = programs::builder(&sandbox);
    needs.tools.iter().try_for_each(|tool| tool.check(&builder))?;
    if let Some(requirement) = packages::first_lacking(&needs.python_packages) {
        bail!("the Python package {requirement} is not installed");
    }
    let assignment = load_assignment(root)?;
    let solution = assignment.folder.solution()?;
    if solution.is_empty() || assignment.kit.is_some() {
        return Ok("The tools work. This assignment has no solution to grade.");
    }
    let record = record_of(root, &assignment, &Submission::in_memory("solution", solution))?;
    if let Some(cause) = record.error {
        bail!("the solution cannot be graded here: {cause}");
    }
    let lost = record.checks.iter().filter(|check| check.kind < Kind::Documentation && check.status != Verdict::Passed);
    let lost: Vec<_> = lost.map(|check| format!("{}: {}", check.id, check.finding.message)).collect();
    ensure!(lost.is_empty(), "the solution does not earn full marks here:\n{}", lost.join("\n"));
    Ok("The solution earns full marks for correctness.")
}
