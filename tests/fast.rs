//! The fast build may change no verdict.

use std::fs;

use crate::support::{CLASS, SOLUTION, TestDir, charged, lost_ids};

const ROOK: &str = "#include \"Rook.hpp\"\n";
const PIECE: &str = "#include \"ChessPiece.hpp\"\n";
const IOSTREAM: &str = "#include <iostream>\n";
const CSTDLIB: &str = "#include <cstdlib>\n";
const PAST_THE_END: &str = "return castle_moves_left_ + 0 * getColor()[getColor().size() + 1];";
const COUNT: &str = "return castle_moves_left_;";

/// Each is a name, the check that the course's own build fails, if any, and edits: a file, text in it, and its replacement.
type Trap = (&'static str, Option<&'static str>, &'static [(&'static str, &'static str, &'static str)]);
const BUILD: Option<&str> = Some("build/files");
const TRAPS: &[Trap] = &[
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
    ("overload-from-a-forgotten-header", BUILD, &[("Rook.cpp", COUNT, "return std::max({castle_moves_left_, 0});")]),
    (
        "operator-from-another-file",
        BUILD,
        &[
            (
                "ChessPiece.cpp",
                IOSTREAM,
                "#include <iostream>\nbool operator==(const ChessPiece&, int) { return false; }\n",
            ),
            ("Rook.cpp", "<= 0", "<= 0 || other == 0"),
        ],
    ),
    (
        "guard-that-hides-a-standard-header",
        BUILD,
        &[("ChessPiece.hpp", "CHESS_PIECE_HPP\n#define CHESS_PIECE_HPP", "_GLIBCXX_STRING\n#define _GLIBCXX_STRING")],
    ),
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
    (
        "using-of-one-name",
        BUILD,
        &[
            ("ChessPiece.cpp", IOSTREAM, "#include <iostream>\nusing std::string;\n"),
            ("Rook.cpp", COUNT, "string unused; return castle_moves_left_;"),
        ],
    ),
    (
        "using-before-a-trailing-type",
        BUILD,
        &[
            ("ChessPiece.cpp", IOSTREAM, "#include <iostream>\nusing std::string;\n"),
            ("Rook.cpp", CSTDLIB, "#include <cstdlib>\nauto noName() -> string { return {}; }\n"),
        ],
    ),
    (
        "include-that-comes-too-late",
        BUILD,
        &[(
            "Rook.cpp",
            COUNT,
            "std::cout.flush(); return castle_moves_left_;\n}\n#include <iostream>\nvoid doNothing() {",
        )],
    ),
    (
        "call-that-its-arguments-find",
        BUILD,
        &[
            ("Rook.cpp", CSTDLIB, "#include <cstdlib>\nint theSame(int sort) { return sort; }\n"),
            ("Rook.cpp", COUNT, "std::string text; sort(text.begin(), text.end()); return castle_moves_left_;"),
        ],
    ),
    (
        "unknown-call-that-its-arguments-find",
        BUILD,
        &[
            ("Rook.cpp", CSTDLIB, "#include <cstdlib>\nint theSame(int unique) { return unique; }\n"),
            ("Rook.cpp", COUNT, "std::string text; unique(text.begin(), text.end()); return castle_moves_left_;"),
        ],
    ),
    (
        "overload-from-another-files-header",
        None,
        &[
            ("ChessPiece.cpp", IOSTREAM, "#include <iostream>\n#include <cmath>\n"),
            ("Rook.cpp", CSTDLIB, "#include <cstdlib>\nstatic int trunc(long whole) { return whole + 1; }\n"),
            ("Rook.cpp", "<= 1;", "<= trunc(0.5);"),
        ],
    ),
    (
        "name-that-the-library-has-too",
        BUILD,
        &[
            (
                "Rook.cpp",
                CSTDLIB,
                "#include <cstdlib>\n#include <iostream>\nusing namespace std;\nconst int wcout = 0;\n",
            ),
            ("Rook.cpp", "<= 0", "<= wcout"),
        ],
    ),
    ("destructor-without-a-definition", BUILD, &[("Rook.hpp", "    Rook();", "    Rook();\n    ~Rook();")]),
    ("index-past-a-strings-end", Some("behaviour/Rook::getCastleMovesLeft"), &[("Rook.cpp", COUNT, PAST_THE_END)]),
];

/// Ways of writing that must not cost the speed of the fast build.
const HABITS: &[Trap] = &[
    (
        "using-declarations",
        None,
        &[(
            "ChessPiece.cpp",
            IOSTREAM,
            "#include <iostream>\nusing std::cout;\nusing std::string;\nstring noName() { return {}; }\n",
        )],
    ),
    ("a-pointer", None, &[("Rook.cpp", COUNT, "const int* left = &castle_moves_left_; return *left;")]),
    (
        "a-lower-case-helper",
        None,
        &[("Rook.cpp", CSTDLIB, "#include <cstdlib>\nbool beside(int gap) { return gap < 2; }\n")],
    ),
    (
        "an-inline-helper",
        None,
        &[("ChessPiece.hpp", "};", "};\ninline bool isOnBoard(int index) { return index >= 0; }")],
    ),
    (
        "more-headers",
        None,
        &[
            (
                "Rook.cpp",
                CSTDLIB,
                "#include <cmath>\n#include <iomanip>\n#include <map>\n#include <sstream>\n#include <vector>\n",
            ),
            ("Rook.cpp", COUNT, "std::ostringstream text; text << castle_moves_left_; return std::stoi(text.str());"),
        ],
    ),
    ("a-fault-that-needs-a-stand-in", None, &[("ChessPiece.cpp", "return row_;", "return column_;")]),
];

