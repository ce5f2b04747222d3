//! `init` and `verify`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::{TestDir, charged, check, fixture, lost_ids};

/// A dir with the solution in `mine`, the assignment from it in `task`, and what `init` said.
fn derived(solution: &str) -> (TestDir, String) {
    let dir = TestDir::new();
    dir.copy(&format!("solutions/{solution}"), "mine");
    let said = dir.referee(&["init", "task", "--solution", "mine"]).assert().success().get_output().stdout.clone();
    (dir, String::from_utf8(said).unwrap())
}

fn verified(dir: &TestDir) -> Value {
    serde_json::from_slice(&dir.referee(&["verify", "task", "--format", "json"]).output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "exhaustive"]
fn a_container_is_graded_by_its_public_members_whatever_it_holds() {
    let (dir, _) = derived("queue");
    dir.copy("submissions/queue", "class");
    let graded = |student: &str| dir.check(&["-a", "task", &format!("class/{student}")]);
    assert_eq!(graded("avery")["score"], 100.0);
    assert_eq!(charged(&graded("blake")), ["RingQueue::pop"]);
    let casey = graded("casey");
    assert_eq!(charged(&casey), ["RingQueue::contains"]);
    assert_eq!(
        check(&casey, "behaviour/RingQueue::contains")["counterexample"],
        "RingQueue a(1);\na.push(1);\na.contains(1);\n"
    );

    dir.write(
        "class/casey/RingQueue.cpp",
        dir.read("class/casey/RingQueue.cpp").replace("overflow_error", "logic_error"),
    );
    assert_eq!(graded("casey")["open"], serde_json::json!(["exception"]));
    dir.referee(&["answer", "-a", "task", "exception=required"]).assert().success();
    let twice = graded("casey");
    assert_eq!(charged(&twice), ["RingQueue::contains", "RingQueue::push"]);
    assert!(
        check(&twice, "behaviour/RingQueue::push")["message"]
            .as_str()
            .unwrap()
            .contains("expected an exception of type std::overflow_error")
    );
    dir.referee(&["handout", "task"]).assert().success().stdout(contains("int pop()"));
    dir.referee(&["init", "task", "--solution", "mine"]).assert().code(2).stderr(contains("exists already"));
}

#[test]
#[ignore = "exhaustive"]
fn a_hierarchy_is_graded_and_a_base_member_pays_for_its_own_fault() {
    let (dir, _) = derived("accounts");
    assert_eq!(dir.check(&["-a", "task", "mine"])["score"], 100.0);
    dir.edit("mine/Account.cpp", "balance_ += amount;", "balance_ = amount;");
    assert_eq!(charged(&dir.check(&["-a", "task", "mine"])), ["Account::deposit"]);
}

const TALLY_HEADER: &str = "#pragma once
#include <string>
#include <vector>
class Tally {
public:
    virtual ~Tally() = default;
    int add(int amount);
    int add(const std::string& text);
    int add(const std::vector<int>& amounts);
    virtual int total() const;
    bool operator<(const Tally& other) const;
protected:
    int sum_ = 0;
};
class Doubled : public Tally {
public:
    virtual int total() const;
};
";
const TALLY_SOURCE: &str = "#include \"Tally.hpp\"
int Tally::add(int amount) { return sum_ += amount % 10; }
int Tally::add(const std::string& text) { return sum_ += text.size(); }
int Tally::add(const std::vector<int>& amounts) { return sum_ += amounts.size(); }
int Tally::total() const { return sum_; }
bool Tally::operator<(const Tally& other) const { return sum_ < other.sum_; }
int Doubled::total() const { return 2 * sum_; }
";

#[test]
#[ignore = "exhaustive"]
fn a_build_error_is_charged_to_the_very_overload_override_or_operator() {
    let dir = TestDir::new();
    let write = |folder: &str| {
        dir.write(&format!("{folder}/Tally.hpp"), TALLY_HEADER);
        dir.write(&format!("{folder}/Tally.cpp"), TALLY_SOURCE);
    };
    write("mine");
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let line = |number: usize| TALLY_SOURCE.lines().nth(number - 1).unwrap();
    let declared = "Tally {\npublic:\n    virtual int total() const;";
    let students: [(_, _, _, &[&str]); 7] = [
        ("cpp", "text.size()", "oops", &["build/files", "behaviour/Tally::add(const std::string&)"]),
        ("cpp", line(3), "", &["build/files", "behaviour/Tally::add(const std::string&)"]),
        ("cpp", line(4), "", &["build/files", "behaviour/Tally::add(const std::vector<int>&)"]),
        ("cpp", "other.sum_", "other.oops", &["build/files", "behaviour/Tally::operator<"]),
        ("cpp", line(6), "", &["build/files", "behaviour/Tally::operator<"]),
        ("cpp", "2 * sum_", "2 * oops", &["build/files", "behaviour/Doubled::total"]),
        ("hpp", declared, "Tally {\npublic:\n    int total() const override;", &[]),
    ];
    for (index, (file, find, replace, _)) in students.iter().enumerate() {
        write(&format!("class/{index}"));
        dir.edit(&format!("class/{index}/Tally.{file}"), find, replace);
    }
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    for (index, (.., wanted)) in students.iter().enumerate() {
        assert_eq!(lost_ids(&dir.json(&format!("grades/results/{index}.json"))), *wanted, "student {index}");
    }
}

#[test]
fn a_class_that_is_all_in_its_header_needs_no_source_file() {
    let dir = TestDir::new();
    let preamble =
        "// Author: Pat Example\n// Date: 2026-02-03\n// Cuts a cake into equal slices for a party.\n#pragma once\n";
    let half = "/** Halves a size.\n@param size The whole.\n@return One half. */\nstatic int half(int size) { return size / 2; }";
    dir.write("mine/Cake.h", format!("{preamble}struct Cake {{\n{half}\n}};\n"));
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let gambit = std::fs::read_to_string(fixture("assignments/kings-gambit/assignment.toml")).unwrap();
    let rubric = gambit.split("\n\n").find(|table| table.contains("[documentation]")).unwrap();
    dir.write("task/assignment.toml", dir.read("task/assignment.toml") + "\n" + rubric);
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "mine"])), [""; 0]);
    dir.referee(&["handout", "task"]).assert().success().stdout(contains("Hand in Cake.h.\nYou may add Cake.cpp."));
}

