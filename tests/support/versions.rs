//! Grades edits of a solution by the assignment that `init` derives from it.

use serde_json::Value;

use super::{TestDir, lost_ids};

/// An edit of the solution, and the checks that it loses.
pub type Version<'a> = (&'a str, &'a str, &'a [&'a str]);

/// Derives an assignment from `mine`, and grades each version of one of its files.
pub fn graded(dir: &TestDir, file: &str, options: &[&str], versions: &[Version<'_>]) -> Vec<Value> {
    dir.referee(&["init", "task", "--solution", "mine"]).args(options).assert().success();
    for (index, (find, replace, _)) in versions.iter().enumerate() {
        dir.write(&format!("class/{index}/{file}"), dir.read(&format!("mine/{file}")));
        dir.edit(&format!("class/{index}/{file}"), find, replace);
    }
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    let records: Vec<Value> = (0..versions.len()).map(|at| dir.json(&format!("grades/results/{at}.json"))).collect();
    for (record, (_, replace, lost)) in records.iter().zip(versions) {
        assert_eq!(lost_ids(record), *lost, "{replace}\n{record:#}");
    }
    records
}
