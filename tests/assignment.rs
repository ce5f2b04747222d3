//! The assignment is data.

use predicates::str::contains;

use crate::support::samples::plant;
use crate::support::{SOLUTION, TestDir, lost_ids};

const MANIFEST: &str = "mine/assignment.toml";

#[test]
#[ignore = "exhaustive"]
fn deleting_a_ruling_tightens_it() {
    let dir = TestDir::new();
    dir.copy("assignments/kings-gambit", "mine");
    let names =
        ["space-inside-the-square", "promotion-needs-a-column", "castle-count-by-value", "board-length-constexpr"];
    plant(&dir, "pat", &names);
    assert_eq!(lost_ids(&dir.check(&["-a", "mine", "pat"])), [""; 0]);
    dir.write(MANIFEST, dir.read(MANIFEST).split("[[ruling]]").next().unwrap());
    let lost = [
        "interface/ChessPiece::BOARD_LENGTH/const",
        "interface/Rook::Rook/parameter-5",
        "behaviour/ChessPiece::display",
        "behaviour/Pawn::canPromote",
    ];
    assert_eq!(lost_ids(&dir.check(&["-a", "mine", "pat"])), lost);
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (find, replace, cause) in [
        ("partial_credit = 0.75", "partial_credt = 0.75", "unknown field `partial_credt`"),
        ("getter = \"getRow\"", "getter = \"getRwo\"", "did you mean `getRow`?"),
        ("values = \"count\"", "values = \"counts\"", "did you mean `count`?"),
        ("header = \"Pawn.hpp\"", "header = \"../Pawn.hpp\"", "not a plain file name"),
        ("states = [3, 1, 0, 7]", "states = [3, \"x\"]", "expected an integer"),
        ("points = 8", "points = -8", "points must be from 0"),
        ("format = 1", "format = 3", "upgrade referee"),
    ] {
        let dir = TestDir::new();
        dir.copy("assignments/kings-gambit", "mine");
        dir.copy(SOLUTION, "pat");
        let line = dir.read(MANIFEST).lines().position(|line| line.contains(find)).unwrap() + 1;
        dir.edit(MANIFEST, find, replace);
        let refused = dir.referee(&["check", "-a", "mine", "pat"]).assert().code(2);
        refused.stderr(contains(format!("{MANIFEST}:{line}: "))).stderr(contains(cause));
    }
}

#[test]
fn an_unknown_assignment_gets_a_suggestion() {
    let dir = TestDir::new();
    dir.referee(&["check", "-a", "kings_gambit", "."])
        .assert()
        .code(2)
        .stderr(contains("did you mean `kings-gambit`?"));
}
