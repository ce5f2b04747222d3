//! A member earns points only for what it was seen to do, and `init` makes tests that see enough.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::needs;
use crate::support::course::marks;
use crate::support::{TestDir, charged, check, losses};

const SHELF: &str = "class Shelf:
    def __init__(self):
        self._books = []
    def stock(self, code: int) -> None:
        self._books.append(code)
    def copies(self, code: int) -> int:
        return self._books.count(code)
    def size(self) -> int:
        return len(self._books)
";

/// Derives `task` from one file, and gives what `init` printed.
fn derive(dir: &TestDir, file: &str, solution: &str, examples: &str) -> String {
    dir.write(&format!("mine/{file}"), solution);
    dir.write("examples.calls", examples);
    let init = dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    String::from_utf8_lossy(&init.get_output().stdout).into_owned()
}

/// The functions that fail in a copy of the solution with one edit.
fn failing(dir: &TestDir, file: &str, find: &str, replace: &str) -> Vec<String> {
    dir.write(&format!("work/{file}"), dir.read(&format!("mine/{file}")));
    dir.edit(&format!("work/{file}"), find, replace);
    let record = dir.check(&["-a", "task", "work"]);
    let failed = losses(&record).into_iter().filter(|it| it["status"] == "failed");
    failed.map(|it| it["subject"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn members_behind_a_broken_filler_are_blocked_until_the_instructor_answers() {
    needs!("python3");
    let dir = TestDir::new();
    derive(&dir, "shelf.py", SHELF, "");
    // The other field keeps the solution's `stock` from standing in.
    let broken = "class Shelf:
    def __init__(self):
        self.seen = {}
        self.total = 0
    def stock(self, code):
        self.seen[code] += 1
    def copies(self, code):
        return -self.seen.get(code, 0)
    def size(self):
        return self.total
";
    dir.write("class/ada/shelf.py", broken);
    let grade = || dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    grade().stdout(contains("1 question decides 1 mark"));
    assert_eq!(dir.json("grades/questions.json")[0]["kind"], "untried");
    let record = dir.json("grades/results/ada.json");
    let copies = check(&record, "behaviour/Shelf.copies");
    assert_eq!(copies["status"], "blocked");
    assert_eq!(copies["message"], "it cannot be seen to work until Shelf.stock works");

    dir.referee(&["answer", "-a", "task", "untried/Shelf.size=free", "untried/Shelf.copies=required"])
        .assert()
        .success();
    grade();
    let record = dir.json("grades/results/ada.json");
    assert_eq!(check(&record, "behaviour/Shelf.size")["status"], "passed");
    assert_eq!(check(&record, "behaviour/Shelf.copies")["score"], 0.0);
}

#[test]
fn a_filler_that_does_nothing_is_the_only_one_to_fail() {
    needs!("python3");
    let dir = TestDir::new();
    derive(&dir, "shelf.py", SHELF, "");
    assert_eq!(failing(&dir, "shelf.py", "self._books.append(code)", "pass"), ["Shelf.stock"]);
}

#[test]
fn a_fault_that_leaves_the_object_sound_blocks_nothing() {
    needs!("python3");
    let dir = TestDir::new();
    derive(&dir, "shelf.py", &SHELF.replace("append(code)", "append(code)\n        print('Stocked', code)"), "");
    dir.write("work/shelf.py", SHELF.replace("= []", "= []\n        self._spare = {}"));
    assert_eq!(charged(&dir.check(&["-a", "task", "work"])), ["Shelf.stock"]);
}

#[test]
fn what_no_test_can_judge_is_named_and_asked_about() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def double(n: int) -> int:\n    return 2 * n\ndef is_open(word: str) -> bool:\n    return hash(len(word)) == 987 ** 3\n";
    let summary = derive(&dir, "task.py", solution, "");
    assert!(summary.contains("Graded: double.\nNot graded: is_open: all of its tests have one answer.\n"), "{summary}");
    dir.write("class/ada/task.py", solution);
    let grade = || dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    grade()
        .stdout(contains("Not tested, and no part of the marks: is_open.").and(contains("1 question decides 1 mark")));
    assert_eq!(dir.json("grades/results/ada.json")["untested"][0]["subject"], "is_open");

    let undecided = dir.read("task/assignment.toml");
    dir.referee(&["answer", "-a", "task", "untested=free"]).assert().success();
    grade();
    assert_eq!(marks(&dir, "grades"), ["ada graded 100"]);

    dir.write("task/assignment.toml", undecided);
    dir.referee(&["answer", "-a", "task", "untested=required"]).assert().success();
    grade();
    let record = dir.json("grades/results/ada.json");
    assert_eq!((&record["manual"][0]["name"], &record["max_score"]), (&json!("is_open"), &json!(100.0)));
}

#[test]
fn limits_are_tried_in_tables_in_defaults_in_texts_and_after_arithmetic() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def rank(points):
    for least, name in [(730, 'gold'), (410, 'silver')]:
        if points >= least:
            return name
    return 'none'
def tall(heights, least=163):
    return [it for it in heights if it >= least]
def fine(days):
    return 'most' if days * 35 >= 2555 else 'some'
def unit(size):
    return 'GB' if size >= 4_000_000_000 else 'B'
def half(clock):
    return 'late' if int(clock.split(':')[0]) >= 17 else 'early'
";
    derive(
        &dir,
        "task.py",
        solution,
        "rank(800)\n\nrank(5)\n\ntall([150, 190])\n\nfine(3)\n\nunit(7)\n\nhalf('9:30')\n\nhalf('22:05')\n",
    );
    for (find, replace, function) in [
        ("(410,", "(411,", "rank"),
        ("it >= least", "it > least", "tall"),
        (">= 2555", "> 2555", "fine"),
        (">= 4_", "> 4_", "unit"),
        (">= 17", "> 17", "half"),
    ] {
        assert_eq!(failing(&dir, "task.py", find, replace), [function]);
    }
}

#[test]
fn a_wrong_type_counts_where_the_solution_checks_for_it_and_a_plus_is_asked_about() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def seats(rows):
    if rows < 0 or not isinstance(rows, int):
        raise ValueError('no such hall')
    return 6 * rows
def is_score(text):
    return all(part.isdigit() for part in text.split(':'))
";
    derive(
        &dir,
        "task.py",
        solution,
        "seats(3)\n\nseats(-1)\n\nis_score('3:1')\n\nis_score('10:0')\n\nis_score('draw')\n",
    );
    assert_eq!(failing(&dir, "task.py", " or not isinstance(rows, int)", ""), ["seats"]);
    assert!(failing(&dir, "task.py", "text.split", "text.lstrip('+').split").is_empty());
    assert_eq!(dir.check(&["-a", "task", "work"])["open"], json!(["input-malformed"]));
}

