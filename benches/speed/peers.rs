//! What an instructor would use instead: a few cases written by hand, for GoogleTest, pytest or check50.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use super::{Bench, row, seconds};

const GOOGLETEST: &str = "/usr/include/gtest/gtest.h";
const PIECE_CASES: [&str; 25] = [
    r#"ChessPiece a; EXPECT_EQ(a.getColor(), "BLACK");"#,
    "ChessPiece a; EXPECT_EQ(a.getRow(), -1);",
    "ChessPiece a; EXPECT_EQ(a.getColumn(), -1);",
    "ChessPiece a; EXPECT_FALSE(a.isMovingUp());",
    r#"ChessPiece a("white", 1, 2, true); EXPECT_EQ(a.getColor(), "WHITE");"#,
    r#"ChessPiece a("white", 1, 2, true); EXPECT_EQ(a.getRow(), 1);"#,
    r#"ChessPiece a("white", 1, 2, true); EXPECT_EQ(a.getColumn(), 2);"#,
    r#"ChessPiece a("white", 1, 2, true); EXPECT_TRUE(a.isMovingUp());"#,
    r#"ChessPiece a("white", 8, 2); EXPECT_EQ(a.getRow(), -1);"#,
    r#"ChessPiece a; EXPECT_TRUE(a.setColor("red"));"#,
    r#"ChessPiece a; EXPECT_FALSE(a.setColor("r3d"));"#,
    r#"ChessPiece a("red", 1, 2); a.setRow(7); EXPECT_EQ(a.getRow(), 7);"#,
    r#"ChessPiece a("red", 1, 2); a.setRow(8); EXPECT_EQ(a.getRow(), -1);"#,
    r#"ChessPiece a("red", 1, 2); a.setColumn(0); EXPECT_EQ(a.getColumn(), 0);"#,
    "ChessPiece a; a.setMovingUp(true); EXPECT_TRUE(a.isMovingUp());",
    "Pawn a; EXPECT_FALSE(a.canDoubleJump());",
    "Pawn a; a.toggleDoubleJump(); EXPECT_TRUE(a.canDoubleJump());",
    r#"Pawn a("red", 7, 2, true); EXPECT_TRUE(a.canPromote());"#,
    r#"Pawn a("red", 0, 2, false); EXPECT_TRUE(a.canPromote());"#,
    r#"Pawn a("red", 0, 2, true); EXPECT_FALSE(a.canPromote());"#,
    "Rook a; EXPECT_EQ(a.getCastleMovesLeft(), 3);",
    r#"Rook a("red", 0, 0); EXPECT_TRUE(a.canCastle(ChessPiece("red", 0, 1)));"#,
    r#"Rook a("red", 0, 0); EXPECT_FALSE(a.canCastle(ChessPiece("blue", 0, 1)));"#,
    r#"Rook a("red", 0, 0); EXPECT_FALSE(a.canCastle(ChessPiece("red", 0, 2)));"#,
    r#"Rook a("red", 0, 0, false, 0); EXPECT_FALSE(a.canCastle(ChessPiece("red", 0, 1)));"#,
];
const LIST_PRELUDE: &str = "#include <string>
#include \"LinkedList.hpp\"
using List = LinkedList<int>;
List filled() { List all; for (int at = 0; at < 3; at++) all.insert(at, at + 1); return all; }
";
const LIST_CASES: [&str; 25] = [
    "List a; EXPECT_EQ(a.length(), 0);",
    "List a; EXPECT_TRUE(a.insert(0, 5));",
    "List a; EXPECT_FALSE(a.insert(1, 5));",
    "List a; EXPECT_FALSE(a.insert(-1, 5));",
    "List a; EXPECT_FALSE(a.remove(0));",
    "List a; EXPECT_THROW(a.getEntry(0), std::out_of_range);",
    "List a; a.reverse(); EXPECT_EQ(a.length(), 0);",
    "List a = filled(); EXPECT_EQ(a.length(), 3);",
    "List a = filled(); EXPECT_EQ(a.getEntry(2), 3);",
    "List a = filled(); EXPECT_THROW(a.getEntry(3), std::out_of_range);",
    "List a = filled(); a.insert(0, 9); EXPECT_EQ(a.getEntry(1), 1);",
    "List a = filled(); a.insert(1, 9); EXPECT_EQ(a.getEntry(1), 9);",
    "List a = filled(); a.remove(0); EXPECT_EQ(a.getEntry(0), 2);",
    "List a = filled(); a.remove(1); EXPECT_EQ(a.getEntry(1), 3);",
    "List a = filled(); a.remove(2); EXPECT_EQ(a.length(), 2);",
    "List a = filled(); EXPECT_FALSE(a.remove(3));",
    "List a = filled(); a.reverse(); EXPECT_EQ(a.getEntry(0), 3);",
    "List a = filled(); a.clear(); EXPECT_EQ(a.length(), 0);",
    "List a = filled(); a.clear(); EXPECT_TRUE(a.insert(0, 1));",
    "List a = filled(), b(a); a.clear(); EXPECT_EQ(b.getEntry(1), 2);",
    "List a = filled(), b; b = a; a.clear(); EXPECT_EQ(b.getEntry(1), 2);",
    "List a = filled(); List& b = a; a = b; EXPECT_EQ(a.length(), 3);",
    "List a = filled(), b(std::move(a)); EXPECT_EQ(b.length(), 3);",
    "List a = filled(), b = filled(); b = std::move(a); EXPECT_EQ(b.length(), 3);",
    r#"LinkedList<std::string> a; a.insert(0, "x"); EXPECT_EQ(a.getEntry(0), "x");"#,
];

