//! A folder of results keeps its marks, and is never taken for more than it is.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::thread;
use std::time::Duration;

use predicates::str::contains;

use crate::support::course::{self, RIGHT, marks};
use crate::support::{CLASS, binary};

#[test]
fn another_assignment_is_not_written_over_stored_marks() {
    let dir = course::dir();
    dir.write("class/pat/main.sh", RIGHT);
    dir.write("policy.toml", "[[override]]\nstudent = \"pat\"\nscore = 50");
    dir.grade(&["--policy", "policy.toml", "class"]).success();
    let stored = || ["class.json", "gradebook.csv", "results/pat.json"].map(|file| dir.read(&format!("grades/{file}")));
    let before = stored();
    dir.copy("results/schema-1", "other");
    let refusal = "grades holds the marks of first-moves";
    for command in [&["grade", "-a", "san-chess", "class"][..], &["report", "other"]] {
        dir.referee(command).assert().code(2).stderr(contains(refusal));
        assert_eq!(stored(), before);
    }
    fs::remove_file(dir.path("grades/class.json")).unwrap();
    dir.referee(&["grade", "-a", "san-chess", "class"]).assert().code(2).stderr(contains(refusal));
}

#[test]
fn a_class_with_none_of_the_graded_files_is_refused_with_the_assignment_that_fits() {
    let dir = course::dir();
    dir.copy("submissions/san-chess", "programs");
    dir.referee(&["grade", "programs"])
        .assert()
        .code(2)
        .stderr(contains("nobody handed in any file that kings-gambit grades"))
        .stderr(contains("-a san-chess"));

    dir.copy(CLASS, "classes");
    dir.grade(&["--out", "zeros", "classes"]).success().stderr(contains("the names of the files fit -a kings-gambit"));
    assert!(!dir.path("grades").exists());
}

#[test]
fn report_refuses_a_folder_whose_grading_was_interrupted() {
    let dir = course::dir();
    dir.write("roster.csv", "id\na\nb\nc\n");
    dir.write("class/a/main.sh", RIGHT);
    // First into a new folder, and then into one that has a finished run without `c`.
    for slow in ["b", "c"] {
        dir.write(&format!("class/{slow}/main.sh"), "while :; do :; done");
        let mut grade = dir.process(binary(), &["grade", "-a", "quick", "-j1", "class"]).spawn().unwrap();
        while !dir.path("grades/unfinished.txt").exists() && grade.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(5));
        }
        grade.kill().unwrap();
        assert!(grade.wait().unwrap().signal().is_some());
        dir.referee(&["report", "--roster", "roster.csv", "grades"]).assert().code(2).stderr(contains("interrupted"));
        dir.write(&format!("class/{slow}/main.sh"), RIGHT);
        dir.grade(&["class"]).success();
    }
    dir.referee(&["report", "--roster", "roster.csv", "grades"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["a graded 100", "b graded 100", "c graded 100"]);

    // The first release left no mark, only a folder without its manifest.
    fs::remove_file(dir.path("grades/class.json")).unwrap();
    dir.referee(&["report", "grades"]).assert().code(2).stderr(contains("interrupted"));
}