#[test]
fn a_false_start_and_a_negative_length_are_tried() {
    let dir = TestDir::new();
    let solution = "int locate(const int a1[], int n1, const int a2[], int n2) {
    if (n1 < 0 || n2 < 0) return -1;
    for (int at = 0; at + n2 <= n1; at++) {
        int same = 0;
        while (same < n2 && a1[at + same] == a2[same]) same++;
        if (same == n2) return at;
    }
    return -1;
}
";
    let summary = derive(&dir, "task.cpp", solution, "int a[] = {3, 8, 3};\nint b[] = {8};\nlocate(a, 3, b, 1);\n");
    assert!(summary.contains("small changes to your solution") && summary.lines().count() <= 4, "{summary}");
    assert_eq!(failing(&dir, "task.cpp", "return at;", "return at;\n        at += same;"), ["locate"]);
    assert_eq!(failing(&dir, "task.cpp", "n2 < 0) return -1", "n2 < 0) return 0"), ["locate"]);
}

#[test]
fn with_no_budget_init_says_what_it_left_untried() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/shelf.py", SHELF);
    dir.referee(&["init", "task", "--solution", "mine", "--budget", "0"])
        .assert()
        .success()
        .stdout(contains("There was no time for a test of the tests; see --budget."));
}

#[test]
fn a_cure_that_only_changes_the_structure_proves_nothing() {
    let dir = TestDir::new();
    let header = "#pragma once
class Line {
  public:
    Line();
    ~Line();
    void join(int id);
    bool leave(int place);
    int dismiss(int id);
    int at(int place) const;
  private:
    struct Node { int id; Node* ahead; Node* behind; };
    Node* door;
    int length;
};
";
    let shared = "#include \"Line.h\"
Line::~Line() { while (length > 0) leave(0); delete door; }
int Line::at(int place) const {
    if (place < 0 || place >= length) return -1;
    Node* node = door->behind;
    while (place-- > 0) node = node->behind;
    return node->id;
}
int Line::dismiss(int id) {
    int count = 0;
    for (int place = length - 1; place >= 0; place--) if (at(place) == id) count += leave(place);
    return count;
}
";
    let ring = "Line::Line() : door(new Node), length(0) { door->ahead = door->behind = door; }
void Line::join(int id) {
    Node* last = door;
    for (int place = 0; place < length; place++) last = last->behind;
    last->behind = door->ahead = new Node{id, last, door};
    length++;
}
bool Line::leave(int place) {
    if (place < 0 || place >= length) return false;
    Node* node = door->behind;
    while (place-- > 0) node = node->behind;
    node->ahead->behind = node->behind;
    node->behind->ahead = node->ahead;
    delete node;
    length--;
    return true;
}
";
    let chain = ring
        .replace("door->behind = door;", "door->behind = nullptr;")
        .replace("door->ahead = new Node{id, last, door}", "new Node{id, last, nullptr}")
        .replace(
            "node->behind->ahead = node->ahead;",
            "if (node->behind) node->behind->ahead = node->ahead; else door->behind = nullptr;",
        );
    dir.write("mine/Line.h", header);
    derive(&dir, "Line.cpp", &format!("{shared}{ring}"), "");
    dir.write("work/Line.h", header);
    dir.write("work/Line.cpp", format!("{shared}{chain}"));
    assert_eq!(charged(&dir.check(&["-a", "task", "work"])), ["Line::leave"]);
}

#[test]
fn verify_renames_private_names_in_python() {
    needs!("python3");
    let dir = TestDir::new();
    derive(&dir, "shelf.py", SHELF, "");
    let output = dir.referee(&["verify", "task", "--format", "json"]).output().unwrap();
    let renamed = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["renamed"];
    assert_eq!(renamed["names"], json!(["_books"]));
    assert!(renamed["tried"] != 0 && renamed["tried"] == renamed["same_checks"], "{renamed}");
}

#[test]
fn a_stored_script_is_tried_and_a_damaged_one_is_placed() {
    needs!("python3");
    let dir = TestDir::new();
    derive(&dir, "words.py", "def size(word: str):\n    return len(word)\n", "");
    let with_a_fault = || failing(&dir, "words.py", "len(word)", "len(word) + (word == 'zebra')");
    assert!(with_a_fault().is_empty());
    let zebra = r#"[{"function":"size","way":0,"on":null,"arguments":[{"Text":[122,101,98,114,97]}]}]"#;
    dir.write("task/found.jsonl", format!("{zebra}\n"));
    assert_eq!(with_a_fault(), ["size"]);
    dir.append("task/found.jsonl", &zebra[..30]);
    dir.referee(&["check", "-a", "task", "work"]).assert().code(2).stderr(contains("found.jsonl:2: this is not"));
}
