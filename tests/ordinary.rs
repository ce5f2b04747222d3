//! Work as students really hand it in gets its mark, and nothing of the solution gets out.

use std::process::Command;

use serde_json::{Value, json};

use crate::needs;
use crate::support::{CLASS, TestDir, check, lost_ids};

const TOTAL: &str = "def total(values: list[int]):\n    return sum(values)\n";
const TWICE: &str = "def twice(n: int):\n    return 2 * n\n";
const STARTER: &str = "def total(values):\n    pass\n\ndef twice(n):\n    return 0\n";

fn derived(solution: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("mine/lab.py", solution);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir
}

fn graded(dir: &TestDir, files: &[(&str, &str)]) -> Value {
    let _ = std::fs::remove_dir_all(dir.path("pat"));
    for (name, text) in files {
        dir.write(&format!("pat/{name}"), text);
    }
    dir.check(&["-a", "task", "pat"])
}

fn notebook(cells: &[&str]) -> String {
    let picture = json!([{ "data": { "image/png": "A".repeat(2 << 20) } }]);
    let cells: Vec<_> =
        cells.iter().map(|code| json!({ "cell_type": "code", "source": code, "outputs": picture })).collect();
    json!({ "cells": cells }).to_string()
}

#[test]
fn the_work_is_found_wherever_a_student_keeps_it() {
    needs!("python3");
    let whole = [TOTAL, TWICE].concat();
    let dir = derived(&whole);
    let with_helper = |import: &str| format!("{import}\ndef total(values):\n    return add(values)\n{TWICE}");
    let helper = "def add(values):\n    return sum(values)\n";
    let layouts: [&[(&str, &str)]; 9] = [
        &[("lab.py", STARTER), ("lab_done.py", &whole)],
        &[("starter/lab.py", STARTER), ("work/lab.py", &whole)],
        &[("lab.ipynb", &notebook(&[STARTER])), ("lab-Copy1.ipynb", &notebook(&["!ls\nlen?", &whole]))],
        &[("one.py", TOTAL), ("2 of 2.py", TWICE)],
        &[("lab.py", &with_helper("from tools.sums import add")), ("tools/__init__.py", ""), ("tools/sums.py", helper)],
        &[("lab.py", &with_helper("from .sums import add")), ("sums.py", helper)],
        &[("src/my.lab/lab.py", &with_helper("from ..sums import add")), ("src/sums.py", helper), ("README.py", "")],
        &[("src/app/lab.py", &with_helper("from app.sums import add")), ("src/app/sums.py", helper), ("setup.py", "")],
        &[("lab.py", &format!("{whole}sum = total([1])\nprint(sum)\ntwice = twice(2)\n"))],
    ];
    for (place, files) in layouts.into_iter().enumerate() {
        let record = graded(&dir, files);
        assert_eq!(record["score"], 100.0, "layout {place}: {record:#}");
        assert_eq!(record["repairs"].to_string().contains(", and not "), place < 3, "layout {place}");
    }
    let renamed = graded(&dir, &[("lab.py", &whole.replace("twice", "double"))]);
    assert_eq!(lost_ids(&renamed), ["interface/names"]);
}

#[test]
fn a_starter_in_cpp_gives_way_to_the_finished_copy() {
    let dir = TestDir::new();
    dir.copy(&format!("{CLASS}/avery"), "pat/done");
    dir.write("pat/Rook.hpp", "#pragma once\n");
    dir.write("pat/Rook.cpp", "bool Rook::canCastle(const ChessPiece& other) const { return false; }\n");
    let record = dir.check(&["pat"]);
    assert_eq!(record["score"], 100.0, "{record:#}");
    assert!(record["repairs"].to_string().contains("graded done/Rook.cpp, and not Rook.cpp"));
}

#[test]
fn numbers_are_compared_at_their_own_size_and_by_their_value() {
    needs!("python3");
    let solution = "def energy(hertz: float):\n    return 6.626e-34 * hertz\n\
        def power(n: int):\n    assert 0 <= n < 4\n    return 10 ** (2000 * n)\n\
        def half(n: int):\n    return n / 2\n\
        def limit(n: int):\n    return float('inf') if n == 3 else 1.0\n";
    let dir = derived(solution);
    let cases: [(&str, &str, &[&str]); 6] = [
        ("6.626e-34 * hertz", "hertz * 6.626 / 1e34", &[]),
        ("6.626e-34 * hertz", "0", &["behaviour/energy"]),
        ("(2000 * n)", "(2000 * n) + n // 3", &["behaviour/power"]),
        ("n / 2", "__import__('fractions').Fraction(n, 2)", &[]),
        ("n / 2", "__import__('decimal').Decimal(n) / 2", &[]),
        ("'inf'", "'nan'", &["behaviour/limit"]),
    ];
    for (old, new, lost) in cases {
        assert_eq!(lost_ids(&graded(&dir, &[("lab.py", &solution.replace(old, new))])), lost, "{new}");
    }
}

