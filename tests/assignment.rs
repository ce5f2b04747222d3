//! The assignment is data.

use predicates::str::contains;

use crate::support::samples::plant;
use crate::support::{Desk, SOLUTION, lost_ids};

const MANIFEST: &str = "mine/assignment.toml";

#[test]
fn deleting_a_ruling_tightens_it() {
    let desk = Desk::new();
    desk.copy("assignments/kings-gambit", "mine");
    let names =
        ["space-inside-the-square", "promotion-needs-a-column", "castle-count-by-value", "board-length-constexpr"];
    plant(&desk, "pat", &names);
    assert_eq!(lost_ids(&desk.check(&["-a", "mine", "pat"])), [""; 0]);
    desk.write(MANIFEST, desk.read(MANIFEST).split("[[ruling]]").next().unwrap());
    let lost = [
        "interface/ChessPiece::BOARD_LENGTH/const",
        "interface/Rook::Rook/parameter-5",
        "behaviour/ChessPiece::display",
        "behaviour/Pawn::canPromote",
    ];
    assert_eq!(lost_ids(&desk.check(&["-a", "mine", "pat"])), lost);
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
        ("format = 1", "format = 2", "upgrade referee"),
    ] {
        let desk = Desk::new();
        desk.copy("assignments/kings-gambit", "mine");
        desk.copy(SOLUTION, "pat");
        let line = desk.read(MANIFEST).lines().position(|line| line.contains(find)).unwrap() + 1;
        desk.edit(MANIFEST, find, replace);
        let refused = desk.referee(&["check", "-a", "mine", "pat"]).assert().code(2);
        refused.stderr(contains(format!("{MANIFEST}:{line}: "))).stderr(contains(cause));
    }
}

#[test]
fn an_unknown_assignment_gets_a_suggestion() {
    let desk = Desk::new();
    desk.referee(&["check", "-a", "kings_gambit", "."])
        .assert()
        .code(2)
        .stderr(contains("did you mean `kings-gambit`?"));
}
