//! What an instructor adds to a derived assignment: provided files, examples, written tests, constraints and rulings.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{TestDir, charged, check, lost_ids};

const HEADER: &str = "#pragma once
#include <string>
#include \"given/limits.hpp\"
int clamp(int number);
int length(const std::string& text);
int power(int exponent);
";
const SOURCE: &str = "#include \"work.hpp\"
#include <cassert>
int clamp(int number) { return number > MOST ? MOST : number; }
int length(const std::string& text) { return text.size(); }
int power(int exponent) { assert(exponent >= 0 && exponent < 9); return exponent == 0 ? 1 : 2 * power(exponent - 1); }
";

/// The assignment is in `task`, and a correct student's work, without the provided file, in `pat`.
fn derived() -> TestDir {
    let dir = TestDir::new();
    for folder in ["mine", "pat"] {
        dir.write(&format!("{folder}/work.hpp"), HEADER);
        dir.write(&format!("{folder}/work.cpp"), SOURCE);
    }
    dir.write("mine/given/limits.hpp", "#pragma once\nconst int MOST = 6;\n");
    dir.referee(&["init", "task", "--solution", "mine", "--provided", "given"]).assert().success();
    dir
}

fn append(dir: &TestDir, tables: &str) {
    dir.write("task/assignment.toml", format!("{}\n{tables}\n", dir.read("task/assignment.toml")));
}

#[test]
fn provided_files_cannot_be_altered_and_a_student_may_add_others() {
    let dir = derived();
    assert_eq!(dir.check(&["-a", "task", "pat"])["score"], 100.0);
    dir.write("pat/given/limits.hpp", "const int MOST = 0;\n");
    dir.write("pat/extra/shift.hpp", "int shift(int places);\n");
    dir.write("pat/extra/shift.cpp", "int shift(int places) { return 1 << places; }\n");
    dir.edit("pat/work.cpp", "<cassert>", "\"extra/shift.hpp\"");
    // No input that breaks the solution's precondition is tried.
    dir.edit("pat/work.cpp", SOURCE.lines().last().unwrap(), "int power(int n) { return n < 9 ? shift(n) : -1; }");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "pat"])), [""; 0]);

    dir.edit("pat/work.hpp", "const std::string& text", "std::string text");
    dir.edit("pat/work.cpp", "const std::string& text", "std::string text");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "pat"])), [""; 0]);
    append(&dir, "[[constraint]]\nrequire = \"recursion\"\nin = \"power\"\npoints = 10");
    dir.edit("task/assignment.toml", "# total = 100", "total = 50");
    let record = dir.check(&["-a", "task", "pat"]);
    assert_eq!(lost_ids(&record), ["constraint/require/recursion/power"]);
    assert_eq!([&record["score"], &record["max_score"]], [40.0, 50.0]);
}

#[test]
#[ignore = "exhaustive"]
fn a_written_test_that_does_not_compile_for_a_student_costs_that_test_alone() {
    let dir = derived();
    let test = |expression: &str| {
        format!("#include \"work.hpp\"\n#include <iostream>\nint main() {{ std::cout << {expression}; }}\n")
    };
    dir.write("task/tests/long.cpp", test("length(std::string(500, 'x'))"));
    dir.write("task/tests/named.cpp", test("MOST"));
    append(&dir, "[[test]]\nfile = \"long.cpp\"\npoints = 3\n[[test]]\nfile = \"named.cpp\"\npoints = 2");
    assert_eq!(dir.check(&["-a", "task", "pat"])["score"], 105.0);

    dir.edit("pat/work.hpp", "#include \"given/limits.hpp\"\n", "");
    dir.edit("pat/work.cpp", "<cassert>", "<cassert>\n#include \"given/limits.hpp\"");
    let record = dir.check(&["-a", "task", "pat"]);
    assert_eq!(lost_ids(&record), ["behaviour/test named"]);
    assert_eq!(record["score"], 103.0);
    dir.edit("pat/work.cpp", "text.size()", "text.size() % 256");
    assert_eq!(check(&dir.check(&["-a", "task", "pat"]), "behaviour/test long")["status"], "failed");
}

const TICKET: &str = "#pragma once
#include <stdexcept>
#include <string>
class Ticket {
public:
    explicit Ticket(const std::string& code) : code_(code) {
        unsigned digest = 0;
        for (char symbol : code) digest = digest * 31 + symbol;
        if (digest != 76935390u) throw std::invalid_argument(\"forged\");
    }
    std::string seat() const {
        return code_.substr(2);
    }
private:
    std::string code_;
};
";

#[test]
fn an_example_is_asked_for_and_then_gets_the_tests_further() {
    let dir = TestDir::new();
    dir.write("mine/Ticket.hpp", TICKET);
    dir.referee(&["init", "blind", "--solution", "mine"])
        .assert()
        .code(2)
        .stderr(contains("Not graded: Ticket::seat").and(contains("--examples")));

    dir.write("wrong.calls", "Ticket a(\"QF-17\");\na.sit();\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "wrong.calls"])
        .assert()
        .code(2)
        .stderr(contains("wrong.calls:2").and(contains("sit")));

    dir.write("good.calls", "\u{feff}Ticket a(\"QF-17\");\r\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "good.calls"])
        .assert()
        .success()
        .stdout(contains("Graded: Ticket::Ticket, Ticket::seat.").and(contains("Please give an example").not()));
    dir.edit("mine/Ticket.hpp", "substr(2)", "substr(3)");
    assert_eq!(charged(&dir.check(&["-a", "task", "mine"])), ["Ticket::seat"]);
}
