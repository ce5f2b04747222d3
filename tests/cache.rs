use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;

use crate::scripts::assignment;
use crate::support::{SOLUTION, TestDir, binary};

#[test]
fn the_cache_stays_within_its_bound_and_can_be_emptied() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    let bytes = || {
        std::fs::read_dir(dir.path(".cache/entries"))
            .unwrap()
            .map(|entry| entry.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    dir.referee(&["check", "pat"]).env("REFEREE_CACHE_MB", "1").assert().success();
    assert!((1..=1 << 20).contains(&bytes()));

    dir.write(".cache/notes.txt", "mine");
    dir.referee(&["cache", "clear"]).assert().success().stdout(contains(": 0 of 1024 MB used"));
    assert!(!dir.path(".cache/entries").exists() && dir.path(".cache/notes.txt").exists());
    dir.referee(&["cache", "show"]).env("REFEREE_CACHE_MB", "lots").assert().code(2).stderr(contains("`lots`"));
}

#[test]
fn a_cache_that_cannot_be_made_costs_only_a_warning() {
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    dir.write(".cache", "a file, not a folder");
    let checked = dir.referee(&["check", "pat"]).assert().success();
    let said = String::from_utf8_lossy(&checked.get_output().stderr);
    assert_eq!(said.matches("warning: cannot write to the cache").count(), 1, "{said}");
}

#[test]
#[ignore = "exhaustive"]
fn a_full_or_read_only_cache_costs_only_a_warning() {
    if !Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|status| status.success()) {
        return println!("this machine cannot make a small file system");
    }
    let dir = TestDir::cold();
    dir.copy(SOLUTION, "pat");
    std::fs::create_dir(dir.path(".cache")).unwrap();
    for (options, cause) in [("size=64k", "No space left"), ("ro", "Read-only")] {
        let script = format!("mount -t tmpfs -o {options} none .cache && exec \"$0\" check pat");
        let arguments = ["-rm", "sh", "-c", &script, binary().to_str().unwrap()];
        dir.process("unshare".as_ref(), &arguments).assert().success().stderr(contains(cause));
    }
}

#[test]
fn the_next_run_removes_the_scratch_folders_of_a_killed_one_and_not_of_a_live_one() {
    let dir = TestDir::cold();
    assignment(&dir, "[limits.run]\nwall_seconds = 600", "run.sh", "read line", "a\n");
    dir.write("stuck/run.sh", "mkfifo never; cat never");
    std::fs::create_dir(dir.path("tmp")).unwrap();
    let check = |folder| {
        let mut command = dir.process(binary(), &["check", "-a", "task", folder]);
        command.env("TMPDIR", dir.path("tmp"));
        command
    };
    let areas = || std::fs::read_dir(dir.path("tmp")).unwrap().map(|entry| entry.unwrap().path());
    let mut stuck = check("stuck").spawn().unwrap();
    while !areas().any(|area| area.join("locked").exists()) {
        assert!(stuck.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    let beside_it = check("task/solution").output().unwrap();
    stuck.kill().unwrap();
    stuck.wait().unwrap();
    beside_it.assert().success();
    assert_eq!(areas().count(), 1);
    check("task/solution").assert().success();
    assert_eq!(areas().count(), 0);
}
