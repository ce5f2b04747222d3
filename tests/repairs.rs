//! A forgotten header or one accident is one charge, named in plain words.

use std::fs;

use predicates::str::contains;
use serde_json::Value;

use crate::support::samples::plant;
use crate::support::{SOLUTION, TestDir, charged, check, losses, lost_ids};

const COUNT: &str = "return castle_moves_left_;";
const CSTDLIB: &str = "#include <cstdlib>\n";

/// The solution with `code` at the start of one of the rook's members, and `top` above them all.
fn rook_with(dir: &TestDir, folder: &str, top: &str, code: &str) {
    dir.copy(SOLUTION, folder);
    dir.edit(&format!("{folder}/Rook.cpp"), CSTDLIB, &format!("{CSTDLIB}{top}\n"));
    dir.edit(&format!("{folder}/Rook.cpp"), COUNT, &format!("{code}\n{COUNT}"));
}

fn build_message(record: &Value) -> &str {
    check(record, "build/files")["message"].as_str().unwrap()
}

#[track_caller]
fn assert_costs_the_build_alone(record: &Value, says: &str) {
    assert_eq!(lost_ids(record), ["build/files"], "{says}");
    assert!(build_message(record).contains(says), "{}", build_message(record));
}

fn each_forgotten_header_is_named(compiler: &str) {
    let dir = TestDir::new();
    let forgotten = [
        ("(void)std::setprecision(int(pow(2, 1)));", "#include <cmath> and #include <iomanip>"),
        ("(void)std::fabs(1.5);", "#include <cmath>"),
        ("assert(true);", "#include <cassert>"),
        ("std::stringstream text;", "#include <sstream>"),
        ("(void)strlen(\"a\");", "#include <cstring>"),
        ("(void)INT_MAX;", "#include <climits>"),
        ("(void)std::max({1, 2});", "#include <algorithm>"),
        ("(void)std::numeric_limits<int>::max();", "#include <limits>"),
        ("(void)std::make_unique<int>(1);", "#include <memory>"),
    ];
    for (code, needed) in forgotten {
        rook_with(&dir, "pat", "", code);
        let output = dir.referee(&["check", "--format", "json", "pat"]).env("CXX", compiler).output().unwrap();
        let record = serde_json::from_slice(&output.stdout).unwrap();
        assert_costs_the_build_alone(&record, &format!("this line needs {needed}"));
    }
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_forgotten_headers_are_named() {
    each_forgotten_header_is_named("g++");
}

#[test]
#[ignore = "matrix"]
fn matrix_of_forgotten_headers_with_clang() {
    each_forgotten_header_is_named("clang++");
}

#[test]
fn a_typo_costs_no_member_even_beside_an_error_that_does() {
    let dir = TestDir::new();
    plant(&dir, "pat", &["missing-semicolon-in-can-double-jump", "promote-reads-private-field"]);
    let record = dir.check(&["pat"]);
    assert_eq!(lost_ids(&record), ["build/files", "behaviour/Pawn::canPromote"]);
    assert_eq!(build_message(&record), "Pawn.cpp:30: a `;` is missing");
}

#[test]
fn a_name_that_could_be_either_of_two_costs_its_member() {
    let dir = TestDir::new();
    plant(&dir, "pat", &["typo-in-set-row"]);
    dir.referee(&["check", "pat"]).assert().stdout(contains("there are no points for ChessPiece::setRow"));
}

#[test]
fn an_own_header_in_angle_brackets_does_not_build() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    for file in ["pat/Rook.hpp", "pat/Pawn.hpp"] {
        dir.edit(file, "\"ChessPiece.hpp\"", "<ChessPiece.hpp>");
    }
    assert_costs_the_build_alone(&dir.check(&["pat"]), "write #include \"ChessPiece.hpp\"");
}

