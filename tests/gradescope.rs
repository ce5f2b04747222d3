//! The packed zip, unpacked into a scratch root and run as Gradescope runs it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::TestDir;
use crate::support::course::{self, NO_UNDO, RIGHT};

const POLICY: &str = r#"
timezone = "America/New_York"
late_percent_per_day = 10
submissions_per_day = 2
early_bonus = { points = 5, min_score = 80, by = "2026-03-01 23:59" }
"#;

struct Autograder {
    dir: TestDir,
    previous: Vec<Value>,
    own_due: &'static str,
    without: &'static str,
}

impl Autograder {
    fn new(assignment: &str) -> Self {
        Self::within(course::dir(), assignment)
    }

    fn within(dir: TestDir, assignment: &str) -> Self {
        fs::set_permissions(dir.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        dir.write("policy.toml", POLICY);
        dir.referee(&["gradescope", "pack", "-a", assignment, "--policy", "policy.toml", "-o", "pack.zip"])
            .assert()
            .success();
        fs::create_dir(dir.path("root")).unwrap();
        let mut zip = zip::ZipArchive::new(fs::File::open(dir.path("pack.zip")).unwrap()).unwrap();
        zip.extract(dir.path("root/source")).unwrap();
        fs::copy(dir.path("root/source/run_autograder"), dir.path("root/run_autograder")).unwrap();
        Self { dir, previous: Vec::new(), own_due: "2026-03-04T23:59:00-05:00", without: "" }
    }

    /// Runs within Gradescope's 768 MB, and checks that the tests add up to the score.
    fn run(&mut self, time: &str) -> Value {
        let metadata = json!({
            "created_at": time, "assignment": { "due_date": "2026-03-04T23:59:00-05:00", "total_points": "100.0" },
            "users": [{ "sid": null, "email": "pat@example.edu", "assignment": { "due_date": self.own_due } }],
            "previous_submissions": self.previous.iter().rev().collect::<Vec<_>>(),
        });
        self.dir.write("root/submission_metadata.json", metadata.to_string());
        let mut limited = self.dir.process(Path::new("sh"), &["-c", "ulimit -v 786432 && root/run_autograder"]);
        limited.env("REFEREE_SANDBOX_WITHOUT", self.without).output().unwrap();
        let results = self.dir.json("root/results/results.json");
        let sum: f64 = results["tests"].as_array().unwrap().iter().map(|test| test["score"].as_f64().unwrap()).sum();
        assert!((sum - results["score"].as_f64().unwrap()).abs() < 1e-6, "{results:#}");
        results
    }

    fn submit(&mut self, time: &str, program: &str) -> Value {
        self.dir.write("root/submission/main.sh", program);
        let results = self.run(time);
        for earlier in &mut self.previous {
            earlier["results"] = Value::Null;
        }
        self.previous
            .push(json!({ "submission_time": time, "score": results["score"].to_string(), "results": results }));
        results
    }
}

#[test]
fn the_packed_zip_grades_kings_gambit() {
    let mut autograder = Autograder::new("kings-gambit");
    let (succeeded, log) = set_up(&autograder);
    assert!(succeeded && log.contains("The solution earns full marks") && !log.contains("Installing"), "{log}");
    autograder.dir.copy("submissions/kings-gambit/casey", "root/submission");
    let results = autograder.run("2026-03-03T10:00:00.123456-08:00");
    assert_eq!((&results["score"], &results["test_output_format"]), (&json!(97.85), &json!("text")), "{results:#}");
    assert!(results["tests"].to_string().contains("returned true, expected false"));
}

/// A zip of a Python function, unpacked.
fn python_autograder() -> Autograder {
    let dir = course::dir();
    dir.write("mine/sums.py", "def twice(n: int) -> int:\n    return 2 * n\n");
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    Autograder::within(dir, "task")
}

/// Whether `setup.sh` succeeds, and its log. Commands in `bin` stand in for the real ones.
fn set_up(autograder: &Autograder) -> (bool, String) {
    let dir = &autograder.dir;
    let mut setup = dir.process(Path::new("bash"), &["root/source/setup.sh"]);
    let output =
        setup.env("PATH", format!("{}:{}", dir.path("bin").display(), std::env::var("PATH").unwrap())).output();
    let output = output.unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[test]
fn setup_asks_for_the_recorded_release_and_fails_if_the_image_stays_older() {
    crate::needs!("python3");
    let autograder = python_autograder();
    let needs = json!({ "tools": [{ "command": "python3", "release": [3, 99], "flags": [] }], "python_packages": {} });
    autograder.dir.write("root/source/needs.json", needs.to_string());
    let stand_in = autograder.dir.write("bin/micromamba", "#!/bin/sh\necho \"$@\"\n");
    fs::set_permissions(stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let (succeeded, log) = set_up(&autograder);
    assert!(log.contains("root/tools/python3 --override-channels --channel conda-forge python=3.99 pip"), "{log}");
    assert!(!succeeded && log.contains("python3 3.99 is needed, and this is Python 3."), "{log}");
}

#[test]
fn the_image_is_not_built_unless_the_solution_earns_full_marks() {
    let dir = course::dir();
    dir.write("mine/sums.c", "int twice(int n) { return 2 * n; }\n");
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.append("task/assignment.toml", "\n[[constraint]]\nrequire = \"loop\"\npoints = 1\n");
    let (succeeded, log) = set_up(&Autograder::within(dir, "task"));
    assert!(!succeeded && log.contains("the solution does not earn full marks here"), "{log}");
}

#[test]
fn the_daily_limit_the_bonus_and_the_deadline_follow_the_submission_times() {
    let mut autograder = Autograder::new("quick");
    autograder
        .previous
        .push(json!({ "submission_time": "2026-03-01T01:00:00-05:00", "score": null, "autograder_error": true }));
    assert_eq!(autograder.submit("2026-03-01T09:00:00-05:00", RIGHT)["score"], 105.0);
    let second = autograder.submit("2026-03-01T10:00:00-05:00", NO_UNDO);
    assert_eq!(second["score"], 75.0);
    for time in ["2026-03-01T20:00:00-08:00", "2026-03-02T04:59:59Z"] {
        let refused = autograder.submit(time, RIGHT);
        assert_eq!((&refused["score"], &refused["tests"]), (&second["score"], &second["tests"]));
        assert_eq!(refused["output"].as_str().unwrap().matches("limit of 2").count(), 1);
    }
    assert_eq!(autograder.submit("2026-03-02T05:00:00Z", RIGHT)["score"], 105.0);
    let late = autograder.submit("2026-03-05T00:00:00-05:00", RIGHT);
    let names: Vec<_> = late["tests"].as_array().unwrap().iter().map(|test| test["name"].as_str().unwrap()).collect();
    assert_eq!((&late["score"], &names[names.len() - 2..]), (&json!(95.0), &["Late penalty", "Early bonus"][..]));
    autograder.own_due = "2026-03-06T23:59:00-05:00";
    assert_eq!(autograder.submit("2026-03-05T01:00:00-05:00", RIGHT)["score"], 105.0);

    // A regrade a week later sees the later submissions too.
    autograder.dir.write("root/submission/main.sh", NO_UNDO);
    assert_eq!(autograder.run("2026-03-01T10:00:00-05:00")["tests"], second["tests"]);
}

#[test]
fn student_code_cannot_reach_the_source_or_the_results_with_only_another_user() {
    let mut autograder = Autograder::new("quick");
    let root = autograder.dir.path("root");
    let spy = format!("cat {0}/source/policy.toml && exit; echo >{0}/results/forged && exit\n{RIGHT}", root.display());
    let is_root = std::os::unix::fs::MetadataExt::uid(&root.metadata().unwrap()) == 0;
    for without in ["", "namespaces,landlock,seccomp"].into_iter().take(1 + usize::from(is_root)) {
        autograder.without = without;
        autograder.previous.clear();
        assert_eq!(autograder.submit("2026-03-03T09:00:00Z", &spy)["score"], 100.0);
    }
}

#[test]
fn a_failure_still_writes_results_and_is_not_counted() {
    let mut autograder = Autograder::new("quick");
    autograder.submit("2026-03-03T09:00:00-05:00", NO_UNDO);
    autograder.without = "namespaces,landlock,seccomp,user";
    let failed = autograder.submit("2026-03-03T10:00:00-05:00", RIGHT);
    assert!(
        failed["score"] == 70.0 && failed["output"].as_str().unwrap().starts_with("The grader failed"),
        "{failed:#}"
    );
    autograder.without = "";
    assert_eq!(autograder.submit("2026-03-03T11:00:00-05:00", RIGHT)["score"], 100.0);

    let dir = autograder.dir;
    dir.write("root/submission_metadata.json", "{");
    dir.referee(&["gradescope", "run", "--root", "root"]).assert().code(3);
    assert!(dir.read("root/results/results.json").contains("submission_metadata.json"));
    dir.referee(&["gradescope", "pack", "--binary", "policy.toml", "-o", "x.zip"])
        .assert()
        .code(2)
        .stderr(contains("make static"));
}

#[test]
fn a_regrade_finds_the_ledger_on_a_later_submission() {
    let mut autograder = Autograder::new("quick");
    autograder.without = "namespaces,landlock,seccomp,user";
    for time in ["2026-03-03T09:00:00-05:00", "2026-03-03T10:00:00-05:00"] {
        assert_eq!(autograder.submit(time, RIGHT)["score"], 0.0);
    }
    autograder.without = "";
    for time in ["2026-03-03T11:00:00-05:00", "2026-03-04T09:00:00-05:00"] {
        assert_eq!(autograder.submit(time, RIGHT)["score"], 100.0);
    }
    let regraded = autograder.run("2026-03-03T11:00:00-05:00");
    assert_eq!(regraded["score"], 100.0);
    assert_eq!(regraded["extra_data"]["ledger"].as_array().unwrap().len(), 4);
}

#[test]
fn hidden_rows_appear_once_marks_are_published() {
    let mut autograder = Autograder::new("quick");
    autograder.dir.edit("root/source/assignment/assignment.toml", "format = 1", "format = 1\nhidden = [\"undo\"]");
    let results = autograder.submit("2026-03-03T09:00:00-05:00", NO_UNDO);
    let rows = results["tests"].as_array().unwrap();
    assert_eq!((&rows[0]["name"], &rows[0]["visibility"]), (&json!("scenario/undo"), &json!("after_published")));
    assert!(rows[1..].iter().all(|row| row["visibility"] == "visible"));
}