fn plant(dir: &TestDir, traps: &[Trap]) {
    dir.copy(CLASS, "class");
    for (name, _, edits) in traps {
        dir.copy(SOLUTION, &format!("class/{name}"));
        for (file, find, replace) in edits.iter() {
            dir.edit(&format!("class/{name}/{file}"), find, replace);
        }
    }
}

#[test]
#[ignore = "exhaustive"]
fn each_trap_and_each_sample_gets_the_same_checks_from_every_build() {
    let dir = TestDir::new();
    plant(&dir, TRAPS);
    let records = dir.records_from_every_build("class");
    for &(name, failing, _) in TRAPS {
        let lost = lost_ids(&records[name]);
        let is_harmless = lost.iter().all(|id| id.starts_with("doc") || id.starts_with("style"));
        assert!(failing.map_or(is_harmless, |id| lost.contains(&id)), "{name}: {lost:?}");
    }
}

#[test]
fn an_index_past_the_end_is_caught_without_optimisation_too() {
    let dir = TestDir::new();
    dir.referee(&["init", "mine", "--from", "kings-gambit"]).assert().success();
    dir.edit("mine/assignment.toml", "\"-O2\"", "\"-O0\"");
    dir.copy(SOLUTION, "work");
    dir.edit("work/Rook.cpp", COUNT, PAST_THE_END);
    assert_eq!(charged(&dir.check(&["-a", "mine", "work"])), ["Rook::getCastleMovesLeft"]);
}

#[test]
#[ignore = "exhaustive"]
fn only_the_first_unit_with_a_set_of_headers_needs_the_plain_build() {
    let dir = TestDir::cold();
    plant(&dir, HABITS);
    fs::remove_dir_all(dir.path("class/devon")).unwrap();
    let logging = dir.compiler(&format!("echo \"$*\" >> '{}'", dir.path("log").display()));
    // How many compiles of a student's unit had a precompiled header, and how many had none.
    let count = |arguments: &[&str]| {
        dir.write("log", "");
        dir.referee(arguments).arg("--no-sandbox").env("CXX", &logging).assert().success();
        let log = dir.read("log");
        let units = log.lines().filter(|line| line.contains(" -c ") && !line.contains("referee_"));
        let (fast, plain): (Vec<_>, Vec<_>) = units.partition(|line| line.contains(" -include "));
        (fast.len(), plain.len())
    };
    // The sets begin with <string> or with <iostream>.
    let (fast, plain) = count(&["grade", "class"]);
    assert!(fast >= 15 && plain <= 2, "{fast} fast, {plain} plain");
    assert_eq!(count(&["check", "--plain-build", "class/avery"]), (0, 3));
}

#[test]
fn a_check_after_an_edit_compiles_that_file_alone() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "work");
    let logging = dir.compiler(&format!("echo \"$*\" >> '{}'", dir.path("log").display()));
    let check = || dir.referee(&["check", "--no-sandbox", "work"]).env("CXX", &logging).assert();
    check().code(0);
    dir.write("log", "");
    dir.edit("work/Rook.cpp", "<= 1;", "<= 2;");
    check().code(1);
    let log = dir.read("log");
    assert_eq!(log.split_whitespace().filter(|word| word.ends_with(".cpp")).collect::<Vec<_>>(), ["Rook.cpp"]);
}

#[test]
#[ignore = "exhaustive"]
fn a_warm_cache_follows_the_compiler_and_the_flags() {
    let dir = TestDir::new();
    dir.copy(CLASS, "class");
    dir.referee(&["check", "class/avery"]).assert().success();
    dir.referee(&["init", "mine", "--from", "kings-gambit"]).assert().success();
    dir.referee(&["check", "-a", "mine", "class/avery"]).assert().success();
    dir.edit("mine/assignment.toml", "\"-Wall\"", "\"-Wall\", \"-Wpadded\"");
    assert_eq!(lost_ids(&dir.check(&["-a", "mine", "class/avery"])), ["style/warnings"]);
    dir.referee(&["check", "class/avery"]).env("CXX", "g++ -Wpadded").assert().code(1);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_clang_gives_the_same_marks() {
    let dir = TestDir::new();
    dir.copy(CLASS, "class");
    for (out, compiler, options) in
        [("gnu", "g++", &[][..]), ("clang", "clang++", &[]), ("plain", "clang++", &["--plain-build"])]
    {
        dir.referee(&["grade", "--out", out, "class"]).args(options).env("CXX", compiler).assert().success();
        assert_eq!(dir.read(&format!("{out}/gradebook.csv")), dir.read("gnu/gradebook.csv"));
    }
}
