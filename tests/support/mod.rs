//! What every test needs: a folder of its own, and the binary.

pub mod course;
pub mod samples;
pub mod server;
pub mod twins;
pub mod versions;
#[expect(dead_code, reason = "the tests need only the exact rendering")]
#[path = "../../src/bin/referee/visible.rs"]
pub mod visible;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assert_cmd::Command;
use assert_cmd::cargo::{cargo_bin, cargo_bin_cmd};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

pub const SOLUTION: &str = "assignments/kings-gambit/solution";
pub const CLASS: &str = "submissions/kings-gambit";

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

pub fn binary() -> &'static Path {
    cargo_bin!("referee")
}

/// Whether any process has `marker` in its name or its command line.
pub fn is_running(marker: &str) -> bool {
    let files = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| ["comm", "cmdline"].map(|file| entry.path().join(file)));
    files.filter_map(|file| fs::read(file).ok()).any(|text| String::from_utf8_lossy(&text).contains(marker))
}

/// Whether the tools are installed. A test that lacks one says so and ends, unless `REFEREE_TEST_EVERYTHING` is set.
pub fn has_tools(tools: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_missing = |tool: &&&str| !std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    tools.iter().find(is_missing).is_none_or(|missing| skip_for_want_of(missing))
}

/// The same for packages of Python.
pub fn has_packages(packages: &[&str]) -> bool {
    let query = "import importlib.util as util, sys; sys.exit(not all(map(util.find_spec, sys.argv[1:])))";
    let status = std::process::Command::new("python3").args(["-c", query]).args(packages).status();
    status.is_ok_and(|it| it.success()) || skip_for_want_of(&packages.join(" or "))
}

fn skip_for_want_of(missing: &str) -> bool {
    assert!(std::env::var_os("REFEREE_TEST_EVERYTHING").is_none(), "{missing} is not installed");
    // The test harness would swallow `eprintln!`.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = std::io::Write::write_all(
        &mut std::io::stderr(),
        format!("skipped {test}: {missing} is not installed\n").as_bytes(),
    );
    false
}

/// Ends a test early, and says so, if a tool beyond Rust, make and g++ is missing.
#[macro_export]
macro_rules! needs {
    ($($tool:literal),+) => {
        if !$crate::support::has_tools(&[$($tool),+]) {
            return;
        }
    };
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Shared by one run of the tests, which saves each of them the precompiled header. Earlier runs' are removed.
static SHARED_CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let all = Path::new(env!("CARGO_TARGET_TMPDIR")).join("caches");
    let is_stale = |entry: &fs::DirEntry| !Path::new("/proc").join(entry.file_name()).exists();
    for entry in fs::read_dir(&all).into_iter().flatten().flatten().filter(is_stale) {
        let _ = fs::remove_dir_all(entry.path());
    }
    all.join(std::process::id().to_string())
});

pub struct TestDir(TempDir, PathBuf);

