//! What the image must have: recorded as the zip is packed, and installed and proved as `setup.sh` runs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::tools::Tool;
use super::{load_assignment, protect, record_of};
use crate::intake::Submission;
use crate::programs;
use crate::record::{Kind, Verdict};
use crate::sandbox::Sandbox;

pub const NEEDS: &str = "needs.json";

#[derive(Serialize, Deserialize)]
pub struct Needs {
    pub tools: Vec<Tool>,
}

impl Needs {
    fn read(root: &Path) -> Result<Self> {
        let path = root.join("source").join(NEEDS);
        let needs = fs::read(&path).map_err(anyhow::Error::from).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        needs.with_context(|| format!("cannot read {}", path.display()))
    }
}

/// The lines that tell `setup.sh` what this machine lacks, and where to get it.
pub fn orders(root: &Path) -> Result<Vec<String>> {
    let needs = Needs::read(root)?;
    let sandbox = Sandbox::disabled()?;
    let builder = programs::builder(&sandbox);
    let mut orders = Vec::new();
    for tool in needs.tools.iter().filter(|tool| tool.check(&builder).is_err()) {
        orders.extend(tool.orders()?);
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