#[test]
fn floating_point_results_have_a_tolerance() {
    let dir = TestDir::new();
    let header = |body: &str| {
        dir.write(
            "mine/Cake.h",
            format!("#pragma once\nstruct Cake {{ static double third(double x) {{ return {body}; }} }};\n"),
        )
    };
    header("x / 3");
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    for (body, wanted) in [("x * 0.33333333", &[][..]), ("x * 0.333", &["Cake::third"])] {
        header(body);
        assert_eq!(charged(&dir.check(&["-a", "task", "mine"])), wanted);
    }
}

#[test]
#[ignore = "exhaustive"]
fn a_console_program_and_its_scripts_give_a_byte_for_byte_assignment() {
    let (dir, _) = derived("calculator");
    assert_eq!(dir.check(&["-a", "task", "mine"])["score"], 100.0);
    dir.write("pat/main.c", dir.read("mine/main.c").replace("\"= ", "\"=  "));
    let record = dir.check(&["-a", "task", "pat"]);
    assert_eq!((lost_ids(&record), &record["score"]), (vec!["scenario/slip/spacing"], &98.0.into()));
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "--compare", "essentials", "pat"])), [""; 0]);

    dir.edit("task/assignment.toml", "[build]\n", "[build]\nrun = \"./calculate\"\n");
    dir.referee(&["handout", "task"]).assert().success().stdout(contains("is started with `./calculate`"));

    dir.write("dice/main.py", "print(open('/dev/urandom', 'rb').read(8))\n");
    dir.referee(&["init", "other", "--solution", "dice", "--scripts", "mine/scripts"])
        .assert()
        .code(2)
        .stderr(contains("same twice"));
    assert!(!dir.path("other").exists());
}

#[test]
#[ignore = "exhaustive"]
fn a_survivor_is_shown_as_a_diff_until_it_is_dismissed() {
    let dir = TestDir::new();
    dir.write(
        "mine/Floor.hpp",
        "#pragma once\nstruct Floor {\n    int of(int n) const { return n < 0 ? 0 : n; }\n};\n",
    );
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let weak = dir
        .referee(&["verify", "task"])
        .assert()
        .code(1)
        .stdout(contains("+int of(int n) const { return n <= 0 ? 0 : n; }"));
    assert!(String::from_utf8_lossy(&weak.get_output().stdout).contains("[[equivalent]]"));
    let dismissal = |found: &Value| {
        format!(
            "[[equivalent]]\nfile = {}\nfunction = {}\nfrom = {}\nto = {}\nreason = \"Zero is zero.\"\n",
            found["file"], found["function"], found["from"], found["to"]
        )
    };
    let dismissals: String = verified(&dir)["survivors"].as_array().unwrap().iter().map(dismissal).collect();
    dir.write("task/assignment.toml", dir.read("task/assignment.toml") + &dismissals);
    dir.referee(&["verify", "task"]).assert().success().stdout(contains("4 of 4 (100%)").and(contains("2 dismissed")));

    dir.edit("mine/Floor.hpp", "? 0", "? 1");
    dir.referee(&["verify", "task", "--solution", "mine"])
        .assert()
        .code(1)
        .stdout(contains("behaviour/Floor::of: returned 1"));
    dir.edit("mine/Floor.hpp", "? 1", "? one");
    dir.referee(&["init", "broken", "--solution", "mine"])
        .assert()
        .code(2)
        .stderr(contains("does not build: Floor.hpp:3"));
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_what_cannot_be_driven_is_listed_with_its_reason() {
    let (dir, said) = derived("shapes");
    for reason in
        ["forEach: it is a template", "randomIndex: its calls are left out, because the solution does not do the same"]
    {
        assert!(said.contains(reason), "{reason} in {said}");
    }
    assert_eq!(dir.check(&["-a", "task", "mine"])["score"], 100.0);
}

#[test]
#[ignore = "accuracy"]
fn accuracy_of_derived_tests_is_nine_mutants_in_ten() {
    for solution in ["queue", "accounts"] {
        let summary = verified(&derived(solution).0);
        let [mutants, caught, blamed] =
            ["mutants", "caught", "blamed_rightly"].map(|count| summary[count].as_u64().unwrap());
        println!("{solution}: {caught} of {mutants} caught, {blamed} blamed rightly");
        assert!(mutants >= 40 && caught * 10 >= mutants * 9 && blamed * 10 >= caught * 8, "{summary:#}");
    }
}
