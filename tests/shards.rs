//! `--shard` and `report`.

use std::process::Command;

use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{Desk, binary};

#[test]
fn shards_run_by_gnu_parallel_merge_into_what_a_single_run_writes() {
    let desk = course::desk();
    (0..7).for_each(|id| drop(desk.write(&format!("class/s{id}/main.sh"), [RIGHT, NO_UNDO][id % 2])));
    desk.write("roster.csv", "id,name\ns1,Pat\nabsent,Sam\n");
    desk.grade(&["--roster", "roster.csv", "--out", "single", "class"]).success();
    for out in ["shard-{}", "shared"] {
        let mut parallel = Command::new("parallel");
        parallel
            .current_dir(desk.path(""))
            .env("HOME", desk.path(""))
            .env("REFEREE_CACHE", desk.path(".cache"))
            .args(["--will-cite", "-q"])
            .arg(binary());
        parallel.args([
            "grade",
            "-a",
            "quick",
            "--roster",
            "roster.csv",
            "--shard",
            "{}/3",
            "--out",
            out,
            "class",
            ":::",
            "1",
            "2",
            "3",
        ]);
        assert!(parallel.output().expect("GNU parallel is installed").status.success());
    }
    desk.referee(&["report", "shard-1", "shard-3"]).assert().code(2).stderr(contains("shard 2/3 is missing"));
    assert!(!desk.path("grades").exists());
    desk.referee(&["report", "shard-3", "shard-1", "shard-2"]).assert().success();
    desk.referee(&["report", "--out", "shared", "shared"]).assert().success();
    let own = (0..7).flat_map(|id| {
        ["results/s_.json", "feedback/s_.txt", "feedback/s_.html"].map(|file| file.replace('_', &id.to_string()))
    });
    for file in own.chain(["gradebook.csv", "index.html", "junit.xml", "class.json"].map(str::to_owned)) {
        for merged in ["grades", "shared"] {
            assert_eq!(desk.read(&format!("{merged}/{file}")), desk.read(&format!("single/{file}")), "{file}");
        }
    }

    desk.grade(&["--out", "bare", "class"]).success();
    for options in [&["--roster", "roster.csv"][..], &[]] {
        desk.referee(&["report", "--out", "named", "bare"]).args(options).assert().success();
        assert_eq!(desk.read("named/gradebook.csv"), desk.read("single/gradebook.csv"));
    }

    desk.edit("quick/assignment.toml", "points = 60", "points = 50");
    desk.grade(&["--shard", "2/3", "--out", "shard-2", "class"]).success();
    desk.referee(&["report", "shard-1", "shard-2", "shard-3"]).assert().code(2).stderr(contains("another version"));
    desk.grade(&["--shard", "0/3", "class"]).code(2);
}

#[test]
fn results_that_earlier_releases_stored_are_still_read() {
    let desk = Desk::new();
    desk.copy("results/schema-1", "old");
    desk.referee(&["report", "old"]).assert().success();
    assert_eq!(marks(&desk, "grades"), ["casey graded 97.85"]);
    assert_eq!(desk.json("grades/results/casey.json"), desk.json("old/results/casey.json"));
    assert!(desk.read("grades/feedback/casey.html").contains("returned true, expected false"));

    desk.edit("old/results/casey.json", "\"schema\": 1", "\"schema\": 2");
    desk.referee(&["report", "old"]).assert().code(2).stderr(contains("upgrade referee"));
    desk.write("old/results/casey.json", "{\n\"schema\": ");
    desk.referee(&["report", "old"]).assert().code(2).stderr(contains("casey.json:2: "));
}
