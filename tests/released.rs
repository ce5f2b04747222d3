//! What released binaries stored still works. Each wrote all of one folder of `fixtures/released`, which is never edited:
//! assignments by `init`, kits by `kit`, the ids of the checks that it gave, and a folder of marks by `grade`.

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

#[test]
fn an_assignment_of_format_1_and_its_kit_give_the_marks_that_they_gave() {
    crate::needs!("python3");
    let dir = TestDir::new();
    dir.copy("released/f3b81ed", ".");
    for (assignment, file, find, replace, score) in
        [("numbers", "numbers.c", "at = 1", "at = 2", 70.53), ("tally", "tally.py", "amount < 0", "amount <= 0", 88.44)]
    {
        let faulty = format!("faulty-{assignment}");
        dir.write(
            &format!("{faulty}/{file}"),
            dir.read(&format!("{assignment}/solution/{file}")).replace(find, replace),
        );
        for task in [assignment.to_owned(), format!("{assignment}-kit")] {
            assert_eq!(dir.check(&["-a", &task, &faulty])["score"], score, "{task}");
            assert_eq!(dir.check(&["-a", &task, &format!("{assignment}/solution")])["score"], 100.0, "{task}");
        }
    }
}

#[test]
fn released_marks_by_hand_outlast_a_regrade() {
    crate::needs!("python3");
    let dir = TestDir::new();
    dir.copy("released/f3b81ed", ".");
    dir.copy("released/f3b81ed/tally/solution", "class/avery");
    dir.write("class/blake/tally.py", dir.read("tally/solution/tally.py").replace("amount < 0", "amount <= 0"));
    dir.referee(&["grade", "-a", "tally", "class"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["avery graded 100", "blake graded 90.44"]);
    assert!(dir.read("grades/feedback/blake.txt").contains("Well explained"));
}

#[test]
fn released_marks_by_hand_move_into_the_log_whole_and_once() {
    let dir = TestDir::new();
    dir.copy("released/f3b81ed/marked", "grades");
    let released = ["gradebook.csv", "hand-marks.json"].map(|file| dir.read(&format!("grades/{file}")));
    let report = || {
        dir.referee(&["report", "grades"]).assert().success();
        dir.read("grades/decisions.jsonl")
    };
    let log = report();
    assert_eq!([dir.read("grades/gradebook.csv"), dir.read("grades/hand-marks.old.json")], released);
    assert!(["Comment: Tidy", "Comment: See me"].iter().all(|it| dir.read("grades/feedback/avery.txt").contains(it)));
    assert!(["casey,manual/design", "casey,total"].iter().all(|it| dir.read("grades/attention.csv").contains(it)));

    // A crash may leave both files.
    dir.write("grades/hand-marks.json", released[1].replace("\"total = 50 Agreed\": \"s50b9b27c\"", ""));
    assert_eq!(report(), log);
    dir.edit("grades/marks.csv", "7.5,-1", "9,none");
    assert!(report().starts_with(&log));
    assert_eq!(marks(&dir, "grades"), ["avery graded 109", "blake graded 104", "casey graded 50"]);
}
