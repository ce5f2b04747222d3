use predicates::str::contains;

use crate::assert_exact;
use crate::support::{CLASS, Desk, SOLUTION};

#[test]
fn the_sample_class_is_graded() {
    let desk = Desk::new();
    desk.copy(CLASS, "class");
    let graded = desk.referee(&["grade", "-j", "2", "class"]).assert().success().stderr("");
    assert_exact!("grade-summary", &graded.get_output().stdout);
    assert_exact!("grade-gradebook", desk.read("grades/gradebook.csv").as_bytes());
    for student in ["casey", "devon", "emery"] {
        let feedback = desk.read(&format!("grades/feedback/{student}.txt"));
        assert_exact!(format!("feedback-{student}"), feedback.as_bytes());
        desk.referee(&["check", &format!("class/{student}")]).assert().code(1).stdout(feedback);
    }
    assert_eq!(desk.json("grades/results/casey.json"), desk.check(&["class/casey"]));
}

#[test]
fn ids_stay_text_and_what_is_no_submission_is_passed_over() {
    let desk = Desk::new();
    for id in ["007", "=1+1", "a,b"] {
        desk.copy(SOLUTION, &format!("class/{id}/project"));
    }
    desk.write("class/notes.txt", "");
    desk.write("class/.git/config", "");
    for _ in 0..2 {
        desk.referee(&["grade", "--out", "class/marks", "class"]).assert().success().stderr(contains("notes.txt"));
    }
    let gradebook = desk.read("class/marks/gradebook.csv");
    let ids: Vec<_> = gradebook.lines().skip(1).map(|row| row.split_once(",,graded,").unwrap().0).collect();
    assert_eq!(ids, ["007", "'=1+1", "\"a,b\""]);
}

#[test]
fn one_submission_is_not_a_class() {
    let desk = Desk::new();
    desk.copy(SOLUTION, "pat");
    desk.referee(&["grade", "pat"]).assert().code(2).stderr(contains("referee check"));
}