#[test]
fn only_what_a_raise_means_to_raise_counts_and_it_is_named() {
    needs!("python3");
    let solution = "def root(n: int):\n    if n < 0:\n        raise Exception('no')\n    return n\n\
        def key(n: int):\n    if n < 0:\n        raise KeyError(n)\n    return n\n";
    let dir = derived(solution);
    for (old, new, said) in [
        ("Exception('no')", "Exeption('no')", "raised NameError"),
        ("Exception('no')", "'no'", "raised TypeError"),
        ("Exception('no')", "KeyError('no')", ""),
    ] {
        let record = graded(&dir, &[("lab.py", &solution.replace(old, new))]);
        let message = check(&record, "behaviour/root")["message"].as_str().unwrap();
        assert!(message.starts_with(said) && message.is_empty() == said.is_empty(), "{message}");
    }
}

#[test]
fn a_slip_in_what_a_function_prints_costs_two_points_unless_it_is_the_task() {
    needs!("python3");
    let solution = "def count(n: int):\n    print(*range(n))\n\ndef shout(word: str):\n    print(word.upper())\n";
    let dir = derived(solution);
    let spaced = graded(&dir, &[("lab.py", &solution.replace("*range(n)", "*range(n), ''"))]);
    assert_eq!(spaced["score"], 98.0);
    let echoed = graded(&dir, &[("lab.py", &solution.replace(".upper()", ""))]);
    assert!(echoed["score"].as_f64().unwrap() < 70.0, "{echoed:#}");
}

#[test]
fn a_call_whose_reply_is_taken_away_fails() {
    needs!("python3");
    let dir = derived(TWICE);
    let skips = "import sys\nworker = sys.modules['__main__'].Worker\nreal = vars(worker).get('real', worker.step)\n\
        worker.real = real\nworker.step = lambda self, call: self.argument(call[-1]) != 3 and real(self, call)\n";
    assert_eq!(lost_ids(&graded(&dir, &[("lab.py", &format!("{skips}{TWICE}"))])), ["behaviour/twice"]);
}

#[test]
fn neither_feedback_nor_a_kit_holds_anything_of_a_hidden_function() {
    needs!("python3");
    let solution = "def secret(n: int):\n    '''\n    >>> secret(27182)\n    '''\n    return n * 7919 % 13\n\n\
        def shown(n: int):\n    return secret(n) + 1\n";
    let dir = derived(solution);
    dir.edit("task/assignment.toml", "hidden = []", "hidden = [\"secret\"]");
    let peeks = "def secret(n):\n    return -n\n\ndef shown(n):\n    global kept\n    \
        kept = str(secret.__code__.co_consts)\n    print(kept)\n    return secret(n) + 1 if '7919' not in kept else kept\n";
    let record = graded(&dir, &[("lab.py", peeks)]);
    assert_eq!(lost_ids(&record), ["behaviour/shown"]);
    assert!(!record.to_string().contains("7919"), "{record:#}");

    dir.append("task/assignment.toml", "\n[[accept]]\ncall = \"secret(27182)\"\nanswer = \"5\"\n");
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    let recorded = Command::new("gzip").arg("-dc").arg(dir.path("kit/recorded.json.gz")).output().unwrap().stdout;
    let recorded: Value = serde_json::from_slice(&recorded).unwrap();
    assert!(recorded["answers"].to_string().contains("\"Int\":3"));
    assert!(!(recorded["answers"].to_string() + &dir.read("kit/assignment.toml")).contains("27182"));
}

#[test]
fn a_virtual_environments_packages_are_used_and_a_missing_one_holds_the_mark() {
    needs!("python3");
    let dir = derived(TWICE);
    dir.write("class/pat/lab.py", "import doubling\ndef twice(n):\n    return doubling.of(n)\n");
    dir.write("class/sam/lab.py", format!("import unused\n{TWICE}"));
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    assert!(dir.read("grades/gradebook.csv").contains("pat,,pending,,100,10\nsam,,graded,100,"));
    assert!(dir.read("grades/attention.csv").contains("the module `doubling`"));
    // An adjustment of 0 says that the mark stands as it is.
    dir.write("seen.csv", "id,adjustment\npat,0\n");
    dir.referee(&["grade", "-a", "task", "class", "--out", "seen", "--marks", "seen.csv"]).assert().success();
    assert!(dir.read("seen/gradebook.csv").contains("pat,,graded,10,"));

    assert!(
        Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(dir.path("env")).status().unwrap().success()
    );
    let library = std::fs::read_dir(dir.path("env/lib")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(library.join("site-packages/doubling.py"), "def of(n):\n    return 2 * n\n").unwrap();
    let path = format!("{}:{}", dir.path("env/bin").display(), std::env::var("PATH").unwrap());
    dir.referee(&["grade", "-a", "task", "class"]).env("PATH", path).assert().success();
    assert!(dir.read("grades/gradebook.csv").contains("pat,,graded,100,"));
}

#[test]
fn examples_past_the_limits_are_refused_with_their_line() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/lab.py", TOTAL);
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (argument, cause) in [(deep, "more than"), (format!("{:?}", vec![1; 120_000]), "more than 20000 values")] {
        dir.write("big.calls", format!("total([1])\n\ntotal({argument})\n"));
        let refused = dir.referee(&["init", "task", "--solution", "mine", "--examples", "big.calls"]).assert().code(2);
        refused.stderr(predicates::str::is_match(format!("big.calls:3: .*{cause}")).unwrap());
    }
}