fn succeeds(class: &Path, student: usize, command: &str) -> bool {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(class.join(student.to_string()));
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success()
}

/// The time of a shell command in each student's folder, as many at once as the grader has jobs.
pub fn in_each(class: &Path, size: usize, command: &str) -> f64 {
    // The first student has no fault. A baseline that fails for them would be timed for doing nothing.
    assert!(succeeds(class, 0, command), "this fails on correct work: {command}");
    seconds(|| (0..size).into_par_iter().for_each(|student| _ = succeeds(class, student, command)))
}

/// Prints the row of a peer, or says that `tool` is missing. `own` is the grader's time for the class.
fn compare(work: &str, own: f64, tool: &Path, time: impl FnOnce() -> f64) {
    if tool.exists() {
        row(work, own, time());
    } else {
        println!("| {work}: left out, since {} is missing | | | |", tool.display());
    }
}

/// `make bench` installs these.
fn installed(program: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".venv/peers/bin").join(program)
}

impl Bench {
    /// Writes the cases beside the classes, and gives the command that builds and runs them in a student's folder.
    fn googletest(&self, prelude: &str, cases: &[&str], flags_and_sources: &str) -> String {
        let test = |(number, case)| format!("TEST(Work, case{number}) {{ {case} }}\n");
        let tests: String = cases.iter().enumerate().map(test).collect();
        fs::write(self.folder.path().join("cases.cpp"), format!("#include <gtest/gtest.h>\n{prelude}{tests}")).unwrap();
        let build = format!("g++ -std=c++17 -g -Wall -I. {flags_and_sources} ../../cases.cpp -lgtest -lgtest_main");
        format!("{build} -o ../../cases-$$ && timeout 10 ../../cases-$$")
    }

    pub fn pieces_beside_googletest(&self, class: &Path, size: usize, own: f64) {
        let prelude = "#include \"Pawn.hpp\"\n#include \"Rook.hpp\"\n";
        let command = self.googletest(prelude, &PIECE_CASES, "-O2 ChessPiece.cpp Pawn.cpp Rook.cpp");
        let work = "kings-gambit, beside 25 cases of GoogleTest";
        compare(work, own, Path::new(GOOGLETEST), || in_each(class, size, &command));
    }

    pub fn list_beside_googletest(&self, class: &Path, size: usize, own: f64) {
        let command = self.googletest(LIST_PRELUDE, &LIST_CASES, "-O1 -fsanitize=address");
        let work = "The list, beside 25 cases of GoogleTest with the sanitizer";
        compare(work, own, Path::new(GOOGLETEST), || in_each(class, size, &command));
    }

    /// Each student's folder holds the cases already.
    pub fn beside_pytest(class: &Path, size: usize, own: f64) {
        let pytest = installed("pytest");
        let command = format!("'{}' -q -p no:cacheprovider", pytest.display());
        compare("Python, beside ten cases of pytest", own, &pytest, || in_each(class, size, &command));
    }

    /// `cases` are each an input and the line that it must print.
    pub fn beside_check50(&self, class: &Path, size: usize, own: f64, cases: &[(String, String)]) {
        let checks = self.folder.path().join("checks");
        let mut code = "import check50, check50.c\n@check50.check()\ndef builds():\n".to_owned();
        code += "    check50.c.compile('main.c', cc='gcc')\n";
        for (number, (input, output)) in cases.iter().enumerate() {
            code += &format!("@check50.check(builds)\ndef case{number}():\n");
            code += &format!("    check50.run('./main').stdin({input:?}, prompt=False).stdout({output:?}).exit(0)\n");
        }
        fs::create_dir_all(&checks).unwrap();
        fs::write(checks.join(".cs50.yml"), "check50: true\n").unwrap();
        fs::write(checks.join("__init__.py"), code).unwrap();
        let check50 = installed("check50");
        // With `--dev` it reads the checks from the folder, and reaches no server.
        let command = format!("'{}' --dev ../../checks --output json", check50.display());
        compare("C programs, beside five cases of check50", own, &check50, || in_each(class, size, &command));
    }
}
