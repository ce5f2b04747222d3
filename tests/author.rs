//! `init` and `verify`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::{Desk, charged, check, fixture, lost_ids};

/// A desk with the solution in `mine`, the assignment from it in `task`, and what `init` said.
fn derived(solution: &str) -> (Desk, String) {
    let desk = Desk::new();
    desk.copy(&format!("solutions/{solution}"), "mine");
    let said = desk.referee(&["init", "task", "--solution", "mine"]).assert().success().get_output().stdout.clone();
    (desk, String::from_utf8(said).unwrap())
}

fn verified(desk: &Desk) -> Value {
    serde_json::from_slice(&desk.referee(&["verify", "task", "--format", "json"]).output().unwrap().stdout).unwrap()
}

#[test]
fn a_container_is_graded_by_its_public_members_whatever_it_holds() {
    let (desk, _) = derived("queue");
    desk.copy("submissions/queue", "class");
    let graded = |student: &str| desk.check(&["-a", "task", &format!("class/{student}")]);
    assert_eq!(graded("avery")["score"], 100.0);
    assert_eq!(charged(&graded("blake")), ["RingQueue::pop"]);
    let casey = graded("casey");
    assert_eq!(charged(&casey), ["RingQueue::contains"]);
    assert_eq!(
        check(&casey, "behaviour/RingQueue::contains")["counterexample"],
        "RingQueue a(1);\na.push(1);\na.contains(1);\n"
    );

    desk.write(
        "class/casey/RingQueue.cpp",
        desk.read("class/casey/RingQueue.cpp").replace("overflow_error", "logic_error"),
    );
    let twice = graded("casey");
    assert_eq!(charged(&twice), ["RingQueue::contains", "RingQueue::push"]);
    assert!(
        check(&twice, "behaviour/RingQueue::push")["message"]
            .as_str()
            .unwrap()
            .contains("expected an exception of type std::overflow_error")
    );
    desk.referee(&["handout", "task"]).assert().success().stdout(contains("int pop()"));
    desk.referee(&["init", "task", "--solution", "mine"]).assert().code(2).stderr(contains("exists already"));
}

#[test]
fn a_hierarchy_is_graded_and_a_base_member_pays_for_its_own_fault() {
    let (desk, _) = derived("accounts");
    assert_eq!(desk.check(&["-a", "task", "mine"])["score"], 100.0);
    desk.edit("mine/Account.cpp", "balance_ += amount;", "balance_ = amount;");
    assert_eq!(charged(&desk.check(&["-a", "task", "mine"])), ["Account::deposit"]);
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
fn a_build_error_is_charged_to_the_very_overload_override_or_operator() {
    let desk = Desk::new();
    let write = |folder: &str| {
        desk.write(&format!("{folder}/Tally.hpp"), TALLY_HEADER);
        desk.write(&format!("{folder}/Tally.cpp"), TALLY_SOURCE);
    };
    write("mine");
    desk.referee(&["init", "task", "--solution", "mine"]).assert().success();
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
        desk.edit(&format!("class/{index}/Tally.{file}"), find, replace);
    }
    desk.referee(&["grade", "-a", "task", "class"]).assert().success();
    for (index, (.., wanted)) in students.iter().enumerate() {
        assert_eq!(lost_ids(&desk.json(&format!("grades/results/{index}.json"))), *wanted, "student {index}");
    }
}

#[test]
fn a_class_that_is_all_in_its_header_needs_no_source_file() {
    let desk = Desk::new();
    let preamble =
        "// Author: Pat Example\n// Date: 2026-02-03\n// Cuts a cake into equal slices for a party.\n#pragma once\n";
    let half = "/** Halves a size.\n@param size The whole.\n@return One half. */\nstatic int half(int size) { return size / 2; }";
    desk.write("mine/Cake.h", format!("{preamble}struct Cake {{\n{half}\n}};\n"));
    desk.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let gambit = std::fs::read_to_string(fixture("assignments/kings-gambit/assignment.toml")).unwrap();
    let rubric = gambit.split("\n\n").find(|table| table.contains("[documentation]")).unwrap();
    desk.write("task/assignment.toml", desk.read("task/assignment.toml") + "\n" + rubric);
    assert_eq!(lost_ids(&desk.check(&["-a", "task", "mine"])), [""; 0]);
    desk.referee(&["handout", "task"]).assert().success().stdout(contains("Hand in Cake.h.\nYou may add Cake.cpp."));
}

