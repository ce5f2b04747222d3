//! The marking page's server admits only the staff, and loses nothing that it has called saved.

use std::fs::{self, File};
use std::path::Path;

use predicates::str::contains;
use serde_json::{Value, json};

use crate::needs;
use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::server::Server;
use crate::support::{TestDir, binary};

/// With `al` at 100, and `bo` and `cy` at 70 for one fault.
fn graded() -> TestDir {
    let dir = course::dir();
    for (id, program) in [("al", RIGHT), ("bo", NO_UNDO), ("cy", NO_UNDO)] {
        dir.write(&format!("class/{id}/main.sh"), program);
    }
    dir.grade(&["class"]).success();
    dir
}

fn serve(dir: &TestDir) -> Server {
    Server::start(&mut dir.process(binary(), &["serve"]))
}

/// What the page shows of a student just now.
fn shown(server: &Server, id: &str) -> Value {
    let class = server.get("class");
    let student = class["students"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    server.get(&format!("student/{}", student["key"].as_str().unwrap()))
}

/// Gives the id of the entry.
fn save(server: &Server, id: &str, wish: Value) -> Value {
    let response = server.change(&shown(server, id), wish);
    assert_eq!(response.status, 200, "{}", response.body);
    let saved: Value = serde_json::from_str(&response.body).unwrap();
    assert_eq!(saved["warning"], Value::Null);
    saved["entry"].clone()
}

fn adjustment(value: &str) -> Value {
    json!({ "kind": "mark", "column": "adjustment", "value": value })
}

fn undo(entry: &Value) -> Value {
    json!({ "kind": "undo", "entry": entry })
}

#[test]
fn only_its_own_page_with_the_secret_is_answered_and_no_path_names_a_file() {
    let dir = graded();
    let server = serve(&dir);
    let Server { host, secret, .. } = &server;
    assert!(host.starts_with("127.0.0.1:") && secret.len() == 32);
    let change =
        json!({ "who": "Eve", "seen": 0, "kind": "item", "item": "i", "row": "", "text": "Free", "cost": "+9" });
    for head in [
        format!("GET / HTTP/1.1\r\nHost: {host}"),
        format!("GET /{}/api/class HTTP/1.1\r\nHost: {host}", "0".repeat(32)),
        format!("GET /{secret}/api/class HTTP/1.1\r\nHost: other.invalid"),
        format!("POST /api/change HTTP/1.1\r\nHost: {host}"),
        format!("POST /{secret}/api/change HTTP/1.1\r\nHost: {host}\r\nOrigin: http://other.invalid"),
    ] {
        let response = server.send(&head, &change.to_string());
        assert!(response.status == 403 && !response.body.contains(secret), "{head}");
    }
    assert!(!dir.path("grades/decisions.jsonl").exists());
    assert_eq!(server.send(&format!("GET /{secret}/ HTTP/1.1\r\nHost: localhost:9000"), "").status, 200);

    let feedback = |id| format!("feedback/{}", shown(&server, id)["summary"]["key"].as_str().unwrap());
    fs::remove_file(dir.path("grades/feedback/bo.html")).unwrap();
    std::os::unix::fs::symlink(dir.path("quick/assignment.toml"), dir.path("grades/feedback/bo.html")).unwrap();
    for path in [
        "class.json",
        "../quick/assignment.toml",
        "feedback/..%2Fclass.json",
        "serve/page/../mod.rs",
        "similar/../index.html",
        &feedback("bo"),
    ] {
        assert_eq!(server.ask("GET", path, "").status, 404, "{path}");
    }
    let page = server.ask("GET", "", "");
    assert!(page.head.contains("default-src 'none'; script-src 'self';") && !page.head.contains("unsafe"));
    for stored in [&feedback("al"), server.get("class")["similar"].as_str().unwrap()] {
        assert!(server.ask("GET", stored, "").head.contains("Content-Security-Policy: sandbox;"), "{stored}");
    }
    assert_eq!(server.ask("POST", "api/change", &" ".repeat(1_100_000)).status, 413);
}

#[test]
fn a_change_that_would_overwrite_another_unseen_is_refused() {
    let dir = graded();
    let server = serve(&dir);
    let [al, bo] = ["al", "bo"].map(|id| shown(&server, id));
    let item = |cost| json!({ "kind": "item", "item": "i", "row": "", "text": "Long", "cost": cost });
    for (first, second) in [(adjustment("-1"), adjustment("-2")), (item("1"), item("2"))] {
        assert_eq!(server.change(&al, first).status, 200);
        let refused = server.change(&al, second);
        assert!(refused.status == 409 && refused.body.contains("Ann has just made a change"), "{}", refused.body);
    }
    assert_eq!(server.change(&bo, adjustment("-2,5")).status, 200);
    assert_eq!(server.change(&shown(&server, "cy"), adjustment("much")).status, 400);

    let cy = shown(&server, "cy");
    dir.write("class/cy/main.sh", RIGHT);
    dir.grade(&["class"]).success();
    assert!(server.change(&cy, adjustment("-9")).body.contains("is not what you saw"));
    assert_eq!(marks(&dir, "grades"), ["al graded 99", "bo graded 67.5", "cy graded 100"]);
}

#[test]
fn what_was_saved_outlasts_a_kill_and_can_be_undone_afterwards() {
    let dir = graded();
    let server = serve(&dir);
    let first = save(&server, "al", adjustment("-1"));
    let before = ["gradebook.csv", "results/al.json"].map(|file| (file, dir.read(&format!("grades/{file}"))));
    let second = save(&server, "al", adjustment("-5"));
    drop(server);
    // As if it had died before it wrote these, and in the middle of another entry.
    for (file, text) in before {
        dir.write(&format!("grades/{file}"), text);
    }
    dir.append("grades/decisions.jsonl", "{\"format\":1,\"id\":\"4f");

    let server = serve(&dir);
    assert_eq!(marks(&dir, "grades")[0], "al graded 95");
    assert!(server.change(&shown(&server, "al"), undo(&first)).body.contains("undo that first"));
    let undone = save(&server, "al", undo(&second));
    assert_eq!(marks(&dir, "grades")[0], "al graded 99");
    save(&server, "al", undo(&undone));
    dir.grade(&["class"]).success();
    assert_eq!(marks(&dir, "grades")[0], "al graded 95");
}

#[test]
fn a_change_that_cannot_be_saved_says_so_and_changes_nothing() {
    let dir = graded();
    let server = serve(&dir);
    let al = shown(&server, "al");
    let lock = File::open(dir.path("grades/.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(server.change(&al, adjustment("-1")).status, 503);
    lock.unlock().unwrap();
    std::os::unix::fs::symlink("absent/log", dir.path("grades/decisions.jsonl")).unwrap();
    let refused = server.change(&al, adjustment("-1"));
    assert!(refused.status == 500 && refused.body.contains("cannot write"), "{}", refused.body);
    assert_eq!((&shown(&server, "al")["score"], marks(&dir, "grades")[0].as_str()), (&json!(100.0), "al graded 100"));
}

#[test]
fn a_fault_is_priced_for_all_who_share_it_and_a_hidden_one_stays_hidden() {
    let dir = graded();
    dir.write("policy.toml", "[[override]]\nstudent = \"cy\"\ncheck = \"scenario/undo\"\nscore = 1\n");
    let server = serve(&dir);
    let fault = &shown(&server, "bo")["findings"][0]["fault"];
    let entry = save(&server, "bo", json!({ "kind": "fault", "fault": fault, "comment": "Keep a stack", "cost": "4" }));
    assert_eq!(marks(&dir, "grades"), ["al graded 100", "bo graded 96", "cy graded 96"]);
    assert!(
        ["bo.html", "cy.txt"].iter().all(|file| dir.read(&format!("grades/feedback/{file}")).contains("Keep a stack"))
    );

    dir.edit("quick/assignment.toml", "kind =", "hidden = [\"scenario/undo\"]\nkind =");
    dir.grade(&["--policy", "policy.toml", "class"]).success();
    assert_eq!(marks(&dir, "grades"), ["al graded 100", "bo graded 96", "cy graded 71"]);
    assert_eq!(dir.read("grades/feedback/bo.txt")[2..], dir.read("grades/feedback/al.txt")[2..]);
    assert!(!dir.read("grades/feedback/bo.html").contains("stack"));
    assert_eq!(shown(&server, "bo")["findings"][0]["isHidden"], true);
    let undone = save(&server, "bo", undo(&entry));
    assert_eq!(marks(&dir, "grades"), ["al graded 100", "bo graded 70", "cy graded 71"]);

    save(&server, "bo", undo(&undone));
    for id in ["bo", "cy"] {
        dir.write(&format!("class/{id}/main.sh"), RIGHT);
    }
    dir.grade(&["class"]).success().stdout(contains("Nobody now has the fault in undo"));
}

#[test]
fn a_sheet_and_the_page_share_one_log_and_neither_overwrites_the_other_unseen() {
    let dir = graded();
    dir.append("quick/assignment.toml", "manual = [{ name = \"design\", points = 10 }]\n");
    dir.write("grades/marks.csv", "id,design\nal,7\n");
    dir.grade(&["class"]).success();
    let server = serve(&dir);
    assert_eq!(shown(&server, "al")["numbers"]["design"], 7.0);
    save(&server, "al", json!({ "kind": "mark", "column": "design", "value": "9" }));
    save(&server, "bo", json!({ "kind": "review", "row": "design", "done": true }));
    let report = |rows: &str| {
        dir.write("grades/marks.csv", format!("id,design\n{rows}"));
        dir.referee(&["report", "grades"]).assert()
    };
    report("al,6\n").code(2).stderr(contains("Ann on the marking page gives 9"));
    report("al,7\nbo,1\n").code(2).stderr(contains("marks.csv:3: the design of `bo` was marked on the marking page"));
    report("al,7\ncy,2\n").success();
    assert_eq!(marks(&dir, "grades"), ["al graded 109", "bo graded 80", "cy graded 72"]);
    assert_eq!(shown(&server, "cy")["score"], 72.0);
}

#[test]
fn an_answer_takes_in_no_other_submissions_and_overwrites_no_other_answer() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def evens(items):\n    return [item for item in items if item % 2 == 0]\n";
    dir.write("mine/task.py", solution);
    dir.write("examples.calls", "evens([4, 1, 2])\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    dir.write("class/al/task.py", solution.replace("in items", "in items[::-1]"));
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    let server = serve(&dir);
    let answer =
        |word| server.ask("POST", "api/answer", &json!({ "who": "Ann", "id": "order", "answer": word }).to_string());

    dir.write("class/bo/task.py", solution);
    assert!(answer("free").body.contains("Saved, but the marks and files are not up to date"));
    assert_eq!(marks(&dir, "grades"), ["al pending"]);
    assert!(answer("required").body.contains("Ann has answered this already"));
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["al graded 100", "bo graded 100"]);

    dir.append("task/assignment.toml", "# Edited.\n");
    let entry = &server.get("history/0")["lines"][0]["id"];
    assert!(server.change(&shown(&server, "al"), undo(entry)).body.contains("assignment.toml has changed since"));
}

#[test]
fn a_folder_that_cannot_be_marked_is_refused_with_the_reason() {
    let dir = graded();
    dir.grade(&["--shard", "1/2", "--out", "part", "class"]).success();
    for (arguments, cause) in [
        (["--out", "absent"], "holds no results"),
        (["--out", "part"], "merge them"),
        (["-a", "san-chess"], "holds the marks of first-moves"),
    ] {
        dir.referee(&["serve", "--port", "0"]).args(arguments).assert().code(2).stderr(contains(cause));
    }
    assert!(!dir.path("absent").exists());
}

/// Runs a script of `tests/browser` in a folder of its own.
fn in_a_browser(script: &str) {
    needs!("python3", "node", "chromium");
    let dir = TestDir::new();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser").join(script);
    let output = dir.process(Path::new("node"), &[]).arg(script).env("REFEREE", binary()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_two_assistants_mark_a_class_in_a_browser() {
    in_a_browser("marking.js");
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_the_stored_pages_filter_and_step_in_a_browser() {
    in_a_browser("pages.js");
}
