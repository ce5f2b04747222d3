//! Only what was promised is charged, and the instructor is asked the rest, alike in every language.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::needs;
use crate::support::course::marks;
use crate::support::{TestDir, check, lost_ids};

/// One task in one language: its file, its solution, its examples, and each student's edit.
struct Task {
    file: &'static str,
    solution: &'static str,
    examples: &'static str,
    edits: [(&'static str, &'static str); 5],
}

const STUDENTS: [&str; 5] = ["right", "empty", "sorted", "order", "wrong"];

const IN_CPP: Task = Task {
    file: "task.cpp",
    solution: "#include <vector>
int place(const std::vector<int>& items, int wanted) {
    int at = 0;
    for (int item : items) at += item < wanted;
    return at;
}
std::vector<int> evens(const std::vector<int>& items) {
    std::vector<int> kept;
    for (int item : items) if (item % 2 == 0) kept.push_back(item);
    return kept;
}
",
    examples: "place({1, 5, 10}, 5);\n\nevens({4, 1, 2});\n",
    edits: [
        ("item < wanted", "wanted > item"),
        ("int at = 0;", "int at = 0 * items.at(0);"),
        ("at += item < wanted;", "{ if (item >= wanted) break; at++; }"),
        ("kept.push_back(item)", "kept.insert(kept.begin(), item)"),
        ("item < wanted", "item <= wanted"),
    ],
};

const IN_PYTHON: Task = Task {
    file: "task.py",
    solution: "def place(items, wanted):
    at = 0
    for item in items:
        at += item < wanted
    return at
def evens(items):
    kept = []
    for item in items:
        if item % 2 == 0:
            kept.append(item)
    return kept
",
    examples: "place([1, 5, 10], 5)\n\nevens([4, 1, 2])\n",
    edits: [
        ("item < wanted", "wanted > item"),
        ("at = 0", "at = 0 * items[0]"),
        ("at += item < wanted", "if item >= wanted: break\n        at += 1"),
        ("kept.append(item)", "kept.insert(0, item)"),
        ("item < wanted", "item <= wanted"),
    ],
};

fn derived(task: &Task) -> TestDir {
    derived_in(TestDir::new(), task)
}

fn derived_in(dir: TestDir, task: &Task) -> TestDir {
    dir.write(&format!("mine/{}", task.file), task.solution);
    dir.write("examples.calls", task.examples);
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    for (student, (find, replace)) in STUDENTS.iter().zip(task.edits) {
        dir.write(&format!("class/{student}/{}", task.file), task.solution.replace(find, replace));
    }
    dir
}

fn grade(dir: &TestDir) -> assert_cmd::assert::Assert {
    dir.referee(&["grade", "-a", "task", "class"]).assert().success()
}

/// Each student's status, with the percentage that they keep of each function's points.
fn shares(dir: &TestDir) -> Vec<String> {
    let share =
        |check: &Value| (100.0 * check["score"].as_f64().unwrap() / check["max_score"].as_f64().unwrap()).round();
    let line = |mark: &String| {
        let [id, status, ..] = mark.split(' ').collect::<Vec<_>>()[..] else { panic!("{mark}") };
        let record = dir.json(&format!("grades/results/{id}.json"));
        let [place, evens] = ["behaviour/place", "behaviour/evens"].map(|id| share(check(&record, id)));
        format!("{id} {status} {} {evens}", if place < 75.0 { "less".to_owned() } else { place.to_string() })
    };
    marks(dir, "grades").iter().map(line).collect()
}