#[test]
fn an_accident_to_a_whole_file_is_one_charge() {
    let dir = TestDir::new();
    let conflict = "<<<<<<< HEAD\n    return row_;\n}\n=======\n    return this->row_;\n}\n>>>>>>> main";
    for (file, find, replace, says) in [
        ("ChessPiece.hpp", "  ", "\u{a0}\u{a0}", "ChessPiece.hpp:14: the file has no-break spaces"),
        ("ChessPiece.cpp", "\"", "”", "ChessPiece.cpp:8: the file has curly \"smart\" quotes"),
        ("ChessPiece.cpp", "    return row_;\n}", conflict, "ChessPiece.cpp:70: the markers of a merge conflict"),
    ] {
        dir.copy(SOLUTION, "pat");
        let file = format!("pat/{file}");
        dir.write(&file, dir.read(&file).replace(find, replace));
        let record = dir.check(&["pat"]);
        assert_costs_the_build_alone(&record, says);
        assert_eq!(check(&record, "build/files")["locations"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_global_that_stops_the_program_is_named_and_costs_only_its_users() {
    let dir = TestDir::new();
    let harmless = "const std::string NO_NAME = \"none\";\nconst int NO_MOVES = 0;\n";
    let throws = "const int FIRST_COUNT = std::stoi(NO_NAME);\n";
    let crashes = "const std::string NO_TEXT(NO_NAME, *(volatile int*)nullptr);\n";
    rook_with(&dir, "pat", &format!("{harmless}{throws}{crashes}"), "(void)NO_NAME; (void)NO_MOVES;");
    let record = dir.check(&["pat"]);
    assert_costs_the_build_alone(&record, "Rook.cpp:13: before `main` begins");
    assert!(build_message(&record).contains("`FIRST_COUNT` threw an exception (std::invalid_argument: stoi)"));
    assert!(check(&record, "build/files")["locations"][1]["detail"].as_str().unwrap().contains("`NO_TEXT` crashed"));

    rook_with(&dir, "pat", &format!("{harmless}{throws}const int NEXT_COUNT = FIRST_COUNT + 1;"), "(void)NEXT_COUNT;");
    let record = dir.check(&["pat"]);
    assert_eq!(lost_ids(&record), ["build/files", "behaviour/Rook::getCastleMovesLeft"]);
    assert!(losses(&record)[1]["message"].as_str().unwrap().contains("`FIRST_COUNT`"));
}

#[test]
fn a_program_that_cannot_start_gets_no_false_finding() {
    let dir = TestDir::new();
    rook_with(&dir, "pat", "[[gnu::constructor]] static void startUp() { std::exit(1); }", "");
    let record = dir.check(&["pat"]);
    assert!(build_message(&record).starts_with("before `main` begins, the program ended"));
    for lost in losses(&record).into_iter().filter(|lost| lost["kind"] == "interface" || lost["kind"] == "behaviour") {
        assert_eq!(lost["status"], "blocked", "{lost}");
    }
    assert_eq!(check(&record, "interface/ChessPiece::getRow/return")["status"], "blocked");
    assert_eq!(check(&record, "interface/ChessPiece::getRow/const")["status"], "passed");
}

fn derive(dir: &TestDir) {
    dir.referee(&["init", "mine", "--solution", "solution"]).assert().success();
}

#[test]
#[ignore = "exhaustive"]
fn a_misdeclared_callee_does_not_cost_the_function_after_it() {
    let dir = TestDir::new();
    let sums = "int twice(int n) { return 2 * n; }
int negated(int n) { return -n; }
int twiceNext(int n) {
    return twice(n + 1);
}
";
    dir.write("solution/sums.cpp", sums);
    derive(&dir);
    dir.write("pat/sums.cpp", sums.replace("twice(int n)", "twice(int& n)"));
    let record = dir.check(&["-a", "mine", "pat"]);
    assert_eq!(lost_ids(&record), ["build/files", "interface/twice/parameter-1", "behaviour/twice"]);
}

#[test]
#[ignore = "exhaustive"]
fn a_constructor_that_lacks_braces_in_its_header_is_still_declared() {
    let dir = TestDir::new();
    let header = "#pragma once
class Box {
public:
    Box() {}
    Box(int n) {
        for (int i = 0; i < n; i++) {
            if (i < 5) {
                size++;
            }
        }
    }
    int get() const;
    void grow() { size++; }
private:
    int size = 0;
};
";
    let lacking = header.replace("            }\n        }\n", "");
    for (folder, header) in [("solution", header), ("pat", &lacking)] {
        dir.write(&format!("{folder}/Box.hpp"), header);
        dir.write(&format!("{folder}/Box.cpp"), "#include \"Box.hpp\"\nint Box::get() const { return size; }\n");
    }
    derive(&dir);
    let record = dir.check(&["-a", "mine", "pat"]);
    assert_eq!(lost_ids(&record), ["build/files", "behaviour/Box::Box"]);
}

#[test]
#[ignore = "exhaustive"]
fn a_missing_header_shows_no_private_name_of_the_solution() {
    let dir = TestDir::new();
    dir.copy("solutions/queue", "solution");
    derive(&dir);
    dir.copy("solutions/queue", "pat");
    fs::remove_file(dir.path("pat/RingQueue.hpp")).unwrap();
    dir.write(
        "pat/RingQueue.cpp",
        dir.read("pat/RingQueue.cpp").replace("buffer_", "buffers").replace("head_", "oldest"),
    );
    let record = dir.check(&["-a", "mine", "pat"]);
    assert_eq!(build_message(&record), "RingQueue.hpp is missing");
    let text = record.to_string();
    assert!(!text.contains("buffer_") && !text.contains("head_") && !text.contains("was not declared"), "{text}");
}

#[test]
fn long_text_is_compared_to_its_end() {
    let dir = TestDir::new();
    let header = "#pragma once\n#include <string>\nclass Page {\npublic:\n  std::string text() const;\n  void show() const;\n};\n";
    let source = |returned: &str, printed: &str| {
        format!(
            "#include \"Page.hpp\"\n#include <iostream>\n\
             std::string Page::text() const {{ return std::string(9000, 'a') + \"{returned}\"; }}\n\
             void Page::show() const {{ std::cout << std::string(9000, 'a') << \"{printed}\"; }}\n"
        )
    };
    for (folder, returned, printed) in [("solution", "x", "\\xfe"), ("returns", "y", "\\xfe"), ("prints", "x", "\\xff")]
    {
        dir.write(&format!("{folder}/Page.hpp"), header);
        dir.write(&format!("{folder}/Page.cpp"), source(returned, printed));
    }
    derive(&dir);
    assert_eq!(charged(&dir.check(&["-a", "mine", "solution"])), [""; 0]);
    assert_eq!(charged(&dir.check(&["-a", "mine", "returns"])), ["Page::text"]);
    assert_eq!(charged(&dir.check(&["-a", "mine", "prints"])), ["Page::show"]);
}
