//! Programs that must print what the instructor's does.

use predicates::str::contains;

use crate::support::{TestDir, check, lost_ids};

/// Writes an assignment `task`, whose solution is one file and whose one script is `input`.
pub fn assignment(dir: &TestDir, build: &str, file: &str, solution: &str, input: &str) {
    let script = "[[script]]\nfile = \"a.txt\"\npoints = 9";
    let manifest = format!("format = 1\nname = \"task\"\nkind = \"scripts\"\n[build]\npoints = 1\n{build}\n{script}\n");
    dir.write("task/assignment.toml", manifest);
    dir.write(&format!("task/solution/{file}"), solution);
    dir.write("task/scripts/a.txt", input);
}

#[test]
fn bytes_that_are_not_utf8_are_compared_and_shown() {
    let dir = TestDir::new();
    let program = |byte| format!("read line; printf 'char \\{byte}\\n'");
    assignment(&dir, "", "run.sh", &program("340"), "go\n");
    dir.write("pat/run.sh", program("377"));
    for compare in ["exact", "essentials"] {
        assert_eq!(dir.check(&["-a", "task", "--compare", compare, "task/solution"])["score"], 10.0);
        let record = dir.check(&["-a", "task", "--compare", compare, "pat"]);
        let shown = |side: &str| check(&record, "scenario/a")[side].as_str().unwrap().to_owned();
        assert!(shown("expected").starts_with(r"char \xe0") && shown("actual").starts_with(r"char \xff"), "{record:#}");
    }
}

#[test]
fn essentials_forgive_spacing_but_not_other_numbers() {
    let dir = TestDir::new();
    assignment(&dir, "", "run.sh", "read line; echo 'Result: 12 3'", "135 11\n");
    for (printed, score) in [("RESULT:12   3", 10.0), ("Result: 1 23", 1.0), ("Result: 123", 1.0)] {
        dir.write("pat/run.sh", format!("read line; echo '{printed}'"));
        assert_eq!(dir.check(&["-a", "task", "--compare", "essentials", "pat"])["score"], score, "{printed}");
    }
}

#[test]
fn what_is_printed_after_a_second_end_of_input_is_compared() {
    let dir = TestDir::new();
    assignment(&dir, "", "run.sh", "cat; cat; echo right", "a\n");
    dir.write("pat/run.sh", "cat; cat; echo wrong");
    dir.write("sam/run.sh", "cat; echo right");
    dir.write("kim/run.sh", "cat; echo right; while :; do read line; done");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "pat"])), ["scenario/a"]);
    assert_eq!(dir.check(&["-a", "task", "sam"])["score"], 10.0);
    assert!(check(&dir.check(&["-a", "task", "kim"]), "scenario/a")["message"].to_string().contains("goes on reading"));
}

#[test]
fn a_solution_that_does_not_build_start_or_finish_is_an_error() {
    crate::needs!("python3");
    for (build, file, solution, cause) in [
        ("", "main.c", "int main(void) { return missing; }", "cannot be used: main.c:1"),
        ("command = \"false\"\nrun = \"cat\"", "main.c", "", "cannot be used: does not build"),
        ("run = \"./absent\"", "main.c", "", "could not be started (status 127)"),
        ("run = \"./main.c\"", "main.c", "", "could not be started (status 126)"),
        ("run = \"python3 mian.py\"", "main.py", "", "status 2 before it read a line"),
        ("", "run.sh", "read line; ./absent", "could not be started"),
        ("", "main.py", "if True:\nprint(input())", "IndentationError"),
        ("", "main.py", "input()\ninput()", "EOFError"),
        ("", "run.sh", "read line; kill -SEGV 0", "crashed"),
        ("", "run.sh", "while :; do read line; done", "goes on reading"),
    ] {
        let dir = TestDir::new();
        assignment(&dir, build, file, solution, "a\n");
        dir.referee(&["check", "-a", "task", "task/solution"]).assert().code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn a_solution_may_answer_a_line_with_a_failing_status() {
    let dir = TestDir::new();
    assignment(&dir, "", "run.sh", "read line; echo refused; exit 1", "a\n");
    assert_eq!(dir.check(&["-a", "task", "task/solution"])["score"], 10.0);
}