#[test]
fn the_same_task_gets_the_same_questions_and_marks_in_cpp_and_python() {
    needs!("python3");
    for task in [IN_CPP, IN_PYTHON] {
        let dir = derived(&task);
        grade(&dir).stdout(contains("3 questions decide 3 marks").and(contains("referee answer -a task --out grades")));
        let asked = dir.json("grades/questions.json");
        let asked: Vec<_> = asked
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["id"], it["kind"], it["text"], it["students"]]))
            .collect();
        let expected = [
            json!(["input-empty", "input", "Do calls of place count when items is empty?", ["empty"]]),
            json!(["input-not-in-order", "input", "Do calls of place count when items is not in order?", ["sorted"]]),
            json!(["order", "order", "Must evens give items in the same order as your solution?", ["order"]]),
        ];
        assert_eq!(asked, expected, "{}", task.file);
        let before = [
            "empty pending 100 100",
            "order pending 100 100",
            "right graded 100 100",
            "sorted pending 100 100",
            "wrong graded less 100",
        ];
        assert_eq!(shares(&dir), before, "{}", task.file);

        dir.referee(&[
            "answer",
            "-a",
            "task",
            "input-empty=required",
            "input-not-in-order=free",
            "order/evens=required",
        ])
        .assert()
        .success();
        grade(&dir).stdout(contains("question").not());
        let after = [
            "empty graded 75 100",
            "order graded 100 75",
            "right graded 100 100",
            "sorted graded 100 100",
            "wrong graded less 100",
        ];
        assert_eq!(shares(&dir), after, "{}", task.file);
        assert_eq!(dir.json("grades/questions.json"), json!([]));
    }
}

#[test]
fn an_answer_builds_nothing_again_and_shards_ask_the_same() {
    let dir = derived_in(TestDir::cold(), &IN_CPP);
    let run = |arguments: &[&str]| dir.referee(arguments).assert().success();
    for shard in ["1/2", "2/2"] {
        run(&["grade", "-a", "task", "class", "--shard", shard, "--out", &shard[..1]]);
    }
    run(&["report", "--out", "merged", "1", "2"]);
    run(&["grade", "-a", "task", "class"]);
    assert_eq!(dir.read("merged/questions.json"), dir.read("grades/questions.json"));

    let cached = || std::fs::read_dir(dir.path(".cache/entries")).unwrap().count();
    let before = cached();
    run(&["answer", "-a", "task", "input-empty=required", "input-not-in-order=free", "order=free"]);
    run(&["grade", "-a", "task", "class"]);
    assert_eq!((shares(&dir)[0].as_str(), cached()), ("empty graded 75 100", before));
}

#[test]
fn before_there_is_a_class_an_open_question_costs_nothing_and_can_be_answered() {
    needs!("python3");
    let dir = derived(&IN_PYTHON);
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success().stdout(contains("referee answer -a task"));
    let record = dir.check(&["-a", "kit", "class/empty"]);
    assert_eq!((&record["score"], &record["open"]), (&json!(100.0), &json!(["input-empty"])));
    assert!(record["notes"][0].as_str().unwrap().contains("place([], 1)"), "{record:#}");

    dir.referee(&["answer", "-a", "task"])
        .assert()
        .success()
        .stdout(contains("[input-empty]").and(contains("place([], 1)")));
    dir.referee(&["answer", "-a", "task", "input-emty=free"])
        .assert()
        .code(2)
        .stderr(contains("did you mean `input-empty`"));
    dir.referee(&["answer", "-a", "task", "input-empty/place=required"]).assert().success();
    dir.referee(&["kit", "task", "-o", "later"]).assert().success();
    assert_eq!(lost_ids(&dir.check(&["-a", "later", "class/empty"])), ["behaviour/place"]);

    dir.edit("task/assignment.toml", "\"items is empty\"", "\"items is emty\"");
    dir.referee(&["check", "-a", "task", "mine"])
        .assert()
        .code(2)
        .stderr(contains("assignment.toml:").and(contains("`items is empty`")));
}

const MISSES: &str = "def misses(a: str, b: str, limit: int):
    count = 0
    for x, y in zip(a, b):
        count += x != y
        if count > limit:
            break
    return count
def helper(n: int):
    return n + 1
";

