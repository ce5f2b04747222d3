//! What several faults cost, and how a fault is put into words.

use std::thread;

use crate::assert_exact;
use crate::support::samples::plant;
use crate::support::{SOLUTION, TestDir, charged, check, lost_ids, section};

#[test]
#[ignore = "exhaustive"]
fn unrelated_faults_cost_the_sum_of_each() {
    let dir = TestDir::new();
    let cost = |names: &[&str]| {
        let folder = names.join("+");
        plant(&dir, &folder, names);
        80.0 - section(&dir.check(&[&folder]), "correctness")
    };
    for (pair, shared) in [
        (["get-row-forgets-return", "castle-falls-off-its-end"], 0.0),
        (["invalid-row-throws", "invalid-column-exits"], 0.0),
        (["typo-in-piece-constructor", "promote-divides-by-zero"], 0.0),
        (["missing-brace-after-if", "typo-in-can-castle"], 5.0),
    ] {
        let together = cost(&pair);
        let apart = cost(&pair[..1]) + cost(&pair[1..]) - shared;
        assert!((together - apart).abs() < 0.5, "{pair:?}: {together} together, {apart} apart");
    }
}

#[test]
#[ignore = "exhaustive"]
fn several_build_errors_cost_only_their_members() {
    let dir = TestDir::new();
    let faults =
        ["forgot-include-iostream", "missing-semicolon-after-rook-class", "typo-in-set-row", "forgot-class-on-toggle"];
    plant(&dir, "pat", &faults);
    assert_eq!(charged(&dir.check(&["pat"])), ["ChessPiece::setRow", "Pawn::toggleDoubleJump"]);
}

#[test]
fn a_member_that_is_mostly_right_keeps_points_and_a_constant_answer_earns_none() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.edit("pat/Rook.cpp", "<= 1;", "== 1;");
    dir.edit("pat/Pawn.cpp", "getRow() == (isMovingUp() ? BOARD_LENGTH - 1 : 0)", "false");
    let record = dir.check(&["pat"]);
    assert!((4.0..=6.0).contains(&check(&record, "behaviour/Rook::canCastle")["score"].as_f64().unwrap()));
    assert_eq!(check(&record, "behaviour/Pawn::canPromote")["score"], 0.0);
}

#[test]
fn an_unset_local_does_not_pass_by_luck() {
    let dir = TestDir::new();
    for (name, body) in [("lucky-if-false", "if (far) done = true;"), ("lucky-if-true", "if (!far) done = false;")] {
        dir.copy(SOLUTION, name);
        let test = "getRow() == (isMovingUp() ? BOARD_LENGTH - 1 : 0);";
        dir.edit(
            &format!("{name}/Pawn.cpp"),
            &format!("return {test}"),
            &format!("bool done, far = {test} {body} return done;"),
        );
        let record = dir.check(&[name]);
        assert_eq!(charged(&record), ["Pawn::canPromote"]);
        assert!(
            check(&record, "behaviour/Pawn::canPromote")["message"]
                .as_str()
                .unwrap()
                .contains("`done` starts uninitialised")
        );
    }
}

#[test]
fn a_field_stored_in_another_form_is_judged_by_its_getter() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    dir.edit("pat/Rook.cpp", "(castleMoves < 0 ? 0 : castleMoves)", "(castleMoves)");
    dir.edit("pat/Rook.cpp", "return castle_moves_left_;", "return castle_moves_left_ < 0 ? 0 : castle_moves_left_;");
    assert_eq!(lost_ids(&dir.check(&["pat"])), [""; 0]);
}

#[test]
fn what_was_printed_is_shown_though_a_callee_was_substituted() {
    let dir = TestDir::new();
    plant(&dir, "pat", &["get-row-never-defined"]);
    let fault = r#"if (getRow() == 3) { std::cout << "third row"; return; }"#;
    dir.edit("pat/ChessPiece.cpp", "display() const {", &format!("display() const {{\n{fault}"));
    let record = dir.check(&["pat"]);
    assert_eq!(check(&record, "behaviour/ChessPiece::display")["actual"], "third row∎");
}

#[test]
fn feedback_names_each_kind_of_fault_within_80_columns() {
    let dir = TestDir::new();
    let faults =
        ["default-pawn-flag-uninitialised", "invalid-column-exits", "castle-falls-off-its-end", "display-capitalised"];
    plant(&dir, "pat", &faults);
    dir.edit("pat/ChessPiece.cpp", "not on the board\"", "not on the board \"");
    let plain = dir.referee(&["check", "pat"]).assert().code(1).get_output().stdout.clone();
    let text = String::from_utf8(plain.clone()).unwrap();
    assert!(text.lines().all(|line| line.chars().count() <= 80));
    assert_exact!("feedback-mixed", &plain);
    let coloured = dir.referee(&["check", "pat"]).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    assert!(coloured.contains(&0x1b));
    assert_eq!(anstream::adapter::strip_bytes(&coloured).into_vec(), plain);
}

#[test]
#[ignore = "exhaustive"]
fn twenty_runs_under_load_give_identical_checks() {
    let dir = TestDir::new();
    plant(&dir, "class/0", &["pawn-passes-unconstructed-members", "castle-reads-null-pointer"]);
    // Another comment in each copy keeps its record out of the cache; the objects that it does not touch are shared.
    for copy in 1..20 {
        plant(&dir, &format!("class/{copy}"), &["pawn-passes-unconstructed-members", "castle-reads-null-pointer"]);
        dir.write(&format!("class/{copy}/Rook.cpp"), dir.read("class/0/Rook.cpp") + &format!("// {copy}\n"));
    }
    let jobs = (thread::available_parallelism().unwrap().get() * 5).to_string();
    dir.referee(&["grade", "-j", &jobs, "class"]).assert().success();
    let first = dir.json("grades/results/0.json");
    assert_eq!(charged(&first), ["Pawn::Pawn", "Rook::canCastle"]);
    for copy in 1..20 {
        assert_eq!(dir.json(&format!("grades/results/{copy}.json"))["checks"], first["checks"]);
    }
}
