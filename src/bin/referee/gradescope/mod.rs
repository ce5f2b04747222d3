//! Gradescope's autograder: the zip that it is given, and what that zip runs.

mod history;
mod image;
mod pack;
mod results;
mod tools;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::assignment::Assignment;
use crate::course::policy::Policy;
use crate::document::Document;
use crate::grader::{Settings, with_grader};
use crate::intake::Submission;
use crate::record::{Compare, Record};
use crate::sandbox::{Layer, Sandbox};
use crate::{exit, files};
use history::{History, RunEnd};
pub use image::{orders, prove};
pub use pack::pack;
use results::Results;

const ASSIGNMENT: &str = "assignment";
const POLICY: &str = "policy.toml";
const OPTIONS: &str = "options.json";
const METADATA: &str = "submission_metadata.json";

#[derive(Serialize, Deserialize)]
struct Options {
    compare: Compare,
}

/// Closes the grader's files to the other user that student code runs as, which may be all the isolation there is.
fn protect(root: &Path) -> Result<()> {
    #[cfg(unix)]
    for (name, mode) in
        [("source", 0o700), ("results", 0o700), ("submission", 0o700), (METADATA, 0o600), ("run_autograder", 0o700)]
    {
        let path = root.join(name);
        if path.exists() && Sandbox::can_change_user() {
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(mode))
                .with_context(|| format!("cannot protect {}", path.display()))?;
        }
    }
    let layers = Sandbox::probe()?.layers;
    let hides_files = [Layer::Namespaces, Layer::Landlock, Layer::User].into_iter().any(|layer| layers.has(layer));
    ensure!(hides_files, "this machine offers no way to keep student code out of the grader's files");
    Ok(())
}

fn load_assignment(root: &Path) -> Result<Assignment> {
    Assignment::load(&root.join("source").join(ASSIGNMENT).to_string_lossy())
}

fn record_of(root: &Path, assignment: &Assignment, submission: &Submission) -> Result<Record> {
    let options = fs::read(root.join("source").join(OPTIONS)).ok();
    let options = options.map(|bytes| serde_json::from_slice(&bytes)).transpose()?;
    let Options { compare } = options.unwrap_or(Options { compare: Compare::Exact });
    // One job at a time, to stay within the container's memory.
    let workers = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    workers.install(|| {
        with_grader(assignment, Settings { compare, ..Settings::default() }, |grader| grader.grade(submission))
    })
}

fn grade(root: &Path, history: &History) -> Result<(Results, RunEnd)> {
    let path = root.join("source").join(POLICY);
    let policy = Policy::parse(path.exists().then(|| Document::read(&path)).transpose()?.as_ref())?;
    let submitted = history.submitted();
    if let Some((last, notice)) = policy.over_limit(history.created_at, &submitted.earlier) {
        return Ok((history.standing(Some(last)).with_notice(&format!("Not graded: {notice}.")), RunEnd::Refused));
    }
    protect(root)?;
    let graded = record_of(root, &load_assignment(root)?, &Submission::open(&root.join("submission"))?)?;
    let mut record = Record { submitted, ..graded };
    let Some(earned) = record.score else { bail!(record.error.unwrap_or_default()) };
    let names = history.names();
    for remark in
        policy.apply(&mut record, &names.iter().map(String::as_str).collect::<Vec<_>>(), &Default::default())?
    {
        exit::say(remark);
    }
    Ok((Results::of(&record), RunEnd::Graded(earned)))
}

/// Writes `results/results.json`, whatever happens.
pub fn run(root: &Path) -> Result<()> {
    let history = History::read(&root.join(METADATA));
    let store = |mut results: Results, outcome| {
        results.extra_data = history.as_ref().ok().map(|history| history.carried(outcome));
        files::write(&root.join("results/results.json"), &results.to_json()?)
    };
    let store_failure = |cause: &str| {
        let standing = history.as_ref().map_or_else(|_| Results::default(), |history| history.standing(None));
        let notice = format!(
            "The grader failed, which is not your doing: {cause}. This is not a mark for this submission, and it does not count towards any limit. Tell your instructor."
        );
        store(standing.with_notice(&notice), RunEnd::Failed)
    };
    // In case this process is killed.
    store_failure("it was stopped before it finished")?;
    match history.as_ref().map_err(|cause| anyhow::anyhow!("{cause:#}")).and_then(|history| grade(root, history)) {
        Ok((results, outcome)) => store(results, outcome),
        Err(cause) => store_failure(&format!("{cause:#}")).and(Err(cause)),
    }
}