#[test]
fn a_checker_a_second_solution_or_a_starter_says_more() {
    needs!("python3");
    let dir = TestDir::new();
    let whole = MISSES.replace("count > limit", "False");
    dir.write("mine/a.py", MISSES);
    dir.write("other/a.py", &whole[..whole.find("def helper").unwrap()]);
    dir.write("given/a.py", "def misses(a, b, limit):\n    pass\n");
    dir.write("wrong/a.py", MISSES.replace("count > limit", "count >= limit"));
    dir.write(
        "check.py",
        "def check_misses(answer, a, b, limit):\n    return answer > limit < sum(x != y for x, y in zip(a, b))\n",
    );
    let cases: [(&[&str], &[&str]); 4] = [
        (&[], &["behaviour/misses", "behaviour/helper"]),
        (&["--starter", "given"], &["behaviour/misses"]),
        (&["--checker", "check.py"], &["behaviour/helper"]),
        (&["--solution", "other"], &[]),
    ];
    for (number, (options, lost)) in cases.into_iter().enumerate() {
        let task = format!("task{number}");
        dir.referee(&["init", &task, "--solution", "mine"]).args(options).assert().success();
        assert_eq!(lost_ids(&dir.check(&["-a", &task, "other"])), lost, "{options:?}");
        assert_eq!(lost_ids(&dir.check(&["-a", &task, "wrong"])), ["behaviour/misses"], "{options:?}");
    }
}

#[test]
fn a_checker_in_cpp_takes_any_of_several_right_answers() {
    let dir = TestDir::new();
    let solution = "int divisor(int n) { for (int d = 2; d < n; d++) if (n % d == 0) return d; return 0; }\n";
    dir.write("mine/a.cpp", solution);
    dir.write(
        "check.cpp",
        "bool check_divisor(int answer, int n) { return answer > 1 && answer < n && n % answer == 0; }\n",
    );
    dir.referee(&["init", "task", "--solution", "mine", "--checker", "check.cpp"]).assert().success();
    for (answer, lost) in [("return n / d", &[][..]), ("return n", &["behaviour/divisor"])] {
        dir.write("pat/a.cpp", solution.replace("return d", answer));
        assert_eq!(lost_ids(&dir.check(&["-a", "task", "pat"])), lost, "{answer}");
    }
}

#[test]
fn a_function_that_hardly_anyone_has_is_asked_about_and_its_points_are_shared_out() {
    needs!("python3");
    let dir = derived(&IN_PYTHON);
    for student in STUDENTS {
        let file = format!("class/{student}/task.py");
        dir.write(&file, &IN_PYTHON.solution[..IN_PYTHON.solution.find("def evens").unwrap()]);
    }
    grade(&dir);
    assert_eq!(dir.json("grades/results/right.json")["open"], json!(["member"]));
    dir.referee(&["answer", "-a", "task", "--suggested"]).assert().success();
    grade(&dir);
    assert!(marks(&dir, "grades").iter().all(|mark| mark.ends_with("graded 100")), "{:?}", marks(&dir, "grades"));
}

#[test]
fn a_slip_that_most_of_the_class_makes_is_asked_about_and_can_be_forgiven() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def show(count):\n    print('Items left:', count + 1)\n";
    dir.write("mine/task.py", solution);
    dir.write("examples.calls", "show(3)\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    let edits = [("a", "Items", "items"), ("b", ":'", "'"), ("c", "1)", "1, end='')"), ("d", "+ 1", "+ 2")];
    for (student, find, replace) in edits {
        dir.write(&format!("class/{student}/task.py"), solution.replace(find, replace));
    }
    let graded_with = |answer: &str| {
        dir.referee(&["answer", "-a", "task", answer]).assert().success();
        grade(&dir);
        marks(&dir, "grades")
    };
    grade(&dir);
    assert_eq!(dir.json("grades/results/a.json")["open"], json!(["answer"]));
    let unanswered = dir.read("task/assignment.toml");
    let forgiven = graded_with("answer=free");
    assert_eq!(forgiven[..3], ["a graded 100", "b graded 100", "c graded 100"]);
    assert_ne!(forgiven[3], "d graded 100");

    dir.write("task/assignment.toml", unanswered);
    grade(&dir);
    assert_eq!(graded_with("answer=required")[..3], ["a graded 98", "b graded 98", "c graded 98"]);
}
