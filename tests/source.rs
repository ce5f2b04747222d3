//! Documentation and style.

use crate::support::samples::plant;
use crate::support::{SOLUTION, TestDir, check, losses, section};

const PROMOTE: &str = "    return getRow() == (isMovingUp() ? BOARD_LENGTH - 1 : 0);";
const PROMOTE_RETURN: &str = "@return True on row 7 moving up, and on row 0 moving down.";

#[test]
fn each_rule_names_its_file_and_line_and_costs_its_share() {
    let dir = TestDir::new();
    let long_body = format!("    int total = 0;\n{}    (void)total;\n{PROMOTE}", "    total += 1;\n".repeat(50));
    let with = |code: &str| format!("{code}\n{PROMOTE}");
    let edits = [
        ("documentation/preambles", "Pawn.cpp", "2026-12-25", String::new(), 1, 3.33),
        ("documentation/declarations", "Pawn.hpp", PROMOTE_RETURN, "@return".to_owned(), 44, 3.8),
        ("documentation/definitions", "Pawn.cpp", " * @param row The row, from 0 to 7.", " *".to_owned(), 21, 3.8),
        (
            "documentation/inline-comments",
            "Pawn.cpp",
            PROMOTE,
            with("while (getRow() > 7) { return \"// no\"; }"),
            42,
            2.25,
        ),
        ("style/using-namespace", "Pawn.cpp", PROMOTE, with("using  namespace\nstd;"), 43, 0.0),
        (
            "style/included-source",
            "Pawn.cpp",
            "#include \"Pawn.hpp\"",
            "#include \"Pawn.hpp\"\n#include \"Rook.cpp\"".to_owned(),
            9,
            0.0,
        ),
        ("style/include-guards", "Pawn.hpp", "#define PAWN_HPP", "#define PAWN_H".to_owned(), 1, 0.0),
        ("style/main", "Pawn.cpp", PROMOTE, format!("{PROMOTE} }}\nint main() {{"), 44, 0.0),
        ("style/warnings", "Pawn.cpp", PROMOTE, with("int unused = 0;"), 43, 0.0),
        ("style/names", "Pawn.cpp", PROMOTE, with("int q = 0; (void)q;"), 43, 0.75),
        ("style/names", "Pawn.cpp", PROMOTE, with("int farRow = 0, last_row = farRow; (void)last_row;"), 43, 0.75),
        (
            "style/names",
            "Pawn.cpp",
            PROMOTE,
            with("do { int foo = 0, k = foo; (void)k; } while (0); // Once."),
            43,
            0.75,
        ),
        ("style/function-length", "Pawn.cpp", PROMOTE, long_body, 42, 0.0),
    ];
    for (index, (_, file, find, replace, ..)) in edits.iter().enumerate() {
        dir.copy(SOLUTION, &format!("class/{index}"));
        dir.edit(&format!("class/{index}/{file}"), find, replace);
    }
    dir.referee(&["grade", "class"]).assert().success();
    for (index, (id, file, _, _, line, score)) in edits.into_iter().enumerate() {
        let record = dir.json(&format!("grades/results/{index}.json"));
        let reviewed: Vec<_> = losses(&record).into_iter().filter(|check| check["section"] != "correctness").collect();
        let [only] = reviewed[..] else { panic!("{id}: {reviewed:#?}") };
        assert_eq!((&only["id"], &only["score"]), (&id.into(), &score.into()));
        assert_eq!(
            (&only["locations"][0]["file"], &only["locations"][0]["line"]),
            (&file.into(), &line.into()),
            "{id}"
        );
    }
}

#[test]
fn files_that_do_not_compile_are_still_reviewed() {
    let dir = TestDir::new();
    plant(&dir, "pat", &["missing-brace-after-if", "missing-semicolon-after-declaration"]);
    dir.edit("pat/ChessPiece.cpp", " * @return The column, or -1.\n", "");
    let record = dir.check(&["pat"]);
    assert_eq!((section(&record, "documentation"), section(&record, "style")), (14.8, 5.0));
    assert_eq!(
        check(&record, "documentation/definitions")["locations"][0]["detail"],
        "getColumn has a comment that lacks @return"
    );
}

#[test]
fn pre_and_post_are_a_note_unless_the_assignment_asks_for_them() {
    let dir = TestDir::new();
    dir.copy("assignments/kings-gambit", "strict");
    dir.edit("strict/assignment.toml", "require_all_tags = false", "require_all_tags = true");
    assert!(dir.check(&["strict/solution"])["notes"][0].as_str().unwrap().contains("@pre"));
    assert_eq!(section(&dir.check(&["-a", "strict", "strict/solution"]), "documentation"), 7.0);
}
