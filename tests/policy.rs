//! Deadlines, limits, bonuses and overrides, and regrading.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{TestDir, check};

const ZONE: &str = "timezone = \"America/New_York\"\n";

/// Applies a policy to the stored results, with no tool to build anything with.
fn reported(dir: &TestDir, policy: &str) -> Vec<String> {
    dir.write("policy.toml", format!("{ZONE}{policy}"));
    dir.referee(&["report", "--policy", "policy.toml", "grades"]).env("PATH", "").assert().success();
    marks(dir, "grades")
}

fn history(attempts: &[(&str, u32)]) -> String {
    attempts.iter().fold("  :history:\n".to_owned(), |text, (time, score)| {
        format!("{text}  - :created_at: {time}\n    :score: {score}.0\n")
    })
}

#[test]
fn the_last_second_is_on_time_and_a_day_follows_the_clock_when_it_changes() {
    let dir = course::dir();
    // Clocks go forward on 8 March 2026, so the first late day has 23 hours.
    let times =
        ["2026-03-08 04:59:59.999 Z", "2026-03-08 05:00:00 Z", "2026-03-09 03:59:59 Z", "2026-03-09 04:00:00 Z"];
    course::export(
        &dir,
        &["a", "b", "c", "d"].into_iter().zip(times).map(|(id, time)| (id, RIGHT, time, "")).collect::<Vec<_>>(),
    );
    dir.grade(&["export"]).success();
    for due in ["\"2026-03-07 23:59\"", "2026-03-07", "2026-03-07T23:59:59", "\"2026-03-08 04:59Z\""] {
        let policy = format!("due = {due}\nlate_percent_per_day = 10");
        assert_eq!(reported(&dir, &policy), ["a graded 100", "b late 90", "c late 90", "d late 80"], "{due}");
    }
    assert_eq!(dir.json("grades/results/d.json")["score_before_policy"], 100.0);
    assert_eq!(reported(&dir, "due = \"2026-03-07 23:59:00\"")[0], "a late 0");
    let extended = "due = \"2026-03-07 23:59\"\n[[extension]]\nstudent = \"c\"\ndue = \"2026-03-08 23:59\"";
    assert_eq!(reported(&dir, extended), ["a graded 100", "b late 0", "c graded 100", "d late 0"]);
    assert_eq!(reported(&dir, ""), ["a graded 100", "b graded 100", "c graded 100", "d graded 100"]);
}

#[test]
fn the_daily_limit_starts_again_at_midnight_and_one_early_attempt_earns_the_bonus() {
    let dir = course::dir();
    let earlier =
        history(&[("2026-03-02 15:00:00 Z", 40), ("2026-03-02 16:00:00 Z", 20), ("2026-03-09 00:00:00 Z", 99)]);
    let weak = history(&[("2026-03-02 15:00:00 Z", 29)]);
    let before = "2026-03-03 04:59:59 Z";
    let after = "2026-03-03 05:00:00 Z";
    course::export(
        &dir,
        &[
            ("a", RIGHT, before, &earlier),
            ("b", RIGHT, after, &earlier),
            ("c", RIGHT, after, &weak),
            ("d", NO_UNDO, before, ""),
        ],
    );
    dir.grade(&["export"]).success();
    assert_eq!(
        reported(&dir, "submissions_per_day = 2"),
        ["a graded 20", "b graded 100", "c graded 100", "d graded 70"]
    );
    let bonus = "[early_bonus]\npoints = 5\nmin_score = 30\nby = \"2026-03-02 23:59\"";
    assert_eq!(reported(&dir, bonus), ["a graded 105", "b graded 105", "c graded 100", "d graded 75"]);
}

#[test]
fn a_regrade_says_whose_mark_changed_and_keeps_overrides() {
    let dir = course::dir();
    for id in ["a", "b", "c"].iter() {
        dir.write(&format!("class/{id}/main.sh"), NO_UNDO);
    }
    let overrides = "[[override]]\nstudent = \"a\"\ncheck = \"scenario/undo\"\nscore = 15\nreason = \"Upheld\"\n[[override]]\nstudent = \"b\"\nscore = 50";
    dir.write("policy.toml", format!("{ZONE}due = \"2000-01-01\"\n{overrides}"));
    dir.grade(&["--policy", "policy.toml", "class"])
        .success()
        .stderr(contains("no trustworthy times"))
        .stdout(contains("changed").not());
    assert_eq!(marks(&dir, "grades"), ["a graded 85", "b graded 50", "c graded 70"]);
    assert_eq!(check(&dir.json("grades/results/a.json"), "scenario/undo")["overridden"]["score"], 0.0);

    std::fs::remove_file(dir.path("policy.toml")).unwrap();
    dir.write("class/c/main.sh", RIGHT);
    let changes = "changed since the last run:\n  c: 70 -> 100 (the submission changed): scenario/undo 0 -> 30\nGraded";
    dir.grade(&["class"]).success().stdout(contains(changes));
    assert_eq!(marks(&dir, "grades"), ["a graded 85", "b graded 50", "c graded 100"]);
    dir.write("none.toml", "");
    dir.grade(&["--policy", "none.toml", "class"])
        .success()
        .stdout(contains("a: 85 -> 70 (the policy): no longer: scenario/undo was set to 15: Upheld"));
}

#[test]
fn an_override_of_a_difference_in_wording_lapses_once_that_is_mended() {
    let dir = course::dir();
    dir.write("class/pat/main.sh", RIGHT);
    dir.write("policy.toml", "[[override]]\nstudent = \"pat\"\ncheck = \"scenario/wording/board\"\nscore = 1");
    dir.grade(&["--policy", "policy.toml", "class"]).success().stderr(contains("so it is not overridden"));
    assert_eq!(marks(&dir, "grades"), ["pat graded 100"]);
}

#[test]
fn a_mistake_in_a_policy_is_reported_with_its_line() {
    let dir = course::dir();
    dir.write("class/00123/main.sh", RIGHT);
    for (text, cause) in [
        (
            "\nlate_percent_per_dy = 1",
            "policy.toml:2: unknown field `late_percent_per_dy`; did you mean `late_percent_per_day`?",
        ),
        ("timezone = \"America/Nowhere\"", "policy.toml:1: `America/Nowhere` is not a time zone"),
        ("due = \"02/03/2026\"", "policy.toml:1: `02/03/2026` is not a time"),
        ("due = \"2026-02-03 11:59 PM\"", "is not a time"),
        ("late_percent_per_day = 101", "from 0 to 100"),
        (
            "[[extension]]\nstudent = \"0123\"\ndue = \"2026-02-03\"",
            "policy.toml:2: there is no student `0123` in this class; did you mean `00123`?",
        ),
        (
            "[[override]]\nstudent = \"00123\"\ncheck = \"scenario/udno\"\nscore = 1",
            "policy.toml:3: `00123` has no check",
        ),
        (
            "[[override]]\nstudent = \"00123\"\ncheck = \"scenario/undo\"\nscore = 31",
            "policy.toml:4: `scenario/undo` is worth only 30",
        ),
    ] {
        dir.write("policy.toml", text);
        dir.grade(&["--policy", "policy.toml", "class"]).code(2).stderr(contains(cause));
    }
}
