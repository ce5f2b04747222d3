//! What explains a mark on a derived assignment: counterexamples that replay, the reasons, and what is left unsure.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{TestDir, charged, check};

/// A dir with the assignment in `task`, and its solution in `pat`.
fn derived() -> TestDir {
    let dir = TestDir::new();
    dir.copy("blame/list", "pat");
    dir.referee(&["init", "task", "--solution", "pat"]).assert().success();
    dir
}

#[test]
fn a_counterexample_replays_on_the_solution_and_the_reasons_are_shown_on_request() {
    let dir = derived();
    dir.edit("pat/Scores.cpp", "return -1;", "return 0;");
    let record = dir.check(&["-a", "task", "pat"]);
    assert_eq!(charged(&record), ["Scores::find"]);
    let finding = check(&record, "behaviour/Scores::find");
    assert_eq!((finding["expected"].as_str(), finding["actual"].as_str()), (Some("-1"), Some("0")));
    dir.write("a.calls", finding["counterexample"].as_str().unwrap());
    let transcript = "> Scores a(1);\n> a.find(1);\n= -1\n";
    dir.referee(&["replay", "-a", "task", "a.calls"]).assert().success().stdout(transcript);

    let reason = || contains("Just before Scores::find, these were right");
    dir.referee(&["check", "-a", "task", "pat", "-v"]).assert().code(1).stdout(reason());
    dir.referee(&["check", "-a", "task", "pat"]).assert().code(1).stdout(reason().not());

    dir.write("b.calls", "Scores a;\na.shuffle();\n");
    dir.referee(&["replay", "-a", "task", "b.calls"])
        .assert()
        .code(2)
        .stderr(contains("b.calls:2: there is no member"));
}

#[test]
fn a_fault_that_either_of_two_members_may_hold_is_charged_once_and_names_both() {
    let dir = TestDir::new();
    let header = |field: &str, store: &str, fetch: &str| {
        let members = format!("void store(int n) {{ {store}; }}\nint fetch() const {{ return {fetch}; }}");
        format!("#pragma once\nclass Cell {{\npublic:\n{members}\nprivate:\n{field};\n}};\n")
    };
    dir.write("mine/Cell.hpp", header("int held = 0", "held = n", "held"));
    dir.write("pat/Cell.hpp", header("long tripled = 0", "tripled = 2L * n", "tripled / 3"));
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let record = dir.check(&["-a", "task", "pat"]);
    let [payer] = charged(&record)[..] else { panic!("{record:#}") };
    let finding = check(&record, &format!("behaviour/{payer}"));
    let mut suspects: Vec<_> = finding["suspects"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    suspects.sort_unstable();
    assert_eq!(suspects, ["Cell::fetch", "Cell::store"]);
    assert!(finding["message"].as_str().unwrap().contains("This is not certain"));
}
