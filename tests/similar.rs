//! `referee similar`, and the same comparison in `grade` and `report`.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::needs;
use crate::support::TestDir;
use crate::support::course::{self, RIGHT};

const SOLUTION: &str = "def longest_run(items):
    best = run = 0
    for place, item in enumerate(items):
        run = run + 1 if place and items[place - 1] == item else 1
        best = max(best, run)
    return best
def spread(items):
    return max(items) - min(items)
";

/// It forgets the last run.
const ORIGINAL: &str = "def longest_run(items):
    lengths = [0]
    start = 0
    cursor = 0
    while cursor < len(items):
        if not (items[cursor] == items[start]):
            lengths.insert(0, cursor - start)
            start = cursor
        cursor = cursor + 1
    lengths.sort(reverse=True)
    return lengths[0]
def spread(items):
    bounds = {'low': items[0], 'high': items[0]}
    for cursor in range(1, len(items)):
        if items[cursor] - bounds['low'] < 0:
            bounds['low'] = items[cursor]
        elif items[cursor] - bounds['high'] > 0:
            bounds['high'] = items[cursor]
    return abs(bounds['low'] - bounds['high'])
";

/// The original with new names, a comment, a dead line, and its functions the other way round.
fn copy() -> String {
    let (first, second) = ORIGINAL.split_at(ORIGINAL.find("def spread").unwrap());
    let reordered = format!("{second}# My own work\n{first}");
    reordered.replace("cursor", "i").replace("bounds", "b").replace("    start = 0\n", "    start = 0\n    idle = 1\n")
}

fn class(dir: &TestDir) {
    dir.write("class/ann/task.py", ORIGINAL);
    let notebook = json!({ "cells": [{ "cell_type": "code", "source": copy() }] });
    dir.write("class/bob/task.ipynb", notebook.to_string());
    dir.write("class/cyd/task.py", SOLUTION);
}

#[test]
fn a_class_is_compared_with_itself_and_the_past_but_not_by_its_starter() {
    let dir = TestDir::new();
    class(&dir);
    dir.referee(&["similar", "--out", "alike", "class"])
        .assert()
        .success()
        .stdout(contains("%  ann and bob\nCompared 3"));
    assert!(dir.read("alike/pair-1-1.html").contains("<mark class=\"c1\">def longest_run(items):</mark>"));
    let listed = dir.referee(&["similar", "--format", "json", "class"]).output().unwrap().stdout;
    let listed: Value = serde_json::from_slice(&listed).unwrap();
    assert_eq!([&listed[0]["a"], &listed[0]["b"]], ["ann", "bob"]);
    assert!(listed[0]["score"].as_f64() > Some(0.6) && listed[1]["score"].as_f64() < Some(0.3), "{listed}");

    dir.write("given/task.py", ORIGINAL);
    let without_starter = dir.referee(&["similar", "--starter", "given", "--out", "alike", "class"]).assert();
    without_starter.success().stdout(contains("No pair stands out"));
    assert!(!dir.path("alike/pair-1-1.html").exists());

    dir.write("loose/dee.py", copy());
    dir.write("loose/eve.py", SOLUTION);
    for (past, id) in [("given", "given"), ("given/task.py", "given/task.py"), ("class", "class/bob")] {
        dir.referee(&["similar", "--past", past, "loose"]).assert().stdout(contains(format!("dee.py and {id}\n")));
    }
    dir.write("short/a.py", "print(1)");
    dir.write("short/b.py", "print(1)");
    dir.referee(&["similar", "short"]).assert().success().stdout(contains("too short to tell"));
    dir.write("essays/notes.txt", "");
    dir.referee(&["similar", "--past", "essays", "class"]).assert().code(2).stderr(contains("essays holds no code"));
}

#[test]
fn c_and_java_are_compared_too() {
    let original = "int digits(int value) {
        int count = value < 0 ? 1 : 0;
        do { value /= 10; count++; } while (value != 0);
        for (int width = 4; width < 64; width *= 2) if (count <= width) return width - count;
        switch (count % 3) { case 0: return -1; default: break; }
        return (count + 1) * (value - 2);
    }";
    let copy = format!("/* Mine */ {}", original.replace("count", "n").replace('\n', "\r\n"));
    for file in ["a.c", "a.cpp", "A.java"] {
        let dir = TestDir::new();
        dir.write(&format!("class/ann/{file}"), original);
        dir.write(&format!("class/bob/src/{file}"), &copy);
        dir.referee(&["similar", "class"]).assert().success().stdout(contains("ann and bob"));
    }
}

#[test]
fn grade_and_merged_shards_show_a_pair_and_its_rare_wrong_answer_to_the_staff_alone() {
    needs!("python3");
    let dir = TestDir::new();
    class(&dir);
    dir.write("solution/task.py", SOLUTION);
    dir.write("examples.calls", "longest_run([1, 1, 2, 2, 2])\n\nspread([4, 1, 2])\n");
    dir.write("old/zed/task.py", ORIGINAL);
    let init = ["init", "task", "--solution", "solution", "--examples", "examples.calls", "--budget", "0"];
    dir.referee(&init).assert().success();
    let grade = |options: &[&str]| dir.referee(&["grade", "-a", "task", "class"]).args(options).assert().success();
    grade(&[]);
    let attention = dir.read("grades/attention.csv");
    assert!(attention.contains("% alike with bob; see similar/pair-1-1.html") && !attention.contains("cyd"));
    assert!(dir.read("grades/index.html").contains("similar/index.html"));
    assert!(dir.read("grades/similar/pair-1-1.html").contains("the same rare wrong answer"));
    for file in ["feedback/ann.html", "feedback/ann.txt", "results/ann.json"] {
        assert!(!dir.read(&format!("grades/{file}")).contains("bob"), "{file}");
    }

    let marks = dir.read("grades/gradebook.csv");
    grade(&["--past", "old"]);
    grade(&[]);
    assert!(dir.read("grades/attention.csv").contains("100% alike with old/zed"));
    assert_eq!(dir.read("grades/gradebook.csv"), marks);

    grade(&["--past", "old", "--shard", "1/2", "--out", "one"]);
    grade(&["--past", "old", "--shard", "2/2", "--out", "two"]);
    dir.referee(&["report", "--out", "merged", "one", "two"]).assert().success();
    for file in ["attention.csv", "similar/index.html", "similar/pair-1-1.html", "similar/pair-1-2.html"] {
        assert_eq!(dir.read(&format!("merged/{file}")), dir.read(&format!("grades/{file}")), "{file}");
    }
}

#[test]
fn work_in_another_language_is_listed_when_it_is_identical() {
    let dir = course::dir();
    for (id, comment) in [("ann", ""), ("bob", ""), ("cyd", "\n# Mine\n")] {
        dir.write(&format!("class/{id}/main.sh"), format!("{RIGHT}{comment}"));
    }
    dir.grade(&["class"]).success();
    let attention = dir.read("grades/attention.csv");
    assert!(attention.contains("ann,,the graded files are identical to those of bob") && !attention.contains("cyd"));
}
