//! The figures that `verify` gives beside the mutants caught.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::TestDir;

/// The field `size` cannot be renamed, since a string has one too. Nothing calls `spare`.
const METER: &str = "#pragma once
#include <string>
class Meter {
public:
    int read(const std::string& text) { return size += text.size(); }
    bool isEven(int number) const { return !isOdd(number); }

private:
    static bool isOdd(int number) { return number & true; }
    bool spare() const { return false; }
    int size{};
};
";

#[test]
#[ignore = "exhaustive"]
fn mutants_are_also_graded_renamed_and_in_pairs_and_ungraded_code_is_left_out() {
    let dir = TestDir::new();
    dir.write("mine/Meter.hpp", METER);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let verify = dir.referee(&["verify", "task", "-j", "1", "--format", "json"]).assert().success();
    let summary: Value = serde_json::from_slice(&verify.get_output().stdout).unwrap();
    assert_eq!(["mutants", "caught", "blamed_rightly", "not_graded"].map(|count| &summary[count]), [3, 3, 3, 1]);
    assert_eq!(
        summary["renamed"],
        json!({ "names": ["isOdd", "spare"], "tried": 1, "same_checks": 1, "different": [] })
    );
    assert_eq!(summary["pairs"], json!({ "tried": 1, "blamed_rightly": 1, "misblamed": [] }));

    dir.referee(&["verify", "task"])
        .assert()
        .success()
        .stdout(contains("1 in code that nothing grades"))
        .stdout(contains("`size` was not renamed"))
        .stdout(contains("an upper bound for students' work"));
    dir.referee(&["verify", "task", "-j", "0"]).assert().code(2);
}