#[test]
fn floating_point_results_have_a_tolerance() {
    let desk = Desk::new();
    let header = |body: &str| {
        desk.write(
            "mine/Cake.h",
            format!("#pragma once\nstruct Cake {{ static double third(double x) {{ return {body}; }} }};\n"),
        )
    };
    header("x / 3");
    desk.referee(&["init", "task", "--solution", "mine"]).assert().success();
    for (body, wanted) in [("x * 0.33333333", &[][..]), ("x * 0.333", &["Cake::third"])] {
        header(body);
        assert_eq!(charged(&desk.check(&["-a", "task", "mine"])), wanted);
    }
}

#[test]
fn a_console_program_and_its_scripts_give_a_byte_for_byte_assignment() {
    let (desk, _) = derived("calculator");
    assert_eq!(desk.check(&["-a", "task", "mine"])["score"], 100.0);
    desk.write("pat/main.c", desk.read("mine/main.c").replace("\"= ", "\"=  "));
    let record = desk.check(&["-a", "task", "pat"]);
    assert!(check(&record, "scenario/add")["actual"].as_str().unwrap().starts_with("=  7¶\n  ^"), "{record:#}");
    assert_eq!(lost_ids(&desk.check(&["-a", "task", "--compare", "essentials", "pat"])), [""; 0]);

    desk.edit("task/assignment.toml", "[build]\n", "[build]\nrun = \"./calculate\"\n");
    desk.referee(&["handout", "task"]).assert().success().stdout(contains("is started with `./calculate`"));

    desk.write("dice/main.py", "import random\nprint(random.random())\n");
    desk.referee(&["init", "other", "--solution", "dice", "--scripts", "mine/scripts"])
        .assert()
        .code(2)
        .stderr(contains("same twice"));
    assert!(!desk.path("other").exists());
}

#[test]
fn a_survivor_is_shown_as_a_diff_until_it_is_dismissed() {
    let desk = Desk::new();
    desk.write(
        "mine/Floor.hpp",
        "#pragma once\nstruct Floor {\n    int of(int n) const { return n < 0 ? 0 : n; }\n};\n",
    );
    desk.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let weak = desk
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
    let dismissals: String = verified(&desk)["survivors"].as_array().unwrap().iter().map(dismissal).collect();
    desk.write("task/assignment.toml", desk.read("task/assignment.toml") + &dismissals);
    desk.referee(&["verify", "task"]).assert().success().stdout(contains("4 of 4 (100%)").and(contains("2 dismissed")));

    desk.edit("mine/Floor.hpp", "? 0", "? 1");
    desk.referee(&["verify", "task", "--solution", "mine"])
        .assert()
        .code(1)
        .stdout(contains("behaviour/Floor::of: returned 1"));
    desk.edit("mine/Floor.hpp", "? 1", "? one");
    desk.referee(&["init", "broken", "--solution", "mine"])
        .assert()
        .code(2)
        .stderr(contains("does not build: Floor.hpp:3"));
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_what_cannot_be_driven_is_listed_with_its_reason() {
    let (desk, said) = derived("shapes");
    for reason in [
        "forEach: it is a template",
        "startsAt: `const Point*` is a raw pointer",
        "unpack: `int&` is an output",
        "lastTag are left out, because the solution crashed",
        "randomIndex are left out, because the solution does not do the same",
    ] {
        assert!(said.contains(reason) && desk.read("task/assignment.toml").contains(reason), "{reason} in {said}");
    }
    assert_eq!(desk.check(&["-a", "task", "mine"])["score"], 100.0);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_derived_tests_catch_nine_mutants_in_ten() {
    for solution in ["queue", "accounts"] {
        let summary = verified(&derived(solution).0);
        let [mutants, caught, blamed] =
            ["mutants", "caught", "blamed_rightly"].map(|count| summary[count].as_u64().unwrap());
        println!("{solution}: {caught} of {mutants} caught, {blamed} blamed rightly");
        assert!(mutants >= 40 && caught * 10 >= mutants * 9 && blamed * 10 >= caught * 8, "{summary:#}");
    }
}
