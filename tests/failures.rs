//! The grader's own failures never become a mark.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::assert::OutputAssertExt;
use pieces::Random;
use predicates::str::contains;

use crate::support::{CLASS, SOLUTION, TestDir, binary, is_running};

const BUILDING_THE_ROOK: &str = "Rook.cpp";

/// A compiler that does `mishap` when it is given `argument`.
fn unlucky_compiler(dir: &TestDir, argument: &str, mishap: &str) -> std::path::PathBuf {
    dir.compiler(&format!("case \"$*\" in *{argument}*) {mishap};; esac"))
}

#[test]
#[ignore = "exhaustive"]
fn a_compiler_that_dies_gives_no_mark_and_replaces_no_result() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "class/pat");
    dir.referee(&["grade", "class"]).assert().success();
    let earlier = ["results/pat.json", "feedback/pat.txt"].map(|file| dir.read(&format!("grades/{file}")));
    dir.copy(SOLUTION, "class/sam");
    for mishap in ["kill -9 $$", "echo 'g++: fatal error: Killed signal terminated program cc1plus' >&2; exit 1"] {
        let compiler = unlucky_compiler(&dir, BUILDING_THE_ROOK, mishap);
        dir.referee(&["grade", "class"])
            .env("CXX", &compiler)
            .assert()
            .code(3)
            .stderr(contains("error: pat: the compiler"));
        assert_eq!(["results/pat.json", "feedback/pat.txt"].map(|file| dir.read(&format!("grades/{file}"))), earlier);
        let failed = dir.json("grades/results/sam.json");
        assert!(failed["status"] == "grader-error" && failed["score"].is_null());
        assert!(dir.read("grades/gradebook.csv").contains("pat,,graded,100,100,80,15,5\nsam,,grader-error,,100,,,\n"));
    }
    dir.edit("class/pat/Rook.cpp", "<= 1;", "< 2;");
    dir.referee(&["grade", "class"]).env("CXX", dir.path("tools/cxx")).assert().code(3);
    assert!(dir.read("grades/gradebook.csv").contains("pat,,grader-error"));
    assert_eq!(dir.read("grades/junit.xml").matches("<testcase ").count(), 2, "one error each, and no earlier pass");
}

#[test]
fn an_older_compiler_is_used_without_the_flags_that_it_lacks() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    let older = unlucky_compiler(&dir, "-ftrivial-auto*|*-fuse-ld", "exec g++ -fno-such-flag \"$@\"");
    dir.referee(&["check", "pat"]).env("CXX", older).assert().success();
}

#[test]
fn a_compiler_that_refuses_the_graders_own_calls_gives_no_mark() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    let fussy = dir.compiler("sed -i 's/Fresh{}/Fresh{1}/' referee_driver.cpp 2>/dev/null");
    dir.referee(&["check", "--no-sandbox", "pat"])
        .env("CXX", fussy)
        .assert()
        .code(3)
        .stderr(contains("even for the solution"));
}

#[test]
fn a_failure_is_not_cached() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    let compiler = unlucky_compiler(&dir, BUILDING_THE_ROOK, "[ -e nothing ] && kill -9 $$");
    let healthy = (dir.read("tools/cxx"), fs::metadata(&compiler).unwrap().modified().unwrap());
    // The cache knows a compiler by its path, version and time, so to the cache these two are one.
    for (script, code) in [(healthy.0.replace("-e nothing", "-e Rook.hpp"), 3), (healthy.0.clone(), 0)] {
        dir.write("tools/cxx", script);
        fs::File::open(&compiler).unwrap().set_modified(healthy.1).unwrap();
        dir.referee(&["check", "pat"]).env("CXX", &compiler).assert().code(code);
    }
}

#[test]
fn a_full_disk_gives_no_mark() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    fs::create_dir(dir.path("small")).unwrap();
    if !Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|status| status.success()) {
        return println!("this machine cannot make a small file system");
    }
    for size in ["16k", "64k"] {
        let script = format!("mount -t tmpfs -o size={size} none small && TMPDIR=$PWD/small exec \"$0\" check pat");
        let arguments = ["-rm", "sh", "-c", &script, binary().to_str().unwrap()];
        dir.process("unshare".as_ref(), &arguments).assert().code(3).stdout("").stderr(contains("No space left"));
    }
    dir.referee(&["check", "pat"]).assert().success();
}

fn wait_until_gone(marker: &str) {
    for _ in 0..600 {
        if !is_running(marker) {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("a child outlived the grader");
}

#[test]
#[ignore = "exhaustive"]
fn a_run_that_is_killed_at_random_moments_leaves_nothing_and_resumes() {
    let dir = TestDir::cold();
    let mut random = Random::new(4);
    dir.copy(CLASS, "class");
    fs::create_dir(dir.path("scratch")).unwrap();
    // Both show in command lines: the flag in the compilers', and the folder in the supervisors'.
    let marker = dir.path("scratch").to_str().unwrap().to_owned();
    let grade = |out: &str| {
        let mut command = dir.process(binary(), &["grade", "--out", out, "class"]);
        command.env("TMPDIR", &marker).env("CXX", format!("g++ -DMARKER={marker}")).stdout(Stdio::null());
        command
    };
    for round in 0..8 {
        let mut child = grade("grades").spawn().unwrap();
        thread::sleep(Duration::from_millis(50 + random.below(1500) as u64));
        Command::new("sh")
            .args(["-c", &format!("kill -{} {}", ["KILL", "INT"][round % 2], child.id())])
            .status()
            .unwrap();
        child.wait().unwrap();
        wait_until_gone(&marker);
        for entry in fs::read_dir(dir.path("grades/results")).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().unwrap();
            assert!(name.starts_with('.') || dir.json(&format!("grades/results/{name}"))["status"] == "graded");
        }
    }
    // Two runs at once share the cache.
    let mut other = grade("other").spawn().unwrap();
    grade("grades").assert().success();
    assert!(other.wait().unwrap().success());
    assert_eq!(dir.read("grades/gradebook.csv"), dir.read("other/gradebook.csv"));
    assert!(
        dir.read("grades/gradebook.csv").contains("avery,,graded,100,")
            && dir.read("other/gradebook.csv").contains("devon,,graded,95,")
    );
}

#[test]
#[ignore = "exhaustive"]
fn a_damaged_cache_entry_is_made_again() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    let first = dir.check(&["pat"]);
    for entry in fs::read_dir(dir.path(".cache/entries")).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = fs::read(&entry).unwrap();
        fs::write(&entry, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert_eq!(dir.check(&["pat"]), first);
}

#[test]
fn doctor_reports_each_part_and_what_to_do_about_a_missing_one() {
    let dir = TestDir::cold();
    dir.referee(&["doctor"]).assert().success().stdout(contains("C++ compiler  ok")).stdout(contains("seccomp"));
    let mut doctor = dir.referee(&["doctor"]);
    doctor.env("CXX", "absent").env("REFEREE_SANDBOX_WITHOUT", "landlock");
    doctor
        .assert()
        .code(3)
        .stdout(contains("C++ compiler  missing"))
        .stdout(contains("landlock      missing"))
        .stdout(contains("5.13"));
}
