//! The fast build may change no verdict.

use std::os::unix::fs::PermissionsExt;

use crate::support::{CLASS, Desk, SOLUTION, lost_ids};

const ROOK: &str = "#include \"Rook.hpp\"\n";
const PIECE: &str = "#include \"ChessPiece.hpp\"\n";
const COUNT: &str = "return castle_moves_left_;";

/// Each is a name, the check that the course's own build fails, if any, and edits: a file, text in it, and its replacement.
type Trap = (&'static str, Option<&'static str>, &'static [(&'static str, &'static str, &'static str)]);
const BUILD: Option<&str> = Some("build/files");
const TRAPS: [Trap; 13] = [
    (
        "warning-that-inlining-hides",
        Some("style/warnings"),
        &[(
            "Rook.cpp",
            COUNT,
            "const Rook* none = nullptr; return getRow() > 9 ? none->getRow() : castle_moves_left_;",
        )],
    ),
    ("include-from-another-file", BUILD, &[("Rook.cpp", COUNT, "std::cout.flush(); return castle_moves_left_;")]),
    (
        "include-from-the-precompiled-header",
        BUILD,
        &[("Rook.cpp", COUNT, "return std::clamp(castle_moves_left_, 0, 9999);")],
    ),
    ("class-from-another-file", BUILD, &[("Rook.cpp", COUNT, "(void)sizeof(Pawn); return castle_moves_left_;")]),
    (
        "macro",
        BUILD,
        &[("ChessPiece.cpp", PIECE, "#include \"ChessPiece.hpp\"\n#define NONE 0\n"), ("Rook.cpp", "<= 0", "<= NONE")],
    ),
    (
        "using",
        BUILD,
        &[
            ("ChessPiece.cpp", "#include <iostream>\n", "#include <iostream>\nusing namespace std;\n"),
            ("Rook.cpp", COUNT, "string unused; return castle_moves_left_;"),
        ],
    ),
    (
        "helper-from-another-file",
        BUILD,
        &[
            ("Pawn.cpp", "bool Pawn::canPromote", "int noMoves() { return 0; }\nbool Pawn::canPromote"),
            ("Rook.cpp", "<= 0", "<= noMoves()"),
        ],
    ),
    (
        "one-helper-name-twice",
        None,
        &[
            ("Pawn.cpp", "Pawn::Pawn() ", "static int theEdge(int side) { return side; }\nPawn::Pawn() "),
            ("Pawn.cpp", ": 0);", ": theEdge(0));"),
            ("Rook.cpp", ROOK, "#include \"Rook.hpp\"\nstatic int theEdge(long side) { return side + 1; }\n"),
            ("Rook.cpp", "<= 1;", "<= theEdge(0);"),
        ],
    ),
    ("defined-in-a-header", BUILD, &[("ChessPiece.hpp", "};", "};\nint noMoves() { return 0; }")]),
    ("inline-in-a-source", BUILD, &[("ChessPiece.cpp", "int ChessPiece::getRow", "inline int ChessPiece::getRow")]),
    (
        "constant-bound-across-files",
        BUILD,
        &[("Pawn.cpp", "double_jumpable_ = !", "if (getRow() > 9) setRow(BOARD_LENGTH);\n    double_jumpable_ = !")],
    ),
    ("constant-that-only-the-optimiser-removes", None, &[("Rook.cpp", "<= 1;", "<= std::min(1, BOARD_LENGTH);")]),
    (
        "warning-from-the-optimiser",
        Some("style/warnings"),
        &[(
            "Rook.cpp",
            COUNT,
            "int moves; if (getRow() > -9) moves = castle_moves_left_ + getColumn() * 0; if (getColumn() > -9) return moves; return 0;",
        )],
    ),
];

#[test]
fn each_trap_and_each_sample_gets_the_same_checks_from_both_builds() {
    let desk = Desk::new();
    desk.copy(CLASS, "class");
    for (name, _, edits) in TRAPS {
        desk.copy(SOLUTION, &format!("class/{name}"));
        edits.iter().for_each(|(file, find, replace)| desk.edit(&format!("class/{name}/{file}"), find, replace));
    }
    desk.referee(&["grade", "--out", "fast", "class"]).assert().success();
    desk.referee(&["grade", "--plain-build", "--out", "plain", "class"]).assert().success();
    let record = |build: &str, name: &str| desk.json(&format!("{build}/results/{name}.json"));
    for name in TRAPS.map(|(name, ..)| name).into_iter().chain(["avery", "blake", "casey", "devon", "emery"]) {
        assert_eq!(record("fast", name)["checks"], record("plain", name)["checks"], "{name}");
    }
    for (name, failing, _) in TRAPS {
        let fast = record("fast", name);
        let lost = lost_ids(&fast);
        assert!(
            failing.map_or(lost.iter().all(|id| id.starts_with("doc") || id.starts_with("style")), |id| lost
                .contains(&id)),
            "{name}: {lost:?}"
        );
    }
}

#[test]
fn the_samples_that_build_never_need_the_plain_build_and_a_warm_cache_follows_the_tools() {
    let desk = Desk::new();
    desk.copy(CLASS, "class");
    let compiler =
        desk.write("bin/fast++", "#!/bin/sh\ncase \"$*\" in *Pawn.cpp*) kill -9 $$;; esac\nexec g++ \"$@\"\n");
    std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    for (student, code) in [("avery", 0), ("blake", 0), ("casey", 1), ("emery", 1)] {
        desk.referee(&["check", &format!("class/{student}")]).env("CXX", &compiler).assert().code(code);
    }
    desk.referee(&["check", "--plain-build", "class/avery"]).env("CXX", &compiler).assert().code(3);

    desk.referee(&["init", "mine", "--from", "kings-gambit"]).assert().success();
    desk.referee(&["check", "-a", "mine", "class/avery"]).assert().success();
    desk.edit("mine/assignment.toml", "\"-Wall\"", "\"-Wall\", \"-Wpadded\"");
    assert_eq!(lost_ids(&desk.check(&["-a", "mine", "class/avery"])), ["style/warnings"]);
    desk.referee(&["check", "class/avery"]).env("CXX", "g++ -Wpadded").assert().code(1);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_clang_gives_the_same_marks() {
    let desk = Desk::new();
    desk.copy(CLASS, "class");
    for (out, compiler, options) in
        [("gnu", "g++", &[][..]), ("clang", "clang++", &[]), ("plain", "clang++", &["--plain-build"])]
    {
        desk.referee(&["grade", "--out", out, "class"]).args(options).env("CXX", compiler).assert().success();
        assert_eq!(desk.read(&format!("{out}/gradebook.csv")), desk.read("gnu/gradebook.csv"));
    }
}
