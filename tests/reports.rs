//! The pages, JUnit, and hidden checks.

use std::process::Command;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{SOLUTION, TestDir};

const MARKUP: &str = "<img src=x onerror=document.title='owned'>";

fn graded_class() -> TestDir {
    let dir = course::dir();
    for (id, program) in [("ann", RIGHT), ("bo", NO_UNDO), ("cy", "exit"), (&format!("\u{1b}[31m{MARKUP}"), NO_UNDO)] {
        dir.write(&format!("class/{id}/main.sh"), program);
    }
    dir.grade(&["class"]).success().stdout(contains("\u{1b}").not());
    dir
}

#[test]
fn students_text_stays_text_and_a_page_tells_of_no_classmate() {
    crate::needs!("python3");
    let dir = graded_class();
    for file in ["index.html", "junit.xml", "feedback/bo.html"] {
        let text = dir.read(&format!("grades/{file}"));
        assert!(
            ["<img", "<b>invalid", "\u{1b}", "http"]
                .iter()
                .all(|danger| !text.replace("http-equiv", "").contains(danger)),
            "{file}"
        );
    }
    let page = dir.read("grades/feedback/bo.html");
    let junit = dir.read("grades/junit.xml");
    assert!(page.contains("&lt;b&gt;invalid") && !page.contains("ann") && !page.contains("onerror"));
    assert_eq!((junit.matches("<testsuite ").count(), junit.matches("<failure").count()), (4, 6));
    let parse = "import sys, xml.dom.minidom as dom; dom.parse(sys.argv[1])";
    assert!(Command::new("python3").args(["-c", parse]).arg(dir.path("grades/junit.xml")).status().unwrap().success());
}

#[test]
fn a_finding_stands_beside_its_source_line() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.edit("pat/Rook.cpp", "<= 1;", "<= one;");
    dir.referee(&["check", "--format", "html", "pat"]).assert().code(1).stdout(contains("&lt;= one;"));
}

#[test]
fn hidden_checks_count_but_appear_in_nothing_that_a_student_sees() {
    let dir = course::dir();
    dir.edit("quick/assignment.toml", "kind =", "hidden = [\"scenario/undo\"]\nkind =");
    dir.write("class/a/main.sh", RIGHT);
    dir.write("class/b/main.sh", NO_UNDO);
    dir.grade(&["class"]).success();
    assert_eq!(marks(&dir, "grades"), ["a graded 100", "b graded 70"]);
    assert!(dir.read("grades/index.html").contains("a move is undone"));
    for format in ["text", "json", "junit", "html"] {
        let shown =
            |id| dir.referee(&["check", "-a", "quick", "--format", format, &format!("class/{id}")]).output().unwrap();
        let text = String::from_utf8(shown("b").stdout).unwrap();
        assert!(!text.contains("undo") && (text.contains("partial result") || text.contains("\"withheld\"")), "{text}");
        assert_eq!(shown("a").status, shown("b").status);
    }
    assert_eq!(dir.read("grades/feedback/a.txt")[1..], dir.read("grades/feedback/b.txt")[1..]);
    assert!(!dir.read("grades/feedback/b.html").contains("undo"));

    dir.edit("quick/assignment.toml", "scenario/undo", "scenario/udno");
    dir.grade(&["class"]).code(2).stderr(contains("did you mean `scenario/undo`?"));
}
