//! What the released binary stored still works. It wrote everything in `fixtures/released`, which is never edited:
//! four assignments by `init`, the ids of the checks that it gave their solutions, and a folder of marks by `grade`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::course::marks;
use crate::support::{TestDir, charged, check, lost_ids};

const OVERRIDDEN: &str = "behaviour/RingQueue::contains";

fn released() -> TestDir {
    let dir = TestDir::new();
    dir.copy("released/9b0fc3f", ".");
    dir
}

fn grades_with_the_same_checks(assignment: &str) {
    let dir = released();
    let record = dir.check(&["-a", assignment, &format!("{assignment}/solution")]);
    let checks = record["checks"].as_array().unwrap();
    let ids: BTreeSet<_> = checks.iter().map(|check| check["id"].as_str().unwrap()).collect();
    let stored = dir.read(&format!("checks/{assignment}.txt"));
    let released_ids: BTreeSet<_> = stored.lines().collect();
    let changed: Vec<_> = ids.symmetric_difference(&released_ids).collect();
    assert!(changed.is_empty(), "{assignment}: only one release has {changed:?}");
    assert_eq!(lost_ids(&record), [""; 0], "{assignment}");
    assert_eq!(record["max_score"], 100.0, "{assignment}");
    assert_eq!(record["score"], 100.0, "{assignment}");
}

#[test]
fn a_released_assignment_of_one_class_or_of_scripts_still_grades() {
    grades_with_the_same_checks("queue");
    grades_with_the_same_checks("calculator");
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_a_released_assignment_of_several_classes_still_grades() {
    grades_with_the_same_checks("accounts");
    grades_with_the_same_checks("shapes");
}

fn assert_has_the_override(casey: &Value) {
    assert_eq!(check(casey, OVERRIDDEN)["score"], 6.0);
    assert_eq!(check(casey, OVERRIDDEN)["overridden"]["reason"], "The handout was unclear");
    assert_eq!(casey["student"]["name"], "Casey Example");
}

#[test]
fn a_released_folder_of_marks_is_reported_whole() {
    let dir = released();
    dir.referee(&["report", "--out", "again", "grades"]).assert().success();
    assert_eq!(marks(&dir, "again"), marks(&dir, "grades"));
    for student in ["avery", "blake", "casey"] {
        let [stored, written] = ["grades", "again"].map(|folder| dir.json(&format!("{folder}/results/{student}.json")));
        for (field, value) in stored.as_object().unwrap() {
            assert_eq!(&written[field], value, "{field} of {student}");
        }
    }
    assert_has_the_override(&dir.json("again/results/casey.json"));
    assert!(dir.read("again/feedback/casey.txt").contains("The handout was unclear"));
}

#[test]
fn a_released_folder_of_marks_is_regraded_with_its_roster_and_its_override() {
    let dir = released();
    dir.copy("submissions/queue", "class");
    dir.copy("released/9b0fc3f/queue/solution", "class/blake");
    dir.referee(&["grade", "-a", "queue", "class"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["avery graded 100", "blake graded 100", "casey graded 92.09", "devon missing"]);
    let casey = dir.json("grades/results/casey.json");
    assert_eq!(charged(&casey), ["RingQueue::contains"]);
    assert_has_the_override(&casey);
}
