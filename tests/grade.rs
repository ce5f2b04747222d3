use predicates::str::contains;

use crate::assert_exact;
use crate::support::{CLASS, SOLUTION, TestDir};

#[test]
fn the_sample_class_is_graded() {
    let dir = TestDir::new();
    dir.copy(CLASS, "class");
    let graded = dir.referee(&["grade", "-j", "2", "class"]).assert().success().stderr("");
    assert_exact!("grade-summary", &graded.get_output().stdout);
    assert_exact!("grade-gradebook", dir.read("grades/gradebook.csv").as_bytes());
    for student in ["casey", "devon", "emery"] {
        let feedback = dir.read(&format!("grades/feedback/{student}.txt"));
        assert_exact!(format!("feedback-{student}"), feedback.as_bytes());
        dir.referee(&["check", &format!("class/{student}")]).assert().code(1).stdout(feedback);
    }
    assert_eq!(dir.json("grades/results/casey.json"), dir.check(&["class/casey"]));
}

#[test]
fn ids_stay_text_and_what_is_no_submission_is_passed_over() {
    let dir = TestDir::new();
    for id in ["007", "=1+1", "a,b"] {
        dir.copy(SOLUTION, &format!("class/{id}/project"));
    }
    dir.write("class/notes.txt", "");
    dir.write("class/.git/config", "");
    for _ in 0..2 {
        dir.referee(&["grade", "--out", "class/marks", "class"]).assert().success().stderr(contains("notes.txt"));
    }
    let gradebook = dir.read("class/marks/gradebook.csv");
    let ids: Vec<_> = gradebook.lines().skip(1).map(|row| row.split_once(",,graded,").unwrap().0).collect();
    assert_eq!(ids, ["007", "'=1+1", "\"a,b\""]);
}

#[test]
fn one_submission_is_not_a_class() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.referee(&["grade", "pat"]).assert().code(2).stderr(contains("referee check"));
}