impl TestDir {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap(), SHARED_CACHE.clone())
    }

    /// With an empty cache of its own, in `.cache`.
    pub fn cold() -> Self {
        Self(TempDir::new().unwrap(), ".cache".into())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Copies the files of a fixture folder to `name`.
    pub fn copy(&self, folder: &str, name: &str) {
        for entry in fs::read_dir(fixture(folder)).unwrap().map(Result::unwrap) {
            let file = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                self.copy(&format!("{folder}/{file}"), &format!("{name}/{file}"));
            } else {
                self.write(&format!("{name}/{file}"), fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Replaces text that stands exactly once in a file.
    pub fn edit(&self, name: &str, find: &str, replace: &str) {
        let text = self.read(name);
        assert_eq!(text.matches(find).count(), 1, "{name} should hold {find:?} once");
        self.write(name, text.replace(find, replace));
    }

    /// A compiler that runs the shell's `first`, and then does what g++ does.
    pub fn compiler(&self, first: &str) -> PathBuf {
        let path = self.write("tools/cxx", format!("#!/bin/sh\n{first}\nexec g++ \"$@\"\n"));
        fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    /// The binary, started in this folder with a clean environment.
    pub fn referee(&self, arguments: &[&str]) -> Command {
        let mut command = cargo_bin_cmd!("referee");
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("REFEREE_CACHE", self.0.path().join(&self.1));
        command.current_dir(self.0.path()).args(arguments);
        command
    }

    /// The same, for a test that needs the process itself.
    pub fn process(&self, program: &Path, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        let model = self.referee(arguments);
        command.env_clear().envs(model.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(self.0.path()).args(arguments);
        command
    }

    /// Derives `task` from a folder of `fixtures/term`.
    pub fn derive(&self, assignment: &str, task: &str) {
        let solution = fixture(&format!("term/{assignment}/solution"));
        let examples = fixture(&format!("term/{assignment}/examples.calls"));
        let mut init = self.referee(&["init", task, "--solution"]);
        init.arg(solution);
        if examples.exists() {
            init.arg("--examples").arg(examples);
        }
        init.assert().success();
    }

    /// Grades a class, requires every call that it is asked about, and grades it again.
    pub fn grade_strictly(&self, task: &str, grades: &str, class: &str) {
        let grade = ["grade", "-a", task, "--out", grades, class];
        self.referee(&grade).assert().success();
        let questions = self.json(&format!("{grades}/questions.json"));
        // These two are about what could not be tested, and the samples say who is at fault.
        let answer =
            |id: &str| format!("{id}={}", if ["untried", "untested"].contains(&id) { "free" } else { "required" });
        let answers: Vec<_> =
            questions.as_array().unwrap().iter().map(|it| answer(it["id"].as_str().unwrap())).collect();
        if !answers.is_empty() {
            self.referee(&["answer", "-a", task, "--out", grades]).args(answers).assert().success();
            self.referee(&grade).assert().success();
        }
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    /// The record that `check` prints.
    pub fn check(&self, arguments: &[&str]) -> Value {
        let output = self.referee(&["check", "--format", "json"]).args(arguments).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn records_with(&self, class: &str, options: &[&str]) -> BTreeMap<String, Value> {
        self.referee(&["grade", class]).args(options).assert().success();
        let names =
            fs::read_dir(self.path(class)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.map(|name| (name.clone(), self.json(&format!("grades/results/{name}.json")))).collect()
    }

    /// The record of each student in a folder.
    pub fn records(&self, class: &str) -> BTreeMap<String, Value> {
        self.records_with(class, &[])
    }

    /// The same, after seeing that the plain build and the fast ones of `grade` and of `check` agree.
    pub fn records_from_every_build(&self, class: &str) -> BTreeMap<String, Value> {
        let together = self.records(class);
        let plain = self.records_with(class, &["--plain-build"]);
        for (name, record) in &plain {
            assert_eq!(together[name]["checks"], record["checks"], "{name}");
            assert_eq!(self.check(&[&format!("{class}/{name}")])["checks"], record["checks"], "{name}");
        }
        plain
    }
}

/// The checks of a record that did not pass.
pub fn losses(record: &Value) -> Vec<&Value> {
    record["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "passed").collect()
}

pub fn lost_ids(record: &Value) -> Vec<&str> {
    losses(record).into_iter().map(|check| check["id"].as_str().unwrap()).collect()
}

/// The subjects that lost interface or behaviour points.
pub fn charged(record: &Value) -> Vec<&str> {
    let lost = losses(record).into_iter().filter(|check| check["kind"] == "interface" || check["kind"] == "behaviour");
    lost.map(|check| check["subject"].as_str().unwrap()).collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn check<'a>(record: &'a Value, id: &str) -> &'a Value {
    record["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).expect(id)
}

pub fn section(record: &Value, id: &str) -> f64 {
    let found = record["sections"].as_array().unwrap().iter().find(|section| section["id"] == id);
    found.unwrap_or_else(|| panic!("no section {id} in {record:#}"))["score"].as_f64().unwrap()
}

/// Compares bytes with a snapshot in their one-to-one rendering.
#[macro_export]
macro_rules! assert_exact {
    ($name:expr, $bytes:expr) => {
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false, snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots") }, {
            insta::assert_snapshot!($name, $crate::support::visible::exact($bytes))
        })
    };
}

/// A copy of python-chess's test data, which its licence keeps out of this project.
pub fn chess_data() -> PathBuf {
    std::env::var_os("REFEREE_CHESS_DATA").expect("REFEREE_CHESS_DATA names the folder").into()
}
