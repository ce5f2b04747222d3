//! Deadlines, limits, bonuses and overrides, and regrading.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks};
use crate::support::{Desk, check};

const ZONE: &str = "timezone = \"America/New_York\"\n";

/// Applies a policy to the stored results, with no tool to build anything with.
fn reported(desk: &Desk, policy: &str) -> Vec<String> {
    desk.write("policy.toml", format!("{ZONE}{policy}"));
    desk.referee(&["report", "--policy", "policy.toml", "grades"]).env("PATH", "").assert().success();
    marks(desk, "grades")
}

fn history(attempts: &[(&str, u32)]) -> String {
    attempts.iter().fold("  :history:\n".to_owned(), |text, (time, score)| {
        format!("{text}  - :created_at: {time}\n    :score: {score}.0\n")
    })
}

#[test]
fn the_last_second_is_on_time_and_a_day_follows_the_clock_when_it_changes() {
    let desk = course::desk();
    // Clocks go forward on 8 March 2026, so the first late day has 23 hours.
    let times =
        ["2026-03-08 04:59:59.999 Z", "2026-03-08 05:00:00 Z", "2026-03-09 03:59:59 Z", "2026-03-09 04:00:00 Z"];
    course::export(
        &desk,
        &["a", "b", "c", "d"].into_iter().zip(times).map(|(id, time)| (id, RIGHT, time, "")).collect::<Vec<_>>(),
    );
    desk.grade(&["export"]).success();
    for due in ["\"2026-03-07 23:59\"", "2026-03-07", "2026-03-07T23:59:59", "\"2026-03-08 04:59Z\""] {
        let policy = format!("due = {due}\nlate_percent_per_day = 10");
        assert_eq!(reported(&desk, &policy), ["a graded 100", "b late 90", "c late 90", "d late 80"], "{due}");
    }
    assert_eq!(desk.json("grades/results/d.json")["score_before_policy"], 100.0);
    assert_eq!(reported(&desk, "due = \"2026-03-07 23:59:00\"")[0], "a late 0");
    let extended = "due = \"2026-03-07 23:59\"\n[[extension]]\nstudent = \"c\"\ndue = \"2026-03-08 23:59\"";
    assert_eq!(reported(&desk, extended), ["a graded 100", "b late 0", "c graded 100", "d late 0"]);
    assert_eq!(reported(&desk, ""), ["a graded 100", "b graded 100", "c graded 100", "d graded 100"]);
}

#[test]
fn the_daily_limit_starts_again_at_midnight_and_one_early_attempt_earns_the_bonus() {
    let desk = course::desk();
    let earlier =
        history(&[("2026-03-02 15:00:00 Z", 40), ("2026-03-02 16:00:00 Z", 20), ("2026-03-09 00:00:00 Z", 99)]);
    let weak = history(&[("2026-03-02 15:00:00 Z", 29)]);
    let (before, after) = ("2026-03-03 04:59:59 Z", "2026-03-03 05:00:00 Z");
    course::export(
        &desk,
        &[
            ("a", RIGHT, before, &earlier),
            ("b", RIGHT, after, &earlier),
            ("c", RIGHT, after, &weak),
            ("d", NO_UNDO, before, ""),
        ],
    );
    desk.grade(&["export"]).success();
    assert_eq!(
        reported(&desk, "submissions_per_day = 2"),
        ["a graded 20", "b graded 100", "c graded 100", "d graded 70"]
    );
    let bonus = "[early_bonus]\npoints = 5\nmin_score = 30\nby = \"2026-03-02 23:59\"";
    assert_eq!(reported(&desk, bonus), ["a graded 105", "b graded 105", "c graded 100", "d graded 75"]);
}

#[test]
fn a_regrade_says_whose_mark_changed_and_keeps_overrides() {
    let desk = course::desk();
    ["a", "b", "c"].iter().for_each(|id| drop(desk.write(&format!("class/{id}/main.sh"), NO_UNDO)));
    let overrides = "[[override]]\nstudent = \"a\"\ncheck = \"scenario/undo\"\nscore = 15\nreason = \"Upheld\"\n[[override]]\nstudent = \"b\"\nscore = 50";
    desk.write("policy.toml", format!("{ZONE}due = \"2000-01-01\"\n{overrides}"));
    desk.grade(&["--policy", "policy.toml", "class"])
        .success()
        .stderr(contains("no trustworthy times"))
        .stdout(contains("changed").not());
    assert_eq!(marks(&desk, "grades"), ["a graded 85", "b graded 50", "c graded 70"]);
    assert_eq!(check(&desk.json("grades/results/a.json"), "scenario/undo")["overridden"]["score"], 0.0);

    std::fs::remove_file(desk.path("policy.toml")).unwrap();
    desk.write("class/c/main.sh", RIGHT);
    let changes = "changed since the last run:\n  c: 70 -> 100 (the submission changed): scenario/undo 0 -> 30\nGraded";
    desk.grade(&["class"]).success().stdout(contains(changes));
    assert_eq!(marks(&desk, "grades"), ["a graded 85", "b graded 50", "c graded 100"]);
    desk.write("none.toml", "");
    desk.grade(&["--policy", "none.toml", "class"])
        .success()
        .stdout(contains("a: 85 -> 70 (the policy): no longer: scenario/undo was set to 15: Upheld"));
}

#[test]
fn an_override_of_a_difference_in_wording_lapses_once_that_is_mended() {
    let desk = course::desk();
    desk.write("class/pat/main.sh", RIGHT);
    desk.write("policy.toml", "[[override]]\nstudent = \"pat\"\ncheck = \"scenario/wording/board\"\nscore = 1");
    desk.grade(&["--policy", "policy.toml", "class"]).success().stderr(contains("so it is not overridden"));
    assert_eq!(marks(&desk, "grades"), ["pat graded 100"]);
}

#[test]
fn a_mistake_in_a_policy_is_reported_with_its_line() {
    let desk = course::desk();
    desk.write("class/00123/main.sh", RIGHT);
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
        desk.write("policy.toml", text);
        desk.grade(&["--policy", "policy.toml", "class"]).code(2).stderr(contains(cause));
    }
}
