use predicates::prelude::*;
use predicates::str::contains;

use crate::assert_exact;
use crate::replay::as_people_save;
use crate::support::samples::plant;
use crate::support::{SOLUTION, TestDir, lost_ids, section};

#[test]
fn the_solution_earns_full_marks_in_a_few_lines() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.write("pat/main.cpp", "this is not read");
    let checked = dir.referee(&["check", "pat"]).assert().success().stderr("");
    assert_exact!("check-passing", &checked.get_output().stdout);
}

#[test]
fn the_record_has_its_fixed_fields() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.edit("pat/Rook.cpp", "<= 1;", "== 1;");
    let mut record = dir.check(&["pat"]);
    for varying in ["submission_hash", "assignment_hash", "compiler", "sandbox", "referee"] {
        assert_ne!(record["provenance"][varying].take().as_str().unwrap(), "");
    }
    let wanted = |check: &serde_json::Value| check["kind"] == "build" || check["subject"] == "Rook::canCastle";
    record["checks"].as_array_mut().unwrap().retain(wanted);
    assert_exact!("check-record", format!("{record:#}").as_bytes());
}

#[test]
fn sources_are_graded_alike_however_they_were_saved() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    for bytes in as_people_save(&format!("{}// café\n", dir.read("pat/Pawn.cpp"))) {
        dir.write("pat/Pawn.cpp", bytes);
        dir.referee(&["check", "pat"]).assert().success();
    }
}

#[test]
fn a_file_name_in_the_wrong_case_costs_the_build_points_only() {
    let dir = TestDir::new();
    plant(&dir, "pat", &["rook-header-in-lower-case"]);
    let record = dir.check(&["pat"]);
    assert_eq!(lost_ids(&record), ["build/files"]);
    assert_eq!(section(&record, "correctness"), 75.0);
    assert_eq!(record["repairs"][0], "used rook.hpp as Rook.hpp");
}

#[test]
fn a_missing_or_broken_compiler_is_the_graders_failure_and_no_score() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    for compiler in ["no-such-compiler", "false"] {
        let hint = contains("install g++").and(contains(compiler));
        dir.referee(&["check", "pat"]).env("CXX", compiler).assert().code(3).stdout("").stderr(hint);
    }
}

#[test]
fn a_path_that_is_no_folder_is_bad_input() {
    let dir = TestDir::new();
    dir.write("Rook.cpp", "");
    dir.referee(&["check", "nowhere"]).assert().code(2).stderr(contains("cannot read nowhere"));
    dir.referee(&["check", "Rook.cpp"]).assert().code(2).stderr(contains("give the folder"));
}
